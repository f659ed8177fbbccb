"""What a budget buys, on the Heart Disease table at the real prices of its tests.

Patients with the same results on a set of tests form a block, and each block gets its most common
diagnosis. The set's `loss` is the share of patients for whom that is wrong. The *frontier* has the
sets that no other set beats on both `cost` and `loss`: a row for each, from the cheapest up, with
its `attributes` and whether it is proven (`optimal`).
"""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

import roughkit as rk
from roughkit.experiments import Fold, Rows, cross_validate

from studies.cost_sensitive.experiment import (
    BACKTRACKING,
    GREEDY,
    WEIGHTED,
    Algorithms,
    describe,
    solve,
)

# Methods of `rk.find_reduct`, with a reader's names.
HEURISTICS = {
    "forward": "Forward selection, ignores costs",
    "greedy": "Algorithm 1, ignores costs",
    "cost_sensitive": "Algorithm 3, uses costs",
}
EPSILONS = [0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9]  # a greater one lets a search lose more


def heart_disease() -> rk.DecisionTable:
    """The Cleveland table with Turney's costs, and its five degrees of disease."""
    return rk.datasets.load("heart-disease").with_costs(rk.datasets.costs("heart-disease"))


def ill_or_well(table: rk.DecisionTable) -> rk.DecisionTable:
    """The table with every degree of disease above 0 as one class."""
    ill = table.classes[table.decision_codes] != "0"
    return replace(table, decision_codes=ill, classes=pd.Index(["well", "ill"]))


def listed(attributes: Iterable[Hashable]) -> str:
    """The names in one text, for a cell of a table."""
    names = [str(attribute) for attribute in attributes]
    if not names:
        return "none"
    return ", ".join(names)


def error_frontier(table: rk.DecisionTable, time_limit: float) -> pd.DataFrame:
    """The frontier, with a missing cell counted as a value."""
    return rk.frontier(table.missing_as_value(), measure="majority", time_limit=time_limit)


def heuristic_answers(table: rk.DecisionTable) -> pd.DataFrame:
    """Each heuristic's answer at each ε, with the same loss as in `error_frontier`."""
    complete = table.missing_as_value()
    rows = []
    for method in HEURISTICS:
        for epsilon in EPSILONS:
            reduct = rk.find_reduct(complete, method, measure="majority", epsilon=epsilon)
            rows.append(
                {
                    "method": method,
                    "epsilon": epsilon,
                    "cost": reduct.cost,
                    "loss": reduct.loss,
                    "attributes": listed(reduct),
                }
            )
    return pd.DataFrame(rows)


def on_frontier(answers: pd.DataFrame, frontier: pd.DataFrame) -> pd.Series:
    """Whether each answer has the cost and the loss of a point on the frontier."""

    def is_a_point(answer: pd.Series) -> bool:
        same_cost = np.isclose(frontier["cost"], answer["cost"])
        same_loss = np.isclose(frontier["loss"], answer["loss"])
        return bool((same_cost & same_loss).any())

    return answers.apply(is_a_point, axis=1)


def least_total(frontier: pd.DataFrame, price: float) -> pd.Series:
    """The frontier's row with the least total: the tests' cost + the `price` of an error × loss.

    No set off the frontier has a lower total, since one on it is as cheap and loses no more.
    """
    total = frontier["cost"] + price * frontier["loss"]
    return frontier.iloc[total.argmin()]


def new_patients(
    dataset: str,
    table: rk.DecisionTable,
    prices: Sequence[float],
    folds: int,
    binning: str,
    time_limit: float,
    seed: int,
) -> Rows:
    """A unit of work, with a row for each fold and each price of an error.

    It chooses the tests and grows a tree on the training rows. `loss` is the tree's share of
    errors on the other rows.
    """

    def score(fold: Fold) -> Iterator[dict[str, Any]]:
        frontier = error_frontier(fold.train, time_limit)
        for price in prices:
            chosen = least_total(frontier, price)
            tree = rk.trees.grow_tree(fold.train.select(chosen["attributes"]), "gain_ratio")
            per_cent_right = fold.accuracy(tree.predict(fold.test))
            yield {
                "price": price,
                "cost": chosen["cost"],
                "loss": 1 - per_cent_right / 100,
                "cacheable": frontier["optimal"].all(),
            }

    return cross_validate(score, table, dataset, folds=folds, binning=binning, seed=seed)


def totals(frontier: pd.DataFrame, held_out: pd.DataFrame) -> pd.DataFrame:
    """For each price of an error: the best tests and their total cost, on known patients and new.

    `held_out` has the rows of `new_patients`.
    """
    new = held_out.groupby("price")[["cost", "loss"]].mean()
    prices = new.index
    known = pd.DataFrame([least_total(frontier, price) for price in prices], index=prices)
    columns = {
        "tests to buy": known["attributes"].map(listed),
        "their cost": known["cost"],
        "errors (%)": 100 * known["loss"],
        "total cost": known["cost"] + prices * known["loss"],
        "errors on new patients (%)": 100 * new["loss"],
        "total on new patients": new["cost"] + prices * new["loss"],
    }
    return pd.DataFrame(columns).rename_axis("price of an error")


def real_costs(table: rk.DecisionTable, algorithms: Algorithms, **labels: object) -> Rows:
    """A unit of work: a row for each of Ju et al.'s three algorithms at α = 0, with its `tests`."""
    theirs = {name: algorithms[name] for name in (GREEDY, WEIGHTED, BACKTRACKING)}
    reducts = solve(table, theirs, alpha=0)
    rows = describe(reducts, alpha=0)
    for name, reduct in reducts.items():
        in_column_order = [test for test in table.attributes if test in reduct.attributes]
        rows[name]["tests"] = listed(in_column_order)
    return list(rows.values())
