"""Work units for approximate reducts and rules under wrong labels."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.figure import Figure

import roughkit as rk
from roughkit.experiments import Fold, Rows, cross_validate, draw_costs, excess

METHODS = {
    "forward": "Forward selection",
    "smallest": "Smallest, by exact search",
    "cost_sensitive": "Cost-weighted greedy",
    "cheapest": "Cheapest, by exact search",
}
LEARNERS = {
    "reduct": "Rules of an exact reduct",
    "lem2": "LEM2",
    "short": "Short rules",
    "tree": "Pruned tree",
}
CLOSE = 1  # points of accuracy


def patients(wrong: bool) -> rk.DecisionTable:
    """Sixteen invented patients, who have flu if they have both fever and a cough; if `wrong`, the first has it too."""
    frame = pd.DataFrame(
        itertools.product(["no", "yes"], repeat=4),
        columns=["fever", "cough", "tall", "left-handed"],
    )
    flu = (frame["fever"] == "yes") & (frame["cough"] == "yes") | (frame.index == 0) & wrong
    return rk.DecisionTable.from_frame(frame.assign(flu=flu.map({False: "no", True: "yes"})))


def losses(table: rk.DecisionTable, subsets: Sequence[Sequence[str]]) -> pd.DataFrame:
    """Each subset's loss by each measure."""
    measures: dict[str, Any] = {
        "1 − dependency (share of rows in doubt)": "dependency",
        "pairs (conflicts per row)": "pairs",
        "Gini impurity": "gini",
        "entropy (bits)": "entropy",
        "majority (share of rows outvoted)": "majority",
        "Ziarko, β = 0.75 (share of rows in doubt)": rk.Ziarko(0.75),
    }
    names = [
        "all attributes" if len(s) == len(table.attributes) else ", ".join(s) or "no attribute"
        for s in subsets
    ]
    rows = [
        [rk.loss(table, subset, measure=measure) for subset in subsets]
        for measure in measures.values()
    ]
    return pd.DataFrame(rows, pd.Index(measures, name="measure"), names)


def _search(table: rk.DecisionTable, method: str, time_limit: float, **goal: Any) -> rk.Reduct:
    """`smallest` is the exact search with every cost 1."""
    table = table.with_costs([1] * len(table.attributes)) if method == "smallest" else table
    name = "optimal" if method in ("smallest", "cheapest") else method
    return rk.find_within(table, name, None, time_limit, **goal)


def _proof(found: rk.Reduct, used: bool = True) -> dict[str, bool]:
    unproven = used and found.method == "optimal" and not found.optimal
    return {"unproven": unproven, "cacheable": not unproven}


def _described(table: rk.DecisionTable, method: str, found: rk.Reduct) -> dict[str, Any]:
    columns = sorted(table.columns(found))
    return {
        "method": method,
        "size": len(found),
        "cost": table.costs[columns].sum(),
        **_proof(found),
        "attributes": ", ".join(str(table.attributes[j]) for j in columns),
    }


def reducts(
    dataset: str,
    table: rk.DecisionTable,
    repeat: int,
    label_noise: float,
    epsilon: float,
    measure: Any,
    cost_range: Sequence[int] | None,
    time_limit: float,
    **protocol: Any,
) -> Rows:
    """Each method's reduct in one round of folds, with the held-out accuracy of its rules. No `cost_range` keeps the
    table's own costs."""
    table = (
        draw_costs(table, dataset, repeat, protocol["seed"], cost_range) if cost_range else table
    )

    def score(fold: Fold) -> Iterator[dict[str, Any]]:
        train, test = fold.train.missing_as_value(), fold.test.missing_as_value()
        for method in METHODS:
            found = _search(train, method, time_limit, measure=measure, epsilon=epsilon)
            rules = rk.reduct_rules(train, found)
            yield _described(train, method, found) | {
                "accuracy": fold.accuracy(rules.predict(test))
            }

    return cross_validate(score, table, dataset, repeat=repeat, label_noise=label_noise, **protocol)


def beside_optimum(runs: pd.DataFrame) -> pd.DataFrame:
    """How often each heuristic meets the optimum of its own aim, and how far above it lies."""
    rows = []
    for heuristic, best, aim in [
        ("forward", "smallest", "size"),
        ("cost_sensitive", "cheapest", "cost"),
    ]:
        found, least = (
            runs[runs["method"] == method].reset_index() for method in (heuristic, best)
        )
        found["over"] = list(map(excess, found[aim], least[aim]))
        for name, over in found[~least["unproven"]].groupby("dataset", sort=False)["over"]:
            rows.append(
                (METHODS[heuristic], aim, name, 100 * (over == 0).mean(), over.mean(), over.max())
            )
    figures = ["optimal (% of runs)", "mean excess (%)", "worst excess (%)"]
    return pd.DataFrame(rows, columns=["heuristic", "aim", "table", *figures])


def learners(
    dataset: str,
    table: rk.DecisionTable,
    repeat: int,
    label_noise: float,
    time_limit: float,
    **protocol: Any,
) -> Rows:
    """Each rule learner's size and held-out accuracy in one round of folds."""

    def score(fold: Fold) -> Iterator[dict[str, Any]]:
        train, test = fold.train.missing_as_value(), fold.test.missing_as_value()
        found, tree = (
            _search(train, "smallest", time_limit),
            rk.trees.grow_tree(fold.train, "gain_ratio"),
        )
        models: dict[str, tuple[Any, rk.DecisionTable]] = {
            "reduct": (rk.reduct_rules(train, found), test),
            "lem2": (rk.lem2_rules(train), test),
            "short": (rk.short_rules(fold.raw_train), fold.raw_test),
            "tree": (tree, fold.test),
        }
        for name, (model, rows) in models.items():
            size, right = (
                tree.n_leaves if model is tree else len(model),
                fold.accuracy(model.predict(rows)),
            )
            yield {
                "method": name,
                "rules": size,
                "accuracy": right,
                **_proof(found, name == "reduct"),
            }

    return cross_validate(score, table, dataset, repeat=repeat, label_noise=label_noise, **protocol)


def where_to_start(accuracy: pd.Series) -> float:
    """The smallest ε that comes close to the best accuracy. A small one does least harm on a clean table."""
    return accuracy.index[accuracy >= accuracy.max() - CLOSE].min()


def draw_frontier(table: rk.DecisionTable, epsilons: Sequence[float]) -> Figure:
    """The least entropy for each number of attributes. Each ε is a line, and takes the first point on or below it."""
    frontier = rk.frontier(table, measure="entropy")
    most, least = frontier["loss"].iloc[0], frontier["loss"].iloc[-1]
    figure, ax = plt.subplots(figsize=(7, 3.6))
    ax.plot(frontier["cost"], frontier["loss"], "ko-", linewidth=1)
    for k, epsilon in enumerate(epsilons):
        allowed = least + epsilon * (most - least)
        first = frontier[frontier["loss"] <= allowed + 1e-9].iloc[0]
        ax.axhline(allowed, color=f"C{k}", linestyle="--", linewidth=1.2)
        ax.annotate(
            f"ε = {epsilon:g}",
            (1.01, allowed),
            xycoords=ax.get_yaxis_transform(),
            va="center",
            color=f"C{k}",
        )
        ax.plot(first["cost"], first["loss"], "o", markersize=14, mfc="none", mew=2, color=f"C{k}")
    ax.set(xlabel="attributes", ylabel="least possible loss (bits)", xticks=frontier["cost"])
    return figure
