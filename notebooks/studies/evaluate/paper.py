r"""Tables and figures with their captions: shown on the page, and gathered for the paper.

The paper is two files. section.tex has a subsection for each of `PARTS`, and appendix.tex has all
other tables and figures. Both begin with templates/opening.tex, which sets \evaluatedir to their
own folder, so that they find their files wherever the paper lies. A *float* is LaTeX's word for a
table or figure with its caption.
"""

import textwrap
from collections import defaultdict
from collections.abc import Iterable

import pandas as pd
from matplotlib.figure import Figure

from roughkit.experiments import Run, latex_text

from studies.evaluate import prose
from studies.evaluate.prose import Caption

PROTOCOL = "Protocol"
RESULTS = "Results"
TESTS = "Statistical tests"
ATTRIBUTES = "Attributes and time"
NOISE = "Noise"
ALL_ROWS = "Selection on all rows"
PARTS = [PROTOCOL, RESULTS, TESTS, ATTRIBUTES, NOISE, ALL_ROWS]
APPENDIX = "appendix"

SHOWN_ROWS = 60  # of a table on the notebook's page
PRINTED_ROWS = 36  # that fit a page of the paper
WAITING_FLOATS = 24  # LaTeX holds only so many that wait for a page
# A wider table or figure would be illegible in one column of two, so it spans both.
WIDEST_TABLE_POINTS = 315
WIDEST_FIGURE_INCHES = 5
# For estimating a table's printed width.
HEADING_LETTERS = 12  # a longer heading is broken into lines
NARROW_LETTER_POINTS = 3.3
WIDE_LETTER_POINTS = 4.6
COLUMN_GAP_POINTS = 6


class Paper:
    """Collects paragraphs and floats, each in its `part` and in the order given, until `save`.

    On the page, a table or figure is folded away under its title, unless it is `unfolded`.
    """

    def __init__(self, run: Run) -> None:
        self.run = run
        # Each part's LaTeX, by file name or text, so that a cell that runs twice adds nothing.
        self.parts: dict[str, dict[str, str]] = defaultdict(dict)

    def table(
        self,
        name: str,
        frame: pd.DataFrame,
        caption: Caption,
        *,
        part: str = APPENDIX,
        unfolded: bool = False,
        shown_rows: int = SHOWN_ROWS,
        bold: pd.DataFrame | None = None,
        timings: Iterable[str] = (),
        printed: pd.DataFrame | None = None,
    ) -> None:
        """Show and save a table. One too long for a page is also saved, and printed, in pieces.

        If its cells are too long for a page, the paper gets the shorter ones of `printed`.
        """
        folded = caption.title
        notes = caption.notes
        if unfolded:
            folded = ""
            notes = _whole(caption)
        self.run.table(
            name,
            frame,
            folded=folded,
            notes=notes,
            rows=shown_rows,
            bold=bold,
            timings=timings,
            printed=printed,
        )
        if printed is not None:
            frame = printed
        if len(frame) <= PRINTED_ROWS:
            self._add_table(part, name, frame, _whole(caption))
            return
        for number, start in enumerate(range(0, len(frame), PRINTED_ROWS), 1):
            piece_name = f"{name}_part_{number}"
            piece = frame[start : start + PRINTED_ROWS]
            self.run.table(piece_name, piece, rows=0, bold=bold, timings=timings)
            text = _whole(caption) if number == 1 else f"{caption.title}, continued."
            self._add_table(part, piece_name, piece, text)

    def _add_table(self, part: str, name: str, frame: pd.DataFrame, caption: str) -> None:
        """Add a float that reads the saved NAME.tex."""
        lines = [
            _caption_line(caption, f"tab:{name}"),
            rf"\smallskip\input{{\evaluatedir {name}.tex}}",
        ]
        wide = _printed_points(frame) > WIDEST_TABLE_POINTS
        self.parts[part][f"{name}.tex"] = _float("table", lines, wide)

    def figure(
        self,
        name: str,
        figure: Figure,
        caption: Caption,
        *,
        part: str = APPENDIX,
        unfolded: bool = False,
        main: bool = False,
    ) -> None:
        """Show and save a figure. A `main` one also appears in the index of all results."""
        inches = figure.get_figwidth()
        folded = "" if unfolded else caption.title
        self.run.figure(name, figure, _whole(caption), main=main, folded=folded)
        # It shrinks to fit the line and the page, but never grows.
        width = rf"\ifdim\linewidth>{inches:g}in {inches:g}in\else\linewidth\fi"
        size = rf"width={width},height=.85\textheight,keepaspectratio"
        lines = [
            rf"\includegraphics[{size}]{{\evaluatedir {name}.pdf}}",
            _caption_line(_whole(caption), f"fig:{name}"),
        ]
        self.parts[part][f"{name}.pdf"] = _float("figure", lines, inches > WIDEST_FIGURE_INCHES)

    def write(self, part: str, *sentences: str) -> None:
        """Add a paragraph, of sentences from the templates."""
        text = " ".join(sentence for sentence in sentences if sentence)
        self.parts[part][text] = prose.as_latex(text)

    def include(self, part: str, file: str) -> None:
        """Add a line that reads a saved file of paragraphs."""
        self.parts[part][file] = rf"\input{{\evaluatedir {file}}}"

    def save(self) -> None:
        """Write section.tex and appendix.tex."""
        section = []
        for part in PARTS:
            if self.parts[part]:
                section.append(rf"\subsection{{{part}}}")
                section.extend(self.parts[part].values())
        self._save_framed("section.tex", section)

        appendix = []
        for number, block in enumerate(self.parts[APPENDIX].values(), 1):
            if number % WAITING_FLOATS == 0:
                block += "\n\\clearpage"
            appendix.append(block)
        self._save_framed("appendix.tex", appendix)

    def _save_framed(self, file: str, blocks: list[str]) -> None:
        opening = (prose.TEMPLATES / "opening.tex").read_text("utf-8")
        closing = (prose.TEMPLATES / "closing.tex").read_text("utf-8")
        self.run.text(file, "\n\n".join([opening, *blocks, closing]))


def _whole(caption: Caption) -> str:
    return f"{caption.title}. {caption.notes}".strip()


def _caption_line(text: str, label: str) -> str:
    return rf"\caption{{{latex_text(text)}}}\label{{{label}}}"


def _float(environment: str, lines: list[str], wide: bool) -> str:
    """A starred float spans both columns, and is an ordinary one on a page of one column."""
    if wide:
        environment += "*"
    begin = rf"\begin{{{environment}}}[!htbp]\centering"
    return "\n".join([begin, *lines, rf"\end{{{environment}}}"])


def _printed_points(frame: pd.DataFrame) -> float:
    """A table's rough width in print. Each column is as wide as its widest cell or heading line."""
    index_is_printed = any(frame.index.names)
    frame = frame.reset_index(drop=not index_is_printed).round(4)
    width = 0.0
    for place, heading in enumerate(frame.columns.get_level_values(-1)):
        texts = textwrap.wrap(str(heading), HEADING_LETTERS, break_long_words=False)
        texts += [_printed_cell(cell) for cell in frame.iloc[:, place]]
        width += COLUMN_GAP_POINTS + max(map(_text_points, texts), default=0)
    return width


def _printed_cell(cell: object) -> str:
    """About what the paper prints: four digits of a number, and no spaces around ±."""
    if isinstance(cell, float):
        return f"{cell:.4g}"
    return str(cell).replace(" ± ", "±")


def _text_points(text: str) -> float:
    narrow = sum(1 for letter in text if letter.islower() or letter in " .,()")
    return narrow * NARROW_LETTER_POINTS + (len(text) - narrow) * WIDE_LETTER_POINTS
