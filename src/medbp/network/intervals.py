"""Follow-up cut into intervals, within each of which a hazard is constant."""

import numpy as np
from numpy.typing import ArrayLike

from medbp.network.compiling import Array

MAX_INTERVALS, EVENTS_PER_INTERVAL = 10, 10
SHRINKAGE = (1.0, 0.5, 0.25)  # of an effect's constant, linear and quadratic terms in time


def time_and_event(y: ArrayLike) -> tuple[Array, Array]:
    """Read columns [time, event], or a structured array of (event, time) as scikit-survival makes."""
    table = np.asarray(y)
    if table.dtype.names:
        # A Boolean field is the event wherever it stands; without one, the order is [time, event].
        names = sorted(table.dtype.names, key=lambda name: table[name].dtype == bool)
        table = np.column_stack([table[name] for name in names])
    if table.ndim != 2 or table.shape[1] != 2:
        raise ValueError(f"y must have two columns, time and event; found shape {table.shape}.")
    if not set(table[:, 1].tolist()) <= {0, 1}:
        raise ValueError("Events, the second column of y, must be 0 (censored) or 1 (event); found others.")
    return checked_times(table[:, 0]), table[:, 1].astype(float)


def checked_times(times: ArrayLike) -> Array:
    values = np.atleast_1d(np.asarray(times, dtype=float))
    if values.ndim != 1 or not (np.isfinite(values) & (values >= 0)).all():
        raise ValueError("Times must be a list of finite numbers, none negative or missing.")
    return values


def rounded(time: float) -> float:
    """Two significant figures, so that a saved model does not hold anyone's exact time."""
    return float(f"{time:.2g}")


def instant(time: Array) -> float:
    """A round time, shorter than any but zero, within which the events at time zero are taken to happen."""
    return float(10 ** np.floor(np.log10(time[time > 0].min()) - 1))


def untied(time: Array, event: Array) -> Array:
    """Events that share a time came between it and the time before, so they move back to the mean of an even spread.

    Left at the end of whole months or years, they would make every risk too low.
    """
    distinct, index = np.unique(np.where((time == 0) & (event == 1), instant(time), time), return_inverse=True)
    tied = np.maximum(np.bincount(index, event), 1)
    return np.asarray(distinct[index] - event * (np.diff(distinct, prepend=0) * (tied - 1) / (2 * tied))[index])


def interval_starts(time: Array, event: Array, horizon: float | None = None) -> Array:
    """Zero, then rounded quantiles of the event times and the horizon. Events at time zero get an interval.

    Every interval has an event; the last has no end.
    """
    recorded, moved = time[event == 1], untied(time, event)[event == 1]
    count = min(MAX_INTERVALS, len(recorded) // EVENTS_PER_INTERVAL)
    cuts = [*map(rounded, np.quantile(recorded, np.arange(1, count) / count)), instant(time) * (0 in recorded)]
    starts = [0.0]
    for cut in sorted([*cuts, horizon or 0.0]):
        if cut == horizon and len(starts) > 1 and not ((starts[-1] < moved) & (moved <= cut)).any():
            starts.pop()
        if ((starts[-1] < moved) & (moved <= cut)).any() and cut < moved.max():
            starts.append(cut)
    return np.array(starts)


def exposures(times: Array, starts: Array) -> Array:
    """How long someone followed to each time spends in each interval: shape (times, intervals)."""
    return np.asarray((times[:, None] - starts).clip(0, np.diff(starts, append=np.inf)))


def events_by_interval(times: Array, events: Array, starts: Array) -> Array:
    """1 in the interval (start, end] of each row's event, and otherwise 0: shape (rows, intervals)."""
    interval = np.searchsorted(starts[1:], times)
    return np.asarray(events[:, None] * (interval[:, None] == np.arange(len(starts))))


def time_basis(intervals: int) -> Array:
    """Legendre polynomials in the interval's rank, shrunk so that a penalty favours constant effects."""
    centres = (2 * np.arange(intervals) + 1) / intervals - 1
    return np.asarray(np.polynomial.legendre.legvander(centres, len(SHRINKAGE) - 1) * SHRINKAGE)
