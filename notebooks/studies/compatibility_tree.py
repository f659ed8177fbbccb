"""Units of work and claims T1 to T4, for Wang and Liu's ID3 with attribute compatibility."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial, wraps
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtr

import roughkit as rk
from roughkit.experiments import (
    Claim,
    Finding,
    Fold,
    Rows,
    claim,
    counted,
    cross_validate,
    interval,
    judged_on,
    resample,
    rng_for,
    timed,
)
from roughkit.trees import CRITERIA, best_attribute, grow_tree, score_counts

PAPER_TABLES = ["kr-vs-kp", "house-votes-84", "tic-tac-toe"]
FIRST, SECOND, ID3 = "compatibility", "compatibility_peak", "information_gain"
LABELS = {
    FIRST: "Compatibility, formula 1",
    ID3: "Information gain (ID3)",
    SECOND: "Compatibility, formula 2",
    "gain_ratio": "Gain ratio (C4.5)",
    "coordination": "Coordination",
    "roughness": "Roughness",
    "significance": "Significance",
}
NOISE_VALUES = [2, 5, 10, 20, 50]


def cross_validation(
    dataset: str, table: rk.DecisionTable, repeat: int, folds: int, binning: str, seed: int
) -> Rows:
    """One round of stratified folds, the same for every criterion, pruned and unpruned."""
    return cross_validate(
        score_trees, table, dataset, folds=folds, repeat=repeat, seed=seed, binning=binning
    )


def score_trees(fold: Fold) -> Iterator[dict[str, Any]]:
    for criterion in CRITERIA:
        for pruning in ("pruned", "unpruned"):
            tree = grow_tree(fold.train, criterion, prune=pruning == "pruned")
            accuracy = fold.accuracy(tree.predict(fold.test))
            yield {
                "criterion": criterion,
                "pruning": pruning,
                "accuracy": accuracy,
                "leaves": tree.n_leaves,
            }


def against_id3(scores: pd.DataFrame) -> pd.DataFrame:
    """Mean accuracy and size by table, pruning and criterion, with a test of each criterion against ID3."""
    rows = []
    for (dataset, pruning), part in scores.groupby(["dataset", "pruning"], sort=False):
        wide = part.pivot(index=["repeat", "fold"], columns="criterion", values="accuracy")
        for criterion, own in part.groupby("criterion", sort=False):
            row = {"dataset": dataset, "pruning": pruning, "criterion": criterion}
            row |= {
                "accuracy": own["accuracy"].mean(),
                "sd": own["accuracy"].std(),
                "leaves": own["leaves"].mean(),
            }
            if criterion != ID3:
                gaps = wide[criterion] - wide[ID3]
                p = corrected_t_test(gaps, part["fold"].nunique())
                outcome = "no difference" if p >= 0.05 else "better" if gaps.mean() > 0 else "worse"
                row |= {"gap": gaps.mean(), "p": p, "against ID3": outcome}
            rows.append(row)
    return pd.DataFrame(rows)


def corrected_t_test(gaps: pd.Series, folds: int) -> float:
    """The two-sided p-value of Nadeau and Bengio (2003), for the gaps of J test folds from k-fold cross-validation.

    Folds share training rows, so the variance of their mean is that of one fold times 1/J + 1/(k − 1).
    """
    error = np.sqrt(gaps.var() * (1 / len(gaps) + 1 / (folds - 1)))
    return float(2 * stdtr(len(gaps) - 1, -abs(gaps.mean()) / error) if error else gaps.mean() == 0)


def bias_designs() -> Rows:
    """The design of claim T3, 200 rows and 2 classes, and those that vary one of the two."""
    by_rows = [{"rows": rows, "classes": 2} for rows in (50, 100, 200, 500, 1000, 2000)]
    return by_rows + [{"rows": 200, "classes": classes} for classes in (3, 5, 10)]


def root_choices(rows: int, classes: int, count: int, seed: int) -> Rows:
    """How often each of five noise attributes wins the root, in per cent of `count` random tables."""
    rng = rng_for(seed, "bias", rows, classes)
    sizes = {values: values for values in NOISE_VALUES} | {
        "class": classes
    }  # each attribute is named by its size
    blank = pd.DataFrame(
        {name: pd.Categorical([0] * rows, range(size)) for name, size in sizes.items()}
    )
    template = rk.DecisionTable.from_frame(blank)
    wins = {(criterion, values): 0 for criterion in CRITERIA for values in NOISE_VALUES}
    for _ in range(count):
        codes, decisions = (
            rng.integers(0, NOISE_VALUES, (rows, len(NOISE_VALUES))),
            rng.integers(0, classes, rows),
        )
        table = replace(template, codes=codes, decision_codes=decisions)
        for criterion in CRITERIA:
            wins[criterion, best_attribute(table, criterion)] += 1
    return [
        {"criterion": criterion, "values": values, "wins": 100 * won / count, "tables": count}
        for (criterion, values), won in wins.items()
    ]


def scoring_round(dataset: str, table: rk.DecisionTable, repeat: int) -> Rows:
    """Seconds to score one count table, on average over those at the root. Significance has no such table."""
    batches = [many_copies(count_table(column, table)) for column in table.codes.T]
    score_counts(batches[0], ID3)  # loads the compiled code before the clock runs
    rows = []
    for criterion in [name for name in CRITERIA if name != "significance"]:
        seconds = [
            timed(partial(score_counts, batch, criterion))[0] / len(batch) for batch in batches
        ]
        rows.append({"repeat": repeat, "criterion": criterion, "seconds": float(np.mean(seconds))})
    return rows


def count_table(column: np.ndarray, table: rk.DecisionTable) -> np.ndarray:
    """The number of rows with each value that occurs (rows) and each class (columns)."""
    values, places = np.unique(column, return_inverse=True)
    counts = np.zeros((len(values), len(table.classes)), np.int32)
    np.add.at(counts, (places, table.decision_codes), 1)
    return counts


def many_copies(counts: np.ndarray) -> np.ndarray:
    """Enough that the cost of a call is small beside the scoring."""
    return np.tile(counts, (1 + 40_000 // counts.size, 1, 1))


def answer(tested: pd.DataFrame, bias: pd.DataFrame, times: pd.DataFrame) -> str:
    """The page's three opening sentences, on our first formula."""
    accuracy = tested[tested["pruning"] == "pruned"].groupby("criterion")["accuracy"].mean()
    picks = bias.query("rows == 200 and classes == 2").set_index(["criterion", "values"])["wins"][
        FIRST
    ]
    seconds = (
        times.groupby(["criterion", "dataset"])["seconds"].median().groupby("criterion").mean()
    )
    return (
        f"With our reconstruction of the paper's score, trees are right {accuracy[FIRST]:.1f}% of the time, against "
        f"{accuracy[ID3]:.1f}% for ID3. Among five useless attributes it picks the one with {picks.idxmax()} values "
        f"{picks.max():.0f}% of the time, where a fair score would give 20%. It takes "
        f"{seconds[FIRST] / seconds[ID3]:.0%} of the time that information gain takes."
    )


def claims(
    tables: Mapping[str, rk.DecisionTable],
    tested: pd.DataFrame,
    bias: pd.DataFrame,
    times: pd.DataFrame,
) -> list[Claim]:
    """The verdicts, from the frames of `against_id3`, `root_choices` and `scoring_round`."""
    return [picks_humidity(), more_accurate(tested), free_of_bias(bias), cheaper_to_compute(times)]


def both_formulas(test: Callable[..., Finding]) -> Callable[..., Finding]:
    """Run a test, whose first argument is a criterion, on our first formula. The note gives the second's result."""

    @wraps(test)
    def on_both(*frames: pd.DataFrame) -> Finding:
        first, second = test(FIRST, *frames), test(SECOND, *frames)
        return first._replace(
            note=f"{first.note.strip()} Formula 2: {second.verdict}. {second.measured}"
        )

    return on_both


@claim(
    "T1",
    "On the example it splits first on A3, where ID3 splits on A1",
    basis="reading",
    published="It picks A3, and ID3 picks A1.",
    fitted=True,
)
def picks_humidity() -> Finding:
    weather = rk.datasets.load("weather")
    names = {attribute: f"A{j} ({attribute})" for j, attribute in enumerate(weather.attributes, 1)}
    first, second, id3 = (best_attribute(weather, criterion) for criterion in (FIRST, SECOND, ID3))
    return Finding(
        f"It picks {names[first]}, and ID3 picks {names[id3]}.",
        holds=(first, id3) == ("humidity", "outlook"),
        note=f"Formula 2 picks {names[second]}. We chose both formulas to satisfy this, so it is no evidence.",
    )


@claim(
    "T2",
    "It is more accurate than ID3 overall",
    basis="reading",
    published="It says so. Its Table 2 is lost.",
)
@both_formulas
def more_accurate(criterion: str, tested: pd.DataFrame) -> Finding:
    names, whose = judged_on(PAPER_TABLES, tested["dataset"])
    pruned = tested[(tested["pruning"] == "pruned") & tested["dataset"].isin(names)]
    means = pruned.groupby("criterion")["accuracy"].mean()
    outcomes = pruned.loc[pruned["criterion"] == criterion, "against ID3"]
    better, worse = (outcomes == "better").sum(), (outcomes == "worse").sum()
    return Finding(
        f"It is right {means[criterion]:.2f}% of the time, and ID3 {means[ID3]:.2f}%. It is significantly better on "
        f"{better} of {counted(len(names), 'table')}, and worse on {worse}.",
        holds=better > 0 and worse == 0,
        weaker_holds=means[criterion] > means[ID3],
        note=f"The paper's protocol and figures are lost. {whose}",
    )


@claim(
    "T3",
    "It removes ID3's bias to attributes with many values",
    basis="reading",
    published="It says so in words.",
)
@both_formulas
def free_of_bias(criterion: str, bias: pd.DataFrame) -> Finding:
    design = bias.query("rows == 200 and classes == 2")
    wins = design.pivot(index="values", columns="criterion", values="wins")
    own, id3 = wins[criterion], wins[ID3]
    return Finding(
        f"Among five useless attributes, it picks the one with {own.idxmax()} values {own.max():.1f}% of the time. "
        f"ID3 picks the one with {id3.idxmax()} values {id3.max():.1f}% of the time.",
        holds=own.max() <= 30,
        weaker_holds=own.max() <= 0.9 * id3.max(),
        note=f"We try {counted(design['tables'].iloc[0], 'random table')}. With no bias, each attribute gets 20%.",
    )


@claim(
    "T4",
    "It is cheaper to compute than information gain",
    basis="reading",
    published="It says so in words.",
    timed=True,
)
@both_formulas
def cheaper_to_compute(criterion: str, times: pd.DataFrame) -> Finding:
    names, whose = judged_on(PAPER_TABLES, times["dataset"])
    ns = 1e9 * resample(times[times["dataset"].isin(names)], ["criterion", "dataset"])
    own, id3 = ns[criterion].mean(axis=1), ns[ID3].mean(axis=1)
    return Finding(
        f"It scores an attribute in {own.iloc[0]:.0f} ns, and information gain in {id3.iloc[0]:.0f} ns.",
        holds=own < id3,
        note=f"That is {interval(100 * own / id3, '{:.0f}%')} of the time. Counting the rows is not timed. {whose}",
    )
