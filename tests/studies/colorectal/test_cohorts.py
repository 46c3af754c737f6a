"""The colorectal study from a spec onwards: units, codes, privacy, SHAP, risk groups and the tuned network."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from lifelines import AalenJohansenFitter, KaplanMeierFitter

from medbp.cohort import load_cohort
from medbp.evaluation.comparison import Comparison, cross_validate
from medbp.evaluation.lineup import line_up
from medbp.evaluation.models import RIVALS, rivals
from medbp.evaluation.survival_findings import competing_events, survival_findings
from medbp.evaluation.tasks import Survival
from medbp.papers import load_paper
from medbp.studies.colorectal import cases
from medbp.studies.colorectal.cleaning import Cleaning
from medbp.studies.colorectal.models import Cox, Logistic
from medbp.studies.colorectal.records import Records

TRIAL = Path(__file__).parents[3] / "data" / "colon-trial"


@pytest.fixture(scope="module")
def trial():
    return load_cohort(TRIAL / "study.toml")


def rewritten(folder, table, *changes):
    """The trial with another table, and these replacements in its spec."""
    spec = (TRIAL / "study.toml").read_text().replace('external = "../tcga-coad/table.csv"', "")
    for old, new in [("paper-patients.csv", (TRIAL / "paper-patients.csv").as_posix()), *changes]:
        spec = spec.replace(old, new)
    table.to_csv(folder / "table.csv", index=False)
    (folder / "study.toml").write_text(spec)
    return load_cohort(folder / "study.toml")


@pytest.mark.parametrize(("alive", "dead"), [(0, 1), (1, 2)])
def test_codes_units_and_duplicates_leave_the_records_unchanged(trial, tmp_path, alive, dead):
    table = pd.read_csv(TRIAL / "table.csv")
    table["vital_status"] = table["vital_status"].map({"alive": alive, "dead": dead})
    table["recurrence_days"] /= 7
    weeks = ('"yes"\nunit = "days"\nhorizon = 1826', '"yes"\nunit = "weeks"')
    visits = ("public =", 'repeated_rows = "visits"\npublic =')
    cohort = rewritten(tmp_path, pd.concat([table, table[:9]]), ('"dead"', str(dead)), weeks, visits)
    ours, expected = Records.of(cohort), Records.of(trial)
    np.testing.assert_allclose(ours.y, expected.y)
    assert ours.y[0].tolist() == pytest.approx([1521 / 30.4375, 1, 968 / 30.4375, 1])


def test_a_time_rounded_in_another_unit_is_still_the_time_of_death(tmp_path):
    table = pd.read_csv(TRIAL / "table.csv")
    table["recurrence_days"] = (table["recurrence_days"] / 7).round(1)
    cohort = rewritten(tmp_path, table, ('"yes"\nunit = "days"\nhorizon = 1826', '"yes"\nunit = "weeks"'))
    assert cohort.recurrence.competing_events == 38


def test_cases_are_flagged_and_need_a_public_spec(trial, tmp_path):
    private = rewritten(tmp_path, pd.read_csv(TRIAL / "table.csv"), ("public = true", ""))
    records, facts = Records.of(trial), load_paper("colorectal").facts
    cleaning = Cleaning(15).fit(records.X, records.y)
    fits = cases.fit_many(Cox(90), records.cleaned(cleaning), 1, 0)
    shown, hidden = (cases.predict_cases(each, cleaning, {"cox": fits}) for each in (trial, private))
    assert shown["case"][shown["unusual"] != ""].tolist() == ["A", "C", "D"]
    assert hidden.empty
    assert list(cases.explain_network(private, records, cleaning, fits, 0).patients) == ["Synthetic"]
    assert len(cases.printed_cases(trial, facts)) == 4
    assert cases.printed_cases(trial, {"cases": facts["cases"] | {"age": [1, 2, 3, 4]}}).empty


def test_each_patients_shap_values_add_up_to_that_patients_prediction(trial):
    records = Records.of(trial)
    cleaning = Cleaning(15).fit(records.X, records.y)
    fits = cases.fit_many(Logistic(), records.cleaned(cleaning), 2, 0)
    found = cases.explain_network(trial, records, cleaning, fits, 0)
    predicted = cases.predict_cases(trial, cleaning, {"linear": fits})["linear_months"]
    assert (found.average + found.patients.sum()).tolist() == pytest.approx([each.estimate for each in predicted])


def test_the_risk_of_death_matches_r(trial):
    assert competing_events(trial.y, 1826).risk == pytest.approx(1 - 0.5644174)


def test_competing_deaths_match_lifelines():
    life, free, seen = np.random.default_rng(0).exponential([[40], [40], [80]], (3, 300))
    time, first = np.min([seen, free, life], axis=0), np.argmin([seen, free, life], axis=0)
    found = competing_events(np.column_stack([time, first]), 30)
    incidence = AalenJohansenFitter(calculate_variance=False).fit(time, first, 1).cumulative_density_
    assert found.risk == pytest.approx(incidence.loc[:30].iloc[-1, 0])
    assert found.risk_if_censored == pytest.approx(1 - KaplanMeierFitter().fit(time, first == 1).predict(30))
    assert found.count == ((first == 2) & (time <= 30)).sum()


def test_tied_risks_make_one_group(trial):
    same = dict.fromkeys(("baseline", *RIVALS), np.full((1, len(trial), 20), 0.5))
    comparison = Comparison(Survival(1826), trial.y, trial.groups, np.zeros((1, len(trial)), dtype=int), same)
    assert list(survival_findings(comparison, trial).risk_by_group["regression"].index) == ["low"]


def test_the_tuned_network_keeps_up_with_cox_in_the_trial(trial):
    task = Survival(1826)
    models = rivals(task) | {"baseline": line_up(task)["baseline"]}
    comparison = cross_validate(task, models, trial.X, trial.y, trial.groups, repeats=1, seed=0)
    assert 0.655 < comparison.main_score("regression").estimate < 0.675
    assert comparison.difference().estimate > -0.01
    low, middle, high = survival_findings(comparison, trial).risk_by_group["tuned_network"]
    assert low.estimate < middle.estimate < high.estimate


@pytest.mark.parametrize("hazards", ["non-linear", "crossing"])
def test_the_tuned_network_beats_cox_on_planted_hazards(hazards):
    rng = np.random.default_rng(0)
    X, waits = rng.normal(size=(600, 2)), rng.exponential(size=600)
    life = waits * np.exp(-X[:, 0] * X[:, 1]) if hazards == "non-linear" else waits ** np.where(X[:, 0] > 0, 0.3, 2)
    y, task = np.column_stack([np.minimum(life, 3), life < 3]), Survival(2)
    comparison = cross_validate(task, rivals(task), X, y, np.arange(600), repeats=1, seed=0)
    loss = task.loss_of(y)
    gain = loss(comparison.predictions["regression"][0]) - loss(comparison.predictions["tuned_network"][0])
    assert gain.mean() > 3 * gain.std() / np.sqrt(len(gain))
