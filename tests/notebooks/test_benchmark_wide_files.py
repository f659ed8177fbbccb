"""The benchmark's section on reading wide tables. Nothing here rests on a real clock."""

from types import SimpleNamespace

import pandas as pd

from studies.benchmark import wide_files


def test_each_work_is_timed_and_compared_with_pandas(monkeypatch):
    readings = iter([2, 3, 1, 6])
    said = []
    tables = []
    monkeypatch.setattr(wide_files, "timed", lambda call: (next(readings), call()))
    monkeypatch.setattr(wide_files, "say", lambda *words: said.extend(words))
    run = SimpleNamespace(table=lambda name, table, timings: tables.append(table))
    times = pd.DataFrame(wide_files.reading(60, repeats=1, seed=0)).assign(genes=60)
    wide_files.show(run, times)
    assert tables[0]["times as long as pandas"].tolist() == [1, 1.5, 2, 3]
    assert "2.0 times as long as pandas" in " ".join(said)
