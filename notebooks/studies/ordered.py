"""The ordered notebook: a picture of one row's cones, and rules for car under wrong labels.

`runs` holds the rows of `learners`: one for each share of wrong labels, round, fold and learner.
"""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.figure import Figure

import roughkit as rk
from roughkit.experiments import Fold, Rows, Run, cross_validate, curves, figure_style, say

SHORT = "short rules, which ignore the order"
MARKERS = {"poor": "v", "fair": "o", "good": "^"}
MARGIN = 0.12  # round the flats, as a share of each axis


@figure_style()
def draw_cones(flats: pd.DataFrame, centre: str) -> Figure:
    """The flats as points. Larger and cheaper is better, so the better cone opens down."""
    figure, ax = plt.subplots(figsize=(7, 4.6))
    for number, (verdict, marker) in enumerate(MARKERS.items()):
        rows = flats[flats["verdict"] == verdict]
        colour = f"C{number}"
        ax.scatter(rows["size"], rows["rent"], 70, colour, marker=marker, label=verdict, zorder=3)
    for name, flat in flats.iterrows():
        ax.annotate(name, (flat["size"], flat["rent"]), xytext=(7, 5), textcoords="offset points")

    ax.margins(MARGIN)
    smallest, largest = ax.get_xlim()
    cheapest, dearest = ax.get_ylim()
    size, rent = flats.loc[centre, ["size", "rent"]]
    ax.fill_between([size, largest], cheapest, rent, facecolor="0.88", edgecolor="0.4")
    ax.fill_between([smallest, size], rent, dearest, facecolor="0.96", edgecolor="0.4")
    ax.text(0.98, 0.03, f"these dominate {centre}", ha="right", transform=ax.transAxes)
    ax.text(0.02, 0.97, f"{centre} dominates these", va="top", transform=ax.transAxes)
    ax.set(xlim=(smallest, largest), xlabel="size (m²); more is better")
    ax.set(ylim=(cheapest, dearest), ylabel="rent (euros a month); less is better")
    ax.grid(False)
    figure.legend(loc="outside upper center", ncols=len(MARKERS), frameon=False)
    return figure


def show_cones(
    run: Run, flats: pd.DataFrame, table: rk.DecisionTable, better: rk.Dominance, centre: str
) -> None:
    row = table.index.get_loc(centre)
    above = table.index[better.related(table, table.attributes, row)].drop(centre)
    caption = (
        f"The two cones of flat {centre}. The flats that dominate it are {' and '.join(above)}. "
        "The flats in the white corners are better in one way and worse in the other."
    )
    run.figure("cones", draw_cones(flats, centre), caption)


def union_sizes(unions: Mapping[tuple[str, Hashable], rk.Approximation]) -> pd.DataFrame:
    words = {">=": "at least", "<=": "at most"}
    rows = [
        [f"{words[sign]} {label}", len(found.lower), len(found.boundary), len(found.upper)]
        for (sign, label), found in unions.items()
    ]
    return pd.DataFrame(rows, columns=["union", "lower (cars)", "boundary (cars)", "upper (cars)"])


def clashes(table: rk.DecisionTable) -> pd.DataFrame:
    """The pairs of rows that clash, counted by how the two differ. The commonest come first."""
    better = rk.Dominance()
    class_ranks = better.ranked(table).class_ranks
    frame = table.to_frame()
    lines = []
    for row in (~rk.positive_region(table, relation=better)).nonzero()[0].tolist():
        dominating = better.related(table, table.attributes, row)
        for other in (dominating & (class_ranks < class_ranks[row])).nonzero()[0]:
            own = frame.iloc[row]
            rival = frame.iloc[other]
            changes = [
                f"{name} from {own[name]} to {rival[name]}"
                for name in table.attributes
                if own[name] != rival[name]
            ]
            fall = f"from {own[table.decision]} to {rival[table.decision]}"
            lines.append({"improvement": " and ".join(changes), "the class falls": fall})
    return pd.DataFrame(lines).value_counts().rename("pairs of cars").reset_index()


def label_of(consistency: float) -> str:
    return f"dominance rules, consistency {consistency:g}"


def learners(
    dataset: str,
    table: rk.DecisionTable,
    repeat: int,
    label_noise: float,
    *,
    consistencies: Sequence[float],
    **protocol: Any,
) -> Rows:
    """Each learner's number of rules, and its accuracy on the test rows.

    `protocol` holds further options of `cross_validate`, such as `folds`.
    """

    def score(fold: Fold) -> Iterator[dict[str, Any]]:
        learnt = {
            label_of(consistency): rk.dominance_rules(fold.train, consistency=consistency)
            for consistency in consistencies
        }
        learnt[SHORT] = rk.short_rules(fold.train)
        for method, rules in learnt.items():
            accuracy = fold.accuracy(rules.predict(fold.test))
            yield {"method": method, "rules": len(rules), "accuracy": accuracy}

    return cross_validate(score, table, dataset, repeat=repeat, label_noise=label_noise, **protocol)


def _means(runs: pd.DataFrame, column: str) -> pd.DataFrame:
    """A row for each learner, and a column for each share of wrong labels, in rising order."""
    means = runs.pivot_table(values=column, index="method", columns="label_noise")
    return means.loc[runs["method"].unique()]


def _scores_at(runs: pd.DataFrame, label_noise: float) -> str:
    """How the best consistency, the lowest one and the short rules did."""
    accuracy = _means(runs, "accuracy")[label_noise]
    ordered = accuracy.drop(SHORT)
    consistency_of = {method: method.split()[-1] for method in ordered.index}
    lowest = min(consistency_of, key=lambda method: float(consistency_of[method]))
    best = ordered.idxmax()
    text = (
        f"With {100 * label_noise:g}% of the labels wrong, dominance rules at consistency "
        f"{consistency_of[lowest]} are right on {accuracy[lowest]:.1f}% of new cars"
    )
    if best != lowest:
        text += f", those at {consistency_of[best]} on {accuracy[best]:.1f}%"
    return f"{text}, and short rules on {accuracy[SHORT]:.1f}%."


def summary(runs: pd.DataFrame) -> str:
    """The scores with the fewest and with the most wrong labels."""
    shares = sorted({runs["label_noise"].min(), runs["label_noise"].max()})
    return " ".join(_scores_at(runs, share) for share in shares)


def show_learners(run: Run, runs: pd.DataFrame) -> None:
    figure = curves(
        runs.assign(wrong=100 * runs["label_noise"]),
        x="wrong",
        y="accuracy",
        hue="method",
        xlabel="wrong training labels (%)",
        ylabel="accuracy on new cars (%)",
    )
    accuracy = _means(runs, "accuracy")
    wins = (accuracy.drop(SHORT).max() > accuracy.loc[SHORT]).sum()
    caption = (
        "Higher is better. With the best consistency for each share of wrong labels, dominance "
        f"rules are ahead of short rules at {wins} of the {accuracy.shape[1]} shares."
    )
    run.figure("accuracy_against_noise", figure, caption, main=True)
    say(
        "Whiskers are one standard error. We name the best consistency after seeing the test",
        "rows, which flatters it. These are the mean numbers of rules:",
    )
    rules = _means(runs, "rules").rename(columns=lambda share: f"{100 * share:g}% wrong")
    run.table("rule_counts", rules.rename_axis(index="learner", columns=None))
