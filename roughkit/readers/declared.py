"""Text formats that declare their columns. Each function returns the declarations, and the rows of data."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any, TextIO

from .grid import MISSING, Format, Heading, Rows, check_size, clean

QUOTED = r"""'(?:[^'\\]|\\.|'')*+'|"(?:[^"\\]|\\.)*+\""""
# A quotation mark counts only at the start of a value, so that O'Brien needs none.
UNCOMMENTED = re.compile(rf"(?:(?<![^\s,{{])(?:{QUOTED})|[^%])*+")
BETWEEN_COMMAS = re.compile(rf"(?:^|,)\s*+((?:{QUOTED})(?=\s*(?:,|$))|[^,]*)")
BETWEEN_BLANKS = re.compile(rf"{QUOTED}|[^\s,]+")
ATTRIBUTE = re.compile(
    rf"({QUOTED}|[^\s{{]+)\s*(?:\{{(.*)\}}|(numeric|real|integer|string|date)\b.*)", re.IGNORECASE
)
ORANGE_TYPE = re.compile(
    r"c|continuous|numeric|n|d|discrete|categorical|s|string|text|t|time|\S+( \S+)+|"
)
ORANGE_FLAGS = re.compile(r"((c|class|i|ignore|m|meta|w|weight|-dc \S+|[^\s=]+=(\\ |\S)*+)( +|$))*")
ORANGE_LETTERS = re.compile(
    r"[cmi][CDST]?|[CDST][cmi]?|"
)  # a flag and a type in short, as in cD#iris


def arff(text: TextIO) -> tuple[Format, Rows]:
    """Weka's ARFF, dense or sparse, and KEEL's dialect of it, which adds ranges, @inputs, @outputs and <null>."""
    lines = _statements(text, "%")
    form, data = _arff_header(lines), list(lines)
    zeros = [
        (heading.allowed or ["0"])[0] for heading in form.headings
    ]  # what a sparse row leaves out
    check_size(len(data), len(zeros), len(data) * len(zeros))
    return form, ((line, _arff_row(content, line, zeros)) for line, content in data)


def _arff_header(lines: Iterator[tuple[int, str]]) -> Format:
    headings, roles = [], {}
    for line, content in lines:
        found = re.match(r"(?i)(@relation|@attribute|@inputs?|@outputs?|@data)\s*(.*)", content)
        keyword, rest = (found[1].lower().removesuffix("s"), found[2]) if found else ("", "")
        if keyword == "@data":
            break
        if keyword == "@attribute" and (found := ATTRIBUTE.fullmatch(rest)):
            kind = (
                "numeric"
                if (found[3] or "").lower() in ("numeric", "real", "integer")
                else "nominal"
            )
            values = _split(
                found[2] or "", BETWEEN_COMMAS if "," in (found[2] or "") else BETWEEN_BLANKS
            )
            headings.append(
                Heading(clean(_unquote(found[1])), kind, allowed=[clean(value) for value in values])
            )
        elif keyword in ("@input", "@output"):
            roles[keyword] = {clean(name) for name in _split(rest, BETWEEN_BLANKS)}
            if strange := roles[keyword].difference(heading.name for heading in headings):
                raise ValueError(f"line {line}: {min(strange)!r} is not a declared attribute")
        elif keyword != "@relation":
            raise ValueError(
                f"line {line}: expected @data, or @attribute with a name and numeric, string, date or {{values}}, "
                f"not {content[:60]!r}"
            )
    if not roles:
        return _declared("ARFF", headings, ["<null>"])
    names = {heading.name for heading in headings}
    others = names - roles.get("@input", names)
    role = dict.fromkeys(others, "ignored") | dict.fromkeys(
        roles.get("@output", others), "decision"
    )
    return _declared(
        "KEEL", [h._replace(role=role.get(h.name, "")) for h in headings], ["<null>", "unlabeled"]
    )


def _arff_row(content: str, line: int, zeros: list[str]) -> list[str]:
    if content[-1] == "}" and re.search(r"[\s,}]\{[^{}]*\}$", content):
        raise ValueError(
            f"line {line} ends in a row weight, and weights are not supported; remove them"
        )
    if content[0] != "{":
        return _dense(content, line, len(zeros))
    row, words = zeros.copy(), _split(content[1:-1], BETWEEN_BLANKS)
    if (
        content[-1] != "}"
        or len(words) % 2
        or not all(j.isdecimal() and int(j) < len(row) for j in words[::2])
    ):
        raise ValueError(
            f"line {line}: a sparse row is {{column value, ...}}, with columns from 0 to {len(row) - 1}"
        )
    for j, value in zip(words[::2], words[1::2], strict=True):
        row[int(j)] = value
    return row


def rseslib(text: TextIO) -> tuple[Format, Rows]:
    """Rseslib's format with the header inside. Each of its keywords may be cut short."""
    lines, headings, missing = _statements(text, "#"), [], []
    next(lines)
    for line, content in lines:
        if content.startswith("\\endheader"):
            break
        name, *words = _split(content.partition("{")[0], BETWEEN_BLANKS) or [""]
        if name.lower() == "missing_value":
            missing += words
            continue
        keywords = ["numeric", "nominal", "decision", "text", "skip"]
        said = {
            keyword for keyword in keywords for word in words if keyword.startswith(word.lower())
        }
        if not said - {"decision"}:
            raise ValueError(
                f"line {line}: expected \\endheader, or a name and numeric, nominal, text or skip"
            )
        role = "ignored" if said & {"text", "skip"} else "decision" if "decision" in said else ""
        headings.append(Heading(name, "numeric" if "numeric" in said else "nominal", role))
    rows = (
        (line, _dense(row.removesuffix(".") if "," in row else row, line, len(headings)))
        for line, row in lines
    )
    return _declared("Rseslib", headings, missing), rows


def lers(text: TextIO) -> tuple[Format, Rows]:
    """LERS's format: the roles between < and >, the names between [ and ], and then a case on each line."""
    lines, head = _statements(text, "!"), ""
    while "]" not in head and (statement := next(lines, None)):
        head += f" {statement[1]}"
    found = re.fullmatch(r" <([adxn\s]+)>\s*\[(.*)\]", head)
    if not found or len(found[1].split()) != len(found[2].split()):
        raise ValueError(
            "a LERS file starts with a role for each column, as < a a d >, and then their names in [ ]"
        )
    roles = [{"d": "decision", "x": "ignored"}.get(letter, "") for letter in found[1].split()]
    headings = [
        Heading(name, role=role) for name, role in zip(found[2].split(), roles, strict=True)
    ]
    return _declared("LERS", headings, ["-"]), (
        (line, _dense(row, line, len(headings))) for line, row in lines
    )


def orange(head: Sequence[tuple[int, Any]], rest: Rows, suffix: str) -> tuple[Format, Rows] | None:
    """Orange's format, or None if the first three rows show none of its headers."""
    if not (header := _orange_header([[*map(clean, cells)] for _, cells in head], suffix)):
        return None
    height, names, types, flags = header
    width, headings = max((j + 1 for j, name in enumerate(names) if name), default=1), []
    for name, kind, words in zip(
        names[:width], types + [""] * width, flags + [""] * width, strict=False
    ):
        said = {word[0] for word in re.sub(r"-dc \S+|\S+=(\\ |\S)*", "", words).split()}
        if "w" in said:
            raise ValueError(
                f"column {name!r} holds row weights, which are not supported; flag it as ignore"
            )
        role = (
            "ignored"
            if said & {"i", "m"} or kind in ("s", "string", "text")
            else "decision"
            if "c" in said
            else ""
        )
        kind = (
            "numeric" if kind in ("c", "continuous", "n", "numeric") else "nominal" if kind else ""
        )
        headings.append(Heading(name, kind, role))
    rows = ((line, _fitted(cells, line, width)) for line, cells in chain(head[height:], rest))
    return _declared("Orange", headings, ["~", "NA", "nan", "."], None), rows


def _orange_header(
    rows: list[list[str]], suffix: str
) -> tuple[int, list[str], list[str], list[str]] | None:
    """Its number of rows, and the names, types and flags. Single letters alone could be data."""
    names, second, third = [*rows, [], [], []][:3]
    if all(map(ORANGE_TYPE.fullmatch, second)):
        if len(rows) == 3 and all(map(ORANGE_FLAGS.fullmatch, third)):
            if {*second, *third} & {
                "continuous",
                "discrete",
                "class",
                *("cd" if suffix == ".tab" else ""),
            }:
                return 3, names, second, third
        elif {*second} & {"continuous", "discrete"} and not {*second} & {*third}:
            return 2, names, second, []
    height, letters = 2, second
    if not (all(map(ORANGE_LETTERS.fullmatch, second)) and {"cD", "Dc"} & {*second}):
        parts = [
            re.findall(rf"(?s)^(?:(?!#)({ORANGE_LETTERS.pattern})#(?=\w))?(.*)", name)[0]
            for name in names
        ]
        height, letters, names = 1, [short for short, _ in parts], [name for _, name in parts]
    types, flags = (
        [short.strip("cmi").lower() for short in letters],
        [short.strip("CDST") for short in letters],
    )
    return (height, names, types, flags) if any(letters) else None


def _fitted(cells: Sequence[Any], line: int, width: int) -> list[Any]:
    """A row of Orange's may stop short of its last, empty cells."""
    if any(map(clean, cells[width:])):
        raise ValueError(f"line {line} has {len(cells)} cells where {width} columns are declared")
    return [*cells, *[""] * width][:width]


def _declared(
    name: str, headings: list[Heading], missing: list[str], decimal: str | None = "."
) -> Format:
    if not headings:
        raise ValueError(f"its {name} header declares no attribute")
    return Format(name, headings, decimal=decimal, missing=MISSING.union(missing))


def _statements(text: TextIO, comment: str) -> Iterator[tuple[int, str]]:
    """The lines that say anything. Only ARFF's comments can follow a value."""
    for line, content in enumerate(text, 1):
        if comment == "%" and comment in content and (found := UNCOMMENTED.match(content)):
            content = found[0]
        if (content := content.strip().strip("\ufeff\x1a")) and content[0] != comment:
            yield line, content


def _dense(content: str, line: int, width: int) -> list[str]:
    """The values between commas or, where that gives too few or too many, between commas and blanks."""
    cells = (
        _split(content, BETWEEN_COMMAS) if "'" in content or '"' in content else content.split(",")
    )
    if len(cells) != width and len(cells := _split(content, BETWEEN_BLANKS)) != width:
        raise ValueError(f"line {line} has {len(cells)} values where {width} columns are declared")
    return cells


def _split(content: str, pattern: re.Pattern[str]) -> list[str]:
    return [_unquote(word) for word in pattern.findall(content)]


def _unquote(word: str) -> str:
    if len(word) < 2 or word[0] not in "'\"" or word[-1] != word[0]:
        return word
    escaped = {"n": "\n", "t": "\t", "r": "\r"}
    return re.sub(
        r"\\(.)|'(')", lambda found: found[2] or escaped.get(found[1], found[1]), word[1:-1]
    )
