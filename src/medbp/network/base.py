"""What the estimators share: scale, hold out validation rows, choose a start, train, and save."""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted, validate_data

from medbp.network.activations import ACTIVATIONS
from medbp.network.architecture import Architecture
from medbp.network.compiling import Array
from medbp.network.layers import Layer, Network, unflatten
from medbp.network.objective import Objective
from medbp.network.options import Options, check_choice
from medbp.network.scaling import RangeScaling
from medbp.network.starts import SEARCHES, nguyen_widrow
from medbp.network.threads import one_thread
from medbp.network.training import TRAINERS, train

SEARCH_EVALUATIONS = 1000


def hold_out(strata: NDArray[Any], fraction: float, rng: np.random.Generator) -> NDArray[np.bool_]:
    """Mark that fraction of each stratum, rounded down, so that a small stratum is kept for training."""
    held = np.zeros(len(strata), dtype=bool)
    if fraction:
        for stratum in np.unique(strata):
            rows = np.flatnonzero(strata == stratum)
            held[rng.permutation(rows)[: int(fraction * len(rows))]] = True
    return held


@dataclass
class Problem:
    """What an estimator makes of `y`."""

    targets: Array
    outputs: int
    loss: int
    strata: NDArray[Any]  # each gives its share of the validation rows
    basis: Array | None = None
    in_units_of_y: Callable[[Layer], Layer] = lambda output_layer: output_layer


class BPEstimator(Options, BaseEstimator):
    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "network_")

    def outputs(self, X: ArrayLike) -> Array:
        """The linear output units, of shape (rows, outputs)."""
        if not self._is_ready(X):
            check_is_fitted(self)
            X = validate_data(self, X, dtype=np.float64, reset=False)
        return self.network_.outputs(np.asarray(X))

    def _is_ready(self, X: Any) -> bool:
        """Whether `X` would pass scikit-learn's checks unchanged. They take longer than a small prediction."""
        plain = type(X) is np.ndarray and X.dtype == np.float64 and not hasattr(self, "feature_names_in_")
        fits = plain and self.__sklearn_is_fitted__() and X.shape[1:] == (self.n_features_in_,)
        return bool(fits and X.size and np.isfinite(X).all())

    def path(self, X: Array, y: Array) -> Callable[[float, np.random.Generator], Self]:
        """For many fits to arrays that need no checks: a function from a penalty and a generator to a fitted copy.

        The penalty weighs against the summed loss: `l2` is the penalty over the number of rows. Training is in single
        precision, which is twice as quick, so the inputs should be standardised. Predictions are in double.
        """
        blank = copy(self)
        blank.n_features_in_ = X.shape[1]
        fit = blank._set_up(X, y, np.random.default_rng(self.random_state), np.float32)

        def fitted(penalty: float, rng: np.random.Generator) -> Any:
            model = copy(blank)
            model.l2 = penalty / len(X)
            return fit(model, rng)

        return fitted

    def to_dict(self) -> dict[str, Any]:
        """Everything needed to predict, in JSON's types. `from_dict` reads it."""
        check_is_fitted(self)
        names = getattr(self, "feature_names_in_", None)
        return {
            "estimator": type(self).__name__,
            "input_names": None if names is None else names.tolist(),
            "activation": self.network_.activation,
            "layers": [
                {"weights": layer.weights.tolist(), "biases": layer.biases.tolist()} for layer in self.network_.layers
            ],
        }

    def _restore(self, saved: dict[str, Any]) -> None:
        """The inverse of `to_dict`."""
        check_choice("activation", saved["activation"], ACTIVATIONS)
        layers = [
            Layer(np.asarray_chkfinite(layer["weights"], float), np.asarray_chkfinite(layer["biases"], float))
            for layer in saved["layers"]
        ]
        self.activation = saved["activation"]
        self.network_ = Network(layers, self.activation)
        self.n_features_in_, *hidden, self.n_outputs_ = self.network_.sizes()
        self.hidden = tuple(hidden)
        if saved["input_names"] is not None:
            self.feature_names_in_ = np.array(saved["input_names"], dtype=object)
            if self.feature_names_in_.shape != (self.n_features_in_,):
                raise ValueError(f"input_names must name the network's {self.n_features_in_} inputs.")

    def _problem(self, y: Any) -> Problem:
        raise NotImplementedError

    def _fit(self, X: Array, y: Any) -> Self:
        rng = np.random.default_rng(self.random_state)
        with one_thread():
            return self._set_up(X, y, rng)(self, rng)

    def _set_up(
        self, X: Array, y: Any, rng: np.random.Generator, dtype: DTypeLike = np.float64
    ) -> Callable[[Self, np.random.Generator], Self]:
        """Do what depends on neither the penalty nor the start. The result trains this estimator, or a copy."""
        problem = self._problem(y)
        self._check_options()
        self.n_outputs_, targets = problem.outputs, problem.targets
        sizes = [X.shape[1], *self._hidden_sizes(), problem.outputs]
        architecture = Architecture(sizes, self.activation, problem.loss, problem.basis)
        scaling = RangeScaling(X) if self.scale else None
        if scaling:
            X = scaling.apply(X)

        validation = None
        held = hold_out(problem.strata, self.validation_fraction, rng)
        if held.any():
            validation = Objective(architecture, X[held], targets[held])
            X, targets = X[~held], targets[~held]
        objective = Objective(architecture, X, targets, self.l1, dtype=dtype)

        def fit(model: Self, rng: np.random.Generator) -> Self:
            objective.l2, objective.evaluations = float(model.l2), 0
            training = train(
                TRAINERS[self.trainer],
                objective,
                self._starting_weights(objective, X, rng),
                max_epochs=self.max_epochs,
                goal=self.goal,
                validation=validation,
                max_failures=self.max_failures,
                **self._trainer_options(),
            )
            model.weights_, model.history_ = training.weights, training.history
            model.stop_reason_, model.n_epochs_ = training.stop_reason, len(training.history["loss"]) - 1
            layers = unflatten(architecture.expand(training.weights).copy(), sizes)
            if scaling:
                layers[0] = scaling.before(layers[0])
            layers[-1] = problem.in_units_of_y(layers[-1])
            model.network_ = Network(layers, self.activation)
            return model

        return fit

    def _starting_weights(self, objective: Objective, X: Array, rng: np.random.Generator) -> Array:
        if self.start == "nguyen_widrow":
            return nguyen_widrow(objective.architecture, X, rng)
        limit = self.start_range or 1.0
        if self.start == "uniform":
            return rng.uniform(-limit, limit, objective.penalised.size)
        return SEARCHES[self.start](objective, limit, self.search_evaluations or SEARCH_EVALUATIONS, rng)
