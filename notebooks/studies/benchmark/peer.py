"""Times the peers. It runs as a script in their own environment, so it imports nothing of ours.

Each line on standard input is a request in JSON, naming an .npz file of data; each line of output is a timed answer.
"""

import json
import statistics
import sys
import time
from typing import Any

import numpy as np


def scikit_rough(x: np.ndarray, y: np.ndarray, measure: str = "gini", epsilon: float = 0.0) -> Any:
    from skrough.algorithms.reducts import get_approx_reduct_greedy_heuristic
    from skrough.disorder_measures import entropy, gini_impurity

    disorder = {"gini": gini_impurity, "entropy": entropy}[measure]
    return get_approx_reduct_greedy_heuristic(x, y, disorder, epsilon=float(epsilon), seed=0)[
        0
    ].attrs


def fuzzy_rough_learn(x: np.ndarray, y: np.ndarray) -> Any:
    from frlearn.feature_preprocessors import FRFS

    # These weights take the strict minimum, as we do.
    return np.flatnonzero(FRFS(owa_weights=lambda k: np.eye(1, k)[0])(x, y).selection)


def hpivalid(x: np.ndarray, _: np.ndarray) -> Any:
    """The minimal keys, as the library's own objects. Turning them into numbers is not timed."""
    import desbordante
    import pandas as pd

    search = desbordante.ucc.algorithms.HPIValid()
    search.load_data(table=pd.DataFrame(x))
    search.execute()
    return search.get_uccs()


PEERS: dict[str, Any] = {
    "skrough": scikit_rough,
    "frlearn": fuzzy_rough_learn,
    "desbordante": hpivalid,
}

if __name__ == "__main__":
    for line in sys.stdin:
        request = json.loads(line)
        with np.load(request.pop("file")) as data:
            x, y = data["x"], data["y"]
        peer = PEERS[request.pop("library", "skrough")]
        seconds: list[float] = []
        while sum(seconds) < 0.2:
            fresh = x.copy(), y.copy()
            began = time.perf_counter()
            found = peer(*fresh, **request)
            seconds.append(time.perf_counter() - began)
        columns = [key.indices for key in found] if peer is hpivalid else list(map(int, found))
        print(json.dumps({"seconds": statistics.median(seconds), "columns": columns}), flush=True)
