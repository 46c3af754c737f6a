"""Time medbp's trainers beside their peers, on one thread each, and write trainers.json.

    python benchmarks/trainers.py [PYTHON]

PYTHON is an interpreter that has requirements.txt installed; the default is this one. A peer that it lacks
is skipped. Every ratio is a peer's CPU time over medbp's, so above 1 medbp is faster.
"""

import json
import os
import platform
import re
import subprocess
import sys
import tempfile
from dataclasses import asdict, replace
from functools import cache
from pathlib import Path

from measure import cpu_ms
from workloads import WORKLOADS

HERE = Path(__file__).parent
PEERS = ["sklearn", "scipy", "optimistix", "torch", "jax"]  # jax is code written by hand, not a library's
ONE_THREAD = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "XLA_FLAGS": "--xla_cpu_multi_thread_eigen=false",
}
COMPILE = """
import time, medbp.network
start = time.process_time()
medbp.network.compile_kernels(lambda: None)
print(time.process_time() - start)
"""


def run(*command, given=None, **environment):
    """Run a command that reads and prints JSON."""
    environment = os.environ | ONE_THREAD | environment
    return json.loads(subprocess.check_output(command, input=json.dumps(given), env=environment, text=True))


def measure(python, library):
    """The large workloads get a process of their own, whose peak memory is the one reported."""
    print(f"Timing {library}", file=sys.stderr)
    small, large = (
        run(python, HERE / "measure.py", library, given=[asdict(w) for w in WORKLOADS if (w.group == "large") == big])
        for big in (False, True)
    )
    return large if "skipped" in large else large | {"fits": small["fits"] | large["fits"]}


@cache
def our_ms(workload):
    from with_medbp import prepare  # imported late, or child processes would inherit its peak memory

    return cpu_ms(prepare(workload, *workload.data()))


def our_fit(workload, goal=0.0):
    from with_medbp import estimator

    return estimator(workload, goal).fit(*workload.data())


def our_ms_to_reach(workload, loss):
    """medbp's time to reach a loss with the same trainer; None if ten times the epochs are too few."""
    goal = max(loss * (1 + 1e-9), 1e-15)  # allow for rounding, and count all exact fits as equal
    model = our_fit(replace(workload, epochs=10 * workload.epochs), goal=goal)
    return our_ms(replace(workload, epochs=model.n_epochs_)) if model.stop_reason_ == "goal" else None


def compare(workload, measured):
    ours, peers = measured["medbp"]["fits"][workload.name], []
    for library in PEERS:
        if fit := measured[library].get("fits", {}).get(workload.name):
            equal = our_ms_to_reach(workload, fit["loss"])
            ratios = {"ratio": fit["ms"] / ours["ms"], "equal_loss_ratio": equal and fit["ms"] / equal}
            peers.append({"library": library, **fit, "our_ms_to_its_loss": equal, **ratios})
    libraries = [peer for peer in peers if peer["library"] != "jax"]
    return asdict(workload) | {
        "medbp": ours | {"epochs": our_fit(workload).n_epochs_},
        "peers": peers,
        "fastest_library": min(libraries, key=lambda peer: peer["ms"], default=None),
        "jax": next((peer for peer in peers if peer["library"] == "jax"), None),
    }


def show(result):
    shape, ours = "-".join(map(str, result["sizes"])), result["medbp"]
    print(f"\n{result['name']}: {result['trainer']}, {shape}, {result['rows']:,} rows, {ours['epochs']} epochs")
    print(f"  {'':32}{'CPU ms':>9}{'loss':>11}{'per fit':>9}{'to equal loss':>15}")
    print(f"  {'medbp':32}{ours['ms']:9.1f}{ours['loss']:11.4g}")
    for peer in result["peers"]:
        name = f"{peer['library']} {peer['method']}"
        equal = f"{peer['equal_loss_ratio']:.1f}x" if peer["equal_loss_ratio"] else "not reached"
        print(f"  {name:32}{peer['ms']:9.1f}{peer['loss']:11.4g}{peer['ratio']:8.1f}x{equal:>15}")


def processor():
    described = Path("/proc/cpuinfo")
    name = re.search(r"model name\s*: (.*)", described.read_text()) if described.exists() else None
    return name[1] if name else platform.processor()


def main(peer_python=sys.executable):
    if hasattr(os, "sched_setaffinity"):  # XLA starts a thread for every core that it can see
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    with tempfile.TemporaryDirectory() as empty:
        compile_seconds = run(sys.executable, "-c", COMPILE, NUMBA_CACHE_DIR=empty)
    run(sys.executable, "-c", COMPILE)  # fill the usual cache
    measured = {"medbp": measure(sys.executable, "medbp")}
    measured |= {library: measure(peer_python, library) for library in PEERS}

    report = {
        "hardware": {"processor": processor(), "machine": platform.machine(), "system": platform.system()},
        "python": platform.python_version(),
        "versions": {library: found["versions"] for library, found in measured.items() if "fits" in found},
        "compile_seconds": compile_seconds,
        "peak_mb": {library: found["peak_mb"] for library, found in measured.items() if "fits" in found},
        "skipped": {library: found["skipped"] for library, found in measured.items() if "skipped" in found},
        "workloads": [compare(workload, measured) for workload in WORKLOADS],
    }
    for result in report["workloads"]:
        show(result)
    print("\nPeak MB at 100,000 rows:", ", ".join(f"{name} {mb:.0f}" for name, mb in report["peak_mb"].items()))
    print(f"First-use compilation: {compile_seconds:.1f} s")
    for library, reason in report["skipped"].items():
        print(f"Skipped {library}: {reason}")
    (HERE / "trainers.json").write_text(json.dumps(report, indent=1) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
