import numpy as np
import pytest
from lifelines import KaplanMeierFitter
from sklearn.metrics import roc_auc_score

from medbp.lessons import truths

ROWS = 40_000


@pytest.mark.parametrize("shape", truths.SHAPES)
def test_diagnoses_occur_at_their_true_risk(shape):
    sample = truths.diagnosis(shape, ROWS, np.random.default_rng(0))
    for rows in np.array_split(np.argsort(sample.truth), 4):
        assert sample.y[rows].mean() == pytest.approx(sample.truth[rows].mean(), abs=0.02)
    assert roc_auc_score(sample.y, sample.truth) == pytest.approx(0.5 if shape == "noise" else 0.8, abs=0.02)


@pytest.mark.parametrize("shape", truths.SHAPES)
def test_kaplan_meier_recovers_the_true_risk_through_the_censoring(shape):
    sample = truths.survival(shape, ROWS, np.random.default_rng(0))
    assert np.mean((sample.y[:, 1] == 0) & (sample.y[:, 0] < truths.HORIZON)) > 0.2
    for rows in np.array_split(np.argsort(sample.truth), 2):
        survived = KaplanMeierFitter().fit(*sample.y[rows].T).predict(truths.HORIZON)
        assert 1 - survived == pytest.approx(sample.truth[rows].mean(), abs=0.02)


@pytest.mark.parametrize(("shape", "effective"), [("linear", 4), ("curved", 2), ("interaction", 2)])
def test_a_straight_line_sees_all_or_half_of_the_signal(shape, effective):
    X = np.random.default_rng(0).standard_normal((ROWS, truths.INPUTS))
    signal = truths.signal(shape, X)
    assert signal.var() == pytest.approx(1, abs=0.04)
    slopes = np.linalg.lstsq(X, signal, rcond=None)[0]
    assert slopes == pytest.approx([0.5] * effective + [0] * (truths.INPUTS - effective), abs=0.03)


def test_an_unknown_shape_is_refused():
    with pytest.raises(ValueError, match="shape must be one of"):
        truths.diagnosis("wiggly", 10, np.random.default_rng(0))
