"""One thread is fastest at these sizes, and rounds alike on any number of cores."""

from contextlib import AbstractContextManager
from functools import cache

import scipy.linalg  # noqa: F401  (its BLAS must be loaded to be found)
from threadpoolctl import ThreadpoolController

_pools = cache(ThreadpoolController)


def one_thread() -> AbstractContextManager[object]:
    """Limit BLAS and OpenMP at once; as a context, until it ends."""
    limit: AbstractContextManager[object] = _pools().limit(limits=1)
    return limit
