import numpy as np
import pytest
import statsmodels.api as sm
from scipy import special
from sklearn import metrics

from medbp.metrics import risk_metrics
from medbp.metrics.risk_metrics import Events


def sample(seed, rows=150):
    rng = np.random.default_rng(seed)
    risk = special.expit(rng.normal(0, 1.5, rows)).round(2).clip(0.01, 0.99)  # rounded, to make ties
    return (rng.random(rows) < risk**1.3).astype(float), risk


def all_scores(events, risk):
    folds = np.arange(len(risk)) % 3
    return {
        "auc": risk_metrics.auc(events, risk, folds),
        **risk_metrics.classification(events, risk),
        **risk_metrics.calibration_and_benefit(events, risk),
    }


@pytest.mark.parametrize("seed", range(5))
def test_scores_match_scikit_learn_and_statsmodels(seed):
    y, risk = sample(seed)
    events, called, logit = Events.observed(y), risk > 0.5, special.logit(risk)
    ours = {name: score.value for name, score in all_scores(events, risk).items()}
    ours["auc"] = risk_metrics.auc(events, risk, np.zeros(len(y))).value
    binomial = sm.families.Binomial()
    expected = {
        "auc": metrics.roc_auc_score(y, risk),
        "accuracy": metrics.accuracy_score(y, called),
        "sensitivity": metrics.recall_score(y, called),
        "specificity": metrics.recall_score(y, called, pos_label=0),
        "ppv": metrics.precision_score(y, called),
        "npv": metrics.precision_score(y, called, pos_label=0),
        "f1": metrics.f1_score(y, called),
        "brier": metrics.brier_score_loss(y, risk),
        "calibration_slope": sm.GLM(y, sm.add_constant(logit), binomial).fit().params[1],
        "calibration_intercept": sm.GLM(y, np.ones(len(y)), binomial, offset=logit).fit().params[0],
    }
    assert {name: ours[name] for name in expected} == pytest.approx(expected, abs=1e-7)


@pytest.mark.parametrize("seed", range(3))
def test_influence_is_the_derivative_in_a_rows_weight(seed):
    y, risk = sample(seed)
    weight = np.random.default_rng(seed).uniform(0.5, 2, len(y))
    scores = all_scores(Events(y == 1, weight), risk)
    for row in range(0, len(y), 25):
        step = 1e-5 * weight * (np.arange(len(y)) == row)
        up, down = (all_scores(Events(y == 1, weight + sign * step), risk) for sign in (1, -1))
        for name, score in scores.items():
            assert score.influence[row] == pytest.approx((up[name].value - down[name].value) / 2e-5, abs=1e-6), name


def test_auc_variance_is_delongs():
    y, risk = sample(0, rows=400)
    wins = (np.sign(risk[y == 1][:, None] - risk[y == 0]) + 1) / 2
    delong = wins.mean(axis=1).var(ddof=1) / wins.shape[0] + wins.mean(axis=0).var(ddof=1) / wins.shape[1]
    auc = risk_metrics.auc(Events.observed(y), risk, np.zeros(len(y)))
    assert auc.variance(np.arange(len(y))) == pytest.approx(delong, rel=0.01)


def test_auc_never_compares_patients_of_different_folds():
    y, folds = np.array([0, 1, 0, 1]), np.array([0, 0, 1, 1])
    assert risk_metrics.auc(Events.observed(y), np.array([0.1, 0.2, 0.8, 0.9]), folds).value == 1


@pytest.mark.parametrize(
    ("threshold", "model", "treat_all"),
    [(0.1, 0.0185185185, 0.0444444444), (0.2, 0.0016666667, -0.075), (0.3, -0.02, -0.2285714286)],
)
def test_net_benefit_matches_r_dcurves(threshold, model, treat_all):
    events = Events.observed(np.repeat([1, 1, 0, 0], [24, 81, 91, 554]))
    risk = np.repeat([1.0, 0, 1, 0], [24, 81, 91, 554])
    assert risk_metrics.net_benefit(events, risk, threshold).value == pytest.approx(model)
    assert risk_metrics.net_benefit(events, np.ones(750), threshold).value == pytest.approx(treat_all)


@pytest.mark.parametrize("risk", [[0.1, 0.2, 0.7, 0.8], [0.4] * 4])
def test_slope_is_undefined_for_separating_or_constant_risks(risk):
    assert np.isnan(risk_metrics.calibration_slope(Events.observed(np.array([0, 0, 1, 1])), np.array(risk)).value)
