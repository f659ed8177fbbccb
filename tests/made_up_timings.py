"""Timings with a known truth, for testing the verdicts that rest on a clock."""

import numpy as np
import pandas as pd

from roughkit.experiments import in_rounds


def timings(units, seconds, rounds=15, noise=0.02, seed=0):
    """Rounds in which each unit truly takes `seconds(**unit)`.

    The machine's speed changes up to threefold between rounds, and each timing has its own noise.
    """
    rng = np.random.default_rng(seed)
    slowness = rng.uniform(1, 3, rounds)
    times = pd.DataFrame(in_rounds(units, rounds))
    true_seconds = np.array([seconds(**unit) for unit in units] * rounds)
    error = rng.lognormal(0, noise, len(times))
    return times.assign(seconds=true_seconds * slowness[times["repeat"]] * error)
