"""[split], [labels], [reference], [benchmarks], cut_offs and several horizons."""

import numpy as np
import pandas as pd
import pytest

from medbp.cohort import InputError


@pytest.fixture
def placed(people):
    days = pd.date_range("2018-07-24", periods=200, freq="D")
    return people.assign(site=["North"] * 120 + [" south "] * 80, seen=days.strftime("%d/%m/%Y"), year=days.year)


@pytest.mark.parametrize(
    ("split", "tested"),
    [
        ({"column": "site", "test": "South"}, 80),
        ({"column": "year", "from": 2019}, 39),
        ({"column": "year", "test": [2019]}, 39),
        ({"column": "seen", "from": 2019}, 39),
        ({"column": "seen", "from": "2018-12-01"}, 70),
    ],
)
def test_a_split_keeps_back_the_rows_that_it_names(load, placed, split, tested):
    cohort = load(placed, split=split)
    assert cohort.inputs["age"].tolist() == placed["age"][:-tested].tolist()
    assert cohort.external.inputs["age"].tolist() == placed["age"][-tested:].tolist()


def test_a_patient_on_both_sides_of_a_split_is_refused(load, placed):
    placed.loc[199, "id"] = placed["id"][0]
    with pytest.raises(InputError, match=r"1 patient\(s\) are in both"):
        load(placed, patient="id", split={"column": "site", "test": "south"})


def test_a_row_that_the_split_cannot_place_is_refused(load, placed):
    placed.loc[3, "site"] = None
    with pytest.raises(InputError, match="first in row 5"):
        load(placed, split={"column": "site", "test": "south"})


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"split": {"column": "site", "test": "east"}}, '"North", "south"'),
        ({"split": {"column": "site"}}, "either test"),
        ({"split": {"column": "year", "from": 2030}}, "no row"),
        ({"split": {"column": "stage", "test": "IV"}}, "Remove it from inputs"),
        ({"labels": {"agee": "Age"}}, 'Did you mean "age"'),
        ({"labels": {"age": "marker"}}, "two columns"),
        ({"labels": {"age": " "}}, "labels.age"),
        ({"reference": {"stage": "V"}}, '"I", "II"'),
        ({"reference": {"age": 60}}, "needs categories"),
        ({"benchmarks": {"Site": ["site"]}}, "not an input"),
        ({"benchmarks": {"Nothing": []}}, "no inputs"),
        ({"cut_offs": [20]}, "0.2 for 20%"),
        ({"language": "de"}, "'en' or 'zh'"),
        ({"outcome": {"horizon": [700, 700]}}, "different numbers"),
        ({"outcome": {"horizon": [700, 7000]}}, "horizon of 7000"),
    ],
)
def test_a_slip_is_refused_by_name(load, placed, keys, message):
    with pytest.raises(InputError, match=message):
        load(placed, "colorectal", **keys)


def test_a_second_hospital_may_have_another_case_mix_but_not_other_codes(load, placed):
    south = placed["site"] != "North"
    placed["stage"] = np.where(south, np.where(placed.index % 4, "IV", "III"), placed["stage"].replace("IV", "I"))
    split = {"column": "site", "test": "south"}
    assert load(placed, split=split).external.inputs["stage"].isna().sum() == 60
    placed.loc[south, "stage"] = np.resize(["early", "late"], 80)
    with pytest.raises(InputError, match="coded differently"):
        load(placed, split=split)


def test_bands_sort_by_their_numbers(load, people):
    cohort = load(people.assign(stage=np.resize([">50", "20-50", "<=20"], 200)))
    assert list(cohort.inputs["stage"].cat.categories) == ["<=20", "20-50", ">50"]


def test_a_patient_listed_alive_and_again_dead_is_refused(load, people):
    earlier = people[people["status"] == "dead"][:3].assign(status="alive", time=5)
    with pytest.raises(InputError, match="both with and without the event"):
        load(pd.concat([earlier, people]), "colorectal", patient="id")
    assert len(load(pd.concat([earlier, people]), "colorectal", patient="id", repeated_rows="visits")) == 203
