"""Checking a user's claim that a model is monotone. A proof that rests on a false one would be wrong."""

from collections import deque

import numpy as np

from .._checks import listed, name_of
from ..measures import MEASURES, TIE
from .scorer import Scorer
from .sets import Columns

REMEMBERED = 256  # the latest sets, with which each new one is compared
CHAINS, LINKS = 3, 6


class MonotoneCheck:
    """`note` compares each loss with those of nested sets met before. `untried` yields a few seeded chains, once."""

    def __init__(self, scorer: Scorer) -> None:
        self.scorer, width = scorer, len(scorer.all)
        self.latest: deque[tuple[frozenset[int], float]] = deque(maxlen=REMEMBERED)
        rng, sizes = np.random.default_rng(0), {0, *np.geomspace(1, width + 1, LINKS).astype(int)}
        orders = [rng.permutation(width).tolist() for _ in range(CHAINS)]
        self.untried = iter(
            dict.fromkeys(tuple(sorted(order[:size])) for order in orders for size in sorted(sizes))
        )
        self.everything = frozenset(scorer.all)

    def note(self, columns: Columns, loss: float) -> None:
        new, margin = frozenset(columns), TIE * max(1, abs(loss))
        for other, theirs in [*self.latest, (self.everything, self.scorer.full)]:
            if theirs > loss + margin and new <= other:
                raise self._refusal(new, loss, other, theirs)
            if loss > theirs + margin and other <= new:
                raise self._refusal(other, theirs, new, loss)
        self.latest.append((new, loss))

    def _refusal(
        self, small: frozenset[int], less: float, large: frozenset[int], more: float
    ) -> ValueError:
        table, measure = self.scorer.table, self.scorer.measure
        few, many = (
            listed((table.attributes[a] for a in sorted(subset)), 60) for subset in (small, large)
        )
        relation = f"the relation {name_of(self.scorer.relation)}"
        claimant = relation if measure in MEASURES.values() else f"the measure {measure.name}"
        return ValueError(
            f"{claimant} says monotone=True, but the loss rises from {less:.9g} on [{few}] to {more:.9g} on the larger "
            f"set [{many}]; correct the model, or say monotone=False"
        )
