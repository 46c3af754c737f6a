"""The figures of the validated arm."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from medbp.evaluation.findings import Contest
from medbp.metrics.catalogue import METRICS
from medbp.report.charts import as_percent, band, limits, model_style, whiskers
from medbp.report.style import GREY, PAPER, legend_above, model_label, model_mark, new_figure, shorten


def main_scores(contest: Contest, when: str) -> Figure:
    """A rank metric's baseline is 0.5 by construction: it is named, so that it does not squeeze the axis."""
    metric = METRICS[contest.metric]
    models = [model for model in contest.models if model != "baseline" or metric.scale != "rank"]
    figure, (scores, differences) = new_figure(2, height=2.6, sharey=True)
    for place, model in enumerate(models):
        whiskers(scores, [place], [contest.main_score(model)], across=True, **model_mark(model))
        if model in contest.minus_regression:
            whiskers(differences, [place], [contest.minus_regression[model]], across=True, **model_mark(model))
    differences.axvspan(-contest.margin, contest.margin, color=GREY, alpha=0.13, linewidth=0)
    differences.axvline(0, color=GREY, linewidth=1)
    scores.set_yticks(range(len(models)), [model_label(model) for model in models])
    reading = "no predictors: 0.5" if metric.scale == "rank" else "lower is better"
    scores.set(xlabel=f"{metric.label}{when}\n({reading})", ylim=(len(models) - 0.5, -0.5))
    differences.set_xlabel("Difference from regression")
    for axes in (scores, differences):
        axes.xaxis.set_major_locator(MaxNLocator(4))
    return figure


def calibration(curves: Mapping[str, pd.DataFrame], what: str, is_risk: bool) -> Figure:
    figure, panels = new_figure(len(curves), height=2.8, sharex=True, sharey=True)
    for axes, (model, curve) in zip(panels, curves.items(), strict=True):
        predicted = curve["predicted"].clip(0, 1) if is_risk else curve["predicted"]
        whiskers(axes, predicted, curve["observed"], **model_mark(model))
        axes.axline((predicted.mean(), predicted.mean()), slope=1, color=GREY, linewidth=1, linestyle=":")
        axes.set_title(model_label(model))
        if is_risk:
            axes.set(xlim=(-0.04, 1.04), ylim=(-0.04, 1.04), xticks=[0, 0.5, 1], yticks=[0, 0.5, 1])
            as_percent(axes.xaxis, axes.yaxis)
    panels[0].set_ylabel("Observed")
    panels[len(panels) // 2].set_xlabel(f"Predicted {shorten(what)}")
    return figure


def decision_curves(curves: pd.DataFrame, when: str) -> Figure:
    figure, axes = new_figure()
    models = [model for model in curves if model != "treat_all"]
    for model in models:
        band(axes, curves.index, curves[model], markevery=2, linewidth=1.3, **model_style(model))
    axes.plot(curves.index, limits(curves["treat_all"])[0], color=GREY, linestyle="--", label="Treat everyone")
    axes.axhline(0, color=PAPER, linewidth=1, linestyle=":", label="Treat no one")
    top = max(0.02, *(np.nanmax(limits(curves[model])[2]) for model in models))
    axes.set(
        xlabel=f"Threshold for the risk{when}",
        ylabel="Net benefit per patient",
        ylim=(-0.15 * top, 1.08 * top),
    )
    as_percent(axes.xaxis)
    legend_above(figure, columns=3)
    return figure
