"""The figures of the validated arm."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from medbp.evaluation.findings import Contest
from medbp.language import _
from medbp.metrics.catalogue import METRICS
from medbp.metrics.intervals import Interval
from medbp.report.charts import as_percent, band, limits, model_style, whiskers
from medbp.report.style import GREY, PAPER, legend_above, model_label, model_mark, new_figure, shorten, wrapped


def main_scores(contest: Contest, score: str) -> Figure:
    """A rank metric's baseline is 0.5 by construction: it is named, so that it does not squeeze the axis."""
    metric = METRICS[contest.metric]
    models = [model for model in contest.models if model != "baseline" or metric.scale != "rank"]
    figure, (scores, differences) = new_figure(2, height=1.1 + 0.3 * len(models), sharey=True)
    for place, model in enumerate(models):
        whiskers(scores, [place], [contest.main_score(model)], across=True, **model_mark(model))
        if model in contest.minus_regression:
            whiskers(differences, [place], [contest.minus_regression[model]], across=True, **model_mark(model))
    differences.axvspan(-contest.margin, contest.margin, color=GREY, alpha=0.13, linewidth=0)
    differences.axvline(0, color=GREY, linewidth=1)
    scores.set_yticks(range(len(models)), [shorten(model_label(model), 28) for model in models])
    reading = _("no predictors: 0.5") if metric.scale == "rank" else _("lower is better")
    scores.set(xlabel=f"{score}\n({reading})", ylim=(len(models) - 0.5, -0.5))
    differences.set_xlabel(wrapped(_("Difference from regression"), 20))
    for axes in (scores, differences):
        axes.xaxis.set_major_locator(MaxNLocator(4))
    return figure


def calibration(curves: Mapping[str, pd.DataFrame], what: str, is_risk: bool) -> Figure:
    figure, panels = new_figure(len(curves), height=2.8, sharex=True, sharey=True)
    top = min(1, np.nanmax([[each["predicted"], limits(each["observed"])[2]] for each in curves.values()]))
    for axes, (model, curve) in zip(panels, curves.items(), strict=True):
        predicted = curve["predicted"]
        whiskers(axes, predicted, curve["observed"], **model_mark(model))
        axes.axline((predicted.mean(), predicted.mean()), slope=1, color=GREY, linewidth=1, linestyle=":")
        axes.set(title=model_label(model), xlabel=wrapped(_("Predicted {what}", what=shorten(what, 30)), 22))
        if is_risk:
            axes.set(xlim=(-0.04 * top, 1.04 * top), ylim=(-0.04 * top, 1.04 * top))
            axes.locator_params(nbins=3)
            as_percent(axes.xaxis, axes.yaxis)
    panels[0].set_ylabel(_("Observed"))

    return figure


def roc_curves(curves: pd.DataFrame) -> Figure:
    figure, axes = new_figure(height=3.9)
    for model, dashes in zip(curves, ("-", "--"), strict=False):
        style = model_style(model) | {"marker": "none", "linestyle": dashes}
        band(axes, [0, *curves.index], [Interval(0, 0, 0), *curves[model]], **style)
    axes.plot([0, 1], [0, 1], color=GREY, linewidth=1, linestyle=":")
    axes.set(xlabel=_("1 − specificity"), ylabel=_("Sensitivity"), aspect="equal", xlim=(-0.02, 1), ylim=(0, 1.02))
    as_percent(axes.xaxis, axes.yaxis)
    axes.legend(loc="lower right")
    return figure


def decision_curves(curves: pd.DataFrame) -> Figure:
    figure, axes = new_figure()
    models = [model for model in curves if model != "treat_all"]
    for model in models:
        band(axes, curves.index, curves[model], markevery=2, linewidth=1.3, **model_style(model))
    axes.plot(curves.index, limits(curves["treat_all"])[0], color=GREY, linestyle="--", label=_("Treat everyone"))
    axes.axhline(0, color=PAPER, linewidth=1, linestyle=":", label=_("Treat no one"))
    top = max(0.001, *(np.nanmax(limits(curves[model])[2]) for model in models))
    axes.set(
        xlabel=_("Risk threshold"),
        ylabel=_("Net benefit"),
        ylim=(-0.15 * top, 1.08 * top),
    )
    as_percent(axes.xaxis)
    legend_above(figure, columns=3)
    return figure
