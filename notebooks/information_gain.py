"""λ-weighted information-gain reduction, after Fan Min's group.

It is a method for `compare`, and uses public names alone. Copy this file to start your own.
"""

import numpy as np

import roughkit as rk

LEAST_COST = 1e-12  # stands for a cost of 0, which has no negative power; it still ranks first
DIGITS = 9  # gains that agree this far tie


def weighted_gain(table: rk.DecisionTable, relation: rk.Relation, lam: float = -1.0) -> list[str]:
    """Add the attribute with the highest gain × cost^λ until dependency is kept, and then prune.

    λ = 0 ignores costs, and a lower λ favours cheap attributes more.
    """
    if lam > 0:
        raise ValueError(f"lam must be at most 0, not {lam}")
    goal = rk.objective(table, relation=relation)
    entropy = rk.objective(table.missing_as_value(), measure="entropy")
    weights = np.maximum(table.costs, LEAST_COST) ** lam

    # Objectives know an attribute by its column's number.
    chosen: list[int] = []
    unused = table.columns()
    while not goal.keeps(chosen):
        gains = entropy.loss(chosen) - entropy.adding(chosen, unused)
        scores = gains.round(DIGITS) * weights[unused]
        best = unused[np.argmax(scores)]
        unused.remove(best)
        chosen.append(best)
    return [table.attributes[column] for column in goal.prune(chosen)]
