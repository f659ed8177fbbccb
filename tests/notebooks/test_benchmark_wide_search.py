"""The benchmark's searches of a wide table, and its checks of their answers."""

from dataclasses import replace

import pytest

import roughkit as rk

from studies.benchmark import wide_search


@pytest.fixture(autouse=True)
def small_table(monkeypatch):
    monkeypatch.setitem(wide_search.SHAPES, "genes", wide_search.Shape(30, 40, 3))


def test_the_exact_search_bounds_the_others():
    rows = wide_search.searches("genes", "fixed", 600, 0)
    assert rows[-1]["search"] == wide_search.FULL
    assert rows[-1]["bound"] == min(row["cost"] for row in rows)


def test_a_wrong_answer_stops_it(monkeypatch):
    true_search = rk.local_search_reduct

    def one_too_few(table, **options):
        found = true_search(table, **options)
        return replace(found, attributes=found.attributes[1:])

    monkeypatch.setattr(rk, "local_search_reduct", one_too_few)
    with pytest.raises(AssertionError, match="the local search gave no reduct"):
        wide_search.searches("genes", "unit", 600, 0)
