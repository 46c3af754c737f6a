"""What the estimators share: scale, hold out validation rows, choose a start, train, and save."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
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


class BPEstimator(Options, BaseEstimator):
    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "network_")

    def outputs(self, X: ArrayLike) -> Array:
        """The linear output units, of shape (rows, outputs)."""
        check_is_fitted(self)
        return self.network_.outputs(validate_data(self, X, dtype=np.float64, reset=False))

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

    def _fit_network(
        self,
        X: Array,
        targets: Array,
        outputs: int,
        loss: int,
        strata: NDArray[Any],
        basis: Array | None = None,
    ) -> None:
        self._check_options()
        rng = np.random.default_rng(self.random_state)
        architecture = Architecture([X.shape[1], *self._hidden_sizes(), outputs], self.activation, loss, basis)
        scaling = RangeScaling(X) if self.scale else None
        if scaling:
            X = scaling.apply(X)

        validation = None
        held = hold_out(strata, self.validation_fraction, rng)
        if held.any():
            validation = Objective(architecture, X[held], targets[held])
            X, targets = X[~held], targets[~held]
        objective = Objective(architecture, X, targets, self.l1, self.l2)

        training = train(
            TRAINERS[self.trainer],
            objective,
            self._starting_weights(objective, X, rng),
            max_epochs=self.max_epochs,
            goal=self.goal,
            validation=validation,
            **self._trainer_options(),
        )
        self.weights_ = training.weights
        self.history_ = training.history
        self.stop_reason_ = training.stop_reason
        self.n_epochs_ = len(training.history["loss"]) - 1
        self.n_outputs_ = outputs

        layers = unflatten(architecture.expand(training.weights).copy(), architecture.sizes)
        if scaling:
            layers[0] = scaling.before(layers[0])
        self.network_ = Network(layers, self.activation)

    def _starting_weights(self, objective: Objective, X: Array, rng: np.random.Generator) -> Array:
        if self.start == "nguyen_widrow":
            return nguyen_widrow(objective.architecture, X, rng)
        limit = self.start_range or 1.0
        if self.start == "uniform":
            return rng.uniform(-limit, limit, objective.penalised.size)
        return SEARCHES[self.start](objective, limit, self.search_evaluations or SEARCH_EVALUATIONS, rng)
