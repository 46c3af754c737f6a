"""A back-propagation network that predicts one or more numbers."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import MultiOutputMixin, RegressorMixin
from sklearn.utils.validation import validate_data

from medbp.network.base import BPEstimator, Problem
from medbp.network.compiling import Array
from medbp.network.losses import SQUARED_ERROR
from medbp.network.scaling import RangeScaling


class BPRegressor(MultiOutputMixin, RegressorMixin, BPEstimator):
    """Linear outputs trained on squared error.

    With `scale=True`, `history_` and `goal` refer to targets mapped to [-1, 1]. Outputs and predictions
    are always in the targets' own units.
    """

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        inputs, targets = validate_data(self, X, y, dtype=np.float64, multi_output=True, y_numeric=True)
        return self._fit(inputs, targets)

    def _problem(self, y: Array) -> Problem:
        self.flat_target_ = bool(y.ndim == 1)
        targets = np.asarray_chkfinite(y, float).reshape(len(y), -1)
        problem = Problem(targets, targets.shape[1], SQUARED_ERROR, strata=np.zeros(len(y)))
        if self.scale:
            scaling = RangeScaling(targets)
            problem.targets, problem.in_units_of_y = scaling.apply(targets), scaling.undone_after
        return problem

    def predict(self, X: ArrayLike) -> Array:
        """Predictions, with as many dimensions as the targets had."""
        outputs = self.outputs(X)
        return outputs[:, 0] if self.flat_target_ else outputs

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"flat_target": self.flat_target_}

    def _restore(self, saved: dict[str, Any]) -> None:
        super()._restore(saved)
        self.flat_target_ = bool(saved["flat_target"])
        if self.flat_target_ and self.n_outputs_ != 1:
            raise ValueError(f"A flat target needs one output; found {self.n_outputs_}.")
