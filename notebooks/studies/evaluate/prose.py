"""Sentences: filling in the templates, and writing the result as plain text or as LaTeX.

All the English of `evaluate` is in templates/*.jinja, as Jinja macros. A macro gets facts, and
gives one paragraph. Its line breaks and indentation do not count.

A paragraph may hold *marks*, which a template makes with `cite("hu2008")` for a work of
references.bib, and with `ref("tab:size")` or `ref("fig:...")` for a table or figure of the paper.
`as_text` and `as_latex` then replace them, each in its own way.
"""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined

import roughkit as rk
from roughkit.experiments import counted, latex_text

TEMPLATES = Path(__file__).parent / "templates"
REFERENCES = Path(__file__).parent / "references.bib"

# A mark stands between two null characters, which nobody types in a label or a name.
MARK = re.compile(r"\0((?:cite|tab|fig):.*?)\0")
CITATION = re.compile(r"\0cite:(.*?)\0")
REF_IN_BRACKETS = re.compile(r" \(\0(?:tab|fig):.*?\0\)")
# An entry of references.bib, from the comment above it to the closing brace on a line of its own.
BIB_ENTRY = re.compile(r"% (?P<citation>.*)\n(?P<bibtex>@\w+\{(?P<key>\w+),\n(?:.+\n)+?\}\n)")


class Caption(NamedTuple):
    title: str  # names the content, without a full stop
    notes: str  # say how to read it


class Work(NamedTuple):
    citation: str  # such as "Hu and others, 2008"
    bibtex: str


def paragraph(template: str, macro: str, /, **facts: Any) -> str:
    """What this macro of templates/TEMPLATE.jinja says about these facts."""
    return _one_line(_render(template, macro, facts))


def caption(macro: str, /, **facts: Any) -> Caption:
    """A caption from templates/captions.jinja. The macro's first line is the title."""
    title, _, notes = _render("captions", macro, facts).strip().partition("\n")
    return Caption(_one_line(title), _one_line(notes))


def as_text(text: str) -> str:
    """A paragraph for the notebook's page. Its tables have no numbers, so "(Table 3)" goes."""
    works = _works()
    text = REF_IN_BRACKETS.sub("", text)
    return CITATION.sub(lambda mark: f"({works[mark[1]].citation})", text)


def as_latex(text: str) -> str:
    r"""A paragraph for the paper. A citation becomes \evaluatecite{key}{authors, year}."""
    pieces = MARK.split(text)  # text, a mark's content, text, and so on
    pieces[0::2] = [latex_text(piece) for piece in pieces[0::2]]
    pieces[1::2] = [_mark_as_latex(content) for content in pieces[1::2]]
    return "".join(pieces)


def _mark_as_latex(content: str) -> str:
    kind, _, key = content.partition(":")
    if kind == "cite":
        return rf"\evaluatecite{{{key}}}{{{latex_text(_works()[key].citation)}}}"
    word = "Table" if kind == "tab" else "Figure"
    return rf"{word}~\ref{{{content}}}"


def latex_file(paragraphs: Iterable[str]) -> str:
    r"""A file that also works alone: it cites by author and year, unless \evaluatecite exists."""
    body = "\n\n".join(as_latex(text) for text in paragraphs)
    return "\\providecommand\\evaluatecite[2]{(#2)}%\n" + body + "\n"


def bibliography(paragraphs: Iterable[str]) -> str:
    """The BibTeX entries of the works that these paragraphs cite."""
    works = _works()
    keys = set(CITATION.findall(" ".join(paragraphs)))
    return "".join(works[key].bibtex for key in sorted(keys))


def _works() -> dict[str, Work]:
    """The entries of references.bib, by their keys."""
    text = REFERENCES.read_text("utf-8").replace("ROUGHKIT_VERSION", rk.__version__)
    entries = BIB_ENTRY.finditer(text)
    return {entry["key"]: Work(entry["citation"], entry["bibtex"]) for entry in entries}


def _render(template: str, macro: str, facts: dict[str, Any]) -> str:
    macros = _environment.get_template(f"{template}.jinja").module
    return getattr(macros, macro)(**facts)


def _one_line(value: object) -> str:
    """The value as text, with one space for each run of white space, and none at the ends."""
    return " ".join(str(value).split())


def _listed(items: Iterable[object], conjunction: str = "and") -> str:
    """Such as "a, b and c"."""
    texts = [str(item) for item in items]
    if len(texts) < 2:
        return "".join(texts)
    return f"{', '.join(texts[:-1])} {conjunction} {texts[-1]}"


def _lines(block: str) -> list[str]:
    """The lines that hold text. A template writes a list with one item on each line."""
    return [line.strip() for line in block.splitlines() if line.strip()]


def _ordinal(place: int) -> str:
    """Such as 1st, 12th or 22nd."""
    if place % 100 in (11, 12, 13):
        return f"{place}th"
    endings = {1: "st", 2: "nd", 3: "rd"}
    return f"{place}{endings.get(place % 10, 'th')}"


_environment = Environment(
    loader=FileSystemLoader(TEMPLATES),
    undefined=StrictUndefined,  # a misspelt name is an error, not a gap in the sentence
    trim_blocks=True,
    lstrip_blocks=True,
    finalize=_one_line,  # of each {{ ... }}, so that one macro fits into the sentence of another
)
_environment.globals["cite"] = lambda key: f"\0cite:{key}\0"
_environment.globals["ref"] = lambda label: f"\0{label}\0"
_environment.filters["counted"] = counted
_environment.filters["listed"] = _listed
_environment.filters["listed_lines"] = lambda block: _listed(_lines(block))
_environment.filters["joined_lines"] = lambda block, between: between.join(_lines(block))
_environment.filters["ordinal"] = _ordinal
_environment.filters["decimals"] = lambda number, places: f"{number:.{places}f}"
_environment.filters["percent"] = lambda share: f"{100 * share:g}%"
