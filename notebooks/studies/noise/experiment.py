"""The units of the noise notebook, and the numbers that it draws from their rows.

A unit is one round of cross-validation on one table, in which a share `label_noise` of the
training labels is made wrong. It gives a row for each fold and method. A missing cell counts as
a value, except for the short rules and the tree, which handle it themselves.
"""

from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

import pandas as pd

import roughkit as rk
from roughkit.experiments import Fold, Rows, cross_validate, draw_costs, excess
from roughkit.measures import Measure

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
# The columns that tell one row of `reducts` from another.
ROW_KEY = ["dataset", "repeat", "label_noise", "epsilon", "fold", "method"]
CLOSE = 1  # points of accuracy


class Heuristic(NamedTuple):
    method: str
    aim: str  # the column that it tries to make small
    optimum: str  # the exact method with the same aim


HEURISTICS = [
    Heuristic("forward", aim="size", optimum="smallest"),
    Heuristic("cost_sensitive", aim="cost", optimum="cheapest"),
]


def check_shares(held_noise: float, held_epsilon: float) -> None:
    if not (0 <= held_noise <= 1 and 0 <= held_epsilon <= 1):
        raise ValueError("held_noise must be from 0 to 1, and so must held_epsilon")


def reducts(
    dataset: str,
    table: rk.DecisionTable,
    repeat: int,
    label_noise: float,
    epsilon: float,
    *,
    measure: Measure,
    priced: Collection[str],
    cost_range: Sequence[int],
    time_limit: float,
    seed: int,
    **protocol: Any,
) -> Rows:
    """Each method's reduct, and the accuracy of its rules on the test rows.

    The tables named in `priced` keep their own costs, and the others draw new ones in each round.
    `protocol` holds further options of `cross_validate`, such as `folds` and `binning`.
    """
    if dataset not in priced:
        table = draw_costs(table, dataset, repeat, seed, cost_range)

    def score(fold: Fold) -> Iterator[dict[str, Any]]:
        train = fold.train.missing_as_value()
        test = fold.test.missing_as_value()
        for method in METHODS:
            found = _search(train, method, time_limit, measure=measure, epsilon=epsilon)
            rules = rk.reduct_rules(train, found)
            columns = sorted(train.columns(found))
            unproven = method in ("smallest", "cheapest") and not found.optimal
            yield {
                "method": method,
                "size": len(found),
                "cost": train.costs[columns].sum(),  # `found.cost` is the size for "smallest"
                "unproven": unproven,
                "attributes": ", ".join(str(train.attributes[column]) for column in columns),
                "accuracy": fold.accuracy(rules.predict(test)),
                "cacheable": not unproven,  # a rerun may reach the proof
            }

    return cross_validate(
        score, table, dataset, repeat=repeat, label_noise=label_noise, seed=seed, **protocol
    )


def learners(
    dataset: str,
    table: rk.DecisionTable,
    repeat: int,
    label_noise: float,
    *,
    time_limit: float,
    **protocol: Any,
) -> Rows:
    """Each learner's number of rules, and its accuracy on the test rows.

    `protocol` holds further options of `cross_validate`, such as `folds` and `binning`.
    """

    def score(fold: Fold) -> Iterator[dict[str, Any]]:
        train = fold.train.missing_as_value()
        test = fold.test.missing_as_value()

        found = _search(train, "smallest", time_limit)
        rules = rk.reduct_rules(train, found)
        accuracy = fold.accuracy(rules.predict(test))
        yield _learner_row("reduct", len(rules), accuracy, unproven=not found.optimal)

        rules = rk.lem2_rules(train)
        yield _learner_row("lem2", len(rules), fold.accuracy(rules.predict(test)))

        rules = rk.short_rules(fold.raw_train)  # they choose their own cuts, so they get no bins
        yield _learner_row("short", len(rules), fold.accuracy(rules.predict(fold.raw_test)))

        tree = rk.trees.grow_tree(fold.train, "gain_ratio")
        yield _learner_row("tree", tree.n_leaves, fold.accuracy(tree.predict(fold.test)))

    return cross_validate(score, table, dataset, repeat=repeat, label_noise=label_noise, **protocol)


def _search(table: rk.DecisionTable, method: str, time_limit: float, **goal: Any) -> rk.Reduct:
    """The reduct of one of `METHODS`. The smallest is the cheapest when every cost is 1."""
    if method == "smallest":
        table = table.with_costs([1] * len(table.attributes))
    if method in ("smallest", "cheapest"):
        return rk.optimal_reduct(table, time_limit=time_limit, **goal)
    return rk.find_within(table, method, None, time_limit, **goal)


def _learner_row(
    method: str, rules: int, accuracy: float, unproven: bool = False
) -> dict[str, Any]:
    return {
        "method": method,
        "rules": rules,
        "accuracy": accuracy,
        "unproven": unproven,
        "cacheable": not unproven,
    }


def means_of_smallest(runs: pd.DataFrame) -> pd.DataFrame:
    """The smallest reduct's mean size and accuracy, with a row for each ε in rising order."""
    smallest = runs[runs["method"] == "smallest"]
    return smallest.groupby("epsilon")[["size", "accuracy"]].mean()


def where_to_start(accuracy: pd.Series) -> float:
    """The smallest ε that comes close to the best accuracy. It does least harm on a clean table."""
    close_to_best = accuracy >= accuracy.max() - CLOSE
    return accuracy.index[close_to_best].min()


def epsilon_to_compare(held_epsilon: float, means: pd.DataFrame) -> float:
    """The ε to set beside ε = 0: the user's, or else the recommended one, or else the largest."""
    if held_epsilon > 0:
        return held_epsilon
    recommended = where_to_start(means["accuracy"])
    if recommended > 0:
        return recommended
    return means.index.max()


def gain_by_noise(runs: pd.DataFrame, epsilon: float) -> pd.Series:
    """The points of accuracy that the smallest reduct gains at this ε over ε = 0.

    The index is the per cent of wrong labels.
    """
    smallest = with_per_cent_wrong(runs[runs["method"] == "smallest"])
    accuracy = smallest.pivot_table(values="accuracy", index="wrong", columns="epsilon")
    return accuracy[epsilon] - accuracy[0]


def with_per_cent_wrong(runs: pd.DataFrame) -> pd.DataFrame:
    return runs.assign(wrong=100 * runs["label_noise"])


def beside_optimum(runs: pd.DataFrame) -> pd.DataFrame:
    """For each heuristic and table: how often it meets the proven optimum, and its excess."""
    rows = []
    for method, aim, optimum in HEURISTICS:
        # Every fold has a row of each method, so these two frames match row by row.
        quick = runs[runs["method"] == method].reset_index()
        exact = runs[runs["method"] == optimum].reset_index()
        quick["excess"] = list(map(excess, quick[aim], exact[aim]))
        proven = quick[~exact["unproven"]]
        for dataset, excesses in proven.groupby("dataset", sort=False)["excess"]:
            per_cent_optimal = 100 * (excesses == 0).mean()
            rows.append(
                [METHODS[method], aim, dataset, per_cent_optimal, excesses.mean(), excesses.max()]
            )
    figures = ["optimal (% of runs)", "mean excess (%)", "worst excess (%)"]
    return pd.DataFrame(rows, columns=["heuristic", "aim", "table", *figures])
