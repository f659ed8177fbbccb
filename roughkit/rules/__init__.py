"""If-then rules: from a reduct's blocks, by LEM2, and as a short list for noisy data."""

from .exact import lem2_rules, reduct_rules
from .loading import load_rules
from .model import Rules
from .short import short_rules

__all__ = ["Rules", "lem2_rules", "load_rules", "reduct_rules", "short_rules"]
