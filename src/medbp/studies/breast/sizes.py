"""Whether the hidden sizes differ, when every patient is tested and not just fifteen."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from medbp.evaluation.comparison import Comparison, cross_validate
from medbp.evaluation.folds import thin
from medbp.evaluation.models import Recipe, mean_imputer
from medbp.evaluation.tasks import Diagnosis
from medbp.evaluation.validation import choose_repeats
from medbp.metrics.arrays import Ints, Mask
from medbp.metrics.estimate import mean
from medbp.metrics.intervals import UNDEFINED, Interval
from medbp.metrics.risk_metrics import CUT_OFF
from medbp.papers.settings import varied
from medbp.studies.breast.experiment import POOR_GAP, Experiment

MOST_ROWS = 1000


@dataclass(frozen=True)
class Sizes:
    """`contrasts` has a row for each set of sizes: its mean minus the mean of the other sizes."""

    rows: int
    accuracy: dict[int, Interval]
    contrasts: pd.DataFrame


def cross_validated(experiment: Experiment, groups: Ints, seed: int, repeats: int, quick: bool) -> Comparison:
    """Every size on the folds of the validated comparison. A long table is sampled, and a wide one repeated less."""
    y = experiment.codes[:, 1]
    rows = thin(y, groups, MOST_ROWS, np.random.default_rng(seed))
    imputer, codes = mean_imputer(), experiment.codes[rows]  # one imputer, so that each fold is filled once
    recipes = {
        str(size): Recipe(imputer, varied(experiment.network, hidden=size), target=codes) for size in experiment.hidden
    }
    repeats = max(1, round(choose_repeats(len(y), repeats, quick) / experiment.cost))
    return cross_validate(Diagnosis(), recipes, experiment.X[rows], y[rows], groups[rows], repeats, seed)


def compare(comparison: Comparison, sets: Mapping[str, Sequence[int]]) -> Sizes:
    """The comparison's models are named by their hidden sizes."""
    hidden, risk = list(map(int, comparison.predictions)), np.array(list(comparison.predictions.values()))
    right = (risk > CUT_OFF) == comparison.y
    unclear = 2 * np.abs(risk - CUT_OFF) < POOR_GAP  # the risk is 0.5 plus half the gap between the outputs

    def contrast(outcomes: Mask, sizes: Sequence[int]) -> Interval:
        chosen = np.isin(hidden, sizes)
        if chosen.all() or not chosen.any():
            return UNDEFINED
        by_repeat = outcomes[chosen].mean(axis=0) - outcomes[~chosen].mean(axis=0)
        return comparison.interval(map(mean, by_repeat), "real", hangs_on_fit=True)

    contrasts = {
        name: {"accuracy": contrast(right, sizes), "poorly_separated": contrast(unclear, sizes)}
        for name, sizes in sets.items()
    }
    accuracy = {size: comparison.interval(map(mean, each), "share") for size, each in zip(hidden, right, strict=True)}
    return Sizes(len(comparison.y), accuracy, pd.DataFrame.from_dict(contrasts, orient="index"))
