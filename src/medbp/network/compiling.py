"""How Python functions become machine code, and why the disk cache cannot go stale.

Numba checks only a cached function's own file, so it would keep old code after an edit to a function
called from another file. Here a cache entry's name holds a digest of every file in this folder.
"""

from collections.abc import Callable
from hashlib import sha256
from pathlib import Path
from typing import Any, cast

import numba
import numpy as np
from numba.core import event
from numpy.typing import NDArray

Array = NDArray[np.float64]
Real = Callable[[float], Any]  # np.float64 or np.float32. A bare constant would turn single precision into double.
Integers = NDArray[np.int64]

_SOURCES = sorted(Path(__file__).parent.glob("*.py"))
_DIGEST = sha256(b"".join(path.read_bytes() for path in _SOURCES)).hexdigest()[:16]
_OPTIONS: dict[str, Any] = {
    "fastmath": {"contract", "reassoc", "nsz"},  # sums may be reordered; NaN and infinity keep their meaning
    "error_model": "numpy",  # no test for division by zero, which would stop loops from vectorising
    "no_cfunc_wrapper": True,
}
_INLINED: dict[str, Any] = {"forceinline": True, "no_cpython_wrapper": True}


def helper[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that only other compiled functions may call."""
    return cast(Function, numba.njit(**_OPTIONS | _INLINED)(function))


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that Python calls, and cache it on disk with its helpers."""
    function.__qualname__ += f"_{_DIGEST}"
    try:
        return cast(Function, numba.njit(cache=True, **_OPTIONS)(function))
    except RuntimeError:  # neither the install nor the home folder can be written
        return cast(Function, numba.njit(**_OPTIONS)(function))


class FirstCompilation(event.Listener):
    """Calls `announce` when Numba first compiles. Loading from the cache is not compiling."""

    def __init__(self, announce: Callable[[], None]) -> None:
        self.announce = announce
        self.announced = False

    def on_start(self, event: object) -> None:
        if not self.announced:
            self.announced = True
            self.announce()

    def on_end(self, event: object) -> None:
        pass
