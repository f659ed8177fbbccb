"""The command line: its commands, and how they end."""

import argparse
import atexit
import gc
import io
import signal
import sys
import warnings
from collections.abc import Sequence
from typing import Any, NoReturn

from .._version import __version__
from . import notebooks, predict, reduct, rules

FAILED = 1
BAD_INPUT = 2
INTERRUPTED = 130

# Other errors of the system, such as a full disk, are no fault of the input.
BAD_PATHS = (
    FileNotFoundError,
    FileExistsError,
    IsADirectoryError,
    NotADirectoryError,
    PermissionError,
)

# Each command's summary, the function that declares its options, and the one that does its work.
COMMANDS = {
    "run": (
        "run notebooks through papermill; with no name, the papers",
        notebooks.run_options,
        notebooks.run,
    ),
    "reduct": ("find a reduct of a table", reduct.add_options, reduct.reduct),
    "rules": (
        "learn short rules from a table, test them on new rows, and save them",
        rules.add_options,
        rules.rules,
    ),
    "predict": ("decide each row of a file by saved rules", predict.add_options, predict.predict),
    "new": (
        "write a small working paper, NAME.ipynb and NAME.py, to make your own",
        notebooks.new_options,
        notebooks.new,
    ),
    "collect": (
        "join the runs.csv of a batch, with a column for each parameter that differs",
        notebooks.collect_options,
        notebooks.collect,
    ),
    "init": (
        "copy the notebooks into a folder, for editing",
        notebooks.init_options,
        notebooks.init,
    ),
    "verify": (
        "rerun stored results and name every difference, timings aside",
        notebooks.verify_options,
        notebooks.verify,
    ),
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise ValueError(f"{message}; see {self.prog} --help")


def main(arguments: Sequence[str] | None = None) -> int:
    """Carry out a command, and return its exit code."""
    if arguments is None:
        arguments = sys.argv[1:]
    atexit.register(gc.freeze)  # sweeping Numba's objects would add half a second to every exit
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # a batch system's kill tidies up too
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # a pipe on Windows lacks ≤, and users' letters
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _print_warning
            options = _parser().parse_args(notebooks.shield_values(arguments))
            exit_code = options.command(options)
    except BrokenPipeError:
        return 0
    except (ValueError, *BAD_PATHS) as error:
        _print_error(error)
        return BAD_INPUT
    except OSError as error:
        _print_error(error)
        return FAILED
    except KeyboardInterrupt:
        _print_error("interrupted")
        return INTERRUPTED
    return 0 if exit_code is None else exit_code


def _print_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    print(f"warning: {message}", file=sys.stderr)


def _print_error(error: Exception | str) -> None:
    one_line = " ".join(str(error).splitlines())
    print(f"roughkit: {one_line}", file=sys.stderr)


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="roughkit", description="A reproducible research kit for rough sets.")
    parser.add_argument("--version", action="version", version=__version__)
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, (summary, add_options, command) in COMMANDS.items():
        subparser = subparsers.add_parser(name, help=summary, description=summary)
        subparser.set_defaults(command=command)
        add_options(subparser.add_argument)
    return parser
