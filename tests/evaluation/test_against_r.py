"""Regression and survival scores against R (glm, survival) and scikit-survival 0.28."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from lifelines import CoxPHFitter
from lifelines.statistics import proportional_hazard_test
from lifelines.utils import concordance_index
from statsmodels.api import OLS, add_constant

from medbp.cohort import load_cohort
from medbp.evaluation import survival_metrics
from medbp.evaluation.censoring import FollowUp
from medbp.evaluation.coefficients import regression_table
from medbp.evaluation.cox import RidgeCox
from medbp.evaluation.tasks import Continuous, Diagnosis, Survival
from medbp.metrics import risk_metrics

DATA = Path(__file__).parents[2] / "data"
R_COX = [-0.021947748, -0.354153587, 0.043266085, 0.007311667, 0.281639184]
R_COX += [0.019646128, 0.198549572, 0.955273139, 0.471086384, 0.239196152]


@pytest.fixture(scope="module")
def colon():
    cohort = load_cohort(DATA / "colon-trial/study.toml")
    inputs = cohort.inputs
    X = np.column_stack(
        [
            inputs["treatment"] == "levamisole",
            inputs["treatment"] == "levamisole and fluorouracil",
            inputs["sex"] == "male",
            inputs[["age", "obstruction", "perforation", "adherence", "more_than_4_nodes"]],
            inputs["depth"].map({"submucosa": 1, "muscle": 2, "serosa": 3, "adjacent structures": 4}),
            inputs["surgery_to_registration"] == "long",
        ]
    ).astype(float)
    return X, cohort.y


def log_effects(fit):
    return np.log([effect.estimate for effect in fit.table["effect"]]) / fit.table["per"].to_numpy()


def test_logistic_regression_on_wisconsin():
    cohort = load_cohort(DATA / "wisconsin/study.toml")
    known = ~np.isnan(cohort.X).any(axis=1)
    fit = regression_table(Diagnosis(), cohort.X[known], cohort.y[known], cohort.groups[known], cohort.schema.names)
    v1_to_v9 = [0.535014068, -0.006279717, 0.322706496, 0.330636915, 0.096635417]
    v1_to_v9 += [0.383024572, 0.447187920, 0.213030682, 0.534835631]
    assert fit.rows == 683
    assert log_effects(fit)[[6, 7, 0, 1, 2, 3, 4, 5, 8]] == pytest.approx(v1_to_v9, abs=1e-7)
    X = cohort.X[known]
    fast = Diagnosis().regression((X - X.mean(axis=0)) / X.std(axis=0), cohort.y[known])(0, None).coef_ / X.std(axis=0)
    assert fast[[6, 7, 0, 1, 2, 3, 4, 5, 8]] == pytest.approx(v1_to_v9, abs=1e-4)


def test_efron_ties_on_therneaus_six_rows():
    y = np.array([[9.0, 1], [1, 1], [1, 0], [6, 1], [6, 1], [8, 0]])
    assert RidgeCox().fit(np.array([[0.0], [1], [1], [1], [0], [0]]), y).coef_[0] == pytest.approx(
        1.676857486, abs=1e-5
    )


def test_both_cox_fits_on_the_colon_trial(colon):
    X, y = colon
    fast = RidgeCox().fit((X - X.mean(axis=0)) / X.std(axis=0), y).coef_ / X.std(axis=0)
    table = regression_table(Survival(1826), X, y, np.arange(len(y)), list("abcdefghij"))
    assert fast == pytest.approx(R_COX, abs=1e-4)
    assert log_effects(table) == pytest.approx(R_COX, abs=1e-4)


@pytest.mark.parametrize("tied_within", [1, 365])
def test_proportional_hazards_matches_lifelines_on_its_own_residuals(colon, tied_within):
    X, y = colon[0], np.column_stack([np.ceil(colon[1][:, 0] / tied_within), colon[1][:, 1]])
    names = list("abcdefghij")
    data = pd.DataFrame(X, columns=names).assign(time=y[:, 0], event=y[:, 1])
    theirs = proportional_hazard_test(CoxPHFitter().fit(data, "time", "event"), data, "km").summary["p"]
    ours = regression_table(Survival(1826), X, y, np.arange(len(y)), names).table["ph_p"]
    assert ours.to_dict() == pytest.approx(theirs.to_dict(), rel=1e-3)


def test_ridge_cox_matches_lifelines(colon):
    X, y = colon
    X = (X - X.mean(axis=0)) / X.std(axis=0, ddof=1)
    theirs = CoxPHFitter(penalizer=2 * 100 / len(y)).fit(pd.DataFrame(X).assign(t=y[:, 0], e=y[:, 1]), "t", "e")
    ours, times = RidgeCox(100).fit(X, y), np.array([365.0, 1826])
    assert ours.coef_ == pytest.approx(theirs.params_.to_numpy(), abs=1e-4)
    expected = theirs.predict_survival_function(pd.DataFrame(X), times).to_numpy().T
    assert ours.predict_survival(X, times) == pytest.approx(expected, abs=3e-3)


@pytest.mark.parametrize(
    ("day", "expected"), [(1826, (0.673122, 0.705697, 0.215679)), (2500, (0.668908, 0.705500, 0.216523))]
)
def test_survival_scores_on_the_colon_trial(colon, day, expected):
    X, y = colon
    X, one_fold = (X - X.mean(axis=0)) / X.std(axis=0), np.zeros(len(y))
    risk = 1 - RidgeCox().fit(X, y).predict_survival(X, np.array([day]))[:, 0]
    follow_up = FollowUp(y, day)
    events = follow_up.events()
    scores = (
        survival_metrics.uno_c(follow_up, risk, one_fold),
        risk_metrics.auc(events, risk, one_fold),
        risk_metrics.brier(events, risk),
    )
    assert survival_metrics.harrell_c(y, risk, np.inf, one_fold).value == pytest.approx(0.6676140307, abs=1e-5)
    assert [score.value for score in scores] == pytest.approx(expected, abs=5e-4)  # tie conventions differ


def test_weighted_events_give_kaplan_meier(colon):
    events = FollowUp(colon[1], 1826).events()
    assert 1 - np.mean(events.weight * events.happened) == pytest.approx(0.5644174, abs=1e-7)


@pytest.mark.parametrize("seed", range(10))
def test_harrells_c_with_many_ties_matches_lifelines(seed):
    time, event, risk = np.random.default_rng(seed).integers([8, 2, 5], size=(60, 3)).astype(float).T
    ours = survival_metrics.harrell_c(np.column_stack([time, event]), risk, np.inf, np.zeros(60))
    assert ours.value == pytest.approx(concordance_index(time, -risk, event))


def test_follow_up_that_ends_at_the_horizon_counts_as_survival():
    events = FollowUp(np.array([[2.0, 1], [5, 0], [5, 0]]), 5).events()
    assert events.weight == pytest.approx([1, 1, 1])


def test_restricted_mean_of_an_exponential_curve():
    times = Survival(2).times
    assert survival_metrics.restricted_mean(np.exp(-times)[None], times)[0] == pytest.approx(1 - np.exp(-2), rel=1e-3)


@pytest.mark.parametrize("task", [Diagnosis(), Survival(1.0)])
def test_constant_and_separating_columns_are_named_and_the_rest_is_fitted(task):
    rng = np.random.default_rng(0)
    event = (np.arange(200) % 2).astype(float)
    X = np.column_stack([rng.normal(size=200), np.ones(200), (event == 0) & (np.arange(200) < 30)])
    y = event if task == Diagnosis() else np.column_stack([rng.exponential(size=200), event])
    fit = regression_table(task, X, y, np.arange(200), ["age", "site", "rare"])
    assert fit.table["effect"]["age"].low < 1 < fit.table["effect"]["age"].high
    assert np.isnan(fit.table["effect"]["rare"].estimate)
    assert [note.rpartition(": ")[2] for note in fit.notes] == ["site.", "rare."]


def test_a_wide_table_gets_a_reason_and_no_table():
    rng = np.random.default_rng(0)
    fit = regression_table(Continuous(), rng.random((20, 30)), rng.random(20), np.arange(20), list(map(str, range(30))))
    assert fit.table.empty
    assert "too few" in fit.notes[0]


@pytest.mark.parametrize("copies", [1, 3])
def test_linear_effects_have_robust_errors(copies):
    rng = np.random.default_rng(0)
    patients = np.repeat(np.arange(150), copies)
    X = np.column_stack([rng.normal(size=150), np.arange(150) < 15])[patients]
    y = 20 + 10 * X[:, 1] + (rng.normal(size=150)[patients] + rng.normal(size=len(X))) * (1 + 6 * X[:, 1])
    how = {"cov_type": "HC3"} if copies == 1 else {"cov_type": "cluster", "cov_kwds": {"groups": patients}}
    effect = regression_table(Continuous(), X, y, patients, ["age", "icu"]).table["effect"]["icu"]
    assert [effect.low, effect.high] == pytest.approx(OLS(y, add_constant(X)).fit(use_t=True, **how).conf_int()[2])
    assert effect.high - effect.low > 2 * np.ptp(OLS(y, add_constant(X)).fit().conf_int()[2])
