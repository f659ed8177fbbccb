"""Pages to read offline, from the templates beside this file: a notebook, and the index of a results folder."""

import re
import uuid
from html import escape
from pathlib import Path
from typing import Any

import mistune
import pandas as pd
from jinja2 import Environment, PackageLoader, select_autoescape
from latex2mathml.converter import convert
from nbconvert.filters import strip_ansi
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from .claims import VERDICTS

MARK = "<!-- Written by roughkit run, which will overwrite it. -->"


class _MathML(IPythonRenderer):
    """Jupyter's Markdown, with formulas that need no script."""

    def inline_math(self, body: str) -> str:
        return convert(body)

    def block_math(self, body: str) -> str:
        return f'<span class="formula">{convert(body, display="block")}</span>'


def _render(template: str, **values: Any) -> str:
    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=select_autoescape(),
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(
        markdown=_markdown,
        python=lambda source: highlight(source, PythonLexer(), HtmlFormatter()),
        strip_ansi=strip_ansi,
        text=_markdown_text,
    )
    templates.globals.update(
        mark=MARK, verdicts=VERDICTS, code_style=HtmlFormatter().get_style_defs(".highlight")
    )
    return templates.get_template(template).render(**values) + "\n"


def _markdown_text(text: str) -> str:
    return re.sub(r"([\\`*_\[\]|$~#])", r"\\\1", escape(text, quote=False)).replace("\n", " ")


def _markdown(source: str) -> str:
    to_pages = re.sub(
        r"(\]\(\.\./([\w-]+)/\2)\.ipynb\)", r"\1.html)", source
    )  # the links of `link_runs`
    return MarkdownWithMath(renderer=_MathML(escape=False)).render(to_pages)


def link_runs(notebook: Any, results: Path | None) -> None:
    """Point each link such as [text](noise.ipynb) at that notebook's run in `results`. Without one, keep the text."""

    def target(link: re.Match[str]) -> str:
        run = f"{link[2]}/{link[2]}.ipynb"
        return f"[{link[1]}](../{run})" if results and (results / run).exists() else link[1]

    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = re.sub(r"\[([^][]+)\]\(([\w-]+)\.ipynb\)", target, cell.source)


def write_page(notebook: Any, folder: Path, name: str, indexed: bool) -> None:
    """NAME.html, with its images inline. It links to the folder's files and, if `indexed`, to the index above.

    Code is folded, except in a cell with the tag `show-code`.
    """
    prose = "".join(
        _markdown(cell.source) for cell in notebook.cells if cell.cell_type == "markdown"
    )
    headings = re.findall(r'<h([12]) id="(.*?)">(.*?)<a class="anchor-link"', prose)
    files = sorted(path.name for path in folder.iterdir() if path.suffix != ".html")
    page = _render(
        "notebook.html",
        cells=notebook.cells,
        headings=headings,
        files=files,
        name=name,
        indexed=indexed,
    )
    (folder / f"{name}.html").write_text(page, encoding="utf-8")


def write_index(results: Path, records: dict[Path, dict[str, Any]]) -> None:
    """README.md and index.html over the runs in a folder, each with its record, unless a user's file has that name."""
    for folder, run in records.items():
        run.update(
            name=folder.name, files=[file for file in run["files"] if (folder / file).exists()]
        )
        if "claims.csv" in run["files"]:
            run["claims"] = pd.read_csv(
                folder / "claims.csv", dtype=str, keep_default_na=False
            ).to_dict("records")
    runs = sorted(records.values(), key=lambda run: (run.get("paper") or 99, run["name"]))
    text, web = (_render("index.md", runs=runs, html=html) for html in (False, True))
    pages = {"README.md": text, "index.html": _render("page.html", body=mistune.html(web))}
    for name, text in pages.items():
        if not (results / name).exists() or MARK.encode() in (results / name).read_bytes()[:200]:
            partial = results / f".{uuid.uuid4().hex}"
            partial.write_text(text, encoding="utf-8")
            partial.replace(results / name)
