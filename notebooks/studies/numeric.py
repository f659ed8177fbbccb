"""Three ways to select attributes from raw numbers: bins, neighbourhoods and fuzzy similarity."""

from collections.abc import Iterator
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

import roughkit as rk
from roughkit.experiments import Fold, Rows, cross_validate

ALL, FORWARD, SMALLEST = "all attributes", "forward selection", "smallest reduct"
CLOSE = 1  # points of accuracy


def models(radii: list[float]) -> list[dict[str, Any]]:
    neighbourhoods = [{"model": "neighbourhood", "radius": radius} for radius in sorted(set(radii))]
    return [{"model": "bins"}, *neighbourhoods, {"model": "fuzzy"}]


def reducts(
    dataset: str,
    table: rk.DecisionTable,
    model: str,
    radius: float = 0,
    *,
    binning: str,
    time_limit: float,
) -> Rows:
    """Forward selection and the exact search, on every row of a table."""
    found = _search(table, model, radius, binning, time_limit)
    return [
        _describe(search, reduct) | {"attributes": "; ".join(map(str, reduct.attributes))}
        for search, reduct in found.items()
    ]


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
    """One round of cross-validation: select on the training rows, then score nearest neighbours on the rest."""

    def score(fold: Fold) -> Iterator[dict[str, Any]]:
        if model == ALL:
            yield {
                "search": ALL,
                "size": len(table.attributes),
                "accuracy": fold.accuracy(fold.predict(None)),
            }
            return
        for search, reduct in _search(fold.raw_train, model, radius, binning, time_limit).items():
            yield _describe(search, reduct) | {"accuracy": fold.accuracy(fold.predict(reduct))}

    return cross_validate(score, table, dataset, folds=folds, repeat=repeat, seed=seed)


def _search(
    table: rk.DecisionTable, model: str, radius: float, binning: str, seconds: float
) -> dict[str, rk.Reduct]:
    relation = {
        "bins": None,
        "neighbourhood": rk.Neighbourhood(radius),
        "fuzzy": rk.FuzzySimilarity(),
    }[model]
    table = rk.prepare(table, binning) if model == "bins" else table
    return {
        FORWARD: rk.forward_reduct(table, relation=relation),
        SMALLEST: rk.optimal_reduct(table, relation=relation, time_limit=seconds),
    }


def _describe(search: str, reduct: rk.Reduct) -> dict[str, Any]:
    row = {
        "search": search,
        "size": len(reduct),
        "dependency": reduct.dependency,
        "proven": reduct.optimal,
    }
    return row | {"cacheable": search == FORWARD or reduct.optimal}  # a rerun may have more time


def at_radius(runs: pd.DataFrame, radius: float) -> pd.DataFrame:
    """The rows of every model, with neighbourhoods at this radius alone."""
    return runs[(runs["model"] != "neighbourhood") | (runs["radius"] == radius)]


def where_to_start(accuracy: pd.Series) -> float:
    """The smallest radius that comes close to the best accuracy, since a larger one needs more attributes."""
    return accuracy.index[accuracy >= accuracy.max() - CLOSE].min()


def proof(runs: pd.DataFrame) -> str:
    proven = runs.loc[runs["search"] == SMALLEST, "proven"].astype(bool)
    doubt = (
        ""
        if proven.all()
        else " The others ran out of time, and count with their best answer so far."
    )
    return (
        f"The exact search proved its answer in {proven.sum():,} of {len(proven):,} cases.{doubt}"
    )


def draw_regions(table: rk.DecisionTable, radius: float) -> Figure:
    """A table of two numeric attributes under each relation, with the reach of its most doubtful row."""
    frame = table.to_frame()
    points, classes = frame[list(table.attributes)].to_numpy(float), frame[table.decision]
    inside = rk.positive_region(table, relation=rk.Neighbourhood(radius))
    membership = rk.positive_region(table, relation=rk.FuzzySimilarity())
    figure, (crisp, fuzzy) = plt.subplots(1, 2, figsize=(9.5, 4), sharex=True, sharey=True)
    for k, name in enumerate(classes.unique()):
        rows, look = (classes == name).to_numpy(), {"marker": "os^"[k % 3], "edgecolors": f"C{k}"}
        crisp.scatter(*points[rows & inside].T, color=f"C{k}", label=name, **look)
        crisp.scatter(*points[rows & ~inside].T, color="none", **look)
        fuzzy.scatter(*points[rows].T, s=3 + 60 * membership[rows], color=(f"C{k}", 0.4), **look)
    centre, angles = points[membership.argmin()], np.linspace(0, 2 * np.pi, 101)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    diamond = circle / np.abs(circle).sum(axis=1, keepdims=True)
    crisp.plot(*(centre + radius * np.ptp(points, axis=0) * circle).T, color="black", linewidth=1)
    for similarity, dashes in [(0, "-"), (0.5, "--")]:
        fuzzy.plot(
            *(centre + (1 - similarity) * points.std(axis=0, ddof=1) * diamond).T,
            "k",
            ls=dashes,
            linewidth=1,
        )
    xlabel, ylabel = (f"{name} (cm)" for name in table.attributes)
    for ax, title in [(crisp, f"neighbourhoods of radius {radius:g}"), (fuzzy, "fuzzy similarity")]:
        ax.plot(*centre, "k+", markersize=12)
        ax.set(title=title, xlabel=xlabel, ylabel=ylabel)
    figure.legend(loc="outside upper center", ncols=3, frameon=False)
    return figure
