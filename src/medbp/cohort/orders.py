"""From order lines to the days of each treatment unit in each stay."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class OrderCounts:
    """What became of the order lines. Each is counted once, under the first heading that fits."""

    read: int
    unknown_admission: int
    bad_dates: int  # no start, no stop, or a stop before the start
    unmapped: int
    outside_stay: int
    used: int
    clipped: int  # of those used, the lines that ran beyond the stay


@dataclass(frozen=True, eq=False)
class UnitDays:
    """Frames with a row for each stay and a column for each unit. Day 1 is the day of admission."""

    days: pd.DataFrame = field(repr=False)
    first_day: pd.DataFrame = field(repr=False)  # NaN if the unit was never given
    last_day: pd.DataFrame = field(repr=False)
    counts: OrderCounts


def days_per_unit(orders: pd.DataFrame, units: Mapping[str, str], stays: pd.DataFrame | pd.Index) -> UnitDays:
    """Count the calendar days on which each unit had an active order.

    `orders` has the columns admission, item, start and stop (datetimes; NaT if unknown). `units` maps an item
    to its unit; the columns come in the order in which it first names them. `stays` is indexed by admission and
    has the datetime columns admitted and discharged. Given only an index of admissions, orders are not cut to
    the stay, and day 1 is the day of the stay's first order.

    The first and last days both count, so an order that starts and stops on one day gives 1. A day covered by
    several orders of a unit counts once.
    """
    index = stays if isinstance(stays, pd.Index) else stays.index
    names = pd.Index(list(dict.fromkeys(units.values())), dtype=object)
    stay = index.get_indexer(orders["admission"])
    unit = names.get_indexer(orders["item"].map(units))
    start, stop = _day_number(orders["start"]), _day_number(orders["stop"])

    known = stay >= 0
    dated = known & (orders["stop"] >= orders["start"]).to_numpy()
    mapped = dated & (unit >= 0)
    if isinstance(stays, pd.Index):
        admitted = pd.Series(np.where(dated, start, np.nan)).groupby(stay).transform("min").to_numpy()
        discharged = np.full(len(stay), np.inf)
    else:
        admitted, discharged = _day_number(stays["admitted"])[stay], _day_number(stays["discharged"])[stay]
    first, last = np.maximum(start, admitted), np.minimum(stop, discharged)
    used = mapped & (first <= last)

    cells = {"cell": stay * len(names) + unit, "first": first - admitted + 1, "last": last - admitted + 1}
    lines = pd.DataFrame(cells)[used].sort_values(["cell", "first"])
    # In order of starting, a line adds only the days after the latest one already covered.
    covered = lines.groupby("cell")["last"].cummax().groupby(lines["cell"]).shift(fill_value=0)
    lines["days"] = (lines["last"] - np.maximum(lines["first"] - 1, covered)).clip(lower=0)
    totals = lines.groupby("cell").agg({"days": "sum", "first": "min", "last": "max"})
    totals = totals.reindex(range(len(index) * len(names)))

    def frame(column: str) -> pd.DataFrame:
        return pd.DataFrame(totals[column].to_numpy().reshape(len(index), len(names)), index, names)

    counts = OrderCounts(
        read=len(orders),
        unknown_admission=int((~known).sum()),
        bad_dates=int((known & ~dated).sum()),
        unmapped=int((dated & ~mapped).sum()),
        outside_stay=int((mapped & ~used).sum()),
        used=int(used.sum()),
        clipped=int((used & ((first > start) | (last < stop))).sum()),
    )
    return UnitDays(frame("days").fillna(0).astype("int64"), frame("first"), frame("last"), counts)


def _day_number(times: pd.Series) -> np.typing.NDArray[np.float64]:
    days = times.to_numpy().astype("datetime64[D]")
    return np.where(np.isnat(days), np.nan, days.astype("int64"))
