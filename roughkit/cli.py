"""The command line: arguments and messages."""

import argparse
import atexit
import gc
import json
import signal
import sys
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

from . import __version__, datasets
from ._checks import one_of
from .explain import BINNINGS, ON_MISSING, explain, prepare, with_costs
from .readers import read_costs, read_table
from .reducts import METHODS, find_reduct, options_of
from .relations import VariablePrecisionTolerance
from .rules import reduct_rules

READER_OPTIONS = ["decision", "header", "sep", "sheet", "encoding", "missing", "numeric", "drop", "decimal"]


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise ValueError(f"{message}; see {self.prog} --help")


def main(arguments: Sequence[str] | None = None) -> int:
    """Returns 0 on success, 1 if a run or a verification fails, 2 on bad input and 130 on Ctrl-C."""
    atexit.register(gc.freeze)  # sweeping Numba's objects would add almost half a second to every exit
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: print(f"warning: {message}", file=sys.stderr)
            options = _parser().parse_args(arguments)
            return options.command(options) or 0
    except BrokenPipeError:
        return 0
    except (ValueError, OSError) as error:
        print(f"roughkit: {' '.join(str(error).splitlines())}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("roughkit: interrupted", file=sys.stderr)
        return 130


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="roughkit", description="A reproducible research kit for rough sets.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, function: Any, summary: str) -> Any:
        sub = commands.add_parser(name, help=summary, description=summary)
        sub.set_defaults(command=function)
        return sub.add_argument

    add = command("run", _run, "run notebooks through papermill; with no name, the three papers")
    add("notebooks", nargs="*", metavar="NOTEBOOK", help="a notebook of the kit by name, or the path of your own")
    add("--out", type=Path, metavar="DIR", help="write DIR/NOTEBOOK/ (default: runs/NOTEBOOK/HASH/)")
    add("-f", dest="file", type=Path, metavar="PARAMS.yml", help="a YAML file of parameters")
    add("-p", dest="pairs", nargs=2, action="append", default=[], metavar=("NAME", "VALUE"), help="one parameter")
    add("--fresh", action="store_true", help="recompute everything, ignoring the cache")

    add = command("reduct", _reduct, "find a reduct of a table")
    add("file", metavar="FILE", help="CSV, TSV, .data, ARFF or xlsx; or the name of a bundled table")
    add("--decision", metavar="NAME", help="the decision column (default: the last)")
    add("--costs", metavar="FILE", help="two columns, attribute and cost (default: 1 each)")
    add("--method", default="optimal", metavar="NAME", help=f"{', '.join(METHODS)} (default: optimal)")
    add("--alpha", type=float, metavar="A", help="use variable precision tolerance, with A in [0, 1]")
    add("--discretize", default="mdl", metavar="|".join(BINNINGS), help="how to bin numeric columns (default: mdl)")
    add("--on-missing", default="tolerance", metavar="|".join(ON_MISSING), help="default: tolerance")
    add("--time-limit", type=float, metavar="S", help="seconds for an exact search (default: 10)")
    add("--rules", action="store_true", help="also give the reduct's rules")
    add("--json", action="store_true", help="print one JSON object; all else goes to standard error")
    add("--header", action=argparse.BooleanOptionalAction, help="whether the first row names the columns")
    add("--sep", metavar="CHAR", help="the separator; 'tab' for a tab")
    add("--decimal", metavar="CHAR", help="the decimal mark")
    add("--sheet", metavar="NAME", help="the worksheet")
    add("--encoding", metavar="NAME", help="the text encoding")
    for name, meaning in [("missing", "TEXT"), ("numeric", "COLUMN"), ("drop", "COLUMN")]:
        what = {"missing": "also means missing", "numeric": "bin only these", "drop": "leave these out"}[name]
        add(f"--{name}", action="extend", nargs="+", metavar=meaning, help=what)

    add = command("init", _init, "copy the notebooks into a folder, for editing")
    add("folder", type=Path, metavar="DIR")

    add = command("verify", _verify, "rerun stored results and name every difference, timings aside")
    add("notebooks", nargs="*", metavar="NOTEBOOK", help="default: the three papers")
    add("--results", type=Path, default=Path("results"), metavar="DIR", help="the stored results (default: results)")
    return parser


def _reduct(options: argparse.Namespace) -> None:
    def say(text: str) -> None:
        print(text, file=sys.stderr if options.json else sys.stdout)

    taken = options_of(options.method)
    one_of("binning", options.discretize, BINNINGS)
    relation = None if options.alpha is None else VariablePrecisionTolerance(options.alpha)
    reading = {name: getattr(options, name) for name in READER_OPTIONS if getattr(options, name) is not None}
    if options.file in datasets.names() and not Path(options.file).exists():
        if reading:
            raise ValueError(f"--{next(iter(reading))} applies to files, and {options.file} is a bundled table")
        raw = datasets.load(options.file)
    else:
        raw = read_table(options.file, **reading)
    if options.costs:
        raw = with_costs(raw, read_costs(options.costs), options.drop)
    table = prepare(raw, options.discretize, options.on_missing)
    if "relation" not in taken and not table.complete:
        raise ValueError(f"{options.method} needs a complete table; add --on-missing drop or --on-missing value")
    say(raw.describe())
    seconds = 10 if options.time_limit is None and "time_limit" in taken else options.time_limit
    found = find_reduct(table, options.method, relation=relation, time_limit=seconds)
    say(f"\nreduct: {', '.join(found.attributes) or '(empty)'}")
    say(f"size: {len(found)} of {len(table.attributes)}, cost: {found.cost:g}, dependency: {found.dependency:.4g}")
    say(f"method: {found.method}, {'proven optimal' if found.optimal else 'not proven optimal'}")
    notes = explain(raw, table, found, options.on_missing)
    for note in notes:
        say(f"note: {note}")
    rules = reduct_rules(table, found.attributes) if options.rules else None
    if options.json:
        fields = ["attributes", "cost", "dependency", "optimal", "lower_bound", "method"]
        answer = {"format": 1, **{name: getattr(found, name) for name in fields}}
        answer |= {"rows": len(table), "decision": table.decision}
        answer |= {"rules": rules.to_frame().to_dict("records")} if rules else {}
        print(json.dumps(answer))
    elif rules:
        print(f"\n{rules}")


def _run(options: argparse.Namespace) -> int:
    from .experiments import runner

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that a batch system's kill also tidies up
    return runner.run(options.notebooks, options.out, runner.gather(options.file, options.pairs), options.fresh)


def _init(options: argparse.Namespace) -> None:
    from .experiments import runner

    for path in runner.copy_notebooks(options.folder):
        print(path)


def _verify(options: argparse.Namespace) -> int:
    from .experiments import verify

    return verify.verify(options.results, options.notebooks)
