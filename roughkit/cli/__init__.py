"""The command line: arguments and messages."""

import argparse
import atexit
import gc
import io
import signal
import sys
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

from .. import __version__
from ..experiments.running.scaffold import copy_notebooks, new_paper
from .reduct import add_options, reduct

# Other errors of the system, such as a full disk, are no fault of the input.
BAD_PATHS = (
    FileNotFoundError,
    FileExistsError,
    IsADirectoryError,
    NotADirectoryError,
    PermissionError,
)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise ValueError(f"{message}; see {self.prog} --help")


def main(arguments: Sequence[str] | None = None) -> int:
    """Returns 0 on success, 1 if a run or a verification fails, 2 on bad input and 130 on Ctrl-C."""
    atexit.register(
        gc.freeze
    )  # sweeping Numba's objects would add almost half a second to every exit
    signal.signal(
        signal.SIGTERM, signal.default_int_handler
    )  # so that a batch system's kill also tidies up
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(
            encoding="utf-8"
        )  # a pipe on Windows would lack ≤, and users' own letters
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: print(
                f"warning: {message}", file=sys.stderr
            )
            options = _parser().parse_args(
                _shield_values(sys.argv[1:] if arguments is None else arguments)
            )
            return options.command(options) or 0
    except BrokenPipeError:
        return 0
    except (ValueError, OSError) as error:
        print(f"roughkit: {' '.join(str(error).splitlines())}", file=sys.stderr)
        return 2 if isinstance(error, (ValueError, *BAD_PATHS)) else 1
    except KeyboardInterrupt:
        print("roughkit: interrupted", file=sys.stderr)
        return 130


def _shield_values(words: Sequence[str]) -> list[str]:
    """Put = before each value of -p, or argparse would take one such as -1e-3 for an option."""
    return [f"={word}" if k > 1 and words[k - 2] == "-p" else word for k, word in enumerate(words)]


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="roughkit", description="A reproducible research kit for rough sets.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, function: Any, summary: str) -> Any:
        sub = commands.add_parser(name, help=summary, description=summary)
        sub.set_defaults(command=function)
        return sub.add_argument

    add = command("run", _run, "run notebooks through papermill; with no name, the papers")
    add(
        "notebooks",
        nargs="*",
        metavar="NOTEBOOK",
        help="a path, or a name: in this folder, or else among the kit's",
    )
    add(
        "--out", type=Path, metavar="DIR", help="write DIR/NOTEBOOK/ (default: runs/NOTEBOOK/HASH/)"
    )
    add("-f", dest="file", type=Path, metavar="PARAMS.yml", help="a YAML file of parameters")
    add(
        "-p",
        dest="pairs",
        nargs=2,
        action="append",
        default=[],
        metavar=("NAME", "VALUE"),
        help="one parameter",
    )
    add("--fresh", action="store_true", help="recompute everything, ignoring the cache")

    add_options(command("reduct", reduct, "find a reduct of a table"))

    add = command(
        "new", _new, "write a small working paper, NAME.ipynb and NAME.py, to make your own"
    )
    add("path", type=Path, metavar="NAME")

    add = command(
        "collect",
        _collect,
        "join the runs.csv of a batch, with a column for each parameter that differs",
    )
    add(
        "folders",
        nargs="+",
        type=Path,
        metavar="FOLDER",
        help="a run's folder, or one that holds several",
    )
    add("--out", type=Path, metavar="FILE", help="a new CSV file (default: standard output)")

    add = command("init", _init, "copy the notebooks into a folder, for editing")
    add("folder", type=Path, metavar="DIR")

    add = command(
        "verify", _verify, "rerun stored results and name every difference, timings aside"
    )
    add("notebooks", nargs="*", metavar="NOTEBOOK", help="default: the papers")
    add(
        "--results",
        type=Path,
        default=Path("results"),
        metavar="DIR",
        help="the stored results (default: results)",
    )
    return parser


def _run(options: argparse.Namespace) -> None:
    from ..experiments.running import runner

    pairs = [(name, value.removeprefix("=")) for name, value in options.pairs]
    for report in runner.run(
        options.notebooks, options.out, runner.gather(options.file, pairs), options.fresh
    ):
        print(report, flush=True)


def _new(options: argparse.Namespace) -> None:
    notebook, module = new_paper(options.path)
    print(f"Wrote {notebook} and {module}. Run them with: roughkit run {notebook} --out results")


def _collect(options: argparse.Namespace) -> None:
    from ..experiments.running.batches import collected_csv

    if options.out and options.out.exists():
        raise ValueError(f"{options.out} exists; remove it, or choose another name")
    write = options.out.write_bytes if options.out else sys.stdout.buffer.write
    write(collected_csv(options.folders))


def _init(options: argparse.Namespace) -> None:
    print(*copy_notebooks(options.folder), sep="\n")


def _verify(options: argparse.Namespace) -> int:
    from ..experiments.running import verify

    return verify.verify(options.results, options.notebooks)
