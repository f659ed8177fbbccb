"""A sign of life from a slow step."""

from collections.abc import Iterator
from contextlib import contextmanager

from tqdm import tqdm

from roughkit.experiments import every_second


@contextmanager
def progress(step: str, after: float = 3) -> Iterator[None]:
    """Show the time that a step has taken, once it has taken more than `after` seconds."""
    with (
        tqdm(desc=step, bar_format="{desc}: {elapsed}", delay=after, leave=False) as bar,
        every_second(bar.update),
    ):
        yield
