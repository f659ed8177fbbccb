"""MATLAB's .mat files, up to version 7.

A table is a matrix of features and a vector of labels, or one matrix with the class last. A file
holds any number of named arrays, so the user names those two, or else we must find them.
"""

import re

from .._checks import listed, one_of
from . import grid
from .grid import Array, Format, Grid, from_matrix
from .isolated import parse

FOLD_NAME = re.compile("(?i)fold|split|partition|indices|index|idx|^cv")


def read_matlab(raw: bytes, chosen: str | int | None) -> Grid:
    """The file's table. `chosen` names its matrix and any labels, as in "X,Y"."""
    arrays = _arrays_among(_load(raw))
    if chosen:
        names = [one_of("array", name.strip(), arrays) for name in str(chosen).split(",")]
    else:
        names = _guess_names(arrays)
    if not _make_a_table([arrays[name] for name in names]):
        raise ValueError(
            "sheet must name a matrix of numbers, then any vector of its labels (one-hot labels "
            f"need argmax first); the file has {_shapes(arrays)}"
        )
    matrix = arrays[names[0]]
    description = f"array {names[0]!r}"
    if len(names) == 1:
        return from_matrix(Format(description), matrix, labels=None)
    labels = arrays[names[1]]
    description += f", labels {names[1]!r}"
    if matrix.shape[0] != len(labels):
        matrix = matrix.T
        description += ", transposed"
    return from_matrix(Format(description), matrix, labels)


def _load(raw: bytes) -> dict[str, object]:
    """The file's variables by name. The fields of a struct are added, as "struct.field"."""
    if raw.startswith((b"MATLAB 7.3", b"\x89HDF")):
        raise ValueError(
            "MATLAB's version 7.3 (HDF5) is not read; save it again with save(name, '-v7')"
        )
    try:
        variables = parse("matlab", raw, grid.MOST_UNPACKED_BYTES, grid.MOST_MEMORY)
    except ChildProcessError as error:
        raise _unreadable(str(error)) from None
    except MemoryError:
        raise _unreadable("it is too large") from None
    for name, value in list(variables.items()):
        if isinstance(value, dict):
            variables.update({f"{name}.{field}": item for field, item in value.items()})
    return variables


def _unreadable(cause: str) -> ValueError:
    return ValueError(
        f"not a readable MATLAB file ({cause}); save just the table, with save(name, '-v7')"
    )


def _arrays_among(variables: dict[str, object]) -> dict[str, Array]:
    """The vectors and matrices that are not empty. SciPy's own entries start with "_"."""
    arrays = {}
    for name, value in variables.items():
        shape = getattr(value, "shape", ())
        if len(shape) > 0 and 0 not in shape and not name.startswith("_"):
            arrays[name] = _flat_if_vector(value)
    return arrays


def _flat_if_vector(array: Array) -> Array:
    """SciPy has made every vector one-dimensional, except a sparse one. Do that here."""
    if hasattr(array, "toarray") and 1 in array.shape and max(array.shape) <= grid.MOST_ROWS:
        return array.toarray().ravel()
    return array


def _guess_names(arrays: dict[str, Array]) -> list[str]:
    """The names of the only matrix and of its only labels. Where there is a choice, we refuse."""
    matrices = [name for name, array in arrays.items() if _is_matrix(array)]
    if not matrices:
        raise ValueError(
            f"found no matrix of real numbers among {_shapes(arrays)}; a cell array needs "
            "cell2mat, and a MATLAB table table2array"
        )
    matrix = arrays[matrices[0]]
    labels = [name for name, array in arrays.items() if _looks_like_labels(name, array, matrix)]
    if len(matrices) == 1 and (len(labels) == 1 or len(arrays) == 1):
        return matrices + labels
    example = labels[0] if labels else "LABELS"
    raise ValueError(
        f"several arrays could serve: {_shapes(arrays)}; name the features and the labels with "
        f"sheet, as in --sheet {matrices[0]},{example}, or one array with the class last"
    )


def _looks_like_labels(name: str, vector: Array, matrix: Array) -> bool:
    """Labels repeat, unlike the names of rows or columns.

    So do the numbers of cross-validation folds, which only their name gives away.
    """
    if not _can_label(vector, matrix) or FOLD_NAME.search(name):
        return False
    return len(set(map(str, vector))) < len(vector)


def _make_a_table(arrays: list[Array]) -> bool:
    """Whether these are one matrix, or a matrix and a vector that can label it."""
    if len(arrays) > 2 or not _is_matrix(arrays[0]):
        return False
    return len(arrays) == 1 or _can_label(arrays[1], arrays[0])


def _is_matrix(array: Array) -> bool:
    """Whether it has two dimensions, and holds booleans, integers or floats."""
    return array.ndim == 2 and array.dtype.kind in "biuf"


def _can_label(vector: Array, matrix: Array) -> bool:
    """Whether it has one number or text for each row of the matrix, or for each column."""
    if vector.ndim != 1 or len(vector) not in matrix.shape:
        return False
    return all(isinstance(value, str | int | float) for value in vector.tolist())


def _shapes(arrays: dict[str, Array]) -> str:
    """The arrays for a message, such as "X (150x4), Y (150)"."""
    if not arrays:
        return "no arrays"
    shown = []
    for name, array in arrays.items():
        shape = "x".join(map(str, array.shape))
        shown.append(f"{name} ({shape})")
    return listed(shown, 20, str)
