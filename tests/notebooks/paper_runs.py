"""Running a paper's notebook as a user would, and reading what it published."""

import json

import nbformat
import numpy as np
import pandas as pd
import yaml
from conftest import roughkit


class Published:
    """A run's folder: its `record` from run.json, and all the `prose` that its cells printed."""

    def __init__(self, folder):
        self.folder = folder
        self.record = json.loads((folder / "run.json").read_text(encoding="utf-8"))
        texts = []
        for cell in nbformat.read(folder / f"{folder.name}.ipynb", 4).cells:
            for output in cell.get("outputs", []):
                if output["output_type"] == "stream":
                    texts.append(output["text"])
                else:
                    texts.append(output["data"].get("text/plain", ""))
        self.prose = " ".join(texts)

    def table(self, name):
        return pd.read_csv(self.folder / f"{name}.csv", index_col=0)

    @property
    def verdicts(self):
        return self.table("claims")["verdict"]


def run_paper(notebook, folder, **parameters):
    """Run the notebook in this folder. It must succeed, with no warning and no NaN in its prose."""
    content = yaml.safe_dump({"format": 1, "n_jobs": 1} | parameters)
    (folder / "p.yml").write_text(content, encoding="utf-8")
    done = roughkit("run", notebook, "-f", "p.yml", "--out", "out", cwd=folder)
    assert done.returncode == 0, done.stderr
    published = Published(folder / "out" / notebook)
    assert "warning" not in published.prose.lower()
    assert " nan" not in published.prose
    return published


def refusal(notebook, folder, name, value):
    """The message with which the notebook refuses this value of a parameter."""
    done = roughkit("run", notebook, "-p", name, value, cwd=folder)
    assert done.returncode != 0
    assert "Traceback" not in done.stderr
    return done.stderr


def write_users_files(folder):
    """mine.csv, in which `copy` repeats `a` and `noise` lacks a few cells; and its costs.csv."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.integers(0, 3, (60, 3)), columns=["a", "b", "noise"])
    frame["noise"] = frame["noise"].mask(frame.index < 4)
    frame["copy"] = frame["a"]
    frame["y"] = (frame["a"] + frame["b"]) % 2
    frame.to_csv(folder / "mine.csv", index=False)
    (folder / "costs.csv").write_text("attribute,cost\na,7\nb,2\nnoise,1\ncopy,3\n")
