"""Time `medbp.compare` beside the same protocol in plain scikit-learn, on one thread, and write comparison.json.

Both sides get the same table and the same five folds, once, and end with every score and its interval.
For survival the peer takes minutes on a larger table. There it does one fold, whose time is multiplied by five, and
both sides are scored on that fold.
"""

import json
import platform
import statistics
import time
import warnings
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pandas as pd
import plain_protocol
from sklearn.exceptions import ConvergenceWarning
from trainers import processor

import medbp
from medbp.cohort.checks.enough import FOLDS
from medbp.evaluation.models import RIVALS
from medbp.network.threads import one_thread

OUTCOMES = {
    "yes/no": {"column": "ill", "positive": "yes"},
    "amount": {"column": "cost"},
    "survival": {"time": "months", "event": "died", "event_value": 1, "unit": "months", "horizon": 48},
}
SHAPES = [(300, 8), (1_500, 18), (10_000, 12)]
OUR_RUNS = 3  # the peer is slow, and runs once


def patients(rows: int, inputs: int) -> pd.DataFrame:
    """Correlated inputs, of which a quarter are yes/no, one is skewed and two have gaps. The truth bends a little."""
    rng = np.random.default_rng([rows, inputs])
    X = 0.8 * rng.normal(size=(rows, inputs)) + 0.6 * rng.normal(size=(rows, 1))
    signal = X @ rng.normal(0, inputs**-0.5, inputs) + 0.5 * np.abs(X[:, 1]) + 0.3 * X[:, 0] * X[:, 2]
    table = pd.DataFrame((100 + 15 * X).round(1)).add_prefix("x")
    table[table.columns[3::4]] = (X[:, 3::4] > 0.3).astype(int)
    table["x4"] = np.exp(1 + 0.8 * X[:, 4]).round(2)
    table[["x5", "x6"]] = table[["x5", "x6"]].mask(rng.random((rows, 2)) < 0.08)
    death, seen = 90 * rng.weibull(1.3, rows) * np.exp(-0.7 * signal), rng.uniform(12, 96, rows)
    return table.assign(
        ill=np.where(signal + rng.logistic(size=rows) > 1, "yes", "no"),
        cost=rng.gamma(6, 200 * np.exp(0.4 * signal)).round(),
        months=np.minimum(death, seen).round(1) + 0.1,
        died=(death <= seen).astype(int),
    )


def timed(work):
    start = time.process_time()
    result = work()
    return time.process_time() - start, result


def ours(table, inputs, outcome):
    compared = medbp.compare(table, inputs, outcome, repeats=1)
    compared.scores  # noqa: B018  (worked out on first use)
    return compared._comparison


def plain(X, like, folds):
    """The first folds of the comparison `like`, with the peer's predictions in place of ours."""
    found = plain_protocol.cross_validate(like.task, X, like.y, like.folds[0], folds, seed=0)
    comparison = replace(like.among(like.folds[0] < folds), predictions={name: found[name][None] for name in found})
    comparison.scores  # noqa: B018
    return comparison


def race(table, inputs, outcome):
    """Our runs come before and after the peer's, so that a drift in the machine's speed counts less."""
    our_run = partial(timed, partial(ours, table, inputs, outcome))
    first, our = our_run()
    folds = 1 if "event" in outcome and len(table) > 1_000 else FOLDS
    peer_seconds, peer = timed(partial(plain, table[inputs].to_numpy(float), our, folds))
    seconds = statistics.median([first, *(our_run()[0] for _ in range(OUR_RUNS - 1))])
    our, peer_seconds = our.among(our.folds[0] < folds), peer_seconds * FOLDS / folds
    both = replace(our, predictions=our.predictions | {f"peer {name}": peer.predictions[name] for name in RIVALS})
    scores = {
        name: {
            "medbp": our.main_score(name).estimate,
            "peer": peer.main_score(name).estimate,
            "difference": vars(both.difference(name, minus=f"peer {name}")),
        }
        for name in RIVALS
    }
    timings = {"seconds": seconds, "peer_seconds": peer_seconds, "peer_folds": folds, "ratio": peer_seconds / seconds}
    return timings | {"metric": our.task.metric, "scores": scores}


def main() -> None:
    one_thread()
    warnings.simplefilter("ignore", ConvergenceWarning)  # both networks stop at 200 epochs
    workloads = []
    for kind, outcome in OUTCOMES.items():
        ours(patients(200, 7), [f"x{place}" for place in range(7)], outcome)  # imports and compiles
        for rows, inputs in SHAPES:
            found = race(patients(rows, inputs), [f"x{place}" for place in range(inputs)], outcome)
            workloads.append({"outcome": kind, "rows": rows, "inputs": inputs} | found)
            print(json.dumps(workloads[-1]), flush=True)
    report = {
        "processor": processor(),
        "python": platform.python_version(),
        "versions": {name: version(name) for name in ("medbp", "scikit-learn", "lifelines")},
        "workloads": workloads,
    }
    Path(__file__).with_suffix(".json").write_text(json.dumps(report, indent=1) + "\n")


if __name__ == "__main__":
    main()
