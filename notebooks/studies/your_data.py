"""Work units for studying one table of the user's."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from tqdm import tqdm

import roughkit as rk
from roughkit.experiments import Fold, Rows, counted, cross_validate, every_second, excess

Goal = Mapping[str, Any]  # any of `relation`, `measure` and `epsilon`

LABELS = {
    "optimal": "Exact search",
    "greedy": "Greedy, ignores costs",
    "cost_sensitive": "Cost-weighted greedy",
    "forward": "Forward selection",
    "decomposition": "Table decomposition",
    "whole_table": "Decomposition's whole-table control",
    "backtracking": "Backtracking",
    "genetic": "Genetic algorithm",
    "ant_colony": "Ant colony",
}
BINNINGS = {
    "mdl": "Each cut must tell something about the decision.",
    "quantile": "The bins hold equally many rows.",
    "uniform": "The bins are equally wide.",
    "discernibility": "Cuts are added until the classes are distinguished.",
}
MOST_FOR_BACKTRACKING = 22  # attributes; it tries up to 2^|C| subsets
MOST_FOR_WHOLE_TABLE = 2 * 10**8  # rows times attributes squared
MOST_FOR_POPULATIONS = 10**7  # the same, with rows squared where rows are compared in pairs
RADIUS = 0.15
NOISY_SHARE, FEWEST_ROWS = (
    5,
    50,
)  # per cent of the rows that fool every model, and the rows needed to say so


@contextmanager
def progress(step: str, after: float = 3) -> Iterator[None]:
    """Show the time that a step has taken, once it has taken more than `after` seconds."""
    with (
        tqdm(desc=step, bar_format="{desc}: {elapsed}", delay=after, leave=False) as bar,
        every_second(bar.update),
    ):
        yield


def goal_of(relation: str | None, radius: float | None, measure: Any, epsilon: float) -> Goal:
    """The notebook's parameters as the keywords of a search."""
    if relation not in (None, "tolerance", "neighbourhood", "fuzzy"):
        raise ValueError(f"relation must be tolerance, neighbourhood or fuzzy, not {relation!r}")
    if radius is not None and relation != "neighbourhood":
        raise ValueError(
            "only the neighbourhood relation has a radius; set relation to neighbourhood"
        )
    arguments = [RADIUS if radius is None else radius] if relation == "neighbourhood" else []
    return {
        "relation": rk.RELATIONS[relation or "tolerance"](*arguments),
        "measure": measure if callable(measure) else rk.measures.parse_measure(str(measure)),
        "epsilon": epsilon,
    }


def uses_numbers(goal: Goal) -> bool:
    return getattr(goal.get("relation"), "numeric", False)


def is_exact(goal: Goal) -> bool:
    return goal.get("measure", "dependency") == "dependency" and not goal.get("epsilon")


def measure_name(goal: Goal) -> str:
    measure = goal["measure"]
    if isinstance(measure, rk.Ziarko):
        return f"Ziarko's β = {measure.beta:g}"
    return str(getattr(measure, "__name__", measure))


def goal_text(goal: Goal) -> str:
    """What a reduct must keep, in words."""
    relation = goal["relation"]
    alike = "Rows are alike when they have the same value or bin wherever both are known."
    if isinstance(relation, rk.Neighbourhood):
        alike = f"Rows are alike within a distance of {relation.radius:g}, each number being scaled by its range."
    if isinstance(relation, rk.FuzzySimilarity):
        alike = "Rows are alike to a degree that falls with their distance, so a row can be partly decided."
    if is_exact(goal):
        return f"{alike} A reduct keeps the dependency of all attributes."
    kept = 100 - 100 * goal["epsilon"]
    return f"{alike} A reduct keeps at least {kept:g}% of what all attributes gain by {measure_name(goal)}."


def binning_text(raw: rk.DecisionTable, binning: str, goal: Goal) -> str:
    """How the search saw the numbers, to end a sentence that gives an answer."""
    if uses_numbers(goal):
        return ", with numbers unbinned and compared by distance"
    if not raw.numeric:
        return ""
    return (
        ", with each distinct number as a category"
        if binning == "none"
        else f", with {binning} binning"
    )


def draw_frontier(frontier: pd.DataFrame, best: rk.Reduct, priced: bool, measure: str) -> Figure:
    figure, ax = plt.subplots(figsize=(7.5, 3.8))
    ax.step(frontier["cost"], frontier["loss"], color="0.4", where="post", linewidth=1.2)
    for proven, points in frontier.groupby("optimal", sort=False):
        label, fill = ("proven best", "C0") if proven else ("best found in time", "white")
        ax.plot(points["cost"], points["loss"], "o", color="C0", mfc=fill, label=label)
    ax.plot(
        best.cost, best.loss, "s", color="C1", mfc="none", markersize=14, mew=2, label="the reduct"
    )
    loss = "share of rows not decided" if measure == "dependency" else f"loss by {measure}"
    ax.set(xlabel="cost of the attributes" if priced else "number of attributes", ylabel=loss)
    ax.xaxis.set_major_locator(MaxNLocator(integer=not priced))
    ax.legend(loc="upper right")
    return figure


def halfway_text(frontier: pd.DataFrame, priced: bool) -> str:
    """The first set on the frontier that gains half of what all attributes gain."""
    if len(frontier) == 1:
        return "No attribute lowers the loss."
    half = frontier[frontier["loss"] <= frontier["loss"].iloc[[0, -1]].mean()].iloc[0]
    spent = (
        f"a cost of {half['cost']:g}" if priced else counted(len(half["attributes"]), "attribute")
    )
    return f"Half of the possible gain comes with {spent}."


def applicable(table: rk.DecisionTable, goal: Goal) -> tuple[list[str], str]:
    """The built-in methods that suit a table, beside the exact search; and a sentence on those that do not."""
    width = len(table.attributes)
    reasons = (
        {"backtracking": "too slow on so many attributes"} if width > MOST_FOR_BACKTRACKING else {}
    )
    if len(table) * width**2 > MOST_FOR_WHOLE_TABLE:
        reasons["whole_table"] = "too slow on so large a table"
    pairwise = uses_numbers(goal) or not table.complete
    if len(table) * width * max(width, len(table) * pairwise) > MOST_FOR_POPULATIONS:
        reasons |= dict.fromkeys(["genetic", "ant_colony"], "too slow on so large a table")
    for need, needed, reason in [
        ("missing", not table.complete, "only for complete tables"),
        ("measure", not is_exact(goal), "only for dependency at ε = 0"),
        ("relation", uses_numbers(goal), "only for categories"),
    ]:
        reasons |= {
            name: reason
            for name, method in rk.METHODS.items()
            if needed and need not in method.honours
        }
    left_out = "; ".join(f"{LABELS.get(name, name)} ({reason})" for name, reason in reasons.items())
    methods = [name for name in rk.METHODS if name not in reasons and name != "optimal"]
    return methods, f"Not run: {left_out}." if left_out else ""


def _search(table: rk.DecisionTable, method: str, seconds: float, **goal: Any) -> rk.Reduct:
    return rk.find_within(table, method, goal.pop("relation", None), seconds, **goal)


def described(found: rk.Reduct) -> dict[str, Any]:
    row = {
        "size": len(found),
        "cost": found.cost,
        "dependency": found.dependency,
        "lower bound": found.lower_bound,
    }
    return row | {"attributes": "; ".join(map(str, found.attributes))}


def reducts(
    dataset: str,
    table: rk.DecisionTable,
    method: str,
    alpha: float,
    time_limit: float,
    goal: Goal,
    seed: int,
) -> Rows:
    """One method at one α; at α = 0, under the goal's own relation."""
    options = dict(goal) | ({"relation": rk.VariablePrecisionTolerance(alpha)} if alpha else {})
    options |= {"seed": seed} if method in ("genetic", "ant_colony") else {}
    found = _search(table, method, time_limit, **options)
    return [
        described(found)
        | {"cacheable": found.optimal or "time_limit" not in rk.METHODS[method].honours}
    ]


def beside_optimum(found: pd.DataFrame, best: rk.Reduct) -> pd.DataFrame:
    """The rows of `reducts` with their excess over the optimum, or at most that over its lower bound."""
    name = "excess (%)" if best.optimal else "excess at most (%)"
    over = [excess(cost, best.lower_bound) for cost in found["cost"]]
    shown = found.assign(**{"what it is": found["method"].replace(LABELS), name: over})
    return shown[["method", "what it is", "size", "cost", name, "attributes"]]


def cross_validation(
    dataset: str,
    table: rk.DecisionTable,
    repeat: int,
    folds: Any,
    time_limit: float,
    goal: Goal,
    **protocol: Any,
) -> Rows:
    """One round of folds. Bins and reduct come from the training rows alone, and the folds share the time limit."""
    seconds = time_limit / (len(table) if folds == "loo" else folds)

    def score(fold: Fold) -> Iterator[dict[str, Any]]:
        train = fold.train
        found = _search(fold.raw_train if uses_numbers(goal) else train, "optimal", seconds, **goal)
        models: list[tuple[str, int, Any, rk.DecisionTable]] = [
            ("majority class", 0, rk.trees.grow_tree(train.select(()), "gain_ratio"), fold.test),
            (
                "tree, all attributes",
                len(train.attributes),
                rk.trees.grow_tree(train, "gain_ratio"),
                fold.test,
            ),
            (
                "tree, reduct",
                len(found),
                rk.trees.grow_tree(train.select(found), "gain_ratio"),
                fold.test,
            ),
            ("rules, reduct", len(found), rk.reduct_rules(train, found), fold.test),
            (
                "short rules, all attributes",
                len(train.attributes),
                rk.short_rules(fold.raw_train),
                fold.raw_test,
            ),
        ]
        predicted = np.array([model.predict(test) for _, _, model, test in models])
        fooling = 100 * float((predicted[1:] != fold.test.decision_codes).all(axis=0).mean())
        shared = {"fool every model": fooling, "proven": found.optimal, "cacheable": found.optimal}
        for (name, offered, model, _), classes in zip(models, predicted, strict=True):
            size = model.n_leaves if isinstance(model, rk.Tree) else len(model)
            yield {
                "model": name,
                "attributes": offered,
                "rules": size,
                "accuracy": fold.accuracy(classes),
                **shared,
            }

    return cross_validate(score, table, dataset, folds=folds, repeat=repeat, **protocol)


def beats_majority(folded: pd.DataFrame) -> bool:
    """Whether any model leads by two standard errors, with Nadeau and Bengio's (2003) correction for shared rows."""
    scores = folded.pivot_table("accuracy", ["repeat", "fold"], "model")
    lead = scores.sub(scores["majority class"], axis=0)
    return bool(
        (lead.mean() > 2 * lead.std() * np.sqrt(1 / len(lead) + 1 / folded["fold"].max())).any()
    )


def noise_text(table: rk.DecisionTable, folded: pd.DataFrame) -> tuple[bool, str]:
    """Whether the table looks noisy, and the evidence: the held-out rows that every learnt model gets wrong.

    This is Brodley and Friedl's (1999) consensus filter.
    """
    share = folded["fool every model"].mean()
    evidence = f"As new rows, {share:.1f}% of the rows are predicted wrongly by every model."
    if len(table) < FEWEST_ROWS:
        return False, f"{evidence} The rows are too few to tell noise from a pattern."
    if share < NOISY_SHARE:
        return False, f"{evidence} Under {NOISY_SHARE}%, we do not call a table noisy."
    return True, (
        f"This table looks noisy. {evidence} Their labels may be wrong, or the table may lack a column that they need. "
        "An exact reduct must still fit them, which can make it larger."
    )
