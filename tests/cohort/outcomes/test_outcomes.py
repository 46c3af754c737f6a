"""Codes and units in outcomes, and all problems in one pass."""

import numpy as np
import pandas as pd
import pytest

from medbp.cohort import InputError
from medbp.cohort.describe import describe


@pytest.mark.parametrize(
    ("study", "name", "code"),
    [("pathway", "stay", 999), ("pathway", "stay", -9), ("colorectal", "time", 9999), ("colorectal", "time", -1)],
)
def test_a_code_in_the_outcome(people, load, offered, study, name, code):
    clean = load(people[6:], study)
    people.loc[:5, name] = code
    with pytest.raises(InputError, match=f'"{name}" .* in 6 row') as refusal:
        load(people, study)
    np.testing.assert_array_equal(load(people, study, **offered(refusal, "missing")).y, clean.y)


@pytest.mark.parametrize(("name", "code"), [("start", "1900-01-01"), ("end", "2099-12-31"), ("end", "1900-01-01")])
def test_a_placeholder_date(people, load, offered, name, code):
    start = pd.Timestamp("2010") + pd.to_timedelta(people.index * 5, "D")
    people["start"], people["end"] = start, start + pd.to_timedelta(people["time"], "D")
    people.loc[:7, name] = pd.Timestamp(code)
    keys = {"time": None, "start": "start", "end": "end"}
    with pytest.raises(InputError, match=f"{code} in 8 row") as refusal:
        load(people, "colorectal", keys)
    cohort = load(people, "colorectal", keys, **offered(refusal, "missing"))
    np.testing.assert_array_equal(cohort.y[:, 0], people["time"][8:])


@pytest.mark.parametrize("empty", ["1900-01-01", "9999-12-31"])
def test_a_placeholder_for_the_survivors_date_of_death(people, load, offered, empty):
    dead, end = people["status"] == "dead", pd.Timestamp("2010") + pd.to_timedelta(people["time"], "D")
    people = people.assign(start="2010-01-01", seen=end, died=end.astype(str).where(dead, empty))
    keys = {"time": None, "start": "start", "end": "seen", "event_date": "died"}
    with pytest.raises(InputError, match=f'missing = {{ died = \\["{empty}"\\] }}'):
        load(people, "colorectal", keys)
    np.testing.assert_array_equal(
        load(people, "colorectal", keys, missing={"died": [empty]}).y.T, [people["time"], dead]
    )


def test_the_end_of_a_study_is_no_code(people, load):
    people["time"] = np.where(people["status"] == "dead", people["time"] % 40, 365)
    assert len(load(people, "colorectal", {"horizon": 90})) == 200


@pytest.mark.parametrize("unit", ["dollars", "U/L", "元"])
def test_an_amount_keeps_its_unit(people, load, unit):
    people["cost"] = people.pop("stay").mask(people.index < 2) * 10.5
    cohort = load(people, "pathway", {"column": "cost", "unit": unit})
    assert (cohort.unit, cohort.spec.outcome.is_time) == (unit, False)
    np.testing.assert_array_equal(cohort.y, people["cost"][2:])
    assert unit in describe(cohort)
    assert not any(word in describe(cohort) for word in ("day", "stay"))


def test_a_unit_of_time_stays_one(people, load):
    assert [load(people, "pathway", {"unit": unit}).unit for unit in (None, "Week")] == ["days", "weeks"]
    for study, keys, message in (
        ("pathway", {"outcome": {"unit": "mnths"}}, 'Did you mean "months"'),
        ("colorectal", {"outcome": {"unit": "dollars"}}, "must be one of"),
        ("pathway", {"outcome": {"unit": "dollars"}, "nursing": "age"}, "need a length of stay"),
    ):
        with pytest.raises(InputError, match=message):
            load(people, study, **keys)


def test_every_problem_is_reported_at_once_and_one_line_joins_their_codes(people, load, offered):
    people = people.astype({"marker": object})
    people.loc[:9, "status"], people.loc[10:15, "time"] = "moved", 99999
    people.loc[20:25, "age"], people.loc[30, "marker"] = 999, "clotted"
    table = pd.concat([people, people[50:53]])
    with pytest.raises(InputError, match=r"^7 problems") as refusal:
        load(table, "colorectal", patient="id", inputs=["age", "marker", "stagee", "time"])
    for part in ('"moved" in 10', "99999 in 6", " 999 in 6", "clotted", "repeated", '"stage"?', "part of the outcome"):
        assert part in str(refusal.value)
    keys = offered(refusal, "missing = ") | offered(refusal, "once")
    cohort = load(table, "colorectal", patient="id", **keys)
    assert (len(cohort), *cohort.inputs[["age", "marker"]].isna().sum()) == (184, 6, 1)


def test_a_third_status_hides_no_gap_in_the_times(people, load, offered):
    dead, time = people["status"] == "dead", people["time"]
    people = people.assign(time=time.mask(dead), died=time.where(dead))
    people.loc[:3, "status"] = "Not Reported"
    with pytest.raises(InputError, match=r"^2 problems") as refusal:
        load(people, "colorectal")
    keys = offered(refusal, '"alive" means') | offered(refusal, "fills")
    np.testing.assert_array_equal(
        load(people, "colorectal", keys, **offered(refusal, "not known")).y.T, [time[4:], dead[4:]]
    )


def test_an_unreadable_outcome_hides_no_other_problem(people, load):
    people.loc[:5, "age"] = 999
    with pytest.raises(InputError, match=r'(?s)^4 problems.*not a number.*"gone" does not occur.*"stagee".*999 in 6'):
        load(people.assign(time="soon"), "colorectal", {"event_value": "gone"}, inputs=["age", "stagee"])


def test_the_note_on_censoring_counts_those_who_remain(people, load):
    people[["time", "status"]] = [[100, "alive"], [300, "alive"], [200, "dead"], [900, "alive"], [800, "dead"]] * 40
    (note,) = (note for note in load(people, "colorectal").notes if "censoring" in note)
    assert "40% of rows" in note
    assert "the other 120," in note
