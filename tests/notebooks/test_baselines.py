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

    value_counts = [len(set(codes) - {-1}) for codes in table.codes.T]

    def gap(column, a, b):
        known = [value for value in (a, b) if not np.isnan(value)]
        if not table.is_number[column]:
            return float(a != b) if len(known) == 2 else 1 - 1 / value_counts[column]
        if len(known) == 2:
            return abs(a - b)
        return max(known[0], 1 - known[0]) if known else 1

    def gaps(x, y):
        return np.array([gap(column, x[column], y[column]) for column in range(len(x))])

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


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        # Each row's mean gap to the other class, less its gap to the other row of its own class.
        (["u", None, "v", "w"], ((1 - 2 / 3) + 0 + 2 * (5 / 6 - 1)) / 4),
        (["u", None, "v", "v"], ((1 - 1 / 2) + 0 + 2 * (3 / 4 - 0)) / 4),
        ([0.5, None, 8.5, 10.5], ((0.9 - 1) + (0.9 - 1) + (0.8 - 0.2) + (1 - 0.2)) / 4),
        ([None, None, 0.5, 1.5], 0),
    ],
)
def test_relieff_counts_a_missing_cell_as_weka_does(cells, expected):
    frame = pd.DataFrame({"x": cells, "flat": "k", "y": list("ppqq")})
    table = rk.DecisionTable.from_frame(frame, keep=["x"])
    assert baselines.relief_weights(table, 10)[0] == pytest.approx(expected)


def test_relieff_ranks_a_strong_attribute_with_gaps_above_noise():
    rng = np.random.default_rng(0)
    labels = rng.integers(2, size=200)
    strong = np.where(rng.random(200) < 0.3, np.nan, labels + rng.normal(0, 0.1, 200))
    frame = pd.DataFrame(rng.random((200, 5))).add_prefix("noise").assign(strong=strong, y=labels)
    assert baselines.relieff(rk.DecisionTable.from_frame(frame), 1) == ["strong"]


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
