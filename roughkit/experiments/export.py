"""Tables as CSV, LaTeX, Markdown and HTML. In each, users' text stays text."""

import re
import textwrap
from html import escape
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

LATEX = str.maketrans(
    {
        **{letter: "\\" + letter for letter in "&%$#_{}"},
        **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"},
        **{"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "]": "{]}", "*": "{*}", "\n": " "},
        **{"α": r"$\alpha$", "θ": r"$\theta$", "λ": r"$\lambda$", "γ": r"$\gamma$", "−": "$-$", "…": r"\ldots{}"},
        **{"≤": r"$\leq$", "≥": r"$\geq$", "±": r"$\pm$", "×": r"$\times$", "–": "--", "µ": r"$\mu$"},
    }
)


def _decimals(frame: pd.DataFrame) -> list[int]:
    """For each column, the decimals that suit its magnitude; fewer if no column of that magnitude needs them."""
    sizes = [c[np.isfinite(c)].abs() if c.dtype.kind == "f" else pd.Series([0.0]) for _, c in frame.items()]
    most = [1 if s.median() >= 100 else 2 if s.max() >= 10 else 3 if s.max() > 1 else 4 for s in sizes]
    needed: dict[int, int] = {}
    for size, limit in zip(sizes, most, strict=True):
        own = next((d for d in range(limit) if np.allclose(size, size.round(d), rtol=1e-9, atol=0)), limit)
        needed[limit] = max(needed.get(limit, 0), own)
    return [needed[limit] for limit in most]


def _column_texts(column: pd.Series, decimals: int) -> list[str]:
    """A column for readers: numbers to one count of decimals, yes or no, and a dash for none."""

    def text(value: Any) -> str:
        if pd.isna(value):
            return "–"
        if isinstance(value, bool | np.bool_):
            return "yes" if value else "no"
        if column.dtype.kind == "f":
            return f"{value:.1g}" if 0 < abs(value) < 0.5 * 10**-decimals else f"{value + 0:.{decimals}f}"
        return str(value)

    return [text(value) for value in column.tolist()]


def _texts(frame: pd.DataFrame) -> tuple[list[str], list[list[str]], list[bool]]:
    """The header, the rows, and whether each column is aligned as numbers."""
    columns = map(_column_texts, (column for _, column in frame.items()), _decimals(frame))
    rows = [list(row) for row in zip(*columns, strict=True)]
    return list(map(str, frame.columns)), rows, [dtype.kind in "iuf" for dtype in frame.dtypes]


def write_csv(frame: pd.DataFrame, path: Path, marked: bool = True) -> None:
    """A spreadsheet would run text that starts with = + - or @, so such a cell gets a leading apostrophe. It would
    also garble UTF-8 without a byte-order mark, so a `marked` file that is not ASCII gets one."""

    def inert(value: Any) -> Any:
        if isinstance(value, Real) or pd.isna(value):
            return value
        runs = re.match(r"\s*[=+\-@].|[\t\r]", str(value), re.DOTALL) and not re.fullmatch(r"-[\d.]+", str(value))
        return f"'{value}" if runs else value

    safe = frame.apply(lambda column: column if column.dtype.kind in "iufb" else column.astype(object).map(inert))
    text = safe.rename(columns=inert).to_csv(index=False, float_format="%.12g", lineterminator="\n")
    path.write_bytes(text.encode("utf-8-sig" if marked and not text.isascii() else "utf-8"))


def to_latex(frame: pd.DataFrame) -> str:
    """A booktabs tabular, kept narrow: long headings are stacked, and columns of long text wrap."""
    header, rows, numeric = _texts(frame)
    widths = [max([8, *(len(row[k]) for row in rows)]) for k in range(len(header))]
    headings = []
    for name, width, right in zip(header, widths, numeric, strict=True):
        parts = [part.translate(LATEX) for part in textwrap.wrap(name, width, break_long_words=False)]
        stacked = r"\\".join(parts)
        headings.append(rf"\shortstack[{'lr'[right]}]{{{stacked}}}" if len(parts) > 1 else stacked)
    lines = [" & ".join(row) + r" \\" for row in [headings, *([c.translate(LATEX) for c in row] for row in rows)]]
    columns = "".join(r"p{0.35\linewidth}" if w > 32 else "lr"[right] for w, right in zip(widths, numeric, strict=True))
    body = [r"\toprule", lines[0], r"\midrule", *lines[1:], r"\bottomrule"]
    return "\n".join([rf"\begin{{tabular}}{{{columns}}}", *body, "\\end{tabular}\n"])


def markdown_text(text: str) -> str:
    return re.sub(r"([\\`*_\[\]|$~#])", r"\\\1", escape(text, quote=False)).replace("\n", " ")


def to_markdown(frame: pd.DataFrame) -> str:
    header, rows, numeric = _texts(frame)
    lines = ["| " + " | ".join(map(markdown_text, row)) + " |" for row in [header, *rows]]
    return "\n".join([lines[0], "|" + "".join("--:|" if right else "---|" for right in numeric), *lines[1:]])


def to_html(frame: pd.DataFrame) -> str:
    header, rows, numeric = _texts(frame)
    sides = [f"text-align:{'right' if right else 'left'}" for right in numeric]
    short = [all(len(row[k]) <= 24 for row in rows) for k in range(len(header))]
    wraps = [";white-space:nowrap" if fits else ";min-width:11em" for fits in short]
    looks = {"th": sides, "td": [side + wrap for side, wrap in zip(sides, wraps, strict=True)]}

    def line(tag: str, row: list[str]) -> str:
        cells = (f'<{tag} style="{look}">{escape(c)}</{tag}>' for c, look in zip(row, looks[tag], strict=True))
        return f"<tr>{''.join(cells)}</tr>\n"

    body = "".join(line("td", row) for row in rows)
    return plain(f"<table><thead>{line('th', header)}</thead><tbody>{body}</tbody></table>")


def plain(markup: str) -> str:
    """Keep Jupyter from reading $x_1$ as a formula."""
    return f'<div class="tex2jax_ignore mathjax_ignore">{markup}</div>'
