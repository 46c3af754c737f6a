from dataclasses import astuple

import numpy as np
import pytest
from statsmodels.stats.proportion import proportion_confint

from medbp.metrics.estimate import Estimate, mean
from medbp.metrics.intervals import Interval, combine, exact
from medbp.metrics.risk_metrics import Events, auc


def test_exact_intervals_match_r():
    assert astuple(exact(7, 9)) == pytest.approx((7 / 9, 0.39991, 0.97186), abs=1e-5)
    assert astuple(exact(15, 15)) == pytest.approx((1, 0.78198, 1), abs=1e-5)


def test_a_share_of_independent_rows_gets_wilsons_interval():
    interval = combine([mean(np.arange(1000) < 300)], np.arange(1000), "share")
    assert (interval.low, interval.high) == pytest.approx(proportion_confint(300, 1000, method="wilson"), abs=1e-4)


@pytest.mark.parametrize("scale", ["real", "positive", "share"])
def test_copies_of_a_patient_add_no_precision(scale):
    values, patients = np.random.default_rng(0).random(60), np.arange(60)
    copied = combine([mean(np.repeat(values, 4))], np.repeat(patients, 4), scale)
    assert astuple(copied) == pytest.approx(astuple(combine([mean(values)], patients, scale)))


def test_a_perfect_score_on_eight_controls_stays_uncertain():
    y, patients = np.repeat([0.0, 1], [8, 40]), np.arange(48)
    perfect = auc(Events.observed(y), y, np.zeros(48))
    assert combine([mean(y == 0, y == 0)], patients, "share").low == pytest.approx(exact(8, 8).low)
    assert combine([perfect], patients, "rank").low < 0.85
    assert combine([perfect - perfect], patients, "rank difference").high > 0.1


def test_formatting():
    assert f"{Interval(-0.0001, -0.012, 0.01):+.3f}" == "−0.0001 (−0.012 to +0.010)"
    assert f"{Interval(0.0, -1e-12, 0.00004):+.3f}" == "0.000 (0.000 to +0.00004)"
    assert f"{exact(0, 0):.1%}" == "not estimable"


def test_the_spread_between_fits_adds_to_the_variance():
    influence = np.tile([0.001, -0.001], 500)
    repeats = [Estimate(value, influence) for value in (0.9, 1.0, 1.1)]
    interval = combine(repeats, np.arange(1000), "real", inflation=2, fits=5)
    assert interval.high - 1 == pytest.approx(1.9623 * np.sqrt(2 * 0.001 * 1000 / 999 + 5 * 0.01), rel=1e-4)
