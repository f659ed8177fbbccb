"""The steps of `compare`: every method on every case, beside the optimum for the same goal.

A *case* is a table, a value of α and a draw of test costs. A method's *goal* is what its
attributes must keep, and the *optimum* is the least cost of any attributes that keep it. Each
`run` is a `Run` with the parameters of compare.ipynb.
"""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING

import pandas as pd

from roughkit.experiments import Method, Rows, excess, grid, resolve_methods

from studies.compare.goals import describe, exact_search
from studies.compare.units import optimum, trial
from studies.trials import run_trials

if TYPE_CHECKING:  # workers import this file, and start faster without `Run`
    from roughkit.experiments import Run

CASE_KEY = ["dataset", "alpha", "draw"]


def checked_methods(run: Run) -> list[Method]:
    """The entries of `methods`. What only `evaluate` can do is refused."""
    methods = resolve_methods(run.parameters.methods)
    for method in methods:
        if method.grid:
            raise ValueError(
                f"{method.label}: compare tunes nothing; "
                "give its grid to evaluate, or list each value"
            )
        if method.size:
            raise ValueError(
                f"{method.label}: compare judges whole answers; give its size to evaluate"
            )
    _warn_of_unbinned_numbers(run, methods)
    return methods


def _warn_of_unbinned_numbers(run: Run, methods: Sequence[Method]) -> None:
    """Warn if a method, or the tree that gives accuracy, would take numbers for categories."""
    binning = run.parameters.binning
    misled = []
    for method in methods:
        unbinned = method.binning == "none" or (method.binning is None and binning == "none")
        if unbinned and not method.takes_numbers:
            misled.append(method.label)

    effects = []
    if misled:
        effects.append(f"{', '.join(misled)} can distinguish rows by almost any measurement")
    if run.parameters.folds and binning == "none":
        effects.append("a tree's accuracy would be meaningless, so it is left out")
    numeric = [name for name, table in run.tables.items() if table.numeric]
    if numeric and effects:
        cause = f"with binning none, each number of {', '.join(numeric)} is a category of its own"
        warnings.warn(f"{cause}: {', and '.join(effects)}", stacklevel=3)


def make_cases(run: Run) -> Rows:
    """A case for each table, α and draw. A table that came with costs gets no `cost_range`."""
    alphas = run.parameters.alphas
    draws = range(run.parameters.repeats)
    cases = []
    for name, table in run.tables.items():
        cost_range = None if name in run.priced else run.parameters.cost_range
        cases += grid({name: table}, alpha=alphas, draw=draws, cost_range=[cost_range])
    return cases


def find_optima(run: Run, cases: Rows, methods: Sequence[Method]) -> pd.DataFrame:
    """For each case and method: its `goal` in words, the `optimum`, and whether that is proven.

    Methods with equal goals share one exact search.
    """
    searches: list[Method] = []
    goal_numbers = []  # for each method, the place of its search in `searches`
    for method in methods:
        search = exact_search(method)
        if search not in searches:
            searches.append(search)
        goal_numbers.append(searches.index(search))

    units = []
    for case in cases:
        for number, search in enumerate(searches):
            units.append({**case, "goal": number, "code": search})
    by_goal = run.sweep(
        optimum,
        units,
        record=False,
        binning=run.parameters.binning,
        time_limit=run.parameters.time_limit,
        seed=run.parameters.seed,
        distribution=run.parameters.cost_distribution,
    )

    goals = pd.DataFrame({"method": [method.label for method in methods], "goal": goal_numbers})
    optima = goals.merge(by_goal, on="goal")
    words = {number: describe(search) for number, search in enumerate(searches)}
    return optima.assign(goal=optima["goal"].map(words))


def try_methods(run: Run, cases: Rows, methods: Sequence[Method]) -> pd.DataFrame:
    """A row for each case and method, with the answer and the kit's check of it."""
    return run_trials(
        run,
        trial,
        cases,
        methods,
        folds=run.parameters.folds,
        seed=run.parameters.seed,
        distribution=run.parameters.cost_distribution,
    )


def beside_optima(answers: pd.DataFrame, optima: pd.DataFrame) -> pd.DataFrame:
    """Add its optimum to each answer and, if it is valid, its `excess` over that in per cent."""
    runs = answers.merge(optima, on=[*CASE_KEY, "method"])
    valid = runs[runs["status"] == "ok"]
    excesses = map(excess, valid["cost"], valid["optimum"])
    return runs.assign(excess=pd.Series(excesses, index=valid.index, dtype=float))
