"""The units of the numeric notebook.

A *model* says which rows are alike: "bins", "neighbourhood" (with a radius) or "fuzzy". Under each,
two *searches* find a reduct: FORWARD and SMALLEST. For comparison, ALL keeps every attribute. It
stands in a row both as the model and as the search.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import pandas as pd

import roughkit as rk
from roughkit.experiments import Fold, Rows, cross_validate

ALL = "all attributes"
FORWARD = "forward selection"
SMALLEST = "smallest reduct"
LABELS = {FORWARD: FORWARD, SMALLEST: "smallest reduct, by exact search", ALL: ALL}
CLOSE = 1  # points of accuracy


def models(radii: Iterable[float]) -> list[dict[str, Any]]:
    """The three models as a unit's arguments, with neighbourhoods at each radius."""
    neighbourhoods = [{"model": "neighbourhood", "radius": radius} for radius in sorted(set(radii))]
    return [{"model": "bins"}, *neighbourhoods, {"model": "fuzzy"}]


def under_each(
    models: Sequence[Mapping[str, Any]], units: Sequence[Mapping[str, Any]]
) -> list[dict[str, Any]]:
    """Each unit once for each model."""
    return [{**unit, **model} for unit in units for model in models]


def reducts(
    dataset: str,
    table: rk.DecisionTable,
    model: str,
    radius: float = 0,
    *,
    binning: str,
    time_limit: float,
) -> Rows:
    """Both searches, on every row of a table."""
    rows = []
    for search, reduct in _search(table, model, radius, binning, time_limit).items():
        attributes = "; ".join(map(str, reduct.attributes))
        rows.append(_row(search, reduct) | {"attributes": attributes})
    return rows


def held_out(
    dataset: str,
    table: rk.DecisionTable,
    repeat: int,
    model: str,
    radius: float = 0,
    *,
    folds: int,
    binning: str,
    time_limit: float,
    seed: int,
) -> Rows:
    """One round of cross-validation.

    Attributes are selected on the training rows. Nearest neighbours then classify the test rows.
    """

    def score_all(fold: Fold) -> Iterator[dict[str, Any]]:
        accuracy = fold.accuracy(fold.predict(None))
        yield {"search": ALL, "size": len(table.attributes), "accuracy": accuracy}

    def score_reducts(fold: Fold) -> Iterator[dict[str, Any]]:
        for search, reduct in _search(fold.raw_train, model, radius, binning, time_limit).items():
            accuracy = fold.accuracy(fold.predict(reduct))
            yield _row(search, reduct) | {"accuracy": accuracy}

    score = score_all if model == ALL else score_reducts
    return cross_validate(score, table, dataset, folds=folds, repeat=repeat, seed=seed)


def _search(
    table: rk.DecisionTable, model: str, radius: float, binning: str, time_limit: float
) -> dict[str, rk.Reduct]:
    """The reduct of each search under one model."""
    relations: dict[str, rk.Relation] = {
        "bins": rk.Tolerance(),
        "neighbourhood": rk.Neighbourhood(radius),
        "fuzzy": rk.FuzzySimilarity(),
    }
    relation = relations[model]
    if model == "bins":
        table = rk.prepare(table, binning)
    return {
        FORWARD: rk.forward_reduct(table, relation=relation),
        SMALLEST: rk.optimal_reduct(table, relation=relation, time_limit=time_limit),
    }


def _row(search: str, reduct: rk.Reduct) -> dict[str, Any]:
    timed_out = search == SMALLEST and not reduct.optimal
    return {
        "search": search,
        "size": len(reduct),
        "dependency": reduct.dependency,
        "proven": reduct.optimal,
        "cacheable": not timed_out,  # a rerun may reach the proof
    }


def means_of_smallest(folded: pd.DataFrame) -> pd.DataFrame:
    """The smallest reduct's mean size and accuracy, with a row for each radius in rising order."""
    smallest = folded[(folded["model"] == "neighbourhood") & (folded["search"] == SMALLEST)]
    return smallest.groupby("radius")[["size", "accuracy"]].mean()


def at_radius(folded: pd.DataFrame, radius: float) -> pd.DataFrame:
    """The rows of the three models, with neighbourhoods at this radius alone."""
    needs_no_radius = folded["model"].isin(["bins", "fuzzy"])
    return folded[needs_no_radius | (folded["radius"] == radius)]


def where_to_start(accuracy: pd.Series) -> float:
    """The smallest radius that comes close to the best accuracy. It needs the fewest attributes."""
    close_to_best = accuracy >= accuracy.max() - CLOSE
    return accuracy.index[close_to_best].min()
