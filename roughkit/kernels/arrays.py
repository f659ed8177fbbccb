"""The types of the arrays that kernels take. Numba compiles a kernel anew for any other type."""

import numpy as np
from numpy.typing import NDArray

Codes = NDArray[np.int32]  # values or decisions, numbered from 0; a missing value is -1
Rows = NDArray[np.uint32]  # row numbers
Places = NDArray[np.uint32]  # positions in another array
Words = NDArray[np.uint64]  # 64 bits each
Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
