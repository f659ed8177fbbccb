"""Text files: their encoding, their format, and the rows of delimited ones."""

import csv
import io
import re
from itertools import chain, islice, pairwise
from typing import Any, TextIO

from . import declared
from .grid import Format, Grid, Rows, check_size, collect, from_matrix
from .numbers import is_number

SEPARATORS = {"\\t": "\t", "tab": "\t", "space": " "}
SAMPLE = 20_000  # characters


def read_text(raw: bytes, suffix: str, sep: str | None, encoding: str | None) -> Grid:
    from chardet import EncodingEra, detect

    check_size(raw.count(b"\n") - 1, 0, 0)
    encoding = (
        encoding or detect(raw, encoding_era=EncodingEra.MODERN_WEB, max_bytes=len(raw))["encoding"]
    )
    if encoding is None:
        raise ValueError(
            "this is not a text file; unpack it, save it as CSV or xlsx, or name its encoding"
        )
    try:
        content = raw.decode(encoding).lstrip("\ufeff")
    except (LookupError, UnicodeError) as error:
        raise ValueError(f"{error}; name the right encoding, or save the file as UTF-8") from None
    if (place := content.find("\0")) >= 0:
        line = content.count("\n", 0, place) + 1
        raise ValueError(
            f"line {line} holds a NUL character, so the file is damaged or no text; save it again"
        )
    sample, raw = content[:SAMPLE], content.encode()
    del content
    if re.match(
        r"(\s|#.*+)*+([-+]?[\d.]++\s++)++(qid:\d+ )?\d+:[-+.\deE]+( \d+:|\s*\n|\s*#)", sample
    ):
        from sklearn.datasets import load_svmlight_file

        return from_matrix("LIBSVM", *load_svmlight_file(io.BytesIO(raw)))
    form, rows = _rows(io.TextIOWrapper(io.BytesIO(raw), "utf-8"), sample, suffix, sep)
    return collect(
        form._replace(description=f"encoding {encoding.lower()}, {form.description}"), rows
    )


def _rows(text: TextIO, sample: str, suffix: str, sep: str | None) -> tuple[Format, Rows]:
    """The first lines tell the format, for .dat and .tab each stand for several."""
    if suffix == ".arff" or re.match(r"(?i)(\s|%.*+)*+@(relation|attribute)\s", sample):
        return declared.arff(text)
    if sample.lstrip().startswith("\\beginheader"):
        return declared.rseslib(text)
    if re.match(r"(\s|!.*+)*+<\s*[adxn]\s[adxn\s]*>", sample):
        return declared.lers(text)
    sep = SEPARATORS.get(sep, sep) if sep else _separator(text, sample, suffix)
    if len(sep) != 1:
        raise ValueError(f"sep must be one character, 'tab' or 'space', not {sep!r}")
    from_r = bool(re.match(r'".*"\s+.*"', sample))  # R quotes every name and every text
    rows = iter(_delimited(text, sep, from_r))
    head = list(islice(rows, 3))
    if orange := declared.orange(head, rows, suffix):
        return orange
    below = [cells for _, cells in head[1:] if len(cells) == len(head[0][1]) + 1 and cells[-1]]
    if len(below) == 2 and (from_r or [cells[0] for cells in below] == ["1", "2"]):
        head[0] = (
            head[0][0],
            ["", *head[0][1]],
        )  # write.table gives its column of row names no heading
    return Format(
        "separated by spaces" if sep == " " else f"separator {sep!r}", separator=sep
    ), chain(head, rows)


def _separator(text: TextIO, sample: str, suffix: str) -> str:
    from clevercsv import Sniffer

    lines = list(
        islice((line.rstrip("\n") for line in text if line.strip() and line[0] not in "#%"), 100)
    )
    text.seek(0)
    if suffix in (".tsv", ".tab") and "\t" in sample:
        sep = "\t"
    else:
        dialect = Sniffer().sniff(sample, delimiters=[",", ";", "\t"])
        sep = (dialect and dialect.delimiter) or ","
    if _is_spaced(lines, sep):
        return " "
    # The first that is in a good third of the lines; the rest may be titles and notes.
    return next(
        (s for s in (sep, "|", " ") if 3 * sum(s in line.strip() for line in lines) > len(lines)),
        sep,
    )


def _is_spaced(lines: list[str], sep: str) -> bool:
    """Whether blanks make a rectangle, and `sep` is just one of them or a decimal comma."""
    words, rows = [line.split() for line in lines], [line.split(sep) for line in lines]
    if len(set(map(len, words))) != 1 or len(words[0]) < 2:
        return False
    if any(sep in word and (word.endswith(sep) or not is_number(word)) for word in chain(*words)):
        return False
    fused = any(
        is_number(a) and is_number(b) for cell in chain(*rows) for a, b in pairwise(cell.split())
    )
    return fused or len(set(map(len, rows))) > 1


def _quote(text: TextIO, sep: str) -> str:
    """`clean` strips single quotes, which keeps apostrophes safe. They are parsed only if they guard a separator."""
    ends = r" \t\n" if sep == " " else re.escape(sep) + r"\n"
    guarded = re.compile(rf"(?<![^{ends}]) ?'[^'{ends}]*[{ends}][^'\n]*'(?![^{ends}])")
    single = any(
        "'" in part and guarded.search(part)
        for part in iter(lambda: text.read(SAMPLE) + text.readline(), "")
    )
    text.seek(0)
    double = single and any(re.search(rf'(?<![^{ends}]) ?"', line) for line in text)
    text.seek(0)
    return "'" if single and not double else '"'


def _delimited(text: TextIO, sep: str, from_r: bool) -> Rows:
    dialect: dict[str, Any] = {
        "delimiter": sep,
        "quotechar": _quote(text, sep),
        "skipinitialspace": True,
    }
    lines = (line.replace("\t", " ").strip() + "\n" for line in text) if sep == " " else text
    bare_na = re.compile(
        rf'("[^"]*")|(?<![^{re.escape(sep)}])NA(?![^{re.escape(sep)}\n])'
    )  # R's mark for missing
    if from_r:
        lines = (
            bare_na.sub(lambda found: found[1] or "?", line) if "NA" in line else line
            for line in lines
        )
    reader = csv.reader(lines, **dialect)
    line, spans = 1, []
    try:
        for cells in reader:
            if reader.line_num > line:
                spans.append((line, reader.line_num, len(cells)))
            yield line, cells or [""]
            line = reader.line_num + 1
        # A stray quotation mark would swallow the rows below, so a row of several lines must be valid to the letter.
        text.seek(0)
        source = text.readlines() if spans else []
        for line, last, width in spans:
            part = source[line - 1 : last]
            list(csv.reader(part, strict=True, **dialect))
            if all(piece.count(sep) == width - 1 for piece in part):
                raise ValueError(
                    f"quotation marks make one row of lines {line} to {last}; remove the stray ones"
                )
    except csv.Error as error:
        raise ValueError(f"line {line}: {error}; is a quotation mark left open?") from None
