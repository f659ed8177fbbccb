"""Five models from the literature. They are our reconstructions, not their authors' formulas.

Name one by file, such as `relation: "models.py:gaussian"`. A *relation* gives the degree, from 0
to 1, to which two rows are alike. A *measure* turns that into a loss, which a reduct keeps low.

A `row_loss` is called for a few rows at a time, and returns a loss for each of them. It gets:

    related    a row of degrees for each of these rows, with a column for every row of the table
    own        the classes of these rows, as one column
    labels     the classes of all rows

`monotone=True` promises that adding an attribute never raises the loss.
"""

import numpy as np

import roughkit as rk


def gaussian(sigma: float = 0.2) -> rk.Pairwise:
    """Likeness falls with distance along a bell curve of width sigma."""

    def alike(x: np.ndarray, y: np.ndarray) -> np.ndarray:
        return np.exp(-((x - y) ** 2) / (2 * sigma**2))

    return rk.Pairwise(alike, combine="product")


@rk.row_loss(monotone=True)
def ordered_weights(related: np.ndarray, own: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """A weighted mean of the three greatest degrees to rows of other classes."""
    enemies = np.sort(related * (own != labels), axis=1)
    return enemies[:, -3:] @ [1 / 6, 2 / 6, 3 / 6]


@rk.row_loss(monotone=False)
def fuzzy_entropy(related: np.ndarray, own: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The surprise, in bits, at a row's own class among the rows that are like it."""
    friends = related * (own == labels)
    return -np.log2(friends.sum(axis=1) / related.sum(axis=1))


@rk.row_loss(monotone=False)
def nearest_neighbours(
    related: np.ndarray, own: np.ndarray, labels: np.ndarray, k: int = 5
) -> np.ndarray:
    """The share of other classes among the k most alike rows."""
    least_degree = np.sort(related, axis=1)[:, [-k - 1]]
    near = related >= least_degree  # the row itself, k more, and any ties
    enemies = near & (own != labels)
    return enemies.sum(axis=1) / (near.sum(axis=1) - 1)


@rk.subset_loss(monotone=False)
def nearest_centre(table: rk.DecisionTable, attributes: list[str]) -> float:
    """The share of rows that lie nearest to the mean of another class."""
    points = table.scaled[:, table.columns(attributes)]
    points = np.nan_to_num(points, nan=0.5)  # a missing cell lies in the middle of its range
    classes, labels = np.unique(table.decision_codes, return_inverse=True)
    centres = np.array([points[labels == label].mean(axis=0) for label in range(len(classes))])
    distances = ((points[:, None] - centres) ** 2).sum(axis=2)  # from each row to each centre
    return np.mean(distances.argmin(axis=1) != labels)
