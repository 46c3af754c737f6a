"""Blocks that draw on more than one run: the first page's figure, and the tables of measurements."""

import shutil
import tempfile
from pathlib import Path
from typing import Any

import pandas as pd
from built import ROOT, STUDIES, read_json, results

from medbp.cohort import load_cohort
from medbp.cohort.describe import describe
from medbp.cohort.draft import draft_spec
from medbp.papers import load_paper
from medbp.report.blocks import Picture, Table
from medbp.report.charts import whiskers
from medbp.report.style import GREEN, GREY, new_figure, render

LEAST_COVERAGE, MOST_FALSE_ALARMS = 0.9, 0.05
SECOND_COMPARISONS = {"recurrence": "recurrence", "admission": "at admission"}


def differences() -> str:
    """Tuned network minus regression, in every comparison of every cohort."""
    panels: dict[bool, dict[str, Any]] = {True: {}, False: {}}
    for study in STUDIES:
        for cohort, evidence in load_paper(study).cohorts.items():
            for key, suffix in ({"comparison": ""} | SECOND_COMPARISONS).items():
                if comparison := results(cohort).get(key):
                    label = f"{', '.join(filter(None, [study.capitalize(), suffix]))}\n{cohort} ({evidence})"
                    panels[comparison["metric"] != "mae"][label] = comparison["difference"]

    ratios = {"height_ratios": [len(rows) for rows in panels.values()]}
    figure, both = new_figure(rows=2, height=1.3 + 0.44 * sum(ratios["height_ratios"]), **ratios)
    for axes, (ranks, rows) in zip(both, panels.items(), strict=True):
        whiskers(axes, range(len(rows)), rows.values(), across=True, color=GREEN, marker="D")
        reach = 1.08 * max(max(-each.low, each.high) for each in rows.values())
        axes.axvline(0, color=GREY, linewidth=1)
        axes.set_yticks(range(len(rows)), rows, fontsize=9)
        axes.set(ylim=(len(rows) - 0.5, -0.5), xlim=(-reach, reach) if ranks else (reach, -reach))
        axes.set_xlabel("Difference in AUC or C" if ranks else "Difference in mean absolute error (days)")
        axes.grid(axis="y", visible=False)
    both[0].set_title("← regression better", loc="left")
    both[0].set_title("network better →", loc="right")
    caption = "Tuned network minus regression on held-out patients, with 95% intervals."
    return Picture(caption, "Dots and whiskers around a line at zero, one for each cohort.", render(figure)).html()


def coverage() -> str:
    """The simulation of our intervals. Fails if they fall short."""
    rows = []
    for scenario in read_json(ROOT / "benchmarks/intervals.json")["scenarios"]:
        main = [scenario[f"{model}.{scenario['metric']}"] for model in ("regression", "tuned_network")]
        false_alarms = 0 if scenario["truth"] == "interaction" else scenario["network_wins"]
        if min(*main, scenario["difference"]) < LEAST_COVERAGE or false_alarms > MOST_FALSE_ALARMS:
            raise ValueError(f"the intervals fall short in {scenario}")
        others = pd.Series({key: share for key, share in scenario.items() if "." in key}).mean()
        name = f"{scenario['outcome'].capitalize()}, {scenario['truth']}"
        rows.append(
            [
                name,
                scenario["rows"],
                scenario["studies"],
                *main,
                scenario["difference"],
                others,
                scenario["network_wins"],
            ]
        )
    columns = ["Truth", "Patients", "Studies", "Regression", "Network", "Difference", "All metrics", "Network wins"]
    caption = "Coverage of 95% intervals: each model's main metric, their difference, and the mean of all metrics."
    return Table.from_frame(pd.DataFrame(rows, columns=columns), caption, "Simulated data.", ".1%").html()


def example_output(command: str) -> str:
    """What `medbp init` writes, or `medbp check` prints, for the guide's example."""
    with tempfile.TemporaryDirectory() as folder:
        spec = Path(folder, "study.toml")
        draft_spec("colorectal", shutil.copy(ROOT / "book/guide/example.csv", folder), spec)
        return spec.read_text(encoding="utf-8") if command == "init" else describe(load_cohort(spec))
