"""Limits, logarithms, gaps and bends."""

import numpy as np
import pytest
from scipy.interpolate import CubicSpline

from medbp.evaluation.bends import Bend
from medbp.evaluation.preparation import Preparation

ROWS = np.arange(200)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def unscaled(X, groups=ROWS):
    preparation = Preparation.fit(X, groups)
    return preparation.transform(X) * preparation.scale + preparation.centre


def test_only_the_wild_value_is_clipped(rng):
    X = rng.normal(60, 10, (200, 1))
    X[0] = 6000
    assert 100 < unscaled(X)[0, 0] < 250
    assert unscaled(X)[1:, 0] == pytest.approx(X[1:, 0])


def test_a_mistyped_value_does_not_become_the_fill(rng):
    X = rng.normal(80, 15, (200, 1))
    X[0], X[-40:] = 81234567, np.nan
    assert unscaled(X)[-1, 0] == pytest.approx(80, abs=4)


def test_a_gap_takes_the_mean_of_the_logarithms_and_is_marked(rng):
    X = rng.lognormal(1, 1.5, (200, 1))
    X[-60:] = np.nan
    _, logarithm, gap = unscaled(X).T
    assert logarithm[-1] == pytest.approx(logarithm[:-60].mean())
    assert gap == pytest.approx((ROWS >= 140) * 1.0)


def test_the_stored_limits_and_knots_do_not_give_a_patients_value_away(rng):
    X = rng.lognormal(3, 1, (200, 1))
    one, other = (Preparation.fit(X + nudge, ROWS, bends=True) for nudge in (0, 0.001))
    assert (one.limits, one.bends[0].knots) == (other.limits, other.bends[0].knots)


@pytest.mark.parametrize(("patients", "groups"), [(4, ROWS), (12, ROWS // 3)])
def test_an_input_that_under_five_patients_have_is_not_stored_and_has_no_effect(patients, groups):
    X = np.column_stack([np.where(patients > ROWS, 123.456 + ROWS, np.nan), patients > ROWS])
    preparation = Preparation.fit(X, groups, bends=True)
    assert not preparation.transform(X).any()
    assert not any(preparation.centre)


def residual(bend, values, curve):
    design = np.column_stack([np.ones(len(values)), values, bend.transform(values)])
    return np.abs(design @ np.linalg.lstsq(design, curve)[0] - curve).max()


def test_a_measurement_can_follow_any_natural_spline_through_its_knots(rng):
    bend = Bend.fit(0, rng.normal(size=200), ROWS)
    inside = np.linspace(bend.knots[0], bend.knots[-1])
    spline = CubicSpline(bend.knots, rng.normal(size=len(bend.knots)), bc_type="natural")
    assert residual(bend, inside, spline(inside)) < 1e-9
    assert np.diff(bend.transform(np.array([5.0, 6, 7])), 2, axis=0) == pytest.approx(0, abs=1e-9)


def test_a_short_code_gets_an_effect_for_each_level(rng):
    grade = rng.integers(1, 6, 200).astype(float)
    assert residual(Bend.fit(0, grade, ROWS), grade, rng.normal(size=6)[grade.astype(int)]) < 1e-9
