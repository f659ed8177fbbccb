"""The figures, tables and sentences of compatibility_tree.ipynb, in the page's order.

Each `show_` function puts its part on the page. Those that take the `run` also save it there. They
read the frames of experiment.py, and follow the criteria that those hold:

- `scores` has a tree's `accuracy` on each fold. `tested` has the means, and tests against ID3.
- `bias` has the `wins` of each useless attribute: how often, in per cent, a criterion picks it in
  random tables of so many `rows` and `classes`. The attribute is known by its number of `values`.
- `times` has the `seconds` to score an attribute, for each round, `dataset` and `criterion`.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

import roughkit as rk
from roughkit.experiments import Run, bars, counted, curves, dots, figure_style, say, show
from roughkit.trees import CRITERIA, best_attribute, grow_tree

from studies.compatibility_tree.experiment import (
    FAIR_SHARE,
    FORMULA_1,
    FORMULA_2,
    ID3,
    LABELS,
    RIVALS,
    USUAL_CLASSES,
    USUAL_ROWS,
    Criteria,
    pruned_accuracy,
    typical_seconds,
    usual_wins,
)
from studies.compatibility_tree.verdicts import LEAST_BIAS_TABLES, can_judge
from studies.variants import ON_TIME
from studies.wording import from_to

# Seven curves of bias would hide each other, so these rivals are only in the table.
WITHOUT_A_CURVE = ("coordination", "roughness", "significance")
TOO_FEW_TABLES = f"To judge bias, set bias_tables to {LEAST_BIAS_TABLES} or more."


def label(criterion: str) -> str:
    """A reader's name for the criterion."""
    return LABELS.get(criterion, criterion)


def variants_in(rows: pd.DataFrame) -> list[str]:
    """The names of the reader's own criteria."""
    return [name for name in rows["criterion"].unique() if name not in CRITERIA]


def how_variants_fared(tested: pd.DataFrame) -> list[str]:
    """A sentence for each variant."""
    accuracy = pruned_accuracy(tested)
    return [
        f"With “{name}”, pruned trees are right {accuracy[name]:.1f}% of the time, "
        f"against {accuracy[FORMULA_1]:.1f}% with the first formula."
        for name in variants_in(tested)
    ]


def show_accuracy_figure(run: Run, scores: pd.DataFrame, tested: pd.DataFrame) -> None:
    figure = dots(
        scores, x="accuracy", y="criterion", hue="pruning", panel="dataset", xlabel="accuracy (%)"
    )
    accuracy = pruned_accuracy(tested)
    caption = (
        "Mean accuracy and standard deviation over the folds; further right is better. "
        f"Pruned trees average {accuracy[FORMULA_1]:.1f}% with the first formula, "
        f"{accuracy[FORMULA_2]:.1f}% with the second and {accuracy[ID3]:.1f}% for ID3."
    )
    run.figure("accuracy", figure, " ".join([caption, *how_variants_fared(tested)]), main=True)


def show_accuracy_tables(run: Run, scores: pd.DataFrame, tested: pd.DataFrame) -> None:
    """A short table, without the rivals and the unpruned trees, and then the whole one, folded."""
    headings = {
        "dataset": "table",
        "accuracy": "mean accuracy (%)",
        "sd": "standard deviation (points)",
        "leaves": "mean leaves",
        "gap": "lead over ID3 (points)",
        "p": "p-value",
    }
    table = tested.assign(criterion=tested["criterion"].map(label)).rename(columns=headings)
    in_short_table = (tested["pruning"] == "pruned") & ~tested["criterion"].isin(RIVALS)
    show(table[in_short_table].drop(columns="pruning"))
    run.table("accuracy", table, rows=200, folded="Every score, pruned and unpruned")

    rounds = counted(scores["repeat"].nunique(), "round")
    sentences = [f"These are means over {rounds} of {scores['fold'].nunique()} folds."]
    if run.priced:
        priced = ", ".join(sorted(run.priced))
        sentences.append(f"No score looks at costs, so those given for {priced} play no part.")
    say(*sentences)


def show_blocks(table: rk.DecisionTable, attribute: str, listing: Callable[..., Any]) -> None:
    """One attribute's counts, and what the listing makes of them."""
    frame = table.to_frame()
    counts = pd.crosstab(frame[attribute], frame[table.decision])
    show(counts.rename_axis(columns=None).reset_index())
    scores = [f"{score:.4f}" for score in np.atleast_1d(listing(counts.to_numpy()))]
    say(f"For these counts the listing returns {' and '.join(scores)}.")


def show_weather_scores(run: Run, weather: rk.DecisionTable, criteria: Criteria) -> None:
    """Each criterion's score for each attribute at the root, and the attribute that it picks."""
    scores = [rk.split_scores(weather, criterion) for criterion in criteria.values()]
    table = pd.DataFrame(scores, index=[label(name) for name in criteria])
    table["attribute chosen"] = [best_attribute(weather, each) for each in criteria.values()]
    run.table("weather_scores", table.rename_axis("criterion"))


def show_weather_trees(run: Run, weather: rk.DecisionTable, criteria: Criteria) -> None:
    """The whole tree of ID3, of formula 1 and of each variant."""
    files = {name: f"weather_{name}" for name in (ID3, FORMULA_1)}
    variants = [name for name in criteria if name not in CRITERIA]
    for number, name in enumerate(variants, 1):
        files[name] = f"weather_variant_{number}"  # a label need not suit a file
    for name, file in files.items():
        tree = grow_tree(weather, criteria[name], prune=False)
        caption = (
            f"{label(name)} splits first on {tree.root}, and needs {tree.n_leaves} leaves. "
            "Brackets count rows."
        )
        run.figure(file, tree.plot(), caption)


def show_bias_table(run: Run, bias: pd.DataFrame) -> None:
    tables = counted(bias["tables"].iloc[0], "table")
    say(
        f"How often each attribute is picked, in {tables}",
        f"of {USUAL_ROWS} rows and {USUAL_CLASSES} classes:",
    )
    wins = usual_wins(bias)
    run.table("bias", wins.rename(index=label).add_suffix(" values (% of tables)"))


def show_bias_curves(run: Run, bias: pd.DataFrame) -> None:
    """How often each criterion picks its favourite attribute, against rows and against classes."""
    drawn = bias[~bias["criterion"].isin(WITHOUT_A_CURVE)]
    most_wins = drawn.groupby(["rows", "classes", "criterion"], sort=False)["wins"].idxmax()
    favourites = drawn.loc[most_wins]
    show_bias_against(run, favourites[favourites["classes"] == USUAL_CLASSES], "rows", log="x")
    show_bias_against(run, favourites[favourites["rows"] == USUAL_ROWS], "classes", log="")


def show_bias_against(run: Run, favourites: pd.DataFrame, varied: str, log: str) -> None:
    """One figure of `wins` against the column `varied`. `log` names the logarithmic axes."""
    figure = curves(
        favourites,
        x=varied,
        y="wins",
        hue="criterion",
        xlabel=varied,
        ylabel="picks its favourite (% of tables)",
        log=log,
    )
    with figure_style():
        figure.axes[0].axhline(FAIR_SHARE, color="0.5", linewidth=1)
    wins = favourites.loc[favourites["criterion"] == FORMULA_1, "wins"]
    caption = (
        f"Bias as the {varied} increase; a fair score would lie on the grey line. "
        f"The first formula picks its favourite {from_to(wins, '{:.0f}%')} of the time."
    )
    run.figure(f"bias_against_{varied}", figure, caption)


def show_scoring_time(run: Run, times: pd.DataFrame) -> None:
    has_variants = bool(variants_in(times))
    figure = bars(
        times.assign(ns=1e9 * times["seconds"]),
        x="ns",
        y="dataset",
        hue="criterion",
        xlabel="time to score one attribute (ns)",
        log=has_variants,  # or their bars would dwarf the others
    )
    nanoseconds = 1e9 * typical_seconds(times)
    caption = (
        f"Median time and range over {times['repeat'].nunique()} rounds; a shorter bar is faster. "
        f"On average the first formula takes {nanoseconds[FORMULA_1]:.0f} ns, "
        f"and information gain {nanoseconds[ID3]:.0f} ns."
    )
    if has_variants:
        caption += f" {ON_TIME}"
    run.figure("scoring_time", figure, caption)


def bias_of_formula_1(bias: pd.DataFrame) -> str:
    if not can_judge(bias):
        return TOO_FEW_TABLES
    wins = usual_wins(bias).loc[FORMULA_1]
    return (
        f"Among five useless attributes it picks the one with {wins.idxmax()} values "
        f"{wins.max():.0f}% of the time, where a fair score would give {FAIR_SHARE:.0f}%."
    )


def summary(tested: pd.DataFrame, bias: pd.DataFrame, times: pd.DataFrame) -> str:
    """The page's three opening sentences, on formula 1, and one for each variant."""
    accuracy = pruned_accuracy(tested)
    seconds = typical_seconds(times)
    findings = (
        "With our reconstruction of the paper's score, "
        f"trees are right {accuracy[FORMULA_1]:.1f}% of the time, "
        f"against {accuracy[ID3]:.1f}% for ID3. "
        f"{bias_of_formula_1(bias)} "
        f"It takes {seconds[FORMULA_1] / seconds[ID3]:.0%} of the time that information gain takes."
    )
    return " ".join([findings, *how_variants_fared(tested)])


def winners(values: pd.Series, best: float, quality: str) -> str:
    """In words, which criteria have the `best` of the `values`. All that tie are named."""
    names = [label(name) for name in values.index[np.isclose(values, best)]]
    if len(names) == len(values):
        return f"All scores tie as the {quality}"
    if len(names) == 1:
        return f"The {quality} score in this run is {names[0]}"
    return f"These scores tie as the {quality}: {'; '.join(names)}"


def least_biased(bias: pd.DataFrame) -> str:
    if not can_judge(bias):
        return TOO_FEW_TABLES
    favourite_wins = usual_wins(bias).max(axis=1)
    least = favourite_wins.min()
    return (
        f"{winners(favourite_wins, least, 'least biased')}. "
        f"The favourite attribute is then picked {least:.0f}% of the time, "
        f"where {FAIR_SHARE:.0f}% would be fair."
    )


def show_conclusion(tested: pd.DataFrame, bias: pd.DataFrame) -> None:
    accuracy = pruned_accuracy(tested)
    say(
        f"{winners(accuracy, accuracy.max(), 'most accurate')}, at {accuracy.max():.1f}%.",
        least_biased(bias),
        "These results judge our two formulas; the authors' own may differ.",
    )
