"""Many independent fits, on this machine's cores or on a Dask cluster, with identical results."""

from collections.abc import Callable, Generator, Iterable, Iterator
from copy import copy
from inspect import GEN_CLOSED, getgeneratorstate

import numpy as np
from joblib import Parallel, delayed, parallel_config
from joblib.parallel import get_active_backend

from medbp.network import compile_kernels
from medbp.network.threads import one_thread

# Discarding unread results, as after an interrupted cell, would make joblib stop the workers under a later call.
_UNREAD: list[Generator[object]] = []


def use_cores(jobs: int = -1, scheduler: str = "") -> None:
    """Send later work to `jobs` processes (-1 for all cores), or to the Dask scheduler at an address."""
    compile_kernels(lambda: print("Compiling the network kernels, once per install", flush=True))  # not in each worker
    one_thread()
    if scheduler:
        from distributed import Client

        parallel_config(backend="dask", client=Client(scheduler), n_jobs=-1)
    else:
        parallel_config(backend="loky", n_jobs=jobs)


def stream_each[Item, Result](function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """`map(function, items)`, in parallel. The workers start at once, so the caller can do other work meanwhile."""
    calls = (delayed(_on_one_thread)(function, item) for item in items)
    backend = copy(get_active_backend()[0])  # one backend cannot serve two calls at once
    results: Generator[Result] = Parallel(backend=backend, return_as="generator")(calls)
    _UNREAD[:] = [results, *(each for each in _UNREAD if getgeneratorstate(each) != GEN_CLOSED)]
    return results


def run_each[Item, Result](function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    return list(stream_each(function, items))


def rerun[Result](function: Callable[[int], Result], times: int, seed: int) -> list[Result]:
    """Call `function` with `times` independent seeds derived from `seed`."""
    return run_each(function, np.random.SeedSequence(seed).generate_state(times).tolist())


def _on_one_thread[Item, Result](function: Callable[[Item], Result], item: Item) -> Result:
    """A threaded BLAS sums in another order, which would tie results to the core count."""
    with one_thread():
        return function(item)
