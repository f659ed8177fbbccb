"""The local search, and the hard proofs in which it works beside several searches of the tree."""

import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from literal import tables, typed

import roughkit as rk
from roughkit.kernels import threads, use_clock
from roughkit.reducts import branch_and_bound, local_search, proof, team
from roughkit.reducts.branch_and_bound import HittingSearch
from roughkit.reducts.local_search import LocalSearch

RELATIONS = [rk.Tolerance(), rk.VariablePrecisionTolerance(1)]


def random_table(seed, rows, columns, missing=0, costs=(1, 2)):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.integers(3, size=(rows, columns)))
    frame = frame.mask(rng.random(frame.shape) < missing).assign(d=rng.integers(3, size=rows))
    table = rk.DecisionTable.from_frame(frame, numeric=[])
    return table.with_costs(rng.integers(*costs, columns).tolist())


def call_the_team_at_once(patch):
    """Rounds are short too, so that branches change hands even on a small table."""
    patch.setattr(proof, "TEAM_AFTER", -1)
    patch.setattr(team, "EFFORT_PER_ROUND", 1)


@given(tables(), st.sampled_from(RELATIONS), st.booleans(), st.booleans())
def test_both_searches_are_right_on_small_tables(table, relation, learning, including):
    goal = {"relation": relation, "include": table.attributes[:including]}
    least = rk.optimal_reduct(table, **goal).cost
    with pytest.MonkeyPatch.context() as patch:
        call_the_team_at_once(patch)
        if learning:
            patch.setattr(local_search, "MOST_SETS", 4)
        found = rk.local_search_reduct(table, steps=50, **goal)
        proven = rk.optimal_reduct(table, **goal)
    objective = rk.objective(table, **goal)
    for answer in (found, proven):
        assert set(goal["include"]) <= set(answer)
        assert objective.keeps(table.columns(answer))
        assert objective.is_minimal(table.columns(answer))
    assert proven.optimal
    assert proven.cost == pytest.approx(least)


@pytest.mark.parametrize("costs", [(1, 2), (10, 40), (0, 30)])
@pytest.mark.parametrize(("columns", "missing"), [(24, 0), (24, 0.1), (70, 0)])
def test_the_tree_alone_loses_no_branch_when_it_is_shared(columns, missing, costs, monkeypatch):
    """The local search is kept from helping, and from hiding a fault."""
    tables = [random_table(seed, 45, columns, missing, costs) for seed in range(3)]
    monkeypatch.setattr(proof, "TEAM_AFTER", math.inf)
    alone = [rk.optimal_reduct(table).cost for table in tables]
    call_the_team_at_once(monkeypatch)
    monkeypatch.setattr(LocalSearch, "search_on", lambda search, effort: None)
    assert [rk.optimal_reduct(table).cost for table in tables] == alone


def test_searches_that_share_a_tree_meet_each_answer_once():
    objective = rk.objective(random_table(0, 30, 11))

    def answers_of(searches):
        for search in searches:
            search.learn(objective.scorer.discernibility_sets(10**4))
            search.restart(budget=7)
        for search in searches[1:]:
            search.stop()
        answers = []
        while not all(search.is_exhausted for search in searches):
            for search in searches:
                if search.is_exhausted:
                    search.take_branches_from(min(searches, key=HittingSearch.first_open_depth))
                answers.append(search.search_on(1))
        return [tuple(columns) for columns in answers if columns]

    searches = [HittingSearch(objective) for _ in range(3)]
    shared = answers_of(searches)
    assert all(search.judged > 10 for search in searches)
    assert len(shared) == len(set(shared))
    minimal = {columns for columns in shared if objective.is_minimal(columns)}
    every = {tuple(objective.table.columns(names)) for names in rk.all_reducts(objective.table)}
    assert minimal == {columns for columns in every if len(columns) <= 7}


def test_a_proof_is_the_same_with_any_threads_or_time_limit(monkeypatch):
    table = random_table(1, 75, 150)
    with rk.one_thread():
        first = rk.optimal_reduct(table)
    assert first.optimal
    for thread_count in (2, 8):
        monkeypatch.setattr(threads, "THREADS", thread_count)
        assert rk.optimal_reduct(table) == first
    assert rk.optimal_reduct(table, time_limit=1000) == first
    monkeypatch.setattr(proof, "TEAM_AFTER", math.inf)
    alone = rk.optimal_reduct(table)
    assert alone.cost == first.cost
    assert alone.evaluated != first.evaluated


def test_a_proof_that_is_cut_short_has_the_local_searchs_answer(monkeypatch):
    table = random_table(0, 400, 800, costs=(10, 100))
    rounds = []

    def counted_round(*arguments, **options):
        rounds.append(threads.spread(*arguments, **options))
        return rounds[-1]

    monkeypatch.setattr(team, "spread", counted_round)
    with use_clock(rounds.__len__):  # each round takes a second
        found = rk.optimal_reduct(table, time_limit=15)
    assert not found.optimal
    assert 0 < found.lower_bound < found.cost
    assert found.cost < rk.cost_sensitive_reduct(table).cost
    assert found.cost < rk.local_search_reduct(table, steps=0).cost
    assert rk.is_reduct(table, found)


@pytest.mark.parametrize("name", ["zoo", "dermatology", "letter"])
def test_an_easy_table_never_calls_the_local_search(name, monkeypatch):
    monkeypatch.delattr(team, "LocalSearch")
    assert rk.optimal_reduct(rk.prepare(rk.datasets.load(name), "none")).optimal


def test_the_seed_and_the_steps():
    cells = np.random.default_rng(0).integers(2, size=(60, 1001))
    table = rk.DecisionTable.from_frame(pd.DataFrame(cells))
    costs = [rk.local_search_reduct(table, steps=steps).cost for steps in (0, 30, 10_000)]
    assert costs == sorted(costs, reverse=True)
    assert costs[-1] < costs[0]
    answers = [rk.find_reduct(table, "local_search", steps=300, seed=seed) for seed in range(4)]
    assert len({found.attributes for found in answers}) > 1
    assert rk.local_search_reduct(table, steps=300, seed=2) == answers[2]


def test_a_fresh_start_makes_room_for_an_expensive_attribute():
    """The last decides alone, for less than three others, but gains less per cost at first."""
    classes = np.arange(8)
    bits = [classes >> (a % 3) & 1 for a in range(12)]
    frame = pd.DataFrame(np.transpose([*bits, classes, classes]))
    table = rk.DecisionTable.from_frame(frame, numeric=[]).with_costs([10] * 12 + [29])
    assert rk.local_search_reduct(table, steps=900).cost == 30
    assert rk.local_search_reduct(table).attributes == (12,)


def test_a_tall_table_is_learnt_within_the_memory_budget(monkeypatch):
    cells = np.random.default_rng(0).integers(3, size=(50_000, 70))
    frame = pd.DataFrame(cells).assign(d=cells[:, [3, 20, 41, 69]].sum(axis=1) % 3)
    table = rk.DecisionTable.from_frame(frame, numeric=[])
    monkeypatch.setattr(local_search, "MOST_WORDS", 600)
    search = LocalSearch(rk.objective(table), seed=0)
    assert not search.has_all_sets
    assert search.sets.members.size == 600
    assert rk.local_search_reduct(table, steps=500).attributes == (3, 20, 41, 69)


@pytest.mark.parametrize(
    ("costs", "kept"),
    [([1, 1, 1, 1], "ad"), ([2, 1, 1, 1], "bd"), ([2, 2, 1, 1], "acd"), ([1, 0, 1, 1], "bd")],
)
def test_dominated_attributes(costs, kept):
    """a and b are equal, and c tells apart only some of their pairs."""
    table = typed("0000>0 1100>1 2210>2 0001>3", costs)
    undominated = LocalSearch(rk.objective(table), seed=0).undominated()
    assert undominated == table.columns(list(kept))


def test_a_path_may_be_deeper_than_the_first_room(monkeypatch):
    monkeypatch.setattr(branch_and_bound, "FIRST_DEPTHS", 1)
    table = rk.datasets.load("kr-vs-kp")
    assert len(rk.optimal_reduct(table)) == 29
    assert len(list(rk.all_reducts(table))) == 4


def test_it_takes_a_relation_on_numbers():
    table = rk.datasets.load("wine")
    goal = {"relation": rk.Neighbourhood(0.15)}
    assert len(rk.local_search_reduct(table, **goal)) == len(rk.optimal_reduct(table, **goal))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"relation": rk.VariablePrecisionTolerance(0.5)}, "crisp and monotone"),
        ({"relation": rk.FuzzySimilarity()}, "crisp and monotone"),
        ({"epsilon": 0.1}, "local_search does not support epsilon"),
        ({"steps": -1}, "steps must be"),
        ({"seed": 0.5}, "seed must be"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(ValueError, match=message):
        rk.find_reduct(typed("0?>0 11>1"), "local_search", **options)
