"""Claims T1 to T4 of Wang and Liu, each with the rule that gives its verdict.

"It" is their criterion for splitting a tree's node. Our copy has lost its formula, so each verdict
is for our formula 1, and its note says how formula 2 fares. The claims read three frames, from
experiment.py:

- `tested` has the mean `accuracy` for each `dataset`, `pruning` and `criterion`, and whether that
  is significantly better or worse (`against ID3`).
- `bias` says how often each criterion picks each of five useless attributes in random tables.
- `times` has the `seconds` to score an attribute, for each round, `dataset` and `criterion`.
"""

from collections.abc import Callable

import pandas as pd

import roughkit as rk
from roughkit.experiments import (
    Claim,
    Finding,
    NotRun,
    claim,
    counted,
    interval,
    judged_on,
    resample,
)
from roughkit.trees import best_attribute

from studies.compatibility_tree.experiment import (
    FAIR_SHARE,
    FORMULA_1,
    FORMULA_2,
    ID3,
    PAPER_TABLES,
    pruned_accuracy,
    usual_wins,
)
from studies.wording import how_many

LEAST_BIAS_TABLES = 1000  # the two limits below are set for so many random tables
GREATEST_UNBIASED_SHARE = 30  # per cent of the tables in which one attribute may be picked
LESS_BIASED = 0.9  # at most so many times the share of ID3's favourite attribute


def claims(tested: pd.DataFrame, bias: pd.DataFrame, times: pd.DataFrame) -> list[Claim]:
    """The verdicts, from the frames of `against_id3`, `root_choices` and `scoring_round`."""
    return [picks_humidity(), more_accurate(tested), free_of_bias(bias), cheaper_to_compute(times)]


def can_judge(bias: pd.DataFrame) -> bool:
    """Whether there are enough random tables to judge a criterion's bias."""
    return bool(bias["tables"].iloc[0] >= LEAST_BIAS_TABLES)


def for_both_formulas(judge: Callable[[str], Finding]) -> Finding:
    """What `judge` finds for formula 1, with its finding for formula 2 added to the note."""
    first = judge(FORMULA_1)
    second = judge(FORMULA_2)
    note = f"{first.note.strip()} Formula 2: {second.verdict}. {second.measured}"
    return first._replace(note=note)


@claim(
    "T1",
    "On the example it splits first on A3, where ID3 splits on A1",
    basis="reading",
    published="It picks A3, and ID3 picks A1.",
    fitted=True,
)
def picks_humidity() -> Finding:
    weather = rk.datasets.load("weather")
    # The paper calls the attributes A1 to A4.
    names = {name: f"A{number} ({name})" for number, name in enumerate(weather.attributes, 1)}
    by_formula_1 = best_attribute(weather, FORMULA_1)
    by_formula_2 = best_attribute(weather, FORMULA_2)
    by_id3 = best_attribute(weather, ID3)
    return Finding(
        f"It picks {names[by_formula_1]}, and ID3 picks {names[by_id3]}.",
        holds=by_formula_1 == "humidity" and by_id3 == "outlook",
        note=f"Formula 2 picks {names[by_formula_2]}. "
        "We chose both formulas to satisfy this, so it is no evidence.",
    )


@claim(
    "T2",
    "It is more accurate than ID3 overall",
    basis="reading",
    published="It says so. Its Table 2 is lost.",
)
def more_accurate(tested: pd.DataFrame) -> Finding:
    names, note_on_tables = judged_on(PAPER_TABLES, tested["dataset"])
    judged = tested[tested["dataset"].isin(names) & (tested["pruning"] == "pruned")]
    accuracy = pruned_accuracy(judged)

    def judge(criterion: str) -> Finding:
        outcomes = judged.loc[judged["criterion"] == criterion, "against ID3"]
        better = (outcomes == "better").sum()
        worse = (outcomes == "worse").sum()
        return Finding(
            f"It is right {accuracy[criterion]:.2f}% of the time, and ID3 {accuracy[ID3]:.2f}%. "
            f"It is significantly better on {how_many(outcomes == 'better', 'table')}, "
            f"and worse on {worse}.",
            holds=better > 0 and worse == 0,
            weaker_holds=accuracy[criterion] > accuracy[ID3],
            note=f"The paper's protocol and figures are lost. {note_on_tables}",
        )

    return for_both_formulas(judge)


@claim(
    "T3",
    "It removes ID3's bias to attributes with many values",
    basis="reading",
    published="It says so in words.",
)
def free_of_bias(bias: pd.DataFrame) -> Finding:
    if not can_judge(bias):
        raise NotRun(f"{LEAST_BIAS_TABLES} or more in bias_tables")
    wins = usual_wins(bias)  # in per cent, with a column for each attribute's number of values
    id3 = wins.loc[ID3]
    tables = counted(bias["tables"].iloc[0], "random table")

    def judge(criterion: str) -> Finding:
        own = wins.loc[criterion]
        return Finding(
            "Among five useless attributes, "
            f"it picks the one with {own.idxmax()} values {own.max():.1f}% of the time. "
            f"ID3 picks the one with {id3.idxmax()} values {id3.max():.1f}% of the time.",
            holds=own.max() <= GREATEST_UNBIASED_SHARE,
            weaker_holds=own.max() <= LESS_BIASED * id3.max(),
            note=f"We try {tables}. With no bias, each attribute gets {FAIR_SHARE:.0f}%.",
        )

    return for_both_formulas(judge)


@claim(
    "T4",
    "It is cheaper to compute than information gain",
    basis="reading",
    published="It says so in words.",
    timed=True,
)
def cheaper_to_compute(times: pd.DataFrame) -> Finding:
    names, note_on_tables = judged_on(PAPER_TABLES, times["dataset"])
    judged = times[times["dataset"].isin(names)]
    # The first row is as measured, and each further one is from a resample of the rounds.
    nanoseconds = 1e9 * resample(judged, ["criterion", "dataset"])
    id3 = nanoseconds[ID3].mean(axis=1)

    def judge(criterion: str) -> Finding:
        own = nanoseconds[criterion].mean(axis=1)
        return Finding(
            f"It scores an attribute in {own.iloc[0]:.0f} ns, "
            f"and information gain in {id3.iloc[0]:.0f} ns.",
            holds=own < id3,
            note=f"That is {interval(100 * own / id3, '{:.0f}%')} of the time. "
            f"Counting the rows is not timed. {note_on_tables}",
        )

    return for_both_formulas(judge)
