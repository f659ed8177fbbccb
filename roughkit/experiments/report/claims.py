"""A paper's claims, and the rules that turn a measurement into a verdict.

A function under `@claim` looks at a run's numbers and returns a `Finding`: whether the claim's rule
holds. The decorator makes that a `Claim`, which is one row of claims.csv.

Timings vary, so a claim about speed is judged many times. Every contender is timed once in each
*round*. `resample` gives a frame of median times: row 0 is as measured, and each later row is a
*resample*, made from rounds drawn at random. A comparison of its columns gives a Series with an
answer for each row, and a verdict needs nearly all resamples to agree.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import wraps
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from ..._checks import one_of

VERDICTS = {
    "reproduced": "The claim's rule holds.",
    "same trend": "Only a weaker form of the rule holds.",
    "not reproduced": "Neither the rule nor its weaker form holds.",
    "inconclusive": "The timings are too few, or vary too much, to decide.",
    "fitted": "We chose our reconstruction to satisfy the claim, so it is no evidence.",
    "not run": "The parameters leave out something that the claim needs.",
}
LEAST_ROUNDS = 15  # fewer rounds are not resampled
RESAMPLES = 1000
AGREEMENT = 0.95  # the share of resamples that must give one verdict

# One answer, or an answer for each row of `resample`.
Truth: TypeAlias = bool | np.bool_ | pd.Series


class Finding(NamedTuple):
    """What was measured, and whether a claim's rule holds.

    Parameters
    ----------
    measured : str
        What the run found, in words.
    holds : bool or Series
        Whether the claim's rule holds. A timed claim gives a Series with an answer for each row of
        `resample`. Its verdict is the one that 95% of the resamples give, and else inconclusive.
    weaker_holds : bool or Series
        Whether a weaker form of the rule holds.
    note : str
        What a reader should know beside the verdict.
    undecided : bool or Series
        Whether the measurement cannot decide.
    """

    measured: str
    holds: Truth
    weaker_holds: Truth = False
    note: str = ""
    undecided: Truth = False

    @property
    def verdict(self) -> str:
        """The first that applies of: inconclusive, reproduced, same trend and not reproduced."""
        conditions = {
            "inconclusive": _checked_truth("undecided", self.undecided),
            "reproduced": _checked_truth("holds", self.holds),
            "same trend": _checked_truth("weaker_holds", self.weaker_holds),
        }
        verdicts = np.select(list(conditions.values()), list(conditions), default="not reproduced")
        if verdicts.ndim == 0:  # no condition was a Series
            return str(verdicts)
        of_resamples = pd.Series(verdicts[1:])  # empty if the rounds were too few
        shares = of_resamples.value_counts(normalize=True)
        if shares.max() >= AGREEMENT:
            return str(shares.idxmax())
        return "inconclusive"


def _checked_truth(name: str, value: object) -> np.ndarray:
    """A `Truth` as an array. Unchecked, NaN would pass for true, and any list for resamples."""
    is_one_answer = isinstance(value, bool | np.bool_)
    is_resampled = (
        isinstance(value, pd.Series)
        and value.dtype == bool
        and value.index.name == "resample"
        and len(value) in (1, 1 + RESAMPLES)
    )
    if not (is_one_answer or is_resampled):
        raise ValueError(
            f"{name} must be True or False, or compare columns of resample(...); "
            "join answers with all()"
        )
    return np.asarray(value)


class NotRun(Exception):
    """The parameters leave out what a claim needs. The message completes "Needs ..."."""


class Claim(NamedTuple):
    """A row of claims.csv, made by a function under `claim`."""

    id: str
    claim: str
    basis: str
    published: str
    measured: str
    verdict: str
    note: str
    timed: bool


def claim(
    id: str,
    text: str,
    *,
    basis: str = "paper",
    published: str = "",
    timed: bool = False,
    fitted: bool = False,
) -> Callable[[Callable[..., Finding]], Callable[..., Claim]]:
    """Decorate a function that returns a `Finding`, or raises `NotRun`.

    The function then returns a `Claim`, for `run.finish`.

    Parameters
    ----------
    id : str
        A short name, such as "M1". No two claims of a run may share it.
    text : str
        The claim, as a sentence.
    basis : {"paper", "reading"}
        "reading" if the verdict depends on our reconstruction of something that the paper leaves
        out.
    published : str
        The paper's own figure.
    timed : bool
        Whether the result rests on a clock, so that `roughkit verify` lets it differ.
    fitted : bool
        Whether the reconstruction was chosen to satisfy the claim, which then counts as no
        evidence.

    Examples
    --------
    >>> @claim("M1", "Greedy finds a smallest reduct", published="on every table")
    ... def greedy_is_smallest(greedy, least):
    ...     measured = f"{greedy} attributes against {least}"
    ...     return Finding(measured, greedy == least, greedy <= least + 1)
    >>> greedy_is_smallest(5, 4).verdict
    'same trend'
    """
    one_of("basis", basis, ["paper", "reading"])

    def row(measured: str, verdict: str, note: str) -> Claim:
        return Claim(id, text, basis, published, measured, verdict, note, timed)

    def decorate(measure: Callable[..., Finding]) -> Callable[..., Claim]:
        @wraps(measure)
        def judge(*args: object, **kwargs: object) -> Claim:
            try:
                finding = measure(*args, **kwargs)
            except NotRun as reason:
                return row(measured="", verdict="not run", note=f"Needs {reason}.")
            if not isinstance(finding, Finding):
                raise ValueError(f"claim {id} must return a Finding, not {type(finding).__name__}")
            verdict = finding.verdict
            if fitted and verdict == "reproduced":
                verdict = "fitted"
            return row(finding.measured, verdict, finding.note.strip())

        return judge

    return decorate


def verdict_table(claims: Sequence[Claim]) -> pd.DataFrame:
    """The rows of claims.csv."""
    table = pd.DataFrame(claims).drop(columns="timed")
    repeated = table.loc[table["id"].duplicated(), "id"]
    if len(repeated):
        raise ValueError(f"two claims have the id {repeated.iloc[0]!r}; give each its own")
    return table


def for_readers(verdicts: pd.DataFrame) -> pd.DataFrame:
    """The rows of `verdict_table` in a reader's words. Each note follows what was measured."""
    caveats = {"paper": "", "reading": " (This rests on our reconstruction.)"}
    table = verdicts[["id", "verdict", "claim"]].copy()
    table["the paper"] = verdicts["published"]
    table["we found"] = (
        verdicts["measured"] + " " + verdicts["note"] + verdicts["basis"].map(caveats)
    )
    return table


def need(wanted: Iterable[object], present: Iterable[object], parameter: str = "datasets") -> None:
    """Raise `NotRun` unless all that is wanted is present.

    Parameters
    ----------
    wanted, present : iterable
        What the claim needs, and what the run has.
    parameter : str
        The notebook's parameter that would add what is absent.
    """
    present = list(present)
    absent = [str(item) for item in wanted if item not in present]
    if absent:
        raise NotRun(f"{', '.join(absent)} in {parameter}")


def judged_on(published: Iterable[str], present: Iterable[str]) -> tuple[list[str], str]:
    """The tables on which to judge a claim that names none, and a note for its `Finding`.

    They are the paper's, if the run has them all. Otherwise they are the run's, and the note says
    so.

    Parameters
    ----------
    published, present : iterable of str
        The names of the paper's tables, and of the run's.
    """
    published = list(published)
    present = list(dict.fromkeys(present))  # each once, in order
    if set(published) <= set(present):
        return published, ""
    return present, "Judged on this run's tables, which are not the paper's set."


def counted(count: int, noun: str) -> str:
    """A number with its noun: 1 table, 8 tables.

    Parameters
    ----------
    count : int
        How many.
    noun : str
        The singular of a noun whose plural adds an s.
    """
    ending = "" if count == 1 else "s"
    return f"{count:,} {noun}{ending}"


# Claims about speed


def in_rounds(units: Sequence[Mapping[str, Any]], rounds: int) -> list[dict[str, Any]]:
    """Every unit once in each round, so that a drift in the machine's speed touches all alike.

    Parameters
    ----------
    units : sequence of dict
        The arguments of each contender, as from `grid`. Each gains `repeat`, the round's number.
    rounds : int
        How often each is timed. A verdict needs at least 15.
    """
    return [{**unit, "repeat": repeat} for repeat in range(rounds) for unit in units]


def resample(times: pd.DataFrame, by: str | Sequence[str]) -> pd.DataFrame:
    """Median `seconds`, in a column for each contender: as measured, then for 1,000 resamples.

    Rounds are resampled whole (Efron's bootstrap). Fewer than 15 give the first row alone, on
    which a `Finding` is inconclusive.

    Parameters
    ----------
    times : DataFrame
        Rows with `seconds`, and with the round in `repeat`, as `in_rounds` numbers it.
    by : str or list of str
        The columns that name a contender.
    """
    rounds = times.pivot_table("seconds", index="repeat", columns=by, aggfunc="median", sort=False)
    if rounds.isna().any(axis=None):
        raise ValueError("every round must time every contender; make the units with in_rounds")
    medians = [rounds.median().to_numpy()]
    if len(rounds) >= LEAST_ROUNDS:
        rng = np.random.default_rng(0)
        drawn = rng.integers(len(rounds), size=(RESAMPLES, len(rounds)))
        seconds = rounds.to_numpy()[drawn]  # resample, round, contender
        medians.extend(np.median(seconds, axis=1))
    return pd.DataFrame(medians, columns=rounds.columns).rename_axis(index="resample")


def interval(figure: pd.Series, form: str = "{:z.2f}") -> str:
    """A figure that comes from `resample`, in words: as measured, with its 95% interval.

    Parameters
    ----------
    figure : Series
        A number for each row of `resample`.
    form : str
        How to print one number, such as "{:.1f} ms".
    """
    measured = form.format(figure.iloc[0])
    if len(figure) == 1:
        return f"{measured} (no interval from under {LEAST_ROUNDS} rounds)"
    low, high = figure.iloc[1:].quantile([0.025, 0.975])
    return f"{measured} (95% interval {form.format(low)} to {form.format(high)})"
