"""The memory of this process. We read it on Linux alone; elsewhere the figures are NaN.

A rival's process imports this too, so it must import nothing large.
"""

import math
import sys
from pathlib import Path


def megabytes_now() -> float:
    return _status_megabytes("VmRSS")  # the resident set size


def peak_megabytes() -> float:
    return _status_megabytes("VmHWM")  # the high-water mark of that size


def forget_peak() -> None:
    """Count the peak anew from now."""
    if sys.platform == "linux":
        Path("/proc/self/clear_refs").write_text("5")  # Linux's code for resetting the peak


def _status_megabytes(field: str) -> float:
    """Read a line such as "VmRSS:  1234 kB", in which a kB is 1,024 bytes."""
    if sys.platform != "linux":
        return math.nan
    status = Path("/proc/self/status").read_text()
    after_field = status.partition(f"{field}:")[2]
    kilobytes = float(after_field.split()[0])
    return kilobytes * 1024 / 1e6
