"""An amount that is never negative, such as a length of stay."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
import sklearn  # its submodules load on first use, so `medbp predict` starts without them
from sklearn.base import BaseEstimator, is_classifier

from medbp.cohort import InputError
from medbp.evaluation.boosting import BoostedAmount
from medbp.evaluation.preparation import SKEWED, skewness
from medbp.evaluation.ridge import Path, Regression, regression_path
from medbp.evaluation.stored import Linear
from medbp.evaluation.tasks.base import TUNED_NETWORK, Coding, Estimator, Loss, Task
from medbp.evaluation.unpenalised import Fit, linear
from medbp.language import N_
from medbp.metrics.arrays import Floats, Ints
from medbp.metrics.catalogue import PREDICTION_COVERAGE
from medbp.metrics.estimate import Estimate, mean
from medbp.network import BPRegressor

MEDIAN, LOW, HIGH, MEAN = range(4)  # the columns of a prediction
FARTHEST = 5  # standard deviations of a log outcome; further out, a prediction would explode
FACTOR_PENALTIES = np.logspace(1, 6, 11)  # chosen by leaving one row out; the strongest gives everyone one factor
ERROR_MARGIN = 0.05  # as a share of regression's error


@dataclass(frozen=True)
class AmountCoding(Coding):
    """A `tuned` model works on the standardised amount or its logarithm, so that a penalty suits any unit.

    `shifts` lead, on that scale, from the fitted value to each column of the prediction.
    """

    tuned: bool = True
    log: bool = False
    offset: float = 0.0
    unit: float = 1.0
    shifts: tuple[float, ...] = (0.0, 0.0, 0.0, 0.0)

    def fit(self, y: Floats) -> Self:
        values = self._scaled(y)
        return replace(self, offset=float(values.mean()), unit=float(values.std()) or 1.0) if self.tuned else self

    def encode(self, y: Floats) -> Floats:
        return (self._scaled(y) - self.offset) / self.unit

    def decode(self, outputs: Floats) -> Floats:
        outputs = outputs[:, : len(self.shifts)]
        if self.log:
            return np.asarray(np.exp(self.offset + self.unit * outputs.clip(-FARTHEST, FARTHEST) + self.shifts))
        return np.asarray(np.maximum(self.offset + self.unit * outputs + self.shifts, 0))

    def corrected(self, y: Floats, held_out: Floats) -> Self:
        """A cross-conformal interval. Least squares gives neither the median of an amount nor, from logs, its mean."""
        errors = self._scaled(y) - self._scaled(held_out[:, MEDIAN])
        to_median = float(np.median(errors)) if self.tuned else 0.0
        to_mean = float(np.log(y.mean() / held_out[:, MEAN].mean())) if self.log else 0.0
        share = min(1, PREDICTION_COVERAGE * (1 + 1 / len(errors)))
        reach = float(np.quantile(np.abs(errors - to_median), share, method="higher"))
        return replace(self, shifts=(to_median, to_median - reach, to_median + reach, to_mean))

    def mean_factor(self, X: Floats, y: Floats, predict: Callable[[Floats], Floats]) -> Regression | None:
        """On the log scale, the mean lies further above the median in patients whose amounts vary more."""
        if not self.log:
            return None
        means = predict(X)[:, MEAN]
        ratio = sklearn.linear_model.RidgeCV(FACTOR_PENALTIES).fit(X, y / means)
        total = float(means @ ratio.predict(X) / means.sum())  # the inner folds have set the overall mean
        return Regression(ratio.coef_ / total, float(ratio.intercept_) / total, logistic=False)

    def _scaled(self, amounts: Floats) -> Floats:
        return np.log(amounts) if self.log else amounts


class MedianAndMean(BaseEstimator):
    """The same two numbers for everyone."""

    def fit(self, X: Floats, y: Floats) -> Self:
        self.values_ = [np.median(y), y.mean()]
        return self

    def predict(self, X: Floats) -> Floats:
        return np.tile(self.values_, (len(X), 1))


@dataclass(frozen=True)
class Continuous(Task):
    """A prediction is (n, 4): the median, the limits of the prediction interval, and the mean.

    Absolute errors are least for a median and squared errors for a mean, so each score judges its own.
    """

    metric = "mae"
    higher_is_better = False
    regression_name = N_("linear regression")
    effect_name = N_("Change in outcome")
    effect_is_ratio = False
    loss_name = N_("absolute error")
    has_prediction_interval = True

    def strata(self, y: Floats) -> Floats:
        return np.zeros(len(y))

    def baseline(self) -> Estimator:
        return MedianAndMean()

    def regression(self, X: Floats, y: Floats) -> Path:
        return regression_path(X, y, logistic=False)

    def network(self, X: Floats, y: Floats) -> Path:
        return BPRegressor(**TUNED_NETWORK).path(X, y)

    def boosting(self) -> Estimator:
        return BoostedAmount()

    def unpenalised(self, X: Floats, y: Floats, groups: Ints) -> Fit:
        return linear(X, y, groups)

    def restored(self, linear: Linear) -> Estimator:
        return Regression(np.array(linear.coefficients), linear.intercept, logistic=False)

    def columns(self, prediction: Floats) -> pd.DataFrame:
        """A model of format 1 has no mean."""
        return pd.DataFrame(prediction, columns=["prediction", "low", "high", "mean"][: prediction.shape[1]])

    def effective_size(self, y: Floats) -> float:
        return len(y)

    def predict(self, estimator: Estimator, X: Floats) -> Floats:
        """An estimator gives one value, or a median and a mean. The coding widens the interval."""
        return np.reshape(estimator.predict(X), (len(X), -1))[:, [0, 0, 0, -1]].astype(float)

    def loss_of(self, y: Floats) -> Loss:
        return lambda prediction: np.abs(y - prediction[:, MEDIAN])

    def main_score(self, y: Floats, prediction: Floats, folds: Ints) -> Estimate:
        return mean(self.loss_of(y)(prediction))

    def other_scores(self, y: Floats, prediction: Floats, folds: Ints) -> dict[str, Estimate]:
        median, low, high, expected = prediction.T
        squared_error, centred = mean((y - expected) ** 2), expected - expected.mean()
        return {
            "rmse": squared_error.sqrt(),
            "relative_error": mean(np.abs(y - median) / np.where(y == 0, 1, np.abs(y)), y != 0),
            "r2": (squared_error / mean((y - y.mean()) ** 2)).complement(),
            "calibration_slope": mean(centred * (y - y.mean())) / mean(centred**2),
            "mean_error": mean(y - expected),
            "coverage": mean(covered(y, prediction)),
            "interval_width": _width(np.abs(y - median), high - low),
        }

    def observed(self, y: Floats, headline: Floats) -> Estimate:
        """The spread of outcomes that was predicted is not uncertainty."""
        return mean(y - headline + headline.mean())

    def headline(self, prediction: Floats) -> Floats:
        return prediction[:, MEAN]

    def best_guess(self, prediction: Floats) -> Floats:
        return prediction[:, MEDIAN]

    def adopt(self, estimator: Estimator) -> Estimator:
        if is_classifier(estimator):
            raise InputError(f"{type(estimator).__name__} is a classifier, and the outcome is an amount.")
        return estimator

    def codings(self, y: Floats, tuned: bool) -> list[Coding]:
        skewed = tuned and y.min() > 0 and skewness(y) > SKEWED
        return [AmountCoding(tuned, log) for log in ((False, True) if skewed else (False,))]

    def collapsed(self, prediction: Floats) -> bool:
        return False

    def margin(self, regression_score: float) -> float:
        return ERROR_MARGIN * regression_score


def covered(y: Floats, prediction: Floats) -> Floats:
    """1 where the prediction interval holds the outcome."""
    return ((prediction[:, LOW] <= y) & (y <= prediction[:, HIGH])).astype(float)


def _width(errors: Floats, widths: Floats) -> Estimate:
    """The mean width. It is twice a quantile of the errors, and as uncertain as that quantile."""
    below, quantile, above = np.quantile(errors, PREDICTION_COVERAGE + np.array([-0.07, 0, 0.07]))
    return Estimate(float(widths.mean()), 2 * (above - below) / 0.14 * mean(errors > quantile).influence)
