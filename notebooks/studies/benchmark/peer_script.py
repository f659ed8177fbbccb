"""Times the rival libraries. It runs in their own environment, so it imports nothing of ours.

Each line of input is a request in JSON: a `library`, its `options`, and an .npz `file` with the
attributes `x` and the classes `y`. Each line of output is the `seconds` and the chosen `columns`.
"""

import json
import statistics
import sys
import time
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

LEAST_SECONDS = 0.2  # a quick call is repeated for this long, as ours is


def scikit_rough(
    x: np.ndarray, y: np.ndarray, measure: str = "gini", epsilon: float = 0.0
) -> Iterable[int]:
    """The columns of one greedy reduct."""
    from skrough.algorithms.reducts import get_approx_reduct_greedy_heuristic
    from skrough.disorder_measures import entropy, gini_impurity

    disorder = {"gini": gini_impurity, "entropy": entropy}[measure]
    reducts = get_approx_reduct_greedy_heuristic(x, y, disorder, epsilon=float(epsilon), seed=0)
    return reducts[0].attrs


def fuzzy_rough_learn(x: np.ndarray, y: np.ndarray) -> Iterable[int]:
    """The columns of one fuzzy reduct."""
    from frlearn.feature_preprocessors import FRFS

    # The weights 1, 0, 0, ... take the strict minimum, as we do.
    selector = FRFS(owa_weights=lambda count: np.eye(1, count)[0])
    return np.flatnonzero(selector(x, y).selection)


def hpivalid(x: np.ndarray, _: np.ndarray) -> Iterable[Any]:
    """The minimal keys, as the library's own objects. Turning them into numbers is not timed."""
    import desbordante
    import pandas as pd

    search = desbordante.ucc.algorithms.HPIValid()
    search.load_data(table=pd.DataFrame(x))
    search.execute()
    return search.get_uccs()


PEERS: dict[str, Callable[..., Iterable[Any]]] = {
    "skrough": scikit_rough,
    "frlearn": fuzzy_rough_learn,
    "desbordante": hpivalid,
}


def answer(library: str, file: str, options: dict[str, Any]) -> dict[str, Any]:
    """The median time of the library on the file's data, and what it found."""
    with np.load(file) as data:
        x = data["x"]
        y = data["y"]
    peer = PEERS[library]
    seconds: list[float] = []
    while sum(seconds) < LEAST_SECONDS:
        # Copies, in case the library changes its input.
        new_x = x.copy()
        new_y = y.copy()
        began = time.perf_counter()
        found = peer(new_x, new_y, **options)
        seconds.append(time.perf_counter() - began)
    if peer is hpivalid:
        columns = [key.indices for key in found]
    else:
        columns = [int(column) for column in found]
    return {"seconds": statistics.median(seconds), "columns": columns}


if __name__ == "__main__":
    for line in sys.stdin:
        print(json.dumps(answer(**json.loads(line))), flush=True)
