"""How much each model leans on each input: the rise in held-out loss when it is shuffled, and its SHAP values."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from medbp.evaluation.comparison import Comparison
from medbp.evaluation.fitting import Fitted
from medbp.evaluation.folds import thin
from medbp.evaluation.models import RIVALS
from medbp.evaluation.parallel import stream_each
from medbp.evaluation.selection import Strongest
from medbp.evaluation.shapley import shap_values
from medbp.metrics.arrays import Floats
from medbp.metrics.estimate import mean
from medbp.metrics.intervals import Interval

MOST_ROWS = 10_000
MOST_SHUFFLES = 5
MOST_INPUTS = 50  # of more, those that follow the predictions most closely
SHAP_INPUTS, SHAP_PATIENTS, SHAP_BACKGROUND = 15, 100, 20


def start_importance(comparison: Comparison, X: Floats, sources: list[str], seed: int) -> Callable[[], pd.DataFrame]:
    """Set the workers shuffling inputs. Call the result to wait for their table.

    It has a row per input and a column of intervals per model, the recommended model's strongest input first.
    `sources` names the input behind each column of X, so that a category's columns move together.
    """
    rng = np.random.default_rng(seed)
    rows = thin(comparison.task.strata(comparison.y), comparison.groups, MOST_ROWS, rng)
    sample = replace(comparison.among(rows), fitted=comparison.fitted)
    risk = sample.task.headline(sample.predictions[comparison.recommended][0])
    closeness = pd.Series(Strongest(0).scores(X[rows], risk)).groupby(np.array(sources), sort=False).max()
    inputs = list(closeness.nlargest(MOST_INPUTS).index)
    columns = stream_each(partial(_importance, sample, X[rows], np.array(sources), inputs, rng), RIVALS)

    def ranked() -> pd.DataFrame:
        table = pd.DataFrame(dict(zip(RIVALS, columns, strict=True)))
        return table.iloc[np.argsort([-each.estimate for each in table[comparison.recommended]], kind="stable")]

    return ranked


def mean_shap(model: Fitted, X: Floats, sources: list[str], ranked: list[str], seed: int) -> pd.Series:
    """For the leading inputs, how far each moves a prediction on average. The other inputs move as one."""
    rng, leading = np.random.default_rng(seed), ranked[:SHAP_INPUTS]
    players = [source if source in leading else "" for source in sources]
    # Each batch of patients meets a background of its own, so that no few rows decide the result.
    batches = np.array_split(X[rng.permutation(len(X))[:SHAP_PATIENTS]], 10)
    values = pd.concat(
        shap_values(
            lambda rows: model.task.headline(model.predict(rows)), batch, rng.choice(X, SHAP_BACKGROUND), players, seed
        )
        for batch in batches
    )
    return values[leading].abs().mean().sort_values(ascending=False, kind="stable")


def _importance(
    sample: Comparison, X: Floats, sources: Floats, inputs: list[str], rng: np.random.Generator, model: str
) -> dict[str, Interval]:
    rng = deepcopy(rng)  # every model meets the same shuffles
    losses = sample.task.loss_of(sample.outcomes[0])
    intact = losses(sample.predictions[model][0])
    shuffles = int(np.clip(100 // len(inputs), 1, MOST_SHUFFLES))

    importance = {}
    for name in inputs:
        predictions = np.empty((shuffles, *sample.predictions[model].shape[1:]))
        for fold in np.unique(sample.folds[0]):
            held_out = np.flatnonzero(sample.folds[0] == fold)
            copies = np.tile(X[held_out], (shuffles, 1))
            donors = np.concatenate([rng.permutation(held_out) for _ in range(shuffles)])
            copies[:, sources == name] = X[:, sources == name][donors]
            predicted = sample.fitted[model][fold].predict(copies)
            predictions[:, held_out] = np.split(predicted, shuffles)
        rise = np.mean([losses(prediction) for prediction in predictions], axis=0) - intact
        importance[name] = sample.interval([mean(rise)], "real")
    return importance
