"""Units of work and figures for tests with a price: budgets, the price of an error, λ-weighted gain, and α."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

import roughkit as rk
from roughkit.experiments import Fold, Rows, cross_validate, draw_costs, excess, rng_for

from information_gain import weighted_gain
from studies import cost_sensitive as ju

HEURISTICS = {
    "forward": "Forward selection, ignores costs",
    "greedy": "Algorithm 1, ignores costs",
    "cost_sensitive": "Algorithm 3, uses costs",
}
EPSILONS = [0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9]
DISTRIBUTIONS = {"uniform": "uniform costs", "normal": "normal costs", "pareto": "Pareto costs"}
EVERY_LAMBDA = "cheapest over all λ"
STEADY = 0.02  # dependency that moves by less is nearly flat


# Heart Disease at its real prices


def heart_disease() -> rk.DecisionTable:
    """The Cleveland table with Turney's costs, and its five degrees of disease."""
    return rk.datasets.load("heart-disease").with_costs(rk.datasets.costs("heart-disease"))


def ill_or_well(table: rk.DecisionTable) -> rk.DecisionTable:
    """With any degree of disease as one class."""
    ill = table.classes[table.decision_codes] != "0"
    return replace(table, decision_codes=ill, classes=pd.Index(["well", "ill"]))


def names(attributes: Any) -> str:
    return ", ".join(map(str, attributes)) or "none"


def error_frontier(table: rk.DecisionTable, time_limit: float) -> pd.DataFrame:
    """The frontier of cost and the share of rows that their block's majority gets wrong."""
    return rk.frontier(table.missing_as_value(), measure="majority", time_limit=time_limit)


def heuristic_answers(table: rk.DecisionTable) -> pd.DataFrame:
    """Each heuristic's answer at each ε, by the measure of `error_frontier`."""
    complete = table.missing_as_value()
    found = [
        (m, e, rk.find_reduct(complete, m, measure="majority", epsilon=e))
        for m in HEURISTICS
        for e in EPSILONS
    ]
    rows = [
        (method, epsilon, reduct.cost, reduct.loss, names(reduct))
        for method, epsilon, reduct in found
    ]
    return pd.DataFrame(rows, columns=["method", "epsilon", "cost", "loss", "attributes"])


def on_frontier(answers: pd.DataFrame, frontier: pd.DataFrame) -> pd.Series:
    """Whether each answer has the cost and the loss of a point on the frontier."""
    points = frontier[["cost", "loss"]].to_numpy()
    return answers[["cost", "loss"]].apply(
        lambda found: np.isclose(points, found).all(axis=1).any(), axis=1
    )


def draw_frontier(frontier: pd.DataFrame, answers: pd.DataFrame) -> Figure:
    figure, ax = plt.subplots(figsize=(8.5, 4.4))
    label = "Frontier, proven" if frontier["optimal"].all() else "Frontier, as far as time allowed"
    ax.step(
        frontier["cost"], 100 * frontier["loss"], "k.-", where="post", linewidth=1.2, label=label
    )
    for k, (method, own) in enumerate(answers.groupby("method", sort=False)):
        look: dict[str, Any] = {
            "marker": "^so"[k],
            "color": f"C{2 - k}",
            "markersize": 12 - 2 * k,
            "mew": 1.5,
        }
        ax.plot(
            own["cost"],
            100 * own["loss"],
            linestyle="",
            mfc="none",
            label=HEURISTICS[str(method)],
            **look,
        )
    ax.set_xscale("symlog", linthresh=1, linscale=0.3)
    ax.set_xticks(dollars := [0, 1, 3, 10, 30, 100, 300], map(str, dollars))
    ax.set(
        xlabel="cost of the tests for one patient (dollars, log scale)",
        ylabel="patients judged wrongly (%)",
    )
    ax.set_xlim(left=-0.2)
    ax.legend(loc="upper right")
    return figure


def least_total(frontier: pd.DataFrame, price: float) -> pd.Series:
    """The set with the least test cost + price × share of errors. Any other set is beaten by one on the frontier."""
    return frontier.iloc[int(np.argmin(frontier["cost"] + price * frontier["loss"]))]


def new_patients(
    dataset: str,
    table: rk.DecisionTable,
    prices: Sequence[float],
    time_limit: float,
    **protocol: Any,
) -> Rows:
    """For each price of an error, choose tests and grow a tree on the training rows; count its errors on the rest."""

    def score(fold: Fold) -> Iterator[dict[str, Any]]:
        frontier = error_frontier(fold.train, time_limit)
        for price in prices:
            chosen = least_total(frontier, price)
            tree = rk.trees.grow_tree(fold.train.select(chosen["attributes"]), "gain_ratio")
            wrong = 1 - fold.accuracy(tree.predict(fold.test)) / 100
            yield {
                "price": price,
                "cost": chosen["cost"],
                "loss": wrong,
                "cacheable": frontier["optimal"].all(),
            }

    return cross_validate(score, table, dataset, **protocol)


def totals(frontier: pd.DataFrame, held_out: pd.DataFrame) -> pd.DataFrame:
    """For each price of an error, the best tests and their total cost, beside the total on new patients."""
    new = held_out.groupby("price")[["cost", "loss"]].mean()
    best = pd.DataFrame([least_total(frontier, price) for price in new.index], new.index)
    columns = {
        "tests to buy": best["attributes"].map(names),
        "their cost": best["cost"],
        "errors (%)": 100 * best["loss"],
        "total cost": best["cost"] + new.index * best["loss"],
        "errors on new patients (%)": 100 * new["loss"],
        "total on new patients": new["cost"] + new.index * new["loss"],
    }
    return pd.DataFrame(columns).rename_axis("price of an error")


def real_costs(table: rk.DecisionTable, search: Mapping[str, Any], **labels: Any) -> Rows:
    """The answers of Ju et al.'s three algorithms at α = 0."""
    found = {
        name: ju.solve(table, name, 0, **search)
        for name in (ju.GREEDY, ju.WEIGHTED, ju.BACKTRACKING)
    }
    chosen = [
        names(a for a in table.attributes if a in reduct.attributes) for reduct in found.values()
    ]
    return [
        row | {"tests": tests} for row, tests in zip(ju.described(found, 0), chosen, strict=True)
    ]


# λ-weighted gain


def gain_cases(settings: Rows, draws: int, own: Any, seed: int, cost_range: Sequence[int]) -> Rows:
    """Each setting with each draw from each distribution. A table that has its `own` costs is one case.

    Information gain is defined on complete tables, so a missing cell counts as a value.
    """
    found = []
    for setting in settings:
        name, table = setting["dataset"], setting["table"].missing_as_value()
        if name in own:
            found.append(setting | {"costs": "given costs", "draw": 0, "table": table})
            continue
        found += [
            setting
            | {
                "costs": label,
                "draw": k,
                "table": draw_costs(table, name, k, seed, cost_range, distribution),
            }
            for distribution, label in DISTRIBUTIONS.items()
            for k in range(draws)
        ]
    return found


def weighted_gains(
    table: rk.DecisionTable, lambdas: Sequence[float], time_limit: float, **labels: Any
) -> Rows:
    """The excess of each λ's reduct, and of the cheapest of them, whose `lambda` is missing."""
    best = rk.optimal_reduct(table, time_limit=time_limit)
    costs = [
        table.costs[table.columns(weighted_gain(table, rk.Tolerance(), lam))].sum()
        for lam in lambdas
    ]
    proof = {"proven": best.optimal, "cacheable": best.optimal}
    return [
        {"lambda": lam, "cost": cost, "excess": excess(cost, best.lower_bound), **proof}
        for lam, cost in zip([*lambdas, np.nan], [*costs, min(costs)], strict=True)
    ]


def gain_factors(gains: pd.DataFrame, by: Sequence[str]) -> pd.DataFrame:
    named = gains.assign(
        λ=gains["lambda"].map(lambda lam: EVERY_LAMBDA if np.isnan(lam) else f"λ = {lam:g}")
    )
    return ju.factors(named.groupby([*by, "λ"], sort=False)["excess"])


# What α does


def alpha_grid(
    table: rk.DecisionTable, alphas: Sequence[float], search: Mapping[str, Any], **labels: Any
) -> Rows:
    """Ju et al.'s two heuristics and the optimum at every α.

    `swapped` counts the rows that all attributes decide and the reduct does not. `by_missing` counts those that the
    reduct decides only because α distinguishes them from rows with missing cells.
    """
    rows = []
    for alpha in alphas:
        relation = rk.VariablePrecisionTolerance(alpha)
        found = {
            name: ju.solve(table, name, alpha, **search)
            for name in (ju.GREEDY, ju.WEIGHTED, ju.OPTIMAL)
        }
        full = rk.positive_region(table, relation=relation)
        for row, reduct in zip(ju.described(found, alpha), found.values(), strict=True):
            region, tolerant = (
                rk.positive_region(table, reduct, relation=relation),
                rk.positive_region(table, reduct),
            )
            rows.append(
                row
                | {
                    "swapped": int((full & ~region).sum()),
                    "by_missing": int((region & ~tolerant).sum()),
                }
            )
    return rows


def puzzle(runs: pd.DataFrame, cases: Rows) -> Rows:
    """The cases of the setting whose cost moves most under a nearly flat dependency, on their decided rows alone."""
    moved = ju.movement(runs)
    steady = moved[(moved["dependency"] < STEADY) & (moved["cost"] > 0)].nlargest(1, "cost")
    wanted = set(
        runs.loc[runs["setting"].isin(steady.index), ["dataset", "binning"]].itertuples(index=False)
    )
    chosen = [
        (case, rk.positive_region(case["table"]))
        for case in cases
        if (case["dataset"], case["binning"]) in wanted
    ]
    return [
        case | {"table": case["table"].take(decided)} for case, decided in chosen if decided.any()
    ]


def cause_table(whole: pd.DataFrame, decided: pd.DataFrame) -> pd.DataFrame:
    """The cheapest reduct of one setting by α, as means over the draws, beside its cost on the decided rows alone."""
    own, control = (
        runs[runs["algorithm"] == ju.OPTIMAL].groupby("alpha") for runs in (whole, decided)
    )
    columns = {
        "dependency": own["dependency"].mean(),
        "attributes chosen": own["size"].mean(),
        "cost, all rows": own["cost"].mean(),
        "cost, decided rows": control["cost"].mean(),
        "rows decided by missing cells": own["by_missing"].mean(),
        "draws with a swap (%)": own["swapped"].agg(lambda swapped: 100 * (swapped > 0).mean()),
    }
    return pd.DataFrame(columns).rename_axis("α")


def swaps(runs: pd.DataFrame) -> pd.DataFrame:
    """The cases in which the cheapest reduct decides other rows than all attributes do, by setting and α."""
    keys = ["setting", "alpha", "draw"]
    best, weighted = (
        runs[runs["algorithm"] == name].set_index(keys) for name in (ju.OPTIMAL, ju.WEIGHTED)
    )
    cases = best.assign(weighted=weighted["cost"])[best["swapped"] > 0].groupby(keys[:2])
    columns = {
        "draws with a swap": cases.size(),
        "mean rows swapped": cases["swapped"].mean(),
        "mean cost, cheapest": cases["cost"].mean(),
        "mean cost, Algorithm 3": cases["weighted"].mean(),
    }
    return pd.DataFrame(columns).rename_axis(["setting", "α"])


def blank(case: Mapping[str, Any], share: float, seed: int) -> dict[str, Any]:
    """The case with this share of all cells made missing. In one draw, a greater share blanks the same and more."""
    table, rng = case["table"], rng_for(seed, "blanked", case["dataset"], case["draw"])
    order = rng.permutation(table.codes.size).reshape(table.codes.shape)
    codes = np.where(order < round(share * order.size), -1, table.codes)
    return {**case, "blanked": share, "table": replace(table, codes=codes)}


def blanking_table(runs: pd.DataFrame) -> pd.DataFrame:
    """By setting and share blanked: dependency at both ends of α, and the heuristics' mean excess."""
    keys = ["setting", "blanked"]
    dependency = runs.pivot_table("dependency", keys, "alpha")
    above = ju.above_zero(runs).pivot_table("excess", keys, "algorithm")
    ends = (dependency.columns.min(), dependency.columns.max())
    columns = {f"dependency at α = {alpha:g}": dependency[alpha] for alpha in ends}
    columns |= {f"mean excess, {name} (%)": above[name] for name in (ju.GREEDY, ju.WEIGHTED)}
    table = pd.DataFrame(columns).rename(index=lambda share: round(100 * share, 9), level="blanked")
    return table.rename_axis(["setting", "cells blanked (%)"])
