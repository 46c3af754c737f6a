"""scikit-learn's MLPRegressor on the full batch. It cannot be given a start, so it draws its own."""

import warnings
from functools import partial

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPRegressor
from workloads import SEED

warnings.simplefilter("ignore", ConvergenceWarning)  # the epoch limit is meant to be reached


def prepare(workload, X, y, **options):
    def fit():
        model = MLPRegressor(
            hidden_layer_sizes=workload.sizes[1:-1],
            activation=workload.activation,
            alpha=0,
            max_iter=workload.epochs,
            tol=0,
            n_iter_no_change=workload.epochs,
            random_state=SEED,
            **options,
        ).fit(X, y.squeeze())
        layers = zip(model.coefs_, model.intercepts_, strict=True)
        return np.concatenate([np.append(matrix.T, biases) for matrix, biases in layers])

    return fit


def sgd(workload, X, y):
    return prepare(workload, X, y, solver="sgd", batch_size=len(X), shuffle=False, learning_rate_init=0.1)


METHODS = {"traingdx": ("sgd with momentum", sgd), "lbfgs": ("lbfgs", partial(prepare, solver="lbfgs"))}
