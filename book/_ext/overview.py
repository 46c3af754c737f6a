"""Blocks that the book computes itself: the first page's figure, and the guide's example."""

import shutil
import tempfile
from pathlib import Path
from typing import Any

from built import ROOT, comparisons

from medbp.cohort import load_cohort
from medbp.cohort.describe import describe
from medbp.cohort.draft import draft_spec
from medbp.report.blocks import Picture
from medbp.report.charts import whiskers
from medbp.report.style import GREEN, GREY, new_figure, render


def differences() -> str:
    """Tuned network minus regression, in every comparison of every cohort."""
    panels: dict[bool, dict[str, Any]] = {True: {}, False: {}}
    for each in comparisons():
        name = ", ".join(filter(None, [each["study"].capitalize(), each["endpoint"]]))
        panels[each["metric"] != "mae"][f"{name}\n{each['cohort']} ({each['evidence']})"] = each["difference"]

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


def example_output(command: str) -> str:
    """What `medbp init` writes, or `medbp check` prints, for the guide's example."""
    with tempfile.TemporaryDirectory() as folder:
        spec = Path(folder, "study.toml")
        draft_spec("colorectal", shutil.copy(ROOT / "book/guide/example.csv", folder), spec)
        return spec.read_text(encoding="utf-8") if command == "init" else describe(load_cohort(spec))
