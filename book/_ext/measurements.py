"""Tables of the committed measurements in benchmarks/: interval coverage and speed."""

from collections import defaultdict

import numpy as np
import pandas as pd
from built import ROOT, read_json

from medbp.metrics.intervals import exact
from medbp.report.blocks import Table
from medbp.report.html import html

LEAST_COVERAGE, MOST_FALSE_WINS = 0.93, 0.05


def coverage() -> str:
    """The simulation of our intervals. Fails if they fall short."""
    rows, totals = [], defaultdict(lambda: np.zeros(2))
    for scenario in read_json(ROOT / "benchmarks/intervals.json")["scenarios"]:
        counts, study = scenario["counts"], [scenario["world"], scenario["rows"]]
        shares = {key: times / studies for key, (times, studies) in counts.items()}
        intervals = [key for key in counts if not key.endswith("_wins")]
        for key in intervals:
            totals[key] += counts[key]
        if short := [key for key in intervals if exact(*counts[key]).high < LEAST_COVERAGE]:
            raise ValueError(f"the intervals of {short} fall short in {study}")
        if shares["false_wins"] > MOST_FALSE_WINS:
            raise ValueError(f"too many false wins in {study}")
        main = [shares[f"{model}.{scenario['metric']}"] for model in ("regression", "tuned_network")]
        worst = min(shares[key] for key in intervals)
        rows.append([*study, *main, shares["difference"], worst, shares["network_wins"], shares["false_wins"]])
    if short := [key for key, (times, studies) in totals.items() if times < LEAST_COVERAGE * studies]:
        raise ValueError(f"over all studies, the intervals of {short} fall short")
    columns = ["Truth", "Patients", "Regression", "Network", "Difference", "Worst metric", "Network wins", "False wins"]
    caption = (
        "How often 95% intervals covered the truth. The columns are each model's main metric, their difference, and "
        "the worst of all metrics; then how often the network won, and how often a win was false. Simulated data."
    )
    return _table(pd.DataFrame(rows, columns=columns), caption, formats=".0%")


def trainers() -> str:
    rows = []
    for workload in read_json(ROOT / "benchmarks/trainers.json")["workloads"]:
        peer, shape = workload["fastest_library"] or {}, "\N{NON-BREAKING HYPHEN}".join(map(str, workload["sizes"]))
        rows.append(
            {
                "Workload": f"{workload['name']}: {workload['trainer']}, {shape}",
                "Rows": workload["rows"],
                "medbp, ms": workload["medbp"]["ms"],
                "Fastest library": peer.get("library"),
                "Ratio per fit": peer.get("ratio"),
                "Ratio to equal loss": peer.get("equal_loss_ratio"),
                "Ratio to JAX by hand": (workload["jax"] or {}).get("ratio"),
            }
        )
    caption = "Each ratio is the peer's CPU time over ours: above 1, medbp is faster. Simulated data."
    return _table(pd.DataFrame(rows), caption, formats=".1f")


def steps() -> str:
    table = pd.DataFrame(read_json(ROOT / "benchmarks/steps.json")).rename(columns=_rows_label)
    table["100,000 over 10,000"] = table.iloc[:, -1] / table.iloc[:, -2]
    caption = "CPU seconds for the steps of a survival study with 30 inputs, on one core. Simulated data."
    return _table(table.rename_axis("Step"), caption, formats=".2f")


def runs() -> str:
    timings = pd.DataFrame(read_json(ROOT / "benchmarks/commands.json")["run"]).T
    table = timings.map(lambda timing: timing["seconds"]).rename(columns=_rows_label)
    for label, key in {"Peak MB": "mb", "Summed MB": "summed_mb"}.items():
        table[label] = [max(timing[key] for timing in study) for study in timings.to_numpy()]
    caption = "Seconds for medbp run, with 15 inputs at 1,000 rows and 30 beyond, and its most memory. Simulated data."
    return _table(table.rename_axis("Study"), caption, formats=".0f")


def checks() -> str:
    timings = pd.DataFrame(read_json(ROOT / "benchmarks/commands.json")["check"]).T
    table = timings.map(lambda timing: timing["seconds"]).rename(columns=_rows_label)
    return _table(table.rename_axis("Format"), "Seconds for medbp check.", formats=".1f")


def _rows_label(key: str) -> str:
    return "1,000 rows, quick" if key == "quick" else f"{int(key):,} rows"


def _table(frame: pd.DataFrame, caption: str, formats: str) -> str:
    return html(Table.of("measured", frame, caption, formats))
