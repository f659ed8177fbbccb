"""Which texts of a column are spellings of one value: "Yes", "yes" and "YES." are.

Texts that differ only in letter case, in a final full stop or in the width of their characters
form a group. Each group is decided by itself, so no other cell of the column can change it.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence

from .._checks import warn

SHORT_WORDS = {"no", "ok", "on", "off", "up", "all", "ill", "ja", "da", "si", "non", "nee"}
LETTERS = re.compile(r"[^\W\d_]+")


def merges(name: str, rows: Mapping[str, int], learnt: Sequence[str]) -> dict[str, str]:
    """The value that each other spelling becomes. `rows` counts the rows that have each text.

    That value is the one `learnt` from earlier rows, or else the commonest; on a tie, the first.
    """
    known = set(learnt)
    by_frequency = sorted(rows, key=lambda text: -rows[text])
    texts = dict.fromkeys([*learnt, *by_frequency])
    merged = {}
    apart = []
    for group in _groups(texts, _word):
        alike = [group]
        if _case_has_meaning(group) or len(known.intersection(group)) > 1:
            alike = _groups(group, _stem)
            if len({_stem(text) for text in group}) > 1 and not known.issuperset(group):
                apart.append(group)
        for first, *others in alike:
            merged.update({text: first for text in others if text not in known})
    if apart:
        first, second, *_ = apart[0]
        warn(
            f"in column {name!r}, values such as {first!r} and {second!r} differ only in letter "
            "case, and stay apart"
        )
    return merged


def _groups(texts: Iterable[str], key: Callable[[str], str]) -> list[list[str]]:
    """The groups of two or more texts with one key, each in the order given."""
    by_key = defaultdict(list)
    for text in texts:
        by_key[key(text)].append(text)
    return [group for group in by_key.values() if len(group) > 1]


def _stem(text: str) -> str:
    return unicodedata.normalize("NFKC", text).rstrip(".")


def _word(text: str) -> str:
    return _stem(text).casefold()


def _case_has_meaning(group: list[str]) -> bool:
    """Whether these are codes: of one or two characters, as Aa and AAbb; or like AaBbCc."""
    word = _word(group[0])
    if len(set(word)) <= 2 and word not in SHORT_WORDS:
        return True
    return not all(map(_is_cased_as_words, group))


def _is_cased_as_words(text: str) -> bool:
    """Whether each run of letters is all capitals, or has none after its first letter."""
    return all(run.isupper() or run[1:] == run[1:].lower() for run in LETTERS.findall(text))
