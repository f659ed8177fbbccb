"""Random tables of any size, whose decision depends on six attributes alone."""

import pandas as pd

from roughkit.experiments import rng_for

DECIDING = 6  # the first so many attributes decide the class, and all others are redundant
VALUES = 4  # of each attribute


def synthetic(rows: int, attributes: int, seed: int, missing: float = 0) -> pd.DataFrame:
    """Uniform attributes a0, a1, ..., and the class (a0 + a1·a2 + a3 + a4·a5) mod 3.

    Each attribute's cell is then made missing with the probability `missing`.
    """
    rng = rng_for(seed, "synthetic", rows, attributes)
    a = rng.integers(0, VALUES, (attributes, rows))
    frame = pd.DataFrame(a.T, columns=[f"a{j}" for j in range(attributes)], copy=False)
    if missing:
        frame = frame.mask(rng.random(frame.shape) < missing)
    frame["class"] = (a[0] + a[1] * a[2] + a[3] + a[4] * a[5]) % 3
    return frame
