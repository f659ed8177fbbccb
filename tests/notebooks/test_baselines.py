"""The baselines against their definitions, written out with plain loops and scikit-learn's mutual information."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import mutual_info_score, normalized_mutual_info_score

import roughkit as rk

import baselines


@pytest.fixture(params=["hepatitis", "glass"])  # categories, numbers and gaps; small classes
def table(request):
    return rk.datasets.load(request.param).take(slice(0, None, 3))


def test_relieff(table):
    values, numbers, labels = table.scaled, table.is_number, table.decision_codes

    def gaps(x, y):
        return np.where(np.isnan(x + y), 0, np.where(numbers, abs(x - y), x != y))

    weights = 0
    for i, x in enumerate(values):
        for label in set(labels):
            others = [gaps(x, y) for j, y in enumerate(values) if j != i and labels[j] == label]
            nearest = np.mean(
                sorted(others, key=lambda gap: round(gap.sum(), 9))[:10] or [0], axis=0
            )
            weights += (
                -nearest
                if label == labels[i]
                else nearest * sum(labels == label) / sum(labels != labels[i])
            )
    assert baselines.relief_weights(table, 10) == pytest.approx(weights / len(table))
    assert baselines.relieff(table, 3) == [table.attributes[j] for j in np.argsort(-weights)[:3]]


def test_mrmr(table):
    table, chosen = rk.discretize(table), []
    columns = dict(zip(table.attributes, table.codes.T, strict=True))

    def merit(name):
        shared = [mutual_info_score(columns[name], columns[other]) for other in chosen]
        return round(
            mutual_info_score(columns[name], table.decision_codes) - np.mean(shared or [0]), 9
        )

    for _ in range(5):
        chosen.append(max((name for name in columns if name not in chosen), key=merit))
    assert baselines.mrmr(table, 5) == chosen == baselines.mrmr(table)[:5]
    assert sorted(baselines.mrmr(table)) == sorted(columns)


def test_fcbf(table):
    table, kept = rk.discretize(table), []
    columns = dict(zip(table.attributes, table.codes.T, strict=True))
    relevance = {
        name: normalized_mutual_info_score(x, table.decision_codes) for name, x in columns.items()
    }
    for name in sorted(filter(relevance.get, columns), key=lambda name: -relevance[name]):
        if all(
            normalized_mutual_info_score(columns[name], columns[other]) < relevance[name]
            for other in kept
        ):
            kept.append(name)
    assert baselines.fcbf(table) == kept


def test_constant_columns_and_copies():
    frame = pd.DataFrame(
        {"flat": "k", "good": list("aabb"), "copy": list("aabb"), "y": list("ppqq")}
    )
    table = rk.DecisionTable.from_frame(frame)
    assert baselines.fcbf(table) == ["good"] and baselines.relieff(table) == [
        "good",
        "copy",
        "flat",
    ]
    assert baselines.fcbf(table.select(["flat"])) == [] == baselines.mrmr(table.select([]))
