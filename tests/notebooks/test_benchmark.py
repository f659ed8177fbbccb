"""The benchmark's arithmetic and its checks of each answer. Nothing here rests on a real clock."""

import json
import sys
from types import SimpleNamespace

import pandas as pd
import pytest

import roughkit as rk

from studies.benchmark import frontiers, growth, keys, own_model, races, reducts, timing, works


def stand_in(folder, seconds, columns):
    """A peer that always gives this answer."""
    answer = json.dumps({"seconds": seconds, "columns": columns})
    (folder / "peer").write_text(
        f"#!{sys.executable}\nimport sys\nfor _ in sys.stdin: print({answer!r}, flush=True)\n"
    )
    (folder / "peer").chmod(0o755)
    return str(folder / "peer")


def test_a_ratio_is_the_rivals_time_over_ours(tmp_path, monkeypatch):
    readings = iter([0.1, 0.2, 0.1, 0.5, 0.1, 1.0])  # coding and searching, in each of three rounds
    monkeypatch.setattr(works, "timed", lambda call: (next(readings), call()))
    peer = stand_in(tmp_path, 6, list(range(16)))
    rows = reducts.against_peer("zoo", ["decomposition"], 3, peer, 0)
    [row] = races.ratios(pd.DataFrame(rows).assign(dataset="zoo")).to_dict("records")
    expected = {
        "work": "decomposition",
        "dataset": "zoo",
        "ms": 500,
        "rival ms": 6000,
        "ratio": 12,
        "least": 6,
        "most": 30,
        "with coding": 10,
        "size": 5,
        "rival size": 16,
    }
    assert row == pytest.approx(expected)


@pytest.mark.parametrize(("seconds", "count"), [(0.1, 5), (2.5, 4), (5, 3), (15, 2), (100, 2)])
def test_slow_work_gets_fewer_rounds(monkeypatch, seconds, count):
    finished = []
    clock = SimpleNamespace(monotonic=lambda: seconds * len(finished))
    monkeypatch.setattr(timing, "time", clock)
    for repeat in timing.rounds(5):
        finished.append(repeat)
    assert finished == list(range(count))


def test_a_span_has_two_figures_and_repeats_no_number():
    assert races.span(pd.Series([1234, 3.14, 50])) == "3.1 to 1,200"
    assert races.span(pd.Series([9.96, 10.2])) == "10"


def test_a_wrong_answer_from_either_side_stops_it(tmp_path, monkeypatch):
    with pytest.raises(AssertionError, match="the peer did not keep"):
        reducts.against_peer("zoo", ["entropy, ε = 0.05"], 1, stand_in(tmp_path, 1, [0]), 0)
    assert growth.growth("decomposition", 5000, 1, 0)[0]["size"] == 6
    wrong = rk.Reduct(("a1",), 1, 1, "wrong", rk.Tolerance())
    monkeypatch.setattr(rk, "find_reduct", lambda *_: wrong)
    with pytest.raises(AssertionError, match="gave no reduct"):
        growth.growth("decomposition", 500, 1, 0)


@pytest.mark.parametrize("work", own_model.MEASURES)
def test_the_numpy_rival_is_the_same_model(work):
    [row] = own_model.against_numpy("wine", work, 1, 0)
    assert row["size"] == row["rival size"]
    assert row["size"] > 1


def test_a_wrong_list_of_reducts_stops_it(tmp_path):
    with pytest.raises(AssertionError, match="lists of reducts differ"):
        keys.against_hpivalid("zoo", 1, stand_in(tmp_path, 1, [[0]]))


@pytest.mark.parametrize(
    ("column", "fault"), [("loss", "another loss"), ("cost", "not the cheapest")]
)
def test_a_wrong_frontier_stops_it(monkeypatch, column, fault):
    case = frontiers.CASES[0]
    assert frontiers.frontier(**case, time_limit=60)[0]["proven"] == 9
    true_frontier = rk.frontier

    def wrong_frontier(table, **options):
        points = true_frontier(table, **options)
        return points.assign(**{column: points[column] + 1})

    monkeypatch.setattr(rk, "frontier", wrong_frontier)
    with pytest.raises(AssertionError, match=fault):
        frontiers.frontier(**case, time_limit=60)
