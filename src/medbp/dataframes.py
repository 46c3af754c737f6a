"""`medbp.compare`: the validated comparison on a DataFrame."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from joblib import parallel_config
from pydantic import ValidationError

from medbp.cohort.loading import cohort_in
from medbp.cohort.spec import Kind, Spec
from medbp.evaluation.comparison import Comparison
from medbp.evaluation.lineup import line_up
from medbp.evaluation.tasks import task_for
from medbp.evaluation.validation import KEPT, compare_on
from medbp.metrics.intervals import Interval
from medbp.network import compile_kernels
from medbp.tables.errors import InputError, listed
from medbp.tables.formats import frame_as_table
from medbp.tables.keys import explain

KEYS = (
    "patient",
    "categorical",
    "allow",
    "repeated_rows",
    "missing",
    "decimal",
    "date_order",
    "symptoms",
    "benchmarks",
)


class _FrameSpec(Spec):
    """A spec without a paper or a file. The outcome's keys tell its kind."""

    study: str = "DataFrame"
    table: str = "the DataFrame"

    @cached_property
    def kind(self) -> Kind:
        keys = self.outcome
        return "survival" if keys.event or keys.time or keys.horizon else "diagnosis" if keys.positive else "pathway"


@dataclass(frozen=True)
class Compared:
    """`winner` is "network", "regression" or "neither", by `difference`: the tuned network minus regression.

    `predictions` has a column for each model: each row's held-out risk or median amount, averaged over the repeats.
    """

    winner: str
    difference: Interval
    equivalent: bool
    notes: list[str]
    predictions: pd.DataFrame = field(repr=False)
    _comparison: Comparison = field(repr=False)

    @cached_property
    def scores(self) -> pd.DataFrame:
        """A row for each model and metric, with the estimate and its 95% limits."""
        scores = self._comparison.scores
        rows = {(model, metric): vars(score) for model in scores for metric, score in scores[model].items()}
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis(["model", "metric"])


def compare(
    frame: pd.DataFrame,
    inputs: Sequence[str],
    outcome: Mapping[str, Any],
    *,
    models: Mapping[str, Any] | None = None,
    quick: bool = False,
    repeats: int = 0,
    seed: int = 0,
    jobs: int = 1,
    **keys: Any,
) -> Compared:
    """Compare no predictors, regression, the tuned network and any scikit-learn `models` on the same folds.

    `inputs`, `outcome` and `keys`, such as patient, are those of a study.toml. The frame meets the same checks as a
    file, and InputError says what was refused. Each of `models` gets the tuned network's prepared inputs.
    """
    if not isinstance(frame, pd.DataFrame):
        raise InputError("compare takes a pandas DataFrame. To read a file as one, use medbp.read_table.")
    if unknown := [key for key in keys if key not in KEYS]:
        raise InputError(f"compare does not take {listed(unknown)}. Of the spec's keys it takes {listed(KEYS, 20)}.")
    if taken := [name for name in models or {} if name in KEPT]:
        raise InputError(f"{listed(taken)} is one of compare's own models. Give yours another name.")
    if repeats < 0 or seed < 0:
        raise InputError("repeats and seed cannot be negative.")
    if jobs == 0:
        raise InputError("jobs cannot be 0. Give a number of processes, or -1 for all cores.")
    try:
        names = [inputs] if isinstance(inputs, str) else list(inputs)
        spec = _FrameSpec.model_validate({"inputs": names, "outcome": outcome, **keys})
    except ValidationError as error:
        raise InputError(explain(error)) from None
    if len(spec.outcome.horizons) > 1:
        raise InputError("compare takes one horizon. Call it once for each.")
    if spec.kind == "pathway" and spec.outcome.column in frame and frame[spec.outcome.column].nunique() == 2:
        raise InputError('The outcome has two values. Name the one to predict, as in {"column": ..., "positive": 1}.')
    categories = [str(name) for name in frame.select_dtypes("category") if str(name) in spec.inputs]
    spec = spec.model_copy(update={"categorical": spec.categorical + categories})

    cohort, task = cohort_in(frame_as_table(frame, spec.table, spec.reading), spec), task_for(spec)
    recipes = {name: recipe for name, recipe in line_up(task).items() if name in KEPT} | dict(models or {})
    compile_kernels(lambda: None)  # here, and not in each worker
    with parallel_config(backend="loky", n_jobs=jobs):
        comparison = compare_on(cohort, task, recipes, seed, repeats, quick)
    held_out = {name: task.best_guess(np.mean(each, axis=0)) for name, each in comparison.predictions.items()}
    notes = [f"{reason}: {rows:,} row(s) left out." for reason, rows in cohort.flow] + cohort.notes
    predictions = pd.DataFrame(held_out, frame.index[cohort.row_numbers])
    return Compared(comparison.winner, comparison.difference(), comparison.equivalent, notes, predictions, comparison)
