"""How long the benchmark times a piece of work, and how it checks the answer."""

import time
from collections.abc import Iterator

LEAST_SECONDS = 0.2  # a quick call is repeated for this long, and its median counts
SLOW_SECONDS = 8  # work that has taken this long stops after three rounds
VERY_SLOW_SECONDS = 30  # and this long, after two


def rounds(repeats: int) -> Iterator[int]:
    """The numbers of up to `repeats` rounds. Slow work varies little, so it gets two or three."""
    began = time.monotonic()
    for finished in range(repeats):
        spent = time.monotonic() - began
        if finished >= 2 and spent >= VERY_SLOW_SECONDS:
            return
        if finished >= 3 and spent >= SLOW_SECONDS:
            return
        yield finished


def require(holds: object, fault: str) -> None:
    """Stop the benchmark unless the check holds: the time of a wrong answer means nothing."""
    if not holds:
        raise AssertionError(f"wrong answer: {fault}")
