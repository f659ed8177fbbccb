"""DataFrames of every library and dtype give the same table, also to the estimators."""

import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

import roughkit as rk
from roughkit._coding import encode, encode_numbers
from roughkit._weights import class_weights
from roughkit.sources import digest, load_table

from_frame = rk.DecisionTable.from_frame
SIZES = ["small", "medium", "large"]
CELLS = {
    "patient_id": [f"P{k}" for k in range(12)],
    "dose": [0.5, 1.5, float("nan"), None] * 3,
    "visits": [1, None, 3] * 4,
    "ward": ["east", "west", None, "east"] * 3,
    "size": ["large", "small", "medium"] * 4,
    "smokes": [True, False, None] * 4,
    "grade": ["poor", "good", "good"] * 4,
}
ORDERS = {"size": tuple(SIZES), "grade": ("poor", "good")}


def in_pandas():
    frame = pd.DataFrame(CELLS).astype({"visits": "Int64", "ward": "category"})
    return frame.astype({name: pd.CategoricalDtype(order, True) for name, order in ORDERS.items()})


def in_polars():
    types = {name: pl.Enum(order) for name, order in ORDERS.items()}
    return pl.DataFrame(CELLS, schema_overrides={"ward": pl.Categorical, **types})


def in_arrow():
    pa = pytest.importorskip("pyarrow")
    table = pa.Table.from_pandas(in_pandas()).replace_schema_metadata()
    return table.set_column(1, "dose", pa.array(CELLS["dose"]))  # NaN is no null here


def with_arrow_dtypes():
    return in_arrow().to_pandas(types_mapper=pd.ArrowDtype)


def with_float16():
    return in_pandas().astype({"dose": np.float16})


def with_nan_beside_na():
    numbers = np.array([0.5, 1.5, np.nan, 0] * 3)
    return in_pandas().assign(dose=pd.arrays.FloatingArray(numbers, numbers == 0))


FRAMES = [in_polars, in_arrow, with_arrow_dtypes, with_float16, with_nan_beside_na]
pytestmark = pytest.mark.filterwarnings("ignore:left out 'patient_id'")


@pytest.mark.parametrize("make", FRAMES)
def test_every_kind_of_frame_gives_the_same_table(make):
    table = load_table(make(), {})
    assert table.left_out == ("patient_id",)
    assert table.orders == ORDERS
    assert table.with_numbers().numeric == ("dose", "visits")
    assert digest(table) == digest(from_frame(in_pandas()))


@pytest.mark.parametrize("make", FRAMES)
def test_every_kind_of_frame_gives_the_same_estimator(make):
    frame = make()
    names = list(CELLS)[:-1]
    X = frame.select(names) if hasattr(frame, "select") else frame[names]
    model = rk.RoughTreeClassifier().fit(X, frame["grade"])
    expected = rk.RoughTreeClassifier().fit(in_pandas()[names], in_pandas()["grade"])
    assert model.left_out_ == ("patient_id",)
    assert str(model) == str(expected)
    assert model.predict(X).tolist() == CELLS["grade"]

    selector = rk.ReductSelector().fit(X, frame["grade"])
    selected = selector.transform(X)
    assert selector.get_feature_names_out().tolist() == ["size"]
    assert type(selected) is type(X)
    assert selected.shape == (12, 1)


def test_a_column_of_lists_is_refused_by_name():
    with pytest.raises(ValueError, match="'x' holds a cell that is no single value"):
        from_frame(pl.DataFrame({"x": [[1], [2]], "d": [1, 2]}))


def test_a_table_shares_no_memory_with_its_frame():
    frame = pd.DataFrame({"x": np.arange(3000) % 3, "d": np.arange(3000) % 2})
    table = from_frame(frame)
    frame.iloc[0] = 1
    assert table.codes[0, 0] == 0
    assert table.decision_codes[0] == 0


@given(
    arrays(
        float,
        array_shapes(min_dims=2, max_dims=2, max_side=6),
        elements=st.sampled_from([np.nan, -np.inf, np.inf, -1, 0, 0.5, 2, 1e300]),
    )
)
def test_columns_are_coded_together_as_they_are_alone(numbers):
    for column, together in zip(numbers.T, encode_numbers(numbers, True), strict=True):
        alone = encode(pd.Series(column))
        assert together.codes.tolist() == alone.codes.tolist()
        assert together.values.tolist() == alone.values.tolist()
        assert (together.values.dtype.kind == "i") == (set(alone.values) <= {-1, 0, 2})


def test_all_means_every_column_of_numbers_unless_it_is_a_name():
    frame = in_pandas()
    assert from_frame(frame, numeric="all").numeric == ("dose", "visits")
    assert from_frame(frame.rename(columns={"visits": "all"}), numeric="all").numeric == ("all",)
    model = rk.RoughTreeClassifier(numeric="all").fit(frame.iloc[:, :-1], frame["grade"])
    assert list(model.cuts_) == ["dose", "visits"]


def test_orders_stay_with_their_columns():
    table = from_frame(in_pandas())
    derived = rk.prepare(table.take([0, 1]), "quantile", "value")
    assert pickle.loads(pickle.dumps(derived)).orders == ORDERS
    assert from_frame(table.to_frame()).orders == ORDERS
    assert table.drop("size").orders == {"grade": ("poor", "good")}
    unordered = in_pandas().astype({"size": pd.CategoricalDtype(SIZES, ordered=False)})
    assert digest(from_frame(unordered)) != digest(table)


def test_only_orders_other_than_the_catalogs_change_a_bundled_tables_checksum():
    car = rk.datasets.load("car")
    assert digest(car) == digest(replace(car, orders={}))
    assert digest(car) != digest(replace(car, orders={**car.orders, "doors": "none"}))


def test_a_notebook_shows_both_ends_of_a_wide_table():
    frame = pd.DataFrame(np.eye(2, 200)).add_prefix("g").assign(d=["p", "q"])
    html = from_frame(frame)._repr_html_()
    for name in ("g0", "g11", "...", "g199", "d"):
        assert f"<th>{name}</th>" in html


@pytest.mark.parametrize(
    ("class_weight", "expected"),
    [(None, [1, 1]), ("balanced", [2 / 3, 2]), ({1: 5}, [0.5, 2.5]), ({"1": 5}, [0.5, 2.5])],
)
def test_class_weights_add_up_to_the_rows(class_weight, expected):
    table = from_frame(pd.DataFrame({"x": list("abab"), "d": [0, 0, 0, 1]}))
    assert class_weights(table, class_weight) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("class_weight", "message"),
    [
        ("balance", "must be None, 'balanced' or a mapping"),
        ({"yess": 2}, "did you mean 'yes'"),
        ({"yes": 0}, "must be above 0"),
        ({"yes": np.nan}, "must be a finite number"),
    ],
)
def test_wrong_class_weights_are_refused(class_weight, message):
    with pytest.raises(ValueError, match=message):
        class_weights(rk.datasets.load("weather"), class_weight)
