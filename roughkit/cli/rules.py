"""`roughkit rules`: from a file to short rules, their figures on new rows, and a saved file.

In a *confusion* table, `confusion[true, predicted]` counts the test rows of all folds.
"""

import argparse
from collections.abc import Callable, Hashable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from .._checks import listed, number
from .._weights import ClassWeight
from ..rules import Rules, short_rules
from ..rules.dominance import dominance_rules
from ..table import DecisionTable
from . import inputs, outputs

if TYPE_CHECKING:
    from ..experiments.units.folds import Fold

DEFAULT_FOLDS = 5
LOW_RECALL = 0.5  # below it, a class is mostly missed

Learner = Callable[[DecisionTable], Rules]


def add_options(add: inputs.AddArgument) -> None:
    """Declare the command's arguments, in the order in which `--help` lists them."""
    inputs.add_table(add)
    add(
        "--class-weight",
        action="append",
        metavar="balanced|CLASS=W",
        help="let every class count equally, or a row of one class count W times; may be repeated",
    )
    add("--max-length", type=int, metavar="N", help="the most conditions in a rule (default: 6)")
    add("--save", type=Path, metavar="FILE", help="write the rules as JSON, for roughkit predict")
    outputs.add_overwrite(add)
    add(
        "--folds",
        type=int,
        default=DEFAULT_FOLDS,
        metavar="K",
        help=f"of the cross-validation; 0 skips it (default: {DEFAULT_FOLDS})",
    )
    add("--seed", type=int, default=0, metavar="N", help="of the folds (default: 0)")
    inputs.add_dominance_options(add)
    add(
        "--consistency",
        type=float,
        metavar="E",
        help="the share of the other classes' rows that a dominance rule may meet (default: 0)",
    )
    inputs.add_reader_options(add)


def rules(options: argparse.Namespace) -> None:
    """Learn rules from all rows and save them. Then learn again in each fold, for the figures."""
    learn = _learner(options)
    if options.folds != 0:
        number("--folds", options.folds, 2, whole=True)
    path = None
    if options.save:
        sources = [options.file, options.order]
        path = outputs.checked_output(options.save, sources, options.overwrite)
    table = inputs.read_table(options)
    learnt = learn(table)
    if path:
        learnt.save(path)  # before any printing, which a closed pipe would end

    print(table.describe(), end="\n\n")
    print(learnt if len(learnt) else "No rule was found.", flush=True)
    if options.folds != 0:
        print(f"\n{_figures_on_new_rows(table, learn, options)}")
    if path:
        print(f"\nSaved the rules in {options.save}, for roughkit predict.")


def _learner(options: argparse.Namespace) -> Learner:
    relation = inputs.dominance(options)
    if relation is None:
        if options.consistency is not None:
            raise ValueError("--consistency goes with --dominance")
        class_weight = _class_weight(options.class_weight)
        return partial(short_rules, max_length=options.max_length, class_weight=class_weight)
    if options.class_weight or options.max_length is not None:
        raise ValueError("dominance rules take no --class-weight and no --max-length")
    consistency = 0 if options.consistency is None else options.consistency
    return partial(dominance_rules, relation=relation, consistency=consistency)


def _class_weight(words: list[str] | None) -> ClassWeight:
    if words is None:
        return None
    if words == ["balanced"]:
        return "balanced"
    weights: dict[Hashable, float] = {}
    for word in words:
        label, _, weight = word.rpartition("=")  # a class may be called <=50K
        try:
            weights[label] = float(weight)
        except ValueError:
            label = ""
        if not label:
            raise ValueError(
                f"--class-weight takes balanced alone, or CLASS=W as in sick=10, not {word!r}"
            )
    return weights


def _figures_on_new_rows(table: DecisionTable, learn: Learner, options: argparse.Namespace) -> str:
    from ..experiments.units.folds import cross_validate  # slow to import

    if np.bincount(table.decision_codes).max() < 2:
        return "No class has two rows, so the rules cannot be cross-validated."
    confusion = np.zeros((len(table.classes), len(table.classes)), int)

    def count(fold: "Fold") -> list[dict[str, int]]:
        predicted = learn(fold.train).predict(fold.test)
        np.add.at(confusion, (fold.test.decision_codes, predicted), 1)
        return [{}]

    folds = cross_validate(count, table, "rules", folds=options.folds, seed=options.seed)
    figures = _class_figures(confusion, table.classes)
    percent = "{:.1%}".format
    lines = [
        f"On new rows, by cross-validation in {len(folds)} folds:",
        figures.to_string(index=False, float_format=percent, na_rep="-"),
        f"accuracy: {percent(confusion.trace() / len(table))}, "
        f"mean recall: {percent(figures['recall'].mean())}",
        f"always guessing the largest class: {percent(figures['rows'].max() / len(table))}",
    ]
    may_weigh = not (options.class_weight or options.dominance or options.order)
    is_rare = figures["rows"] < figures["rows"].max() / 2
    missed = figures["class"][is_rare & (figures["recall"] < LOW_RECALL)]
    if may_weigh and len(missed) > 0:
        lines.append(
            f"note: most rows of {listed(missed)} are missed. "
            "To find more, at the price of false alarms, add --class-weight balanced."
        )
    return "\n".join(lines)


def _class_figures(confusion: np.ndarray, classes: pd.Index) -> pd.DataFrame:
    """A class that is never predicted has no precision."""
    figures = pd.DataFrame(
        {
            "class": classes.map(str),
            "rows": confusion.sum(axis=1),
            "predicted": confusion.sum(axis=0),
            "right": confusion.diagonal(),
        }
    )
    figures["recall"] = figures["right"] / figures["rows"]
    figures["precision"] = figures["right"] / figures["predicted"]
    return figures
