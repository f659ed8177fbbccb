"""λ-weighted information-gain reduction, after Fan Min's group: a method for `compare`, on the public interface alone.

Copy this file to start a method of your own.
"""

import numpy as np

import roughkit as rk


def weighted_gain(table: rk.DecisionTable, relation: rk.Relation, lam: float = -1.0) -> tuple[str, ...]:
    """Add the attribute with the highest gain × cost^λ until dependency is kept, then prune. λ = 0 ignores cost."""
    if lam > 0:
        raise ValueError(f"lam must be at most 0, not {lam}")
    cost = dict(zip(table.attributes, np.maximum(table.costs, 1e-12), strict=True))  # a free attribute ranks first
    target, chosen = rk.dependency(table, relation=relation), []
    while rk.dependency(table, chosen, relation=relation) != target:
        now = entropy(table, chosen)
        gains = {a: round(now - entropy(table, [*chosen, a]), 9) for a in table.attributes if a not in chosen}
        chosen.append(max(gains, key=lambda a: gains[a] * cost[a] ** lam))
    return rk.prune(table, chosen, relation=relation)


def entropy(table: rk.DecisionTable, attributes: list[str]) -> float:
    """The decision's entropy given the attributes, in bits. Missing counts as a value."""
    blocks = rk.partition(table, attributes)
    sizes, joint = (
        np.bincount(blocks),
        np.unique(blocks * len(table.classes) + table.decision_codes, return_counts=True)[1],
    )
    return float(sizes @ np.log2(sizes) - joint @ np.log2(joint)) / len(table)
