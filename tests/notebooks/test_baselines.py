"""The baselines against their definitions, in plain loops and scikit-learn's mutual information."""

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
    values = table.scaled
    labels = table.decision_codes

    def gaps(x, y):
        return np.where(np.isnan(x + y), 0, np.where(table.is_number, abs(x - y), x != y))

    weights = 0
    for i, x in enumerate(values):
        for label in set(labels):
            others = [gaps(x, y) for j, y in enumerate(values) if j != i and labels[j] == label]
            if not others:
                continue
            nearest = sorted(others, key=lambda gap: round(gap.sum(), 9))[:10]
            mean_gaps = np.mean(nearest, axis=0)
            if label == labels[i]:
                weights -= mean_gaps
            else:
                weights += mean_gaps * sum(labels == label) / sum(labels != labels[i])
    assert baselines.relief_weights(table, 10) == pytest.approx(weights / len(table))
    assert baselines.relieff(table, 3) == [table.attributes[j] for j in np.argsort(-weights)[:3]]


def test_mrmr(table):
    table = rk.discretize(table)
    chosen = []
    columns = dict(zip(table.attributes, table.codes.T, strict=True))

    def merit(name):
        shared = [mutual_info_score(columns[name], columns[other]) for other in chosen]
        return round(
            mutual_info_score(columns[name], table.decision_codes) - np.mean(shared or [0]), 9
        )

    for _ in range(5):
        chosen.append(max((name for name in columns if name not in chosen), key=merit))
    assert baselines.mrmr(table, 5) == chosen
    assert baselines.mrmr(table)[:5] == chosen
    assert sorted(baselines.mrmr(table)) == sorted(columns)


def test_fcbf(table):
    table = rk.discretize(table)
    kept = []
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
    assert baselines.fcbf(table) == ["good"]
    assert baselines.relieff(table) == ["good", "copy", "flat"]
    assert baselines.fcbf(table.select(["flat"])) == []
    assert baselines.mrmr(table.select([])) == []
