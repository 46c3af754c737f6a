"""The file that the spec's `held_out` asks for: each row's outcome and its held-out predictions."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from medbp.cohort import Cohort
from medbp.evaluation.validation import Validation
from medbp.report.row_files import NOTE, write_rows


def write_held_out(cohort: Cohort, validations: Mapping[str, Validation]) -> None:
    spec = cohort.spec
    if spec.held_out is None:
        return
    frames = [_endpoint(name, each) for name, each in validations.items()]
    rows = pd.concat(frames, axis=1).sort_index().reset_index(names="row").astype(float)
    write_rows(rows.assign(**{NOTE: spec.data_note or ""}), spec.locate(spec.held_out))


def _endpoint(endpoint: str, validation: Validation) -> pd.DataFrame:
    """By row of the file. The models at admission predict the same outcome, so it is not repeated."""
    cohort, prefix = validation.cohort, f"{endpoint}_" * (endpoint != "outcome")
    outcome = np.reshape(cohort.y, (len(cohort), -1))
    frames = [pd.DataFrame(outcome, columns=validation.task.outcome_columns).add_prefix(prefix)] * (
        endpoint != "admission"
    )
    for each in (validation, *validation.further):
        horizon = "" if each is validation else f"_{each.cohort.spec.outcome.horizon:g}"
        for model, repeats in each.comparison.predictions.items():
            columns = each.task.columns(repeats.mean(axis=0))
            frames.append(columns.add_prefix(f"{model}_{prefix}").add_suffix(horizon))
    return pd.concat(frames, axis=1).set_axis(cohort.file_rows)
