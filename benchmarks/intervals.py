"""Do our 95% intervals cover the truth? `make coverage` runs this and writes intervals.json.

Each simulated study runs the validated arm with its default settings. The truth is what the models that
it would hand to the user, fitted to all its rows, score on a large fresh sample in which nobody is lost to follow-up.
Harrell's C depends on the censoring by definition, so its truth is taken with the censoring in place.

With --check, the first study of each world is run again and compared with the stored one.
"""

import json
import sys
from dataclasses import astuple
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from worlds import WORLDS

from medbp.evaluation.comparison import cross_validate
from medbp.evaluation.fitting import fit
from medbp.evaluation.models import RIVALS, rivals
from medbp.evaluation.parallel import run_each, use_cores
from medbp.evaluation.validation import REPEATS
from medbp.lessons.truths import INPUTS

STUDIES, SIZES, FRESH_ROWS = 100, (150, 600), 20_000
SEED = 2027  # change it whenever these results lead to a change of method
DRIFT = 0.1  # of an interval's width: processors round differently, and training magnifies that
STORED = Path(__file__).with_suffix(".json")


def one_study(name: str, rows: int, number: int) -> tuple[dict[str, bool], list[tuple[float, ...]]]:
    """Whether each interval covers its truth and who wins; then the intervals of the main metric."""
    world, rng = WORLDS[name], np.random.default_rng([SEED, list(WORLDS).index(name), rows, number])
    task, patients, seed = world.task, np.arange(rows), int(rng.integers(2**31))
    X, fresh = rng.standard_normal((rows, INPUTS)), rng.standard_normal((FRESH_ROWS, INPUTS))
    (y, _), (recorded, complete) = world.draw(X, rng), world.draw(fresh, rng)
    comparison = cross_validate(task, rivals(task), X, y, patients, REPEATS, seed)

    covered, main, one_fold = {}, {}, np.zeros(FRESH_ROWS, dtype=np.int64)
    for model, recipe in rivals(task).items():
        predicted = fit(recipe, task, X, y, patients, seed).predict(fresh)
        true = task.other_scores(complete, predicted, one_fold)
        true[task.metric] = task.main_score(recorded, predicted, one_fold)
        main[model] = true[task.metric].value
        for metric, interval in comparison.scores[model].items():
            if np.isfinite([interval.estimate, true[metric].value]).all():
                covered[f"{model}.{metric}"] = interval.low <= true[metric].value <= interval.high
    difference, lead = comparison.difference(), main["tuned_network"] - main["regression"]
    covered["difference"] = difference.low <= lead <= difference.high

    better = "network" if (lead > 0) == task.higher_is_better else "regression"
    deserved = ["neither"] + [better] * (better == "regression" or not world.additive)
    verdicts = {"network_wins": comparison.winner == "network", "false_wins": comparison.winner not in deserved}
    return covered | verdicts, [astuple(each) for each in (*map(comparison.main_score, RIVALS), difference)]


def simulate() -> None:
    scenarios = []
    for name, world in WORLDS.items():
        for rows in SIZES:
            studies = run_each(partial(one_study, name, rows), range(STUDIES))
            found = pd.DataFrame(each for each, _ in studies).astype(float)
            scenario = {"world": name, "rows": rows, "metric": world.task.metric, "first_study": studies[0][1]}
            # A metric counts in the studies where it is defined.
            counts = {key: [int(column.sum()), int(column.count())] for key, column in found.items()}
            scenarios.append(scenario | {"counts": counts})
            print(json.dumps(scenarios[-1]), flush=True)
    lines = ",\n".join(map(json.dumps, scenarios))
    STORED.write_text(f'{{"studies": {STUDIES}, "fresh_rows": {FRESH_ROWS}, "scenarios": [\n{lines}\n]}}\n')


def check() -> None:
    stored = [each for each in json.loads(STORED.read_text())["scenarios"] if each["rows"] == SIZES[0]]
    again = run_each(partial(one_study, rows=SIZES[0], number=0), [each["world"] for each in stored])
    for scenario, (_, now) in zip(stored, again, strict=True):
        then = np.array(scenario["first_study"])
        if not (np.abs(now - then) <= DRIFT * (then[:, 2:] - then[:, 1:2])).all():
            sys.exit(f"{scenario['world']}: the intervals were {then.tolist()} and are {now}. Run make coverage.")
    print(f"{len(stored)} simulated studies give the stored intervals.")


if __name__ == "__main__":
    use_cores()
    check() if "--check" in sys.argv else simulate()
