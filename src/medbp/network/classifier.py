"""A back-propagation network that predicts a class."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit, softmax
from sklearn.base import ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import validate_data

from medbp.network.base import BPEstimator, Problem
from medbp.network.compiling import Array
from medbp.network.losses import BINARY, SOFTMAX, SQUARED_ERROR
from medbp.network.options import check_choice


@dataclass(eq=False, repr=False, kw_only=True)
class BPClassifier(ClassifierMixin, BPEstimator):
    """One linear output per class, in the order of `classes_`; the largest wins.

    `loss` is "cross_entropy", or "squared_error" against 0/1 targets. Two classes under cross-entropy
    need only one output: the log odds of `classes_[1]`.
    """

    loss: str = "cross_entropy"

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        inputs, labels = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(labels)
        return self._fit(inputs, labels)

    def _problem(self, y: NDArray[Any]) -> Problem:
        self.classes_, codes = np.unique(y, return_inverse=True)
        loss, coded_classes = self._coding()
        return Problem(codes[:, None] == coded_classes, len(coded_classes), loss, strata=codes)

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        outputs = self.outputs(X)
        winners = (outputs[:, 0] > 0).astype(int) if self.n_outputs_ == 1 else outputs.argmax(axis=1)
        return np.asarray(self.classes_[winners])

    def predict_proba(self, X: ArrayLike) -> Array:
        """Probabilities, of shape (rows, classes).

        Squared-error outputs are not probabilities: they are shifted to sum to 1, cut off at 0 and rescaled.
        """
        scores = self.outputs(X)
        if self.n_outputs_ == 1:
            return np.asarray(expit(scores * [-1, 1]))
        if self.loss == "cross_entropy":
            return np.asarray(softmax(scores, axis=1))
        shares = (scores - scores.mean(axis=1, keepdims=True) + 1 / scores.shape[1]).clip(min=0)
        return np.asarray(shares / shares.sum(axis=1, keepdims=True))

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"loss": self.loss, "classes": self.classes_.tolist()}

    def _restore(self, saved: dict[str, Any]) -> None:
        super()._restore(saved)
        self.loss, self.classes_ = saved["loss"], np.array(saved["classes"])
        if self.classes_.ndim != 1 or len(self._coding()[1]) != self.n_outputs_:
            raise ValueError(f"{self.n_outputs_} outputs do not fit {self.classes_.size} classes.")

    def _coding(self) -> tuple[int, NDArray[np.int64]]:
        """The kernels' loss, and the classes that have an output."""
        check_choice("loss", self.loss, ["cross_entropy", "squared_error"])
        classes = np.arange(len(self.classes_))
        if len(classes) < 2:
            raise ValueError("A classifier needs at least two classes; found one class.")
        if self.loss == "squared_error":
            return SQUARED_ERROR, classes
        return (BINARY, classes[1:]) if len(classes) == 2 else (SOFTMAX, classes)
