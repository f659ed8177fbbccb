"""Every measure, relation and search against the literal definitions, and independent figures."""

import gc
import math
import tracemalloc
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from literal import Goal, Literal, mixed_tables, tables, typed
from sklearn.datasets import make_classification
from test_definitions import Plain, random_table

import roughkit as rk
from roughkit.kernels import blocks
from roughkit.objectives import distances, neighbours

MEASURES = [*rk.measures.MEASURES, rk.Ziarko(0.7)]
MODELS = {
    "complete": (tables(complete=True), st.just(rk.Tolerance())),
    "incomplete": (
        tables(),
        st.builds(rk.VariablePrecisionTolerance, st.sampled_from([0, 0.6, 1])),
    ),
    "neighbourhood": (
        mixed_tables(),
        st.builds(
            rk.Neighbourhood,
            st.sampled_from([0, 0.1, 0.25, 0.5]),
            st.sampled_from([1, 2, math.inf]),
        ),
    ),
    "fuzzy": (
        mixed_tables(),
        st.builds(rk.FuzzySimilarity, st.sampled_from(["lukasiewicz", "min"])),
    ),
}


def drawn(data, model, measure):
    table, relation = map(data.draw, MODELS[model])
    return table, {
        "relation": relation,
        "measure": measure,
        "epsilon": data.draw(st.sampled_from([0, 0, 0.1, 0.4, 1])),
    }


@pytest.mark.parametrize("examples", [6, pytest.param(40, marks=pytest.mark.slow)])
@pytest.mark.parametrize("measure", MEASURES, ids=str)
@pytest.mark.parametrize("model", MODELS)
def test_losses_and_searches(model, measure, examples):
    settings(max_examples=examples)(
        given(st.data())(lambda data: check_searches(*drawn(data, model, measure), data))
    )()


def check_searches(table, goal, data):
    slow = Goal(table, **goal)
    measure = goal["measure"]
    subset = [a for a in slow.all if data.draw(st.booleans())]
    reducts = slow.reducts()
    relations = [goal["relation"]]
    if getattr(measure, "sees", None) != "subset":  # a subset_loss refuses a user's relation
        relations.append(Plain(goal["relation"]))
    for relation in relations:
        fast = rk.objective(table, **goal | {"relation": relation})
        assert fast.loss(subset) == pytest.approx(slow.loss(subset))
        assert fast.keeps(subset) == slow.keeps(subset)
        candidates = slow.all[::-1]  # in any order, and some already chosen
        assert fast.adding(subset, candidates) == pytest.approx(
            [slow.loss({*subset, a}) for a in candidates]
        )
    assert rk.is_reduct(table, slow.named(subset), **goal) == slow.is_reduct(subset)
    assert rk.prune(table, table.attributes, **goal) == slow.named(slow.prune(list(slow.all)))
    assert rk.backtracking_reduct(table, **goal).cost == pytest.approx(min(map(slow.cost, reducts)))
    if fast.monotone or not slow.strict:
        assert sorted(rk.all_reducts(table, **goal)) == sorted(map(slow.named, reducts))
        assert rk.core(table, **goal) == slow.named(
            a for a in slow.all if not slow.keeps(set(slow.all) - {a})
        )

    goal["include"] = slow.named(subset[: data.draw(st.integers(0, 2))])
    slow = Goal(table, **goal)
    assert rk.forward_reduct(table, prune=False, **goal).attributes == slow.named(
        slow.forward_selection()
    )
    assert rk.forward_reduct(table, **goal).attributes == slow.named(
        slow.prune(slow.forward_selection())
    )
    for method in ("greedy", "cost_sensitive", "genetic", "ant_colony", "optimal"):
        brief = {"genetic": {"generations": 2}, "ant_colony": {"rounds": 1}}.get(method, {})
        found = rk.find_reduct(table, method, **goal, **brief)
        columns = table.columns(found.attributes)
        assert slow.is_reduct(columns)
        assert found.measure == measure
        assert found.epsilon == goal["epsilon"]
        assert [found.loss, found.dependency] == pytest.approx(
            [slow.loss(columns), 1 - slow.loss(columns, "dependency")]
        )
    assert found.optimal
    assert found.cost == pytest.approx(min(map(slow.cost, slow.reducts())))


@pytest.mark.parametrize("model", ["neighbourhood", "fuzzy"])
@settings(max_examples=40)
@given(data=st.data())
def test_numeric_regions_and_approximations(model, data):
    table, goal = drawn(data, model, "dependency")
    slow = Goal(table, **goal)
    relation = goal["relation"]
    label = table.classes[0]
    subset = [a for a in slow.all if data.draw(st.booleans())]
    names = slow.named(subset)
    matrix = np.array(slow.matrix(subset), float)
    inside = table.decision_codes == 0
    for found, wanted in [
        (
            rk.positive_region(table, names, relation=relation),
            [1 - slow.row_loss(x, matrix[x], "dependency") for x in range(slow.n)],
        ),
        (
            rk.lower_approximation(table, label, names, relation=relation),
            (1 - matrix[:, ~inside]).min(1, initial=1),
        ),
        (rk.upper_approximation(table, label, names, relation=relation), matrix[:, inside].max(1)),
    ]:
        assert found.dtype == (float if slow.fuzzy else bool)
        assert found.astype(float) == pytest.approx(wanted)


def measurements(rows, columns, classes=2, missing=0.0):
    x, y = make_classification(rows, columns, n_informative=4, n_classes=classes, random_state=0)
    frame = pd.DataFrame(x).mask(np.random.default_rng(0).random(x.shape) < missing)
    return rk.DecisionTable.from_frame(frame.assign(kind=np.arange(rows) % 3, d=y))


@pytest.mark.parametrize("classes", [2, 6])
@pytest.mark.parametrize(
    "relation",
    [rk.Neighbourhood(0.08), rk.Neighbourhood(0.05, math.inf), rk.FuzzySimilarity()],
    ids=str,
)
def test_deep_trees_stretches_and_threads(relation, classes, monkeypatch):
    """Small tables fit one leaf, one stretch and one thread."""
    monkeypatch.setattr(neighbours, "THREADED_ROWS", 100)
    monkeypatch.setattr(neighbours, "BATCH_GAPS", 10**4)
    table = measurements(220, 6, classes, missing=0.02)
    for measure in ("dependency", "pairs", "entropy"):
        fast, slow = (
            rk.objective(table, relation=r, measure=measure) for r in (relation, Plain(relation))
        )
        for chosen, candidates in [([], [0, 6]), ([0], [3]), ([0, 3], [6, 1]), ([0, 3, 1], [2])]:
            assert fast.adding(chosen, candidates) == pytest.approx(slow.adding(chosen, candidates))


@pytest.mark.parametrize("measure", MEASURES[1:], ids=str)
@pytest.mark.parametrize("missing", [0, 0.05])
def test_long_blocks_by_every_measure(measure, missing):
    table = random_table(0, 400, [2, 3, 2, 25, *[2] * 10], missing)
    relation = rk.VariablePrecisionTolerance(0.6)
    fast, slow = (
        rk.objective(table, relation=r, measure=measure) for r in (relation, Plain(relation))
    )
    assert fast.adding([0], range(1, 14))[:3] == pytest.approx(slow.adding([0], [1, 2, 3]))
    assert fast.loss(range(6)) == pytest.approx(slow.loss(range(6)))


@pytest.mark.parametrize("rows", [15, 16, 17, 400])
def test_entropy_on_small_blocks_of_rows_that_fill_several_words(rows):
    table = random_table(0, rows, [16, 9, 16, 2, 16, 16, 3, 16, 16, 5, 16, 16])
    fast = rk.objective(table, measure="entropy")
    slow = rk.objective(table, relation=Plain(rk.Tolerance()), measure="entropy")
    candidates = [2, 3, 5, 6, 10, 11]
    assert fast.adding([0, 9], candidates) == pytest.approx(slow.adding([0, 9], candidates))
    assert fast.adding([1], candidates) == pytest.approx(slow.adding([1], candidates))


@pytest.mark.parametrize("measure", ["dependency", "entropy", "majority"])
def test_columns_with_too_many_values_to_count_at_once(measure):
    table = random_table(0, 500, [2, *[400] * 260], 0)
    fast, slow = (
        rk.objective(table, relation=r, measure=measure) for r in (None, Plain(rk.Tolerance()))
    )
    assert sum(map(len, table.categories)) > blocks.SLOTS
    assert fast.adding([0], range(1, 261))[[0, -1]] == pytest.approx(slow.adding([0], [1, 260]))
    assert fast.loss([1, 2]) == pytest.approx(slow.loss([1, 2]))


@pytest.mark.parametrize("measure", MEASURES, ids=str)
@settings(max_examples=15)
@given(data=st.data())
def test_the_shortcuts_for_long_numeric_tables(measure, data):
    """Counting by sorting on the first step, and pruning that tries the suspects first."""
    model = data.draw(st.sampled_from(["neighbourhood", "fuzzy"]))
    table, goal = drawn(data, model, measure)
    slow = Goal(table, **goal)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(distances, "MANY_ROWS", 0)
        patch.setattr(distances, "SUSPECT_SHARE", 0.8)
        first_losses = rk.objective(table, **goal).adding([], slow.all)
        found = rk.forward_reduct(table, **goal)
    assert first_losses == pytest.approx([slow.loss([a]) for a in slow.all])
    assert found.attributes == slow.named(slow.prune(slow.forward_selection()))


@pytest.mark.parametrize("relation", [rk.Neighbourhood(0.1), rk.FuzzySimilarity()], ids=str)
def test_pruning_a_long_numeric_table_is_as_without_suspects(relation, monkeypatch):
    table = measurements(1500, 14, missing=0.001)
    found = rk.forward_reduct(table, relation=relation)
    monkeypatch.setattr(distances, "MANY_ROWS", math.inf)
    assert found.attributes == rk.forward_reduct(table, relation=relation).attributes


def test_a_refused_set_leaves_no_arrays_behind():
    objective = rk.objective(measurements(3000, 6), relation=rk.FuzzySimilarity())
    assert not objective.keeps([0, 1])
    gc.disable()
    tracemalloc.start()
    kept = [objective.keeps([0, 1]) for _ in range(10)]
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    gc.enable()
    assert not any(kept)
    assert held < 3000 * 8 * 4


def test_no_matrix_of_pairs_is_held():
    table = measurements(6000, 6)
    rk.forward_reduct(table.take(slice(100)), relation=rk.FuzzySimilarity())
    tracemalloc.start()
    rk.forward_reduct(table, relation=rk.FuzzySimilarity())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 6000 * 6000 / 4


@pytest.mark.parametrize(
    ("name", "goal", "chosen", "pruned", "least"),
    [
        ("zoo", {"measure": rk.Ziarko(0.9), "epsilon": 0.05}, [1, 13, 6, 3, 8], 5, 4),
        ("tic-tac-toe", {"measure": "gini", "epsilon": 0.1}, [5, 1, 9, 3, 7, 2, 8], 7, 7),
        ("breast-cancer-wisconsin", {"measure": "entropy", "epsilon": 0.05}, [2, 1, 6], 3, 3),
        ("house-votes-84", {"measure": "pairs", "epsilon": 0.01}, [4, 11, 3, 12, 9], 5, 5),
        ("wine", {"relation": rk.FuzzySimilarity()}, [13, 10, 7, 11, 1], 5, 5),
        ("sonar", {"relation": rk.Neighbourhood(0.15)}, [1, 45, 39, 36, 28, 21, 7], 7, 5),
        ("ionosphere", {"relation": rk.Neighbourhood(0.15)}, [1, 5, 19, 32, 24, 20, 7, 8, 3], 8, 6),
    ],
)
def test_an_independent_implementations_figures(name, goal, chosen, pruned, least):
    table = rk.datasets.load(name)
    assert [a + 1 for a in table.columns(rk.forward_reduct(table, prune=False, **goal))] == chosen
    assert len(rk.forward_reduct(table, **goal)) == pruned
    assert len(rk.optimal_reduct(table, **goal)) == least


def test_constant_columns_cost_a_wide_table_no_steps():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.integers(0, 2, (30, 12))).join(
        pd.DataFrame(0, range(30), range(12, 140))
    )
    table = rk.DecisionTable.from_frame(frame.assign(d=rng.integers(0, 2, 30))).with_costs(
        rng.uniform(1, 99, 140)
    )
    found = rk.cost_sensitive_reduct(table, thetas=[-0.5])
    slow = rk.objective(table, relation=Plain(rk.Tolerance()))
    slow.adding = lambda columns, candidates: rk.objective(table).adding(columns, candidates)
    [(columns, steps)] = rk.reducts.cost_sensitive.fused_runs(slow, [-0.5])
    assert table.columns(found) == columns
    assert len(found.steps) <= 13 < len(steps)


def test_a_measure_of_ones_own():
    @dataclass
    class Gini:  # as users write them: comparable, and so not hashable
        monotone: bool

        def __call__(self, own, counts):
            return 1 - own / counts.sum(axis=1)

    for name, relation in [("zoo", None), ("bridges", None), ("iris", rk.FuzzySimilarity())]:
        table = rk.prepare(rk.datasets.load(name), "none")
        goal = {"relation": relation, "epsilon": 0.1}
        for search in (rk.forward_reduct, rk.greedy_reduct, rk.optimal_reduct):
            assert len(search(table, measure=Gini(name == "zoo"), **goal)) == len(
                search(table, measure="gini", **goal)
            )


@pytest.mark.parametrize("search", [rk.forward_reduct, rk.optimal_reduct, rk.frontier])
def test_a_gain_given_as_a_measure_is_announced(search):
    with pytest.warns(UserWarning, match="the measure <lambda> loses more with all attributes"):
        search(rk.datasets.load("weather"), measure=lambda own, counts: own / counts.sum(axis=1))


@given(tables(complete=True), st.sampled_from([0, 1, 5]))
@settings(max_examples=40)
def test_bireducts(table, ratio):
    slow = Literal(table)
    found = rk.bireducts(table, count=3, ratio=ratio)

    def consistent(columns, rows):
        return all(map(slow.pure, slow.blocks(columns, rows)))

    for bireduct in found:
        columns = table.columns(bireduct.attributes)
        rows = bireduct.rows.tolist()
        assert consistent(columns, rows)
        assert not any(consistent(set(columns) - {a}, rows) for a in columns)
        assert not any(consistent(columns, [*rows, x]) for x in range(slow.n) if x not in rows)
    assert found == rk.bireducts(table, count=3, ratio=ratio)


def test_bireducts_shrink_with_the_ratio_and_rank_what_decides():
    table = random_table(0, 300, [2] * 8)
    sizes = [
        np.mean([len(b.attributes) for b in rk.bireducts(table, ratio=ratio)])
        for ratio in (0.1, 1, 30)
    ]
    assert sizes == sorted(sizes, reverse=True)
    assert set(rk.bireduct_ranking(table).index[:2]) == {0, 7}


@pytest.mark.parametrize("method", ["genetic", "ant_colony"])
def test_the_baselines_follow_their_seed_and_heed_costs(method):
    table = rk.datasets.load("dermatology").dropna().drop("age")
    priced = table.with_costs([10 + 37 * j % 91 for j in range(33)])
    runs = [rk.find_reduct(priced, method, seed=seed) for seed in (0, 0, 1, 2)]
    blind = [
        priced.costs[table.columns(rk.find_reduct(table, method, seed=seed))].sum()
        for seed in (0, 1, 2)
    ]
    assert runs[0] == runs[1]
    assert len({run.attributes for run in runs}) > 1
    assert sum(run.cost for run in runs[1:]) < sum(blind)


INFINITE = rk.DecisionTable.from_frame(
    pd.DataFrame({"x": [0.5, 1], "dose": [1.5, np.inf], "d": list("ab")})
)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda t: rk.forward_reduct(t, epsilon=1.5), r"epsilon must be .* \[0, 1\]"),
        (lambda t: rk.Ziarko(0.5), "beta must be a number above 0.5"),
        (lambda t: rk.loss(t, measure="entrpy"), "did you mean 'entropy'"),
        (lambda t: rk.loss(t, measure=rk.Ziarko), "is no measure"),
        (lambda t: rk.loss(t, measure=lambda own, counts: 0), "one finite loss for each row"),
        (
            lambda t: rk.find_reduct(t, "decomposition", measure="gini"),
            "does not support measure.* forward",
        ),
        (
            lambda t: rk.find_reduct(t, "whole_table", measure="entropy", epsilon=0.1),
            "does not support epsilon",
        ),
        (
            lambda t: rk.find_reduct(t, "backtracking", include=["a"]),
            "does not support include.* optimal",
        ),
        (lambda t: rk.optimal_reduct(t, include=["q"]), "unknown attribute 'q'"),
        (lambda t: rk.loss(t, [1]), r"give names, such as table.attributes\[1\]"),
        (lambda t: rk.objective(t).loss([2]), "run from 0 to 1"),
        (lambda t: rk.objective(t).keeps(["a"]), r"table.columns\(names\)"),
        (lambda t: rk.bireducts(typed("?>0")), "needs a complete table"),
        (lambda t: rk.genetic_reduct(t, population=10**9), r"population must be .* \[2, 10000\]"),
        (lambda t: rk.genetic_reduct(t, generations=10**9), r"generations must be .* \[1, 10000\]"),
        (lambda t: rk.ant_colony_reduct(t, ants=10**9), r"ants must be .* \[1, 10000\]"),
        (lambda t: rk.Neighbourhood(-0.1), "radius must be .* at least 0"),
        (lambda t: rk.Neighbourhood(0.1, p=3), "p must be 1, 2 or infinity"),
        (lambda t: rk.FuzzySimilarity("product"), "unknown t-norm 'product'"),
        (
            lambda t: rk.dependency(INFINITE, relation=rk.Neighbourhood(0.1)),
            "column 'dose' holds an infinite value",
        ),
    ],
)
def test_refusals(call, message):
    with pytest.raises(ValueError, match=message):
        call(typed("00>0 11>1"))


def test_what_a_method_supports():
    goal = {"relation", "measure", "missing"}
    assert not rk.METHODS["whole_table"].honours
    assert rk.METHODS["backtracking"].honours == goal | {"time_limit"}
    assert rk.METHODS["forward"].honours == goal | {"include"}


@pytest.mark.parametrize(
    ("arguments", "code", "said"),
    [
        ("zoo --measure entropy --epsilon 0.05", 0, "size: 4 of 16"),
        (
            "zoo --measure ziarko:0.9 --epsilon 0.05 --method forward",
            0,
            "by ziarko:0.9, at epsilon 0.05",
        ),
        ("zoo --include hair --method forward", 0, "reduct: hair, "),
        ("wine --radius 0.15 --p 1", 0, "size: 4 of 13"),
        ("wine --fuzzy --t-norm min --rules", 0, "size: 10 of 13"),
        ("zoo --epsilon 1", 0, "an epsilon of 1"),
        ("wine --fuzzy --radius 0.1", 2, "give only one"),
        ("wine --fuzzy --discretize mdl", 2, "take numbers as they are"),
        ("zoo --method decomposition --epsilon 0.1", 2, "does not support epsilon"),
    ],
)
def test_the_command_line(arguments, code, said, cli):
    status, output, errors = cli("reduct", *arguments.split())
    assert status == code
    assert said in (errors if code else output)
