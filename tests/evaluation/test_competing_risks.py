"""Competing events and censoring, against R's survival 3.8 and against planted hazards."""

import numpy as np
import pytest

from medbp.evaluation import survival_metrics
from medbp.evaluation.censoring import FollowUp
from medbp.evaluation.comparison import cross_validate
from medbp.evaluation.fitting import fit
from medbp.evaluation.models import rivals
from medbp.evaluation.tasks import Survival
from medbp.metrics import risk_metrics

PATIENTS = np.arange(300)
ONE_FOLD = np.zeros(300, dtype=int)
HORIZON = 10


def first_of(event, competing, censoring):
    time = np.minimum.reduce([event, competing, censoring])
    return np.column_stack([time, np.select([event == time, competing == time], [1, 2], 0)])


@pytest.fixture
def table():
    """The table that R was given: tied times, some of them zero, and no random numbers."""
    x = np.round(np.sin(PATIENTS * 1.7) * 1.5, 2)
    first, second, third = ((PATIENTS * step % 301 + 0.5) / 301 for step in (37, 101, 59))
    y = first_of(-12 * np.log(first) * np.exp(-0.7 * x), -20 * np.log(second), 25 * third)
    y[:, 0] = np.floor(y[:, 0] * 2) / 2
    return x, y


@pytest.mark.parametrize(("step", "risk", "error"), [(9, 0.3620812532, 0.029428926), (19, 0.4820560507, 0.032126301)])
def test_the_cumulative_incidence_and_its_error_match_survfit(table, step, risk, error):
    incidence = FollowUp(table[1], HORIZON).incidence(step)
    assert incidence.value == pytest.approx(risk, abs=1e-9)
    assert np.linalg.norm(incidence.influence) == pytest.approx(error, rel=0.002)


def test_concordance_up_to_the_horizon_matches_r(table):
    x, y = table
    either = np.column_stack([y[:, 0], y[:, 1] > 0])
    harrell = survival_metrics.harrell_c(either, x, HORIZON, ONE_FOLD)
    assert (harrell.value, harrell.influence @ harrell.influence) == pytest.approx((0.6372627067, 0.0005632526747))
    assert survival_metrics.uno_c(FollowUp(either, HORIZON), x, ONE_FOLD).value == pytest.approx(0.640278818, abs=3e-4)
    assert survival_metrics.harrell_c(y, x, HORIZON, ONE_FOLD).value == pytest.approx(0.6943440233)


def test_predicted_incidences_match_a_multistate_coxph(table):
    x, y = table
    model = Survival(HORIZON).regression(x[:, np.newaxis], y)(0, None)
    assert [cause.coef_[0] for cause in model.causes_] == pytest.approx([0.68996351, 0.02178272], abs=0.02)
    risks = model.predict_incidence(np.array([[-1.0], [0], [1]]))[:, -1]
    assert risks == pytest.approx([0.2726929832, 0.4581196552, 0.6769273838], abs=0.012)  # R breaks ties as Breslow


def planted(rows, seed=0):
    """The first input raises the hazard of the event and of being lost; the second, that of the competing event."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, 2))
    event, competing, lost = 0.06 * np.exp(X[:, 0]), 0.06 * np.exp(X[:, 1]), 0.06 * np.exp(0.8 * X[:, 0])
    times = rng.exponential(1 / np.array([event, competing, lost]))
    risk = event / (event + competing) * -np.expm1(-(event + competing) * HORIZON)
    return X, first_of(*times), first_of(*times[:2], np.full(rows, np.inf)), risk


@pytest.mark.parametrize("model", ["regression", "tuned_network"])
def test_both_models_recover_planted_incidences(model):
    (X, y, _, risk), task = planted(2000), Survival(HORIZON)
    predicted = task.headline(fit(rivals(task)[model], task, X, y, np.arange(2000), 0).predict(X))
    assert np.abs(predicted - risk).mean() < 0.035


def test_weights_that_know_the_inputs_give_the_scores_of_a_study_without_losses():
    (X, y, complete, risk), task = planted(20_000), Survival(HORIZON)
    one_fold, curves = np.zeros(len(X), dtype=int), risk[:, np.newaxis] * np.linspace(0.05, 1, 20)

    def scores(outcome):
        found = task.other_scores(outcome, curves, one_fold)
        names = ("uno_c", "horizon_auc", "brier", "integrated_brier", "net_benefit_25")
        return [FollowUp(outcome, HORIZON).incidence().value, *(found[name].value for name in names)]

    weighted = task.for_scoring(X, y, np.arange(len(X)))(X, y)
    assert scores(weighted) == pytest.approx(scores(complete), abs=0.008)
    assert scores(y)[0] < scores(complete)[0] - 0.025
    assert risk_metrics.calibration_slope(task.events(weighted), risk).value == pytest.approx(1, abs=0.05)


def test_the_comparison_scores_with_weights_learnt_in_the_other_folds():
    (X, y, _, _), task, patients = planted(600), Survival(HORIZON), np.arange(600)
    comparison = cross_validate(task, {"regression": rivals(task)["regression"]}, X, y, patients, 1, 0)
    train = comparison.folds[0] != 0
    expected = task.for_scoring(X[train], y[train], patients[train])(X[~train], y[~train])
    assert comparison.outcomes[0][~train] == pytest.approx(expected)
    assert np.corrcoef(np.log(expected[:, 2]), X[~train, 0])[0, 1] > 0.9
    risk = task.headline(comparison.predictions["regression"][0])
    brier = risk_metrics.brier(task.events(comparison.outcomes[0]), risk)
    assert comparison.scores["regression"]["brier"].estimate == pytest.approx(brier.value)


@pytest.mark.parametrize("model", ["regression", "tuned_network"])
def test_nothing_after_the_horizon_changes_a_model_or_a_score(model):
    (X, y, _, _), task, patients = planted(300), Survival(HORIZON), PATIENTS
    late, other = y[:, 0] > HORIZON, y.copy()
    other[late] = np.column_stack([HORIZON + np.exp(X[late, 0]), np.ones(late.sum())])
    one, two = (cross_validate(task, {model: rivals(task)[model]}, X, each, patients, 1, 0) for each in (y, other))
    np.testing.assert_array_equal(one.predictions[model], two.predictions[model])
    assert one.scores == two.scores
