import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.utils.estimator_checks import parametrize_with_checks
from threadpoolctl import threadpool_limits

from medbp.network import BPClassifier, BPRegressor
from medbp.network.layers import unflatten

rng = np.random.default_rng(0)
X = rng.normal(size=(300, 4))
TRUTH = X[:, 0] * X[:, 1]


@parametrize_with_checks([BPClassifier(), BPClassifier(loss="squared_error"), BPRegressor()])
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


@pytest.mark.parametrize(("loss", "outputs"), [("cross_entropy", 1), ("squared_error", 2)])
def test_defaults_learn_an_interaction(loss, outputs):
    labels = np.where(TRUTH > 0, "same", "different")
    model = BPClassifier(loss=loss, random_state=0).fit(X[:200], labels[:200])
    assert model.score(X[200:], labels[200:]) > 0.8
    assert model.outputs(X).shape == (300, outputs)
    assert model.weights_.size == 7 * 5 + outputs * 8


def test_squared_error_outputs_are_linear_and_coded_zero_one():
    labels = np.digitize(TRUTH, [-0.3, 0.3])
    model = BPClassifier(loss="squared_error", validation_fraction=0, max_epochs=20, random_state=0).fit(X, labels)
    outputs = model.outputs(X)
    assert model.history_["loss"][-1] == pytest.approx(np.mean((outputs - np.eye(3)[labels]) ** 2))
    assert outputs.min() < 0 < 1 < outputs.max()
    assert_array_equal(model.predict(X), outputs.argmax(axis=1))
    assert_array_equal(model.predict(X), model.predict_proba(X).argmax(axis=1))


def test_scaling_makes_units_irrelevant():
    targets = np.column_stack([TRUTH, X[:, 2]])
    other_inputs = X * [1e-6, 1, 50, 1e6] + 7
    plain = BPRegressor(max_epochs=5, random_state=0).fit(X, targets)
    other = BPRegressor(max_epochs=5, random_state=0).fit(other_inputs, targets * [1000, 0.01] - 3)
    assert_allclose((other.predict(other_inputs) + 3) / [1000, 0.01], plain.predict(X), atol=1e-5)
    assert_allclose(other.history_["loss"], plain.history_["loss"], rtol=1e-5)


def test_a_constant_input_is_ignored_and_a_constant_target_is_returned():
    model = BPRegressor(max_epochs=5, random_state=0).fit(np.c_[X, np.ones(300)], np.c_[TRUTH, np.full(300, 4)])
    assert_array_equal(model.predict(np.c_[X, np.ones(300)]), model.predict(np.c_[X, np.full(300, 99)]))
    assert (model.predict(np.c_[X, np.ones(300)])[:, 1] == 4).all()


def start(**options):
    return BPRegressor(max_epochs=0, validation_fraction=0, **{"random_state": 0} | options).fit(X, TRUTH)


@pytest.mark.parametrize(("activation", "steep"), [("tanh", 2), ("logistic", 4)])
def test_nguyen_widrow_start(activation, steep):
    hidden = unflatten(start(hidden=5, activation=activation).weights_, [4, 5, 1])[0]
    length = steep * 0.7 * 5 ** (1 / 4)
    assert_allclose(np.linalg.norm(hidden.weights, axis=1), length)
    assert_allclose(abs(hidden.biases), length * np.array([1, 0.5, 0, 0.5, 1]), atol=1e-12)


@pytest.mark.parametrize("method", ["uniform", "restarts", "ga_pso"])
@pytest.mark.parametrize(("given", "limit"), [(None, 1), (0.1, 0.1)])
def test_starts_fill_their_range(method, given, limit):
    assert 0.8 * limit < abs(start(start=method, start_range=given).weights_).max() <= limit


@pytest.mark.parametrize("method", ["restarts", "ga_pso"])
@pytest.mark.parametrize("budget", [1, 7, 130])
def test_a_search_spends_exactly_its_budget(method, budget):
    assert start(start=method, search_evaluations=budget).history_["evaluations"].tolist() == [budget + 1]


def test_ga_pso_finds_a_lower_start_than_restarts_and_restarts_than_one_draw():
    losses = [
        np.mean([start(start=method, random_state=seed).history_["loss"][0] for seed in range(5)])
        for method in ("ga_pso", "restarts", "uniform")
    ]
    assert losses[0] < losses[1] < losses[2]


def test_weights_depend_on_the_seed_and_not_on_threads():
    def weights(seed, threads):
        with threadpool_limits(threads):
            return BPRegressor(40, max_epochs=3, random_state=seed).fit(X, TRUTH).weights_

    assert_array_equal(weights(0, 1), weights(0, 2))
    assert not np.allclose(weights(0, 1), weights(1, 1))


def test_trainlm_fits_a_wide_table_in_little_memory():
    wide = np.random.default_rng(0).normal(size=(200, 650))
    start()  # load the kernels before counting memory
    tracemalloc.start()
    model = BPClassifier(validation_fraction=0, max_epochs=20, random_state=0).fit(wide, wide[:, 0] > 0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert model.score(wide, wide[:, 0] > 0) == 1
    assert peak < 40e6  # a matrix of weights by weights would take 167 MB


def test_trainlm_refuses_a_system_that_is_too_large_either_way():
    with pytest.raises(ValueError, match="too many for trainlm; use trainscg or lbfgs"):
        BPRegressor(1000).fit(np.tile(X, (20, 1)), np.tile(TRUTH, 20))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"learning_rate": 0.7}, "trainlm takes no learning_rate"),
        ({"trainer": "traingd", "momentum": 0.9}, "traingd takes no momentum"),
        ({"trainer": "lbfgs", "momentum": 0.0}, "lbfgs takes no momentum"),
        ({"trainer": "traingdm", "momentum": 1}, "momentum must be"),
        ({"trainer": "traingd", "learning_rate": 0}, "learning_rate must be"),
        *[({"trainer": name, "l1": 0.1}, "cannot minimise an l1") for name in ("trainlm", "trainscg", "traincgf")],
        ({"trainer": "adam"}, "trainer must be one of"),
        ({"activation": "relu"}, "activation must be one of"),
        ({"loss": "hinge"}, "loss must be one of"),
        ({"start": "zeros"}, "start must be one of"),
        ({"start_range": 0.5}, "takes no start_range"),
        ({"start": "uniform", "start_range": 0}, "start_range must be"),
        ({"start": "uniform", "search_evaluations": 9}, "takes no search_evaluations"),
        ({"start": "ga_pso", "search_evaluations": 0}, "search_evaluations must be"),
        *[({"hidden": hidden}, "hidden must be") for hidden in (0, (3, -1), 2.5, "7", None)],
        ({"max_epochs": -1}, "max_epochs must be"),
        ({"validation_fraction": 1}, "validation_fraction must be"),
        ({"l2": -1}, "l2 must be"),
        ({"goal": np.nan}, "goal must be"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(ValueError, match=message):
        BPClassifier(**options).fit(X, TRUTH > 0)
