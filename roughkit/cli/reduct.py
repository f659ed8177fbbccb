"""`roughkit reduct`: from a file to a reduct and its rules."""

import argparse
import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from .._checks import one_of
from ..measures import MEASURES, Ziarko, parse_measure
from ..preparation import BINNINGS, ON_MISSING, explain, prepare
from ..reducts import METHODS, find_within
from ..reducts.frontier import budget_reduct
from ..reducts.result import Reduct
from ..relations import (
    FuzzySimilarity,
    Neighbourhood,
    Relation,
    VariablePrecisionTolerance,
    wants_numbers,
)
from ..rules import reduct_rules, short_rules
from ..sources import READER_OPTIONS, load_table, with_costs
from ..table import DecisionTable


def add_options(add: Callable[..., Any]) -> None:
    add(
        "file",
        metavar="FILE",
        help="CSV or other text, ARFF, a workbook, .mat, or a bundled table's name",
    )
    add("--decision", metavar="NAME", help="the decision column (default: the last)")
    add("--costs", metavar="FILE", help="two columns, attribute and cost (default: 1 each)")
    add(
        "--budget",
        type=float,
        metavar="B",
        help="find the best attributes that cost at most B in all",
    )
    add(
        "--method",
        default="optimal",
        metavar="NAME",
        help=f"{', '.join(METHODS)} (default: optimal)",
    )
    add(
        "--alpha",
        type=float,
        metavar="A",
        help="use variable precision tolerance, with A in [0, 1]",
    )
    add(
        "--radius",
        type=float,
        metavar="R",
        help="use neighbourhoods of the numbers, as a share of each range",
    )
    add("--p", type=float, metavar="1|2|inf", help="the neighbourhood's norm (default: 2)")
    add("--fuzzy", action="store_true", help="use fuzzy similarity of the numbers")
    add(
        "--t-norm",
        metavar="lukasiewicz|min",
        help="the fuzzy similarity's t-norm (default: lukasiewicz)",
    )
    add(
        "--measure",
        default="dependency",
        metavar="NAME",
        help=f"{', '.join(MEASURES)}, or ziarko:BETA",
    )
    add(
        "--epsilon",
        type=float,
        default=0,
        metavar="E",
        help="the share of what all attributes know that may be lost",
    )
    add(
        "--include",
        action="extend",
        nargs="+",
        metavar="COLUMN",
        help="force these into the reduct",
    )
    add(
        "--discretize", metavar="|".join(BINNINGS), help="how to bin numeric columns (default: mdl)"
    )
    add(
        "--on-missing", default="tolerance", metavar="|".join(ON_MISSING), help="default: tolerance"
    )
    add("--time-limit", type=float, metavar="S", help="seconds for an exact search (default: 10)")
    add("--rules", action="store_true", help="also give the reduct's rules")
    add(
        "--json", action="store_true", help="print one JSON object; all else goes to standard error"
    )
    add(
        "--header",
        action=argparse.BooleanOptionalAction,
        help="whether the first row names the columns",
    )
    add("--sep", metavar="CHAR", help="the separator; also 'tab' or 'space'")
    add("--decimal", metavar="CHAR", help="the decimal mark")
    add("--sheet", metavar="NAME", help="the worksheet, or a .mat file's arrays, as X,Y")
    add("--encoding", metavar="NAME", help="the text encoding")
    several = {"action": "extend", "nargs": "+"}
    add("--missing", **several, metavar="TEXT", help="also means missing")
    add(
        "--numeric",
        **several,
        metavar="COLUMN",
        help="take only these as measurements; 'all' for all numbers",
    )
    add("--drop", **several, metavar="COLUMN", help="leave these out")
    add("--keep", **several, metavar="COLUMN", help="keep these, though they look like identifiers")


def reduct(options: argparse.Namespace) -> None:
    def say(text: str) -> None:
        print(text, file=sys.stderr if options.json else sys.stdout)

    relation = _relation(options)
    binning = one_of(
        "binning", options.discretize or ("none" if wants_numbers(relation) else "mdl"), BINNINGS
    )
    if wants_numbers(relation) and (binning != "none" or options.on_missing == "value"):
        raise ValueError(
            "--radius and --fuzzy take numbers as they are; leave out --discretize and --on-missing value"
        )
    raw = _table(options)
    table = prepare(raw, binning, options.on_missing)
    if (
        "missing" not in METHODS[one_of("method", options.method, METHODS)].honours
        and not table.complete
    ):
        raise ValueError(
            f"{options.method} needs a complete table; add --on-missing drop or --on-missing value"
        )
    found = _search(table, relation, options)
    say(raw.describe())
    say(
        f"\n{'reduct' if options.budget is None else 'within budget'}: {', '.join(found.attributes) or '(empty)'}"
    )
    say(
        f"size: {len(found)} of {len(table.attributes)}, cost: {found.cost:g}, dependency: {found.dependency:.4g}"
    )
    measure = (
        f"ziarko:{found.measure.beta:g}" if isinstance(found.measure, Ziarko) else found.measure
    )
    if found.epsilon or measure != "dependency":
        say(f"loss: {found.loss:.4g} by {measure}, at epsilon {found.epsilon:g}")
    proof = "proven optimal" if found.optimal else "not proven optimal"
    say(
        f"method: {found.method}, {proof}"
        + (f", with binning {found.binning}" if found.binning else "")
    )
    for note in explain(raw, table, found, options.on_missing):
        say(f"note: {note}")
    # A block of equal measurements is one row, so unbinned numbers get rules with thresholds.
    learn, seen = (
        (short_rules, table.with_numbers()) if wants_numbers(relation) else (reduct_rules, table)
    )
    rules = learn(seen, found) if options.rules else None
    if options.json:
        fields = [
            "attributes",
            "cost",
            "dependency",
            "optimal",
            "lower_bound",
            "method",
            "loss",
            "epsilon",
            "binning",
        ]
        answer = {
            "format": 1,
            **{name: getattr(found, name) for name in fields},
            "measure": measure,
        }
        answer |= {"rows": len(table), "decision": table.decision, "left_out": table.left_out}
        answer |= {"rules": rules.to_frame().to_dict("records")} if rules else {}
        print(json.dumps(answer))
    elif rules:
        print(f"\n{rules}")


def _relation(options: argparse.Namespace) -> Relation | None:
    if (options.alpha is not None) + (options.radius is not None) + options.fuzzy > 1:
        raise ValueError("--alpha, --radius and --fuzzy each choose a relation; give only one")
    if options.p is not None and options.radius is None or options.t_norm and not options.fuzzy:
        raise ValueError("--p goes with --radius, and --t-norm with --fuzzy")
    if options.radius is not None:
        return Neighbourhood(options.radius, 2 if options.p is None else options.p)
    if options.fuzzy:
        return FuzzySimilarity(options.t_norm or "lukasiewicz")
    return None if options.alpha is None else VariablePrecisionTolerance(options.alpha)


def _search(table: DecisionTable, relation: Relation | None, options: argparse.Namespace) -> Reduct:
    goal: dict[str, Any] = {"include": options.include, "measure": parse_measure(options.measure)}
    goal |= {} if options.time_limit is None else {"time_limit": options.time_limit}
    if options.budget is None:
        return find_within(table, options.method, relation, 10, epsilon=options.epsilon, **goal)
    if options.epsilon or options.method != "optimal":
        raise ValueError(
            "--budget has its own search, and finds the least loss; leave out --method and --epsilon"
        )
    return budget_reduct(
        table,
        options.budget,
        relation=relation,
        **goal | {"time_limit": goal.get("time_limit", 10)},
    )


def _table(options: argparse.Namespace) -> DecisionTable:
    source = (
        Path(options.file) if Path(options.file).is_file() else options.file
    )  # before a bundled table of that name
    table = load_table(source, {name: getattr(options, name) for name in READER_OPTIONS})
    return with_costs(table, options.costs, options.drop) if options.costs else table
