"""Where the kit's data and notebooks are: inside the installed package, or beside a checkout's."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
if (PACKAGE / "_bundled").is_dir():
    ROOT = PACKAGE / "_bundled"
else:
    ROOT = PACKAGE.parent
DATA = ROOT / "data"
NOTEBOOKS = ROOT / "notebooks"
