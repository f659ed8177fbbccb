"""Dominance against its definitions, which are written out here one pair of rows at a time."""

import pickle
from itertools import combinations, product
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import roughkit as rk
from roughkit.sources import digest

WORDS = ["low", "medium", "high", "top"]  # not in the order of the alphabet
CLASSES = ["poor", "fair", "good", "best"]
CAR = rk.datasets.load("car")


class Case(NamedTuple):
    """`cells[row][column]` is a number from 0 for the worst, or None. So is a class."""

    cells: list
    classes: list
    kinds: list
    costs: list

    @property
    def rows(self):
        return range(len(self.cells))

    @property
    def names(self):
        return [f"a{column}" for column in range(len(self.kinds))]

    def frame(self, cells):
        columns = {}
        for column, (name, kind) in enumerate(zip(self.names, self.kinds, strict=True)):
            columns[name] = [written(row[column], kind) for row in cells]
        return pd.DataFrame(columns)

    @property
    def table(self):
        frame = self.frame(self.cells).assign(d=[CLASSES[rank] for rank in self.classes])
        return rk.DecisionTable.from_frame(frame, keep=self.names).with_costs(self.costs)

    @property
    def relation(self):
        orders = [WORDS if kind == "listed" else kind for kind in self.kinds]
        return rk.Dominance(dict(zip(self.names, orders, strict=True)) | {"d": CLASSES})

    def dominates(self, x, y, columns=None):
        for column in range(len(self.kinds)) if columns is None else columns:
            own = self.cells[x][column]
            other = self.cells[y][column]
            if own is None or other is None:
                continue
            if own < other or (own != other and self.kinds[column] == "none"):
                return False
        return True

    def clashes(self, columns=None):
        pairs = product(self.rows, self.rows)
        worse = [(x, y) for x, y in pairs if self.classes[x] < self.classes[y]]
        return [(x, y) for x, y in worse if self.dominates(x, y, columns)]

    def positive(self, columns=None):
        return set(self.rows).difference(*self.clashes(columns))

    def loss(self, columns, measure):
        if measure == "pairs":
            return 2 * len(self.clashes(columns)) / len(self.rows)
        return 1 - len(self.positive(columns)) / len(self.rows)

    def lower(self, sign, rank, consistency, columns=None):
        if sign == ">=":
            outside = {y for y in self.rows if self.classes[y] < rank}
        else:
            outside = {y for y in self.rows if self.classes[y] > rank}
        lower = set()
        for x in set(self.rows) - outside:
            pairs = [(y, x) if sign == ">=" else (x, y) for y in outside]
            against = sum(self.dominates(*pair, columns) for pair in pairs)
            if against <= consistency * len(outside) + 1e-9:
                lower.add(x)
        return lower


def written(rank, kind):
    if rank is None:
        return None
    if kind == "up":
        return 2.5 * rank - 2.5
    if kind == "down":
        return 10 - rank
    return WORDS[rank]


@st.composite
def cases(draw):
    """Classes follow the cells, but for a few, so that there are both clashes and certain rows."""
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    rows = int(rng.integers(1, 17))
    width = int(rng.integers(1, 5))
    ranks = rng.integers(4, size=(rows, width))
    classes = np.where(rng.random(rows) < 0.15, rng.integers(4, size=rows), ranks.sum(1) // width)
    missing = rng.random(ranks.shape) < rng.choice([0, 0.15])
    kinds = rng.choice(["up", "down", "listed", "none"], width).tolist()
    costs = rng.integers(1, 9, width).tolist()
    return Case(np.where(missing, None, ranks).tolist(), classes.tolist(), kinds, costs)


def subsets(width):
    return [chosen for size in range(width + 1) for chosen in combinations(range(width), size)]


CONSISTENCIES = st.sampled_from([0, 0, 0.1, 0.34, 1])


@given(cases(), CONSISTENCIES, st.data())
def test_unions_and_regions_are_those_of_the_definitions(case, consistency, data):
    columns = data.draw(st.sampled_from(subsets(len(case.kinds))))
    names = [case.names[column] for column in columns]
    table = case.table
    found = rk.unions(table, case.relation, names, consistency=consistency)

    ranks = sorted(set(case.classes))
    assert len(found) == 2 * (len(ranks) - 1)
    for below, above in zip(ranks, ranks[1:], strict=False):
        at_least = case.lower(">=", above, consistency, columns)
        at_most = case.lower("<=", below, consistency, columns)
        assert found[">=", CLASSES[above]].lower == at_least
        assert found[">=", CLASSES[above]].upper == set(case.rows) - at_most
        assert found["<=", CLASSES[below]].lower == at_most
        assert found["<=", CLASSES[below]].upper == set(case.rows) - at_least

    region = rk.positive_region(table, names, relation=case.relation)
    assert set(np.flatnonzero(region)) == case.positive(columns)
    assert rk.loss(table, names, case.relation, "pairs") == case.loss(columns, "pairs")
    related = case.relation.related(table, names, 0)
    assert related.tolist() == [case.dominates(y, 0, columns) for y in case.rows]


@given(
    cases(), st.sampled_from(["dependency", "pairs"]), st.sampled_from([0, 0, 0.3]), st.booleans()
)
def test_reducts_are_those_of_trying_every_subset(case, measure, epsilon, includes):
    losses = {chosen: case.loss(chosen, measure) for chosen in subsets(len(case.kinds))}
    full = case.loss(None, measure)
    limit = full + epsilon * (losses[()] - full) + 1e-9
    included = {0} if includes else set()
    keeping = [set(chosen) for chosen, loss in losses.items() if loss <= limit]
    keeping = [chosen for chosen in keeping if included <= chosen]
    minimal = [chosen for chosen in keeping if not any(other < chosen for other in keeping)]

    table = case.table
    goal = {"relation": case.relation, "measure": measure, "epsilon": epsilon}
    goal["include"] = [case.names[column] for column in included]
    best = rk.optimal_reduct(table, **goal)
    assert best.optimal
    assert best.cost == min(sum(case.costs[column] for column in chosen) for chosen in minimal)
    assert set(table.columns(rk.forward_reduct(table, **goal))) in minimal
    if not includes:
        del goal["include"]
        listed = [sorted(table.columns(names)) for names in rk.all_reducts(table, **goal)]
        assert sorted(listed) == sorted(map(sorted, minimal))


@given(cases(), CONSISTENCIES)
def test_rules_cover_the_lower_approximations_and_none_is_spare(case, consistency):
    table = case.table
    rules = rk.dominance_rules(table, case.relation, consistency=consistency)
    frame = rules.to_frame()
    ranks = sorted(set(case.classes))
    for sign, bound, step in [(">=", "at least", 1), ("<=", "at most", -1)]:
        own = frame[frame["bound"] == bound]
        rank_of = {rule: CLASSES.index(label) for rule, label in own["decision"].items()}
        rows_of = {rule: set(rules.rows(table, rule)) for rule in own.index}
        for rank in ranks[::step][1:]:
            lower = case.lower(sign, rank, consistency)
            outside = {row for row in case.rows if step * case.classes[row] < step * rank}
            saying = [rule for rule in own.index if step * rank_of[rule] >= step * rank]
            assert not lower.difference(*(rows_of[rule] for rule in saying))
            for rule in own.index[own["decision"] == CLASSES[rank]]:
                assert len(rows_of[rule] & outside) <= consistency * len(outside) + 1e-9
                assert lower.difference(*(rows_of[other] for other in saying if other != rule))
    if consistency == 0:
        rows = sorted(case.positive())
        assert (rules.predict(table)[rows] == table.decision_codes[rows]).all()


@given(cases(), CONSISTENCIES)
def test_a_better_row_never_gets_a_worse_class(case, consistency):
    rules = rk.dominance_rules(case.table, case.relation, consistency=consistency)
    # Numbers also take values between and beyond those of training.
    steps = [np.arange(-1, 8) * 0.6 if kind in ("up", "down") else range(4) for kind in case.kinds]
    seen = [{row[column] for row in case.cells} for column in range(len(steps))]
    for column, kind in enumerate(case.kinds):
        if kind == "none":
            steps[column] = sorted(seen[column] - {None})
    if not all(map(len, steps)):
        return
    predicted = rules.apply(case.frame(list(product(*steps))))["predicted"]
    grid = np.array([CLASSES.index(label) for label in predicted]).reshape(list(map(len, steps)))
    for column, kind in enumerate(case.kinds):
        if kind != "none":
            assert (np.diff(grid, axis=column) >= 0).all()


def test_no_condition_of_a_rule_can_go():
    ranked = rk.Dominance().ranked(CAR)
    for rule in rk.dominance_rules(CAR).to_frame().itertuples():
        step = 1 if rule.bound == "at least" else -1
        outside = step * ranked.class_ranks < step * CAR.orders["class"].index(rule.decision)
        meeting = []
        for name, _, value in map(str.split, rule.conditions.split(" and ")):
            [ranks] = ranked.ranks[CAR.columns(name)]
            meeting.append(step * ranks[outside] >= step * CAR.orders[name].index(value))
        conditions_failed = (~np.array(meeting)).sum(axis=0)
        assert conditions_failed.all()
        for meets in meeting:
            assert (~meets & (conditions_failed == 1)).any()


@given(cases(), st.data())
def test_adding_gives_the_loss_of_each_set(case, data):
    objective = rk.objective(case.table, relation=case.relation)
    chosen = [a for a in objective.all if data.draw(st.booleans())]
    losses = [objective.loss({*chosen, a}) for a in objective.all]
    assert objective.adding(chosen, objective.all).tolist() == losses


def test_many_blocks_threads_and_over_64_columns_give_what_the_matrix_gives():
    rng = np.random.default_rng(0)
    values = rng.integers(1000, size=(5200, 2))
    classes = (values.sum(axis=1) + rng.integers(40, size=len(values))) // 700
    frame = pd.DataFrame(np.hstack([np.zeros((len(values), 64)), values])).assign(d=classes)
    table = rk.DecisionTable.from_frame(frame)
    clash = classes[:, None] < classes
    for column in values.T:
        clash &= column[:, None] >= column
    region = rk.positive_region(table, relation=rk.Dominance())
    assert (region == ~clash.any(axis=0) & ~clash.any(axis=1)).all()
    assert rk.loss(table, None, rk.Dominance(), "pairs") == 2 * clash.sum() / len(table)
    assert rk.optimal_reduct(table, relation=rk.Dominance()).attributes == (64, 65)


@pytest.mark.parametrize("method", sorted(set(rk.METHODS) - {"decomposition", "whole_table"}))
def test_every_method_takes_it(method):
    table = rk.datasets.load("breast-cancer-wisconsin").take(slice(120))
    better = rk.Dominance({"Class": ["benign", "malignant"]})
    found = rk.find_reduct(table, method, relation=better)
    assert rk.dependency(table, found, relation=better) == rk.dependency(table, relation=better)


def test_the_frontier_the_core_and_significance_take_it():
    better = rk.Dominance(CAR.orders)
    assert rk.frontier(CAR, relation=better)["loss"].iloc[-1] == pytest.approx(36 / 1728)
    assert rk.core(CAR, relation=better) == CAR.attributes
    some = CAR.attributes[1:]
    fall = rk.dependency(CAR, some, relation=better) - rk.dependency(CAR, some[1:], relation=better)
    assert rk.significance(CAR, some, relation=better)["maint"] == pytest.approx(fall)


def test_car_knows_its_orders_and_keeps_the_checksum_of_the_release():
    acceptable = rk.unions(CAR)[">=", "acc"]
    assert len(acceptable.lower) == 500
    assert len(acceptable.upper) == 536
    assert len(rk.dominance_rules(CAR)) == 66
    assert digest(CAR) == "ddba514ab989aadd8e1ab0b234ac7ba3f9e6c761e13c4b80439eb7fbfa5ea696"


def flats(**columns):
    frame = pd.DataFrame({"rent": [900, 650.5, 400], **columns, "d": [1, 2, 3]})
    return rk.DecisionTable.from_frame(frame, keep=["rent", *columns])


def test_rules_read_as_people_write_them():
    rules = rk.dominance_rules(flats(), rk.Dominance({"rent": "down"}))
    assert [line.split("  ")[0] for line in str(rules).splitlines()] == [
        "if rent ≤ 400 then d is at least 3",
        "if rent ≤ 650.5 then d is at least 2",
        "if rent ≥ 900 then d is at most 1",
        "if rent ≥ 650.5 then d is at most 2",
    ]


@pytest.mark.parametrize(
    ("column", "order"),
    [
        (pd.Categorical(["low", "medium", "high"], WORDS, ordered=True), None),
        (pd.Categorical(["high", "medium", "low"], WORDS, ordered=True), "down"),
        (pd.Categorical([2, 10, 30], [30, 2, 10]), None),
        (pd.cut([1, 2, 3], 3), None),
        (["2", "10", "30"], "up"),
        (["2", "4", "more"], [2, 4, "more"]),
        ([3, 1, 2], [3, 1, 2]),
    ],
)
def test_every_way_to_give_an_order_survives_saving(column, order, tmp_path):
    table = flats(a=column).drop("rent")
    better = rk.Dominance({} if order is None else {"a": order})
    assert rk.dependency(table, relation=better) == 1
    rk.dominance_rules(table, better).save(tmp_path / "rules.json")
    predicted = rk.load_rules(tmp_path / "rules.json").apply(pd.DataFrame({"a": column}))
    assert predicted["predicted"].tolist() == [1, 2, 3]


def test_bins_keep_their_order():
    table = rk.discretize(flats(), cuts={"rent": [500, 700]})
    rules = rk.dominance_rules(table, rk.Dominance({"rent": "down"}))
    assert rules.apply(pd.DataFrame({"rent": [701, 700, 500]}))["predicted"].tolist() == [1, 2, 3]


def test_a_class_with_no_rows_is_never_predicted():
    table = CAR.take(CAR.decision_codes != CAR.classes.get_loc("unacc"))
    assert ("<=", "unacc") not in rk.unions(table)
    assert (rk.dominance_rules(table).predict(table) == table.decision_codes).all()


@pytest.mark.parametrize(
    ("orders", "message"),
    [
        ({"veiw": "none"}, "'veiw'; did you mean 'view'"),
        ({}, "'view' has no order"),
        ({"view": "up"}, "'view' has no order"),
        ({"view": ["wall", "park"]}, "'view' holds 'sea', which its order lacks"),
        ({"view": ["wall", "park", "sea", "wall"]}, "'view' has 'wall' twice"),
        ({"view": {"wall", "park", "sea"}}, "order of 'view' must be"),
        ({"view": "upwards"}, "'view'.*'upwards'"),
        ({"view": "none", "d": "none"}, "order for the decision 'd'"),
        ({"view": "none", "d": [1, 2]}, "'d' holds 3, which its order lacks"),
        (["view"], "an order for each column by name"),
    ],
)
@pytest.mark.parametrize("function", [rk.unions, rk.dominance_rules, rk.optimal_reduct])
def test_a_wrong_order_is_refused_by_name(function, orders, message):
    with pytest.raises(ValueError, match=message):
        function(flats(view=["wall", "park", "sea"]), relation=rk.Dominance(orders))


@pytest.mark.parametrize(
    "function", [rk.approximate, rk.lower_approximation, rk.upper_approximation]
)
def test_approximating_one_class_points_to_unions(function):
    with pytest.raises(ValueError, match=r"rk\.unions"):
        function(CAR, "acc", relation=rk.Dominance())


def test_what_is_not_defined_is_refused():
    with pytest.raises(ValueError, match="entropy is not defined under Dominance"):
        rk.forward_reduct(CAR, relation=rk.Dominance(), measure="entropy")
    with pytest.raises(ValueError, match="must be a Dominance"):
        rk.unions(CAR, rk.Tolerance())
    with pytest.raises(ValueError, match="consistency must be"):
        rk.dominance_rules(CAR, consistency=5)


def test_it_can_be_pickled_and_hashed():
    better = rk.Dominance(CAR.orders)
    assert {better} == {pickle.loads(pickle.dumps(better))}
