"""Tables and figures with their captions: shown on the page, and gathered into section.tex and appendix.tex."""

import textwrap
from collections import defaultdict
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from roughkit.experiments import latex_text, say

PARTS = ["Protocol", "Results", "Statistical tests", "Attributes and time", "Noise"]
APPENDIX = "appendix"
PAGE_ROWS, COLUMN_POINTS, COLUMN_INCHES = (
    40,
    315,
    5,
)  # what fits a page, and one column of two with legible text
WAITING_FLOATS = 24  # LaTeX holds only so many that wait for a page
# The files lie beside this one, wherever the paper is.
OPENING = r"""% Needs booktabs and graphicx, and references.bib in \bibliography.
\edef\evaluatedir{\ifx\CurrentFilePath\empty\else\CurrentFilePath/\fi}
\providecommand\evaluatecite[2]{\cite{#1}}
\begingroup\emergencystretch=4em % or a long name may stick out of its line
"""
CLOSING = r"""% A float that still waits gets the next column or page, so that none comes after the references.
\def\evaluatewaiting#1{\par\expandafter\ifx\csname @deferlist\endcsname\empty\else#1\fi}
\evaluatewaiting{\newpage}\evaluatewaiting{\null\newpage}\evaluatewaiting{\clearpage}
\endgroup
"""
MARK = "\1"  # around a float's label within a sentence


def ref(label: str) -> str:
    """For `Paper.write`: "tab:size" becomes "Table 3", and "fig:..." a figure's number."""
    return f"{MARK}{label}{MARK}"


class Paper:
    """What belongs to one of `PARTS` goes into the section, in the order given, and the rest into the appendix.

    A caption is `what`, a phrase that names the content, and then `notes` on how to read it.
    """

    def __init__(self, run: Any) -> None:
        self.run = run
        self.parts: dict[str, dict[str, str]] = defaultdict(
            dict
        )  # paragraphs and floats by name: a cell may run twice

    def table(
        self, name: str, frame: pd.DataFrame, what: str, notes: str = "", *, part: str = APPENDIX,
        unfolded: bool = False, **how: Any,
    ) -> None:  # fmt: skip
        if unfolded:
            say(f"{_capital(what)}.", notes)
        self.run.table(name, frame, folded="" if unfolded else _capital(what), **how)
        pieces = {name: frame}
        if len(frame) > PAGE_ROWS:
            starts = range(0, len(frame), PAGE_ROWS)
            pieces = {
                f"{name}_part_{k}": frame[start : start + PAGE_ROWS]
                for k, start in enumerate(starts, 1)
            }
        for place, (file, piece) in enumerate(pieces.items()):
            if file != name:
                self.run.table(file, piece, **how | {"rows": 0})
            caption = f"{_capital(what)}, continued." if place else f"{_capital(what)}. {notes}"
            body = rf"{_caption(caption, file, 'tab')}\smallskip\input{{\evaluatedir {file}.tex}}"
            self.parts[part][f"{file}.tex"] = _float("table", body, _points(piece) > COLUMN_POINTS)

    def figure(
        self, name: str, figure: Figure, what: str, notes: str = "", *, part: str = APPENDIX,
        unfolded: bool = False, main: bool = False,
    ) -> None:  # fmt: skip
        inches, caption = figure.get_figwidth(), f"{_capital(what)}. {notes}".strip()
        folded = "" if unfolded else _capital(what)
        self.run.figure(name, figure, caption, main=main, folded=folded)
        size = rf"width=\ifdim\linewidth>{inches:g}in {inches:g}in\else\linewidth\fi,height=.85\textheight,keepaspectratio"
        body = (
            rf"\includegraphics[{size}]{{\evaluatedir {name}.pdf}}{_caption(caption, name, 'fig')}"
        )
        self.parts[part][f"{name}.pdf"] = _float("figure", body, inches > COLUMN_INCHES)

    def write(self, part: str, *sentences: str) -> None:
        """A paragraph, in which `ref` names floats."""
        text = " ".join(filter(None, sentences))
        pieces = text.split(MARK)
        pieces[::2] = map(latex_text, pieces[::2])
        pieces[1::2] = [
            rf"{'Table' if name.startswith('tab') else 'Figure'}~\ref{{{name}}}"
            for name in pieces[1::2]
        ]
        self.parts[part][text] = "".join(pieces)

    def include(self, part: str, file: str, content: str) -> None:
        self.run.text(file, content)
        self.parts[part][file] = rf"\input{{\evaluatedir {file}}}"

    def save(self) -> None:
        section = [OPENING]
        for part in PARTS:
            if items := self.parts[part].values():
                section += [rf"\subsection{{{part}}}", *items]
        self.run.text("section.tex", "\n\n".join([*section, CLOSING]))
        appendix = [OPENING]
        for count, text in enumerate(self.parts[APPENDIX].values(), 1):
            appendix.append(text if count % WAITING_FLOATS else f"{text}\n\\clearpage")
        self.run.text("appendix.tex", "\n\n".join([*appendix, CLOSING]))


def _capital(text: str) -> str:
    return text[0].upper() + text[1:]


def _caption(text: str, name: str, kind: str) -> str:
    return f"\n\\caption{{{latex_text(text.strip())}}}\\label{{{kind}:{name}}}\n"


def _float(kind: str, body: str, wide: bool) -> str:
    """A starred float spans both columns, and is an ordinary one on a page of one column."""
    kind += "*" if wide else ""
    return f"\\begin{{{kind}}}[!htbp]\\centering\n{body.strip()}\n\\end{{{kind}}}"


def _points(frame: pd.DataFrame) -> float:
    """Roughly, the width in print, where headings are stacked and numbers have about four digits."""
    frame = frame.reset_index(drop=not any(frame.index.names)).round(4)
    width = 0.0
    for heading, (_, column) in zip(frame.columns.get_level_values(-1), frame.items(), strict=True):
        lines = textwrap.wrap(str(heading), 12, break_long_words=False)
        cells = [
            f"{cell:.4g}" if isinstance(cell, float) else str(cell).replace(" ± ", "±")
            for cell in column
        ]
        texts = lines + cells
        width += 6 + max(
            (sum(3.3 if c.islower() or c in " .,()" else 4.6 for c in text) for text in texts),
            default=0,
        )
    return width
