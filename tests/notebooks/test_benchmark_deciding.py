"""The benchmark's section on `roughkit predict`. Nothing here rests on a real clock."""

from types import SimpleNamespace

import pandas as pd
import pytest

from studies.benchmark import deciding


@pytest.mark.slow
def test_the_command_is_timed_and_compared_with_pandas(monkeypatch):
    readings = iter([2, 3])
    said = []
    tables = []
    monkeypatch.setattr(deciding, "timed", lambda call: (next(readings), call()))
    monkeypatch.setattr(deciding, "say", lambda *words: said.extend(words))
    run = SimpleNamespace(table=lambda name, table, timings: tables.append(table))
    times = pd.DataFrame(deciding.deciding(300, repeats=1, seed=0)).assign(rows=300)
    deciding.show(run, times)
    assert tables[0]["times as long as pandas"].tolist() == [1, 1.5]
    assert "300 rows takes 1.5 times" in " ".join(said)
