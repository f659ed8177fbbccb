"""A reader's variants of the decomposition. `studies/variants.py` explains the words.

`tries` has a row for each case, variant (`method`) and round (`repeat`), as `attempt` gives it. A
*case* is a table with the texts and numbers that name it. Without variants, each frame is empty.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from typing import TYPE_CHECKING

import pandas as pd

import roughkit as rk
from roughkit.experiments import Method, Rows, counted, rng_for

from studies.decomposition.experiment import DECOMPOSITION, Tables, complete_rows, steps_of
from studies.variants import as_methods, attempt, with_listing, without_failures

if TYPE_CHECKING:  # workers import this file, and start faster without `Run`
    from roughkit.experiments import Run

# The paper's own tables, and three on which ties decide.
CHECKED_ON = ["decomposition-example", "mushroom", "kr-vs-kp", "tic-tac-toe", "zoo", "car"]

Listing = Callable[[rk.DecisionTable], Sequence[Hashable]]


def agreement(listing: Listing) -> dict[str, bool]:
    """For each table, whether the listing chooses as the kit does, in the same order."""
    tables = complete_rows({name: rk.datasets.load(name) for name in CHECKED_ON}, "none")
    return {
        name: tuple(listing(table)) == rk.decomposition_reduct(table, prune=False).attributes
        for name, table in tables.items()
    }


def checked_variants(run: Run, listing: Listing) -> list[Method]:
    """Check the listing against the kit, and return the run's variants."""
    return as_methods(with_listing(run.parameters.variants, listing, agreement(listing)))


def variant_round(
    table: rk.DecisionTable, code: Method, time_limit: float, seed: int, **labels: object
) -> Rows:
    """One try. Its random numbers are the same in each round, so the rounds time the same work."""
    return [attempt(code, table, rng_for(seed, "variant"), time_limit)]


def try_variants(run: Run, name: str, cases: Rows, variants: Sequence[Method]) -> pd.DataFrame:
    """The `tries`, which runs.csv gets under this name. What fails once is not tried again."""
    if not variants:
        return pd.DataFrame()

    def sweep(units: Rows) -> pd.DataFrame:
        limits = {"time_limit": run.parameters.time_limit, "seed": run.parameters.seed}
        return run.sweep(variant_round, units, timed=True, record=False, **limits)

    units = []
    for case in cases:
        for variant in variants:
            units.append({"dataset": "synthetic", **case, "method": variant.label, "code": variant})
    tries = sweep([{**unit, "repeat": 0} for unit in units])

    valid = [unit for unit, status in zip(units, tries["status"], strict=True) if status == "ok"]
    later = [{**unit, "repeat": k} for k in range(1, run.parameters.repeats) for unit in valid]
    if later:
        tries = pd.concat([tries, sweep(later)], ignore_index=True)
    run.record(name, tries.drop(columns=["order", "cost"]))
    return tries


def valid_answers(tries: pd.DataFrame) -> pd.DataFrame:
    """One row for each table on which a variant never failed."""
    valid = without_failures(tries, ["dataset", "method"])
    if valid.empty:
        return pd.DataFrame(columns=["dataset", "method", "order", "size", "minimal"])
    return valid[valid["repeat"] == 0]


def variant_traces(tables: Tables, tries: pd.DataFrame) -> pd.DataFrame:
    """Like `traces`, with a variant's attributes taken in the order in which it gave them."""
    rows = []
    for answer in valid_answers(tries).itertuples():
        for step in steps_of(tables[answer.dataset], answer.order):
            rows.append({"dataset": answer.dataset, "method": answer.method, **step})
    return pd.DataFrame(rows)


def sizes_in_words(tables: Tables, tries: pd.DataFrame) -> list[str]:
    """A sentence for each variant: its number of attributes on each table, and the paper's."""
    sentences = []
    for name, answers in valid_answers(tries).groupby("method", sort=False):
        pairs = []
        for dataset, size in zip(answers["dataset"], answers["size"], strict=True):
            papers = rk.decomposition_reduct(tables[dataset], prune=False).attributes
            pairs.append(f"{size:.0f} against {len(papers)} on {dataset}")
        sentences.append(
            f"Attributes chosen by “{name}”, against the paper's method: {', '.join(pairs)}."
        )
    return sentences


def how_variants_fared(sizes: pd.DataFrame, tries: pd.DataFrame) -> list[str]:
    """A sentence for each variant."""
    if tries.empty:
        return []
    answers = valid_answers(tries)
    papers_sizes = sizes.set_index("dataset")[DECOMPOSITION]
    sentences = []
    for name in tries["method"].unique():
        own_sizes = answers[answers["method"] == name].set_index("dataset")["size"]
        extra = (own_sizes - papers_sizes).dropna()
        failed = len(sizes) - len(extra)
        if extra.empty:
            sentences.append(f"“{name}” failed on every table.")
            continue
        if len(sizes) == 1:
            sentences.append(
                f"“{name}” chooses {counted(int(own_sizes.iloc[0]), 'attribute')}, "
                f"and the paper's method {papers_sizes.iloc[0]}."
            )
            continue
        sentence = (
            f"“{name}” chooses fewer attributes than the paper's method on {(extra < 0).sum()} of "
            f"{counted(len(sizes), 'table')}, as many on {(extra == 0).sum()}, "
            f"and more on {(extra > 0).sum()}"
        )
        if failed:
            sentence += f"; it failed on {failed}"
        sentences.append(f"{sentence}.")
    return sentences
