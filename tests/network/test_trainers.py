"""Each trainer follows its documented algorithm, shown on problems that can be worked by hand."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import Lasso, LogisticRegression, Ridge

from medbp.network import BPClassifier, BPRegressor
from medbp.network.architecture import Architecture
from medbp.network.losses import SQUARED_ERROR
from medbp.network.objective import Objective
from medbp.network.training import TRAINERS, train

pytestmark = pytest.mark.filterwarnings("error")
PLAIN = {"validation_fraction": 0, "scale": False, "random_state": 0}


def bowl(x=1.0):
    """A line through (-x, 0) and (x, 0): the loss is x² w² + b², and its gradient (2 x² w, 2 b)."""
    return Objective(Architecture([1, 1], "tanh", SQUARED_ERROR), np.array([[-x], [x]]), np.zeros((2, 1)))


def path(trainer, objective, epochs, start=(1.0, 1.0), **options):
    return np.array(
        [
            train(TRAINERS[trainer], objective, np.array(start), max_epochs=epoch, **options).weights
            for epoch in range(1, epochs + 1)
        ]
    )


@pytest.mark.parametrize(
    ("trainer", "options", "expected"),
    [
        ("traingd", {}, [0.98, 0.98**2]),
        # Steps: -0.01 × 0.1 × 2, then 0.9 × -0.002 - 0.001 × 2 × 0.998.
        ("traingdm", {}, [0.998, 0.994204]),
        # The loss fell, so the second step's rate is 0.0105.
        ("traingdx", {}, [0.998, 0.998 - 0.0018 - 0.00105 * 2 * 0.998]),
        # A step to -1.5 is undone; the next has rate 1.75 and no momentum; the third, 1.8375 and momentum.
        ("traingdx", {"learning_rate": 2.5, "momentum": 0.5}, [1, -0.75, -0.75 - 0.875 + 1.8375 * 0.75]),
        # A step to -1.01 raises the loss by 2%: it is kept, and so is the rate.
        ("traingdx", {"learning_rate": 1.005, "momentum": 0.0}, [-1.01, 1.01**2]),
        # J'J is 2, so each epoch multiplies by mu / (2 + mu), and mu falls from 0.001 to 0.0001.
        ("trainlm", {}, [0.001 / 2.001, 0.001 / 2.001 * 0.0001 / 2.0001]),
    ],
)
def test_first_steps(trainer, options, expected):
    assert_allclose(path(trainer, bowl(), len(expected), **options)[:, 0], expected, rtol=1e-10)


@pytest.mark.parametrize("trainer", ["traincgf", "trainscg"])
def test_conjugate_gradients_solve_two_dimensions_in_two_epochs(trainer):
    # The gradient is (8, 2) and the curvatures are 8 and 2, so the exact first step is 68/520 of it.
    assert_allclose(path(trainer, bowl(2.0), 2), [[1 - 8 * 68 / 520, 1 - 2 * 68 / 520], [0, 0]], atol=1e-5)


def test_trainscg_damps_its_first_step_by_lambda():
    assert_allclose(path("trainscg", bowl(), 1), [[5e-7 / (2 + 5e-7)] * 2], rtol=1e-3)


def curved_problem():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(40, 2))
    return Objective(Architecture([2, 3, 1], "tanh", SQUARED_ERROR), X, np.sin(2 * X[:, :1])), rng.normal(size=13)


def test_traincgf_takes_wolfe_steps_along_fletcher_reeves_directions():
    objective, start = curved_problem()
    point = objective.at(start)
    direction = -point.gradient
    for new in map(objective.at, path("traincgf", objective, 5, start)):
        step = new.weights - point.weights
        assert_allclose(step / np.linalg.norm(step), direction / np.linalg.norm(direction), atol=1e-9)
        assert new.loss <= point.loss + 0.001 * step @ point.gradient
        assert abs(step @ new.gradient) <= 0.1 * abs(step @ point.gradient)
        direction = -new.gradient + (new.gradient @ new.gradient) / (point.gradient @ point.gradient) * direction
        point = new


@pytest.mark.parametrize("trainer", ["traincgf", "trainscg", "trainlm", "lbfgs"])
def test_the_loss_never_rises(trainer):
    losses = train(TRAINERS[trainer], *curved_problem(), max_epochs=150).history["loss"]
    assert (np.diff(losses) <= 0).all()
    assert losses[-1] < losses[0] / 50


def test_trainlm_reaches_the_certified_values_of_nist_rat42():
    """b1 / (1 + exp(b2 - b3 x)) is a 1-1-1 logistic network once its output bias is held at 0."""

    class WithoutOutputBias(Architecture):
        def penalised(self):
            return np.ones(3)

        def expand(self, weights):
            return np.append(weights, 0.0)

        def contract(self, derivatives):
            return derivatives[:3]

    x = np.array([[9, 14, 21, 28, 42, 57, 63, 70, 79]]).T
    y = np.array([[8.93, 10.80, 18.59, 22.33, 39.35, 56.11, 61.73, 64.62, 67.08]]).T
    objective = Objective(WithoutOutputBias([1, 1, 1], "logistic", SQUARED_ERROR), x, y)
    result = train(TRAINERS["trainlm"], objective, np.array([0.1, -1.0, 100.0]), max_epochs=1000)
    assert_allclose(result.weights, [0.067359200066, -2.6180768402, 72.462237576], rtol=1e-7)
    assert 9 * result.history["loss"][-1] == pytest.approx(8.0565229338, rel=1e-10)


def test_trainlm_stops_at_the_cap_on_mu():
    unreachable = replace(TRAINERS["trainlm"], min_gradient=0.0)
    objective = Objective(Architecture([1, 1], "tanh", SQUARED_ERROR), np.eye(3)[:, :1], np.eye(3)[:, 1:2])
    assert train(unreachable, objective, np.ones(2), max_epochs=1000).stop_reason == "max_mu"


@pytest.fixture
def linear():
    rng = np.random.default_rng(1)
    X = rng.normal(size=(200, 5))
    return X, X @ [2, -1, 0.5, 0, 0] + 3 + rng.normal(size=200)


@pytest.mark.parametrize("trainer", TRAINERS)
def test_l2_without_hidden_units_is_ridge_regression(trainer, linear):
    ridge = Ridge(alpha=200 * 0.1).fit(*linear)
    model = BPRegressor((), trainer=trainer, l2=0.1, **PLAIN).fit(*linear)
    assert_allclose(model.weights_, [*ridge.coef_, ridge.intercept_], atol=1e-3)


@pytest.mark.parametrize("trainer", ["traingd", "traingdm", "traingdx", "lbfgs"])
def test_l1_without_hidden_units_is_the_lasso(trainer, linear):
    lasso = Lasso(alpha=0.5 / 2).fit(*linear)
    model = BPRegressor((), trainer=trainer, l1=0.5, **PLAIN).fit(*linear)
    assert_allclose(model.weights_, [*lasso.coef_, lasso.intercept_], atol=1e-3)
    assert model.weights_[3:5].tolist() == [0, 0]


@pytest.mark.parametrize("cuts", [[3], [2, 4]])
def test_cross_entropy_without_hidden_units_is_logistic_regression(cuts, linear):
    X, y = linear[0], np.digitize(linear[1], cuts)
    reference = LogisticRegression(tol=1e-10).fit(X, y)
    model = BPClassifier((), l2=1 / (2 * len(X)), **PLAIN).fit(X, y)  # scikit-learn's default penalty
    assert_allclose(model.predict_proba(X), reference.predict_proba(X), atol=1e-5)
