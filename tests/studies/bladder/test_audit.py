import numpy as np
import pytest

from medbp.papers import load_paper
from medbp.papers.verdicts import audit


def test_the_mean_miss_of_a_small_test():
    right = np.random.default_rng(0).binomial(9, 7 / 9, 100_000)
    expected = np.abs(right - 7).mean() / 9
    assert audit(load_paper("bladder"))["mean_miss"]["specificity"] == pytest.approx(expected, abs=0.001)
