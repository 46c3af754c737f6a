"""Leaving rows out must not pick patients by their outcome."""

import numpy as np
import pandas as pd
import pytest

from medbp.cohort import InputError
from medbp.cohort.outcomes.exclusions import uneven_losses


def layout(seed, people):
    """The true outcome, and random names for the columns of the living and of the dead."""
    rng = np.random.default_rng(seed)
    dead = rng.random(200) < rng.uniform(0.3, 0.7)
    people["status"], time = np.where(dead, "dead", "alive"), people.pop("time")
    people["weight"] = rng.normal(70, 9, 200).round(1)  # it would fill any gap, but is no time
    return rng, time, dead, *("".join(rng.choice(list("bcdfgkπλ甲乙"), 6)) for _ in range(2))


@pytest.mark.parametrize("seed", range(15))
def test_a_time_that_the_dead_lack(seed, people, load, offered):
    rng, time, dead, last, own = layout(seed, people)
    gap = dead & (rng.random(200) < rng.uniform(0.2, 1.2))
    people[last], people[own] = time.mask(gap), time.where(dead)
    counts = f"{gap.sum()} of {dead.sum()} rows with the event, and 0 of {(~dead).sum()} without"
    with pytest.raises(InputError, match=counts) as refusal:
        load(people, "colorectal", {"time": last})
    assert "weight" not in str(refusal.value)
    cohort = load(people, "colorectal", {"time": last} | offered(refusal, "fills"))
    np.testing.assert_array_equal(cohort.y.T, [time, dead])

    with pytest.raises(InputError, match=counts) as refusal:
        load(people.drop(columns=own), "colorectal", {"time": last})
    assert "fills" not in str(refusal.value)


@pytest.mark.parametrize("seed", range(10))
def test_a_time_that_only_the_dead_have(seed, people, load, offered):
    rng, time, dead, last, own = layout(seed, people)
    people[last] = (time - dead * rng.integers(0, 9, 200)).mask(dead & (rng.random(200) < seed / 9))
    people[own] = time.where(dead)
    with pytest.raises(InputError, match=f"0 of {dead.sum()} rows with the event") as refusal:
        load(people, "colorectal", {"time": own})
    cohort = load(people, "colorectal", offered(refusal, "fills") | offered(refusal, "event_time"))
    np.testing.assert_array_equal(cohort.y.T, [time, dead])


@pytest.mark.parametrize("seed", range(10))
def test_gaps_that_fall_evenly_pass(seed, people, load):
    rng, time, _, last, _ = layout(seed, people)
    people[last] = time.mask(gap := rng.random(200) < rng.uniform(0, 0.4))
    assert len(load(people, "colorectal", {"time": last})) == 200 - gap.sum()


@pytest.mark.parametrize(
    ("rows", "lost", "refused"),
    [(100, (20, 2), True), (100, (2, 20), True), (100, (8, 2), False), (100_000, (1500, 0), False)],
)
def test_uneven_means_by_more_than_a_little_and_more_than_chance(rows, lost, refused):
    group, gap = np.arange(2 * rows) < rows, np.concatenate([np.arange(rows) < count for count in lost])
    assert bool(uneven_losses(gap, group, ~group)) == refused


def test_dates_that_the_dead_lack(people, load, offered):
    dead, end = people["status"] == "dead", pd.Timestamp("2010") + pd.to_timedelta(people["time"], "D")
    people = people.assign(start="2010-01-01", seen=end.mask(dead), died=end.where(dead))
    keys = {"time": None, "start": "start", "end": "seen"}
    with pytest.raises(InputError, match="biases every risk") as refusal:
        load(people, "colorectal", keys)
    cohort = load(people, "colorectal", keys | offered(refusal, "fills"))
    np.testing.assert_array_equal(cohort.y.T, [people["time"], dead])


def test_the_last_visit_is_not_taken_for_the_time_of_death(people, load, offered):
    dead, time = people["status"] == "dead", people["time"] + people.index % 2 * 40
    people["other"] = time.where(dead)
    with pytest.raises(InputError, match=r'"other" .* is later than "time"') as refusal:
        load(people, "colorectal")
    cohort = load(people, "colorectal", offered(refusal, "when the event"))
    np.testing.assert_array_equal(cohort.y[:, 0], time.where(dead, people["time"]))
    np.testing.assert_array_equal(load(people, "colorectal", **offered(refusal, "else")).y[:, 0], people["time"])


def test_recurrences_without_a_time(people, load, offered):
    people["back"] = ["yes", "no"] * 100
    people["until"] = (people["time"] // 2).where((people["back"] == "yes") & (people.index >= 60))
    keys = {"time": "until", "event": "back", "event_value": "yes"}
    with pytest.raises(InputError, match=r"30 of 100 rows with the event, and 0 of 100 .*\[recurrence\]") as refusal:
        load(people, "colorectal", recurrence=keys)
    cohort = load(people, "colorectal", recurrence=keys | offered(refusal, "both counts"))
    assert (len(cohort), len(cohort.recurrence)) == (200, 170)
    assert any("30 of 100 rows" in note for note in cohort.recurrence.notes)


def test_many_amounts_of_zero(people, load, offered):
    people.loc[:39, "stay"] = 0
    with pytest.raises(InputError, match="zero in 40 of 200") as refusal:
        load(people, "pathway")
    assert load(people, "pathway", offered(refusal, "allow")).flow == [("Length of stay of zero", 40)]
