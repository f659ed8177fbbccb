"""The decomposition paper: its rules on made-up timings, its units of work, and its notebook."""

import pytest
from made_up_timings import timings
from paper_runs import run_paper, write_users_files

import roughkit as rk
from roughkit.objectives.partitions import THREADED_ROWS

from studies import decomposition as paper
from studies.decomposition import verdicts

# Verdicts


def grown(slope=1, with_rows=0, with_attributes=0, sizes=(1000, 4000, 16000), **options):
    """Timings in which time grows as rows^slope, and the speed-up by the other two powers."""

    def seconds(varied, rows, redundant, method):
        if method == "decomposition":
            return rows**slope
        speed_up = rows**with_rows * (6 + redundant) ** with_attributes
        return rows**slope * speed_up

    designs = paper.growth_designs(sizes, [5, 20, 80])
    units = [{**design, "method": method} for design in designs for method in paper.COMPARED]
    return timings(units, seconds, **options)


@pytest.mark.parametrize(
    ("options", "verdict"),
    [
        ({"slope": 1}, "reproduced"),
        ({"slope": 1.5}, "not reproduced"),
        ({"slope": 0.42}, "inconclusive"),
        ({"slope": 1, "sizes": [1000, 9000]}, "inconclusive"),
        ({"sizes": [1000]}, "not run"),
    ],
)
def test_linear_growth(options, verdict):
    assert verdicts.linear_in_rows(grown(**options)).verdict == verdict


@pytest.mark.parametrize(
    ("with_rows", "with_attributes", "verdict"),
    [(0.2, 0.2, "reproduced"), (0, 0.2, "same trend"), (0.01, -0.2, "not reproduced")],
)
def test_a_growing_speed_up(with_rows, with_attributes, verdict):
    found = verdicts.speed_up_grows(grown(1, with_rows, with_attributes))
    assert found.verdict == verdict
    assert found.note.count("× at") == 6


def test_a_slope_at_its_threshold_is_mostly_inconclusive():
    linear = [verdicts.linear_in_rows(grown(1.2, seed=seed)).verdict for seed in range(20)]
    assert linear.count("inconclusive") >= 16
    growing = [verdicts.speed_up_grows(grown(1, 0.05, seed=seed)).verdict for seed in range(20)]
    assert growing.count("inconclusive") >= 16


@pytest.mark.parametrize(
    ("speed_ups", "verdict"),
    [
        ({"mushroom": 9, "zoo": 2}, "reproduced"),
        ({"mushroom": 2, "zoo": 9}, "same trend"),
        ({"mushroom": 9, "zoo": 0.5}, "not reproduced"),
        ({"mushroom": 9, "zoo": 9}, "inconclusive"),
        ({"mine": 9}, "same trend"),
    ],
)
def test_faster_everywhere(speed_ups, verdict):
    def seconds(dataset, method):
        return speed_ups[dataset] if method == "baseline" else 1

    units = [{"dataset": name, "method": method} for name in speed_ups for method in paper.COMPARED]
    assert verdicts.faster_than_baseline(timings(units, seconds)).verdict == verdict


# Units of work


def test_growth_is_timed_on_one_thread(monkeypatch):
    monkeypatch.setattr("threading.Thread", None)
    unit = paper.with_table({"rows": THREADED_ROWS + 1, "redundant": 0}, seed=0)
    rows = paper.growth_round(**unit, repeat=1, methods=paper.COMPARED)
    assert [row["method"] for row in rows] == ["baseline", "decomposition"]


def test_costs_do_not_change_the_smallest_reduct():
    priced = rk.datasets.load("zoo").with_costs([0] * 15 + [100])
    table = paper.complete_rows({"zoo": priced}, "none")["zoo"]
    [sizes] = paper.reduct_sizes("zoo", table, paper.COMPARED, time_limit=60)
    assert sizes["optimum"] == 5


# The notebook


def test_decomposition(tmp_path):
    small = {"repeats": 1, "rows": [300, 600], "redundant": [1, 4]}
    done = run_paper("decomposition", tmp_path, datasets=["mushroom", "dermatology"], **small)
    assert done.verdicts.to_dict() == {
        "D1": "reproduced",
        "D2": "reproduced",
        "D3": "not run",
        "D4": "same trend",
        "D5": "inconclusive",
        "D6": "not run",
        "D7": "not reproduced",
        "D8": "not reproduced",
        "D9": "inconclusive",
        "D10": "inconclusive",
    }
    sizes = done.table("reduct_sizes").loc["dermatology"]
    assert sizes["baseline (attributes)"] == 6
    assert sizes["decomposition (attributes)"] == 7
    assert sizes["smallest (attributes)"] == 6
    assert done.record["timings"]["claims"] == ["D5", "D6", "D9", "D10"]
    assert done.record["paper"] == 1
    assert "In dermatology, each distinct number is treated as a category" in done.prose


@pytest.mark.slow
def test_decomposition_on_a_users_table(tmp_path):
    write_users_files(tmp_path)
    small = {"rows": [100, 1000], "redundant": [1, 4]}
    done = run_paper("decomposition", tmp_path, datasets=["mine.csv"], **small)
    assert done.verdicts.index[done.verdicts == "not run"].tolist() == ["D2", "D3", "D6"]
    claims = done.table("claims")
    assert "the paper is known to use none" in claims["note"]["D4"]
    for timed in ["D5", "D9", "D10"]:
        assert "95% interval" in claims["measured"][timed] + claims["note"][timed]
    assert done.table("runs").loc["growth_round", "repeat"].is_monotonic_increasing
