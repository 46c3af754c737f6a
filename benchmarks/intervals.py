"""Do our 95% intervals cover the truth? `make coverage` runs this and writes intervals.json.

Each simulated study runs the validated arm with its default settings. The truth is what the models that
it would hand to the user, fitted to all its rows, score on a large fresh sample.
"""

import json
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from medbp.evaluation.comparison import cross_validate
from medbp.evaluation.fitting import fit
from medbp.evaluation.models import rivals
from medbp.evaluation.parallel import rerun, use_cores
from medbp.evaluation.tasks import Continuous, Diagnosis, Survival
from medbp.evaluation.validation import REPEATS
from medbp.lessons import truths

STUDIES, FRESH_ROWS = 100, 20_000


def stay(shape: str, rows: int, rng: np.random.Generator) -> truths.Sample:
    X = rng.standard_normal((rows, truths.INPUTS))
    expected = 10 + truths.signal(shape, X)
    return truths.Sample(X, expected + rng.standard_normal(rows), expected)


OUTCOMES = {
    "diagnosis": (Diagnosis(), truths.diagnosis),
    "continuous": (Continuous(), stay),
    "survival": (Survival(truths.HORIZON), truths.survival),
}
SCENARIOS = [  # the outcome and its truth
    ("diagnosis", "linear"),
    ("diagnosis", "interaction"),
    ("diagnosis", "noise"),
    ("continuous", "linear"),
    ("survival", "linear"),
]


def one_study(outcome: str, shape: str, rows: int, seed: int) -> dict[str, bool]:
    """Whether each interval covers its truth, and which side is declared the winner."""
    (task, draw), rng = OUTCOMES[outcome], np.random.default_rng(seed)
    study, fresh, patients = draw(shape, rows, rng), draw(shape, FRESH_ROWS, rng), np.arange(rows)
    comparison = cross_validate(task, rivals(task), study.X, study.y, patients, REPEATS, seed)

    covered, main = {}, {}
    for model, recipe in rivals(task).items():
        predicted = fit(recipe, task, study.X, study.y, patients, seed).predict(fresh.X)
        judged = (fresh.y, predicted, np.zeros(FRESH_ROWS, dtype=np.int64))
        true = {task.metric: task.main_score(*judged)} | task.other_scores(*judged)
        main[model] = true[task.metric].value
        for metric, interval in comparison.scores[model].items():
            if np.isfinite([interval.estimate, true[metric].value]).all():
                covered[f"{model}.{metric}"] = interval.low <= true[metric].value <= interval.high
    difference = comparison.difference()
    covered["difference"] = difference.low <= main["tuned_network"] - main["regression"] <= difference.high
    verdicts = {f"{side}_wins": comparison.winner == side for side in ("network", "regression")}
    return covered | verdicts


def main() -> None:
    use_cores()
    scenarios = []
    for outcome, shape in SCENARIOS:
        for rows in (150, 600):
            found = pd.DataFrame(rerun(partial(one_study, outcome, shape, rows), STUDIES, seed=rows)).astype(float)
            scenario = {"outcome": outcome, "truth": shape, "rows": rows, "metric": OUTCOMES[outcome][0].metric}
            # A share is taken over the studies in which the metric is defined.
            counts = {"studies": STUDIES, "undefined": found.isna().sum()[found.isna().any()].to_dict()}
            scenarios.append(scenario | counts | found.mean().round(3).to_dict())
            print(scenarios[-1], flush=True)
    result = {"fresh_rows": FRESH_ROWS, "scenarios": scenarios}
    Path(__file__).with_suffix(".json").write_text(json.dumps(result, indent=1) + "\n")


if __name__ == "__main__":
    main()
