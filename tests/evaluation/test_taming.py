import numpy as np

from medbp.evaluation.taming import Tamer


def test_only_the_wild_value_is_clipped():
    X = np.random.default_rng(0).normal(60, 10, (200, 1))
    X[0] = 6000
    tamed = Tamer().fit_transform(X)
    assert 100 < tamed[0, 0] < 250
    np.testing.assert_array_equal(tamed[1:, 0], X[1:, 0])


def test_the_stored_limits_do_not_give_a_patients_value_away():
    X = np.random.default_rng(0).lognormal(3, 1, (200, 1))
    assert Tamer().fit(X).measurements_ == Tamer().fit(X + 0.001).measurements_
