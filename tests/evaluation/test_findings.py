"""From planted predictions to the report's opening: what a test set or uneven censoring must bring to light."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from medbp.cohort import InputError
from medbp.evaluation.baseline import baseline_table
from medbp.evaluation.diagnosis_findings import batch_effect
from medbp.evaluation.findings import Performance, find
from medbp.evaluation.lineup import line_up
from medbp.evaluation.models import RIVALS
from medbp.evaluation.tasks import task_for
from medbp.evaluation.validation import KEPT, judge_on, validate
from medbp.report.answer import answer
from medbp.report.subject import Subject


def opening(cohort, prediction):
    task = task_for(cohort.spec)
    comparison = judge_on(cohort, task, {"baseline": 0 * prediction + 0.3} | dict.fromkeys(RIVALS, prediction))
    found = Performance.on(cohort, comparison)
    return found, answer([Subject(found, task, cohort, tested=True)])


@pytest.mark.parametrize(("shift", "words"), [(1.5, ["too high"]), (0, []), (-1.5, ["too low"])])
def test_the_opening_tells_of_risks_that_are_wrong_on_average(load, rng, shift, words):
    a = rng.normal(size=500).round(3)
    cohort = load(pd.DataFrame({"a": a, "ill": np.where(rng.random(500) < expit(a), "yes", "no")}), inputs=["a"])
    text = opening(cohort, expit(a + shift))[1]["How well"]
    assert [each for each in ("too high", "too low") if each in text] == words


@pytest.mark.parametrize("sicker_leave", [0, 1.2])
def test_a_test_sets_overall_risk_allows_for_censoring_that_depends_on_the_inputs(load, rng, sicker_leave):
    a = rng.normal(size=4000).round(3)
    death, lost = rng.exponential(1500 * np.exp(-a)), rng.exponential(900 * np.exp(-sicker_leave * a))
    table = {"a": a, "time": np.ceil(np.minimum(death, lost)), "status": np.where(death < lost, "dead", "alive")}
    cohort = load(pd.DataFrame(table), "colorectal", inputs=["a"])
    found, text = opening(cohort, np.outer(expit(a), np.linspace(0.05, 1, 20)))
    assert found.particular.prevalence == pytest.approx(np.mean(death <= 700), abs=0.035)
    assert ("Allowing for it" in text["Patients"]) == bool(sicker_leave)
    assert found.particular.median_follow_up == pytest.approx(900 * np.log(2), rel=0.1 + sicker_leave / 4)


def test_the_test_set_does_not_choose_the_preferred_model(load, people):
    cohort = load(people.assign(site=np.repeat(["north", "south"], 100)), split={"column": "site", "test": "south"})
    task = task_for(cohort.spec)
    validation = validate(cohort, task, {name: line_up(task)[name] for name in KEPT}, seed=0, quick=True)
    perfect = validation.external.predictions | {"tuned_network": 0.1 + 0.8 * validation.external.y[np.newaxis]}
    found = find(replace(validation, external=replace(validation.external, predictions=perfect)), seed=0)
    assert (found.external.winner, found.external.recommended) == ("network", "regression")


def test_patients_numbered_from_one_cannot_be_on_both_sides_of_a_split(load, people):
    table = people.assign(id=np.tile(np.arange(1, 101), 2), year=np.repeat([2018, 2019], 100))
    with pytest.raises(InputError, match=r"100 patient\(s\) are in both"):
        load(table, patient="id", split={"column": "year", "from": 2019})


def test_table_1_keeps_the_last_figure_of_a_year(load, people):
    cohort = load(people.assign(year=np.resize(np.arange(2012, 2017), 200)), inputs=["year", "age"])
    assert baseline_table(cohort).iloc[0, 1] == "2,014 [2,013, 2,015]"


def test_a_batch_that_gives_the_diagnosis_away_shows_in_a_test_set(load, people):
    cohort = load(people)
    comparison = judge_on(cohort, task_for(cohort.spec), {"regression": np.full(200, 0.5)})
    assert batch_effect(comparison, people["ill"]).batch_alone.estimate == 1
