"""Text files: their encoding, and which format they are in.

The first lines tell the format, since the suffixes .dat and .tab each stand for several.
"""

import io
import re
from typing import TextIO

from .arff import read_arff
from .delimited import read_delimited
from .grid import Format, Grid, Rows, check_size, collect, from_matrix
from .isf import read_isf
from .lers import read_lers
from .rseslib import read_rseslib

SAMPLE_LENGTH = 20_000  # characters

# How each format starts, after any blanks and comments. `*+` and `++` never give back what they
# have matched, which keeps the time linear.
ARFF_START = re.compile(r"(?i)(\s|%.*+)*+@(relation|attribute)\s")
RSESLIB_START = re.compile(r"\s*+\\beginheader")
ISF_START = re.compile(r"(?im)^ *\*\*ATTRIBUTES\s*$")  # on any line
LERS_START = re.compile(
    r"(\s|!.*+)*+"
    r"(<\s*[adxn]\s[adxn\s]*>"  # as in < a a d >
    r"|\[\s*+[^\s,;\[\]]++\s[^,;\[\]]++\][ \t\r]*+\n\s*+[^,;\n]++\n)"  # or [ names ], and a row
)
LIBSVM_START = re.compile(
    r"(\s|#.*+)*+"
    r"([-+]?[\d.]++\s++)++"  # a row's label, after any rows that have nothing else
    r"(qid:\d+[ \t]++)?"
    r"\d+:[-+.\deE]+"  # column:value
    r"([ \t]++\d+:|\s*\n|\s*#)"  # another such pair, or the end of the row
)


def read_text(raw: bytes, suffix: str, sep: str | None, encoding: str | None) -> Grid:
    """The cells of a text file in any format. What the user has not given is guessed."""
    check_size(rows=raw.count(b"\n") - 1, columns=0, cells=0)  # at once, before the slow steps
    if not encoding:
        encoding = _guess_encoding(raw)
    content = _decode(raw, encoding)
    sample = content[:SAMPLE_LENGTH]
    utf8 = io.BytesIO(content.encode())
    del content  # as a string it can take four times the memory
    if LIBSVM_START.match(sample):
        return _read_libsvm(utf8)
    form, rows = _read_rows(io.TextIOWrapper(utf8, "utf-8"), sample, suffix, sep)
    description = f"encoding {encoding.lower()}, {form.description}"
    return collect(form._replace(description=description), rows)


def _guess_encoding(raw: bytes) -> str:
    from chardet import EncodingEra, detect

    encoding = detect(raw, encoding_era=EncodingEra.MODERN_WEB, max_bytes=len(raw))["encoding"]
    if encoding is None:
        raise ValueError(
            "this is not a text file; unpack it, save it as CSV or xlsx, or name its encoding"
        )
    return encoding


def _decode(raw: bytes, encoding: str) -> str:
    """The file's text, without a byte order mark."""
    try:
        content = raw.decode(encoding).lstrip("\ufeff")
    except (LookupError, UnicodeError) as error:
        raise ValueError(f"{error}; name the right encoding, or save the file as UTF-8") from None
    first_nul = content.find("\0")
    if first_nul >= 0:
        line = content.count("\n", 0, first_nul) + 1
        raise ValueError(
            f"line {line} holds a NUL character, so the file is damaged or no text; save it again"
        )
    return content


def _read_libsvm(file: io.BytesIO) -> Grid:
    from sklearn.datasets import load_svmlight_file  # slow to import

    matrix, labels = load_svmlight_file(file, zero_based=True)
    first_index = 0 if 0 in matrix.indices else 1
    return from_matrix(Format("LIBSVM", first_index=first_index), matrix[:, first_index:], labels)


def _read_rows(text: TextIO, sample: str, suffix: str, sep: str | None) -> tuple[Format, Rows]:
    """Read the text in the format that its start, the `sample`, shows."""
    if suffix == ".arff" or ARFF_START.match(sample):
        return read_arff(text)
    if RSESLIB_START.match(sample):
        return read_rseslib(text)
    if ISF_START.search(sample):
        return read_isf(text)
    if LERS_START.match(sample):
        return read_lers(text)
    return read_delimited(text, sample, suffix, sep)
