"""`roughkit reduct`: from a file to a reduct and its rules.

`options` is the parsed command line. The *raw* table is the file as it was read. It is then
*prepared*: numbers are binned, and missing cells are treated as `--on-missing` says.
"""

import argparse
import json
import sys
from typing import Any

from .._checks import one_of
from ..measures import MEASURES, Ziarko, parse_measure
from ..preparation import BINNINGS, ON_MISSING, explain, prepare
from ..reducts import METHODS, find_within
from ..reducts.frontier import budget_reduct
from ..reducts.result import Reduct
from ..relations import (
    Dominance,
    FuzzySimilarity,
    Neighbourhood,
    Relation,
    VariablePrecisionTolerance,
    wants_numbers,
)
from ..rules import Rules, reduct_rules, short_rules
from ..rules.dominance import dominance_rules
from ..rules.model import RuleList
from ..sources import with_costs
from ..table import DecisionTable
from . import inputs
from .inputs import SEVERAL, AddArgument

DEFAULT_SECONDS = 10  # for an exact search
JSON_FORMAT = 1
SHOWN_RULES = 20


def add_options(add: AddArgument) -> None:
    """Declare the command's arguments, in the order in which `--help` lists them."""
    inputs.add_table(add)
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
    _add_goal_options(add)
    add(
        "--discretize", metavar="|".join(BINNINGS), help="how to bin numeric columns (default: mdl)"
    )
    add(
        "--on-missing", default="tolerance", metavar="|".join(ON_MISSING), help="default: tolerance"
    )
    add(
        "--time-limit",
        type=float,
        metavar="S",
        help=f"seconds for an exact search (default: {DEFAULT_SECONDS})",
    )
    add("--seed", type=int, metavar="N", help="for a method that draws at random (default: 0)")
    add("--steps", type=int, metavar="N", help="how long local_search goes on")
    add("--rules", action="store_true", help=f"also give its {SHOWN_RULES} best supported rules")
    add("--all-rules", action="store_true", help="also give all its rules")
    add(
        "--json", action="store_true", help="print one JSON object; all else goes to standard error"
    )
    inputs.add_reader_options(add)


def _add_goal_options(add: AddArgument) -> None:
    """The options that say what a reduct must keep: the relation, the measure, ε and include."""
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
    inputs.add_dominance_options(add)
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
    add("--include", **SEVERAL, metavar="COLUMN", help="force these into the reduct")


def reduct(options: argparse.Namespace) -> None:
    """Read the table, search it, and print the answer."""
    relation = _relation(options)
    binning = _binning(options, relation)
    raw = _read_table(options)
    table = prepare(raw, binning, options.on_missing)
    _check_method(options.method, table)
    found = _search(table, relation, options)

    # With --json, standard output must hold the JSON object alone.
    stream = sys.stderr if options.json else sys.stdout
    print(raw.describe(), end="\n\n", file=stream)
    print(_summary(table, found), file=stream)
    for note in explain(raw, table, found, options.on_missing):
        print(f"note: {note}", file=stream)

    rules = None
    if options.rules or options.all_rules:
        rules = _rules(table, relation, found)
    if options.json:
        print(json.dumps(_json_object(table, found, rules)))
    elif rules:
        print(f"\n{_rules_text(rules, options.all_rules)}")


def _relation(options: argparse.Namespace) -> Relation | None:
    """The relation that the options choose, or None for the default."""
    dominance = inputs.dominance(options)
    given = [options.alpha, options.radius, dominance]
    if sum(option is not None for option in given) + options.fuzzy > 1:
        raise ValueError(
            "--alpha, --radius, --fuzzy and --dominance each choose a relation; give only one"
        )
    stray_p = options.p is not None and options.radius is None
    stray_t_norm = options.t_norm and not options.fuzzy
    if stray_p or stray_t_norm:
        raise ValueError("--p goes with --radius, and --t-norm with --fuzzy")

    if options.radius is not None:
        return Neighbourhood(options.radius, 2 if options.p is None else options.p)
    if options.fuzzy:
        return FuzzySimilarity(options.t_norm or "lukasiewicz")
    if options.alpha is not None:
        return VariablePrecisionTolerance(options.alpha)
    return dominance


def _binning(options: argparse.Namespace, relation: Relation | None) -> str:
    """How to bin numeric columns. A relation on numbers must get them as they are."""
    default = "none" if wants_numbers(relation) else "mdl"
    binning = one_of("binning", options.discretize or default, BINNINGS)
    changes_numbers = binning != "none" or options.on_missing == "value"
    if wants_numbers(relation) and changes_numbers:
        raise ValueError(
            "--dominance, --radius and --fuzzy take numbers as they are; "
            "leave out --discretize and --on-missing value"
        )
    return binning


def _read_table(options: argparse.Namespace) -> DecisionTable:
    """The raw table, with its costs."""
    table = inputs.read_table(options)
    if options.costs:
        return with_costs(table, options.costs, options.drop)
    return table


def _check_method(method: str, table: DecisionTable) -> None:
    """Refuse a method that cannot take the table, with a remedy in the command line's terms."""
    one_of("method", method, METHODS)
    if not table.complete and "missing" not in METHODS[method].honours:
        raise ValueError(
            f"{method} needs a complete table; add --on-missing drop or --on-missing value"
        )


def _search(table: DecisionTable, relation: Relation | None, options: argparse.Namespace) -> Reduct:
    """Run the method, or with --budget the search within a budget."""
    keywords = {"include": options.include, "measure": parse_measure(options.measure)}
    # A method without a time limit refuses one that the user gives, but ignores the default.
    if options.time_limit is not None:
        keywords["time_limit"] = options.time_limit
    for name in ("seed", "steps"):
        if getattr(options, name) is not None:
            keywords[name] = getattr(options, name)
    if options.budget is None:
        return find_within(
            table, options.method, relation, DEFAULT_SECONDS, epsilon=options.epsilon, **keywords
        )
    is_random = "seed" in keywords or "steps" in keywords
    if options.epsilon or options.method != "optimal" or is_random:
        raise ValueError(
            "--budget has its own search, and finds the least loss; "
            "leave out --method and --epsilon, and any --seed or --steps"
        )
    keywords.setdefault("time_limit", DEFAULT_SECONDS)
    return budget_reduct(table, options.budget, relation=relation, **keywords)


def _summary(table: DecisionTable, found: Reduct) -> str:
    """The lines that give the attributes, their worth, and how they were found."""
    title = "within budget" if found.method == "budget" else "reduct"
    names = ", ".join(found.attributes) or "(empty)"
    size = f"{len(found)} of {len(table.attributes)}"
    lines = [
        f"{title}: {names}",
        f"size: {size}, cost: {found.cost:g}, dependency: {found.dependency:.4g}",
    ]
    measure = _measure_as_typed(found)
    if found.epsilon or measure != "dependency":
        lines.append(f"loss: {found.loss:.4g} by {measure}, at epsilon {found.epsilon:g}")
    how = [found.method, "proven optimal" if found.optimal else "not proven optimal"]
    if found.binning:
        how.append(f"with binning {found.binning}")
    lines.append(f"method: {', '.join(how)}")
    return "\n".join(lines)


def _measure_as_typed(found: Reduct) -> str:
    """The measure, in the form that --measure takes."""
    if isinstance(found.measure, Ziarko):
        return f"ziarko:{found.measure.beta:g}"
    return str(found.measure)


def _rules(table: DecisionTable, relation: Relation | None, found: Reduct) -> Rules:
    if isinstance(relation, Dominance):
        return dominance_rules(table, relation, found)
    if wants_numbers(relation):
        # A rule for each distinct measurement would cover one row, so these get thresholds.
        return short_rules(table.with_numbers(), found)
    return reduct_rules(table, found)


def _rules_text(rules: Rules, show_all: bool) -> str:
    """The best supported rules. An ordered list makes sense only as a whole."""
    if show_all or len(rules) <= SHOWN_RULES or isinstance(rules, RuleList):
        return str(rules)
    lines = rules.lines()
    best = rules.to_frame()["support"].nlargest(SHOWN_RULES).index
    note = (
        f"These are the {SHOWN_RULES} best supported of {len(rules):,} rules. "
        "For the rest, add --all-rules. For a few that predict well, use roughkit rules."
    )
    return "\n".join([*(lines[place] for place in best), note])


def _json_object(table: DecisionTable, found: Reduct, rules: Rules | None) -> dict[str, Any]:
    answer = {
        "format": JSON_FORMAT,
        "attributes": found.attributes,
        "cost": found.cost,
        "dependency": found.dependency,
        "optimal": found.optimal,
        "lower_bound": found.lower_bound,
        "method": found.method,
        "loss": found.loss,
        "epsilon": found.epsilon,
        "binning": found.binning,
        "measure": _measure_as_typed(found),
        "rows": len(table),
        "decision": table.decision,
        "left_out": table.left_out,
        "spellings": {name: dict(merged) for name, merged in table.spellings.items()},
    }
    if rules is not None:
        answer["rules"] = rules.to_frame().to_dict("records")
    return answer
