"""The search for a penalty, on losses whose least is known."""

import math

import pytest

from medbp.evaluation.fitting import search_penalties


def tried(loss_at):
    penalties = []
    search_penalties(lambda penalty: penalties.append(penalty) or loss_at(penalty))
    return penalties


@pytest.mark.parametrize("ideal", [0.05, 0.6, 2, 5, 20, 150])
def test_the_search_comes_closer_than_the_grid_and_stops_once_it_overfits(ideal):
    penalties = tried(lambda penalty: 1 + math.log(penalty / ideal) ** 2)
    assert min(abs(math.log(penalty / ideal)) for penalty in penalties) < math.log(1.25)
    assert min(penalties) > ideal / 10


def test_the_search_stays_clear_of_unusable_penalties():
    assert tried(lambda penalty: None if penalty > 10 else 1 / penalty)[-3:] == [10, 3, 5.5]
