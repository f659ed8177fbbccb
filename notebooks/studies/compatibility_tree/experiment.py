"""The three experiments of compatibility_tree.ipynb: on accuracy, on bias and on time.

A *criterion* scores the attributes at a node of a decision tree, and the highest score is split
on. ID3's is information gain. The paper's is compatibility, of which we have two reconstructions,
formula 1 and formula 2. Every experiment runs the `criteria` that it is given. They map a name to a
built-in criterion, or to a reader's function.

A *unit of work* is one call that `run.sweep` makes. It returns rows for runs.csv, and the sweep
puts the unit's own texts and numbers, such as `dataset`, in front of them.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtr

import roughkit as rk
from roughkit.experiments import Fold, Rows, cross_validate, rng_for, timed
from roughkit.trees import best_attribute, grow_tree, score_counts

Criteria = Mapping[str, str | Callable[[np.ndarray], Any]]

PAPER_TABLES = ["kr-vs-kp", "house-votes-84", "tic-tac-toe"]
FORMULA_1 = "compatibility"
FORMULA_2 = "compatibility_peak"
ID3 = "information_gain"
# The other scores that the paper discusses.
RIVALS = (ID3, "gain_ratio", "coordination", "roughness", "significance")
LABELS = {
    FORMULA_1: "Compatibility, formula 1",
    ID3: "Information gain (ID3)",
    FORMULA_2: "Compatibility, formula 2",
    "gain_ratio": "Gain ratio (C4.5)",
    "coordination": "Coordination",
    "roughness": "Roughness",
    "significance": "Significance",
}
SIGNIFICANCE_LEVEL = 0.05

# The random tables of the experiment on bias have an attribute with each of these many values.
VALUE_COUNTS = [2, 5, 10, 20, 50]
FAIR_SHARE = 100 / len(VALUE_COUNTS)  # per cent of the tables in which a fair score picks each
USUAL_ROWS = 200
USUAL_CLASSES = 2

CELLS_PER_TIMING = 40_000  # enough that the cost of a call is small beside the scoring
COPIES_IN_PYTHON = 20  # a reader's function is so much slower that these are enough


# Accuracy


def cross_validation(
    dataset: str,
    table: rk.DecisionTable,
    repeat: int,
    criteria: Criteria,
    folds: int,
    binning: str,
    seed: int,
) -> Rows:
    """One round of stratified folds. On each, every criterion grows a pruned and a whole tree."""

    def score_trees(fold: Fold) -> Iterator[dict[str, Any]]:
        for name, criterion in criteria.items():
            whole = grow_tree(fold.train, criterion, prune=False)
            for pruning, tree in [("pruned", whole.pruned()), ("unpruned", whole)]:
                # A fold's test rows have the codes of its training rows, so `predict` would spend
                # most of this experiment's time on matching equal values.
                predicted = tree.votes(fold.test.codes).argmax(axis=1)
                yield {
                    "criterion": name,
                    "pruning": pruning,
                    "accuracy": fold.accuracy(predicted),
                    "leaves": tree.n_leaves,
                }

    return cross_validate(
        score_trees, table, dataset, folds=folds, repeat=repeat, seed=seed, binning=binning
    )


def against_id3(scores: pd.DataFrame) -> pd.DataFrame:
    """From the rows of `cross_validation`: mean accuracy and size by table, pruning and criterion.

    Each criterion but ID3 also gets its `gap` to ID3's accuracy, and a test of that gap.
    """
    rows = []
    for (dataset, pruning), trees in scores.groupby(["dataset", "pruning"], sort=False):
        accuracy = trees.pivot(index=["repeat", "fold"], columns="criterion", values="accuracy")
        for criterion, own_trees in trees.groupby("criterion", sort=False):
            row = {
                "dataset": dataset,
                "pruning": pruning,
                "criterion": criterion,
                "accuracy": own_trees["accuracy"].mean(),
                "sd": own_trees["accuracy"].std(),
                "leaves": own_trees["leaves"].mean(),
            }
            if criterion != ID3:
                gaps = accuracy[criterion] - accuracy[ID3]
                row["gap"] = gaps.mean()
                row["p"] = corrected_t_test(gaps, trees["fold"].nunique())
                row["against ID3"] = outcome(row["gap"], row["p"])
            rows.append(row)
    return pd.DataFrame(rows)


def corrected_t_test(gaps: pd.Series, folds: int) -> float:
    """Nadeau and Bengio's (2003) two-sided p-value, for the gaps of J test folds.

    In k-fold cross-validation the folds share training rows. So the variance of the mean gap is
    that of one gap times 1/J + 1/(k − 1), where a plain t-test has 1/J.
    """
    standard_error = np.sqrt(gaps.var() * (1 / len(gaps) + 1 / (folds - 1)))
    if standard_error == 0:  # every fold has the same gap, so any gap but 0 is certain
        return 1.0 if gaps.mean() == 0 else 0.0
    t = abs(gaps.mean()) / standard_error
    return float(2 * stdtr(len(gaps) - 1, -t))  # stdtr is Student's distribution function


def outcome(gap: float, p_value: float) -> str:
    if p_value >= SIGNIFICANCE_LEVEL:
        return "no difference"
    if gap > 0:
        return "better"
    return "worse"


def pruned_accuracy(tested: pd.DataFrame) -> pd.Series:
    """From the rows of `against_id3`: each criterion's accuracy with pruning, over all tables."""
    pruned = tested[tested["pruning"] == "pruned"]
    return pruned.groupby("criterion")["accuracy"].mean()


# Bias


def bias_designs() -> Rows:
    """Sizes of random tables: the usual one, and those with other rows or other classes."""
    by_rows = [{"rows": rows, "classes": USUAL_CLASSES} for rows in (50, 100, 200, 500, 1000, 2000)]
    by_classes = [{"rows": USUAL_ROWS, "classes": classes} for classes in (3, 5, 10)]
    return by_rows + by_classes


def root_choices(rows: int, classes: int, criteria: Criteria, count: int, seed: int) -> Rows:
    """How often each criterion picks each useless attribute for the root of a tree.

    `wins` is in per cent of `count` random tables, and `values` tells the attributes apart.
    """
    rng = rng_for(seed, "bias", rows, classes)
    blank = blank_table(rows, classes)
    wins: Counter[tuple[str, Hashable]] = Counter()
    for _ in range(count):
        codes = rng.integers(0, VALUE_COUNTS, size=(rows, len(VALUE_COUNTS)))
        decisions = np.asarray(rng.integers(0, classes, size=rows))
        table = replace(blank, codes=codes, decision_codes=decisions)
        for name, criterion in criteria.items():
            wins[name, best_attribute(table, criterion)] += 1
    return [
        {
            "criterion": criterion,
            "values": values,
            "wins": 100 * wins[criterion, values] / count,
            "tables": count,
        }
        for criterion in criteria
        for values in VALUE_COUNTS
    ]


def blank_table(rows: int, classes: int) -> rk.DecisionTable:
    """A table of zeros, to fill with random codes. An attribute's name is its number of values."""
    zeros = [0] * rows
    frame = pd.DataFrame({values: pd.Categorical(zeros, range(values)) for values in VALUE_COUNTS})
    frame["class"] = pd.Categorical(zeros, range(classes))
    return rk.DecisionTable.from_frame(frame)


def usual_wins(bias: pd.DataFrame) -> pd.DataFrame:
    """The `wins` of `root_choices` on tables of the usual size, as criteria by attributes."""
    usual = bias[(bias["rows"] == USUAL_ROWS) & (bias["classes"] == USUAL_CLASSES)]
    return usual.pivot_table("wins", "criterion", "values", sort=False)


# Time


def scoring_round(dataset: str, table: rk.DecisionTable, repeat: int, criteria: Criteria) -> Rows:
    """Each criterion's seconds to score one attribute from its counts, as a mean over the table's.

    One score is too quick for the clock, so we time a batch of copies.
    """
    batches = [many_copies(count_table(column, table)) for column in table.codes.T]
    score_counts(batches[0], ID3)  # loads the compiled code before the clock runs
    rows = []
    for name, criterion in criteria.items():
        if criterion == "significance":  # it needs more than one attribute's counts
            continue
        seconds = []
        for copies in batches:
            batch = copies[:COPIES_IN_PYTHON] if callable(criterion) else copies
            batch_seconds, _ = timed(partial(score_counts, batch, criterion))
            seconds.append(batch_seconds / len(batch))
        rows.append({"repeat": repeat, "criterion": name, "seconds": float(np.mean(seconds))})
    return rows


def count_table(column: np.ndarray, table: rk.DecisionTable) -> np.ndarray:
    """counts[i, j] is the number of rows that have the column's i-th value and class j."""
    values, value_of_row = np.unique(column, return_inverse=True)
    counts = np.zeros((len(values), len(table.classes)), np.int32)
    np.add.at(counts, (value_of_row, table.decision_codes), 1)
    return counts


def many_copies(counts: np.ndarray) -> np.ndarray:
    """Copies of a count table, stacked along a new first axis."""
    copies = 1 + CELLS_PER_TIMING // counts.size
    return np.tile(counts, (copies, 1, 1))


def typical_seconds(times: pd.DataFrame) -> pd.Series:
    """Each criterion's time: the median over the rounds, and then the mean over the tables."""
    medians = times.groupby(["criterion", "dataset"])["seconds"].median()
    return medians.groupby("criterion").mean()
