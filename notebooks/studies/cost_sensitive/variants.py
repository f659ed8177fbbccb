"""A reader's variants of Algorithm 3. `studies/variants.py` explains the words.

`tries` has a row for each case, α and variant (`algorithm`), as `attempt` gives it, with the
`excess` of its cost. A variant that fails in a setting is left out of that setting's figures, and
is not run there again. Without variants, each frame is empty.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import pandas as pd

import roughkit as rk
from roughkit.experiments import Method, Rows, excess, rng_for

from studies.cost_sensitive.experiment import WEIGHTED, Pricing, cases, settings
from studies.cost_sensitive.summaries import above_zero, optima
from studies.cost_sensitive.verdicts import PUBLISHED
from studies.variants import as_methods, attempt, show_failures, with_listing, without_failures

if TYPE_CHECKING:  # workers import this file, and start faster without `Run`
    from roughkit.experiments import Run

SETTING = ["dataset", "binning"]
CASE = [*SETTING, "draw"]
CHECKED_ALPHA = 0.5
# A change to the score often shows only for one θ alone, since the cheapest of all stays the same.
CHECKED_THETAS = [0, -0.5, -1, -2]

Listing = Callable[..., Sequence[Hashable]]


def agreement(listing: Listing) -> dict[str, bool]:
    """For each of the paper's tables, whether the listing chooses as the kit does, in its order."""
    tables = {name: rk.datasets.load(name) for name in PUBLISHED}
    pricing = Pricing(own=(), seed=0, cost_range=[10, 100])
    relation = rk.VariablePrecisionTolerance(CHECKED_ALPHA)
    calls: Rows = [{}]
    if _takes_thetas(listing):
        calls += [{"thetas": [theta]} for theta in CHECKED_THETAS]

    def agrees(table: rk.DecisionTable, **options: Any) -> bool:
        kits = rk.cost_sensitive_reduct(table, relation=relation, **options)
        return tuple(listing(table, relation, **options)) == kits.attributes

    return {
        case["dataset"]: all(agrees(case["table"], **options) for options in calls)
        for case in cases(settings(tables, ["quantile"]), 1, pricing)
    }


def checked_variants(run: Run, listing: Listing) -> list[Method]:
    """Check the listing against the kit, and return the run's variants."""
    entries = with_listing(run.parameters.variants, listing, agreement(listing))
    variants = []
    for variant in as_methods(entries):
        if "thetas" in variant.options:
            variants.append(variant)
        else:
            variants.append(_with_thetas(variant, run.parameters.thetas))
    return variants


def _takes_thetas(function: object) -> bool:
    if callable(function):
        return "thetas" in inspect.signature(function).parameters
    return function == "cost_sensitive"


def _with_thetas(variant: Method, thetas: Sequence[float]) -> Method:
    """The variant with these exponents, if it takes any."""
    if not _takes_thetas(variant.function):
        return variant
    return replace(variant, options=variant.options | {"thetas": list(thetas)})


def variant_grid(
    table: rk.DecisionTable,
    dataset: str,
    draw: int,
    code: Method,
    alphas: Sequence[float],
    time_limit: float,
    seed: int,
    **labels: object,
) -> Rows:
    """A row for the variant at each α, up to its first failure."""
    rows = []
    for alpha in alphas:
        under_alpha = replace(code, relation=rk.VariablePrecisionTolerance(alpha))
        rng = rng_for(seed, "method", dataset, alpha, draw)
        row = attempt(under_alpha, table, rng, time_limit)
        del row["order"]
        rows.append({"alpha": alpha, **row})
        if row["status"] != "ok":
            break
    return rows


def _sweep(run: Run, units: Rows, timed: bool = False) -> pd.DataFrame:
    limits = {"time_limit": run.parameters.time_limit, "seed": run.parameters.seed}
    return run.sweep(variant_grid, units, timed=timed, record=False, **limits)


def _units(cases: Rows, variants: Sequence[Method]) -> Rows:
    return [{**case, "algorithm": each.label, "code": each} for case in cases for each in variants]


def _valid_units(cases: Rows, variants: Sequence[Method], tries: pd.DataFrame) -> Rows:
    """The units of each variant in the settings where it has not failed."""
    if tries.empty:
        return []
    keys = [*SETTING, "algorithm"]
    passed = set(valid(tries)[keys].itertuples(index=False, name=None))
    return [unit for unit in _units(cases, variants) if tuple(unit[key] for key in keys) in passed]


def valid(tries: pd.DataFrame) -> pd.DataFrame:
    """The rows of each variant in the settings where it never failed."""
    return without_failures(tries, [*SETTING, "algorithm"])


def show_failed(run: Run, name: str, tries: pd.DataFrame) -> None:
    """A table of the tries that `valid` drops a variant for, if there are any."""
    show_failures(run, name, tries.rename(columns={"algorithm": "method"}))


def try_variants(
    run: Run, cases: Rows, variants: Sequence[Method], runs: pd.DataFrame
) -> pd.DataFrame:
    """The `tries`. `runs`, from `cost_grid`, has the least costs and the settings' names."""
    if not variants:
        return pd.DataFrame()
    units = [{**unit, "alphas": run.parameters.alphas} for unit in _units(cases, variants)]
    cheapest = optima(runs)
    # The bound that the paper's algorithms are measured against. Once proven, it is the cost.
    least = cheapest["cost"] / (1 + cheapest["excess"] / 100)
    bounds = cheapest[[*CASE, "alpha", "numbers", "setting"]].assign(least=least)
    tries = _sweep(run, units).merge(bounds, on=[*CASE, "alpha"])
    tries["excess"] = list(map(excess, tries["cost"], tries.pop("least")))
    run.record("variants", tries.drop(columns=["numbers", "setting"]))
    return tries.assign(proven=False)


def variant_thetas(
    run: Run, cases: Rows, variants: Sequence[Method], tries: pd.DataFrame
) -> pd.DataFrame:
    """Like `theta_grid`: each variant's mean `cost` in each case when it tries one `theta` alone.

    A variant that takes no `thetas` has its usual cost at each of them.
    """
    if valid(tries).empty:
        return pd.DataFrame()
    usual = above_zero(valid(tries))
    alphas = sorted(set(usual["alpha"]))
    thetas = run.parameters.thetas
    tuned = [variant for variant in variants if _takes_thetas(variant.function)]
    untuned = usual[~usual["algorithm"].isin([variant.label for variant in tuned])]
    frames = [untuned.assign(theta=theta) for theta in thetas if len(untuned)]

    units = []
    for unit in _valid_units(cases, tuned, tries):
        for theta in thetas:
            code = _with_thetas(unit["code"], [theta])
            units.append({**unit, "theta": theta, "code": code, "alphas": alphas})
    if units:
        frames.append(_sweep(run, units))
    by_theta = pd.concat(frames, ignore_index=True)
    show_failed(run, "variant_theta_failures", by_theta)
    by_theta = valid(by_theta)
    means = by_theta.groupby([*CASE, "algorithm", "theta"], sort=False)["cost"].mean().reset_index()
    run.record("variant_thetas", means)
    return means


def variant_times(
    run: Run, rounds: Rows, variants: Sequence[Method], tries: pd.DataFrame
) -> pd.DataFrame:
    """Like `timing_round`: each variant's `seconds` in each of the `rounds`."""
    units = [{**unit, "alphas": [unit["alpha"]]} for unit in _valid_units(rounds, variants, tries)]
    if not units:
        return pd.DataFrame()
    times = _sweep(run, units, timed=True)
    run.record("variant_times", times)
    show_failed(run, "variant_time_failures", times)
    return valid(times)


def how_variants_fared(runs: pd.DataFrame, tries: pd.DataFrame) -> list[str]:
    """A sentence for each variant, beside Algorithm 3 in the same settings."""
    if tries.empty:
        return []
    papers = above_zero(runs[runs["algorithm"] == WEIGHTED])
    sentences = []
    for name, own_tries in tries.groupby("algorithm", sort=False):
        own = above_zero(valid(own_tries))
        if own.empty:
            sentences.append(f"“{name}” failed in every setting.")
            continue
        papers_excess = papers.loc[papers["setting"].isin(own["setting"]), "excess"].mean()
        sentence = (
            f"“{name}” pays {own['excess'].mean():.1f}% more than the cheapest reduct, "
            f"against {papers_excess:.1f}% for Algorithm 3"
        )
        failed = papers["setting"].nunique() - own["setting"].nunique()
        if failed:
            sentence += f"; it failed in {failed} of {papers['setting'].nunique()} settings"
        sentences.append(f"{sentence}.")
    return sentences
