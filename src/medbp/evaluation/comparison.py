"""Held-out predictions of several models for the same patients, and everything measured on them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

import numpy as np
import pandas as pd

from medbp.cohort.checks.enough import FOLDS
from medbp.evaluation.fitting import Fitted, Fitter
from medbp.evaluation.folds import assign_folds
from medbp.evaluation.models import PAPER_NETWORK, RIVALS, Recipe
from medbp.evaluation.parallel import stream_each
from medbp.evaluation.tasks import Task
from medbp.metrics.arrays import Floats, Ints, Mask
from medbp.metrics.catalogue import METRICS
from medbp.metrics.estimate import Estimate, mean
from medbp.metrics.intervals import UNDEFINED, Interval, Scale, combine, cross_validation_inflation
from medbp.metrics.risk_metrics import net_benefit

THRESHOLD_STEPS = (0.0005, 0.001, 0.002, 0.005, 0.01, 0.025, 0.05)


@dataclass(frozen=True, repr=False)
class Comparison:
    """`predictions[model]` is (repeats, n, ...) and `folds` is (repeats, n).

    `fitted[model][fold]` is the model that predicted that fold in the first repeat.
    `weighted_y` is `y` for each repeat with what `Task.for_scoring` added in the training folds.
    """

    task: Task
    y: Floats
    groups: Ints
    folds: Ints
    predictions: dict[str, Floats]
    inflation: float = 1.0
    fitted: dict[str, list[Fitted]] = field(default_factory=dict)
    weighted_y: Floats | None = None
    developed: Comparison | None = None  # for a test set, the cross-validation of the same models

    @property
    def outcomes(self) -> list[Floats]:
        """What each repeat is scored against."""
        return [self.y] * len(self.folds) if self.weighted_y is None else list(self.weighted_y)

    @property
    def contenders(self) -> list[str]:
        """The models whose curves are worth drawing."""
        return [model for model in self.predictions if model in (*RIVALS, PAPER_NETWORK)]

    @cached_property
    def prevalence(self) -> float:
        """The share with the event, by any horizon."""
        events = self.task.events(self.outcomes[0])
        return mean(events.happened, events.weight).value

    def interval(self, repeats: Iterable[Estimate], scale: Scale, hangs_on_fit: bool = False) -> Interval:
        return combine(list(repeats), self.groups, scale, self.inflation, FOLDS if hangs_on_fit else 0)

    def measure(
        self, model: str, metric: Callable[[Floats], Estimate], scale: Scale, hangs_on_fit: bool = False
    ) -> Interval:
        """Any function of one repeat's predictions, with its interval."""
        return self.interval(map(metric, self.predictions[model]), scale, hangs_on_fit)

    def main_score(self, model: str) -> Interval:
        return self.interval(self._main_scores[model], METRICS[self.task.metric].scale)

    def difference(self, model: str = "tuned_network", minus: str = "regression") -> Interval:
        """The paired difference in the main metric: the same patients, the same folds."""
        pairs = zip(self._main_scores[model], self._main_scores[minus], strict=True)
        scale: Scale = "rank difference" if METRICS[self.task.metric].scale == "rank" else "real"
        return self.interval((first - second for first, second in pairs), scale, hangs_on_fit=True)

    @property
    def winner(self) -> str:
        """The side that the whole interval of the difference favours, or "neither"."""
        difference = self.difference()
        if not (difference.low > 0 or difference.high < 0):
            return "neither"
        return "network" if (difference.low > 0) == self.task.higher_is_better else "regression"

    @property
    def margin(self) -> float:
        """The largest difference in the main metric that is too small to matter."""
        return self.task.margin(self.main_score("regression").estimate)

    @property
    def equivalent(self) -> bool:
        """Whether the whole interval of the difference lies within the margin."""
        difference = self.difference()
        return bool(-self.margin <= difference.low and difference.high <= self.margin)

    def beats_baseline(self, model: str) -> bool:
        """Without predictors an AUC or C is exactly a half, so the model's own interval tells."""
        if METRICS[self.task.metric].scale == "rank":
            return self.main_score(model).low > 0.5
        return self.difference(model, minus="baseline").high < 0

    @property
    def recommended(self) -> str:
        """Regression, unless the network is better by what may be enough to matter."""
        return "tuned_network" if self.winner == "network" and not self.equivalent else "regression"

    @cached_property
    def scores(self) -> dict[str, dict[str, Interval]]:
        """Every metric of every model."""
        scores = {}
        for model, predictions in self.predictions.items():
            repeats = list(map(self.task.other_scores, self.outcomes, predictions, self.folds, strict=True))
            scores[model] = {self.task.metric: self.main_score(model)} | {
                name: self._score(name, [repeat[name] for repeat in repeats]) for name in repeats[0]
            }
        if "baseline" in scores:  # its predictions differ only by fold, so a slope would be an artefact
            scores["baseline"]["calibration_slope"] = UNDEFINED
        return scores

    def calibration_curve(self, model: str) -> pd.DataFrame:
        """Mean prediction and observed outcome in up to ten groups of equal size, by rising prediction."""
        bins = int(np.clip(len(self.y) // 25, 2, 10))
        values = np.array([self.task.headline(repeat) for repeat in self.predictions[model]])
        shuffled = np.random.default_rng(0).permutation(len(self.y))  # so that ties ignore the row order
        place = np.argsort([np.lexsort((shuffled, repeat)) for repeat in values]) * bins // len(self.y)
        scale: Scale = "share" if METRICS[self.task.metric].scale == "rank" else "real"
        curve = []
        for members in (place == group for group in range(bins)):
            repeats = zip(self.outcomes, values, members, strict=True)
            observed = (self.task.observed(y[rows], value[rows]).within(rows) for y, value, rows in repeats)
            curve.append((float(values[members].mean()), self.interval(observed, scale)))
        return pd.DataFrame(curve, columns=["predicted", "observed"])

    def decision_curves(self, models: Iterable[str]) -> pd.DataFrame:
        """Net benefit by threshold, for each model and for treating everyone. They reach four times the prevalence."""
        step = next((step for step in THRESHOLD_STEPS if 19 * step >= 4 * self.prevalence), THRESHOLD_STEPS[-1])
        thresholds = (step * np.arange(1, 20)).round(4)
        events = list(map(self.task.events, self.outcomes))
        risks = {model: list(map(self.task.headline, self.predictions[model])) for model in models}
        risks["treat_all"] = [np.ones(len(self.y))] * len(events)
        curves = {
            model: [
                self.interval(map(partial(net_benefit, threshold=at), events, repeats, strict=True), "real")
                for at in thresholds
            ]
            for model, repeats in risks.items()
        }
        return pd.DataFrame(curves, index=thresholds)

    def among(self, rows: Mask) -> Comparison:
        """The same predictions, judged on some of the rows."""
        predictions = {model: repeats[:, rows] for model, repeats in self.predictions.items()}
        return replace(
            self,
            y=self.y[rows],
            groups=self.groups[rows],
            folds=self.folds[:, rows],
            predictions=predictions,
            fitted={},
            weighted_y=None if self.weighted_y is None else self.weighted_y[:, rows],
        )

    def _score(self, name: str, repeats: list[Estimate]) -> Interval:
        return self.interval(repeats, METRICS[name].scale, METRICS[name].hangs_on_fit)

    @cached_property
    def _main_scores(self) -> dict[str, list[Estimate]]:
        score = partial(self.task.main_score, self.y)
        return {
            model: list(map(score, repeats, self.folds, strict=True)) for model, repeats in self.predictions.items()
        }


def cross_validate(
    task: Task, models: dict[str, Recipe], X: Floats, y: Floats, groups: Ints, repeats: int, seed: int
) -> Comparison:
    """Run every model through the same repeated, stratified, patient-grouped folds."""
    rng = np.random.default_rng(seed)
    folds = np.array([assign_folds(task.strata(y), groups, FOLDS, rng) for _ in range(repeats)])
    splits = [(repeat == fold, int(rng.integers(2**31))) for repeat in folds for fold in range(FOLDS)]

    predictions: dict[str, Floats] = {}
    fitted: dict[str, list[Fitted]] = {name: [] for name in models}
    results = stream_each(partial(_fit_and_predict, task, models, X, y, groups), splits)
    for index, (outcome, found) in enumerate(results):
        repeat, fold = divmod(index, FOLDS)
        if index == 0:
            weighted_y = np.empty((repeats, len(y), *outcome.shape[1:]))
            predictions = {name: np.empty((repeats, len(y), *each.shape[1:])) for name, (_, each) in found.items()}
        weighted_y[repeat, folds[repeat] == fold] = outcome
        for name, (model, predicted) in found.items():
            predictions[name][repeat, folds[repeat] == fold] = predicted
            if repeat == 0:
                fitted[name].append(model)
    inflation = cross_validation_inflation(FOLDS, repeats)
    return Comparison(task, y, groups, folds, predictions, inflation, fitted, weighted_y)


def _fit_and_predict(
    task: Task, models: dict[str, Recipe], X: Floats, y: Floats, groups: Ints, split: tuple[Mask, int]
) -> tuple[Floats, dict[str, tuple[Fitted, Floats]]]:
    held_out, seed = split
    train = X[~held_out], y[~held_out], groups[~held_out]
    fitter = Fitter(task, X, y, groups, seed, ~held_out)
    fitted = {name: fitter.fit(recipe) for name, recipe in models.items()}
    outcome = task.for_scoring(*train)(X[held_out], y[held_out])
    return outcome, {name: (model, model.predict(X[held_out])) for name, model in fitted.items()}
