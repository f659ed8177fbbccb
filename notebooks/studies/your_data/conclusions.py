"""What the notebook shows of the predictions, the tree and the rules, and what it concludes.

`raw` is the table as read, and `best` the exact search's reduct. `folded` holds the rows of
`prediction.cross_validation`: one for each round, fold and model. `score` is its column by which
models are judged: "accuracy", or "mean recall" where classes are weighted.
"""

from typing import Any

import pandas as pd

import roughkit as rk
from roughkit.experiments import Run, counted, figure_style, say

from studies.your_data.goals import Goal
from studies.your_data.prediction import (
    FEWEST_ROWS,
    MAJORITY,
    NOISY_PER_CENT,
    SHORT_RULES,
    beats_majority,
    looks_noisy,
)

SHOWN_RULES = 10  # of the reduct's rules, which may be as many as the rows


def _means(folded: pd.DataFrame, score: str) -> pd.Series:
    return folded.groupby("model", sort=False)[score].mean()


def show_accuracy(run: Run, raw: rk.DecisionTable, folded: pd.DataFrame) -> None:
    """Show each model's mean scores, and every reason to doubt them."""
    models = folded.groupby("model", sort=False)
    columns = {
        "accuracy (%)": models["accuracy"].mean(),
        "standard deviation (points)": models["accuracy"].std(),
        "mean recall (%)": models["mean recall"].mean(),
        "attributes offered": models["attributes"].mean(),
        "rules or leaves": models["rules"].mean(),
    }
    run.table("accuracy", pd.DataFrame(columns))

    rounds = counted(run.parameters.repeats, "round")
    sentences = [f"These are means over {rounds} of {folded['fold'].nunique()} folds."]
    sentences.append(
        f"Always guessing the largest class is right {columns['accuracy (%)'][MAJORITY]:.1f}% "
        "of the time."
    )
    if not folded["proven"].all():
        sentences.append("In some folds, time ran out before the reduct was proven cheapest.")
    repeated = raw.to_frame().duplicated().sum()
    if repeated:
        sentences.append(f"The table has {counted(repeated, 'repeated row')}.")
        sentences.append("Copies of one record make these scores too high.")
    say(*sentences, _noise_text(raw, folded))


def _noise_text(raw: rk.DecisionTable, folded: pd.DataFrame) -> str:
    """Whether the table looks noisy, with the evidence."""
    per_cent = folded["fool every model"].mean()
    evidence = f"As new rows, {per_cent:.1f}% of the rows are predicted wrongly by every model."
    if looks_noisy(raw, folded):
        return (
            f"This table looks noisy. {evidence} "
            "Their labels may be wrong, or the table may lack a column that they need. "
            "An exact reduct must still fit them, which can make it larger."
        )
    if len(raw) < FEWEST_ROWS:
        return f"{evidence} The rows are too few to tell noise from a pattern."
    return f"{evidence} Under {NOISY_PER_CENT}%, we do not call a table noisy."


@figure_style()
def show_tree(run: Run, tree: rk.Tree, binned: rk.DecisionTable) -> None:
    """Draw the tree that was grown on `binned`, and list its leaves as rules."""
    rules = tree.rules().to_frame()
    leaves = "1 leaf" if tree.n_leaves == 1 else f"{tree.n_leaves} leaves"
    caption = (
        f"The pruned tree has {leaves}. A leaf shows its class, and its number of rows in brackets."
    )
    only_missing = _tested_only_for_missing(rules, binned)
    if only_missing:
        names = ", ".join(map(str, only_missing))
        caption += f" Of {names} it asks only whether the cell is missing."
    run.figure("tree", tree.plot(), caption)
    run.table("tree_rules", rules, folded="Every leaf as a rule")


def _tested_only_for_missing(rules: pd.DataFrame, binned: rk.DecisionTable) -> list[Any]:
    """The columns that got no cut, and that the rules still test, since some cells are missing."""
    conditions = set()
    for text in rules["conditions"]:
        conditions.update(text.split(" and "))
    uncut = [attribute for attribute, cuts in binned.cuts.items() if not cuts]
    return [attribute for attribute in uncut if f"{attribute} is missing" in conditions]


def show_reduct_rules(run: Run, rules: rk.Rules) -> None:
    frame = rules.to_frame()
    run.table("rules", frame, rows=SHOWN_RULES)
    single = (frame["support"] == 1).sum()
    say(f"Rules that rest on a single row: {single} of {len(frame)}. Do not trust those.")


def reduct_text(name: str, raw: rk.DecisionTable, best: rk.Reduct, binning: str, goal: Goal) -> str:
    """The first sentence of the summary: the reduct, and how its search saw the numbers."""
    subject = "The cheapest reduct of" if best.optimal else "The cheapest reduct found for"
    out_of = counted(len(raw.attributes), "attribute")
    numbers = _numbers_clause(raw, binning, goal)
    attributes = ", ".join(map(str, best)) if len(best) else "none"
    return f"{subject} {name} has {len(best)} of its {out_of}{numbers}: {attributes}."


def _numbers_clause(raw: rk.DecisionTable, binning: str, goal: Goal) -> str:
    if goal.takes_numbers:
        return ", with numbers unbinned and compared by distance"
    if not raw.numeric:
        return ""
    if binning == "none":
        return ", with each distinct number as a category"
    return f", with {binning} binning"


def accuracy_text(folded: pd.DataFrame, score: str) -> str:
    """The rest of the summary: the trees' accuracy, beside that of guessing."""
    accuracy = _means(folded, "accuracy")
    text = (
        f"On new rows, a tree is right {accuracy['tree, reduct']:.1f}% of the time with a reduct, "
        f"and {accuracy['tree, all attributes']:.1f}% with all attributes. "
        f"Always guessing the largest class is right {accuracy[MAJORITY]:.1f}% of the time"
    )
    if score != "accuracy":
        means = _means(folded, score)
        text += (
            f". With these class weights, the short rules have a {score} of "
            f"{means[SHORT_RULES]:.1f}%. Guessing has {means[MAJORITY]:.1f}%"
        )
    if beats_majority(folded, score):
        return f"{text}."
    return f"{text}, and no model is clearly better."


def say_advice(
    raw: rk.DecisionTable, best: rk.Reduct, goal: Goal, folded: pd.DataFrame, score: str
) -> None:
    """Name the best model, and the parameters that are worth changing."""
    means = _means(folded, score)
    sentences = [f"By {score}, the best model here is “{means.idxmax()}”, at {means.max():.1f}%."]
    if not beats_majority(folded, score):
        sentences.append("That is not clearly better than guessing, so these rules may be chance.")
    if looks_noisy(raw, folded) and goal.epsilon == 0:
        sentences.append(
            "The table looks noisy, so let the reduct lose a little: "
            "set measure to entropy, and epsilon to 0.1."
        )
    if not best.optimal:
        sentences.append("To prove the cheapest reduct, raise time_limit.")
    say(*sentences)
