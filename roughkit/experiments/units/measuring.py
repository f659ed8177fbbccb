"""What a unit of work measures: the time of a call, and a cost against the optimum."""

import math
import statistics
import time
from collections.abc import Callable
from typing import TypeVar

Result = TypeVar("Result")


def excess(cost: float, least: float) -> float:
    """Per cent above the least cost.

    Parameters
    ----------
    cost, least : float
        The cost of an answer, and that of the optimum.
    """
    if cost <= least * (1 + 1e-12):  # equal but for rounding
        return 0.0
    if least == 0:
        return math.inf
    return 100 * (cost - least) / least


def timed(function: Callable[[], Result], at_least: float = 0.0) -> tuple[float, Result]:
    """The seconds of one call, and its result.

    Parameters
    ----------
    function : callable
        It takes no arguments.
    at_least : float
        Call it again until so many seconds have passed, and give the median.
    """
    seconds = []
    total = 0.0
    while True:
        began = time.perf_counter()
        result = function()
        seconds.append(time.perf_counter() - began)
        total += seconds[-1]
        if total >= at_least:
            return statistics.median(seconds), result
