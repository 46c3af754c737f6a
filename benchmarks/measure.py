"""Time one library in a process of its own: `measure.py LIBRARY`. Each line in is a workload, and each out a timing."""

import json
import resource
import statistics
import sys
import time
from functools import lru_cache
from importlib import import_module
from importlib.metadata import version

from workloads import Workload

BUDGET = 0.15  # CPU seconds of repeats for each timing
PACKAGES = {
    "medbp": ["medbp", "numba", "numpy", "scipy"],
    "sklearn": ["scikit-learn"],
    "scipy": ["scipy", "numpy"],
    "optimistix": ["optimistix", "jax"],
    "torch": ["torch", "torch-levenberg-marquardt"],
    "jax": ["jax"],
}


def cpu_ms(fit):
    """The median CPU time of as many calls as fit the budget."""
    times = []
    while sum(times) < BUDGET:
        start = time.process_time()
        fit()
        times.append(time.process_time() - start)
    return 1000 * statistics.median_low(times)


def peak_mb():
    """This process's highest resident memory, imports included."""
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)


@lru_cache(maxsize=2)  # a workload, and medbp's run of it to a peer's loss
def ready(prepare, workload):
    """A function that fits, and what it reaches. The first call also compiles, and is not timed."""
    fit = prepare(workload, *workload.data())
    return fit, workload.loss(fit())


def serve(library):
    """The first line out says what this library is, or why it cannot be timed."""
    try:
        methods = import_module(f"with_{library}").METHODS
    except ModuleNotFoundError as error:
        yield {"trainers": [], "skipped": f"{error.name} is not installed"}
        return
    yield {"trainers": list(methods), "versions": {name: version(name) for name in PACKAGES[library]}}
    for fields in map(json.loads, sys.stdin):
        workload = Workload(**fields | {"sizes": tuple(fields["sizes"])})
        method, prepare = methods[workload.trainer]
        fit, loss = ready(prepare, workload)
        yield {"method": method, "ms": cpu_ms(fit), "loss": loss, "peak_mb": peak_mb()}


if __name__ == "__main__":
    for answer in serve(sys.argv[1]):
        print(json.dumps(answer), flush=True)
