"""Further questions for a survival comparison: curves by subgroup and by risk, and the competing event."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from medbp.cohort import Cohort
from medbp.evaluation.censoring import FollowUp
from medbp.evaluation.comparison import Comparison
from medbp.evaluation.hazards import CENSORED, COMPETING, EVENT
from medbp.evaluation.kaplan_meier import GroupCurves, Incidence, curves_by
from medbp.evaluation.models import RIVALS
from medbp.evaluation.risk_findings import RiskFindings, risk_findings
from medbp.evaluation.subgroups import MOST_LEVELS, subgroups_of
from medbp.metrics.arrays import Floats

GROUPS = ("low", "middle", "high")


@dataclass(frozen=True)
class CompetingEvents:
    events: int  # by the horizon
    count: int  # of competing events by then
    risk: float  # of the event by the horizon: Aalen and Johansen's cumulative incidence
    risk_if_censored: float  # one minus Kaplan-Meier


@dataclass(frozen=True)
class SurvivalFindings(RiskFindings):
    competing: CompetingEvents
    median_follow_up: float  # by the reverse Kaplan-Meier method
    risk_by_group: dict[str, pd.Series]  # at the horizon
    thirds: dict[str, GroupCurves]  # of each rival's held-out risk
    bounds: dict[str, list[float]]  # between the thirds. A test set keeps those of its development set
    subgroup_curves: dict[str, GroupCurves]


def survival_findings(comparison: Comparison, cohort: Cohort) -> SurvivalFindings:
    """The curves take each patient's first row."""
    first, horizon = np.unique(cohort.groups, return_index=True)[1], cohort.spec.outcome.horizons[0]
    y = cohort.y[first]
    bounds = {model: _bounds(comparison.developed or comparison, model) for model in RIVALS}
    third = {model: np.searchsorted(bounds[model], _mean_risk(comparison, model)[first]) for model in RIVALS}
    thirds = {
        model: curves_by(pd.Series(pd.Categorical.from_codes(third[model], GROUPS)), y, horizon) for model in RIVALS
    }
    subgroups = {name: curves_by(group.iloc[first], y, horizon) for name, group in subgroups_of(cohort).items()}
    return SurvivalFindings(
        **vars(risk_findings(comparison, cohort.spec.cut_offs)),
        competing=competing_events(cohort.y, horizon),
        median_follow_up=Incidence(np.column_stack([y[:, 0], y[:, 1] == CENSORED])).median().estimate,
        risk_by_group={model: curves.summary["risk"] for model, curves in thirds.items()},
        thirds=thirds,
        bounds=bounds,
        subgroup_curves={name: curves for name, curves in subgroups.items() if 1 < len(curves.summary) <= MOST_LEVELS},
    )


def competing_events(y: Floats, horizon: float) -> CompetingEvents:
    time, status = y.T
    return CompetingEvents(
        events=int(((status == EVENT) & (time <= horizon)).sum()),
        count=int(((status == COMPETING) & (time <= horizon)).sum()),
        risk=FollowUp(y, horizon).incidence().value,
        risk_if_censored=FollowUp(np.column_stack([time, status == EVENT]), horizon).incidence().value,
    )


def _mean_risk(comparison: Comparison, model: str) -> Floats:
    return comparison.task.headline(comparison.predictions[model].mean(axis=0))


def _bounds(comparison: Comparison, model: str) -> list[float]:
    """Tied risks can leave a third empty."""
    first = np.unique(comparison.groups, return_index=True)[1]
    return [float(f"{risk:.3g}") for risk in np.quantile(_mean_risk(comparison, model)[first], [1 / 3, 2 / 3])]
