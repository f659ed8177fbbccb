"""Matching rows against rules."""

import numpy as np

from . import kernel


@kernel
def vote(
    tests: np.ndarray, starts: np.ndarray, counts: np.ndarray, certain: np.ndarray, cells: np.ndarray
) -> np.ndarray:
    """Per row, the summed class counts of the rules that fit it best; zero if it meets no condition of any.

    Rule r tests the (attribute, code) pairs tests[starts[r]:starts[r + 1]]. A full match of a certain rule ranks
    first, then any other full match, then the share of conditions met.
    """
    votes = np.zeros((len(cells), counts.shape[1]))
    for i in range(len(cells)):
        best = 1e-9
        for r in range(len(counts)):
            met, length = 0, starts[r + 1] - starts[r]
            for k in range(starts[r], starts[r + 1]):
                met += cells[i, tests[k, 0]] == tests[k, 1]
            rank = 1.0 + certain[r] if met == length else met / length
            if rank >= best:
                for j in range(counts.shape[1]):
                    votes[i, j] = counts[r, j] + (votes[i, j] if rank == best else 0.0)
                best = rank
    return votes
