import numpy as np
import pandas as pd
import pytest

from medbp.cohort import InputError
from medbp.cohort.new_patients import read_new_patients
from medbp.cohort.orders import OrderCounts, days_per_unit

UNITS = {"insulin": "glucose", "metformin": "glucose", "amlodipine": "pressure"}


def day(offset):
    return pd.Timestamp("2020-01-01") + pd.to_timedelta(offset, "D")


def lines(rows):
    orders = pd.DataFrame(rows, columns=["admission", "item", "start", "stop"])
    return orders.assign(start=day(orders["start"]), stop=day(orders["stop"]))


def test_each_kind_of_line():
    orders = lines(
        [
            ("a", "insulin", 0, 4),
            ("a", "metformin", 1, 2),  # inside the first
            ("a", "metformin", 4, 5),  # overlaps it
            ("a", "amlodipine", 3.2, 3.6),  # the same day
            ("a", "amlodipine", 8, 20),  # runs past discharge
            ("a", "insulin", 15, 16),
            ("a", "insulin", 7, np.nan),
            ("a", "insulin", 7, 6),
            ("a", "saline", 1, 2),
            ("z", "insulin", 1, 2),
        ]
    )
    found = days_per_unit(orders, UNITS, pd.DataFrame({"admitted": day(0.5), "discharged": day(9)}, ["a", "b"]))
    assert found.days.to_dict("list") == {"glucose": [6, 0], "pressure": [3, 0]}
    assert (found.first_day.loc["a"].tolist(), found.last_day.loc["a"].tolist()) == ([1, 4], [6, 10])
    assert found.counts == OrderCounts(10, 1, bad_dates=2, unmapped=1, outside_stay=1, used=5, clipped=1)


def test_agrees_with_counting_day_by_day(rng):
    starts = rng.integers(0, 30, 400)
    rows = [(rng.integers(30), rng.choice(list(UNITS)), start, start + rng.integers(6)) for start in starts]
    covered = {(stay, UNITS[item], d) for stay, item, start, stop in rows for d in range(start, stop + 1)}
    days = days_per_unit(lines(rows), UNITS, pd.RangeIndex(30)).days.stack()
    assert days.to_dict() == {cell: sum(found[:2] == cell for found in covered) for cell in days.index}


@pytest.mark.parametrize("units", ["units.csv", {"glucose": ["Insulin", "metformin"]}])
def test_a_spec_can_name_an_order_table(people, load, tmp_path, rng, units):
    length = rng.integers(1, 9, 200)
    orders = lines([(int(id_), "insulin ", 0, days - 1) for id_, days in zip(people["id"], length, strict=True)])
    orders.rename(columns={"admission": "id"}).to_csv(tmp_path / "orders.csv")
    (tmp_path / "units.csv").write_text("drug,group\nINSULIN,glucose\n")
    keys = {"table": "orders.csv", "admission": "id", "item": "item", "start": "start", "stop": "stop"}
    cohort = load(people, "pathway", inputs=["age"], orders=keys | {"units": units})
    np.testing.assert_array_equal(cohort.inputs["glucose"], length)
    assert cohort.orders.counts.used == 200
    assert isinstance(cohort.orders.last_day.index, pd.RangeIndex)
    with pytest.raises(InputError, match="a column of its days"):
        read_new_patients(tmp_path / "table.csv", cohort.schema)
