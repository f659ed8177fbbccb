"""MATLAB's .mat files, up to version 7."""

import re
from typing import Any

from .._checks import listed, one_of
from . import grid
from .grid import Grid, from_matrix
from .isolated import parse


def read_matlab(raw: bytes, chosen: str | int | None) -> Grid:
    """A matrix and a vector of labels, or one matrix with the class last. `chosen` names them, as in "X,Y"."""
    arrays = _arrays(raw)
    names = (
        [one_of("array", name.strip(), arrays) for name in str(chosen).split(",")]
        if chosen
        else _choose(arrays)
    )
    matrix, *labels = (arrays[name] for name in names)
    if not _is_matrix(matrix) or len(labels) > 1 or (labels and not _label(labels[0], matrix)):
        raise ValueError(
            "sheet must name a matrix of numbers, then any vector of its labels (one-hot labels need argmax first); "
            f"the file has {_shapes(arrays)}"
        )
    description = "array " + ", labels ".join(map(repr, names))
    if labels and matrix.shape[0] != len(labels[0]):
        matrix, description = matrix.T, f"{description}, transposed"
    return from_matrix(description, matrix, labels[0] if labels else None)


def _arrays(raw: bytes) -> dict[str, Any]:
    """Those with more than one value, by name. A struct gives its fields."""
    if raw.startswith((b"MATLAB 7.3", b"\x89HDF")):
        raise ValueError(
            "MATLAB's version 7.3 (HDF5) is not read; save it again with save(name, '-v7')"
        )
    try:
        content = parse("matlab", raw, grid.MOST_UNPACKED_BYTES, grid.MOST_MEMORY)
    except (ChildProcessError, MemoryError) as error:
        cause = str(error) or "it is too large"
        raise ValueError(
            f"not a readable MATLAB file ({cause}); save just the table, with save(name, '-v7')"
        ) from None
    structs = {name: fields for name, fields in content.items() if isinstance(fields, dict)}
    content |= {
        f"{name}.{key}": value for name, fields in structs.items() for key, value in fields.items()
    }
    arrays = {
        name: a
        for name, a in content.items()
        if min(getattr(a, "shape", ()), default=0) and name[:1] != "_"
    }
    for name, array in arrays.items():
        if hasattr(array, "toarray") and 1 in array.shape and max(array.shape) <= grid.MOST_ROWS:
            arrays[name] = (
                array.toarray().ravel()
            )  # SciPy has squeezed every vector but a sparse one
    return arrays


def _choose(arrays: dict[str, Any]) -> list[str]:
    matrices = [name for name, array in arrays.items() if _is_matrix(array)]
    if not matrices:
        raise ValueError(
            f"found no matrix of real numbers among {_shapes(arrays)}; a cell array needs cell2mat, and a MATLAB "
            "table table2array"
        )
    # Labels repeat, unlike the names of rows or columns. So do the numbers of folds, which only their name gives away.
    labels = [
        name
        for name, a in arrays.items()
        if _label(a, arrays[matrices[0]]) and len(set(map(str, a))) < len(a)
    ]
    labels = [
        name
        for name in labels
        if not re.search("(?i)fold|split|partition|indices|index|idx|^cv", name)
    ]
    if len(matrices) == 1 and (len(labels) == 1 or len(arrays) == 1):
        return matrices + labels
    raise ValueError(
        f"several arrays could serve: {_shapes(arrays)}; name the features and the labels with sheet, as in "
        f"--sheet {matrices[0]},{(labels or ['LABELS'])[0]}, or one array with the class last"
    )


def _is_matrix(array: Any) -> bool:
    return array.ndim == 2 and array.dtype.kind in "biuf"


def _label(vector: Any, matrix: Any) -> bool:
    """Whether it has one number or text for each row of the matrix, or for each column."""
    fits = vector.ndim == 1 and len(vector) in matrix.shape
    return fits and all(isinstance(value, str | int | float) for value in vector.tolist())


def _shapes(arrays: dict[str, Any]) -> str:
    return (
        listed((f"{name} ({'x'.join(map(str, a.shape))})" for name, a in arrays.items()), 20, str)
        or "no arrays"
    )
