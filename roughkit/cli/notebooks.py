"""The commands around notebooks: run, new, collect, init and verify.

Each imports its machinery when it is called, so that the other commands start quickly.
"""

import sys
from argparse import Action, Namespace
from collections.abc import Callable, Sequence
from pathlib import Path

AddArgument = Callable[..., Action]  # a parser's add_argument
SHIELD = "="


def shield_values(words: Sequence[str]) -> list[str]:
    """Mark each value of -p, or argparse would take one such as -1e-3 for an option."""
    shielded = list(words)
    for place, word in enumerate(words[:-2]):
        if word == "-p":
            shielded[place + 2] = SHIELD + words[place + 2]
    return shielded


def run_options(add: AddArgument) -> None:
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


def run(options: Namespace) -> None:
    from ..experiments.running import runner, yaml_values

    pairs = [(name, value.removeprefix(SHIELD)) for name, value in options.pairs]
    given = yaml_values.gather(options.file, pairs)
    for report in runner.run(options.notebooks, options.out, given, options.fresh):
        print(report, flush=True)


def new_options(add: AddArgument) -> None:
    add("path", type=Path, metavar="NAME")


def new(options: Namespace) -> None:
    from ..experiments.running.scaffold import new_paper

    notebook, module = new_paper(options.path)
    print(f"Wrote {notebook} and {module}. Run them with: roughkit run {notebook} --out results")


def collect_options(add: AddArgument) -> None:
    add(
        "folders",
        nargs="+",
        type=Path,
        metavar="FOLDER",
        help="a run's folder, or one that holds several",
    )
    add("--out", type=Path, metavar="FILE", help="a new CSV file (default: standard output)")


def collect(options: Namespace) -> None:
    from ..experiments.running.batches import collected_csv

    if options.out and options.out.exists():
        raise ValueError(f"{options.out} exists; remove it, or choose another name")
    content = collected_csv(options.folders)
    if options.out:
        options.out.write_bytes(content)
    else:
        sys.stdout.buffer.write(content)


def init_options(add: AddArgument) -> None:
    add("folder", type=Path, metavar="DIR")


def init(options: Namespace) -> None:
    from ..experiments.running.scaffold import copy_notebooks

    for path in copy_notebooks(options.folder):
        print(path)


def verify_options(add: AddArgument) -> None:
    add("notebooks", nargs="*", metavar="NOTEBOOK", help="default: the papers")
    add(
        "--results",
        type=Path,
        default=Path("results"),
        metavar="DIR",
        help="the stored results (default: results)",
    )


def verify(options: Namespace) -> int:
    from ..experiments.running import verify

    return verify.verify(options.results, options.notebooks)
