import numpy as np
import pytest
from pooling import pool, survive_holm
from scipy import stats
from statsmodels.stats.meta_analysis import combine_effects

from medbp.metrics.intervals import Interval

Z = stats.norm.ppf(0.975)


def intervals(values, errors):
    return [Interval(value, value - Z * error, value + Z * error) for value, error in zip(values, errors, strict=True)]


@pytest.mark.parametrize("count", [6, 44])
def test_pooling_agrees_with_statsmodels(rng, count):
    errors = rng.uniform(0.2, 1, count)
    values = rng.normal(1, np.hypot(errors, 2))
    ours, theirs = pool(intervals(values, errors)), combine_effects(values, errors**2, method_re="pm", use_t=True)
    assert ours.between**2 == pytest.approx(theirs.tau2, rel=1e-4)
    assert ours.mean.estimate == pytest.approx(theirs.mean_effect_re, rel=1e-4)
    assert [ours.mean.low, ours.mean.high] == pytest.approx(theirs.conf_int(use_t=True)[3], rel=1e-4)


def test_cohorts_that_agree_do_not_narrow_the_interval():
    pooled = pool(intervals([0.01] * 4, [0.02] * 4))
    assert pooled.between == 0
    assert pooled.mean.high == pytest.approx(0.01 + 3.182446 * 0.01)  # Student's t, on three degrees of freedom
    assert pooled.prediction.high == pytest.approx(0.01 + 4.302653 * 0.01)  # and on two


def test_the_prediction_interval_holds_95_percent_of_true_differences(rng):
    truth, held = stats.norm(0.005, 0.01), []
    for errors in rng.uniform(0.001, 0.015, (100, 44)):
        prediction = pool(intervals(rng.normal(truth.rvs(44, rng), errors), errors)).prediction
        held.append(truth.cdf(prediction.high) - truth.cdf(prediction.low))
    assert np.mean(held) == pytest.approx(0.95, abs=0.02)


def test_two_models_that_are_the_same_count_for_nothing():
    others, same = intervals([0.01, 0.02, 0.09], [0.02, 0.01, 0.02]), Interval(0, 0, 0)
    assert pool([same, *others]) == pool(others)
    assert survive_holm([same, *others]) == [False, False, False, True]


def test_the_most_precise_cohort_has_the_largest_share():
    assert pool(intervals([0.01] * 3, [0.01, 0.02, 0.02])).largest_share == pytest.approx(4 / 6)


def test_holm_steps_down_on_both_sides():
    p_values = np.array([0.04, 0.012, 0.016, 0.03])  # against 0.05 over 1, 4, 3 and 2
    values = stats.norm.isf(p_values / 2) * [1, 1, -1, 1]
    assert survive_holm(intervals(values, np.ones(4))) == [False, True, True, False]
