"""The share who have had the event over time, by group: one minus Kaplan-Meier, or Aalen-Johansen if events compete."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy import special

from medbp.cohort.privacy import FEWEST_PATIENTS
from medbp.evaluation.hazards import CENSORED, EVENT
from medbp.metrics.arrays import Floats
from medbp.metrics.intervals import TAIL, UNDEFINED, Interval, exact

STEPS = 20  # between two ticks. Curves are read at these even times, so that no patient's own time shows


@dataclass(frozen=True)
class GroupCurves:
    """`summary` has a row for each group: patients, events, the median time and the risk at the horizon."""

    summary: pd.DataFrame
    log_rank_p: float
    risks: pd.DataFrame = field(repr=False)  # by time
    at_risk: pd.DataFrame = field(repr=False)


class Incidence:
    """With Aalen's variance, which is Greenwood's without competing events, and log-log limits."""

    def __init__(self, y: Floats) -> None:
        self.times, index = np.unique(y[:, 0], return_inverse=True)
        self.at_risk = at_risk = np.cumsum(np.bincount(index)[::-1])[::-1].astype(float)
        ended, events = np.bincount(index, y[:, 1] != CENSORED), np.bincount(index, y[:, 1] == EVENT)
        self._events = np.cumsum(events)
        before = np.append(1, np.cumprod(1 - ended / at_risk))[:-1]
        risk = np.cumsum(before * events / at_risk)
        greenwood, cross = ended / (at_risk * np.maximum(at_risk - ended, 1)), before * events / at_risk**2
        variance = (
            risk**2 * np.cumsum(greenwood)
            - 2 * risk * np.cumsum(risk * greenwood + cross)
            + np.cumsum(risk**2 * greenwood + 2 * risk * cross + before * cross * (at_risk - events) / at_risk)
        )
        free = np.clip(1 - risk, 1e-12, 1 - 1e-12)
        power = np.exp(np.minimum(special.ndtri(1 - TAIL) * np.sqrt(variance.clip(0)) / -(free * np.log(free)), 50))
        self.limits = np.array([risk, 1 - free ** (1 / power), 1 - free**power]) * (risk > 0)

    def followed(self, times: Floats) -> Floats:
        return np.asarray(np.append(self.at_risk, 0)[np.searchsorted(self.times, times)])

    def at(self, times: Floats) -> list[Interval]:
        """Undefined once censoring has left fewer than five patients to go by."""
        limits = np.column_stack([np.zeros(3), self.limits])[:, np.searchsorted(self.times, times, side="right")]
        known = np.logical_and.accumulate((self.followed(times) >= FEWEST_PATIENTS) | (limits[0] > 1 - 1e-9))
        return [Interval(*each) if sound else UNDEFINED for each, sound in zip(limits.T.tolist(), known, strict=True)]

    def risk(self, horizon: float) -> Interval:
        """Without an event there is no variance, so the limit is the exact one for those who were followed so far."""
        at = np.array([horizon])
        (risk,) = self.at(at)
        return exact(0, int(self.followed(at)[0])) if risk.estimate == 0 else risk

    def median(self) -> Interval:
        """When the curve and its limits reach a half, to three figures; infinite if they do not.

        Each is some patient's own time, so it is NaN unless five have had the event and five are still followed.
        """
        shown = np.where(np.minimum(self._events, self.at_risk) >= FEWEST_PATIENTS, self.times, np.nan)
        reached = (np.append(shown, np.inf)[np.append(curve >= 0.5 - 1e-9, True).argmax()] for curve in self.limits)
        estimate, high, low = (float(f"{time:.3g}") for time in reached)
        return Interval(estimate, low, high)


def curves_by(group: pd.Series, y: Floats, horizon: float) -> GroupCurves:
    """A row for each patient. Those without a group, and groups of under five, are left out."""
    members = {str(name): (group == name).to_numpy() for name in group.cat.categories}
    members = {name: rows for name, rows in members.items() if rows.sum() >= FEWEST_PATIENTS}
    curves = {name: Incidence(y[rows]) for name, rows in members.items()}
    last = max(np.sort(y[:, 0])[-min(2 * FEWEST_PATIENTS, len(y))], horizon)
    step = next(size for size in np.outer(10.0 ** np.arange(-4, 7), [1, 2, 5]).ravel() if 7 * size > last)
    times = np.arange(0, last, step / STEPS)
    ticks = np.arange(0, last, step)
    summary = {
        name: {
            "patients": int(rows.sum()),
            "events": int((y[rows, 1] == EVENT).sum()),
            "median": curves[name].median(),
            "risk": curves[name].risk(horizon),
        }
        for name, rows in members.items()
    }
    return GroupCurves(
        pd.DataFrame.from_dict(summary, orient="index"),
        log_rank(y, np.array(list(members.values()))),
        pd.DataFrame({name: curve.at(times) for name, curve in curves.items()}, times),
        pd.DataFrame({name: curve.followed(ticks).astype(int) for name, curve in curves.items()}, ticks),
    )


def log_rank(y: Floats, members: Floats) -> float:
    """P for equal hazards of the event. `members` marks each group's rows."""
    if len(members) < 2:
        return np.nan
    index = np.unique(y[:, 0], return_inverse=True)[1]
    at_risk = np.array([np.cumsum(np.bincount(index, rows)[::-1])[::-1] for rows in members])
    events = np.array([np.bincount(index, rows & (y[:, 1] == EVENT)) for rows in members])
    everyone, all_events = np.maximum(at_risk.sum(axis=0), 1), events.sum(axis=0)
    share, weight = at_risk / everyone, all_events * (everyone - all_events) / np.maximum(everyone - 1, 1)
    excess, covariance = events.sum(axis=1) - share @ all_events, np.diag(share @ weight) - share * weight @ share.T
    return float(special.chdtrc(len(members) - 1, excess[1:] @ np.linalg.pinv(covariance[1:, 1:]) @ excess[1:]))
