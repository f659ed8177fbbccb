"""The textbook names, on Pawlak's six patients and against the literal definitions."""

import pickle
from fractions import Fraction

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from literal import ALPHAS, Literal, tables

import roughkit as rk

PATIENTS = pd.DataFrame(
    {
        "headache": ["no", "yes", "yes", "no", "yes", "no"],
        "pain": ["yes", "no", "yes", "yes", "no", "yes"],
        "temperature": ["high", "high", "very high", "normal", "high", "very high"],
        "flu": ["yes", "yes", "yes", "no", "no", "yes"],
    },
    index=["p1", "p2", "p3", "p4", "p5", "p6"],
)
FLU = rk.DecisionTable.from_frame(PATIENTS)
subsets = st.sets(st.integers(0, 5))


def test_pawlaks_patients():
    assert rk.blocks(FLU, ["headache", "pain"]) == [{"p1", "p4", "p6"}, {"p2", "p5"}, {"p3"}]
    found = rk.approximate(FLU, "yes")
    assert (found.lower, found.boundary, found.negative) == (
        {"p1", "p3", "p6"},
        {"p2", "p5"},
        {"p4"},
    )
    assert found.upper == found.lower | found.boundary
    assert found.accuracy == 3 / 5
    assert rk.approximate(FLU, ["p1", "p2", "p3", "p6"]) == found
    assert rk.approximate(FLU, "no").accuracy == 1 / 3
    matrix = rk.discernibility_matrix(FLU)
    assert matrix.loc["p1"].tolist() == [
        set(),
        set(),
        set(),
        {"temperature"},
        {"headache", "pain"},
        set(),
    ]
    assert rk.significance(FLU).to_dict() == pytest.approx(
        {"headache": 0, "pain": 0, "temperature": 1 / 2}
    )


def test_results_read_in_the_tables_order():
    table = rk.DecisionTable.from_frame(PATIENTS[::-1])
    assert repr(rk.blocks(table, "pain")) == "[{'p6', 'p4', 'p3', 'p1'}, {'p5', 'p2'}]"
    assert repr(rk.approximate(table, "no")).splitlines()[:2] == [
        "lower:    {'p4'}",
        "upper:    {'p5', 'p4', 'p2'}",
    ]
    assert "{headache, pain, temperature}" in rk.discernibility_matrix(table).to_html()
    assert repr(pickle.loads(pickle.dumps(rk.blocks(table, "pain")))) == repr(
        rk.blocks(table, "pain")
    )


@given(tables(), subsets, st.sets(st.integers(0, 11)), st.sampled_from([None, *ALPHAS]), st.data())
def test_regions_follow_their_definition(table, subset, target, precision, data):
    slow, labels = Literal(table, precision or 0), table.index.tolist()
    subset, target = [a for a in slow.all if a in subset], {x for x in target if x < slow.n}
    alpha, beta = data.draw(
        st.sampled_from([(1, 0), (Fraction(2, 3), Fraction(1, 3)), (Fraction(1, 2), 0)])
    )
    relation = None if precision is None else rk.VariablePrecisionTolerance(precision)
    blocks = [list(slow.members(x, subset)) for x in range(slow.n)]
    share = {
        labels[x]: Fraction(len(target.intersection(block)), len(block))
        for x, block in enumerate(blocks)
    }
    names, wanted = slow.named(subset), [labels[x] for x in target]
    found = rk.approximate(
        table, wanted, names, relation=relation, alpha=float(alpha), beta=float(beta)
    )
    assert found.lower == {x for x in labels if share[x] >= alpha}
    assert found.negative == {x for x in labels if share[x] <= beta} == set(labels) - found.upper
    assert found.boundary == {x for x in labels if beta < share[x] < alpha}
    assert rk.blocks(table, names) == [{labels[x] for x in block} for block in slow.blocks(subset)]


@given(tables(), subsets)
def test_the_matrix_and_significance_follow_their_definitions(table, subset):
    slow, matrix = Literal(table), rk.discernibility_matrix(table)
    for x in range(slow.n):
        for y in range(slow.n):
            apart = [
                a
                for a in slow.all
                if y not in slow.members(x, [a]) and slow.labels[x] != slow.labels[y]
            ]
            assert matrix.iloc[x, y] == set(slow.named(apart))
    subset = [a for a in slow.all if a in subset]
    falls = [
        sum(slow.positive(subset)) - sum(slow.positive([b for b in subset if b != a]))
        for a in subset
    ]
    assert (slow.n * rk.significance(table, slow.named(subset))).tolist() == pytest.approx(falls)


def test_significance_by_another_measure():
    rise = rk.loss(FLU, ["headache", "pain"], measure="entropy") - rk.loss(FLU, measure="entropy")
    assert rk.significance(FLU, measure="entropy")["temperature"] == pytest.approx(rise)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rk.blocks(PATIENTS), "use DecisionTable.from_frame"),
        (
            lambda: rk.blocks(rk.DecisionTable.from_frame(PATIENTS.rename({"p2": "p1"}))),
            "more than one row .* 'p1'",
        ),
        (lambda: rk.approximate(FLU, "Yes"), "did you mean 'yes'"),
        (lambda: rk.approximate(FLU, {1}), "no row has the label 1; the labels are 'p1'"),
        (lambda: rk.approximate(FLU, PATIENTS["flu"] == "yes"), "for a mask"),
        (
            lambda: rk.approximate(FLU, "yes", alpha=0.5, beta=0.5),
            "alpha must be greater than beta",
        ),
        (
            lambda: rk.approximate(rk.datasets.load("iris"), [0], relation=rk.FuzzySimilarity()),
            "fuzzy relation",
        ),
        (lambda: rk.discernibility_matrix(rk.datasets.load("car")), "at most 200 rows"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize(
    "relation",
    [
        rk.Tolerance(),
        rk.VariablePrecisionTolerance(0.7),
        rk.Neighbourhood(0.3),
        rk.Neighbourhood(0, 1),
    ],
    ids=repr,
)
@pytest.mark.parametrize("columns", [slice(0), slice(1, 4), slice(None)], ids=str)
def test_three_way_regions_follow_each_rows_own_block(relation, columns):
    table = rk.datasets.load("hepatitis")
    names = table.attributes[columns]
    members = table.decision_codes == 0
    blocks = [relation.related(table, names, row) for row in range(len(table))]
    shares = pd.Series([members[block].mean() for block in blocks], table.index)
    found = rk.approximate(table, table.classes[0], names, relation=relation, alpha=0.61, beta=0.21)
    assert found.lower == set(table.index[shares >= 0.61])
    assert found.negative == set(table.index[shares <= 0.21])
