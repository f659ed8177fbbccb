"""The manual's examples run, its links lead somewhere, and its verdicts are the committed ones."""

import re
import subprocess
import sys

import nbformat
import pandas as pd
import pytest
from conftest import ROOT, activated, posix_only

from roughkit.experiments.running.folders import read_record

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page):
    blocks = re.findall(r"(?ms)^```(python|sh|yaml)\n(.*?)^```", page.read_text("utf-8"))
    # The README's shell lines install the kit or name the reader's own files.
    return [block for block in blocks if page.name != "README.md" or block[0] == "python"]


@posix_only
@pytest.mark.slow
@pytest.mark.parametrize(
    "page", [page for page in PAGES if examples(page)], ids=lambda page: page.name
)
def test_examples_run(page, tmp_path):
    """A block that starts by naming a file, or a place in one, goes there. The others run."""
    for language, code in examples(page):
        if name := re.match(r"# (\S+\.\w+)\n", code):
            (tmp_path / name[1]).write_text(code, encoding="utf-8")
        elif name := re.match(r"# at the end of (\S+)\n", code):
            (tmp_path / name[1]).write_bytes((tmp_path / name[1]).read_bytes() + code.encode())
        elif edit := re.fullmatch(r"# in (\S+\.ipynb)\n((\w+ =).*)\n", code):
            notebook = nbformat.read(tmp_path / edit[1], 4)
            notebook.cells[-1].source = re.sub(
                rf"(?m)^{edit[3]}.*", edit[2], notebook.cells[-1].source
            )
            nbformat.write(notebook, tmp_path / edit[1])
        else:
            command = [
                sys.executable if language == "python" else "bash",
                *["-e"] * (language == "sh"),
                "-c",
                code,
            ]
            done = subprocess.run(
                command, cwd=tmp_path, env=activated(), capture_output=True, text=True
            )
            assert done.returncode == 0, done.stderr
            assert "roughkit: " not in done.stderr, done.stderr
    if page.name == "your-paper.md":  # its second claim, pasted where it says
        assert pd.read_csv(tmp_path / "results/my_paper/claims.csv")["id"].tolist() == ["M1", "M2"]
    if page.name == "reproducing.md":  # its batch of seeds becomes one figure
        assert set(pd.read_csv(tmp_path / "seeds.csv")["seed"]) == {1, 2, 3}
        assert (tmp_path / "seeds.png").exists()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for target, anchor in re.findall(
        r'(?:\]\(|src=")(?!http)([^)"#]+)#?([^)"]*)', page.read_text("utf-8")
    ):
        assert (page.parent / target).exists(), target
        if anchor:
            assert (
                f"# {anchor.replace('-', ' ')}\n"
                in (page.parent / target).read_text("utf-8").lower()
            )


def test_the_readme_gives_the_committed_verdicts():
    stated = {}
    for row in re.findall(r"(?m)^\| \[.*?\]\(results/.*", PAGES[0].read_text("utf-8")):
        *three, other = row.split("|")[2:6]
        for verdict, cell in zip(
            ["reproduced", "same trend", "not reproduced"], three, strict=True
        ):
            stated |= dict.fromkeys(re.findall(r"\b[DTC]\d+", cell), verdict)
        stated |= {
            id: verdict for verdict, id in re.findall(r"(fitted|inconclusive): .*?\((\w+)\)", other)
        }
    claims = pd.concat(map(pd.read_csv, ROOT.glob("results/*/claims.csv")))
    # `make` rewrites the results, and a verdict that rests on timings may then differ.
    timed = [
        id
        for path in ROOT.glob("results/*/run.json")
        for id in read_record(path.parent)["timings"]["claims"]
    ]
    differing = [
        id
        for id, verdict in zip(claims["id"], claims["verdict"], strict=True)
        if stated[id] != verdict
    ]
    assert len(stated) == len(claims) == 19
    assert set(differing) <= set(timed)
