import numpy as np
import pytest

from medbp.network import BPClassifier, BPRegressor
from medbp.network.architecture import Architecture
from medbp.network.base import hold_out
from medbp.network.losses import SQUARED_ERROR
from medbp.network.objective import Objective
from medbp.network.training import TRAINERS, train

pytestmark = pytest.mark.filterwarnings("error")
every_trainer = pytest.mark.parametrize("trainer", TRAINERS)
rng = np.random.default_rng(0)
X = rng.normal(size=(80, 3))
Y = np.column_stack([X[:, 0] * X[:, 1], X[:, 2]]) + rng.normal(0, 0.5, (80, 2))


def fit(**options):
    return BPRegressor(**{"validation_fraction": 0, "scale": False, "random_state": 0} | options).fit(X, Y)


@every_trainer
@pytest.mark.parametrize("epochs", [0, 4])
def test_epoch_limit_and_history(trainer, epochs):
    model = fit(trainer=trainer, max_epochs=epochs)
    assert (model.stop_reason_, model.n_epochs_) == ("max_epochs", epochs)
    assert {name: len(values) for name, values in model.history_.items()} == dict.fromkeys(
        ["loss", "evaluations"], epochs + 1
    )
    assert model.history_["loss"][-1] == pytest.approx(np.mean((model.predict(X) - Y) ** 2))
    assert model.history_["evaluations"][0] == 1
    assert (np.diff(model.history_["evaluations"]) > 0).all()


@every_trainer
def test_stops_at_the_first_epoch_that_meets_the_goal(trainer):
    model = fit(trainer=trainer, goal=0.9)
    assert model.stop_reason_ == "goal"
    assert model.history_["loss"][-1] <= 0.9 < model.history_["loss"][:-1].min()


def test_a_flat_gradient_stops():
    assert fit(hidden=()).stop_reason_ == "min_gradient"


@every_trainer
def test_six_validation_failures_stop_and_the_best_weights_are_kept(trainer):
    architecture = Architecture([3, 8, 2], "tanh", SQUARED_ERROR)
    objective, validation = Objective(architecture, X[:20], Y[:20]), Objective(architecture, X[20:], Y[20:])
    start = np.random.default_rng(0).uniform(-1, 1, 50)
    result = train(TRAINERS[trainer], objective, start, max_epochs=20_000, validation=validation)
    losses = result.history["validation_loss"]
    assert result.stop_reason == "validation"
    assert (losses[losses.argmin() :] > losses.min()).sum() == 6
    assert validation.value(result.weights) == losses.min()


def test_max_failures_sets_how_long_training_waits():
    model = BPRegressor(trainer="traingdx", max_failures=20, random_state=0).fit(X, Y)
    losses = model.history_["validation_loss"]
    assert (losses[losses.argmin() :] > losses.min()).sum() == 20


def test_validation_rows_are_not_trained_on():
    model = BPRegressor(validation_fraction=0.25, scale=False, random_state=0).fit(X, Y)
    best = model.history_["validation_loss"].argmin()
    both = 0.75 * model.history_["loss"][best] + 0.25 * model.history_["validation_loss"][best]
    assert both == pytest.approx(np.mean((model.predict(X) - Y) ** 2))


def test_each_class_gives_its_share_of_validation_rows():
    classes = np.repeat([0, 1, 2], [100, 20, 1])
    assert np.bincount(classes[hold_out(classes, 0.15, rng)], minlength=3).tolist() == [15, 3, 0]


def test_a_table_too_small_to_split_is_all_trained_on():
    model = BPClassifier(random_state=0).fit(X[:4], [0, 1, 0, 1])
    assert "validation_loss" not in model.history_
    assert model.predict(X[:4]).tolist() == [0, 1, 0, 1]


@pytest.mark.parametrize("trainer", ["traingd", "traingdm"])
@pytest.mark.parametrize("rate", [20.0, 1e300])
def test_divergence_ends_quietly_with_the_best_weights(trainer, rate):
    model = fit(trainer=trainer, learning_rate=rate)
    assert model.stop_reason_ == "diverged"
    assert np.isfinite(model.history_["loss"]).all()
    assert np.mean((model.predict(X) - Y) ** 2) == pytest.approx(model.history_["loss"].min())


@every_trainer
@pytest.mark.parametrize("size", [1e-200, 1e6, 1e70, 1e200])
def test_extreme_unscaled_data_end_quietly(trainer, size):
    model = BPRegressor(trainer=trainer, scale=False, start="uniform", random_state=0).fit(size * X, size * Y)
    assert np.isfinite(model.weights_).all()


@pytest.mark.parametrize("trainer", ["traingdx", "traincgf", "trainscg", "trainlm", "lbfgs"])
def test_a_perfect_fit_ends_quietly(trainer):
    model = BPClassifier(trainer=trainer, validation_fraction=0, random_state=0).fit(X, X[:, 0] > 0)
    assert model.score(X, X[:, 0] > 0) == 1
