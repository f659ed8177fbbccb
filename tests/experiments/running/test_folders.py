"""Publishing a run's folder: beside the user's files, beside other runs, and on a full disk."""

import errno
import shutil
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

import pytest

from roughkit.experiments.running.folders import check_writable, publish, read_record


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def staged(folder, **files):
    (stage := folder / f"stage{len(list(folder.iterdir()))}").mkdir()
    for name, text in files.items():
        (stage / f"{name}.csv").write_text(text)
    (stage / "run.json").write_text('{"format": 1}')
    return stage


def test_publishing_replaces_only_our_own_files(tmp_path):
    (out := tmp_path / "out").mkdir()
    (out / "cost.csv").write_text("the user's")
    publish(staged(tmp_path, old="1", kept="1"), out)
    publish(staged(tmp_path, new="2", kept="2\n"), out)
    assert sorted(path.name for path in out.iterdir()) == [
        "cost.csv",
        "kept.csv",
        "new.csv",
        "run.json",
    ]
    (out / "kept.csv").write_bytes(b"2\r\n")  # as git may check it out
    before = contents(out)
    with pytest.raises(ValueError, match="cost.csv is not roughkit's"):
        publish(staged(tmp_path, new="3", cost="3"), out)
    assert contents(out) == before
    (out / "new.csv").write_text("edited")
    for stage in staged(tmp_path, new="3"), staged(tmp_path):  # neither replaced nor removed
        with pytest.raises(ValueError, match="new.csv has been changed"):
            publish(stage, out)
    (out / "run.json").write_text('{"format": 2}')
    with pytest.raises(ValueError, match="newer roughkit"):
        read_record(out)
    with pytest.raises(ValueError, match="run.json is not roughkit's"):
        publish(staged(tmp_path), out)


class Killed(BaseException):
    pass


def test_a_kill_at_any_step_mixes_nothing_and_the_next_run_finds_a_whole_one(tmp_path, monkeypatch):
    out = tmp_path / "out"
    outcomes = []
    for last_step in count():
        publish(staged(tmp_path, a="old", b="old"), out)
        stage = staged(tmp_path, a="new", c="new")
        steps = count()

        def mortal(function, steps=steps, last_step=last_step):
            def call(*arguments, **options):
                if next(steps) >= last_step:  # the dead do nothing more
                    raise Killed
                return function(*arguments, **options)

            return call

        try:
            with monkeypatch.context() as patch:
                for owner, name in [(Path, "replace"), (Path, "rename"), (shutil, "rmtree")]:
                    patch.setattr(owner, name, mortal(getattr(owner, name)))
                publish(stage, out)
            break
        except Killed:
            assert len({path.read_text() for path in out.glob("*.csv")}) <= 1
        check_writable(out)
        assert sorted(contents(out)) == read_record(out)["files"]
        outcomes.append({path.stem: path.read_text() for path in out.glob("*.csv")})
    assert {str(sorted(files.items())) for files in outcomes} == {
        "[('a', 'old'), ('b', 'old')]",
        "[('a', 'new'), ('c', 'new')]",
    }


def test_runs_that_publish_and_start_at_once_leave_one_whole_run(tmp_path):
    out = tmp_path / "out"
    stages = [staged(tmp_path, **{f"t{k + n}": str(k) for n in range(8)}) for k in range(40)]

    def start_and_publish(stage):
        check_writable(out, ["t20.csv"])
        publish(stage, out)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(start_and_publish, stages))
    assert contents(out) in [contents(stage) for stage in stages]


def test_a_full_disk_gets_a_short_message_and_keeps_the_previous_run(tmp_path, monkeypatch):
    out = tmp_path / "out"
    publish(staged(tmp_path, a="old"), out)
    before = contents(out)

    def full(source, target, **_):
        Path(target).write_text("half")
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(shutil, "copyfile", full)
    with pytest.raises(OSError, match=r"^\[Errno 28\] No space left on device$"):
        publish(staged(tmp_path, a="new", b="new"), out)
    assert contents(out) == before
