"""The works that `evaluate` cites, and citations in plain text and in LaTeX."""

import re
from collections.abc import Iterable

from roughkit.experiments import latex_text

MARK = "\0"  # around a key within a sentence; no user's text holds it
# For each key: the citation in plain text, the BibTeX type, and its fields.
SOURCES = {
    "chouchoulas2001": ("Chouchoulas and Shen, 2001", "article", """
        author = {A. Chouchoulas and Q. Shen}, title = {Rough set-aided keyword reduction for text categorization},
        journal = {Applied Artificial Intelligence}, volume = 15, number = 9, pages = {843--873}, year = 2001"""),
    "demsar2006": ("Demšar, 2006", "article", r"""
        author = {J. Dem{\v{s}}ar}, title = {Statistical comparisons of classifiers over multiple data sets},
        journal = {Journal of Machine Learning Research}, volume = 7, pages = {1--30}, year = 2006"""),
    "fayyad1993": ("Fayyad and Irani, 1993", "inproceedings", """
        author = {U. M. Fayyad and K. B. Irani},
        title = {Multi-interval discretization of continuous-valued attributes for classification learning},
        booktitle = {International Joint Conference on Artificial Intelligence}, year = 1993"""),
    "hu2008": ("Hu and others, 2008", "article", """
        author = {Q. Hu and D. Yu and J. Liu and C. Wu},
        title = {Neighborhood rough set based heterogeneous feature subset selection},
        journal = {Information Sciences}, volume = 178, number = 18, pages = {3577--3594}, year = 2008"""),
    "jensen2003": ("Jensen and Shen, 2003", "inproceedings", """
        author = {R. Jensen and Q. Shen}, title = {Finding rough set reducts with ant colony optimization},
        booktitle = {UK Workshop on Computational Intelligence}, year = 2003"""),
    "jensen2009": ("Jensen and Shen, 2009", "article", """
        author = {R. Jensen and Q. Shen}, title = {New approaches to fuzzy-rough feature selection},
        journal = {IEEE Transactions on Fuzzy Systems}, volume = 17, number = 4, pages = {824--838}, year = 2009"""),
    "ju": ("Ju and others", "misc", """
        author = {H. Ju and others}, note = {In Chinese}, title = {Test-cost-sensitive variable precision classification
        rough sets in incomplete information systems}"""),
    "kononenko1994": ("Kononenko, 1994", "inproceedings", """
        author = {I. Kononenko}, title = {Estimating attributes: Analysis and extensions of {RELIEF}},
        booktitle = {European Conference on Machine Learning}, pages = {171--182}, year = 1994"""),
    "liu": ("Liu and Qin", "misc", """
        author = {X. Liu and L. Qin}, note = {In Chinese},
        title = {An attribute reduction algorithm based on decision table decomposition}"""),
    "nguyen2006": ("Nguyen, 2006", "incollection", """
        author = {H. S. Nguyen}, title = {Approximate {B}oolean reasoning: Foundations and applications in data mining},
        booktitle = {Transactions on Rough Sets V}, publisher = {Springer}, pages = {334--506}, year = 2006"""),
    "pedregosa2011": ("Pedregosa and others, 2011", "article", """
        author = {F. Pedregosa and others}, title = {Scikit-learn: Machine learning in {P}ython},
        journal = {Journal of Machine Learning Research}, volume = 12, pages = {2825--2830}, year = 2011"""),
    "peng2005": ("Peng, Long and Ding, 2005", "article", """
        author = {H. Peng and F. Long and C. Ding}, title = {Feature selection based on mutual information:
        Criteria of max-dependency, max-relevance, and min-redundancy},
        journal = {IEEE Transactions on Pattern Analysis and Machine Intelligence},
        volume = 27, number = 8, pages = {1226--1238}, year = 2005"""),
    "roughkit": ("the roughkit maintainers", "misc", """
        author = {{The roughkit maintainers}}, title = {{roughkit}: A reproducible research kit for rough sets}"""),
    "uci": ("Kelly, Longjohn and Nottingham", "misc", """
        author = {M. Kelly and R. Longjohn and K. Nottingham},
        title = {The {UCI} {M}achine {L}earning {R}epository}"""),
    "wroblewski1995": ("Wróblewski, 1995", "inproceedings", r"""
        author = {J. Wr{\'o}blewski}, title = {Finding minimal reducts using genetic algorithms},
        booktitle = {Second Annual Joint Conference on Information Sciences}, year = 1995"""),
    "yu2003": ("Yu and Liu, 2003", "inproceedings", """
        author = {L. Yu and H. Liu},
        title = {Feature selection for high-dimensional data: A fast correlation-based filter solution},
        booktitle = {International Conference on Machine Learning}, pages = {856--863}, year = 2003"""),
}  # fmt: skip


def cite(key: str) -> str:
    return f"{MARK}{key}{MARK}"


def as_text(paragraph: str) -> str:
    return re.sub(f"{MARK}(.*?){MARK}", lambda key: f"({SOURCES[key[1]][0]})", paragraph)


def as_latex(paragraphs: Iterable[str]) -> str:
    r"""Citations are by author and year, unless \evaluatecite was defined before, as section.tex does."""
    return (
        "\\providecommand\\evaluatecite[2]{(#2)}%\n"
        + "\n\n".join(map(_with_citations, paragraphs))
        + "\n"
    )


def _with_citations(paragraph: str) -> str:
    parts = paragraph.split(MARK)
    parts[::2] = map(latex_text, parts[::2])
    parts[1::2] = [
        rf"\evaluatecite{{{key}}}{{{latex_text(SOURCES[key][0])}}}" for key in parts[1::2]
    ]
    return "".join(parts)


def bibliography(paragraphs: Iterable[str]) -> str:
    keys = sorted({key for paragraph in paragraphs for key in paragraph.split(MARK)[1::2]})
    return "".join(f"@{SOURCES[key][1]}{{{key},{SOURCES[key][2]}\n}}\n" for key in keys)
