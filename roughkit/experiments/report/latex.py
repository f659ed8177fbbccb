"""Text and tables for pdfLaTeX. A table needs booktabs; with graphicx too, it shrinks to the line."""

import re
import textwrap
import unicodedata
from typing import NamedTuple

from anyascii import anyascii

SYMBOLS = r"""
    α\alpha β\beta γ\gamma δ\delta ε\varepsilon ζ\zeta η\eta θ\theta ι\iota κ\kappa λ\lambda μ\mu µ\mu ν\nu ξ\xi π\pi
    ρ\rho σ\sigma τ\tau υ\upsilon φ\phi χ\chi ψ\psi ω\omega Γ\Gamma Δ\Delta Θ\Theta Λ\Lambda Ξ\Xi Π\Pi Σ\Sigma Φ\Phi
    Ψ\Psi Ω\Omega ≤\leq ≥\geq ≠\neq ≈\approx ±\pm ×\times ÷\div ·\cdot ∞\infty ∈\in ∩\cap ∪\cup ⊂\subset ⊆\subseteq
    ∅\emptyset ∧\wedge ∨\vee ¬\neg →\rightarrow ←\leftarrow ⇒\Rightarrow °^\circ −-
"""
ESCAPES = {
    **{letter: "\\" + letter for letter in "&%#_{}"} | {"`": r"\textasciigrave{}"},
    **{entry[0]: f"${entry[1:]}$" for entry in SYMBOLS.split()},
    **{
        letter: f"$^{{{raised}}}$"
        for letter, raised in zip("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-", strict=True)
    },
    **{
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "|": r"\textbar{}",
    },
    **{
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "[": "{[}",
        "]": "{]}",
        "*": "{*}",
        '"': r"\texttt{\char34}",
    },
    **{"…": r"\ldots{}", "–": "--", "—": "---", "“": "``", "”": "''", "$": r"{\char36}"},
    **{letter: letter for letter in "áàâäãåæçéèêëíìîïñóòôöõøœúùûüýÿßčćěłńřśšźżžğışőűÁÀÄÅÇÉÖØÜČŁŠŽ"},
}
SHRINK = r"\providecommand\resizebox[3]{#3}\noindent\resizebox{\ifdim\width>\linewidth.99\linewidth\else\width\fi}{!}"


class Cell(NamedTuple):
    text: str
    side: str = "left"
    bold: bool = False
    span: int = 1


def tabular(head: list[list[Cell]], body: list[list[Cell]]) -> str:
    top = "".join(" & ".join(map(_heading, row)) + " \\\\\n" for row in head)
    texts = (
        (rf"\textbf{{{latex_text(c.text)}}}" if c.bold else latex_text(c.text) for c in row)
        for row in body
    )
    rest, sides = (
        "".join(" & ".join(row) + " \\\\\n" for row in texts),
        "".join(c.side[0] for c in head[-1]) or "l",
    )
    table = f"\\begin{{tabular}}{{{sides}}}\n\\toprule\n{top}\\midrule\n{rest}\\bottomrule\n\\end{{tabular}}"
    return f"{{\\footnotesize\\tabcolsep3pt{SHRINK}{{%\n{table}}}}}%\n".replace(
        "\nMean & ", "\n\\midrule\nMean & "
    )


def _heading(cell: Cell) -> str:
    """Its words are stacked, or a long name over short numbers would shrink the whole table."""
    lines = list(map(latex_text, textwrap.wrap(cell.text, 12 * cell.span, break_long_words=False)))
    text = (
        rf"\shortstack[{cell.side[0]}]{{%s\strut}}" % r"\\".join(lines)
        if len(lines) > 1
        else "".join(lines)
    )
    return rf"\multicolumn{{{cell.span}}}{{c}}{{{text}}}" if cell.span > 1 else text


def latex_text(text: str) -> str:
    """Any text, as LaTeX that prints it.

    Parameters
    ----------
    text : str
        Plain text. pdfLaTeX gets other scripts in Latin letters, while XeLaTeX and LuaLaTeX keep them.
    """

    def letter(sign: str) -> str:
        if sign in ESCAPES or " " <= sign <= "~":
            return ESCAPES.get(sign, sign)
        spelt = (
            "".join(ESCAPES.get(plain, plain) for plain in anyascii(sign) if plain.isprintable())
            or "?"
        )
        return rf"\ifdefined\Umathchar {sign}\else {spelt}\fi{{}}" if sign.isprintable() else "?"

    text = re.sub(
        r"(?<=\d) ± ", "±", re.sub(r"^-(?=[\d.]+$)", "−", text)
    )  # numbers as print has them
    return "".join(map(letter, unicodedata.normalize("NFC", re.sub(r"\s", " ", text)))).replace(
        "}$$^{", ""
    )
