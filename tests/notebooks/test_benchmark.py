"""The benchmark's arithmetic and its checks of each answer. Nothing here rests on a real clock."""

import json
import sys

import pandas as pd
import pytest

import roughkit as rk

from studies.benchmark import exact as benchmark_exact
from studies.benchmark import models as benchmark_models
from studies.benchmark import speed as benchmark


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
    monkeypatch.setattr(benchmark, "timed", lambda call: (next(readings), call()))
    races = benchmark.against_peer(
        "zoo", ["decomposition"], 3, stand_in(tmp_path, 6, list(range(16))), 0
    )
    [row] = benchmark.ratios(pd.DataFrame(races).assign(dataset="zoo")).to_dict("records")
    figures = [
        row[name]
        for name in (
            "ms",
            "rival ms",
            "ratio",
            "least",
            "most",
            "with coding",
            "size",
            "rival size",
        )
    ]
    assert figures == pytest.approx([500, 6000, 12, 6, 30, 10, 5, 16])


def test_a_wrong_answer_from_either_side_stops_it(tmp_path, monkeypatch):
    with pytest.raises(AssertionError, match="the peer did not keep"):
        benchmark.against_peer("zoo", ["entropy, ε = 0.05"], 1, stand_in(tmp_path, 1, [0]), 0)
    assert benchmark.growth("decomposition", 5000, 1, 0)[0]["size"] == 6
    monkeypatch.setattr(
        rk, "find_reduct", lambda *_: rk.Reduct(("a1",), 1, 1, "wrong", rk.Tolerance())
    )
    with pytest.raises(AssertionError, match="gave no reduct"):
        benchmark.growth("decomposition", 500, 1, 0)


def test_the_numpy_rival_is_the_same_model():
    for work in benchmark_models.MEASURES:
        [row] = benchmark_models.against_numpy("wine", work, 1, 0)
        assert row["size"] == row["rival size"] > 1


def test_a_wrong_list_or_frontier_stops_it(tmp_path, monkeypatch):
    with pytest.raises(AssertionError, match="lists of reducts differ"):
        benchmark_exact.against_hpivalid("zoo", 1, stand_in(tmp_path, 1, [[0]]))
    case, frontier = benchmark_exact.frontier_cases()[0], rk.frontier
    assert benchmark_exact.frontier(**case, time_limit=60)[0]["proven"] == 9
    for column, fault in [("loss", "another loss"), ("cost", "not the cheapest")]:
        monkeypatch.setattr(
            rk, "frontier", lambda *a, c=column, **k: frontier(*a, **k).eval(f"{c} = {c} + 1")
        )
        with pytest.raises(AssertionError, match=fault):
            benchmark_exact.frontier(**case, time_limit=60)
