"""The fields of a file of saved rules. Users keep such files, so each must always stay readable."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field, FiniteFloat, StrictBool, StrictInt, StrictStr

Number = StrictInt | Annotated[FiniteFloat, Field(strict=True)]
Plain = StrictStr | StrictBool | Number
Count = Annotated[StrictInt, Field(ge=0, le=2**40)]
Weight = Annotated[FiniteFloat, Field(gt=0)]
Sign = Literal["=", "≠", "≤", ">", "≥"]


class Record(BaseModel, extra="forbid", frozen=True):
    pass


class Interval(Record, frozen=True):
    low: Number | None  # None is infinite
    high: Number | None
    closed: Literal["left", "right", "both", "neither"]


Value = Plain | Interval


class Rule(Record, frozen=True):
    conditions: list[tuple[Plain, Sign, Value | None]] = Field(alias="if")
    bound: Literal["at least", "at most"] | None = None
    then: Value
    rows: list[Count]  # of each class, among the training rows that the rule took


class Attribute(Record, frozen=True):
    name: Plain
    cuts: list[FiniteFloat] | None = None
    values: list[Value] = []
    numeric: bool = False  # whether a new number counts as the nearest of the values
    spellings: dict[str, str] = {}


class Notation(Record, frozen=True):
    """How the training file wrote its cells. `readers/notation.py` has the meanings."""

    missing: list[str] = []
    decimal: Literal[".", ","] | None = None
    separator: str | None = None
    width: Count | None = None
    first_index: Count | None = None


class SavedRules(Record, frozen=True):
    format: StrictInt
    kind: Literal["list", "voting", "dominance"]
    decision: Plain
    classes: list[Value] = Field(min_length=1)
    class_sizes: list[Count]
    class_weights: list[Weight] | None = None
    class_order: list[Value] | None = None  # from worst to best
    class_spellings: dict[str, str] = {}
    rules: list[Rule]
    attributes: list[Attribute]
    notation: Notation
