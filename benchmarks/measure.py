"""Time one library in a process of its own: `measure.py LIBRARY`, with workloads in and results out as JSON."""

import json
import resource
import statistics
import sys
import time
from importlib import import_module
from importlib.metadata import version

from workloads import Workload

BUDGET = 0.4  # CPU seconds of repeats for each timing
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


def measure(library, workloads):
    try:
        methods = import_module(f"with_{library}").METHODS
    except ModuleNotFoundError as error:
        return {"skipped": f"{error.name} is not installed"}
    fits = {}
    for workload in workloads:
        if workload.trainer in methods:
            method, prepare = methods[workload.trainer]
            fit = prepare(workload, *workload.data())
            loss = workload.loss(fit())  # this first call also compiles, and is not timed
            fits[workload.name] = {"method": method, "ms": cpu_ms(fit), "loss": loss}
    return {"fits": fits, "peak_mb": peak_mb(), "versions": {name: version(name) for name in PACKAGES[library]}}


if __name__ == "__main__":
    print(json.dumps(measure(sys.argv[1], [Workload(**fields) for fields in json.load(sys.stdin)])))
