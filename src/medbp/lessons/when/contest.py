"""The validated arm's two rivals, trained on simulated patients and judged on many new ones."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product

import numpy as np
import pandas as pd
import sklearn

from medbp.evaluation.fitting import Fitter
from medbp.evaluation.lineup import line_up
from medbp.evaluation.models import RIVALS, STRAIGHT
from medbp.evaluation.parallel import run_each
from medbp.evaluation.tasks import Survival, Task
from medbp.lessons.truths import Sample, true_terms
from medbp.metrics.arrays import Floats
from medbp.metrics.intervals import rerun_mean

SHAPES = ("linear", "curved", "interaction")
FRESH_ROWS = 4000


@dataclass(frozen=True)
class Scores:
    by_size: pd.DataFrame  # a row for each training size


@dataclass(frozen=True)
class Contest:
    """`draw(shape, rows, rng)` simulates patients with the task's kind of outcome."""

    task: Task
    draw: Callable[[str, int, np.random.Generator], Sample]

    def run(self, samples: Mapping[int, int], seed: int) -> dict[str, Scores]:
        """For each shape, each score's mean over `samples[size]` independent trials."""
        plan = [(shape, rows, trial) for shape, rows in product(SHAPES, samples) for trial in range(samples[rows])]
        scores = pd.DataFrame(run_each(partial(self._planned_trial, seed), plan), pd.MultiIndex.from_tuples(plan))
        means = scores.groupby(level=[0, 1]).agg(rerun_mean)
        return {shape: Scores(means.loc[shape]) for shape in SHAPES}

    def trial(self, shape: str, rows: int, rng: np.random.Generator) -> dict[str, float]:
        """Main scores on one fresh sample. "told" is straight-line regression with the true terms as further inputs."""
        train, fresh = self.draw(shape, rows, rng), self.draw(shape, FRESH_ROWS, rng)
        seed = int(rng.integers(2**31))

        def judge(models: Sequence[str], X: Floats, fresh_X: Floats) -> dict[str, float]:
            fitter, recipes = Fitter(self.task, X, train.y, np.arange(rows), seed), line_up(self.task)
            return {name: self._score(fresh, fitter.fit(recipes[name]).predict(fresh_X)) for name in models}

        scores = judge([STRAIGHT, *RIVALS], train.X, fresh.X)
        scores["told"] = scores[STRAIGHT]
        if shape != "linear":
            told = (np.hstack([X, true_terms(shape, X)]) for X in (train.X, fresh.X))
            scores["told"] = judge([STRAIGHT], *told)[STRAIGHT]
        true_prediction = fresh.truth[:, None] if isinstance(self.task, Survival) else fresh.truth
        return scores | {
            "best": self._score(fresh, true_prediction),
            "lead": scores["tuned_network"] - scores["regression"],
            "lead_over_straight": scores["tuned_network"] - scores[STRAIGHT],
            "lead_over_told": scores["tuned_network"] - scores["told"],
        }

    def _planned_trial(self, seed: int, entry: tuple[str, int, int]) -> dict[str, float]:
        shape, rows, trial = entry
        # scikit-learn's checks take a good part of so small a fit.
        with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
            return self.trial(shape, rows, np.random.default_rng([seed, SHAPES.index(shape), rows, trial]))

    def _score(self, fresh: Sample, prediction: Floats) -> float:
        return self.task.main_score(fresh.y, prediction, np.zeros(len(fresh.y), dtype=np.int64)).value
