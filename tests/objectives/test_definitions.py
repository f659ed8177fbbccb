"""The kernels against the literal definitions."""

import gc
import threading
import weakref

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from literal import ALPHAS, Literal, listing, tables

import roughkit as rk
from roughkit.kernels import threads
from roughkit.objectives import partitions, tolerance
from roughkit.trees import CRITERIA, grow_tree

alphas = st.sampled_from(ALPHAS)


class Plain:
    """One of our relations as a user would supply it, which takes the uncompiled path."""

    def __init__(self, relation):
        self.related = relation.related
        self.monotone = relation.monotone
        self.fuzzy = getattr(relation, "fuzzy", False)


def both_paths(alpha, weighted=True):
    relation = rk.VariablePrecisionTolerance(alpha, weighted=weighted)
    return relation, Plain(relation)


@given(tables(), alphas, st.booleans(), st.sets(st.integers(0, 5)))
def test_regions_and_approximations(table, alpha, weighted, subset):
    slow = Literal(table, alpha, weighted)
    subset = [a for a in slow.all if a in subset]
    names = slow.named(subset)
    label = table.classes[0]
    inside = [[slow.labels[y] == 0 for y in slow.members(x, subset)] for x in range(slow.n)]
    for relation in both_paths(alpha, weighted):
        assert rk.positive_region(table, names, relation=relation).tolist() == slow.positive(subset)
        assert rk.lower_approximation(table, label, names, relation=relation).tolist() == list(
            map(all, inside)
        )
        assert rk.upper_approximation(table, label, names, relation=relation).tolist() == list(
            map(any, inside)
        )
        assert rk.is_reduct(table, names, relation=relation) == slow.is_reduct(subset)
    blocks = rk.partition(table, names)
    assert [np.flatnonzero(blocks == b).tolist() for b in range(blocks.max() + 1)] == slow.blocks(
        subset
    )


@given(tables(complete=True))
def test_decomposition_and_its_baselines(table):
    slow = Literal(table)
    found = rk.decomposition_reduct(table, prune=False)
    control = rk.whole_table_reduct(table, prune=False)
    chosen = listing("decomposition", "decomposition")(table)
    assert found.attributes == tuple(chosen)
    assert control.attributes == tuple(chosen)
    pd.testing.assert_frame_equal(found.steps, control.steps, atol=1e-9)
    assert rk.decomposition_reduct(table).attributes == slow.named(
        slow.prune(table.columns(chosen))
    )
    assert rk.decomposition_reduct(table, prune=False, tie_break="first").attributes == slow.named(
        slow.forward(by="settled")
    )
    assert rk.whole_table_reduct(table, prune=False, measure="entropy").attributes == slow.named(
        slow.forward(by="entropy")
    )
    assert found.dependency == slow.target / slow.n


@given(tables() | tables(complete=True), alphas)
def test_heuristics(table, alpha):
    algorithm_3 = listing("cost_sensitive", "algorithm_3")
    greedy = algorithm_3(table, rk.VariablePrecisionTolerance(alpha), thetas=[0])
    cheapest = algorithm_3(table, rk.VariablePrecisionTolerance(alpha))
    for relation in both_paths(alpha):
        assert rk.greedy_reduct(table, relation=relation).attributes == tuple(greedy)
        assert rk.cost_sensitive_reduct(table, relation=relation).attributes == tuple(cheapest)


@pytest.mark.parametrize("alpha", [0, 0.3, 0.6, 1])
@given(table=tables() | tables(complete=True), weighted=st.booleans())
def test_exact_searches_against_brute_force(table, alpha, weighted):
    slow = Literal(table, alpha, weighted)
    reducts = slow.reducts()
    for relation in both_paths(alpha, weighted):
        for search in (rk.optimal_reduct, rk.backtracking_reduct):
            found = search(table, relation=relation)
            assert found.attributes in map(slow.named, reducts)
            assert found.cost == pytest.approx(min(map(slow.cost, reducts)), rel=1e-12)
            assert found.optimal
            assert found.lower_bound == found.cost
        if relation.monotone:
            assert sorted(rk.all_reducts(table, relation=relation)) == sorted(
                map(slow.named, reducts)
            )
            assert rk.core(table, relation=relation) == slow.named(
                a for a in slow.all if all(a in r for r in reducts)
            )


@given(tables(), st.sampled_from(CRITERIA))
def test_trees(table, criterion):
    slow = Literal(table)
    rows = list(range(len(table)))
    scores = [
        slow.scores(criterion, a, rows, slow.all)[0] if len(slow.blocks([a])) > 1 else 0
        for a in slow.all
    ]
    assert rk.split_scores(table, criterion).tolist() == pytest.approx(scores, abs=1e-9)
    leaves = {
        tuple(condition[:2] for condition in node.path)
        for node in grow_tree(table, criterion, prune=False).walk()
        if node.attribute is None
    }
    assert leaves == slow.tree(criterion, rows, list(slow.all))


def random_table(seed, rows, sizes, missing=0.0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.integers(0, sizes, (rows, len(sizes))))
    labels = np.where(rng.random(rows) < 0.02, 2, (frame[0] + frame[len(sizes) - 1]) % 2)
    frame = frame.mask(rng.random(frame.shape) < missing).assign(d=labels)
    return rk.DecisionTable.from_frame(frame, numeric=()).with_costs(
        rng.integers(1, 30, len(sizes))
    )


@pytest.mark.parametrize("threaded", [False, True])
@pytest.mark.parametrize(
    "sizes", [[2] * 70, [3, 40, 4, 16, 17, 2, 5, 3, 4, 4, 300, 2], [2, 3, 2, 4]]
)
def test_long_blocks_wide_rows_and_threads(sizes, threaded, monkeypatch):
    """Small tables never reach word-wise counting, a second word of attributes, or threads."""
    monkeypatch.setattr(partitions, "THREADED_ROWS", 50 if threaded else 10**9)
    table = random_table(0, 700, sizes)
    slow = Literal(table)
    found = rk.decomposition_reduct(table, prune=False)
    assert found.attributes == tuple(listing("decomposition", "decomposition")(table))
    gain = slow.entropy(slow.blocks([])) - slow.entropy(
        slow.blocks(table.columns(found.attributes[:1]))
    )
    assert found.steps["gain"][0] == pytest.approx(gain)
    assert rk.is_reduct(table, rk.decomposition_reduct(table), relation=Plain(rk.Tolerance()))


@pytest.mark.parametrize("alpha", [0, 0.7, 1])
def test_overflowing_conflict_lists_and_threads(alpha, monkeypatch):
    monkeypatch.setattr(tolerance, "THREADED_ROWS", 20)
    table = random_table(1, 260, [2, 3, 2, 25, 2, 3, 2], missing=0.08)
    slow = Literal(table, alpha)
    fast = rk.objective(table, relation=rk.VariablePrecisionTolerance(alpha))
    assert fast.dropping().tolist() == [
        (260 - slow.count(set(slow.all) - {a})) / 260 for a in slow.all
    ]
    for chosen in ([], [0], [0, 3]):
        unused = [a for a in slow.all if a not in chosen]
        assert fast.adding(chosen, unused).tolist() == [
            (260 - slow.count([*chosen, a])) / 260 for a in unused
        ]


@pytest.mark.parametrize("alpha", [0, 0.5, 1])
def test_exact_search_beyond_64_attributes(alpha):
    table = random_table(2, 30, [4] * 70, missing=0.03)
    relation = rk.VariablePrecisionTolerance(alpha)
    found = rk.optimal_reduct(table, relation=relation)
    assert found.optimal
    assert Literal(table, alpha).is_reduct(table.columns(found.attributes))
    assert found.cost == rk.backtracking_reduct(table, relation=relation).cost


def test_large_table_against_group_by():
    table = random_table(3, 60_000, [4] * 9)
    frame = table.to_frame()
    pure = frame.groupby(list(table.attributes))["d"].transform("nunique") == 1
    assert rk.positive_region(table).tolist() == pure.tolist()
    kept = list(rk.decomposition_reduct(table).attributes)
    assert (frame.groupby(kept)["d"].transform("nunique") == 1).sum() == pure.sum()


def test_an_error_on_another_thread_leaves_no_array_behind(monkeypatch):
    """Pruning a numeric table ends each failing scan by an error, so leftovers would add up."""
    monkeypatch.setattr(threads, "THREADS", 2)
    both = threading.Barrier(2)
    arrays = []

    def scan():
        points = np.zeros(2)
        arrays.append(weakref.ref(points))

        def stretch(place):
            both.wait(timeout=60)
            if threading.current_thread() is not threading.main_thread():
                raise LookupError(points[place])

        threads.spread(stretch, range(2), True)

    gc.disable()
    try:
        with pytest.raises(LookupError):
            scan()
        assert arrays[0]() is None
    finally:
        gc.enable()


def test_one_thread_starts_no_other(monkeypatch):
    monkeypatch.setattr(partitions, "THREADED_ROWS", 50)
    table = random_table(0, 700, [2, 3, 2, 4])
    found = rk.decomposition_reduct(table)
    monkeypatch.setattr("threading.Thread", None)
    with rk.one_thread():
        assert rk.decomposition_reduct(table) == found
    with pytest.raises(TypeError):
        rk.decomposition_reduct(table)
