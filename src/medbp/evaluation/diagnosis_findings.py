"""Further questions for the held-out predictions of a diagnosis: batches and comparators."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from medbp.cohort import Cohort
from medbp.cohort.checks.enough import FOLDS
from medbp.cohort.privacy import FEWEST_PATIENTS, count_patients
from medbp.evaluation.comparison import Comparison
from medbp.evaluation.folds import assign_folds
from medbp.evaluation.risk_findings import RiskFindings, risk_findings
from medbp.metrics.arrays import Floats, Ints, Mask
from medbp.metrics.estimate import mean
from medbp.metrics.intervals import UNDEFINED, Interval
from medbp.metrics.risk_metrics import CUT_OFF, Events, auc

MOST_BATCHES = 200  # the largest are used, as each takes a pass over the rows


def share_called(comparison: Comparison, model: str, rows: Mask, positive: bool, cut_off: float = CUT_OFF) -> Interval:
    """The share of these rows that the model calls positive, or negative."""
    return comparison.measure(model, lambda risk: mean((risk > cut_off) == positive, rows), "share", hangs_on_fit=True)


def false_positives_by(comparison: Comparison, disease: pd.Series) -> pd.DataFrame:
    """For each disease among the controls, the share that each model calls positive. Rare ones are left out."""
    table = {}
    for name in disease.cat.categories:
        rows = (disease == name).to_numpy() & (comparison.y == 0)
        if count_patients(comparison.groups[rows]) >= FEWEST_PATIENTS:
            table[name] = {"rows": int(rows.sum())} | {
                model: share_called(comparison, model, rows, True) for model in comparison.contenders
            }
    return pd.DataFrame.from_dict(table, orient="index")


@dataclass(frozen=True)
class BatchEffect:
    batches: int
    mixed: int  # batches that hold both cases and controls
    mixed_rows: int
    batch_alone: Interval  # the AUC of knowing only the batch
    within_batch: dict[str, Interval]  # each model's AUC over pairs from one batch


def batch_effect(comparison: Comparison, batch: pd.Series) -> BatchEffect:
    """Rows without a batch count as one more batch."""
    codes = pd.factorize(batch, use_na_sentinel=False)[0]
    events, rows = Events.observed(comparison.y), np.bincount(codes)
    cases = np.bincount(codes, comparison.y)
    mixed = (cases > 0) & (cases < rows)
    deals = comparison.folds
    if not deals.any():  # a test set has no folds, and batches of its own to learn
        deals = assign_folds(comparison.y, comparison.groups, FOLDS, np.random.default_rng(0))[np.newaxis]
    alone = (auc(events, _training_prevalence(comparison.y, codes, folds), folds) for folds in deals)
    largest_mixed = np.argsort(-rows * mixed, kind="stable")[: min(mixed.sum(), MOST_BATCHES)]
    compared = np.isin(codes, largest_mixed)
    part = comparison.among(compared)
    part = replace(part, folds=part.folds * len(rows) + codes[compared])  # an AUC pairs rows of one fold only
    within = {model: part.main_score(model) if compared.any() else UNDEFINED for model in comparison.contenders}
    return BatchEffect(len(rows), int(mixed.sum()), int(rows[mixed].sum()), comparison.interval(alone, "rank"), within)


@dataclass(frozen=True)
class DiagnosisFindings(RiskFindings):
    batch: BatchEffect | None
    comparators: pd.DataFrame | None


def diagnosis_findings(comparison: Comparison, cohort: Cohort) -> DiagnosisFindings:
    batch, comparator = cohort.spec.batch, cohort.spec.comparator
    return DiagnosisFindings(
        **vars(risk_findings(comparison, cohort.spec.cut_offs)),
        batch=batch_effect(comparison, cohort.extras[batch]) if batch in cohort.extras else None,
        comparators=false_positives_by(comparison, cohort.extras[comparator]) if comparator in cohort.extras else None,
    )


def _training_prevalence(y: Floats, batch: Ints, folds: Ints) -> Floats:
    """Each row's batch's share of cases in the other folds. One average row is added, to serve an unseen batch."""
    risk, size = np.empty(len(y)), batch.max() + 1
    for fold in np.unique(folds):
        train = folds != fold
        cases, rows = np.bincount(batch[train], y[train], size), np.bincount(batch[train], minlength=size)
        risk[~train] = ((cases + y[train].mean()) / (rows + 1))[batch[~train]]
    return risk
