"""What the survey measures on one cohort: the comparison that a user's table gets, and a learning curve."""

from functools import partial
from typing import Any

import numpy as np

from medbp.cohort import Cohort
from medbp.evaluation.fitting import Fitter
from medbp.evaluation.folds import assign_folds
from medbp.evaluation.lineup import line_up
from medbp.evaluation.models import STRAIGHT
from medbp.evaluation.parallel import run_each
from medbp.evaluation.tasks import Task, task_for
from medbp.evaluation.validation import compare_on
from medbp.metrics.arrays import Floats, Ints, Mask
from medbp.metrics.intervals import combine

SEED = 0
CONTRASTS = {
    "network": ("tuned_network", "regression"),
    "network_over_straight": ("tuned_network", STRAIGHT),
    "splines": ("regression", STRAIGHT),
    "boosting": ("boosting", "regression"),
}
KEPT_SCORES = ("auc", "c_index", "mae", "calibration_slope", "calibration_intercept", "brier")

# The learning curves' design, which was fixed before any was drawn.
CURVE_ROWS = 5000  # a cohort with more gets a curve
TEST_PARTS = 5  # one of which is left out
DRAWS = {200: 20, 500: 10, 2000: 5, 5000: 5, 20000: 3}  # by training size; small sets differ most, and cost least


def comparison(cohort: Cohort) -> dict[str, Any]:
    task = task_for(cohort.spec)
    found = compare_on(cohort, task, line_up(task), SEED)
    return {
        "metric": task.metric,
        "rows": len(cohort),
        "events": _events(task, found.y),
        "inputs": cohort.inputs.shape[1],
        "repeats": len(found.folds),
        "scores": {
            model: {name: score for name, score in scores.items() if name in KEPT_SCORES}
            for model, scores in found.scores.items()
        },
        "differences": {name: found.difference(*models) for name, models in CONTRASTS.items()},
    }


def learning_curve(cohort: Cohort, draws: dict[int, int] = DRAWS) -> dict[str, Any]:
    """Every model is tuned and fitted on each draw alone, and all are judged on the same left-out patients."""
    task, y, rng = task_for(cohort.spec), np.asarray(cohort.y, dtype=float), np.random.default_rng(SEED)
    test = assign_folds(task.strata(y), cohort.groups, TEST_PARTS, rng) == 0
    points = []
    for size, times in draws.items():
        if size > np.count_nonzero(~test):
            continue
        sets = [(draw(task.strata(y), ~test, size, rng), int(rng.integers(2**31))) for _ in range(times)]
        predictions = run_each(partial(_predict, task, cohort.X, y, cohort.groups, test), sets)
        point = {"rows": size, "events": _events(task, y[sets[0][0]]), "draws": times}
        points.append(point | _over_draws(task, y[test], cohort.groups[test], predictions))
    return {"test_rows": int(test.sum()), "points": points}


def draw(strata: Floats, available: Mask, size: int, rng: np.random.Generator) -> Mask:
    """`size` of the available rows, in the same mix of strata. The survey's tables have one row a patient."""
    rows = np.flatnonzero(available)
    rows = rows[np.lexsort((rng.random(len(rows)), strata[rows]))]
    return np.isin(np.arange(len(strata)), rows[((np.arange(size) + 0.5) * len(rows) / size).astype(int)])


def _predict(task: Task, X: Floats, y: Floats, groups: Ints, test: Mask, drawn: tuple[Mask, int]) -> dict[str, Floats]:
    train, seed = drawn
    fitter = Fitter(task, X, y, groups, seed, train)
    return {name: fitter.fit(recipe).predict(X[test]) for name, recipe in line_up(task).items() if name != "baseline"}


def _over_draws(task: Task, y: Floats, groups: Ints, predictions: list[dict[str, Floats]]) -> dict[str, Any]:
    """A difference's interval allows for the test patients, and for how much one draw differs from the next."""
    score = partial(task.main_score, y, folds=np.zeros(len(y), dtype=np.int64))
    scores = {model: [score(each[model]) for each in predictions] for model in predictions[0]}
    differences = {
        name: [first - second for first, second in zip(scores[model], scores[minus], strict=True)]
        for name, (model, minus) in CONTRASTS.items()
    }
    return {
        "scores": {model: np.mean([each.value for each in draws]) for model, draws in scores.items()},
        "differences": {name: combine(draws, groups, "rank difference", fits=1) for name, draws in differences.items()},
    }


def _events(task: Task, y: Floats) -> int | None:
    """Those that an AUC or a C rests on: the smaller class, or the events by the horizon. An amount has none."""
    if task.metric == "mae":
        return None
    return int(task.effective_size(y) if task.metric == "auc" else task.strata(y).sum())
