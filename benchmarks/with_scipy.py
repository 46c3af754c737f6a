"""SciPy's optimisers, given analytic derivatives in NumPy."""

from contextlib import suppress
from functools import partial

import numpy as np
from scipy.optimize import least_squares, minimize
from scipy.special import expit


def forward(workload, layers, X):
    units = [X]
    for matrix, biases in layers[:-1]:
        units.append((np.tanh if workload.activation == "tanh" else expit)(units[-1] @ matrix.T + biases))
    return units, units[-1] @ layers[-1][0].T + layers[-1][1]


def backward(workload, layers, units, delta):
    """Each layer's deltas and inputs, from the top."""
    for depth in reversed(range(len(layers))):
        below = units[depth]
        yield delta, below
        if depth:
            slope = 1 - below**2 if workload.activation == "tanh" else below * (1 - below)
            delta = delta @ layers[depth][0] * slope


def marquardt(workload, X, y):
    def residuals(weights):
        return (forward(workload, workload.layers(weights), X)[1] - y).T.ravel()

    def jacobian(weights):
        layers, outputs = workload.layers(weights), y.shape[1]
        seeds = np.broadcast_to(np.eye(outputs)[:, None], (outputs, *y.shape))
        parts = []
        for delta, below in backward(workload, layers, forward(workload, layers, X)[0], seeds):
            parts += [delta.reshape(y.size, -1), (delta[..., None] * below[:, None]).reshape(y.size, -1)]
        return np.hstack(parts[::-1])

    start = workload.start()
    method = "lm" if y.size >= start.size else "trf"  # MINPACK needs as many residuals as weights

    def fit():
        # There is no limit on updates, but each one asks for a Jacobian.
        visited = []

        def counted(weights):
            if not visited or (weights != visited[-1]).any():
                visited.append(weights.copy())
            if len(visited) > workload.epochs:
                raise StopIteration
            return jacobian(weights)

        with suppress(StopIteration):
            least_squares(residuals, start, counted, method=method, x_scale=1.0, ftol=1e-15, xtol=1e-15, gtol=1e-15)
        return visited[-1]

    return fit


def descend(workload, X, y, method, **options):
    def loss_and_gradient(weights):
        layers = workload.layers(weights)
        units, outputs = forward(workload, layers, X)
        errors, parts = outputs - y, []
        for delta, below in backward(workload, layers, units, errors * (2 / y.size)):
            parts += [delta.sum(axis=0), (delta.T @ below).ravel()]
        return np.vdot(errors, errors) / y.size, np.concatenate(parts[::-1])

    start, options = workload.start(), {"maxiter": workload.epochs, "gtol": 0, **options}
    return lambda: minimize(loss_and_gradient, start, jac=True, method=method, options=options).x


METHODS = {
    "trainlm": ("least_squares", marquardt),
    "trainscg": ("CG", partial(descend, method="CG")),
    "lbfgs": ("L-BFGS-B", partial(descend, method="L-BFGS-B", ftol=0)),
}
