"""The decision table: values coded once as integers, with names, costs and row labels beside them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from html import escape
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ._checks import listed, number, one_of, unknown, warn
from ._coding import (
    are_numbers,
    distinct_rows,
    encode,
    identifiers,
    is_categorical,
    looks_continuous,
    looks_numeric,
)

Names = Iterable[Any] | str


class Source(NamedTuple):
    """How a table was read from a file, and the file's line for each row label."""

    description: str
    lines: np.ndarray


@dataclass(frozen=True, eq=False, repr=False)
class DecisionTable:
    """Objects described by condition attributes, each with one decision. Immutable.

    Build one with `from_frame`, `read_table` or `datasets.load`. `codes[i, j]` is the place of row i's value in
    `categories[j]`, or -1 if it is missing; `decision_codes[i]` is the place of its decision in `classes`.
    `numeric` names the measurements, and `left_out` the columns that were taken for identifiers. `binning` says how
    measurements were binned, or is "none" if each distinct number is meant as a category; `cuts` gives the cuts.

    >>> table = DecisionTable.from_frame(pd.DataFrame({"fever": ["yes", None, "no"], "flu": [1, 1, 0]}))
    >>> table.attributes, table.decision, table.codes.tolist()
    (('fever',), 'flu', [[1], [-1], [0]])
    """

    attributes: tuple[Any, ...]
    decision: Any
    codes: np.ndarray
    decision_codes: np.ndarray
    categories: tuple[pd.Index, ...]
    classes: pd.Index
    numeric: tuple[Any, ...]
    costs: np.ndarray
    index: pd.Index
    cuts: Mapping[Any, tuple[float, ...]] = field(default_factory=dict)
    _source: "Source | None" = None
    left_out: tuple[Any, ...] = ()
    binning: str | None = None
    _numbers: frozenset[Any] = (
        frozenset()
    )  # the columns that came as numbers, and were not declared nominal
    complete: bool = field(init=False)

    def __post_init__(self) -> None:
        # One layout for every table, so that each kernel is compiled once.
        for name, dtype in [
            ("codes", np.int32),
            ("decision_codes", np.int32),
            ("costs", np.float64),
        ]:
            array = np.asfortranarray(getattr(self, name), dtype=dtype)
            array.flags.writeable = False
            object.__setattr__(self, name, array)
        object.__setattr__(self, "cuts", MappingProxyType(dict(self.cuts)))
        object.__setattr__(self, "complete", bool(self.codes.min(initial=0) >= 0))

    def __reduce__(self) -> tuple[Any, ...]:
        values = {f.name: getattr(self, f.name) for f in fields(self) if f.init} | {
            "cuts": dict(self.cuts)
        }
        return type(self), tuple(values.values())

    @classmethod
    def from_frame(
        cls,
        frame: pd.DataFrame,
        *,
        decision: Any = None,
        numeric: Names | None = None,
        keep: Names | None = None,
    ) -> "DecisionTable":
        """Make a table from a DataFrame. Identifiers, such as names and row numbers, are left out with a warning.

        Parameters
        ----------
        frame : DataFrame
            A row for each object. NaN and None are missing. Its index gives the row labels.
        decision : column name or False, optional
            By default the last column. False makes a table with no decision: its reducts keep all distinct rows apart.
        numeric : list of column names, optional
            The measurements. All other columns are then categories under every relation. By default, the measurements
            are the columns of numbers with a fraction or more than 10 distinct values, unless their dtype is
            categorical.
        keep : list of column names, optional
            Columns that stay attributes, even if they look like identifiers.
        """
        frame, decision = _with_decision(frame, decision)
        columns = {name: column for name, column in frame.items() if name != decision}
        names = tuple(columns)
        measured, kept = (
            {names[j] for j in _places(() if n is None else n, names)} for n in (numeric, keep)
        )
        coded = {name: encode(column, name in measured) for name, column in columns.items()}
        left_out = [
            name for name in identifiers(coded) if name not in measured and name not in kept
        ]
        if left_out:
            warn(
                f"left out {listed(left_out)}, which looks like an identifier; name it in keep if it is an attribute"
            )
        coded = {name: coded[name] for name in names if name not in left_out}
        numbers = set(measured)
        if numeric is None:
            numbers = {name for name in coded if are_numbers(columns[name], coded[name][1])}
            measured = {
                n for n in numbers if looks_numeric(coded[n][1]) and not is_categorical(columns[n])
            }
        codes = (
            np.array([codes for codes, _ in coded.values()], np.int32)
            .reshape(len(coded), len(frame))
            .T
        )
        decision_codes, classes = (
            _row_classes(codes) if decision is None else _classes(frame[decision])
        )
        return cls(
            tuple(coded), decision, codes, decision_codes, tuple(values for _, values in coded.values()), classes,
            tuple(name for name in coded if name in measured), np.ones(len(coded)), frame.index,
            left_out=tuple(left_out), _numbers=frozenset(numbers),
        )  # fmt: skip

    def __len__(self) -> int:
        return len(self.decision_codes)

    def columns(self, attributes: Names | None = None) -> list[int]:
        """The place in `codes` of each named attribute.

        Parameters
        ----------
        attributes : name or list of names, optional
            By default all attributes.
        """
        return (
            list(range(len(self.attributes)))
            if attributes is None
            else _places(attributes, self.attributes)
        )

    def with_numbers(self) -> "DecisionTable":
        """The same table, in which `numeric` holds every column of numbers that is not declared nominal.

        This is how numeric relations and classifiers see a table: to them, grades from 1 to 10 are numbers too.

        >>> table = DecisionTable.from_frame(pd.DataFrame({"grade": [1, 3, 3], "passed": ["no", "yes", "yes"]}))
        >>> table.numeric, table.with_numbers().numeric
        ((), ('grade',))
        """
        measured, columns = set(self.numeric), zip(self.attributes, self.categories, strict=True)
        # The values of a binned column are no longer numbers.
        numeric = tuple(
            n for n, v in columns if n in measured or n in self._numbers and v.dtype.kind in "iuf"
        )
        return self if numeric == self.numeric else replace(self, numeric=numeric)

    @cached_property
    def is_number(self) -> np.ndarray:
        """For each attribute, whether `scaled` holds numbers there, and not the codes of categories."""
        numeric = set(self.with_numbers().numeric)
        return np.array([name in numeric for name in self.attributes], bool)

    @cached_property
    def scaled(self) -> np.ndarray:
        """A read-only float array with a column for each attribute, and NaN for missing.

        Numbers are scaled to [0, 1] by the range of their known values, and a constant is 0. Categories are codes.
        """
        scaled = self.codes.astype(float)
        for j in np.flatnonzero(self.is_number & (self.codes >= 0).any(axis=0)).tolist():
            scaled[:, j] = self.categories[j].values.take(self.codes[:, j])
        scaled[self.codes < 0] = np.nan
        if (infinite := np.isinf(scaled).any(axis=0)).any():
            name = self.attributes[int(infinite.argmax())]
            raise ValueError(
                f"column {name!r} holds an infinite value, so it has no scale; correct that cell"
            )
        low, high = np.fmin.reduce(scaled), np.fmax.reduce(scaled)  # these pass over NaN
        scaled -= np.where(self.is_number, low, 0)
        scaled /= np.where(self.is_number & (low < high), high - low, 1)
        scaled.flags.writeable = False
        return scaled

    def to_frame(self) -> pd.DataFrame:
        """The values, decision last: numbers for the numeric columns, and categoricals for the rest.

        A categorical is ordered if `with_numbers` would take it as numbers, and `from_frame` reads it back so.
        """
        data: dict[Any, Any] = {}
        numeric, numbers = set(self.numeric), set(self.with_numbers().numeric)
        for name, codes, values in zip(self.attributes, self.codes.T, self.categories, strict=True):
            if name in numeric:
                data[name] = pd.api.extensions.take(values.to_numpy(), codes, allow_fill=True)
            else:
                data[name] = pd.Categorical.from_codes(codes, values, ordered=name in numbers)
        if self.decision is not None:
            data[self.decision] = pd.Categorical.from_codes(self.decision_codes, self.classes)
        return pd.DataFrame(data, index=self.index)

    def take(self, rows: Any) -> "DecisionTable":
        """A table of some of the rows.

        Parameters
        ----------
        rows : positions, slice or boolean mask
            Positions count from 0.
        """
        try:
            rows = np.arange(len(self))[rows].reshape(-1)
        except IndexError as error:
            raise ValueError(
                f"rows must be positions among {len(self)} rows, or a mask of them: {error}"
            ) from None
        if not len(rows):
            raise ValueError("no rows would be left; a table needs at least one")
        codes = self.codes.T.take(rows, axis=1).T
        return replace(
            self, codes=codes, decision_codes=self.decision_codes[rows], index=self.index[rows]
        )

    def dropna(self) -> "DecisionTable":
        """The complete rows."""
        complete = (self.codes >= 0).all(axis=1)
        if not complete.any():
            raise ValueError(
                "every row has a missing cell; drop the emptiest columns, or treat missing as a value"
            )
        return self.take(complete)

    def missing_as_value(self) -> "DecisionTable":
        """Make missing a value of its own, `?`. Bin first: a numeric column with gaps becomes categorical."""
        codes, categories = self.codes.copy(order="F"), list(self.categories)
        gappy = np.flatnonzero((codes < 0).any(axis=0))
        for j in gappy:
            label = "?"
            while label in categories[j].astype(object):
                label += "?"
            codes[codes[:, j] < 0, j] = len(categories[j])
            categories[j] = categories[j].astype(object).append(pd.Index([label], dtype=object))
        numeric = tuple(name for name in self.numeric if self.attributes.index(name) not in gappy)
        return replace(self, codes=codes, categories=tuple(categories), numeric=numeric)

    def select(self, names: Names) -> "DecisionTable":
        """A table of some of the attributes, and the decision.

        Parameters
        ----------
        names : name or list of names
            The attributes to keep, in the order wanted. A `Reduct` will do.
        """
        kept, numeric = self.columns(names), set(self.numeric)
        attributes = tuple(self.attributes[j] for j in kept)
        return self._recoded(
            attributes=attributes,
            codes=self.codes[:, kept],
            categories=tuple(self.categories[j] for j in kept),
            numeric=tuple(name for name in attributes if name in numeric),
            costs=self.costs[kept],
            cuts={name: self.cuts[name] for name in attributes if name in self.cuts},
        )

    def _recoded(self, **changes: Any) -> "DecisionTable":
        """The table with other `codes`. These change which rows are distinct, which matters if it has no decision."""
        if self.decision is None:
            changes["decision_codes"], changes["classes"] = _row_classes(changes["codes"])
        return replace(self, **changes)

    def drop(self, names: Names) -> "DecisionTable":
        """The table without some of its attributes.

        Parameters
        ----------
        names : name or list of names
            The attributes to leave out.
        """
        dropped = set(_places(names, self.attributes + self.left_out))
        return self.select(name for j, name in enumerate(self.attributes) if j not in dropped)

    def with_costs(
        self, costs: Mapping[Any, float] | Sequence[float] | np.ndarray | pd.Series
    ) -> "DecisionTable":
        """Give every attribute a test cost.

        Parameters
        ----------
        costs : dict, Series or list of numbers
            By name, or in column order. Costs are finite and not negative.
        """
        if isinstance(costs, Mapping | pd.Series):
            by_name = dict(costs.items())
            strange = [
                name
                for name in by_name
                if name not in self.attributes and name not in self.left_out
            ]
            absent = [name for name in self.attributes if name not in by_name]
            if strange or absent:
                why = (
                    unknown("attribute", strange[0], self.attributes)
                    if strange
                    else f"no cost for {listed(absent)}"
                )
                raise ValueError(f"the costs do not match the table: {why}")
            costs = [by_name[name] for name in self.attributes]
        if np.ndim(costs) != 1 or len(costs) != len(self.attributes):
            raise ValueError(
                f"give one cost for each of the {len(self.attributes)} attributes, by name or in order"
            )
        checked = [
            number(f"the cost of {name!r}", c, 0)
            for name, c in zip(self.attributes, costs, strict=True)
        ]
        if sum(checked) == np.inf:
            raise ValueError("the costs are too large to add up; scale them down")
        return replace(self, costs=np.array(checked))

    def describe(self) -> str:
        """A few lines on what the table holds and how its file was understood."""
        counts = np.bincount(self.decision_codes, minlength=len(self.classes))
        classes = [
            f"{label} ({count})" for label, count in zip(self.classes, counts, strict=True) if count
        ]
        decision = f"{self.decision}, with classes {listed(classes, 10, str)}"
        measured = set(self.numeric)
        numbers = [name for name in self.with_numbers().numeric if name not in measured]
        lines = {
            "file": self._source.description if self._source else "",
            "rows": f"{len(self)}, attributes: {len(self.attributes)}, missing cells: {(self.codes < 0).sum()}",
            "decision": "none" if self.decision is None else decision,
            "numeric columns": listed(self.numeric, 15, str) or "none",
            "whole numbers, not binned": listed(numbers, 15, str),
            "left out as identifiers": listed(self.left_out, 15, str),
        }
        return "\n".join(f"{heading}: {text}" for heading, text in lines.items() if text)

    def __repr__(self) -> str:
        decision = f"decision {self.decision!r} with {len(np.unique(self.decision_codes))} classes"
        return (
            f"DecisionTable({len(self)} rows, {len(self.attributes)} attributes ({len(self.numeric)} numeric), "
            f"{'no decision' if self.decision is None else decision}, {(self.codes < 0).sum()} missing cells)"
        )

    def _repr_html_(self) -> str:
        head = self.take(slice(15 if len(self) <= 15 else 8)).to_frame().astype(object).fillna("?")
        return html_block(self.describe(), head)


def require_table(table: Any) -> None:
    if not isinstance(table, DecisionTable):
        raise ValueError(
            f"expected a DecisionTable, not {type(table).__name__}; use DecisionTable.from_frame"
        )


def require_decision(table: Any) -> None:
    require_table(table)
    if table.decision is None:
        raise ValueError(
            "this needs a decision, and the table has none; name one with decision= in from_frame"
        )


def require_binned(table: DecisionTable) -> None:
    """Nearly every measurement is distinct, so a few of them would tell all rows apart by chance."""
    if table.numeric and table.binning != "none":
        raise ValueError(
            f"the measurements in {listed(table.numeric, 4)} are not binned, so they would tell rows apart by chance; "
            "bin them with rk.discretize(table), or search under a numeric relation such as rk.Neighbourhood(0.15). "
            "If each distinct number is a category, say so with rk.prepare(table, 'none'), numeric=[] or binning: none"
        )


def html_block(summary: str, frame: pd.DataFrame) -> str:
    """A line and a table for a notebook, in which no name is taken for markup or maths."""
    grid = frame.to_html(max_cols=24, max_rows=40, border=0) if len(frame) else ""
    return f'<div class="tex2jax_ignore mathjax_ignore"><p style="white-space: pre-line">{escape(summary)}</p>{grid}</div>'


def warn_undecided(undecided: np.ndarray, decision: Any) -> None:
    warn(f"left out {undecided.sum()} of {len(undecided)} rows that have no {decision!r}")


def _classes(column: pd.Series) -> tuple[np.ndarray, pd.Index]:
    codes, classes = encode(column)
    if are_numbers(column, classes) and looks_continuous(classes, len(column)):
        raise ValueError(
            f"the decision {column.name!r} is continuous ({len(classes)} distinct numbers in {len(column)} rows); "
            "name another column as the decision, or group this one into classes"
        )
    return codes.astype(np.int32), classes


def _row_classes(codes: np.ndarray) -> tuple[np.ndarray, pd.Index]:
    """What stands for the classes of a table with no decision: one for each distinct row."""
    labels = distinct_rows(codes)
    return labels, pd.RangeIndex(labels.max() + 1)


def _places(names: Names, attributes: tuple[Any, ...]) -> list[int]:
    place = {name: j for j, name in enumerate(attributes)}
    names = names if isinstance(names, Iterable) and not isinstance(names, str) else [names]
    try:
        return list(dict.fromkeys(place[name] for name in names))
    except KeyError as error:
        if pd.api.types.is_integer(key := error.args[0]) and all(
            isinstance(a, str) for a in attributes
        ):
            raise ValueError(
                f"unknown attribute {key}; give names, such as table.attributes[{key}]"
            ) from None
        raise unknown("attribute", error.args[0], attributes) from None


def _with_decision(frame: pd.DataFrame, decision: Any) -> tuple[pd.DataFrame, Any]:
    """The rows that have a decision, and its column's name; None if the table has no decision."""
    if not isinstance(frame, pd.DataFrame):
        raise ValueError(
            f"expected a pandas DataFrame, not {type(frame).__name__}; wrap it in pd.DataFrame(...)"
        )
    if frame.empty:
        raise ValueError("the table is empty; it needs at least one row and a decision column")
    if frame.columns.has_duplicates:
        raise ValueError(
            f"duplicate column name {listed(frame.columns[frame.columns.duplicated()])}; rename it"
        )
    if decision is False:
        return frame, None
    decision = (
        frame.columns[-1]
        if decision is None
        else one_of("decision column", decision, frame.columns)
    )
    undecided = frame[decision].isna().to_numpy()
    if undecided.all():
        raise ValueError(f"the decision {decision!r} is missing in every row; name another column")
    if undecided.any():
        warn_undecided(undecided, decision)
        frame = frame[~undecided]
    return frame, decision
