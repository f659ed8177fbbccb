"""The algorithms that cost_sensitive.ipynb compares, and its units of work.

Each attribute is a test with a cost, and each algorithm seeks a cheap reduct. The precision α
(`alpha`) says how strictly missing cells are treated. Algorithm 3 runs a greedy search once for
each exponent θ (`theta`) on cost, and keeps the cheapest result.

A *setting* is a table under one binning: a dict of `dataset` (its name), `binning` and `table`. A
*case* is a setting with costs in its table, and the number of their random `draw`.

A *unit of work* is one call that `run.sweep` makes, with a case as its arguments. It returns rows
for runs.csv. It needs only the table, and takes the rest as `**labels`, which the sweep puts in
front of its rows.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import roughkit as rk
from roughkit.experiments import Rows, draw_costs, excess, timed

Tables = Mapping[str, rk.DecisionTable]
Algorithms = Mapping[str, Callable[..., rk.Reduct]]  # each is called as (table, relation=...)

GREEDY = "Algorithm 1"
BACKTRACKING = "Algorithm 2"
WEIGHTED = "Algorithm 3"
OPTIMAL = "optimal"
EXACT = (BACKTRACKING, OPTIMAL)  # these prove their answer, given time; any other is a heuristic
LABELS = {
    WEIGHTED: "Algorithm 3: greedy, uses costs",
    GREEDY: "Algorithm 1: greedy, ignores costs",
    BACKTRACKING: "Algorithm 2: exact, by backtracking",
    OPTIMAL: "Our exact search",
}
SHORTEST_TIMING = 0.01  # seconds; a quicker call is repeated for so long, and its median counts


def algorithms(thetas: Sequence[float], time_limit: float) -> Algorithms:
    """The paper's three algorithms and the kit's exact search, by name."""
    return {
        GREEDY: rk.greedy_reduct,
        BACKTRACKING: partial(rk.backtracking_reduct, time_limit=time_limit),
        WEIGHTED: partial(rk.cost_sensitive_reduct, thetas=thetas),
        OPTIMAL: partial(rk.optimal_reduct, time_limit=time_limit),
    }


# Tables and their costs


class Pricing(NamedTuple):
    """Where costs come from. The tables named in `own` keep theirs, and others get random ones."""

    own: Collection[str]
    seed: int
    cost_range: Sequence[int]


def settings(tables: Tables, binnings: Sequence[str]) -> Rows:
    """Each table under each binning, after which every value is a category.

    A table without numbers has nothing to bin, so it is one setting.
    """
    found = []
    for name, table in tables.items():
        own_binnings = binnings if table.numeric else ["none"]
        for binning in own_binnings:
            categorical = replace(rk.prepare(table, binning), numeric=())
            found.append({"dataset": name, "binning": binning, "table": categorical})
    return found


def cases(settings: Rows, draws: int, pricing: Pricing) -> Rows:
    """Each setting with each draw of random costs. One that has its own costs is one case."""
    found = []
    for setting in settings:
        name = setting["dataset"]
        if name in pricing.own:
            found.append({**setting, "draw": 0})
            continue
        for draw in range(draws):
            table = draw_costs(setting["table"], name, draw, pricing.seed, pricing.cost_range)
            found.append({**setting, "draw": draw, "table": table})
    return found


def rounds(settings: Rows, count: int, alphas: Sequence[float], pricing: Pricing) -> Rows:
    """The arguments of `timing_round`, for `count` rounds numbered by `repeat`.

    A round has each setting once, with the next draw of costs and the next α. When either runs
    out, it starts again from its first.
    """
    cases_by_setting = [cases([setting], count, pricing) for setting in settings]
    units = []
    for repeat in range(count):
        alpha = alphas[repeat % len(alphas)]
        for own_cases in cases_by_setting:
            case = own_cases[repeat % len(own_cases)]
            units.append({**case, "repeat": repeat, "alpha": alpha})
    return units


# Units of work


def cost_grid(
    table: rk.DecisionTable, alphas: Sequence[float], algorithms: Algorithms, **labels: object
) -> Rows:
    """A row for every algorithm at every α."""
    rows: Rows = []
    for alpha in alphas:
        reducts = solve(table, algorithms, alpha)
        rows.extend(describe(reducts, alpha).values())
    return rows


def solve(table: rk.DecisionTable, algorithms: Algorithms, alpha: float) -> dict[str, rk.Reduct]:
    """Each algorithm's reduct at this α."""
    relation = rk.VariablePrecisionTolerance(alpha)
    return {name: search(table, relation=relation) for name, search in algorithms.items()}


def describe(reducts: Mapping[str, rk.Reduct], alpha: float) -> dict[str, dict[str, Any]]:
    """A row of runs.csv for each algorithm's reduct.

    Its `excess` is the per cent by which it costs more than the best lower bound, which is the
    least cost once an exact search has finished. `evaluated` counts the subsets that it tried.
    """
    least = max(reduct.lower_bound for reduct in reducts.values())
    rows = {}
    for name, reduct in reducts.items():
        ran_out_of_time = name in EXACT and not reduct.optimal
        rows[name] = {
            "alpha": alpha,
            "algorithm": name,
            "cost": reduct.cost,
            "size": len(reduct),
            "excess": excess(reduct.cost, least),
            "proven": reduct.optimal,
            "cacheable": not ran_out_of_time,
            "evaluated": reduct.evaluated,
            "dependency": reduct.dependency,
        }
    return rows


def theta_grid(
    table: rk.DecisionTable, alphas: Sequence[float], thetas: Sequence[float], **labels: object
) -> Rows:
    """A row for each θ, when Algorithm 3 tries it alone at every α.

    `cost` is the mean over the alphas. `choices` counts the attributes that those searches added,
    and `highest` those among them that had the highest significance at their step.
    """
    relations = [rk.VariablePrecisionTolerance(alpha) for alpha in alphas]
    at_each_alpha = [rk.reducts_by_theta(table, relation=each, thetas=thetas) for each in relations]
    rows = []
    for theta in thetas:
        costs = []
        choices = 0
        highest = 0
        for reducts in at_each_alpha:
            reduct = reducts[theta]
            costs.append(reduct.cost)
            steps = reduct.steps
            if len(steps):  # an empty frame lacks the columns
                choices += len(steps)
                highest += (steps["significance"] == steps["highest_significance"]).sum()
        mean_cost = sum(costs) / len(costs)
        rows.append({"theta": theta, "cost": mean_cost, "choices": choices, "highest": highest})
    return rows


def timing_round(
    table: rk.DecisionTable, repeat: int, alpha: float, algorithms: Algorithms, **labels: object
) -> Rows:
    """One timing of each algorithm, on one thread."""
    relation = rk.VariablePrecisionTolerance(alpha)
    rows = []
    for name, search in algorithms.items():
        call = partial(search, table, relation=relation)
        if repeat == 0:
            call()  # loads the compiled code before the clock runs
        with rk.one_thread():
            seconds, _ = timed(call, SHORTEST_TIMING)
        rows.append({"algorithm": name, "seconds": seconds})
    return rows
