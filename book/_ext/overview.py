"""The first page's figure, which the book draws itself."""

from typing import Any

from built import TITLES, comparisons

from medbp.report.blocks import Picture
from medbp.report.charts import whiskers
from medbp.report.html import html
from medbp.report.style import GREEN, GREY, new_figure, render


def differences() -> str:
    """Tuned network minus regression, in every comparison of every cohort."""
    panels: dict[bool, dict[str, Any]] = {True: {}, False: {}}
    for each in comparisons():
        name = ", ".join(filter(None, [each["study"].capitalize(), each["endpoint"]]))
        data = TITLES[f"notebooks/{each['cohort']}"].removeprefix("Notebook: ")
        data += " (stand-in)" if each["evidence"] == "stand-in" else ""
        panels[each["metric"] != "mae"][f"{name}\n{data}"] = each["difference"]

    ratios = {"height_ratios": [len(rows) for rows in panels.values()]}
    figure, both = new_figure(rows=2, height=1.3 + 0.44 * sum(ratios["height_ratios"]), **ratios)
    for axes, (ranks, rows) in zip(both, panels.items(), strict=True):
        whiskers(axes, range(len(rows)), rows.values(), across=True, color=GREEN, marker="D")
        reach = 1.08 * max(max(-each.low, each.high) for each in rows.values())
        axes.axvline(0, color=GREY, linewidth=1)
        axes.set_yticks(range(len(rows)), rows, fontsize=9)
        axes.set(ylim=(len(rows) - 0.5, -0.5), xlim=(-reach, reach) if ranks else (reach, -reach))
        axes.set_xlabel("Difference in AUC or C-index" if ranks else "Difference in mean absolute error (days)")
        axes.grid(axis="y", visible=False)
    both[0].set_title("← regression", loc="left")
    both[0].set_title("network →", loc="right")
    caption = (
        "The tuned network against regression, in patients that neither was trained on. Each dot is the network's "
        "score minus regression's, with its 95% confidence interval; to the right of zero, the network did better. "
        "An interval that crosses zero shows no clear difference."
    )
    alt = "Dots and whiskers around a line at zero, one for each cohort."
    return html(Picture("differences", caption, alt, render(figure)))
