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


def interval_starts(event_times: Array) -> Array:
    """Zero, then rounded quantiles of the event times. Every interval has an event; the last has no end."""
    count = min(MAX_INTERVALS, len(event_times) // EVENTS_PER_INTERVAL)
    starts = [0.0]
    for cut in map(rounded, np.quantile(event_times, np.arange(1, count) / count)):
        if ((starts[-1] < event_times) & (event_times <= cut)).any() and cut < event_times.max():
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
