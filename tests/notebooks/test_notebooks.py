"""The three papers: their rules on made-up measurements, and their notebooks with small parameters."""

import json
from types import SimpleNamespace

import nbformat
import numpy as np
import pandas as pd
import pytest
import yaml
from conftest import ROOT, roughkit

import roughkit as rk
from roughkit.experiments import (
    Finding,
    NotRun,
    claim,
    in_rounds,
    interval,
    resample,
)
from roughkit.experiments.report.claims import VERDICTS
from roughkit.experiments.running.notebook import read_notebook
from roughkit.objectives.partitions import THREADED_ROWS
from roughkit.trees import CRITERIA, best_attribute, grow_tree, score_counts

from studies import compatibility_tree, cost_sensitive, decomposition

SEARCH = {"thetas": [0, -0.5, -5], "time_limit": 60}


def run(notebook, folder, **parameters):
    (folder / "p.yml").write_text(yaml.safe_dump({"format": 1, "n_jobs": 1} | parameters))
    done = roughkit("run", notebook, "-f", "p.yml", "--out", "out", cwd=folder)
    assert done.returncode == 0, done.stderr
    out = folder / "out" / notebook
    outputs = [
        output
        for cell in nbformat.read(out / f"{notebook}.ipynb", 4).cells
        for output in cell.get("outputs", [])
    ]
    prose = " ".join(
        output.get("text") or output["data"].get("text/plain", "") for output in outputs
    )
    assert "warning" not in prose.lower() and " nan" not in prose

    def table(name):
        return pd.read_csv(out / f"{name}.csv", index_col=0)

    record = json.loads((out / "run.json").read_text())
    return SimpleNamespace(
        table=table, verdicts=table("claims")["verdict"], prose=prose, record=record, out=out
    )


@pytest.fixture
def mine(tmp_path):
    """A user's table, in which `copy` repeats `a`, and a few cells of `noise` are missing."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.integers(0, 3, (60, 3)), columns=["a", "b", "noise"])
    frame = frame.assign(
        copy=frame["a"], noise=frame["noise"].mask(frame.index < 4), y=(frame["a"] + frame["b"]) % 2
    )
    frame.to_csv(tmp_path / "mine.csv", index=False)
    (tmp_path / "costs.csv").write_text("attribute,cost\na,7\nb,2\nnoise,1\ncopy,3\n")
    return "mine.csv"


@pytest.mark.parametrize(
    "path", sorted((ROOT / "notebooks").glob("*.ipynb")), ids=lambda path: path.stem
)
def test_sources_have_no_outputs_and_check_every_parameter(path):
    notebook = nbformat.read(path, 4)
    assert not any(cell.get("outputs") for cell in notebook.cells)
    start = next(
        cell.source for cell in notebook.cells if cell.cell_type == "code" and "Run(" in cell.source
    )
    assert all(f"{name}={name}" in start for name in read_notebook(path)[0])


# Verdicts


@pytest.mark.parametrize(
    ("found", "plain", "fitted"),
    [
        (Finding("", True), "reproduced", "fitted"),
        (Finding("", False, True), "same trend", "same trend"),
        (Finding("", np.False_), "not reproduced", "not reproduced"),
        (Finding("", True, undecided=True), "inconclusive", "inconclusive"),
    ],
)
def test_a_finding_gives_its_verdict(found, plain, fitted):
    verdicts = [
        claim("M1", "It works", fitted=flag)(lambda: found)().verdict for flag in (False, True)
    ]
    assert verdicts == [plain, fitted] and set(verdicts) <= set(VERDICTS)


def test_a_claim_says_what_it_needs_or_what_is_wrong_with_it():
    @claim("M1", "It works", published="always")
    def works():
        raise NotRun("zoo in datasets")

    assert (works().verdict, works().note, works().published) == (
        "not run",
        "Needs zoo in datasets.",
        "always",
    )
    with pytest.raises(ValueError, match="M2 must return a Finding, not bool"):
        claim("M2", "It works")(lambda: True)()
    with pytest.raises(ValueError, match="basis"):
        claim("M3", "It works", basis="guess")


@pytest.mark.parametrize(
    ("agreeing", "verdict"),
    [(950, "reproduced"), (949, "inconclusive"), (51, "inconclusive"), (50, "not reproduced")],
)
def test_a_timed_verdict_needs_95_per_cent_of_the_resamples(agreeing, verdict):
    assert (
        Finding(
            "", pd.Series([True, *(np.arange(1000) < agreeing)]).rename_axis("resample")
        ).verdict
        == verdict
    )


def timings(units, seconds, rounds=15, noise=0.02, seed=0):
    """Made-up rounds on a machine whose speed changes up to threefold between them."""
    rng = np.random.default_rng(seed)
    speed, times = rng.uniform(1, 3, rounds), pd.DataFrame(in_rounds(units, rounds))
    true = np.array([seconds(**unit) for unit in units] * rounds)
    return times.assign(seconds=true * speed[times["repeat"]] * rng.lognormal(0, noise, len(times)))


def race(ratio, **options):
    times = timings(
        [{"method": "a"}, {"method": "b"}], lambda method: ratio if method == "a" else 1, **options
    )
    medians = resample(times, "method")
    assert np.allclose(medians.iloc[0], times.groupby("method")["seconds"].median())
    return Finding(interval(medians["a"] / medians["b"], "{:.1f}"), medians["a"] < medians["b"])


def test_rounds_are_resampled_whole_so_that_drift_cancels():
    assert race(0.9, noise=0)[0] == "0.9 (95% interval 0.9 to 0.9)"
    assert [race(ratio).verdict for ratio in (0.9, 1.1)] == ["reproduced", "not reproduced"]


def test_noise_alone_seldom_gives_a_verdict():
    verdicts = [race(1, noise=0.3, seed=seed).verdict for seed in range(100)]
    assert verdicts.count("inconclusive") >= 90


def test_too_few_or_incomplete_rounds_decide_nothing():
    found = race(0.5, rounds=14, noise=0)
    assert (found.verdict, found.measured) == (
        "inconclusive",
        "0.5 (no interval from under 15 rounds)",
    )
    with pytest.raises(ValueError, match="every round must time every contender"):
        resample(timings([{"method": "a"}, {"method": "b"}], lambda method: 1)[1:], "method")


def grown(slope=1, with_rows=0, with_attributes=0, sizes=(1000, 4000, 16000), **options):
    def seconds(varied, rows, redundant, method):
        return rows**slope * (
            rows**with_rows * (6 + redundant) ** with_attributes if method == "baseline" else 1
        )

    designs = decomposition.growth_designs(sizes, [5, 20, 80])
    return timings(
        [{**d, "method": m} for d in designs for m in ("baseline", "decomposition")],
        seconds,
        **options,
    )


@pytest.mark.parametrize(
    ("options", "verdict"),
    [
        ({"slope": 1}, "reproduced"),
        ({"slope": 1.5}, "not reproduced"),
        ({"slope": 0.42}, "inconclusive"),
        ({"slope": 1, "sizes": [1000, 9000]}, "inconclusive"),
        ({"sizes": [1000]}, "not run"),
    ],
)
def test_linear_growth(options, verdict):
    assert decomposition.linear_in_rows(grown(**options)).verdict == verdict


@pytest.mark.parametrize(
    ("slopes", "verdict"),
    [
        ((0.2, 0.2), "reproduced"),
        ((0, 0.2), "same trend"),
        ((0.01, -0.2), "not reproduced"),
    ],
)
def test_a_growing_speed_up(slopes, verdict):
    found = decomposition.speed_up_grows(grown(1, *slopes))
    assert found.verdict == verdict and found.note.count("× at") == 6


def test_a_slope_at_its_threshold_is_mostly_inconclusive():
    linear = [decomposition.linear_in_rows(grown(1.2, seed=seed)).verdict for seed in range(20)]
    growing = [
        decomposition.speed_up_grows(grown(1, 0.05, seed=seed)).verdict for seed in range(20)
    ]
    assert min(linear.count("inconclusive"), growing.count("inconclusive")) >= 16


@pytest.mark.parametrize(
    ("ratios", "verdict"),
    [
        ({"mushroom": 9, "zoo": 2}, "reproduced"),
        ({"mushroom": 2, "zoo": 9}, "same trend"),
        ({"mushroom": 9, "zoo": 0.5}, "not reproduced"),
        ({"mushroom": 9, "zoo": 9}, "inconclusive"),
        ({"mine": 9}, "same trend"),
    ],
)
def test_faster_everywhere(ratios, verdict):
    units = [
        {"dataset": name, "method": method}
        for name in ratios
        for method in ("baseline", "decomposition")
    ]
    times = timings(units, lambda dataset, method: ratios[dataset] if method == "baseline" else 1)
    assert decomposition.faster_than_baseline(times).verdict == verdict


@pytest.mark.parametrize(
    ("wins", "verdict"),
    [
        ([20, 20, 20, 10, 30], "reproduced"),
        ([50, 30, 15, 5, 0], "same trend"),
        ([95, 5, 0, 0, 0], "not reproduced"),
    ],
)
def test_a_bias_toward_any_attribute_counts(wins, verdict):
    shares = {
        "compatibility": wins,
        "compatibility_peak": [20] * 5,
        "information_gain": [0, 0, 0, 0, 100],
    }
    bias = pd.DataFrame(shares, pd.Index([2, 5, 10, 20, 50], name="values")).rename_axis(
        columns="criterion"
    )
    found = compatibility_tree.free_of_bias(
        bias.stack().reset_index(name="wins").assign(rows=200, classes=2, tables=9)
    )
    assert found.verdict == verdict and "Formula 2: reproduced" in found.note


@pytest.mark.parametrize(
    ("more_work_on", "verdict"),
    [(None, "reproduced"), ("bridges", "same trend"), ("hepatitis", "not reproduced")],
)
def test_work_is_judged_on_every_table_with_the_clock_beside_it(more_work_on, verdict):
    tables = {name: rk.datasets.load(name) for name in cost_sensitive.PUBLISHED}
    units = [
        {"dataset": name, "binning": "none", "algorithm": f"Algorithm {k}"}
        for name in tables
        for k in (2, 3)
    ]
    times = timings(units, lambda dataset, binning, algorithm: int(algorithm[-1]))
    counts = [
        (algorithm == "Algorithm 3") == (name == more_work_on)
        for name, _, algorithm in map(dict.values, units)
    ]
    costs = pd.DataFrame(units).assign(evaluated=1 + np.array(counts), proven=True)
    found = cost_sensitive.less_work_than_backtracking(tables, costs, times)
    assert (
        found.verdict == verdict
        and "mostly slower than Algorithm 2: in 4 of 4 settings" in found.measured
    )


def test_growth_is_timed_on_one_thread(monkeypatch):
    monkeypatch.setattr("threading.Thread", None)
    unit = decomposition.with_table({"rows": THREADED_ROWS + 1, "redundant": 0}, seed=0)
    assert [row["method"] for row in decomposition.growth_round(**unit, repeat=1)] == [
        "baseline",
        "decomposition",
    ]


# Units of work


def test_a_tree_predicts_by_names_and_values():
    table = rk.datasets.load("weather")
    tree = grow_tree(table, "information_gain", prune=False)
    assert (
        tree.predict(table.select(table.attributes[::-1])).tolist() == table.decision_codes.tolist()
    )
    recoded = rk.DecisionTable.from_frame(table.to_frame().astype(str)[3:6])
    assert tree.predict(recoded).tolist() == table.decision_codes[3:6].tolist()
    iris = rk.datasets.load("iris")
    tree = grow_tree(binned := rk.discretize(iris), "information_gain")
    assert np.array_equal(tree.predict(iris), tree.predict(binned))
    with pytest.raises(ValueError, match="binned by other cuts"):
        tree.predict(rk.discretize(iris, bins=4))
    assert best_attribute(table.take([0]), "compatibility") is None


@pytest.mark.parametrize("criterion", [name for name in CRITERIA if name != "significance"])
def test_the_timed_scoring_gives_the_trees_own_scores(criterion):
    table = rk.datasets.load("house-votes-84")
    counts = [compatibility_tree.count_table(column, table) for column in table.codes.T]
    assert np.allclose(score_counts(np.array(counts), criterion), rk.split_scores(table, criterion))


def test_the_corrected_t_test():
    gaps = pd.Series([0.0, 2.0])  # t = 1 / √(2 · (1/2 + 1)), with one degree of freedom
    assert compatibility_tree.corrected_t_test(gaps, 2) == pytest.approx(2 / 3)
    assert [compatibility_tree.corrected_t_test(0 * gaps + gap, 2) for gap in (0, 1)] == [1, 0]


def test_costs_do_not_change_the_smallest_reduct():
    priced = rk.datasets.load("zoo").with_costs([0] * 15 + [100])
    table = decomposition.complete_rows({"zoo": priced}, "none")["zoo"]
    assert decomposition.reduct_sizes("zoo", table, 60)[0]["optimum"] == 5


def test_a_tables_own_costs_are_not_drawn_over():
    weather = rk.datasets.load("weather")
    settings = cost_sensitive.settings(
        {"priced": weather.with_costs([10, 20, 90, 10]), "drawn": weather}, ["none"]
    )
    pricing = {"own": {"priced"}, "seed": 0, "cost_range": [500, 600]}
    own, *drawn = cost_sensitive.cases(settings, 2, **pricing)
    assert (
        min(row["cost"] for row in cost_sensitive.cost_grid(**own, alphas=[0.5], search=SEARCH))
        == 40
    )
    assert [case["draw"] for case in drawn] == [0, 1] and all(
        case["table"].costs.min() >= 500 for case in drawn
    )
    rounds = cost_sensitive.rounds(settings, 3, [0.1, 0.2], **pricing)
    assert [(unit["draw"], unit["alpha"]) for unit in rounds[-4:]] == [
        (0, 0.2),
        (1, 0.2),
        (0, 0.1),
        (2, 0.1),
    ]


def test_a_search_that_ran_out_of_time_is_not_cached():
    [setting] = cost_sensitive.settings({"hepatitis": rk.datasets.load("hepatitis")}, ["quantile"])
    rows = cost_sensitive.cost_grid(**setting, alphas=[0.5], search=SEARCH | {"time_limit": 0})
    assert [row["cacheable"] for row in rows[:3]] == [True, False, True]


def test_whiskers_leave_out_what_the_algorithms_share():
    costs = {
        "algorithm": ["optimal", "Algorithm 1"] * 2,
        "draw": [0, 0, 1, 1],
        "cost": [100, 110, 300, 330],
    }
    paired = cost_sensitive.paired(pd.DataFrame(costs).assign(setting="zoo", alpha=0))
    assert paired["cost"].tolist() == [200, 210, 200, 230]


# Notebooks


def test_decomposition(tmp_path):
    small = {"repeats": 1, "rows": [300, 600], "redundant": [1, 4]}
    done = run("decomposition", tmp_path, datasets=["mushroom", "dermatology"], **small)
    assert done.verdicts.to_dict() == {
        **dict.fromkeys(["D1", "D2"], "reproduced"),
        **dict.fromkeys(["D3", "D6"], "not run"),
        "D4": "same trend",
        **dict.fromkeys(["D7", "D8"], "not reproduced"),
        **dict.fromkeys(["D5", "D9", "D10"], "inconclusive"),
    }
    sizes = done.table("reduct_sizes").loc["dermatology"]
    assert [
        sizes[f"{column} (attributes)"] for column in ("baseline", "decomposition", "smallest")
    ] == [6, 7, 6]
    assert (
        done.record["timings"]["claims"] == ["D5", "D6", "D9", "D10"] and done.record["paper"] == 1
    )
    assert "In dermatology, each distinct number is treated as a category" in done.prose


@pytest.mark.slow
def test_compatibility_tree_on_a_users_table(tmp_path, mine):
    entry = {"table": mine, "costs": "costs.csv"}
    done = run("compatibility_tree", tmp_path, datasets=[entry], repeats=1, folds=3, bias_tables=40)
    assert done.verdicts[["T1", "T3"]].tolist() == [
        "fitted",
        "not reproduced",
    ] and "not run" not in set(done.verdicts)
    assert (
        "not the paper's" in done.table("claims")["note"]["T2"]
        and "given for mine play no part" in done.prose
    )
    assert len(done.table("accuracy")) == 14 and np.allclose(done.table("bias").sum(axis=1), 100)
    assert done.table("runs").loc["scoring_round", "repeat"].nunique() == 15


@pytest.mark.slow
def test_cost_sensitive_on_a_users_table_and_costs(tmp_path, mine):
    done = run(
        "cost_sensitive", tmp_path, datasets=mine, costs="costs.csv", alphas=[0.5], repeats=2
    )
    assert done.verdicts[:3].tolist() == ["not run", "reproduced", "reproduced"]
    assert (
        "not run" not in set(done.verdicts[1:])
        and "not the paper's" in done.table("claims")["note"]["C2"]
    )
    costs = done.table("runs").loc["cost_grid"].set_index("algorithm")["cost"]
    assert costs.to_dict() == {"Algorithm 1": 9, "Algorithm 2": 5, "Algorithm 3": 5, "optimal": 5}
    assert len(costs) == 4 and "The costs of mine are those given" in done.prose


@pytest.mark.slow
def test_decomposition_on_a_users_table(tmp_path, mine):
    done = run("decomposition", tmp_path, datasets=[mine], rows=[100, 1000], redundant=[1, 4])
    assert done.verdicts.index[done.verdicts == "not run"].tolist() == ["D2", "D3", "D6"]
    claims = done.table("claims")
    assert "the paper is known to use none" in claims["note"]["D4"]
    assert (
        (claims["measured"] + claims["note"])[["D5", "D9", "D10"]]
        .str.contains("95% interval")
        .all()
    )
    assert done.table("runs").loc["growth_round", "repeat"].is_monotonic_increasing


@pytest.mark.slow
def test_cost_sensitive_on_the_papers_tables_and_one_with_its_own_costs(tmp_path, mine):
    datasets = [
        *cost_sensitive.PUBLISHED,
        {"table": mine, "costs": dict.fromkeys(["a", "b", "noise", "copy"], 1)},
    ]
    done = run(
        "cost_sensitive", tmp_path, datasets=datasets, alphas=[0, 0.6], repeats=1, blanked=0.1
    )
    assert done.verdicts[["C1", "C5"]].tolist() == ["not reproduced", "reproduced"]
    assert done.table("claims")["measured"][1:].str.contains("of 8 settings").all()
    runs = done.table("runs").loc["cost_grid"]
    costs = runs.pivot(index=["dataset", "binning", "alpha"], columns="algorithm", values="cost")
    assert (
        len(costs) == 18
        and costs["optimal"].equals(costs["Algorithm 2"])
        and (costs.loc["mine"] == 2).all(axis=None)
    )
    assert (costs["optimal"] <= costs["Algorithm 3"]).all() and (
        costs["Algorithm 3"] <= costs["Algorithm 1"]
    ).all()
    assert "give the same parameters to the costs notebook" in done.prose
    assert next(iter(done.record["main_figures"])) == "cost_against_alpha_quantile.png"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("notebook", "name"), [("costs", "blanked"), ("compatibility_tree", "bias_tables")]
)
def test_a_value_out_of_range_is_refused(tmp_path, notebook, name):
    done = roughkit("run", notebook, "-p", name, "-1", cwd=tmp_path)
    assert done.returncode and f"{name} must" in done.stderr and "Traceback" not in done.stderr
