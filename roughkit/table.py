"""The decision table: values coded once as integers, with names, costs and row labels.

A table never changes. Each method that would change it returns a new one, made by `replace`.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from html import escape
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ._attributes import Names, choose_attributes, find_places, numbered
from ._checks import listed, number, one_of, unknown, warn
from ._coding import Coded, Name, distinct_rows, with_plain_dtype
from ._columns import Order, as_pandas, code_columns
from ._guesses import looks_continuous

ARRAY_TYPES = {"codes": np.int32, "decision_codes": np.int32, "costs": np.float64}
MOST_COLUMNS_SHOWN = 24
MAPPINGS = ("cuts", "orders", "spellings", "notation")


class Source(NamedTuple):
    """How a table was read from a file."""

    description: str
    lines: np.ndarray  # the row with the label i is on the file's line lines[i]


@dataclass(frozen=True, eq=False, repr=False)
class DecisionTable:
    """Objects described by condition attributes, each with one decision. Immutable.

    Build one with `from_frame`, `read_table` or `datasets.load`.

    Attributes
    ----------
    attributes, decision
        The names of the columns. `decision` is None if the table has none. Each distinct row then
        counts as a class of its own.
    codes, categories
        `codes[i, j]` is the place of row i's value in `categories[j]`, or -1 if it is missing.
    decision_codes, classes
        `decision_codes[i]` is the place of row i's decision in `classes`.
    numeric
        The names of the measurements.
    costs
        Each attribute's test cost.
    index
        The rows' labels.
    cuts
        The cuts of each binned attribute.
    source
        How the table's file was read, or None if it came from no file.
    left_out
        The names of the columns that were taken for identifiers.
    binning
        How measurements were binned, or "none" if each distinct number is meant as a category.
    orders
        The order of each attribute, or of the decision, that has a declared one: "up", "down",
        "none", or its values from worst to best. `Dominance` uses them.
    spellings
        For each column in which a file spelt one value in several ways, the value that each other
        spelling became, as in {"smoker": {"yes": "Yes"}}.
    notation
        How the table's file wrote its cells, such as the decimal mark, so that a later file can be
        read in the same way.
    complete
        Whether no cell is missing.

    Examples
    --------
    >>> frame = pd.DataFrame({"fever": ["yes", None, "no"], "flu": [1, 1, 0]})
    >>> table = DecisionTable.from_frame(frame)
    >>> table.attributes, table.decision, table.codes.tolist()
    (('fever',), 'flu', [[1], [-1], [0]])
    """

    attributes: tuple[Name, ...]
    decision: Name
    codes: np.ndarray
    decision_codes: np.ndarray
    categories: tuple[pd.Index, ...]
    classes: pd.Index
    numeric: tuple[Name, ...]
    costs: np.ndarray
    index: pd.Index
    cuts: Mapping[Name, tuple[float, ...]] = field(default_factory=dict)
    source: Source | None = None
    left_out: tuple[Name, ...] = ()
    binning: str | None = None
    orders: Mapping[Name, Order] = field(default_factory=dict)
    spellings: Mapping[Name, Mapping[str, str]] = field(default_factory=dict)
    notation: Mapping[str, Any] = field(default_factory=dict)
    # The columns that came as numbers, measurements or not, and were not declared nominal.
    _came_as_numbers: frozenset[Name] = frozenset()
    complete: bool = field(init=False)

    def __post_init__(self) -> None:
        """Make the parts read-only. A frozen dataclass can be set only through `object`."""
        # One dtype and memory order for every table, so that each kernel is compiled once.
        for name, dtype in ARRAY_TYPES.items():
            array = np.asfortranarray(getattr(self, name), dtype=dtype)
            array.flags.writeable = False
            object.__setattr__(self, name, array)
        for name in MAPPINGS:
            object.__setattr__(self, name, MappingProxyType(dict(getattr(self, name))))
        object.__setattr__(self, "complete", bool(self.codes.min(initial=0) >= 0))

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        """Pickle a table as a call of its constructor, so that the copy is read-only too."""
        arguments = {part.name: getattr(self, part.name) for part in fields(self) if part.init}
        for name in MAPPINGS:
            arguments[name] = dict(arguments[name])  # a read-only mapping cannot be pickled
        return type(self), tuple(arguments.values())

    @classmethod
    def from_frame(
        cls,
        frame: pd.DataFrame,
        *,
        decision: Name = None,
        numeric: Names | None = None,
        keep: Names | None = None,
    ) -> "DecisionTable":
        """Make a table from a DataFrame.

        Identifiers, such as names and row numbers, are left out with a warning.

        Parameters
        ----------
        frame : DataFrame
            A row for each object. NaN and None are missing. Its index gives the row labels. It may
            also be a table of polars or Arrow.
        decision : column name or False, optional
            By default the last column. False makes a table with no decision: its reducts keep all
            distinct rows apart.
        numeric : list of column names or "all", optional
            The measurements. All other columns are then categories under every relation. By
            default, the measurements are the columns of numbers with a fraction or more than 10
            distinct values, unless their dtype is categorical. "all" is every column of numbers.
        keep : list of column names, optional
            Columns that stay attributes, even if they look like identifiers.
        """
        frame = as_pandas(frame)
        _check_frame(frame)
        decision = _decision_name(frame, decision)
        if decision is not None:
            # First, since a row of totals or notes may hold text among a column's numbers.
            undecided = with_plain_dtype(frame[decision]).isna().to_numpy()
            if undecided.any():
                frame = frame[_decided_rows(undecided, decision)]
        columns = code_columns(frame)
        return table_of_columns(
            columns.coded,
            frame.index,
            decision=decision,
            numbers=columns.numbers,
            grades=columns.grades,
            numeric=numeric,
            keep=keep,
            orders=columns.orders,
        )

    def __len__(self) -> int:
        return len(self.decision_codes)

    def columns(self, attributes: Names | None = None) -> list[int]:
        """The place in `codes` of each named attribute.

        Parameters
        ----------
        attributes : name or list of names, optional
            By default all attributes.
        """
        if attributes is None:
            return list(range(len(self.attributes)))
        return find_places(attributes, self._place_of)

    @cached_property
    def _place_of(self) -> dict[Name, int]:
        return numbered(self.attributes)

    def with_numbers(self) -> "DecisionTable":
        """The same table, in which `numeric` holds every column of numbers not declared nominal.

        This is how numeric relations and classifiers see a table: to them, grades from 1 to 10 are
        numbers too.

        >>> frame = pd.DataFrame({"grade": [1, 3, 3], "passed": ["no", "yes", "yes"]})
        >>> table = DecisionTable.from_frame(frame)
        >>> table.numeric, table.with_numbers().numeric
        ((), ('grade',))
        """
        measured = set(self.numeric)
        numeric = []
        for name, values in zip(self.attributes, self.categories, strict=True):
            # A column that came as numbers holds intervals once it is binned.
            if name in measured or (name in self._came_as_numbers and values.dtype.kind in "iuf"):
                numeric.append(name)
        if tuple(numeric) == self.numeric:
            return self
        return replace(self, numeric=tuple(numeric))

    @cached_property
    def is_number(self) -> np.ndarray:
        """For each attribute, whether `scaled` holds numbers there, and not codes of categories."""
        numeric = set(self.with_numbers().numeric)
        return np.array([name in numeric for name in self.attributes], bool)

    @cached_property
    def scaled(self) -> np.ndarray:
        """A read-only float array with a column for each attribute, and NaN for missing.

        Numbers are scaled to [0, 1] by the range of their known values, and a constant is 0.
        Categories are codes.
        """
        scaled = self.codes.astype(float)
        has_known_value = (self.codes >= 0).any(axis=0)
        for j in np.flatnonzero(self.is_number & has_known_value).tolist():
            scaled[:, j] = self.categories[j].values.take(self.codes[:, j])
        scaled[self.codes < 0] = np.nan
        infinite = np.isinf(scaled).any(axis=0)
        if infinite.any():
            name = self.attributes[int(infinite.argmax())]
            raise ValueError(
                f"column {name!r} holds an infinite value, so it has no scale; correct that cell"
            )
        low = np.fmin.reduce(scaled)  # fmin and fmax pass over NaN
        high = np.fmax.reduce(scaled)
        scaled -= np.where(self.is_number, low, 0)
        scaled /= np.where(self.is_number & (low < high), high - low, 1)
        scaled.flags.writeable = False
        return scaled

    def to_frame(self) -> pd.DataFrame:
        """The values, decision last: numbers for the numeric columns, and categoricals otherwise.

        A categorical is ordered if `orders` lists its values, or if `with_numbers` would take it
        as numbers. `from_frame` reads it back so.
        """
        measured = set(self.numeric)
        numbers = set(self.with_numbers().numeric)
        data = {}
        for name, codes, values in zip(self.attributes, self.codes.T, self.categories, strict=True):
            if name in measured:
                data[name] = _numbers_by_row(codes, values.to_numpy())
            else:
                data[name] = self._categorical(name, Coded(codes, values), name in numbers)
        if self.decision is not None:
            classes = Coded(self.decision_codes, self.classes)
            data[self.decision] = self._categorical(self.decision, classes, holds_grades=False)
        return pd.DataFrame(data, index=self.index)

    def _categorical(self, name: Name, column: Coded, holds_grades: bool) -> pd.Categorical:
        cells = pd.Categorical.from_codes(*column, ordered=holds_grades, validate=False)
        order = self.orders.get(name)
        if isinstance(order, tuple) and set(order).issuperset(column.values):
            return cells.set_categories(order, ordered=True)
        return cells

    def take(self, rows: Sequence[int] | slice | np.ndarray | pd.Series) -> "DecisionTable":
        """A table of some of the rows.

        Parameters
        ----------
        rows : positions, slice or boolean mask
            Positions count from 0.
        """
        try:
            positions = np.arange(len(self))[rows].reshape(-1)
        except IndexError as error:
            raise ValueError(
                f"rows must be positions among {len(self)} rows, or a mask of them: {error}"
            ) from None
        if not len(positions):
            raise ValueError("no rows would be left; a table needs at least one")
        return replace(
            self,
            codes=self.codes.T.take(positions, axis=1).T,  # stays in column order: no second copy
            decision_codes=self.decision_codes[positions],
            index=self.index[positions],
        )

    def dropna(self) -> "DecisionTable":
        """The complete rows."""
        complete = (self.codes >= 0).all(axis=1)
        if not complete.any():
            raise ValueError(
                "every row has a missing cell; drop the emptiest columns, "
                "or treat missing as a value"
            )
        return self.take(complete)

    def missing_as_value(self) -> "DecisionTable":
        """Make missing a value of its own, `?`.

        Bin first: a numeric column with missing cells becomes categorical.
        """
        codes = self.codes.copy(order="F")
        categories = list(self.categories)
        changed = set()
        for j in np.flatnonzero((codes < 0).any(axis=0)):
            values = categories[j].astype(object)
            label = "?"
            while label in values:
                label += "?"
            codes[codes[:, j] < 0, j] = len(values)
            categories[j] = values.append(pd.Index([label], dtype=object))
            changed.add(self.attributes[j])
        numeric = tuple(name for name in self.numeric if name not in changed)
        return replace(self, codes=codes, categories=tuple(categories), numeric=numeric)

    def select(self, names: Names) -> "DecisionTable":
        """A table of some of the attributes, and the decision.

        Parameters
        ----------
        names : name or list of names
            The attributes to keep, in the order wanted. A `Reduct` will do.
        """
        kept = self.columns(names)
        attributes = tuple(self.attributes[j] for j in kept)
        measured = set(self.numeric)
        stay = {*attributes, self.decision}
        return replace_codes(
            self,
            self.codes[:, kept],
            attributes=attributes,
            categories=tuple(self.categories[j] for j in kept),
            numeric=tuple(name for name in attributes if name in measured),
            costs=self.costs[kept],
            cuts={name: self.cuts[name] for name in attributes if name in self.cuts},
            orders={name: order for name, order in self.orders.items() if name in stay},
            spellings={name: merged for name, merged in self.spellings.items() if name in stay},
        )

    def drop(self, names: Names) -> "DecisionTable":
        """The table without some of its attributes.

        Parameters
        ----------
        names : name or list of names
            The attributes to leave out.
        """
        # It is no mistake to name an identifier, which is gone already.
        dropped = set(find_places(names, numbered(self.attributes + self.left_out)))
        return self.select(name for j, name in enumerate(self.attributes) if j not in dropped)

    def with_costs(
        self, costs: Mapping[Name, float] | Sequence[float] | np.ndarray | pd.Series
    ) -> "DecisionTable":
        """Give every attribute a test cost.

        Parameters
        ----------
        costs : dict, Series or list of numbers
            By name, or in column order. Costs are finite and not negative.
        """
        if isinstance(costs, Mapping | pd.Series):
            costs = self._costs_in_column_order(dict(costs.items()))
        if np.ndim(costs) != 1 or len(costs) != len(self.attributes):
            raise ValueError(
                f"give one cost for each of the {len(self.attributes)} attributes, "
                "by name or in order"
            )
        checked = [
            number(f"the cost of {name!r}", cost, low=0)
            for name, cost in zip(self.attributes, costs, strict=True)
        ]
        if sum(checked) == np.inf:
            raise ValueError("the costs are too large to add up; scale them down")
        return replace(self, costs=np.array(checked))

    def _costs_in_column_order(self, costs: Mapping[Name, float]) -> list[float]:
        """Each attribute must have a cost. An identifier that was left out may have one too."""
        mismatch = "the costs do not match the table"
        columns = {*self.attributes, *self.left_out}
        for name in costs:
            if name not in columns:
                raise ValueError(f"{mismatch}: {unknown('attribute', name, self.attributes)}")
        absent = [name for name in self.attributes if name not in costs]
        if absent:
            raise ValueError(f"{mismatch}: no cost for {listed(absent)}")
        return [costs[name] for name in self.attributes]

    def describe(self) -> str:
        """A few lines on what the table holds and how its file was understood."""
        lines = []
        if self.source:
            lines.append(f"file: {self.source.description}")
        lines.append(
            f"rows: {len(self)}, attributes: {len(self.attributes)}, "
            f"missing cells: {(self.codes < 0).sum()}"
        )
        lines.append(f"decision: {self._describe_decision()}")
        if self.numeric:
            lines.append(f"numeric columns: {listed(self.numeric, 15, str)}")
        else:
            lines.append("numeric columns: none")
        measured = set(self.numeric)
        other_numbers = [name for name in self.with_numbers().numeric if name not in measured]
        if other_numbers:
            lines.append(f"whole numbers, not binned: {listed(other_numbers, 15, str)}")
        if self.left_out:
            lines.append(f"left out as identifiers: {listed(self.left_out, 15, str)}")
        if self.spellings:
            lines.append(f"read as one value: {self._describe_spellings()}")
        return "\n".join(lines)

    def _describe_spellings(self) -> str:
        """Such as "'yes' as 'Yes' in smoker"."""
        merges = []
        for name, merged in self.spellings.items():
            for spelling, value in merged.items():
                merges.append(f"{spelling!r} as {value!r} in {name}")
        return listed(merges, 15, str)

    def _describe_decision(self) -> str:
        """Such as "flu, with classes no (4), yes (3)"."""
        if self.decision is None:
            return "none"
        counts = np.bincount(self.decision_codes, minlength=len(self.classes))
        classes = [
            f"{label} ({count})" for label, count in zip(self.classes, counts, strict=True) if count
        ]
        return f"{self.decision}, with classes {listed(classes, 10, str)}"

    def __repr__(self) -> str:
        if self.decision is None:
            decision = "no decision"
        else:
            classes = len(np.unique(self.decision_codes))
            decision = f"decision {self.decision!r} with {classes} classes"
        return (
            f"DecisionTable({len(self)} rows, {len(self.attributes)} attributes "
            f"({len(self.numeric)} numeric), {decision}, {(self.codes < 0).sum()} missing cells)"
        )

    def _repr_html_(self) -> str:
        """What a notebook shows: the summary, and all of a small table or the top of a long one."""
        shown = len(self) if len(self) <= 15 else 8
        # The middle of a wide table is not shown, so it need not be made.
        outer = self.attributes[:MOST_COLUMNS_SHOWN] + self.attributes[-MOST_COLUMNS_SHOWN:]
        head = self.take(slice(shown)).select(outer).to_frame().astype(object)
        return html_block(self.describe(), head.where(head.notna(), "?"))


def table_of_columns(
    columns: Mapping[Name, Coded],
    index: pd.Index,
    *,
    decision: Name,
    numbers: Collection[Name],
    grades: Collection[Name] = (),
    numeric: Names | None = None,
    keep: Names | None = None,
    orders: Mapping[Name, Order] = MappingProxyType({}),
) -> DecisionTable:
    """A table of coded columns, among which is the decision, unless that is None.

    The columns named in `numbers` hold sorted numbers. Those in `grades` do too, but are not taken
    for measurements by a guess. `numeric` and `keep` are as in `from_frame`.
    """
    coded = dict(columns)
    if decision is not None and (coded[decision].codes < 0).any():
        rows = _decided_rows(coded[decision].codes < 0, decision)
        coded = {name: Coded(codes[rows], values) for name, (codes, values) in coded.items()}
        index = index[rows]
    if decision is not None:
        classes = coded.pop(decision)
        if decision in numbers:
            _refuse_continuous(decision, classes)

    attributes = choose_attributes(coded, numbers, grades, numeric, keep)
    coded = attributes.coded
    codes = np.empty((len(index), len(coded)), np.int32, order="F")
    for j, column in enumerate(coded.values()):
        codes[:, j] = column.codes
    if decision is None:
        classes = _class_for_each_distinct_row(codes)
    return DecisionTable(
        attributes=tuple(coded),
        decision=decision,
        codes=codes,
        decision_codes=classes.codes.astype(np.int32),  # a copy, which shares no frame's memory
        categories=tuple(column.values for column in coded.values()),
        classes=classes.values,
        numeric=tuple(name for name in coded if name in attributes.measured),
        costs=np.ones(len(coded)),
        index=index,
        left_out=attributes.left_out,
        orders={name: order for name, order in orders.items() if name not in attributes.left_out},
        _came_as_numbers=frozenset(attributes.numbers),
    )


def replace_codes(table: DecisionTable, codes: np.ndarray, **changes: Any) -> DecisionTable:
    """A copy of the table with other `codes`, and with any other fields given as `changes`.

    The classes of a table with no decision are its distinct rows, so they are found anew.
    """
    if table.decision is None:
        classes = _class_for_each_distinct_row(codes)
        changes["decision_codes"] = classes.codes
        changes["classes"] = classes.values
    return replace(table, codes=codes, **changes)


def require_table(table: object) -> None:
    if not isinstance(table, DecisionTable):
        raise ValueError(
            f"expected a DecisionTable, not {type(table).__name__}; use DecisionTable.from_frame"
        )


def require_decision(table: DecisionTable) -> None:
    require_table(table)
    if table.decision is None:
        raise ValueError(
            "this needs a decision, and the table has none; name one with decision= in from_frame"
        )


def require_binned(table: DecisionTable) -> None:
    """Refuse measurements: nearly all are distinct, so a few would tell rows apart by chance."""
    if table.numeric and table.binning != "none":
        raise ValueError(
            f"the measurements in {listed(table.numeric, 4)} are not binned, so they would tell "
            "rows apart by chance; bin them with rk.discretize(table), or search under a numeric "
            "relation such as rk.Neighbourhood(0.15). If each distinct number is a category, say "
            "so with rk.prepare(table, 'none'), numeric=[] or binning: none"
        )


def html_block(summary: str, frame: pd.DataFrame) -> str:
    """A line and a table for a notebook, in which no name is taken for markup or maths."""
    html = f'<p style="white-space: pre-line">{escape(summary)}</p>'
    if len(frame):
        html += frame.to_html(max_cols=MOST_COLUMNS_SHOWN, max_rows=40, border=0)
    return f'<div class="tex2jax_ignore mathjax_ignore">{html}</div>'


def warn_undecided(undecided: np.ndarray, decision: Name) -> None:
    """Say that the rows marked in `undecided` are left out."""
    warn(f"left out {undecided.sum()} of {len(undecided)} rows that have no {decision!r}")


def _numbers_by_row(codes: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Integers stay integers, unless a cell is missing."""
    if codes.min() >= 0:
        return values[codes]
    return pd.api.extensions.take(values, codes, allow_fill=True)


def _check_frame(frame: pd.DataFrame) -> None:
    if not isinstance(frame, pd.DataFrame):
        raise ValueError(
            f"expected a pandas DataFrame, not {type(frame).__name__}; wrap it in pd.DataFrame(...)"
        )
    if frame.empty:
        raise ValueError("the table is empty; it needs at least one row and a decision column")
    if frame.columns.has_duplicates:
        repeated = frame.columns[frame.columns.duplicated()]
        raise ValueError(f"duplicate column name {listed(repeated)}; rename it")


def _decision_name(frame: pd.DataFrame, given: Name) -> Name:
    """The column that `from_frame`'s argument `decision` stands for; None for no decision."""
    if given is False:
        return None
    if given is None:
        return frame.columns[-1]
    return one_of("decision column", given, frame.columns)


def _decided_rows(undecided: np.ndarray, decision: Name) -> np.ndarray:
    """The mask of the rows that stay. A warning counts the others."""
    if undecided.all():
        raise ValueError(f"the decision {decision!r} is missing in every row; name another column")
    warn_undecided(undecided, decision)
    return ~undecided


def _refuse_continuous(decision: Name, column: Coded) -> None:
    if looks_continuous(column.values, len(column.codes)):
        raise ValueError(
            f"the decision {decision!r} is continuous ({len(column.values)} distinct numbers in "
            f"{len(column.codes)} rows); name another column as the decision, or group this one "
            "into classes"
        )


def _class_for_each_distinct_row(codes: np.ndarray) -> Coded:
    """What stands for the decision in a table that has none."""
    labels = distinct_rows(codes)
    return Coded(labels, pd.RangeIndex(labels.max() + 1))
