"""Text and tables for pdfLaTeX. A table needs booktabs. With graphicx too, it fits the line."""

import re
import textwrap
import unicodedata

from anyascii import anyascii

from .cells import Cell

# Each word is a sign, followed by what prints it in a formula.
MATH_SIGNS = r"""
    α\alpha β\beta γ\gamma δ\delta ε\varepsilon ζ\zeta η\eta θ\theta ι\iota κ\kappa λ\lambda
    μ\mu µ\mu ν\nu ξ\xi π\pi ρ\rho σ\sigma τ\tau υ\upsilon φ\phi χ\chi ψ\psi ω\omega
    Γ\Gamma Δ\Delta Θ\Theta Λ\Lambda Ξ\Xi Π\Pi Σ\Sigma Φ\Phi Ψ\Psi Ω\Omega
    ≤\leq ≥\geq ≠\neq ≈\approx ±\pm ×\times ÷\div ·\cdot ∞\infty °^\circ −-
    ∈\in ∩\cap ∪\cup ⊂\subset ⊆\subseteq ∅\emptyset ∧\wedge ∨\vee ¬\neg
    →\rightarrow ←\leftarrow ⇒\Rightarrow
    ⁰^{0} ¹^{1} ²^{2} ³^{3} ⁴^{4} ⁵^{5} ⁶^{6} ⁷^{7} ⁸^{8} ⁹^{9} ⁻^{-}
"""
# Signs that LaTeX would take for commands, or print as something else.
TEXT_SIGNS = {
    "&": r"\&",
    "%": r"\%",
    "#": r"\#",
    "_": r"\_",
    "{": r"\{",
    "}": r"\}",
    "$": r"{\char36}",
    "`": r"\textasciigrave{}",
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "|": r"\textbar{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    '"': r"\texttt{\char34}",
    "…": r"\ldots{}",
    "–": "--",
    "—": "---",
    "“": "``",
    "”": "''",
    # At the start of a row, these would be read as options of the \\ before them.
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
}
PRINTABLE_ACCENTS = "áàâäãåæçéèêëíìîïñóòôöõøœúùûüýÿßčćěłńřśšźżžğışőűÁÀÄÅÇÉÖØÜČŁŠŽ"
ESCAPES = {
    **TEXT_SIGNS,
    **{word[0]: f"${word[1:]}$" for word in MATH_SIGNS.split()},
    **{letter: letter for letter in PRINTABLE_ACCENTS},
}

# Shrinks what follows it, if that is wider than the line. Without graphicx it does nothing.
SHRINK = (
    r"\providecommand\resizebox[3]{#3}\noindent"
    r"\resizebox{\ifdim\width>\linewidth.99\linewidth\else\width\fi}{!}"
)
HEADING_WIDTH = 12  # letters on one line of a heading, for each column under it


def tabular(head: list[list[Cell]], body: list[list[Cell]]) -> str:
    """The rows as one `tabular` in small type. A row that begins with "Mean" gets a rule above."""
    sides = "".join(cell.side[0] for cell in head[-1])  # l, c or r for each column
    if not sides:
        sides = "l"  # LaTeX refuses a table without columns
    lines = [r"\begin{tabular}{" + sides + "}", r"\toprule"]
    for row in head:
        lines.append(" & ".join(map(_heading, row)) + r" \\")
    lines.append(r"\midrule")
    for row in body:
        line = " & ".join(map(_entry, row)) + r" \\"
        if line.startswith("Mean & "):
            lines.append(r"\midrule")
        lines.append(line)
    lines += [r"\bottomrule", r"\end{tabular}"]
    table = "\n".join(lines)
    return r"{\footnotesize\tabcolsep3pt" + SHRINK + "{%\n" + table + "}}%\n"


def _entry(cell: Cell) -> str:
    """A cell of the body."""
    text = latex_text(cell.text)
    if cell.bold:
        return r"\textbf{" + text + "}"
    return text


def _heading(cell: Cell) -> str:
    """A cell of the head, in stacked lines: a long name over short numbers would widen a table."""
    wrapped = textwrap.wrap(cell.text, HEADING_WIDTH * cell.span, break_long_words=False)
    text = r"\\".join(map(latex_text, wrapped))
    if len(wrapped) > 1:
        text = r"\shortstack[" + cell.side[0] + "]{" + text + r"\strut}"
    if cell.span > 1:
        text = r"\multicolumn{" + str(cell.span) + "}{c}{" + text + "}"
    return text


def latex_text(text: str) -> str:
    """Any text, as LaTeX that prints it.

    Parameters
    ----------
    text : str
        Plain text. pdfLaTeX gets other scripts in Latin letters. XeLaTeX and LuaLaTeX keep them.
    """
    text = re.sub(r"^-(?=[\d.]+$)", "−", text)  # a negative number gets a true minus sign
    text = re.sub(r"(?<=\d) ± ", "±", text)  # LaTeX needs no spaces in 85.5 ± 2.5
    text = re.sub(r"\s", " ", text)  # an empty line would end the paragraph
    text = unicodedata.normalize("NFC", text)  # a letter and its accent become one character
    latex = "".join(map(_character, text))
    return latex.replace("}$$^{", "")  # neighbouring superscripts join: $^{-}$$^{5}$ is $^{-5}$


def _character(character: str) -> str:
    """The LaTeX that prints one character, or "?" if nothing can."""
    if character in ESCAPES:
        return ESCAPES[character]
    if not character.isprintable():
        return "?"
    if character.isascii():
        return character
    letters = [letter for letter in anyascii(character) if letter.isprintable()]
    in_latin = "".join(ESCAPES.get(letter, letter) for letter in letters)
    if not in_latin:
        in_latin = "?"
    # Only the engines that read Unicode define \Umathchar.
    return rf"\ifdefined\Umathchar {character}\else {in_latin}\fi{{}}"
