"""Where a run takes place. `roughkit run` tells its kernel; under JupyterLab or papermill it is the kernel's folder."""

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
    stage: Path | None = (
        None  # if given, the run leaves its files there, for `roughkit run` to publish
    )
    fresh: bool = False

    @classmethod
    def of_kernel(cls, name: str) -> "Settings":
        if told := os.environ.get(VARIABLE):
            return cls._make(
                Path(value) if isinstance(value, str) else value for value in json.loads(told)
            )
        return cls(Path(f"{name}.ipynb"), ROOT if Path.cwd().is_relative_to(ROOT) else Path())

    def environment(self) -> dict[str, str]:
        return {**os.environ, VARIABLE: json.dumps(self, default=str)}

    def searched(self) -> dict[str, Path]:
        """Files beside the notebook come first; but the kit's own never hide those where a command is typed."""
        beside, home = self.notebook.parent.resolve(), self.home.resolve()
        places = [("beside the notebook", beside), ("in the project's folder", home)]
        return dict(reversed(places) if beside == NOTEBOOKS != Path.cwd() else places)
