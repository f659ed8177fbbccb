"""What a reduct must keep: from the notebook's parameters, and in a reader's words."""

from dataclasses import dataclass
from typing import Any

import roughkit as rk
from roughkit.measures import Measure

DEFAULT_RADIUS = 0.15


@dataclass(frozen=True)
class Goal:
    relation: rk.Relation  # which rows are alike
    measure: Measure = "dependency"  # how that becomes a loss
    epsilon: float = 0.0  # the share of what all attributes know that a reduct may lose

    @property
    def keywords(self) -> dict[str, Any]:
        """The goal as every search takes it."""
        return {"relation": self.relation, "measure": self.measure, "epsilon": self.epsilon}

    @property
    def takes_numbers(self) -> bool:
        """Whether the search sees the numbers themselves, and not their bins."""
        return rk.wants_numbers(self.relation)

    @property
    def is_classical(self) -> bool:
        """Whether a reduct must keep all of the dependency, as in Pawlak's definition."""
        return self.measure == "dependency" and self.epsilon == 0

    @property
    def measure_name(self) -> str:
        if isinstance(self.measure, rk.Ziarko):
            return f"Ziarko's β = {self.measure.beta:g}"
        return str(getattr(self.measure, "__name__", self.measure))


def goal_of(
    relation: str | None, radius: float | None, measure: Measure | float, epsilon: float
) -> Goal:
    """The goal that the notebook's parameters name. A number as `measure` is Ziarko's beta."""
    return Goal(_relation_of(relation, radius), rk.measures.parse_measure(measure), epsilon)


def _relation_of(name: str | None, radius: float | None) -> rk.Relation:
    if name not in (None, "tolerance", "neighbourhood", "fuzzy"):
        raise ValueError(f"relation must be tolerance, neighbourhood or fuzzy, not {name!r}")
    if name == "neighbourhood":
        return rk.Neighbourhood(DEFAULT_RADIUS if radius is None else radius)
    if radius is not None:
        raise ValueError(
            "only the neighbourhood relation has a radius; set relation to neighbourhood"
        )
    if name == "fuzzy":
        return rk.FuzzySimilarity()
    return rk.Tolerance()


def alike_text(goal: Goal) -> str:
    """Which rows count as alike."""
    if isinstance(goal.relation, rk.Neighbourhood):
        return (
            f"Rows are alike within a distance of {goal.relation.radius:g}, "
            "each number being scaled by its range."
        )
    if isinstance(goal.relation, rk.FuzzySimilarity):
        return (
            "Rows are alike to a degree that falls with their distance, "
            "so a row can be partly decided."
        )
    return "Rows are alike when they have the same value or bin wherever both are known."


def keeps_text(goal: Goal) -> str:
    """How much a reduct must keep."""
    if goal.is_classical:
        return "A reduct keeps the dependency of all attributes."
    kept = 100 - 100 * goal.epsilon
    return f"A reduct keeps at least {kept:g}% of what all attributes gain by {goal.measure_name}."
