"""Every value of an outcome has a stated meaning, whatever the words."""

import numpy as np
import pandas as pd
import pytest

from medbp.cohort import InputError
from medbp.cohort.describe import describe

ALPHABETS = ["bcdfghklprstz", "бвгджзклмп", "甲乙丙丁戊己庚辛", "qwxz\"\\#']{=é"]
RECURRENCE = {"time": "time", "event": "back", "event_value": "yes"}


def random_values(rng, count):
    """Distinct words of one alphabet, or numeric codes."""
    if rng.random() < 0.3:
        return [str(code) for code in rng.choice(np.arange(-9, 100), count, replace=False)]
    letters = list(rng.choice(ALPHABETS))
    return ["".join(rng.choice(letters, 4)) + end for end in "bcdfg"[:count]]


@pytest.mark.parametrize("seed", range(24))
def test_a_third_status_is_refused_and_each_offered_line_gives_its_meaning(seed, people, load, offered):
    rng = np.random.default_rng(seed)
    event, none, third = values = random_values(rng, 3)
    kind = rng.permutation([0] * 80 + [1] * (120 - (few := rng.integers(1, 40))) + [2] * few)
    people["status"] = np.array(values)[kind]
    with pytest.raises(InputError) as refusal:
        load(people, "colorectal", {"event_value": event})
    assert f'"{none}" in {120 - few} row(s), "{third}" in {few} row(s)' in str(refusal.value)

    stated = {"event_value": event} | offered(refusal, f'"{none}" means no event')
    for words, code in {"no event": 0, "the event": 1, "a competing event": 2}.items():
        cohort = load(people, "colorectal", stated | offered(refusal, f'"{third}" means {words}'))
        np.testing.assert_array_equal(cohort.y[:, 1], np.array([1, 0, code])[kind])
    cohort = load(people, "colorectal", stated, **offered(refusal, "not known"))
    np.testing.assert_array_equal(cohort.y[:, 1], 1 - kind[kind < 2])
    assert cohort.flow == [("Follow-up time or status missing", few)]


@pytest.mark.parametrize("seed", range(12))
def test_a_diagnosis_needs_a_meaning_for_each_value_beyond_two(seed, people, load, offered):
    rng = np.random.default_rng(seed)
    case, control, third = values = random_values(rng, 3)
    kind = rng.permutation([0] * 80 + [1] * 90 + [2] * 30)
    people["ill"] = np.array(values)[kind]
    np.testing.assert_array_equal(load(people[kind < 2], outcome={"positive": case}).y, 1 - kind[kind < 2])
    for stated in ({"positive": case}, {"positive": [case, third]}, {"positive": case, "negative": control}):
        with pytest.raises(InputError, match="no meaning") as refusal:
            load(people, outcome=stated)
    np.testing.assert_array_equal(load(people, outcome=stated | offered(refusal, "disease")).y, kind != 1)
    np.testing.assert_array_equal(load(people, outcome=stated | offered(refusal, "control")).y, kind == 0)
    assert len(load(people, outcome=stated, **offered(refusal, "not known"))) == 170


def test_recurrence_and_the_external_table_are_held_to_the_same_rule(people, load, offered, tmp_path):
    people["back"] = ["yes", "no", "no", "suspected"] * 50
    with pytest.raises(InputError, match=r'(?s)"suspected" in 50 .*\[recurrence\]') as refusal:
        load(people, "colorectal", recurrence=RECURRENCE)
    cohort = load(people, "colorectal", recurrence=RECURRENCE, **offered(refusal, "not known"))
    assert (len(cohort), len(cohort.recurrence), cohort.recurrence.events) == (200, 150, 50)

    people[100:].assign(status=["dead", "DOD", "alive", "alive"] * 25).to_csv(tmp_path / "other.csv")
    with pytest.raises(InputError, match=r'other\.csv .*"DOD" in 25') as refusal:
        load(people[:100], "colorectal", external="other.csv")
    stated = offered(refusal, '"alive" means') | offered(refusal, "the event")
    assert load(people[:100], "colorectal", stated, external="other.csv").external.events == 50


def test_a_value_has_one_meaning(people, load):
    with pytest.raises(InputError, match="two meanings"):
        load(people, "colorectal", {"censored_value": ["alive", "Dead"]})
    with pytest.raises(InputError, match="under missing and in"):
        load(people, "colorectal", {"censored_value": "alive"}, missing=["alive"])


def test_everyone_may_have_died(people, load):
    cohort = load(people.assign(status="dead"), "colorectal")
    assert cohort.events == 200
    assert "200 (100.0% of rows)" in describe(cohort)


@pytest.mark.parametrize("blank", ["", "NA", "-"])
def test_empty_cells_beside_deaths_alone_are_asked_about(people, load, offered, blank):
    dead = people["status"] == "dead"
    people["status"] = np.where(dead, "dead", blank)
    with pytest.raises(InputError, match="keep only patients with the outcome") as refusal:
        load(people, "colorectal")
    np.testing.assert_array_equal(load(people, "colorectal", offered(refusal, "no event")).y[:, 1], dead)
    assert len(load(people, "colorectal", **offered(refusal, "not known"))) == dead.sum()


@pytest.mark.parametrize("dates", [False, True])
def test_alive_with_a_time_of_death(people, load, offered, dates):
    dead = (people["status"] == "dead").to_numpy()
    wrong = ~dead & (people.index < 20)
    people["died"] = (people["time"] + 9).where(dead | wrong)
    time, keys = people["time"].to_numpy(), {"event_time": "died"}
    if dates:
        for name in ("time", "died"):
            people[name] = pd.Timestamp("2010") + pd.to_timedelta(people[name], "D")
        people["start"], keys = "2010-01-01", {"time": None, "start": "start", "end": "time", "event_date": "died"}
    with pytest.raises(InputError, match=rf'"died" is filled, in {wrong.sum()} row') as refusal:
        load(people, "colorectal", keys)
    for words, event in (("had the event", dead | wrong), ("did not", dead)):
        cohort = load(people, "colorectal", keys | offered(refusal, words))
        np.testing.assert_array_equal(cohort.y.T, [time + 9 * event, event])


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("named", [True, False])
def test_rows_copied_by_a_join(seed, named, people, load, offered, tmp_path):
    rng = np.random.default_rng(seed)
    key = random_values(rng, 1)[0]
    people = people.drop(columns="name").rename(columns={"id": key})
    order = np.sort(np.append(np.arange(200), rng.choice(200, copies := rng.integers(1, 150))))
    people.iloc[order].reset_index(drop=True).to_csv(tmp_path / "joined.csv", index=seed % 2 == 1)
    keys = {"patient": key} if named else {}
    with pytest.raises(InputError, match=f"repeated in every column, .* in {copies} row") as refusal:
        load("joined.csv", **keys)
    keys = keys or offered(refusal, "identifies")
    cohort = load("joined.csv", **keys, **offered(refusal, "once"))
    np.testing.assert_array_equal(cohort.X, load(people).X)
    np.testing.assert_array_equal(order[cohort.row_numbers], np.arange(200))
    assert (cohort.rows_read, cohort.flow) == (200 + copies, [("Copy of an earlier row", copies)])
    cohort = load("joined.csv", **keys, **offered(refusal, "visit"))
    assert (len(cohort), cohort.patients) == (200 + copies, 200)


def test_equal_rows_without_an_identifier_and_visits_that_differ_are_no_copies(people, load):
    assert len(load(people[["stage", "smoker", "ill"]], inputs=["stage", "smoker"])) == 200
    assert len(load(pd.concat([people, people[:50].assign(time=1)]), patient="id")) == 250
