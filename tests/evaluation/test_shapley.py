import numpy as np
import pytest
import shap

from medbp.evaluation.shapley import shap_values


def test_with_pairwise_interactions_the_values_are_shaps_exact_ones(rng):
    def model(X):
        return X[:, 0] * X[:, 1] + np.sin(X[:, 2]) - X[:, 1] * X[:, 3] ** 2

    patients, background = rng.normal(size=(4, 4)), rng.normal(size=(10, 4))
    exact = shap.KernelExplainer(model, background).shap_values(patients, l1_reg=False, silent=True)
    assert shap_values(model, patients, background, list("abcd"), 0).to_numpy() == pytest.approx(exact)


def test_a_categorys_columns_move_together_and_the_shares_add_up(rng):
    patients, background = rng.normal(size=(3, 4)), rng.normal(size=(7, 4))
    values = shap_values(lambda X: X.prod(axis=1), patients, background, list("abbc"), 0)
    assert list(values) == ["a", "b", "c"]
    assert values.sum(axis=1).to_numpy() == pytest.approx(patients.prod(axis=1) - background.prod(axis=1).mean())
