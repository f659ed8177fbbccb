"""How fast is a reduct found? Races with scikit-rough, backtracking and scikit-learn's tree."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeClassifier

import roughkit as rk
from roughkit.experiments import Rows, Run, bars, draw_costs, label_methods, timed

from studies.benchmark.inputs import COST_RANGE, frame_named
from studies.benchmark.peers import peer
from studies.benchmark.races import Side, race_row
from studies.benchmark.timing import LEAST_SECONDS, require, rounds
from studies.benchmark.works import LABELS, WORKS, search, table_for, time_work

RIVAL = "scikit-rough's greedy reduct"
BACKTRACKING_CASES = [{"dataset": "hepatitis"}, {"dataset": "credit-approval"}]
TREE_CASES = [{"dataset": "kr-vs-kp"}, {"dataset": "letter"}]
TIMED_CALLS = 7  # of each exact search, for each draw of costs
# fuzzy-rough-learn scales by the population's deviation and we by the sample's, so its answer
# need only come this close to our goal.
FUZZY_SLACK = 0.001


def peer_cases(synthetic_rows: Sequence[int]) -> list[dict[str, Any]]:
    every_work = ["decomposition", "optimal", "all_reducts"]
    return [
        {"dataset": "mushroom", "works": every_work},
        {"dataset": "kr-vs-kp", "works": every_work},
        {"dataset": "letter", "works": ["decomposition", "optimal"]},
        {"dataset": "tic-tac-toe", "works": ["optimal"]},
        *(
            {"dataset": f"synthetic-{rows}", "works": ["decomposition"]}
            for rows in dict.fromkeys(synthetic_rows)
        ),
    ]


def against_peer(dataset: str, works: list[str], repeats: int, peer_python: str, seed: int) -> Rows:
    """Our works against a rival library's one greedy reduct. The works must share one goal."""
    frame = frame_named(dataset, seed)
    table = table_for(works[0], frame)
    goal = WORKS[works[0]].goal
    for work in works:
        search(work, table)  # compiles the kernels
    if works[0] == "fuzzy":
        rival = peer(peer_python, "frlearn", frame)
        objective = rk.objective(table, epsilon=FUZZY_SLACK, **goal)
    else:
        rival = peer(peer_python, "skrough", frame, **goal)
        objective = rk.objective(table, **goal)

    rows = []
    with rival as ask:
        for repeat in rounds(repeats):
            answer = ask()
            require(objective.keeps(answer.columns), "the peer did not keep the objective")
            theirs = {"rival seconds": answer.seconds, "rival size": len(answer.columns)}
            for work in works:
                ours = time_work(work, frame)
                rows.append({"work": work, "repeat": repeat, **ours, **theirs})
    return rows


def against_backtracking(dataset: str, repeats: int, seed: int) -> Rows:
    """`optimal_reduct` against Ju et al.'s Algorithm 2, at α = 0.5 on equal-frequency bins.

    Each round has its own draw of costs.
    """
    binned = rk.discretize(rk.datasets.load(dataset))
    rows = []
    for draw in range(repeats):
        our_seconds, ours = _time_exact_search("optimal", binned, dataset, draw, seed)
        their_seconds, theirs = _time_exact_search("backtracking", binned, dataset, draw, seed)
        require(ours.cost == theirs.cost, "the two exact searches disagree")
        our_side = Side(our_seconds, len(ours))
        their_side = Side(their_seconds, len(theirs))
        rows.append(race_row("optimal, alpha 0.5", draw, our_side, their_side))
    return rows


def _time_exact_search(
    method: str, table: rk.DecisionTable, dataset: str, draw: int, seed: int
) -> tuple[float, rk.Reduct]:
    """The median seconds and the reduct. Each call gets a new table, with the same costs."""
    relation = rk.VariablePrecisionTolerance(0.5)
    copies = [draw_costs(table, dataset, draw, seed, COST_RANGE) for _ in range(1 + TIMED_CALLS)]
    first, *others = copies
    rk.find_reduct(first, method, relation=relation)  # compiles the kernels
    calls = [timed(partial(rk.find_reduct, copy, method, relation=relation)) for copy in others]
    times, reducts = zip(*calls, strict=True)
    for reduct in reducts:
        require(reduct.optimal, f"{method} gave no proof")
        require(rk.is_reduct(first, reduct, relation=relation), f"{method} gave no reduct")
    return float(np.median(times)), reducts[0]


def against_sklearn(dataset: str, repeats: int) -> Rows:
    """Our unpruned ID3 tree against scikit-learn's, which gets a column for each value."""
    table = rk.datasets.load(dataset)
    frame = table.to_frame().iloc[:, :-1]
    one_hot = pd.get_dummies(frame).to_numpy(np.float32)
    classes = np.array(table.decision_codes)
    ours = rk.RoughTreeClassifier(criterion="information_gain", prune=False)
    theirs = DecisionTreeClassifier(criterion="entropy", random_state=0)

    def one_round(repeat: int) -> dict[str, Any]:
        our_seconds, _ = timed(partial(ours.fit, frame, classes), LEAST_SECONDS)
        their_seconds, _ = timed(partial(theirs.fit, one_hot, classes), LEAST_SECONDS)
        require(
            ours.score(frame, classes) == theirs.score(one_hot, classes),
            "the trees fit their training rows unequally",
        )
        our_side = Side(our_seconds, ours.tree_.n_leaves)
        their_side = Side(their_seconds, theirs.get_n_leaves())
        return race_row("tree", repeat, our_side, their_side)

    one_round(0)  # warms up both sides, and does not count
    return [one_round(repeat) for repeat in range(repeats)]


def label_works() -> None:
    """Name the works in every figure. The first colours are the clearest, so the bars get them."""
    in_bars = {"decomposition": LABELS["decomposition"], "optimal": LABELS["optimal"], RIVAL: RIVAL}
    label_methods(in_bars | LABELS)


def show_times(run: Run, races: pd.DataFrame) -> None:
    """The main figure: each side's time to find one reduct, from the rows of `against_peer`."""
    ours = races[races["work"] != "all_reducts"]
    ours = ours.assign(method=ours["work"], ms=1000 * ours["seconds"])
    # The rival ran once in a round, and its time stands in the row of each of our works.
    theirs = races.drop_duplicates(["dataset", "repeat"])
    theirs = theirs.assign(method=RIVAL, ms=1000 * theirs["rival seconds"])
    figure = bars(pd.concat([theirs, ours]), x="ms", y="dataset", hue="method", xlabel="time (ms)")
    caption = (
        "The time to find a reduct; shorter is better. "
        "A bar is the median of the rounds, and a line their range."
    )
    run.figure("against_peer", figure, caption, main=True)
