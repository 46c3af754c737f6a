"""Time medbp's trainers beside their peers, on one thread each, and write trainers.json.

    python benchmarks/trainers.py [PYTHON [WORKLOAD ...]]

PYTHON is an interpreter that has requirements.txt installed; the default is this one. A peer that it lacks
is skipped. If workloads are named, the others keep their figures. Every ratio is a peer's CPU time over medbp's,
so above 1 medbp is faster.
"""

import json
import os
import platform
import re
import statistics
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
from measure import cpu_ms
from threadpoolctl import threadpool_limits
from workloads import WORKLOADS

HERE = Path(__file__).parent
RESULTS = HERE / "trainers.json"
ROUNDS = 5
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


class Contender:
    """A library in a process of its own, which times a workload when asked."""

    def __init__(self, python, library, stack):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        self.process = stack.enter_context(subprocess.Popen([python, HERE / "measure.py", library], **pipes))
        self.about = json.loads(self.process.stdout.readline())

    def time(self, workload):
        print(json.dumps(asdict(workload)), file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())


def compile_seconds(**environment):
    return float(subprocess.check_output([sys.executable, "-c", COMPILE], env=os.environ | environment))


def our_fit(workload, goal=0.0):
    from with_medbp import estimator  # imported late, or child processes would inherit its peak memory

    return estimator(workload, goal).fit(*workload.data())


def to_reach(workload, loss):
    """The workload with the epochs that medbp takes to reach a loss; None if ten times as many are too few."""
    goal = max(loss * (1 + 1e-9), 1e-15)  # allow for rounding, and count all exact fits as equal
    model = our_fit(replace(workload, epochs=10 * workload.epochs), goal=goal)
    return replace(workload, epochs=model.n_epochs_) if model.stop_reason_ == "goal" else None


def race(workload, ours, peer):
    """Time the two in turn. A ratio is the median over rounds, so a drift in the machine's speed cancels."""
    first = peer.time(workload)
    equal, rounds = to_reach(workload, first["loss"]), []
    for _ in range(ROUNDS):
        our_ms, their_ms = ours.time(workload)["ms"], peer.time(workload)["ms"]
        rounds.append((our_ms, their_ms, their_ms / our_ms, their_ms / ours.time(equal)["ms"] if equal else 0))
    our_ms, ms, ratio, equal_ratio = map(statistics.median, zip(*rounds, strict=True))
    ratios = [each[2] for each in rounds]
    return first | {
        "ms": ms,
        "our_ms": our_ms,
        "ratio": ratio,
        "ratio_range": [min(ratios), max(ratios)],
        "equal_loss_ratio": equal_ratio or None,
    }


def compare(workload, contenders):
    print(f"Timing {workload.name}", file=sys.stderr)
    ours = contenders["medbp"]
    alone, model = ours.time(workload), our_fit(workload)
    peers = [
        {"library": library, **race(workload, ours, contenders[library])}
        for library in PEERS
        if workload.trainer in contenders[library].about["trainers"]
    ]
    ms = statistics.median([alone["ms"], *(peer.pop("our_ms") for peer in peers)])
    passes = int(model.history_["evaluations"][-1])
    libraries = [peer for peer in peers if peer["library"] != "jax"]
    return asdict(workload) | {
        "medbp": alone | {"ms": ms, "epochs": model.n_epochs_, "passes": passes},
        "least_ms": None
        if workload.trainer == "trainlm"
        else passes * workload.multiply_adds() * ms_per_multiply_add(),
        "peers": peers,
        "fastest_library": min(libraries, key=lambda peer: peer["ratio"], default=None),
        "jax": next((peer for peer in peers if peer["library"] == "jax"), None),
    }


def ms_per_multiply_add(size=600):
    """The processor's limit, as BLAS shows it on large matrices."""
    matrix = np.ones((size, size))
    with threadpool_limits(1):
        return min(cpu_ms(lambda: matrix @ matrix) for _ in range(ROUNDS)) / size**3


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


def main(peer_python=sys.executable, *names):
    if hasattr(os, "sched_setaffinity"):  # XLA starts a thread for every core that it can see
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    os.environ.update(ONE_THREAD)
    with tempfile.TemporaryDirectory() as empty:
        compiling = compile_seconds(NUMBA_CACHE_DIR=empty)
    compile_seconds()  # fill the usual cache
    with ExitStack() as stack:
        contenders = {"medbp": Contender(sys.executable, "medbp", stack)}
        contenders |= {library: Contender(peer_python, library, stack) for library in PEERS}
        about = {library: contender.about for library, contender in contenders.items()}
        software = {
            "python": platform.python_version(),
            "versions": {library: found["versions"] for library, found in about.items() if "versions" in found},
        }
        kept = {each["name"]: each for each in json.loads(RESULTS.read_text())["workloads"]} if names else {}
        results = [
            kept[workload.name] if names and workload.name not in names else compare(workload, contenders) | software
            for workload in WORKLOADS
        ]

    fits = [fit for result in results for fit in [{"library": "medbp", **result["medbp"]}, *result["peers"]]]
    report = {
        "hardware": {"processor": processor(), "machine": platform.machine(), "system": platform.system()},
        "compile_seconds": compiling,
        "peak_mb": {fit["library"]: fit["peak_mb"] for fit in fits},
        "skipped": {library: found["skipped"] for library, found in about.items() if "skipped" in found},
        "workloads": results,
    }
    for result in report["workloads"]:
        show(result)
    print("\nPeak MB at 100,000 rows:", ", ".join(f"{name} {mb:.0f}" for name, mb in report["peak_mb"].items()))
    print(f"First-use compilation: {compiling:.1f} s")
    for library, reason in report["skipped"].items():
        print(f"Skipped {library}: {reason}")
    RESULTS.write_text(json.dumps(report, indent=1) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
