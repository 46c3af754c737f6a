"""The kernels against plain NumPy and finite differences, for every loss, activation and depth."""

from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit, log_softmax

from medbp.network.architecture import Architecture
from medbp.network.dual import DualSystem
from medbp.network.layers import Layer, Network, unflatten
from medbp.network.losses import BINARY, POISSON, SOFTMAX, SQUARED_ERROR
from medbp.network.objective import Objective
from medbp.network.primal import PrimalSystem
from medbp.network.tiles import TILE

LOSSES = {"squared": SQUARED_ERROR, "binary": BINARY, "softmax": SOFTMAX, "poisson": POISSON}
CASES = list(product(LOSSES, ["tanh", "logistic"], [0, 1, 2, 3]))
every_case = pytest.mark.parametrize("case", CASES, ids=str)


class Problem:
    """A seeded random network and table, with the loss written out in NumPy."""

    def __init__(self, case, rows, l1=0.0, l2=0.0, inputs=None):
        self.loss, activation, depth = case
        rng = np.random.default_rng([CASES.index(case), rows])
        outputs = 1 if self.loss == "binary" else int(rng.integers(2, 5))
        sizes = [inputs or int(rng.integers(1, 10)), *rng.integers(1, 7, depth).tolist(), outputs]
        self.X = rng.normal(size=(rows, sizes[0]))
        self.y = {
            "squared": rng.normal(size=(rows, outputs)),
            "binary": rng.integers(2, size=(rows, 1)),
            "softmax": np.eye(outputs)[rng.integers(outputs, size=rows)],
            "poisson": np.hstack([rng.random((rows, outputs)) < 0.3, rng.random((rows, outputs))]),
        }[self.loss]
        basis = rng.normal(size=(outputs, 2)) if self.loss == "poisson" else None
        self.architecture = Architecture(sizes, activation, LOSSES[self.loss], basis)
        self.objective = Objective(self.architecture, self.X, self.y, l1, l2)
        self.weights = rng.uniform(-0.7, 0.7, self.objective.penalised.size)

    def outputs(self, weights):
        units = self.X
        for layer in unflatten(self.architecture.expand(weights), self.architecture.sizes):
            sums = units @ layer.weights.T + layer.biases
            units = np.tanh(sums) if self.architecture.activation == "tanh" else expit(sums)
        return sums

    def row_losses(self, z):
        if self.loss == "squared":
            return ((z - self.y) ** 2).mean(axis=1)
        if self.loss == "binary":
            return (np.logaddexp(0, z) - self.y * z)[:, 0]
        if self.loss == "softmax":
            return -(self.y * log_softmax(z, axis=1)).sum(axis=1)
        events, exposures = np.hsplit(self.y, 2)
        expected = exposures * np.exp(z)
        return (expected - events - events * np.log(expected)).sum(axis=1)

    def gauss_newton(self):
        """J' H J of the mean loss, where J and the loss's curvature H are both finite differences."""
        z = self.outputs(self.weights)
        jacobian = differences(self.outputs, self.weights)

        def slopes(shift):
            return differences(lambda more: self.row_losses(z + shift + more), 0 * shift, step=1e-3)

        curvature = differences(slopes, np.zeros(z.shape[1]), step=1e-3)
        return np.einsum("prk,klr,qrl->pq", jacobian, curvature, jacobian, optimize=True) / len(z)


def differences(function, at, step=1e-6):
    return np.array([(function(at + h) - function(at - h)) / (2 * step) for h in step * np.eye(len(at))])


@every_case
@pytest.mark.parametrize("rows", [1, 37, TILE, 2 * TILE + 5])
def test_loss_and_gradient(case, rows):
    problem = Problem(case, rows, l1=0.02, l2=0.03)
    point = problem.objective.at(problem.weights)
    penalised = problem.weights[problem.objective.penalised == 1]
    expected = problem.row_losses(problem.outputs(problem.weights)).mean()
    assert point.loss == pytest.approx(expected + 0.02 * abs(penalised).sum() + 0.03 * penalised @ penalised, 1e-11)
    assert point.loss == problem.objective.value(problem.weights)
    assert_allclose(point.gradient, differences(problem.objective.value, problem.weights), rtol=1e-6, atol=1e-7)


@every_case
@pytest.mark.parametrize(("rows", "inputs"), [(5, None), (TILE + 9, None), (40, 20)])
def test_gauss_newton_matrix(case, rows, inputs):
    problem = Problem(case, rows, inputs=inputs)
    system = PrimalSystem(problem.objective)
    system.move_to(problem.objective.at(problem.weights))
    assert_allclose(2 * system.matrix / problem.objective.terms, problem.gauss_newton(), rtol=1e-4, atol=1e-5)


@every_case
@pytest.mark.parametrize("l2", [0.0, 0.05])
def test_both_systems_give_the_damped_step(case, l2):
    rows = TILE + 3 if case == ("binary", "tanh", 1) else 11
    problem = Problem(case, rows, l2=l2)
    objective, point = problem.objective, problem.objective.at(problem.weights)
    primal, dual = PrimalSystem(objective), DualSystem(objective)
    primal.move_to(point)
    dual.move_to(point)
    for mu in (0.01, 3.0):
        damping = np.diag(2 * l2 * objective.penalised + 2 * mu / objective.terms)
        expected = np.linalg.solve(2 * primal.matrix / objective.terms + damping, -point.gradient)
        assert_allclose(primal.step(mu), expected, atol=1e-8)
        assert_allclose(dual.step(mu), expected, atol=1e-8)


def test_biases_are_not_penalised():
    assert Architecture([2, 1, 2], "tanh", SQUARED_ERROR).penalised().tolist() == [1, 1, 0, 1, 1, 0, 0]
    assert Architecture([1, 1, 3], "tanh", POISSON, np.ones((3, 2))).penalised().tolist() == [1, 0, 1, 1, 0, 0, 0]


@pytest.mark.parametrize(("activation", "reference"), [("tanh", np.tanh), ("logistic", expit)])
def test_activations_are_accurate_everywhere(activation, reference):
    x = np.concatenate([np.linspace(-40, 40, 20001), [-1e300, -750, 750, 1e300]])[:, None]
    identity = Layer(np.ones((1, 1)), np.zeros(1))
    assert_allclose(Network([identity, identity], activation).outputs(x), reference(x), rtol=0, atol=1e-15)
    assert np.isnan(Network([identity, identity], activation).outputs(np.full((41, 1), np.nan))).all()


@pytest.mark.parametrize("z", [0.0, 2000.0])
def test_binary_loss_neither_underflows_nor_overflows(z):
    objective = Objective(Architecture([1, 1], "tanh", BINARY), np.zeros((TILE, 1)), np.zeros((TILE, 1)))
    assert objective.value(np.array([0.0, z])) == pytest.approx(np.logaddexp(0, z))


def test_wrong_shapes_never_reach_a_kernel():
    architecture = Architecture([2, 1], "tanh", SQUARED_ERROR)
    with pytest.raises(ValueError, match="do not fit"):
        Objective(architecture, np.zeros((4, 3)), np.zeros((4, 1)))
    with pytest.raises(ValueError, match="Expected 3 weights"):
        Objective(architecture, np.zeros((4, 2)), np.zeros((4, 1))).at(np.zeros(2))
    with pytest.raises(ValueError, match="takes 2 inputs"):
        Network([Layer(np.ones((1, 2)), np.zeros(1))], "tanh").outputs(np.zeros((4, 1)))
