"""Tables of the committed measurements in benchmarks/: interval coverage and speed."""

from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd
from built import ROOT, read_json

from medbp.metrics.intervals import exact
from medbp.report.blocks import Table
from medbp.report.html import html

LEAST_COVERAGE, MOST_FALSE_WINS = 0.93, 0.05
METRIC_NAMES = {"auc": "AUC", "c_index": "C", "mae": "Absolute error"}
COMMANDS = {
    "wide": "medbp run --quick, 300 rows of {} inputs",
    "validate_small": "medbp validate, 200 rows: {}",
    "validate": "medbp validate, 10,000 rows: {}",
    "predict_small": "medbp predict, 200 rows to .csv: {}",
    "predict": "medbp predict, 1,000,000 rows to .csv: {}",
    "predict_xlsx": "medbp predict, 10,000 rows to .xlsx: {}",
    "make": "make {}",
}
VARIANTS = {
    "2000": "2,000",
    "source": "reproduce, every notebook, after install",
    "prose": "reproduce, after editing a page",
    "nothing": "reproduce, with nothing changed",
    "pdf": "pdf, once the book is built",
}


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


def comparison_times() -> str:
    columns = {"seconds": "medbp, seconds", "peer_seconds": "scikit-learn, seconds", "ratio": "Times as fast"}
    rows = [_workload(each) | {label: each[key] for key, label in columns.items()} for each in _compared()]
    return _table(pd.DataFrame(rows), "Processor time for one comparison. Simulated data.", formats=".1f")


def comparison_scores() -> str:
    """Fails if medbp is clearly worse anywhere."""
    rows = []
    for each in _compared():
        row = _workload(each) | {"Score": METRIC_NAMES[each["metric"]]}
        for model, label in {"regression": "Regression", "tuned_network": "Network"}.items():
            score, digits = each["scores"][model], 1 if each["metric"] == "mae" else 3
            if score["difference"].low > 0 if each["metric"] == "mae" else score["difference"].high < 0:
                raise ValueError(f"{model} scores clearly worse than its peer in {row}")
            row[label] = f"{score['medbp']:.{digits}f} / {score['peer']:.{digits}f}"
        rows.append(row)
    caption = "Held-out scores: medbp's, then scikit-learn's. A lower error is better, as is a higher AUC or C."
    return _table(pd.DataFrame(rows), f"{caption} Simulated data.", formats=".3f")


def trainers() -> str:
    rows = []
    for workload in read_json(ROOT / "benchmarks/trainers.json")["workloads"]:
        peer = workload["fastest_library"] or {}
        rows.append(
            {
                "Trainer": workload["trainer"],
                "Layers": "\N{NON-BREAKING HYPHEN}".join(map(str, workload["sizes"]))
                + "*" * (workload["group"] == "papers"),
                "Rows": workload["rows"],
                "medbp, ms": workload["medbp"]["ms"],
                "Fastest library": peer.get("library"),
                "Same epochs": peer.get("ratio"),
                "Same error": peer.get("equal_loss_ratio"),
            }
        )
    caption = (
        "Milliseconds for one fit, and how many times as fast that is as the fastest other library. Below 1, the other "
        "library wins. An asterisk marks a paper's network. Simulated data."
    )
    return _table(pd.DataFrame(rows).sort_values("Trainer", kind="stable"), caption, formats=".1f")


def runs() -> str:
    timings = _commands()["run"]
    table = _seconds(timings)
    table["Most memory, MB"] = [max(timing["mb"] for timing in study.values()) for study in timings.values()]
    caption = "Seconds for medbp run, with 15 inputs at 1,000 rows and 30 beyond. A dash was not timed. Simulated data."
    return _table(table.rename_axis("Study"), caption, formats=".0f")


def checks() -> str:
    return _table(_seconds(_commands()["check"]).rename_axis("Format"), "Seconds for medbp check.", formats=".1f")


def other_commands() -> str:
    timings = _commands()
    rows = [("medbp --help", timings["help"])] + [
        (label.format(VARIANTS.get(variant, variant)), timing)
        for key, label in COMMANDS.items()
        for variant, timing in timings.get(key, {}).items()
    ]
    table = pd.DataFrame(
        [(label, timing["seconds"], timing["mb"]) for label, timing in rows], columns=["Command", "Seconds", "MB"]
    )
    return _table(table, "Time and memory of the other commands. The tables are simulated.", formats=".1f")


def _compared() -> list[dict[str, Any]]:
    return list(read_json(ROOT / "benchmarks/comparison.json")["workloads"])


def _workload(measured: dict[str, Any]) -> dict[str, Any]:
    outcome = measured["outcome"] + "*" * (measured["peer_folds"] == 1)
    return {"Outcome": outcome, "Patients": measured["rows"], "Inputs": measured["inputs"]}


def _commands() -> dict[str, Any]:
    return dict(read_json(ROOT / "benchmarks/commands.json"))


def _seconds(timings: dict[str, dict[str, dict[str, float]]]) -> pd.DataFrame:
    seconds = [{_rows_label(rows): timing["seconds"] for rows, timing in each.items()} for each in timings.values()]
    return pd.DataFrame(seconds, index=list(timings))


def _rows_label(key: str) -> str:
    return "1,000 rows, quick" if key == "quick" else f"{int(key):,} rows"


def _table(frame: pd.DataFrame, caption: str, formats: str) -> str:
    return html(Table.of("measured", frame, caption, formats))
