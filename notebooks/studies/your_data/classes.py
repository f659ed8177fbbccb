"""What the notebook shows of each class, and of the attributes that the folds chose.

`folded` holds the rows of `prediction.cross_validation`: one for each round, fold and model.
"""

import json
from collections import Counter

import pandas as pd

import roughkit as rk
from roughkit.experiments import Run, counted, say

from studies.your_data.prediction import MAJORITY, SHORT_RULES, confusion

LOW_RECALL = 50  # per cent; below it, a class is mostly missed
SHOWN_ATTRIBUTES = 15


def class_figures(raw: rk.DecisionTable, folded: pd.DataFrame, model: str) -> pd.DataFrame:
    """A row for each class, over all folds. One that is never predicted has no precision."""
    counts = confusion(raw, folded[folded["model"] == model])
    right = pd.Series(counts.diagonal())
    figures = {
        "class": raw.classes,
        "rows": counts.sum(axis=1) // folded["repeat"].nunique(),
        "recall (%)": 100 * right / counts.sum(axis=1),
        "precision (%)": 100 * right / counts.sum(axis=0),
    }
    return pd.DataFrame(figures).query("rows > 0")


def show_classes(run: Run, raw: rk.DecisionTable, folded: pd.DataFrame) -> None:
    """Show recall and precision: those of the short rules, and folded away, every model's."""
    models = [model for model in folded["model"].unique() if model != MAJORITY]
    figures = {model: class_figures(raw, folded, model) for model in models}
    run.table("classes", figures[SHORT_RULES].reset_index(drop=True))
    say(*_worst_class_text(figures[SHORT_RULES], run.parameters.class_weight is not None))
    by_model = pd.concat(figures, names=["model"]).reset_index("model").reset_index(drop=True)
    run.table("classes_by_model", by_model, folded="The same for every model")


def _worst_class_text(figures: pd.DataFrame, weighted: bool) -> list[str]:
    worst = figures.sort_values("recall (%)", kind="stable").to_dict("records")[0]
    if worst["recall (%)"] == 100:
        return ["The short rules find every row of every class."]
    sentences = [
        f"The short rules do worst on the class {worst['class']}.",
        f"They find {worst['recall (%)']:.1f}% of its rows.",
    ]
    is_rare = worst["rows"] < figures["rows"].max() / 2
    if is_rare and worst["recall (%)"] < LOW_RECALL and not weighted:
        sentences.append(
            "To find more, at the price of false alarms, set class_weight to balanced."
        )
    return sentences


def show_confusion(run: Run, raw: rk.DecisionTable, folded: pd.DataFrame) -> None:
    """Show how the short rules decided the rows of each class."""
    counts = confusion(raw, folded[folded["model"] == SHORT_RULES])
    table = pd.DataFrame(counts, columns=[f"predicted {label}" for label in raw.classes])
    table.insert(0, "true class", raw.classes)
    sentences = ["This confusion table shows what the short rules predicted for each true class."]
    rounds = folded["repeat"].nunique()
    if rounds > 1:
        sentences.append(f"Each row of your table counts {rounds} times: once in each round.")
    say(*sentences)
    run.table("confusion", table)


def show_chosen(run: Run, raw: rk.DecisionTable, folded: pd.DataFrame) -> None:
    """Show in how many folds each attribute was in the reduct, and in the short rules."""
    of_short_rules = folded[folded["model"] == SHORT_RULES]  # one row for each fold
    n_folds = len(of_short_rules)
    in_reduct = _times_named(of_short_rules["reduct"])
    in_rules = _times_named(of_short_rules["tested"])
    names = [str(name) for name in raw.attributes]
    chosen = pd.DataFrame(
        {
            "attribute": names,
            "folds with it in the reduct": [in_reduct[name] for name in names],
            "folds with it in the short rules": [in_rules[name] for name in names],
        }
    )
    chosen = chosen.sort_values(list(chosen.columns[1:]), ascending=False, ignore_index=True)
    run.table("chosen", chosen, rows=SHOWN_ATTRIBUTES)
    always = sum(times == n_folds for times in in_reduct.values())
    say(
        f"The reducts of the {n_folds} folds hold {counted(len(in_reduct), 'attribute')} in all,",
        f"with {always} in every one.",
    )


def _times_named(lists_of_names: pd.Series) -> Counter[str]:
    return Counter(name for names in lists_of_names for name in json.loads(names))
