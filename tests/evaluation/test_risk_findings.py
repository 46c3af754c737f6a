import numpy as np
import pytest
from scipy import stats
from scipy.special import expit

from medbp.evaluation.comparison import Comparison
from medbp.evaluation.risk_findings import FALSE_POSITIVE_RATES, at_cut_offs, roc_band
from medbp.evaluation.tasks import Diagnosis


def binormal(rng, prevalence, rows):
    """Calibrated risks from a marker that is one standard deviation higher in cases."""
    y = (rng.random(rows) < prevalence) * 1.0
    risk = expit(y + rng.normal(size=rows) - 0.5 + np.log(prevalence / (1 - prevalence)))
    predictions = {"regression": risk[np.newaxis], "baseline": np.full((1, rows), prevalence)}
    return Comparison(Diagnosis(), y, np.arange(rows), np.zeros((1, rows), dtype=int), predictions)


def test_the_roc_band_covers_the_true_curve(rng):
    truth = stats.norm.cdf(1 + stats.norm.ppf(FALSE_POSITIVE_RATES[10]))
    bands = [roc_band(binormal(rng, 0.3, 400), "regression")[10] for _ in range(60)]
    assert sum(band.low <= truth <= band.high for band in bands) >= 53
    assert np.mean([band.high - band.low for band in bands]) < 0.26


def test_cut_offs_are_the_users_or_the_training_prevalence(rng):
    comparison = binormal(rng, 0.05, 40_000)
    own = at_cut_offs(comparison, "regression", []).loc[0.05]
    assert [own["sensitivity"].estimate, own["specificity"].estimate] == pytest.approx([0.691, 0.691], abs=0.03)
    called = comparison.predictions["regression"][0] > 0.2
    assert at_cut_offs(comparison, "regression", [0.1, 0.2])["ppv"][0.2].estimate == comparison.y[called].mean()


@pytest.mark.parametrize(("prevalence", "highest"), [(0.02, 0.095), (0.4, 0.95)])
def test_thresholds_suit_the_prevalence(rng, prevalence, highest):
    assert binormal(rng, prevalence, 5000).decision_curves(["regression"]).index.max() == highest


def test_a_linear_output_becomes_a_risk_in_the_same_order():
    class Linear:
        def predict(self, X):
            return X[:, 0]

    risk = Diagnosis().predict(Linear(), np.array([[-0.3], [-0.06], [0.4], [1.02], [1.07]]))
    assert (np.diff([0, *risk, 1]) > 0).all()
    assert risk[2] == 0.4
