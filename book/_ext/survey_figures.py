"""The survey's figures."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from survey_summary import GOOD_SLOPES, MODELS, Cohort, summary

from medbp.report.blocks import Picture
from medbp.report.charts import as_percent, whiskers
from medbp.report.html import html
from medbp.report.style import BLUE, GREY, ORANGE, PAPER, VERMILION, legend_above, model_mark, new_figure, render

KINDS = {"auc": "Yes/no", "c_index": "Survival"}
BAND = {"color": "#e4e4e4", "linewidth": 0, "zorder": 0}


def forest() -> str:
    survey = summary()
    network, cohorts = survey["network"], survey["cohorts"].values()
    ranked, amounts = ([each for each in cohorts if (each["metric"] == "mae") == kind] for kind in (False, True))
    heights = [len(ranked) + 2, len(amounts) + 2]
    figure, (top, bottom) = new_figure(rows=2, height=1.3 + 0.155 * sum(heights), height_ratios=heights)
    _forest_panel(top, ranked, network["pools"]["all"], network)
    _forest_panel(bottom, amounts, network["pools"]["amounts"], network)
    top.set_title("← regression", loc="left", fontsize=9)
    top.set_title("network →", loc="right", fontsize=9)
    top.set_xlabel("Lead in AUC or C")
    bottom.set_xlabel("Error saved")
    as_percent(bottom.xaxis)
    caption = (
        "The network's lead over regression with splines in every cohort. The number of patients is on the right. "
        "Lines are 95% intervals. Red marks one that excludes zero, filled if it still does after allowing for fifty "
        "comparisons. The grey band is the margin. The lower panel holds the amounts."
    )
    return _picture("survey-forest", figure, caption, "Fifty dots with whiskers around a line at zero.")


def _forest_panel(axes: Axes, cohorts: list[Cohort], pooled: Any, contrast: dict[str, Any]) -> None:
    for place, cohort in enumerate(cohorts):
        colour = VERMILION if cohort["name"] in contrast["ahead"] + contrast["behind"] else GREY
        fill = colour if cohort["name"] in contrast["firmly_ahead"] + contrast["firmly_behind"] else "white"
        whiskers(axes, [place], [cohort["lead"]["network"]], across=True, color=colour, markerfacecolor=fill)
    last = len(cohorts)
    whiskers(axes, [last, last + 1], [pooled.mean, pooled.prediction], across=True, color=PAPER, marker="|", capsize=3)
    axes.axvspan(-cohorts[0]["margin"], cohorts[0]["margin"], **BAND)
    axes.axvline(0, color=GREY, linewidth=0.8, zorder=1)
    labels = [cohort["title"] for cohort in cohorts] + ["Pooled estimate", "Prediction interval"]
    axes.set_yticks(range(len(labels)), labels, fontsize=9)
    for label in axes.get_yticklabels()[last:]:
        label.set_fontweight("bold")
    axes.set_ylim(last + 1.7, -0.7)
    axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    sizes = axes.secondary_yaxis("right")
    sizes.set_yticks(range(last), [f"{cohort['rows']:,}" for cohort in cohorts])
    sizes.spines["right"].set_visible(False)
    for each in (axes, sizes):
        each.tick_params(axis="y", length=0)


def events() -> str:
    survey = summary()
    figure, axes = new_figure(height=3.6)
    for (metric, label), colour, marker in zip(KINDS.items(), (BLUE, ORANGE), "os", strict=True):
        cohorts = [each for each in survey["cohorts"].values() if each["metric"] == metric]
        at, leads = [each["events"] for each in cohorts], [each["lead"]["network"] for each in cohorts]
        whiskers(axes, at, leads, color=colour, marker=marker, label=label, elinewidth=0.5)
    axes.axhspan(-survey["margin"], survey["margin"], **BAND)
    axes.axhline(0, color=GREY, linewidth=0.8)
    axes.set(xscale="log", xlabel="Events", ylabel="The network's lead in AUC or C")
    legend_above(figure)
    caption = (
        "The network's lead over regression with splines, against the number of events. Lines are 95% intervals, and "
        "the grey band is the margin."
    )
    return _picture("survey-events", figure, caption, "A dot for each cohort; the whiskers shorten as events grow.")


def calibration() -> str:
    cohorts = [each for each in summary()["cohorts"].values() if each["metric"] in KINDS]
    figure, panels = new_figure(2, 2, height=4.2, sharex=True, sharey=True)
    for axes, (model, label) in zip(panels.flat, MODELS.items(), strict=True):
        slopes = [each["scores"][model]["calibration_slope"].estimate for each in cohorts]
        axes.plot([each["events"] for each in cohorts], slopes, linestyle="none", markersize=3.5, **model_mark(model))
        axes.axhspan(*GOOD_SLOPES, **BAND)
        axes.axhline(1, color=GREY, linewidth=0.8)
        axes.set(xscale="log", title=label)
    figure.supxlabel("Events", fontsize=10)
    figure.supylabel("Calibration slope", fontsize=10)
    caption = (
        "Each model's calibration slope in the yes/no and survival cohorts. The grey band runs from "
        f"{GOOD_SLOPES[0]} to {GOOD_SLOPES[1]}."
    )
    return _picture("survey-slopes", figure, caption, "Four panels of dots around a line at one.")


def curves() -> str:
    survey = summary()
    drawn = survey["curves"]
    figure, panels = new_figure(rows=len(drawn), height=0.8 + 1.6 * len(drawn), sharex=True)
    for axes, (name, points) in zip(panels, drawn.items(), strict=True):
        for model, label in MODELS.items():
            scores = [point["scores"][model] for point in points.values()]
            axes.plot(list(points), scores, label=label, linewidth=1.2, **model_mark(model))
        cohort = survey["cohorts"][name]
        axes.set(xscale="log", title=cohort["title"], ylabel="AUC" if cohort["metric"] == "auc" else "C")
    panels[-1].set_xticks(sorted({size for points in drawn.values() for size in points}))
    panels[-1].set_xlabel("Patients in the training set")
    legend_above(figure, columns=2)
    caption = (
        "Learning curves. Each point is the mean over several training sets, judged on the same left-out patients. "
        "Each panel has its own scale."
    )
    return _picture("survey-curves", figure, caption, "A panel for each large cohort, with a rising line a model.")


def _picture(name: str, figure: Figure, caption: str, alt: str) -> str:
    return html(Picture(name, caption, alt, render(figure)))
