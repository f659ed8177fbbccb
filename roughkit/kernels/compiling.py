"""The decorators by which Numba compiles a function on its first call, and their disk cache.

What they return is typed `Any`, because compiled code passes one kind of integer for another.
"""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
from numba.core.base import BaseContext
from numba.core.caching import FunctionCache
from numba.core.compiler import CompileResult
from numba.extending import register_jitable

_OPTIONS: dict[str, Any] = {
    "error_model": "numpy",  # a division is not checked for zero
    "no_cfunc_wrapper": True,  # no C code calls us, and a wrapper for it takes time to compile
}


class _OptionalCache(FunctionCache):
    """Numba's disk cache of one function, except that its failures stop nothing.

    The cache only saves time. If the disk is full, or a file is damaged, we compile again.
    """

    def load_overload(self, sig: object, target_context: BaseContext) -> CompileResult | None:
        try:
            # Numba takes half a second to get ready before it looks, which would delay the notice.
            if not Path(self._cache_file._index_path).exists():
                return None
            return super().load_overload(sig, target_context)
        except Exception:  # unpickling a damaged file can raise nearly anything
            self._forget()
            return None

    def save_overload(self, sig: object, data: CompileResult) -> None:
        try:
            super().save_overload(sig, data)
        except Exception:  # saving reads the index too
            self._forget()

    def _forget(self) -> None:
        """Delete the index of the function's files. Numba writes the index before the code, so
        after a failed write it may name a file that holds the code of an earlier version."""
        with suppress(OSError):
            Path(self._cache_file._index_path).unlink()


def kernel(function: Callable[..., object], **options: Any) -> Any:
    """Compile a function that Python calls. Other threads may run meanwhile.

    It must return at most one array: while Numba returns several, it turns a Ctrl-C into a
    SystemError.
    """
    compiled = numba.njit(nogil=True, **_OPTIONS, **options)(function)
    with suppress(RuntimeError):  # no cache folder is writable, so each process compiles
        compiled._cache = _OptionalCache(function)  # as `cache=True` does, with our class
    return compiled


def non_allocating_kernel(function: Callable[..., object]) -> Any:
    """A kernel that makes no new array. It is faster, since it counts no references to arrays."""
    return kernel(function, _nrt=False)


def helper(function: Callable[..., object]) -> Any:
    """A function for kernels to call. It compiles faster, since it has no wrapper for Python."""
    return register_jitable(**_OPTIONS)(function)


def inline_helper(function: Callable[..., object]) -> Any:
    """A helper that makes no new array. It is copied into its caller, so a call costs nothing."""
    return register_jitable(**_OPTIONS, _nrt=False, forceinline=True)(function)
