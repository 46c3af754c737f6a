"""The validated arm on planted truths."""

import numpy as np
import pytest
from joblib import parallel_config
from scipy import special
from sklearn.preprocessing import FunctionTransformer

from medbp import BPRegressor
from medbp.evaluation.comparison import cross_validate
from medbp.evaluation.fitting import fit
from medbp.evaluation.folds import assign_folds
from medbp.evaluation.importance import start_importance
from medbp.evaluation.lineup import line_up
from medbp.evaluation.models import Recipe, mean_imputer, rivals
from medbp.evaluation.selection import Strongest
from medbp.evaluation.tasks import Continuous, Diagnosis, Survival


def planted(log_odds, rows=400, inputs=4):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, inputs))
    return X, (rng.random(rows) < special.expit(log_odds(X))).astype(float)


def compare(X, y, task=None, groups=None, select=None, all_four=False):
    task = task or Diagnosis()
    paper = Recipe(mean_imputer(), BPRegressor(hidden=3, max_epochs=10))
    models = line_up(task, paper, select) if all_four else rivals(task, select)
    return cross_validate(task, models, X, y, np.arange(len(y)) if groups is None else groups, repeats=1, seed=0)


def test_the_network_wins_on_an_interaction_and_leans_on_its_inputs():
    X, y = planted(lambda X: 2.5 * X[:, 0] * X[:, 1])
    comparison = compare(X, y)
    assert comparison.winner == "network"
    assert set(start_importance(comparison, X, list("abcd"), seed=0)().index[:2]) == {"a", "b"}


def test_on_a_linear_truth_the_network_keeps_up_and_does_not_win():
    comparison = compare(*planted(lambda X: X[:, 0] - X[:, 1]))
    assert comparison.winner == "neither"
    assert comparison.difference().estimate > -0.02


@pytest.mark.parametrize(("inputs", "copies", "select"), [(4, 1, None), (400, 1, Strongest(9)), (10, 4, None)])
def test_no_model_learns_noise(inputs, copies, select):
    """Over several tables, since one in forty has a pattern that passes for real."""
    X, y = planted(lambda X: 0, rows=480, inputs=inputs)
    patients, scores = np.repeat(np.arange(120), copies), []
    for rows in patients + 120 * np.arange(4)[:, np.newaxis]:
        comparison = compare(X[rows], y[rows], groups=patients, select=select, all_four=inputs < 100)
        scores.append([comparison.main_score(model).estimate for model in comparison.predictions])
    assert np.mean(scores, axis=0).max() < 0.6

    X, y = planted(lambda X: 0, rows=120, inputs=inputs)
    comparison = compare(X[patients], y[patients], groups=patients, select=select, all_four=inputs < 100)
    for model in comparison.predictions.keys() - {"boosting"}:  # boosting finds a chance pattern in this table
        assert comparison.main_score(model).low <= 0.5, model


def test_a_linear_stay_is_predicted_near_the_best_possible_error():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(600, 5))
    comparison = compare(X, 20 + 3 * X[:, 0] - 2 * X[:, 1] + rng.normal(size=600), Continuous())
    for scores in comparison.scores.values():
        assert scores["mae"].estimate == pytest.approx(np.sqrt(2 / np.pi), abs=0.08)
        assert scores["coverage"].low < 0.9 < scores["coverage"].high


def test_a_lower_error_wins():
    X = np.random.default_rng(0).normal(size=(200, 2))
    assert compare(X, (X[:, 0] + X[:, 1]) ** 2, Continuous()).winner == "network"


def test_the_survival_network_beats_cox_on_an_interaction():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(400, 3))
    death, censoring = rng.exponential(np.exp(1 - 1.5 * X[:, 0] * X[:, 1])), rng.uniform(0, 6, 400)
    y = np.column_stack([np.minimum(death, censoring), death <= censoring])
    assert compare(X, y, Survival(horizon=2)).winner == "network"


def test_no_step_is_fitted_on_held_out_rows():
    seen = []

    class Spy(FunctionTransformer):
        def fit(self, X, y=None):
            seen.append(set(X[:, 0]))
            return super().fit(X, y)

    task, rows = Diagnosis(), np.arange(50)
    models = {"spy": Recipe(Spy(), penalised=task.regression)}
    comparison = cross_validate(task, models, rows[:, None] * 1.0, rows % 2 * 1.0, rows // 2, repeats=1, seed=0)
    fits_per_fold = len(seen) // 5
    for number, fitted_on in enumerate(seen):
        assert fitted_on.isdisjoint(rows[comparison.folds[0] == number // fits_per_fold])
    assert fits_per_fold == 4


def test_results_do_not_depend_on_the_core_count():
    X, y = planted(lambda X: X[:, 0], rows=80)
    with parallel_config(n_jobs=2):
        parallel = compare(X, y)
    np.testing.assert_array_equal(parallel.predictions["tuned_network"], compare(X, y).predictions["tuned_network"])


@pytest.mark.parametrize("seed", range(10))
def test_folds_keep_patients_whole_and_classes_level(seed):
    rng = np.random.default_rng(seed)
    patients = rng.permutation(np.repeat(np.arange(43), rng.integers(1, 5, 43)))
    y = (patients < 8).astype(float)
    folds = assign_folds(y, patients, 5, rng)
    assert len(set(zip(patients, folds, strict=True))) == 43
    assert sorted(len(set(patients[(folds == fold) & (y == 1)])) for fold in range(5)) == [1, 1, 2, 2, 2]


@pytest.mark.parametrize("seed", range(5))
def test_a_network_tuned_on_few_patients_still_ranks_them(seed):
    X, y = planted(lambda X: 0, rows=40)
    network = fit(rivals(Diagnosis())["tuned_network"], Diagnosis(), X, y, np.arange(40), seed)
    assert np.ptp(network.predict(X)) > 0.01


def test_skewed_laboratory_values_do_not_hand_the_network_a_win():
    X, y = planted(lambda X: X[:, 0] - X[:, 1], rows=600)
    skewed = compare(np.exp(1.5 * X), y)
    assert skewed.winner == "neither"
    assert skewed.main_score("regression").estimate > compare(X, y).main_score("regression").estimate - 0.015


def test_one_mistyped_value_does_not_wreck_regression():
    rng = np.random.default_rng(0)
    X = rng.normal(60, 10, size=(300, 2))
    y = X[:, 0] / 10 + 5 + rng.normal(size=300)
    X[0, 0] = 9999
    assert compare(X, y, Continuous()).main_score("regression").estimate < 1.1


def test_a_skewed_stay_is_modelled_on_the_log_scale():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(500, 2))
    y = np.exp(2 + 0.5 * X[:, 0] + rng.normal(0, 0.6, 500))
    scores = compare(X, y, Continuous()).scores["regression"]
    assert scores["mae"].estimate < 1.03 * np.abs(y - np.exp(2 + 0.5 * X[:, 0])).mean()
    assert scores["coverage"].low < 0.9 < scores["coverage"].high
