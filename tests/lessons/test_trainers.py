import numpy as np
import pytest

from medbp import BPClassifier
from medbp.lessons import truths
from medbp.lessons.trainers.race import Race, Runs
from medbp.lessons.trainers.worked_step import package_step
from medbp.network.layers import Layer
from medbp.network.training import TRAINERS

RNG = np.random.default_rng(0)
RACE = Race(truths.diagnosis("curved", 200, RNG), truths.diagnosis("curved", 200, RNG), hidden=3, passes=30)


def test_a_step_that_can_be_done_in_the_head():
    # h = tanh(0) = 0 and p = 1/2, so the output's delta is -1/2 and the hidden unit's is -1/2 * 3.
    layers = [Layer(np.zeros((1, 1)), np.zeros(1)), Layer(np.array([[3.0]]), np.zeros(1))]
    step = package_step(layers, np.array([2.0]), 1, learning_rate=0.1)
    assert step.loss == pytest.approx(np.log(2))
    assert step.gradient == pytest.approx([-3, -1.5, 0, -0.5])
    assert step.nudged == pytest.approx(step.gradient, abs=1e-7)
    assert step.new_weights == pytest.approx([0.3, 0.15, 3, 0.05])


def test_every_trainer_leaves_from_the_same_start_and_descends():
    losses = np.array([RACE.run(trainer, starts=1, seed=0).losses[0] for trainer in TRAINERS])
    assert np.ptp(losses[:, 0]) == 0
    assert (losses[:, -1] < losses[:, 0]).all()


@pytest.mark.parametrize(("trainer", "epochs"), [("traingd", 29), ("trainscg", 14)])
def test_the_clock_counts_passes_and_not_epochs(trainer, epochs):
    # The start takes one pass. Descent then takes one an epoch, and scaled conjugate gradients two.
    assert len(np.unique(RACE.run(trainer, starts=1, seed=0).losses)) == pytest.approx(epochs + 1, abs=1)


def test_the_race_follows_the_estimator():
    seed = int(np.random.SeedSequence(0).generate_state(1)[0])
    network = BPClassifier(3, trainer="traingdx", max_epochs=29, validation_fraction=0, scale=False, random_state=seed)
    history = network.fit(RACE.patients.X, RACE.patients.y).history_
    assert RACE.run("traingdx", starts=1, seed=0).losses[0] == pytest.approx(history["loss"])


def test_passes_to_a_loss():
    runs = Runs(np.array([[3.0, 2, 1], [3, 3, 3]]), np.zeros(2), np.zeros(2))
    assert runs.passes_to(2).tolist() == [2, np.inf]
