"""Work units and summaries for comparing reduct methods, the user's among them, with the proven optimum."""

import math
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

import roughkit as rk
from roughkit.experiments import (
    Fold,
    Method,
    RankTest,
    Rows,
    cross_validate,
    draw_costs,
    excess,
    grid,
    rank_methods,
    resolve_methods,
    rng_for,
)
from roughkit.trees import grow_tree

CASE = ["dataset", "alpha", "draw"]
MEASURES = [
    "attributes",
    "size",
    "cost",
    "keeps dependency",
    "same region",
    "minimal",
    "accuracy",
    "seconds",
]
UNBINNED = (
    "no accuracy: the tree would take each number for a category; choose a binning, or use evaluate"
)


def run_methods(run: Any) -> pd.DataFrame:
    """Every method on every table, α and draw, each answer checked and set beside the optimum for the same goal.

    Takes a `Run` with the parameters of the `compare` notebook.
    """
    p, cases = run.parameters, []
    for name, table in run.tables.items():
        cost_range = None if name in run.priced else p.cost_range
        cases += grid({name: table}, alpha=p.alphas, draw=range(p.repeats), cost_range=[cost_range])
    methods = resolve_methods(p.methods)
    for method in methods:
        if method.grid:
            raise ValueError(
                f"{method.label}: compare tunes nothing; give its grid to evaluate, or list each value"
            )
        if method.size:
            raise ValueError(
                f"{method.label}: compare judges whole answers; give its size to evaluate"
            )
    if warning := unbinned(methods, run.tables, p.binning, p.folds):
        warnings.warn(warning, stacklevel=2)
    exact = [exact_search(method) for method in methods]
    goal = {
        method.label: exact.index(search) for method, search in zip(methods, exact, strict=True)
    }
    shared = {
        "binning": p.binning,
        "time_limit": p.time_limit,
        "seed": p.seed,
        "distribution": p.cost_distribution,
    }

    units = [
        {**case, "goal": k, "code": exact[k]} for case in cases for k in sorted(set(goal.values()))
    ]
    least = run.sweep(optimum, units, record=False, **shared)
    units = [
        {**case, "method": method.label, "code": method} for case in cases for method in methods
    ]
    runs = run.sweep(trial, units, record=False, folds=p.folds, **shared)
    runs = runs.assign(goal=runs["method"].map(goal)).merge(least, on=[*CASE, "goal"])
    runs["goal"] = runs["goal"].map(lambda k: describe(exact[k]))
    runs["excess"] = [
        excess(*pair) if ok else np.nan
        for *pair, ok in zip(runs["cost"], runs["optimum"], runs["status"] == "ok", strict=True)
    ]
    run.record("trial", runs)
    return runs


def exact_search(method: Method) -> Method:
    """The search for the cheapest attributes that meet this method's goal."""
    goal = method.goal()
    relation = goal.pop("relation")
    return Method("optimum", "optimal", goal, method.relation and relation, binning=method.binning)


def describe(method: Method) -> str:
    """A method's goal in words."""

    def name(value: Any) -> str:
        fields = ", ".join(
            f"{k} {v!s}" for k, v in getattr(value, "__dict__", {}).items() if np.isscalar(v)
        )
        if isinstance(value, rk.Pairwise):
            return repr(value)
        kind = type(value := getattr(value, "func", value)).__name__
        return getattr(value, "__name__", f"{kind} ({fields})" if fields else kind)

    goal = method.goal()
    measure = goal.get("measure", "dependency")
    parts = [
        measure if isinstance(measure, str) else name(measure),
        *([f"within ε = {goal['epsilon']:g}"] if goal.get("epsilon") else []),
        *([f"under {name(goal['relation'])}"] if method.relation else []),
        *(
            [f"including {', '.join(map(str, goal['include']))}"]
            if len(goal.get("include") or ())
            else []
        ),
        *([f"with binning {method.binning}"] if method.binning else []),
    ]
    return " ".join(parts)


def unbinned(
    methods: Sequence[Method], tables: dict[str, rk.DecisionTable], binning: str, folds: int | None
) -> str:
    """A warning if measurements would be taken for categories."""
    numeric = ", ".join(name for name, table in tables.items() if table.numeric)
    blind = [m.label for m in methods if (m.binning or binning) == "none" and not takes_numbers(m)]
    effects = (
        [f"{', '.join(blind)} can distinguish rows by almost any measurement"] if blind else []
    )
    if folds and binning == "none":
        effects.append("a tree's accuracy would be meaningless, so it is left out")
    start = f"with binning none, each number of {numeric} is a category of its own: "
    return start + ", and ".join(effects) if numeric and effects else ""


def takes_numbers(method: Method) -> bool:
    """Whether its goal leaves measurements unbinned, even where the notebook asks for bins."""
    return not replace(method, binning=None).prepare(rk.datasets.load("iris"), "uniform").cuts


def in_case(
    code: Method, table: rk.DecisionTable, dataset: str, alpha: float, draw: int, seed: int, cost_range: Any,
    distribution: str,
) -> tuple[Method, rk.DecisionTable]:  # fmt: skip
    """The method under the case's α unless it names a relation, and the table with the case's costs."""
    priced = (
        table
        if cost_range is None
        else draw_costs(table, dataset, draw, seed, cost_range, distribution)
    )
    return replace(code, relation=code.relation or rk.VariablePrecisionTolerance(alpha)), priced


def optimum(
    dataset: str, table: rk.DecisionTable, alpha: float, draw: int, goal: int, code: Method, *,
    cost_range: Sequence[int] | None, binning: str, time_limit: float, seed: int, distribution: str = "uniform",
) -> Rows:  # fmt: skip
    """The least cost where it is proven in time, and otherwise a lower bound on it."""
    code, table = in_case(code, table, dataset, alpha, draw, seed, cost_range, distribution)
    found = code.select(table, binning, rng_for(seed), time_limit)
    proven, least = found["status"] == "ok", found.get("lower_bound", 0.0)
    return [
        {
            "optimum": least,
            "optimum is": "proven" if proven else "a lower bound",
            "cacheable": proven,
        }
    ]


def trial(
    dataset: str, table: rk.DecisionTable, alpha: float, draw: int, method: str, code: Method, *,
    cost_range: Sequence[int] | None, binning: str, folds: int | None, time_limit: float, seed: int,
    distribution: str = "uniform",
) -> Rows:  # fmt: skip
    """One method on one case. Whatever the method does, this returns a row that says so."""
    code, table = in_case(code, table, dataset, alpha, draw, seed, cost_range, distribution)
    row: dict[str, Any] = dict.fromkeys(["status", "note", *MEASURES], np.nan)

    def ask(table: rk.DecisionTable, *key: int) -> dict[str, Any]:
        return code.select(
            table, binning, rng_for(seed, "method", dataset, alpha, draw, *key), time_limit
        )

    def score(fold: Fold) -> Iterator[dict[str, float]]:
        if pd.notna(row["note"]):  # an earlier fold failed
            return
        if (answer := ask(fold.raw_train, fold.number))["status"] == "ok":
            chosen = [
                name for name in table.attributes if name in answer["attributes"]
            ]  # ties go by column
            tree = grow_tree(fold.train.select(chosen), "gain_ratio")
            yield {"accuracy": fold.accuracy(tree.predict(fold.test))}
        else:
            row.update(
                note=f"no accuracy: {answer['status']} in a fold ({answer['note']})",
                cacheable=False,
            )

    row |= {key: value for key, value in ask(table).items() if key in row}
    if row["status"] == "ok":
        row |= check(code, code.prepare(table, binning), row["attributes"])
    if row["status"] == "ok" and folds and binning == "none" and table.numeric:
        row["note"] = UNBINNED
    elif row["status"] == "ok" and folds:
        scores = cross_validate(
            score, table, dataset, folds=folds, repeat=draw, seed=seed, binning=binning
        )
        row["accuracy"] = (
            np.mean([fold["accuracy"] for fold in scores]) if pd.isna(row["note"]) else np.nan
        )
    return [row]


def check(method: Method, table: rk.DecisionTable, names: tuple[Any, ...]) -> dict[str, Any]:
    """Judge an answer by the kit's own objective, trusting nothing that the method says of itself."""
    goal, columns = method.goal(), sorted(table.columns(names))
    names = tuple(table.attributes[j] for j in columns)
    try:
        keeps = rk.objective(table, **goal).keeps(columns)
        meets = keeps and set(table.columns(goal.get("include") or ())) <= set(columns)
        full, own = (
            rk.positive_region(table, chosen, relation=goal["relation"]) for chosen in (None, names)
        )
        minimal = rk.is_reduct(table, names, **goal)
    except Exception as error:  # the relation or the measure may be the user's
        reason = (
            error.strerror if isinstance(error, OSError) else error
        )  # without the user's folders
        return {
            "status": "error",
            "note": f"its goal cannot be checked: {reason}",
            "attributes": np.nan,
        }
    lost = "do not keep " + describe(replace(exact_search(method), relation=None, binning=None))
    return {
        **({} if meets else {"status": "invalid", "note": f"its attributes {lost}"}),
        "attributes": "; ".join(map(str, names)),
        "size": len(names),
        "cost": math.fsum(table.costs[columns]),
        "keeps dependency": keeps,
        "same region": bool(np.allclose(own, full)),
        "minimal": minimal,
    }


def failures(runs: pd.DataFrame) -> pd.DataFrame:
    """The runs that gave no valid answer, or no accuracy, by method and cause."""
    groups = (
        runs[(runs["status"] != "ok") | runs["note"].notna()]
        .fillna({"note": ""})
        .groupby(["method", "status", "note"], sort=False)
    )
    return (
        groups["dataset"]
        .agg(runs="size", datasets=lambda names: ", ".join(names.unique()))
        .reset_index()
    )


def summary(runs: pd.DataFrame) -> pd.DataFrame:
    """A row per method, over its valid runs. A mere bound overstates excess, and understates share optimal."""
    valid = runs[runs["status"] == "ok"].astype({"same region": float, "minimal": float})
    groups = valid.assign(
        optimal=valid["excess"] == 0, bound=valid["optimum is"] != "proven"
    ).groupby("method")
    columns = {
        "size": groups["size"].mean(),
        "cost": groups["cost"].mean(),
        "optimal (%)": 100 * groups["optimal"].mean(),
        "mean excess (%)": groups["excess"].mean(),
        "worst excess (%)": groups["excess"].max(),
        "minimal (%)": 100 * groups["minimal"].mean(),
        "same region (%)": 100 * groups["same region"].mean(),
        **({"accuracy (%)": groups["accuracy"].mean()} if valid["accuracy"].notna().any() else {}),
        "median ms": 1000 * groups["seconds"].median(),
        **({"runs against a bound": groups["bound"].sum()} if groups["bound"].sum().any() else {}),
    }
    counts = runs.groupby("method", sort=False)["status"].agg(
        lambda status: f"{(status == 'ok').sum()} of {len(status)}"
    )
    return counts.to_frame("valid runs").join(pd.DataFrame(columns))


def by_dataset(runs: pd.DataFrame, column: str) -> pd.DataFrame:
    """A column's mean by data set and method; empty where any run failed, so that means cover the same cases."""
    values = runs[column].where(runs["status"] == "ok").astype(float)
    means = (
        values.groupby([runs["dataset"], runs["method"]])
        .agg(lambda part: part.mean(skipna=False))
        .unstack()
    )
    means = means.reindex(
        index=runs["dataset"].unique(), columns=runs["method"].unique()
    ).rename_axis(index="dataset", columns=None)
    if column == "cost":
        for goal, own in (goals := runs.groupby("goal", sort=False)):
            heading = "optimum" if goals.ngroups == 1 else f"optimum for {goal}"
            means[heading] = own.groupby("dataset")["optimum"].mean()
            means[f"{heading} is"] = own.groupby("dataset")[
                "optimum is"
            ].min()  # "a lower bound" sorts before "proven"
    return means


def rank_test(runs: pd.DataFrame) -> RankTest:
    """The tests of mean cost, over the data sets on which every method that works anywhere always did."""
    return rank_methods(by_dataset(runs, "cost")[list(runs["method"].unique())])


def origin_of_costs(run: Any) -> str:
    (low, high), distribution = run.parameters.cost_range, run.parameters.cost_distribution
    given = f"The costs of {', '.join(sorted(run.priced))} are those given. " if run.priced else ""
    if len(run.priced) == len(run.tables):
        return given.strip()
    drawn = (
        f"were drawn from {low} to {high} ({distribution} distribution)"
        if low < high
        else f"are all {low}"
    )
    return f"{given}{'The other' if given else 'The'} costs {drawn}."


def findings(runs: pd.DataFrame) -> str:
    """The methods by their mean excess, and the first failure of each."""
    overall, first = summary(runs), runs[runs["status"] != "ok"].drop_duplicates("method")
    means = overall["mean excess (%)"].dropna().sort_values(kind="stable")
    against = (
        "the optimum"
        if (runs["optimum is"] == "proven").all()
        else "the optimum or its lower bound"
    )
    sentences = []
    if perfect := [*means.index[means == 0]]:
        sentences.append(f"Every valid answer of {' and '.join(perfect)} is optimal.")
    if rest := [f"{value:.1f}% with {name}" for name, value in means[means > 0].items()]:
        sentences.append(f"On average an answer costs more than {against}: by {', '.join(rest)}.")
    for row in first.itertuples():
        valid = overall.loc[row.method, "valid runs"]
        sentences.append(
            f"{row.method} gave {valid} valid answers; on {row.dataset}: {row.status} ({row.note})."
        )
    return " ".join(sentences)
