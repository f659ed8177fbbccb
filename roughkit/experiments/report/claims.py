"""A paper's claims, and the rules that turn a measurement into a verdict."""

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
LEAST_ROUNDS, RESAMPLES, AGREEMENT = 15, 1000, 0.95

Truth: TypeAlias = bool | np.bool_ | pd.Series


class Finding(NamedTuple):
    """What was measured, and whether a claim's rule holds, or its weaker form, or the measurement cannot decide.

    Parameters
    ----------
    measured : str
        What the run found, in words.
    holds : bool or Series
        Whether the claim's rule holds. A timed claim gives a Series with an answer for each row of `resample`. Its
        verdict is the one that 95% of the resamples give, and else inconclusive.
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
        cases = [
            _truth(name, getattr(self, name)) for name in ("undecided", "holds", "weaker_holds")
        ]
        verdicts = np.select(cases, ["inconclusive", "reproduced", "same trend"], "not reproduced")
        if not verdicts.ndim:
            return str(verdicts)
        shares = pd.Series(verdicts[1:]).value_counts(normalize=True)
        return str(shares.idxmax()) if shares.max() >= AGREEMENT else "inconclusive"


def _truth(name: str, value: Any) -> np.ndarray:
    """NumPy would take NaN or a text for true, and any list for resamples."""
    resampled = (
        isinstance(value, pd.Series)
        and value.index.name == "resample"
        and len(value) in (1, 1 + RESAMPLES)
    )
    if not (isinstance(value, bool | np.bool_) or resampled and value.dtype == bool):
        raise ValueError(
            f"{name} must be True or False, or compare columns of resample(...); join answers with all()"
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
    """Turn a function that returns a `Finding`, or raises `NotRun`, into one that returns a `Claim` for `run.finish`.

    Parameters
    ----------
    id : str
        A short name, such as "M1". No two claims of a run may share it.
    text : str
        The claim, as a sentence.
    basis : {"paper", "reading"}
        "reading" if the verdict depends on our reconstruction of something that the paper leaves out.
    published : str
        The paper's own figure.
    timed : bool
        Whether the result rests on a clock, so that `roughkit verify` lets it differ.
    fitted : bool
        Whether the reconstruction was chosen to satisfy the claim, which then counts as no evidence.

    Examples
    --------
    >>> @claim("M1", "Greedy finds a smallest reduct", published="on every table")
    ... def greedy_is_smallest(greedy, least):
    ...     return Finding(f"{greedy} attributes against {least}", greedy == least, greedy <= least + 1)
    >>> greedy_is_smallest(5, 4).verdict
    'same trend'
    """
    one_of("basis", basis, ["paper", "reading"])

    def decorate(test: Callable[..., Finding]) -> Callable[..., Claim]:
        @wraps(test)
        def judge(*args: object, **kwargs: object) -> Claim:
            try:
                found = test(*args, **kwargs)
            except NotRun as reason:
                return Claim(id, text, basis, published, "", "not run", f"Needs {reason}.", timed)
            if not isinstance(found, Finding):
                raise ValueError(f"claim {id} must return a Finding, not {type(found).__name__}")
            verdict = "fitted" if fitted and found.verdict == "reproduced" else found.verdict
            return Claim(
                id, text, basis, published, found.measured, verdict, found.note.strip(), timed
            )

        return judge

    return decorate


def verdict_table(claims: Sequence[Claim]) -> pd.DataFrame:
    """The rows of claims.csv."""
    table = pd.DataFrame(claims).drop(columns="timed")
    if len(shared := table["id"][table["id"].duplicated()]):
        raise ValueError(f"two claims have the id {shared.iloc[0]!r}; give each its own")
    return table


def for_readers(verdicts: pd.DataFrame) -> pd.DataFrame:
    """Those rows in a reader's words. Each note follows what was measured."""
    basis = verdicts["basis"].map({"paper": "", "reading": " (This rests on our reconstruction.)"})
    found = {
        "the paper": verdicts["published"],
        "we found": verdicts["measured"] + " " + verdicts["note"] + basis,
    }
    return verdicts[["id", "verdict", "claim"]].assign(**found)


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
    if absent := [str(item) for item in wanted if item not in present]:
        raise NotRun(f"{', '.join(absent)} in {parameter}")


def judged_on(published: Iterable[str], present: Iterable[str]) -> tuple[list[str], str]:
    """The tables for a claim that names none: the paper's if all are present, else the run's, with a note to say so.

    Parameters
    ----------
    published, present : iterable of str
        The names of the paper's tables, and of the run's.
    """
    published, present = list(published), list(dict.fromkeys(present))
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
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def in_rounds(units: Sequence[Mapping[str, Any]], rounds: int) -> list[dict[str, Any]]:
    """Every unit once in each round, numbered by `repeat`, so that a drift in the machine's speed touches all alike.

    Parameters
    ----------
    units : sequence of dict
        The arguments of each contender, as from `grid`.
    rounds : int
        How often each is timed. A verdict needs at least 15.
    """
    return [{**unit, "repeat": repeat} for repeat in range(rounds) for unit in units]


def resample(times: pd.DataFrame, by: str | Sequence[str]) -> pd.DataFrame:
    """Median `seconds`, in a column for each value of `by`: first as measured, then for 1,000 resamples of the rounds.

    Rounds are resampled whole (Efron's bootstrap). Fewer than 15 give the first row alone, on which a `Finding` is
    inconclusive.

    Parameters
    ----------
    times : DataFrame
        Rows with `seconds`, and with the round in `repeat`, as `in_rounds` numbers it.
    by : str or list of str
        The columns that name a contender.
    """
    rounds = times.pivot_table("seconds", "repeat", by, "median", sort=False)
    if rounds.isna().any(axis=None):
        raise ValueError("every round must time every contender; make the units with in_rounds")
    medians = [rounds.median().to_numpy()]
    if len(rounds) >= LEAST_ROUNDS:
        drawn = np.random.default_rng(0).integers(len(rounds), size=(RESAMPLES, len(rounds)))
        medians.extend(np.median(rounds.to_numpy()[drawn], axis=1))
    return pd.DataFrame(medians, columns=rounds.columns).rename_axis(index="resample")


def interval(figure: pd.Series, form: str = "{:z.2f}") -> str:
    """A figure computed from each row of `resample`, in words: as measured, with its 95% interval.

    Parameters
    ----------
    figure : Series
        A number for each row of `resample`.
    form : str
        How to print one number, such as "{:.1f} ms".
    """
    if len(figure) == 1:
        return f"{form.format(figure.iloc[0])} (no interval from under {LEAST_ROUNDS} rounds)"
    measured, low, high = map(
        form.format, [figure.iloc[0], *figure.iloc[1:].quantile([0.025, 0.975])]
    )
    return f"{measured} (95% interval {low} to {high})"
