"""Optimistix's solvers, each compiled whole.

Its limit counts trials, not updates, so an untimed run first finds how many trials the epochs take.
"""

from functools import partial

import equinox
import jax
import lineax
import optimistix
from with_jax import compiled, errors, loss


def count_trials(solver, objective, start, data, epochs):
    """Trials up to the last of `epochs` accepted updates, or up to the last update before it stalls."""
    arguments = {"fn": lambda *point: (objective(*point), None), "args": data, "options": {}, "tags": frozenset()}
    state = solver.init(y=start, f_struct=jax.eval_shape(objective, start, data), aux_struct=None, **arguments)
    step = equinox.filter_jit(solver.step)
    weights, accepted = start, []
    for trial in range(1, 20 * epochs):
        previous = weights
        weights, state, _ = step(y=weights, state=state, **arguments)
        if (weights != previous).any():
            accepted.append(trial)
        if len(accepted) == epochs:
            break
    return accepted[-1]


def prepare(solve, function, solver, workload, X, y):
    def objective(weights, data):
        return function(workload, weights, *data)

    trials = count_trials(solver, objective, *jax.device_put((workload.start(), (X, y))), workload.epochs)

    def train(_, start, X, y):
        return solve(objective, solver, start, (X, y), max_steps=trials, throw=False).value

    return compiled(train, workload, X, y)


def method(solve, function, solver):
    return type(solver).__name__, partial(prepare, solve, function, solver)


CHOLESKY = lineax.Normal(lineax.Cholesky())  # quicker here than the default, QR
METHODS = {
    "trainlm": method(optimistix.least_squares, errors, optimistix.LevenbergMarquardt(0, 0, linear_solver=CHOLESKY)),
    "trainscg": method(optimistix.minimise, loss, optimistix.NonlinearCG(0, 0)),
    "lbfgs": method(optimistix.minimise, loss, optimistix.LBFGS(0, 0)),
}
