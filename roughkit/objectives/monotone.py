"""Checking a user's claim that a model is monotone: that more attributes never raise the loss.

A proof that rests on a false claim would be wrong. The claim cannot be tested on all sets, so we
test it on those that a search meets, and on a few chains. A chain is a series of sets, each of
which contains the one before.
"""

from collections import deque
from typing import NamedTuple

import numpy as np

from .._checks import listed, name_of
from ..measures import MEASURES, TIE
from .scorer import Scorer
from .sets import Columns

REMEMBERED = 256  # the latest sets, with which each new one is compared
CHAINS = 3
SETS_PER_CHAIN = 6  # at most, besides the empty set
NAMES_SHOWN = 60  # of a set, in the error message


class ScoredSet(NamedTuple):
    columns: frozenset[int]
    loss: float


class MonotoneCheck:
    """Tell it every loss through `note`. `untried` yields the sets of the chains, each once."""

    def __init__(self, scorer: Scorer) -> None:
        self.scorer = scorer
        self.untried = iter(_sets_of_chains(len(scorer.all)))
        self._latest: deque[ScoredSet] = deque(maxlen=REMEMBERED)
        self._all_columns = frozenset(scorer.all)

    def note(self, columns: Columns, loss: float) -> None:
        """Raise an error if a subset met before lost less than this set, or a superset more."""
        new = ScoredSet(frozenset(columns), loss)
        margin = TIE * max(1, abs(loss))  # for rounding
        everything = ScoredSet(self._all_columns, self.scorer.full)
        for old in [*self._latest, everything]:
            if old.loss > loss + margin and new.columns <= old.columns:
                raise self._refusal(small=new, large=old)
            if loss > old.loss + margin and old.columns <= new.columns:
                raise self._refusal(small=old, large=new)
        self._latest.append(new)

    def _refusal(self, small: ScoredSet, large: ScoredSet) -> ValueError:
        """The error that shows two sets which refute the claim, and says whose claim it was."""
        measure = self.scorer.measure
        if measure in MEASURES.values():
            claimant = f"the relation {name_of(self.scorer.relation)}"
        else:
            claimant = f"the measure {measure.name}"
        return ValueError(
            f"{claimant} says monotone=True, but the loss rises from {small.loss:.9g} on "
            f"[{self._names(small)}] to {large.loss:.9g} on the larger set [{self._names(large)}]; "
            "correct the model, or say monotone=False"
        )

    def _names(self, scored: ScoredSet) -> str:
        attributes = self.scorer.table.attributes
        return listed([attributes[a] for a in sorted(scored.columns)], NAMES_SHOWN)


def _sets_of_chains(attributes: int) -> list[tuple[int, ...]]:
    """The sets of a few seeded chains, without repeats.

    A chain takes ever more columns of one random order. Its sizes grow by a constant factor.
    """
    rng = np.random.default_rng(0)
    sizes = {0, *np.geomspace(1, attributes + 1, SETS_PER_CHAIN).astype(int)}
    sets = []
    for _ in range(CHAINS):
        order = rng.permutation(attributes).tolist()
        for size in sorted(sizes):
            sets.append(tuple(sorted(order[:size])))
    return list(dict.fromkeys(sets))
