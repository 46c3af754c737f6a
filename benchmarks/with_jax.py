"""The same algorithms as medbp's, written by hand in JAX, with each whole fit compiled as one loop."""

from functools import partial

import jax
import jax.numpy as jnp
from jax import lax
from jax.scipy.linalg import cho_factor, cho_solve

jax.config.update("jax_enable_x64", True)


def errors(workload, weights, X, y):
    *hidden, (matrix, biases) = workload.layers(weights)
    for hidden_matrix, hidden_biases in hidden:
        X = (jnp.tanh if workload.activation == "tanh" else jax.nn.sigmoid)(X @ hidden_matrix.T + hidden_biases)
    return X @ matrix.T + biases - y


def loss(workload, weights, X, y):
    return jnp.mean(errors(workload, weights, X, y) ** 2)


def compiled(train, workload, X, y):
    fit, arguments = jax.jit(partial(train, workload)), jax.device_put((workload.start(), X, y))
    return lambda: fit(*arguments).block_until_ready()


def choose(condition, new, old):
    return jax.tree.map(partial(jnp.where, condition), new, old)


def trainlm(workload, start, X, y):
    def epoch(_, state):
        weights, value, mu = state
        e = errors(workload, weights, X, y).ravel()
        rows = jax.vmap(jax.jacrev(partial(errors, workload)), (None, 0, 0))
        J = rows(weights, X, y).reshape(y.size, -1)
        dual = y.size < weights.size
        matrix, right = (J @ J.T, e) if dual else (J.T @ J, J.T @ e)

        def attempt(state):
            mu = state[2]
            solution = cho_solve(cho_factor(matrix + mu * jnp.eye(len(matrix)), lower=True), right)
            trial = weights - (solution @ J if dual else solution)
            return trial, loss(workload, trial, X, y), mu * 10

        trial, new, mu = lax.while_loop(lambda s: ~(s[1] < value) & (s[2] <= 1e10), attempt, state)
        return *choose(new < value, (trial, new), (weights, value)), jnp.maximum(mu / 100, 1e-20)

    return lax.fori_loop(0, workload.epochs, epoch, (start, loss(workload, start, X, y), 1e-3))[0]


def traingdx(workload, start, X, y):
    at = jax.value_and_grad(lambda weights: loss(workload, weights, X, y))

    def epoch(_, state):
        weights, value, gradient, step, rate = state
        step = 0.9 * step - rate * 0.1 * gradient
        new, new_gradient = at(weights + step)
        kept = weights + step, new, new_gradient, step, jnp.where(new < value, rate * 1.05, rate)
        return choose(new <= value * 1.04, kept, (weights, value, gradient, 0 * step, rate * 0.7))

    return lax.fori_loop(0, workload.epochs, epoch, (start, *at(start), 0 * start, 0.01))[0]


def trainscg(workload, start, X, y):
    at = jax.value_and_grad(lambda weights: loss(workload, weights, X, y))

    def epoch(number, state):
        weights, value, gradient, direction, damping, moved, curvature = state
        descent, square = -direction @ gradient, direction @ direction
        sigma = 5e-5 / jnp.sqrt(square)
        curvature = lax.cond(
            moved, lambda: direction @ (at(weights + sigma * direction)[1] - gradient) / sigma, lambda: curvature
        )
        delta = curvature + damping * square
        damping = jnp.where(delta <= 0, 2 * (damping - delta / square), damping)
        delta = curvature + damping * square
        trial = weights + descent / delta * direction
        new, new_gradient = at(trial)
        agreement = 2 * delta * (value - new) / descent**2
        beta = jnp.where((number + 1) % start.size, new_gradient @ (new_gradient - gradient) / descent, 0)
        damping = jnp.where(agreement >= 0.75, jnp.maximum(damping / 4, 1e-20), damping)
        damping += jnp.where(agreement < 0.25, delta * (1 - agreement) / square, 0)
        kept = trial, new, new_gradient, beta * direction - new_gradient
        return *choose(agreement >= 0, kept, state[:4]), damping, agreement >= 0, curvature

    value, gradient = at(start)
    return lax.fori_loop(0, workload.epochs, epoch, (start, value, gradient, -gradient, 5e-7, True, 0.0))[0]


METHODS = {train.__name__: ("by hand", partial(compiled, train)) for train in (trainlm, traingdx, trainscg)}
