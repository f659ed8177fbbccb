"""Where a run takes place.

`roughkit run` tells its kernel. Under JupyterLab or plain papermill, it is the kernel's folder.
"""

import json
import os
from pathlib import Path
from typing import NamedTuple

from ..._bundle import NOTEBOOKS, ROOT

VARIABLE = "ROUGHKIT_SETTINGS"


class Settings(NamedTuple):
    notebook: Path
    home: Path = Path()  # the project's folder, which holds runs/
    folder: Path | None = None  # for the results; by default the parameters name it
    stage: Path | None = None  # where the run leaves its files, for `roughkit run` to publish
    fresh: bool = False  # whether to ignore the cache

    def as_environment(self) -> dict[str, str]:
        """The variable that tells a kernel these settings."""
        return {VARIABLE: json.dumps(self._asdict(), default=str)}

    def searched_folders(self) -> dict[str, Path]:
        """Where files are sought, in order, each under a phrase that names it."""
        beside = {"beside the notebook": self.notebook.parent.resolve()}
        project = {"in the project's folder": self.home.resolve()}
        # The kit's own files never hide those of the folder in which a command is typed.
        if self.notebook.parent.resolve() == NOTEBOOKS and Path.cwd() != NOTEBOOKS:
            return project | beside
        return beside | project


def settings_of_kernel(notebook: str) -> Settings:
    if VARIABLE in os.environ:
        told = json.loads(os.environ[VARIABLE])
        paths = {name: Path(value) for name, value in told.items() if isinstance(value, str)}
        return Settings(**told | paths)
    if Path.cwd().is_relative_to(ROOT):
        return Settings(Path(f"{notebook}.ipynb"), home=ROOT)
    return Settings(Path(f"{notebook}.ipynb"))
