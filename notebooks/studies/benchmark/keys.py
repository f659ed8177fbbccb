"""Listing every reduct: a race with HPIValid, which lists the minimal keys of a database table.

A key is a set of columns on which no two rows agree. So when each row is a class of its own, the
reducts are the minimal keys.
"""

from typing import Any

import numpy as np
import pandas as pd

import roughkit as rk
from roughkit.experiments import Rows, timed

from studies.benchmark.peers import peer
from studies.benchmark.races import Side, race_row
from studies.benchmark.timing import LEAST_SECONDS, require, rounds

CASES = [{"dataset": "dermatology"}, {"dataset": "ionosphere"}]


def against_hpivalid(dataset: str, repeats: int, peer_python: str) -> Rows:
    """Both sides start from a frame of the distinct rows. Size counts the reducts."""
    codes = pd.DataFrame(rk.datasets.load(dataset).dropna().codes).drop_duplicates()
    our_frame = codes.assign(row=np.arange(len(codes)).astype(str))
    their_frame = codes.assign(unused=0)  # `peer` takes the last column for the decision

    def every_reduct() -> list[tuple[Any, ...]]:
        table = rk.DecisionTable.from_frame(our_frame, numeric=())
        return list(rk.all_reducts(table))

    every_reduct()  # compiles the kernels
    rows = []
    with peer(peer_python, "desbordante", their_frame) as ask:
        for repeat in rounds(repeats):
            answer = ask()
            keys = [tuple(columns) for columns in answer.columns]
            seconds, reducts = timed(every_reduct, LEAST_SECONDS)
            require(sorted(reducts) == sorted(keys), "the two lists of reducts differ")
            ours = Side(seconds, len(reducts))
            theirs = Side(answer.seconds, len(keys))
            rows.append(race_row("keys", repeat, ours, theirs))
    return rows
