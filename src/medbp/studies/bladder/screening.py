"""What the held-out predictions would mean in use: other cut-offs, other prevalences and other batches."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from medbp.evaluation.comparison import Comparison
from medbp.evaluation.diagnosis_findings import by_cut_off, mean_roc
from medbp.evaluation.risk_findings import FALSE_POSITIVE_RATES
from medbp.metrics.two_by_two import TwoByTwo, ppv_at
from medbp.replication import Replication
from medbp.report.charts import as_percent, model_style
from medbp.report.style import GREY, PAPER, legend_above, model_label, new_figure

PREVALENCES = np.geomspace(0.001, 0.9, 60)


def show_cut_offs(report: Replication, comparison: Comparison, cut_offs: Sequence[float]) -> None:
    report.section("Cut-offs and prevalence")
    figure, axes = new_figure()
    for model in comparison.contenders:
        curve = np.r_[0, mean_roc(comparison, model)]
        axes.plot(np.r_[0, FALSE_POSITIVE_RATES], curve, markevery=8, **model_style(model))
    axes.plot([0, 1], [0, 1], color=GREY, linewidth=1, linestyle=":", label="Chance")
    axes.set(xlabel="Controls called positive (1 − specificity)", ylabel="Sensitivity")
    as_percent(axes.xaxis, axes.yaxis)
    legend_above(figure)
    report.figure(
        "roc",
        figure,
        "ROC curves on held-out patients, averaged over the folds. Lowering the cut-off moves up and to the right.",
        "Sensitivity against the false-positive rate for each model, with the diagonal of chance.",
    )
    tables = {model: by_cut_off(comparison, model, cut_offs) for model in ("paper_network", "regression")}
    report.record("cut_offs", tables)
    table = pd.concat([table.add_prefix(f"{model_label(model)}: ") for model, table in tables.items()], axis=1)
    table.index = pd.Index([f"{cut_off:g}" for cut_off in cut_offs], name="Cut-off")
    report.table("cut-offs", table, "Held-out sensitivity and specificity at each cut-off, with 95% intervals.", ".0%")


def show_prevalence(report: Replication, comparison: Comparison, facts: Mapping[str, Any]) -> None:
    paper = TwoByTwo(**facts["test"]).estimates()
    rates = {
        model: [comparison.scores[model][rate].estimate for rate in ("sensitivity", "specificity")]
        for model in comparison.contenders
    }
    report.record("ppv_at_1_percent", {model: ppv_at(0.01, *pair) for model, pair in rates.items()})
    figure, axes = new_figure()
    for model, pair in rates.items():
        axes.plot(PREVALENCES, ppv_at(PREVALENCES, *pair), markevery=8, **model_style(model))
    theirs = ppv_at(PREVALENCES, paper["sensitivity"], paper["specificity"])
    axes.plot(PREVALENCES, theirs, color=PAPER, linestyle="--", label="The paper")
    axes.set(xscale="log", xlabel="Prevalence", ylabel="Positive predictive value")
    as_percent(axes.xaxis, axes.yaxis)
    legend_above(figure)
    report.figure(
        "prevalence",
        figure,
        "The share of positive results that would be right, if sensitivity and specificity at the cut-off of 0.5 "
        "stayed the same at every prevalence. The curves are as uncertain as those two rates.",
        "Positive predictive value against prevalence on a logarithmic axis, for each model and for the paper.",
    )
