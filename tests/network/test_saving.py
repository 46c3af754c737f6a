import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from medbp.network import BPClassifier, BPRegressor, BPSurvival, from_dict

rng = np.random.default_rng(0)
X = pd.DataFrame(rng.normal(50, 10, (120, 3)), columns=["年龄", "b", "c"])
SAVED = {
    "estimator": "BPClassifier",
    "input_names": None,
    "activation": "tanh",
    "layers": [{"weights": [[1.0, -2.0]], "biases": [0.5]}, {"weights": [[3.0]], "biases": [-1.0]}],
    "loss": "cross_entropy",
    "classes": ["no", "yes"],
}
SURVIVAL = {"estimator": "BPSurvival", "horizon": 2, "interval_starts": [0]}


@pytest.mark.parametrize(
    ("model", "y", "method"),
    [
        (BPClassifier(), X["b"] > 50, "predict_proba"),
        (BPClassifier((3, 2), loss="squared_error"), rng.choice(["x", "y", "z"], 120), "predict_proba"),
        (BPRegressor(activation="logistic"), X["b"], "outputs"),
        (BPRegressor(scale=False), X[["b", "c"]], "outputs"),
        (BPSurvival(), np.column_stack([X["b"], X["c"] > 45]), "predict_restricted_mean"),
    ],
)
def test_round_trip_through_json(model, y, method):
    saved = model.set_params(max_epochs=5, random_state=0).fit(X, y).to_dict()
    loaded = from_dict(json.loads(json.dumps(saved, allow_nan=False)))
    assert_array_equal(loaded.predict(X), model.predict(X), strict=True)
    assert_array_equal(getattr(loaded, method)(X), getattr(model, method)(X))
    assert loaded.to_dict() == saved
    with pytest.raises(ValueError, match="feature names"):
        loaded.predict(X[["b", "c", "年龄"]])


def test_the_format_stays_readable():
    output = 3 * np.tanh(2 - 2 * 1 + 0.5) - 1
    assert_allclose(from_dict(SAVED).predict_proba([[2, 1]])[:, 1], 1 / (1 + np.exp(-output)))
    assert_allclose(from_dict(SAVED | {"estimator": "BPRegressor", "flat_target": True}).predict([[2, 1]]), output)
    assert_allclose(from_dict(SAVED | SURVIVAL).predict_risk([[2, 1]]), 1 - np.exp(-2 * np.exp(output)))


@pytest.mark.parametrize(
    "damage",
    [
        {"estimator": "Forest"},
        {"estimator": "BPRegressor"},
        {"activation": "relu"},
        {"loss": "squared_error"},
        {"classes": ["a", "b", "c"]},
        {"classes": "no"},
        {"input_names": ["one"]},
        {"layers": []},
        {"layers": None},
        {"layers": [SAVED["layers"][0]] * 2},
        *[
            {"layers": [{"weights": weights, "biases": biases}]}
            for weights, biases in [
                ([[1, 2]], [0, 0]),
                ([[1, 2]], 0),
                ([1, 2], [0]),
                ([[]], [0]),
                ([[1, 2], [3]], [0, 0]),
                ([[1, None]], [0]),
                ([[1, "x"]], [0]),
            ]
        ],
        SURVIVAL | {"interval_starts": [0, 1]},
        SURVIVAL | {"interval_starts": [1]},
        SURVIVAL | {"horizon": None},
    ],
)
def test_a_damaged_file_is_refused(damage):
    with pytest.raises(ValueError, match="The saved network"):
        from_dict(SAVED | damage)


def test_a_wrong_column_count_is_refused():
    with pytest.raises(ValueError, match="expecting 2 features"):
        from_dict(SAVED).predict([[1]])
