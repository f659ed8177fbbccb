"""`all_reducts`, with and without listing the discernibility sets first, and as an iterator."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import roughkit as rk
from roughkit.kernels import search
from roughkit.objectives import partitions
from roughkit.reducts.proof import Proof


def random_table(seed, rows, columns, padding=0):
    """Constant columns in the middle put the others into different 64-bit words."""
    rng = np.random.default_rng(seed)
    cells = np.insert(
        rng.integers(3, size=(rows, columns + 1)), [columns // 2] * padding, 0, axis=1
    )
    return rk.DecisionTable.from_frame(pd.DataFrame(cells), numeric=[])


@pytest.mark.parametrize("padding", [0, 70])
@pytest.mark.parametrize("seed", range(4))
def test_one_pass_that_learns_sets_misses_no_reduct(seed, padding, monkeypatch):
    table = random_table(seed, 40 + 60 * seed, 12, padding)
    goal = rk.objective(table)
    varied = [*range(6), *range(6 + padding, 12 + padding)]
    keeping = {s for k in range(13) for s in combinations(varied, k) if goal.keeps(s)}
    reducts = sorted(s for s in keeping if not keeping.intersection(combinations(s, len(s) - 1)))
    assert len(reducts) > 1
    assert sorted(rk.all_reducts(table)) == reducts
    monkeypatch.setattr(partitions, "LISTED_PAIRS", 0)
    assert sorted(rk.all_reducts(table)) == reducts


def test_it_is_lazy():
    table = rk.datasets.load("splice")
    found = list(rk.all_reducts(table, limit=3))
    assert len(set(found)) == 3
    assert all(rk.is_reduct(table, names) for names in found)
    wide = random_table(0, 60, 60)
    assert rk.is_reduct(wide, next(rk.all_reducts(wide)))


def test_it_displays_its_reducts_without_using_them_up():
    table = rk.datasets.load("zoo")
    found = rk.all_reducts(table)
    every = list(rk.all_reducts(table))
    assert repr(found).splitlines()[::20] == [f"[{every[0]},", " ... and more]"]
    assert next(found) == every[0]
    assert repr(found).startswith(f"[{every[1]},")
    assert list(found) == every[1:]
    assert repr(found) == "[]"
    assert repr(rk.all_reducts(table, limit=2)) == f"[{every[0]},\n {every[1]}]"


@pytest.mark.parametrize("seed", range(6))
def test_looking_ahead_proves_the_same_cost(seed):
    """It starts only in a long search, so this one pretends to have been going for long."""
    table = random_table(seed, 150, 18, 70 * (seed % 2))
    table = table.with_costs([2 + j % (1 + seed // 2) for j in range(len(table.attributes))])
    proofs = [Proof(rk.objective(table), heuristics_tried=True) for _ in range(2)]
    proofs[1].search.progress.cursor[search.NODES] = search.LOOK_AHEAD_AFTER
    for proof in proofs:
        proof.tighten(lambda: None)
    assert proofs[0].upper == proofs[1].upper
    assert proofs[0].search.nodes > proofs[1].search.nodes - search.LOOK_AHEAD_AFTER
