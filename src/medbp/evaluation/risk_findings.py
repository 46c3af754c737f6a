"""Further questions for held-out risks, of a diagnosis or of an event by a horizon: ROC, cut-offs and net benefit."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from medbp.evaluation.comparison import Comparison
from medbp.evaluation.models import RIVALS
from medbp.metrics.arrays import Floats, Ints
from medbp.metrics.catalogue import METRICS
from medbp.metrics.intervals import TAIL, Interval
from medbp.metrics.risk_metrics import Events, classification

FALSE_POSITIVE_RATES = np.linspace(0, 1, 51)
RESAMPLES = 200
RATES = ("sensitivity", "specificity", "ppv", "npv")


@dataclass(frozen=True)
class RiskFindings:
    """`cut_offs[model]` has a row for each cut-off: the user's, or else the share with the outcome."""

    prevalence: float
    decision_curve: pd.DataFrame
    cut_offs: dict[str, pd.DataFrame]
    roc: pd.DataFrame = field(repr=False)


def risk_findings(comparison: Comparison, cut_offs: list[float]) -> RiskFindings:
    rivals = [model for model in RIVALS if model in comparison.predictions]
    return RiskFindings(
        comparison.prevalence,
        comparison.decision_curves(comparison.contenders),
        {model: at_cut_offs(comparison, model, cut_offs) for model in rivals},
        pd.DataFrame({model: roc_band(comparison, model) for model in rivals}, FALSE_POSITIVE_RATES),
    )


def at_cut_offs(comparison: Comparison, model: str, cut_offs: list[float]) -> pd.DataFrame:
    """Without cut-offs, each row meets the risk of its training rows, which the baseline model predicts.

    For a calibrated model that cut-off maximises sensitivity plus specificity, and owes nothing to the held-out rows.
    """
    task = comparison.task
    events, risks = list(map(task.events, comparison.outcomes)), list(map(task.headline, comparison.predictions[model]))
    average = list(map(task.headline, comparison.predictions["baseline"]))
    rules: dict[float, list[Any]] = {at: [at] * len(risks) for at in cut_offs} or {
        float(f"{np.mean(average):.3g}"): average
    }
    table = {}
    for label, by_repeat in rules.items():
        repeats = list(map(classification, events, risks, by_repeat, strict=True))
        table[label] = {
            rate: comparison.interval((each[rate] for each in repeats), "share", METRICS[rate].hangs_on_fit)
            for rate in RATES
        }
    return pd.DataFrame.from_dict(table, orient="index")


def roc_band(comparison: Comparison, model: str) -> list[Interval]:
    """Sensitivity at FALSE_POSITIVE_RATES, with limits from resampling patients. Resamples take the repeats in turn."""
    rng, patients = np.random.default_rng(0), np.unique(comparison.groups, return_inverse=True)[1]
    ranks = [
        np.unique(-comparison.task.headline(each), return_inverse=True)[1] for each in comparison.predictions[model]
    ]
    repeats = list(zip(map(comparison.task.events, comparison.outcomes), ranks, strict=True))
    estimate = np.mean([_roc(*repeat, np.ones(len(patients))) for repeat in repeats], axis=0)
    resampled = [
        _roc(*repeats[draw % len(repeats)], rng.exponential(size=patients.max() + 1)[patients])
        for draw in range(RESAMPLES)
    ]
    return list(map(Interval, estimate, *np.quantile(resampled, [TAIL, 1 - TAIL], axis=0), strict=True))


def _roc(events: Events, rank: Ints, weight: Floats) -> Floats:
    cases, controls = (
        np.append(0, np.cumsum(np.bincount(rank, weight * events.weight * side)))
        for side in (events.happened, ~events.happened)
    )
    return np.asarray(np.interp(FALSE_POSITIVE_RATES, controls / (controls[-1] or 1), cases / (cases[-1] or 1)))
