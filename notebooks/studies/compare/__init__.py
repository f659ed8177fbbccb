"""Reduct methods, the user's among them, beside the proven optimum. compare.ipynb shows the steps.

goals        what a method's answer must keep, and the check of an answer
units        the work of one method, or of the exact search, on one case
experiment   which units run, and their rows joined
tables       the means over those rows
page         the figures and sentences
"""

# `page` is left out: each worker imports this file, and must not wait for Matplotlib.
from studies.compare.units import optimum, trial

__all__ = ["optimum", "trial"]
