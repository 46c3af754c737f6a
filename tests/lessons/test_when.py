import numpy as np
import pytest

from medbp.evaluation.tasks import Diagnosis, Survival
from medbp.lessons import truths
from medbp.lessons.when.contest import Contest

CONTESTS = [Contest(Diagnosis(), truths.diagnosis), Contest(Survival(truths.HORIZON), truths.survival)]


@pytest.mark.parametrize("contest", CONTESTS, ids=["diagnosis", "survival"])
@pytest.mark.parametrize("shape", ["curved", "interaction"])
def test_the_network_beats_straight_lines_on_both_shapes_and_splines_on_the_interaction_alone(contest, shape):
    scores = contest.trial(shape, 1000, np.random.default_rng(0))
    assert scores["lead_over_straight"] > 0.03
    assert scores["lead"] > 0.03 if shape == "interaction" else scores["lead"] < 0.005
    assert scores["told"] == pytest.approx(scores["best"], abs=0.02)
    assert scores["best"] > scores["tuned_network"]


def test_a_size_keeps_its_result_when_another_is_added():
    alone, among = (CONTESTS[1].run(samples, seed=0)["linear"].by_size for samples in ({60: 2}, {40: 1, 60: 2}))
    assert alone.loc[60].tolist() == among.loc[60].tolist()
    assert alone.loc[60, "regression"].low < alone.loc[60, "regression"].high
