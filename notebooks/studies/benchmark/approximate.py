"""Approximate and fuzzy reducts: further cases for the race `reducts.against_peer`."""

from typing import Any

import pandas as pd

from roughkit.experiments import Run, say

from studies.benchmark.inputs import measurements_name
from studies.benchmark.races import ratio_span, show_ratios
from studies.benchmark.works import APPROXIMATE

CASES = [
    {"dataset": dataset, "works": [work]}
    for dataset in ["mushroom", "kr-vs-kp", "letter"]
    for work in APPROXIMATE
]


def fuzzy_cases(smallest_rows: int) -> list[dict[str, Any]]:
    datasets = ["wdbc", "sonar", measurements_name(smallest_rows)]
    return [{"dataset": dataset, "works": ["fuzzy"]} for dataset in datasets]


def show(run: Run, races: pd.DataFrame) -> None:
    say(f"Approximate reducts are {ratio_span(races)} times as fast as the rival's.")
    show_ratios(run, "noisy_ratios", races, folded="Each table, measure and ε")
