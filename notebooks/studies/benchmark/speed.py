"""Work units of the benchmark. Each checks every answer that it times, and gives each call a new table."""

import json
import math
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import product
from pathlib import Path
from subprocess import PIPE
from typing import Any

import numpy as np
import pandas as pd

import roughkit as rk
from roughkit.experiments import Rows, draw_costs, rng_for, timed

PATIENCE = {2: 30, 3: 8}  # after so many rounds, a unit stops if it has taken so many seconds


def gauss(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.exp(-((x - y) ** 2) / 0.08)


GAUSSIAN = rk.Pairwise(gauss, combine="product")
# Each kind of work: its method and its goal.
NOISY = {
    f"{m}, ε = {e}": {"measure": m, "epsilon": e} for m in ("entropy", "gini") for e in (0, 0.05)
}
WORKS: dict[str, tuple[str, dict[str, Any]]] = {
    "decomposition": ("decomposition", {}),
    "optimal": ("optimal", {}),
    "all_reducts": ("all", {}),
    "greedy, tolerance": ("greedy", {}),
    "greedy, alpha 0.5": ("greedy", {"relation": rk.VariablePrecisionTolerance(0.5)}),
    **{name: ("forward", goal) for name, goal in NOISY.items()},
    "fuzzy": ("forward", {"relation": rk.FuzzySimilarity()}),
    "neighbourhood": ("forward", {"relation": rk.Neighbourhood(0.15)}),
    "pairwise": ("forward", {"relation": GAUSSIAN, "epsilon": 0.05}),
}
NUMERIC = ("fuzzy", "neighbourhood", "pairwise")
LABELS = {
    "decomposition": "decomposition",
    "optimal": "proven optimum",
    "all_reducts": "all reducts",
    "optimal, alpha 0.5": "proven optimum, α = 0.5",
    "tree": "ID3 tree",
    "greedy, tolerance": "greedy, tolerance",
    "greedy, alpha 0.5": "greedy, α = 0.5",
    **{name: f"forward by {name}".replace("gini", "Gini") for name in NOISY},
    "fuzzy": "forward, fuzzy",
    "neighbourhood": "forward, neighbourhood",
    "keys": "all reducts, a class for each row",
    "pairwise": "forward, Gaussian kernel",
    "row_loss": "forward, Gaussian kernel, ordered weights",
}


def synthetic(rows: int, attributes: int, seed: int, missing: float = 0) -> pd.DataFrame:
    """Attributes of four uniform values, of which the first six decide: (a0 + a1·a2 + a3 + a4·a5) mod 3."""
    rng = rng_for(seed, "synthetic", rows, attributes)
    a = rng.integers(0, 4, (attributes, rows))
    frame = pd.DataFrame(a.T, columns=[f"a{j}" for j in range(attributes)], copy=False)
    frame = frame.mask(rng.random(frame.shape) < missing) if missing else frame
    frame["class"] = (a[0] + a[1] * a[2] + a[3] + a[4] * a[5]) % 3
    return frame


def measurements(rows: int, columns: int, seed: int) -> pd.DataFrame:
    from sklearn.datasets import make_classification

    x, y = make_classification(rows, columns, random_state=seed)
    return pd.DataFrame(x).assign(d=y)


def as_frame(dataset: str, seed: int) -> pd.DataFrame:
    """Integer codes or measurements, which both sides take. `synthetic-N` and `measurements-N` have N rows."""
    kind, _, rows = dataset.partition("-")
    if kind in ("synthetic", "measurements"):
        return (
            synthetic(int(rows), 40, seed)
            if kind == "synthetic"
            else measurements(int(rows), 20, seed)
        )
    table = rk.datasets.load(dataset).dropna()
    if table.numeric == table.attributes:
        return table.to_frame().assign(**{table.decision: table.decision_codes})
    return pd.DataFrame(np.column_stack([table.codes, table.decision_codes]).astype(np.int64))


def _sized(work: str, rows: int, columns: int, seed: int) -> pd.DataFrame:
    if work in NUMERIC:
        return measurements(rows, columns, seed)
    return synthetic(rows, columns, seed, missing=0.02 if work.startswith("greedy") else 0)


def _coded(frame: pd.DataFrame, work: str) -> rk.DecisionTable:
    return rk.DecisionTable.from_frame(frame, numeric=None if work in NUMERIC else ())


def _do(work: str, table: rk.DecisionTable) -> Any:
    method, goal = WORKS[work]
    return list(rk.all_reducts(table)) if method == "all" else rk.find_reduct(table, method, **goal)


def require(holds: Any, what: str) -> None:
    if not holds:
        raise AssertionError(f"wrong answer: {what}")


def rounds(repeats: int) -> Iterator[int]:
    """The rounds' numbers. Slow work varies little, so it gets only two or three."""
    began = time.monotonic()
    for repeat in range(repeats):
        if time.monotonic() - began < PATIENCE.get(min(repeat, 3), math.inf):
            yield repeat


def priced(table: rk.DecisionTable) -> rk.DecisionTable:
    return table.with_costs([10 + 37 * j % 91 for j in range(len(table.attributes))])


def _time_ours(work: str, frame: pd.DataFrame) -> dict[str, Any]:
    """The median of calls for a fifth of a second, as the peer gets, with and without coding the frame."""
    times: list[tuple[float, float]] = []
    answers = []
    while sum(map(sum, times)) < 0.2:
        coding, table = timed(partial(_coded, frame, work))
        seconds, answer = timed(partial(_do, work, table))
        times.append((seconds, coding))
        answers.append(answer)
    require(all(other == answer for other in answers), f"{work} varies between calls")
    found = answer if work == "all_reducts" else [answer.attributes]
    require(
        all(rk.is_reduct(table, names, **WORKS[work][1]) for names in found),
        f"{work} gave no reduct",
    )
    require(work != "optimal" or answer.optimal, "the optimum is unproven")
    seconds, coding = np.median(times, axis=0)
    return {"seconds": seconds, "coding seconds": coding, "size": min(map(len, found))}


@contextmanager
def peer(
    python: str, frame: pd.DataFrame, request: dict[str, Any]
) -> Iterator[Callable[[], dict[str, Any]]]:
    if not Path(python).exists():
        raise ValueError(f"peer_python: no {python}; `make benchmark` installs the peers there")
    command = [str(Path(python).absolute()), "-I", str(Path(__file__).with_name("peer.py"))]
    with (
        tempfile.TemporaryDirectory() as scratch,
        subprocess.Popen(command, stdin=PIPE, stdout=PIPE, text=True) as child,
    ):

        def ask(name: str = "data") -> dict[str, Any]:
            assert child.stdin and child.stdout
            print(
                json.dumps({"file": f"{scratch}/{name}.npz", **request}),
                file=child.stdin,
                flush=True,
            )
            return json.loads(child.stdout.readline())

        for name, part in [("data", frame), ("warm", frame[:: len(frame) // 100 + 1])]:
            np.savez(
                Path(scratch, name),
                x=np.ascontiguousarray(part.iloc[:, :-1]),
                y=part.iloc[:, -1].to_numpy(),
            )
        ask("warm")
        yield ask


def against_peer(dataset: str, works: list[str], repeats: int, peer_python: str, seed: int) -> Rows:
    """Our methods and the peer's one greedy reduct, taking turns on the same data. The works share one goal."""
    frame, goal, rows = as_frame(dataset, seed), WORKS[works[0]][1], []
    table, fuzzy = _coded(frame, works[0]), works[0] == "fuzzy"
    for work in works:
        _do(work, table)
    with peer(peer_python, frame, {"library": "frlearn"} if fuzzy else goal) as ask:
        for repeat in rounds(repeats):
            theirs = ask()
            # fuzzy-rough-learn scales by the population deviation, so its answer need only come close.
            keeping = (
                rk.objective(table, epsilon=0.001, **goal) if fuzzy else rk.objective(table, **goal)
            )
            require(keeping.keeps(theirs["columns"]), "the peer did not keep the objective")
            rival = {"rival seconds": theirs["seconds"], "rival size": len(theirs["columns"])}
            rows += [
                {"work": work, "repeat": repeat, **_time_ours(work, frame), **rival}
                for work in works
            ]
    return rows


def against_backtracking(dataset: str, repeats: int, seed: int) -> Rows:
    """`optimal_reduct` and Algorithm 2 at α = 0.5 on three equal-frequency bins, a draw of costs for each repeat."""
    binned, relation, rows = (
        rk.discretize(rk.datasets.load(dataset)),
        rk.VariablePrecisionTolerance(0.5),
        [],
    )
    for draw in range(repeats):
        row: dict[str, Any] = {"work": "optimal, alpha 0.5", "repeat": draw}
        costs = set()
        for method, side in [("optimal", ""), ("backtracking", "rival ")]:
            tables = [draw_costs(binned, dataset, draw, seed, (10, 100)) for _ in range(8)]
            calls = [
                timed(partial(rk.find_reduct, table, method, relation=relation)) for table in tables
            ][1:]
            require(
                all(r.optimal and rk.is_reduct(tables[0], r, relation=relation) for _, r in calls),
                method,
            )
            row |= {
                f"{side}seconds": np.median([seconds for seconds, _ in calls]),
                f"{side}size": len(calls[0][1]),
            }
            costs.add(calls[0][1].cost)
        require(len(costs) == 1, "the two exact searches disagree")
        rows.append(row)
    return rows


def against_sklearn(dataset: str, repeats: int) -> Rows:
    """Fitting an unpruned information-gain tree, and scikit-learn's on the one-hot table. Size is leaves."""
    from sklearn.tree import DecisionTreeClassifier

    table, rows = rk.datasets.load(dataset), []
    frame, y = table.to_frame().iloc[:, :-1], np.array(table.decision_codes)
    one_hot = pd.get_dummies(frame).to_numpy(np.float32)
    ours = rk.RoughTreeClassifier(criterion="information_gain", prune=False)
    theirs = DecisionTreeClassifier(criterion="entropy", random_state=0)
    for repeat in range(-1, repeats):
        seconds, rival = (
            timed(lambda: ours.fit(frame, y), 0.2)[0],
            timed(lambda: theirs.fit(one_hot, y), 0.2)[0],
        )
        require(
            ours.score(frame, y) == theirs.score(one_hot, y),
            "the trees fit their training rows unequally",
        )
        row = {"work": "tree", "repeat": repeat, "seconds": seconds, "size": ours.tree_.n_leaves}
        rows.append(row | {"rival seconds": rival, "rival size": theirs.get_n_leaves()})
    return rows[1:]


def ratios(races: pd.DataFrame) -> pd.DataFrame:
    """By work and table: median times, and the median and range of the rival's time over ours."""
    races = races.assign(ratio=races["rival seconds"] / races["seconds"])
    races = races.assign(
        coded=races["rival seconds"] / (races["seconds"] + races.get("coding seconds", np.nan))
    )
    groups = races.groupby(["work", "dataset"], sort=False)
    columns = {
        "ms": 1000 * groups["seconds"].median(),
        "rival ms": 1000 * groups["rival seconds"].median(),
        "ratio": groups["ratio"].median(),
        "least": groups["ratio"].min(),
        "most": groups["ratio"].max(),
        "with coding": groups["coded"].median(),
        "size": groups["size"].quantile(interpolation="lower").astype(int),
        "rival size": groups["rival size"].quantile(interpolation="lower").astype(int),
    }
    return pd.DataFrame(columns).sort_index(level="work", sort_remaining=False).reset_index()


def span(ratios: pd.Series) -> str:
    """The least and the greatest, to two figures; only one if they then agree."""
    return " to ".join(
        dict.fromkeys(f"{float(f'{ratio:.2g}'):,g}" for ratio in (ratios.min(), ratios.max()))
    )


def for_readers(races: pd.DataFrame) -> pd.DataFrame:
    """`ratios` with a reader's headings."""
    table = ratios(races).dropna(axis=1, how="all")
    headings = {
        "dataset": "table",
        "ms": "our time (ms)",
        "rival ms": "rival's time (ms)",
        "ratio": "times as fast",
    }
    headings |= {
        "least": "least (times)",
        "most": "most (times)",
        "with coding": "with coding (times)",
    }
    headings |= {"size": "our size", "rival size": "rival's size"}
    return table.assign(work=table["work"].map(LABELS)).rename(columns=headings)


def proof_cases() -> Iterator[dict[str, Any]]:
    """The goals whose optimum an independent implementation has found, and three harder ones on kr-vs-kp."""
    six = [*rk.measures.MEASURES, "ziarko:0.9"]
    for name, measures, epsilons in [
        ("zoo", six, [0.05]),
        ("tic-tac-toe", six, [0.1]),
        ("tic-tac-toe", ["entropy"], [0.0]),
        ("breast-cancer-wisconsin", six, [0.05]),
        ("house-votes-84", ["gini", "majority"], [0.1]),
        ("house-votes-84", ["pairs"], [0.01]),
        ("kr-vs-kp", ["entropy"], [0.2, 0.1, 0.05]),
    ]:
        for measure, epsilon in product(measures, epsilons):
            options: dict[str, Any] = {
                "measure": rk.measures.parse_measure(measure),
                "epsilon": epsilon,
            }
            yield {
                "dataset": name,
                "kind": "noisy",
                "goal": f"{measure}, ε = {epsilon:g}",
                "options": options,
            }
    near = [(name, 0.15, 2.0) for name in ("iris", "wine", "glass", "sonar", "ionosphere")]
    for name, radius, p in [
        *near,
        ("wine", 0.02, 2),
        ("wine", 0.15, 1),
        ("wine", 0.15, math.inf),
        ("wdbc", 0.08, 2),
    ]:
        options = {"relation": rk.Neighbourhood(radius, p)}
        yield {
            "dataset": name,
            "kind": "neighbourhood",
            "goal": f"radius {radius}, p = {p:g}",
            "options": options,
        }
    fuzzy = [
        (name, "lukasiewicz") for name in ("iris", "wine", "glass", "wdbc", "sonar", "ionosphere")
    ]
    for name, t_norm in [*fuzzy, ("iris", "min"), ("wine", "min")]:
        yield {
            "dataset": name,
            "kind": "fuzzy",
            "goal": t_norm,
            "options": {"relation": rk.FuzzySimilarity(t_norm)},
        }


def proofs(dataset: str, kind: str, goal: str, options: dict[str, Any], time_limit: float) -> Rows:
    """Proving the smallest reduct, and then the cheapest under costs of 10 + (37 j mod 91)."""
    table, rows = rk.prepare(rk.datasets.load(dataset), "none"), []
    rk.optimal_reduct(table.select(table.attributes[:6]), **options)
    for wanted, costed in [("smallest", table), ("cheapest", priced(table))]:
        seconds, found = timed(partial(rk.optimal_reduct, costed, time_limit=time_limit, **options))
        require(rk.is_reduct(table, found, **options), "optimal gave no reduct")
        rows.append({"wanted": wanted, "seconds": seconds, "proven": found.optimal})
    return rows


def hard_case(dataset: str, time_limit: float) -> Rows:
    """The bounds that `optimal_reduct` reaches in the time."""
    table = rk.datasets.load(dataset)
    seconds, found = timed(lambda: rk.optimal_reduct(table, time_limit=time_limit))
    require(rk.is_reduct(table, found), "optimal gave no reduct")
    return [
        {
            "seconds": seconds,
            "lower bound": found.lower_bound,
            "size": len(found),
            "proven": found.optimal,
        }
    ]


def growth(work: str, rows: int, repeats: int, seed: int) -> Rows:
    """One method on the synthetic table; for the greedy ones, with 2% of cells missing."""
    frame = _sized(work, rows, 40, seed)
    _do(work, _coded(frame.head(2000), work))
    return [{"repeat": repeat, **_time_ours(work, frame)} for repeat in rounds(repeats)]


def rule_growth(rows: int, repeats: int, seed: int) -> Rows:
    """Rules from 20 attributes of four values with random labels, their worst case; and predicting as many new rows."""
    rng = rng_for(seed, "rules", rows)
    frame = pd.DataFrame(rng.integers(4, size=(2 * rows, 20))).assign(
        d=rng.integers(2, size=2 * rows)
    )
    table, results = rk.DecisionTable.from_frame(frame), []
    train, test = table.take(slice(rows)), table.take(slice(rows, None))
    rk.reduct_rules(train.take(slice(100)), table.attributes).predict(test.take(slice(100)))
    for repeat in rounds(repeats):
        learning, rules = timed(partial(rk.reduct_rules, train, table.attributes), 0.2)
        predicting, _ = timed(
            partial(rules.predict, test)
        )  # at every size the first call, which indexes the rules
        results += [{"repeat": repeat, "work": "finding the rules", "seconds": learning}]
        results += [{"repeat": repeat, "work": "predicting", "seconds": predicting}]
    require(
        (rules.predict(train) == train.decision_codes).mean() > 0.99,
        "the rules do not fit their own rows",
    )
    return results


def _in_new_process(code: str, **environment: str) -> tuple[float, float, str]:
    """The wall seconds, peak megabytes and output of a Python program."""
    command = [sys.executable, "-c", f"{METER}{code}\nprint(megabytes('VmHWM:'))"]
    environment = {**os.environ, **environment, "PYTHONPATH": str(Path(rk.__file__).parents[1])}
    seconds, done = timed(
        lambda: subprocess.run(command, capture_output=True, check=True, text=True, env=environment)
    )
    *output, peak = done.stdout.splitlines()
    return seconds, float(peak), "\n".join(output)


# Linux alone tells a process its peak memory and lets it start the count again; elsewhere the figures are NaN.
METER = """
import sys
def megabytes(key):
    if sys.platform != "linux":
        return float("nan")
    return float(open("/proc/self/status").read().split(key)[1].split()[0]) * 1024 / 1e6
"""


def _measured(
    megabytes: Callable[[str], float], work: str, rows: int, columns: int, seed: int
) -> None:
    """In a new process: code a frame and search it, after compiling on a corner of it. Prints what it measured."""

    def search(table: rk.DecisionTable) -> Any:
        if work == "pairwise":
            return rk.objective(table, **WORKS[work][1]).adding([0], range(1, columns))
        return rk.optimal_reduct(table, time_limit=1) if work == "genes" else _do(work, table)

    def prepared(frame: pd.DataFrame) -> rk.DecisionTable:
        if work != "genes":
            return _coded(frame, work)
        return draw_costs(
            rk.discretize(_coded(frame, "fuzzy"), method="mdl"), work, 0, seed, (10, 100)
        )

    frame = _sized("fuzzy" if work == "genes" else work, rows, columns, seed)
    search(prepared(frame.iloc[: 200 if work == "pairwise" else 2000, -41:]))
    if sys.platform == "linux":
        Path("/proc/self/clear_refs").write_text("5")
    before, table = megabytes("VmRSS:"), prepared(frame)
    seconds, found = timed(lambda: search(table))
    peak = megabytes("VmHWM:")
    if work == "pairwise":
        require(
            math.isclose(found[0], rk.loss(table, table.attributes[:2], relation=GAUSSIAN)),
            "another loss",
        )
    else:
        require(rk.is_reduct(table, found, relation=found.relation), f"{work} gave no reduct")
    print(
        json.dumps(
            {"extra megabytes": peak - before, "process megabytes": peak, "seconds": seconds}
        )
    )


def footprint(work: str, rows: int, columns: int, seed: int) -> Rows:
    """One search in a new process: its time, its peak memory beyond the input frame, and that of the whole process.

    The work "genes" is `optimal_reduct` for one second, on measurements in MDL bins with random costs. The work
    "pairwise" is only the second step of forward selection, which already holds all that the later ones do.
    """
    code = f"import runpy; runpy.run_path({__file__!r})['_measured'](megabytes, {work!r}, {rows}, {columns}, {seed})"
    return [json.loads(_in_new_process(code)[2])]


def memory(work: str, rows: int, seed: int) -> Rows:
    """The memory of `footprint` on the synthetic table."""
    return [
        {
            name: value
            for name, value in footprint(work, rows, 40, seed)[0].items()
            if name != "seconds"
        }
    ]


def from_file(rows: int, repeats: int, seed: int) -> Rows:
    """`roughkit reduct` on the synthetic table as a CSV, and `pandas.read_csv` alone, as whole processes."""
    with tempfile.TemporaryDirectory() as scratch:
        path, results = str(Path(scratch, "synthetic.csv")), []
        synthetic(rows, 40, seed).to_csv(path, index=False)
        for repeat in rounds(repeats):
            seconds, peak, answer = _in_new_process(_command(path, "--method", "decomposition"))
            require(
                sorted(json.loads(answer)["attributes"]) == [f"a{j}" for j in range(6)],
                "not the six that decide",
            )
            rival, rival_peak, _ = _in_new_process(
                f"import pandas; pandas.read_csv({path!r}, dtype=str)"
            )
            row = {"repeat": repeat, "seconds": seconds, "megabytes": peak}
            results.append(row | {"rival seconds": rival, "rival megabytes": rival_peak})
    return results


def cold_start(dataset: str) -> Rows:
    """`roughkit reduct` in a new process, first with an empty compile cache and then with it filled."""
    with tempfile.TemporaryDirectory() as empty:
        runs = {
            state: _in_new_process(_command(dataset), NUMBA_CACHE_DIR=empty)
            for state in ("empty", "filled")
        }
    for _, _, answer in runs.values():
        require(
            rk.is_reduct(rk.datasets.load(dataset), json.loads(answer)["attributes"]),
            "the command gave no reduct",
        )
    return [{"compile cache": state, "seconds": seconds} for state, (seconds, _, _) in runs.items()]


def _command(*arguments: str) -> str:
    return f"from roughkit.cli import main; main({['reduct', *arguments, '--json']!r})"
