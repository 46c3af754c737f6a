"""Time each step of a validated survival study at growing sizes, on one core, and write steps.json.

A whole run hides a step that is quadratic in the patients behind the start-up and the steps that take a sample.
"""

import json
import tempfile
import time
from pathlib import Path

from commands import patients, write_spec

from medbp.cohort import load_cohort
from medbp.evaluation.coefficients import regression_table
from medbp.evaluation.comparison import cross_validate
from medbp.evaluation.importance import mean_shap, permutation_importance
from medbp.evaluation.models import rivals
from medbp.evaluation.parallel import use_cores
from medbp.evaluation.subgroups import by_subgroup
from medbp.evaluation.survival_findings import risk_groups
from medbp.evaluation.tasks import Survival
from medbp.report import comparison_charts
from medbp.report.style import render

ROWS, INPUTS = [1_000, 10_000, 100_000], 30


def time_steps(spec: Path) -> dict[str, float]:
    seconds = {}

    def timed(name, step):
        start = time.process_time()
        result = step()
        seconds[name] = round(time.process_time() - start, 3)
        return result

    cohort = timed("Reading and checking", lambda: load_cohort(spec))
    task, X, y, groups = Survival(cohort.spec.outcome.horizon), cohort.X, cohort.y, cohort.groups
    names, sources = list(cohort.schema.names), list(cohort.schema.sources)
    comparison = timed("Five folds of both rivals", lambda: cross_validate(task, rivals(task), X, y, groups, 1, 0))
    network = comparison.fitted["tuned_network"][0]
    timed("Metrics and intervals", lambda: comparison.scores)
    timed("Subgroups and risk groups", lambda: (by_subgroup(comparison, cohort), risk_groups(comparison, "regression")))
    timed("Calibration curve", lambda: comparison.calibration_curve("tuned_network"))
    timed("Cox table", lambda: regression_table(task, X, y, groups, names))
    timed("Importance", lambda: permutation_importance(comparison, X, sources, 0))
    timed("SHAP", lambda: mean_shap(network, X, sources, sources, 0))
    curves = timed("Decision curves", lambda: comparison.decision_curves(comparison.predictions))
    timed("Their figure", lambda: render(comparison_charts.decision_curves(curves, task.when)))
    return seconds


def main() -> None:
    use_cores(1)
    timings = {}
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder, "table.csv")
        for rows in [ROWS[0], *ROWS]:  # the first pass pays for the imports, and is overwritten
            patients(rows, INPUTS).to_csv(table, index=False)
            timings[rows] = time_steps(write_spec(table, "colorectal", INPUTS))
    text = json.dumps(timings, indent=1)
    print(text)
    Path(__file__).with_suffix(".json").write_text(text + "\n")


if __name__ == "__main__":
    main()
