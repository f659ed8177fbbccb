"""The papers' figures, an independent implementation's, and the corners of the reduct methods."""

import signal
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from conftest import posix_only
from literal import typed

import roughkit as rk
from roughkit import VariablePrecisionTolerance as Precision
from roughkit.kernels import FOUND, PAUSED
from roughkit.kernels.search import STEPS
from roughkit.reducts.branch_and_bound import BranchingSearch, HittingSearch


def priced(name):
    table = rk.prepare(rk.datasets.load(name), "none")
    return table.with_costs([10 + 37 * j % 91 for j in range(len(table.attributes))])


def test_the_decomposition_papers_figures():
    steps = rk.decomposition_reduct(rk.datasets.load("decomposition-example"), prune=False).steps
    assert steps.round(4).to_numpy().tolist() == [
        ["d", 1, 6, 0.7695],
        ["b", 2, 4, 0.2516],
        ["c", 4, 0, 1.0],
    ]
    mushroom = rk.datasets.load("mushroom").dropna()
    steps = rk.decomposition_reduct(mushroom, prune=False).steps
    assert [j + 1 for j in mushroom.columns(steps["attribute"])] == [5, 20, 3]
    assert steps[["settled", "remaining"]].to_numpy().tolist() == [
        [2868, 2776],
        [2664, 112],
        [112, 0],
    ]
    chess = rk.datasets.load("kr-vs-kp")
    assert [len(rk.decomposition_reduct(chess, prune=prune)) for prune in (False, True)] == [31, 29]


@pytest.mark.parametrize(
    ("name", "complete", "positive", "core", "reducts", "size", "cost"),
    [
        ("mushroom", True, 5644, 0, 156, 3, 138),
        ("kr-vs-kp", True, 3196, 27, 4, 29, 1543),
        ("tic-tac-toe", True, 958, 0, 9, 8, 334),
        ("zoo", True, 101, 2, 33, 5, 201),
        ("dermatology", True, 358, 0, 112708, 6, 154),
        ("letter", True, 20000, 3, None, 11, 490),
        ("house-votes-84", False, 142, 11, None, 11, 525),
        ("soybean-large", False, 600, 10, None, 15, 595),
        ("hepatitis", False, 151, 1, None, 4, 91),
    ],
)
def test_exact_answers(name, complete, positive, core, reducts, size, cost):
    table = priced(name).dropna() if complete else priced(name)
    assert (rk.positive_region(table).sum(), len(rk.core(table))) == (positive, core)
    assert rk.optimal_reduct(table).cost == cost
    assert len(rk.optimal_reduct(table.with_costs([1] * len(table.attributes)))) == size
    if reducts:
        found = list(rk.all_reducts(table))
        assert len(found) == len(set(found)) == reducts


@pytest.mark.parametrize(
    ("name", "alpha", "positive", "costs"),
    [
        ("credit-approval", 0.5, 690, [254, 170, 170, 170]),
        ("hepatitis", 0.3, 152, [65, 65, 65, 65]),
        ("hepatitis", 0.7, 153, [199, 91, 91, 91]),
        ("house-votes-84", 0.1, 425, [624, 624, 624, 624]),
        ("house-votes-84", 0.9, 429, [745, 574, 574, 574]),
    ],
)
def test_variable_precision_costs(name, alpha, positive, costs):
    table = priced(name)
    relation = Precision(alpha)
    assert rk.positive_region(table, relation=relation).sum() == positive
    methods = ["greedy", "cost_sensitive", "backtracking", "optimal"]
    assert [rk.find_reduct(table, method, relation=relation).cost for method in methods] == costs


def test_dependency_is_not_monotone_between_0_and_1():
    table = typed("111>0 1?1>1")
    relation = Precision(0.6)
    assert [rk.dependency(table, names, relation=relation) for names in (["a", "b"], None)] == [
        0.5,
        0,
    ]
    for refusing in (rk.core, rk.all_reducts):
        with pytest.raises(ValueError, match="monotone"):
            refusing(table, relation=relation)


def test_alpha_behaves_as_typed():
    assert rk.dependency(typed("11>0 1?>1", [3, 7]), relation=Precision(0.1 * 3)) == 0
    assert Precision(sum([0.1] * 10)).monotone


@pytest.mark.parametrize(
    "call",
    [
        "optimal_reduct(table)",
        "backtracking_reduct(table)",
        "all_reducts(table, measure='gini', epsilon=0.1)",
    ],
)
def test_ctrl_c_stops_a_search_that_would_take_hours(call):
    """A small table comes first, so that the signal meets the search and not the compiler."""
    script = f"""
import os, signal, threading, numpy, pandas, roughkit as rk
signal.signal(signal.SIGINT, signal.default_int_handler)
cells = numpy.random.default_rng(0).integers(2, size=(3000, 100))
hard = rk.DecisionTable.from_frame(pandas.DataFrame(cells))
for table in hard.select(range(9)).take(slice(30)), hard:
    if table is hard:
        threading.Timer(1, os.kill, [os.getpid(), signal.SIGINT]).start()
    print(len(list(rk.{call})) > 0, flush=True)"""
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, timeout=120
    )
    assert done.stdout == "True\n"
    assert done.stderr.endswith("KeyboardInterrupt\n")


@pytest.mark.parametrize(("search", "alpha"), [(HittingSearch, 0), (BranchingSearch, 0.5)])
def test_a_search_returns_to_python_every_few_million_steps(search, alpha):
    """Only there are Ctrl-C and time limits heard."""
    table = rk.datasets.load("splice")
    gappy = rk.DecisionTable.from_frame(table.to_frame().mask(np.eye(len(table), 61, k=-3150) > 0))
    running = search(rk.objective(gappy if alpha else table, relation=Precision(alpha)))
    running.restart(7)
    while (status := running.advance()) == FOUND:
        running.judge(running.proposal())
        before = running.progress.cursor[STEPS]
    assert status == PAUSED
    assert running.progress.cursor[STEPS] - before < 10**7


@posix_only
@pytest.mark.parametrize("search", [rk.decomposition_reduct, rk.optimal_reduct])
def test_ctrl_c_at_any_moment_is_a_keyboard_interrupt(search):
    """If it comes while a kernel returns several arrays, Numba makes a SystemError of it."""
    table = rk.datasets.load("letter")
    search(table)
    before = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    try:
        for delay in np.linspace(0.001, 0.02, 30):
            with pytest.raises(KeyboardInterrupt):
                signal.setitimer(signal.ITIMER_VIRTUAL, delay)
                while True:
                    search(table)
    finally:
        signal.signal(signal.SIGVTALRM, before)


@pytest.mark.parametrize("method", rk.reducts.METHODS)
def test_the_empty_set_comes_first(method):
    for table in (
        typed("01>0 10>0"),
        typed("01>0 01>1"),
        typed("01>0"),
        typed("01>0 10>1").select([]),
    ):
        found = rk.find_reduct(table, method)
        assert (found.attributes, found.cost, found.optimal, len(found.steps)) == ((), 0, True, 0)


@pytest.mark.filterwarnings("ignore:.*chose no attribute")
@pytest.mark.parametrize("names", [[], ["outlook"]])
def test_a_users_answer_that_costs_nothing_is_not_called_proven(names):
    frame = rk.datasets.load("weather").to_frame()
    selector = rk.ReductSelector(method=lambda table: names, costs=[0, 1, 1, 1])
    found = selector.fit(frame.iloc[:, :-1], frame.iloc[:, -1]).reduct_
    assert found.cost == 0
    assert found.dependency < 1
    assert not found.optimal
    assert "proven" not in repr(found)


def test_a_reduct_built_by_hand_is_not_called_proven():
    assert not rk.Reduct((), 0, 0, "mine", rk.Tolerance()).optimal


def test_a_neighbourhood_relation_on_raw_numbers():
    class Near:
        monotone = True

        def related(self, table, attributes, row):
            values = table.to_frame()[list(attributes)].to_numpy(float)
            return (np.abs(values - values[row]) <= 0.5).all(axis=1)

    frame = pd.DataFrame(
        {
            "x": [0.1, 0.2, 0.3, 0.4],
            "y": [0.1, 0.3, 2.1, 2.3],
            "z": [0.1, 0.9, 0.3, 1.8],
            "d": list("aabb"),
        }
    )
    table = rk.DecisionTable.from_frame(frame)
    assert rk.optimal_reduct(rk.prepare(table, "none")).attributes == ("x",)
    assert (
        rk.greedy_reduct(table, relation=Near()).attributes
        == rk.optimal_reduct(table, relation=Near()).attributes
        == ("y",)
    )


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda t: rk.find_reduct(t, "gredy"), "did you mean 'greedy'"),
        (lambda t: rk.find_reduct(t, "greedy", time_limit=1), "greedy does not support time_limit"),
        (
            lambda t: rk.find_reduct(t, "decomposition", relation=Precision(0.5)),
            "does not support relation",
        ),
        (lambda t: rk.find_reduct(t, "cost_sensitive", theta=[0]), "did you mean 'thetas'"),
        (lambda t: rk.decomposition_reduct(t), r"dropna\(\) or table.missing_as_value"),
        (lambda t: rk.whole_table_reduct(t), "needs a complete table"),
        (lambda t: rk.cost_sensitive_reduct(t, thetas=[1]), "theta must be"),
        (lambda t: rk.optimal_reduct(t, time_limit=-1), "time_limit must be"),
        (lambda t: rk.greedy_reduct(t, relation=0.5), "is no relation"),
        (lambda t: rk.greedy_reduct(t.to_frame()), "from_frame"),
        (lambda t: rk.prune(t, ["b"]), "do not keep dependency"),
        (lambda t: rk.partition(t.to_frame()), "from_frame"),
        (lambda t: rk.discretize(t.to_frame()), "from_frame"),
        (lambda t: rk.reduct_rules(t.to_frame(), []), "from_frame"),
        (lambda t: rk.dependency(t, 0), "unknown attribute 0"),
        (
            lambda t: rk.decomposition_reduct(t.dropna(), prune="false"),
            "prune must be True or False",
        ),
        (lambda t: Precision(1.5), r"alpha must be .* \[0, 1\]"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(ValueError, match=message):
        call(typed("0?>0 11>1"))


@pytest.mark.parametrize("measure", ["dependency", "entropy", "gini", "pairs", "majority"])
def test_pruning_a_large_table_on_its_unsettled_rows_changes_no_answer(measure):
    table = rk.prepare(rk.datasets.load("letter"), "none")
    for epsilon in (0.005, 0.05):
        goal = {"measure": measure, "epsilon": epsilon}
        objective = rk.objective(table, **goal)
        kept = list(rk.forward_reduct(table, prune=False, **goal))
        for name in sorted(kept, key=table.attributes.index):
            rest = [other for other in kept if other != name]
            if objective.keeps(table.columns(rest)):
                kept = rest
        assert list(rk.forward_reduct(table, **goal)) == kept
