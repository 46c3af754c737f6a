"""`medbp predict` for the pathway study: beside the predictions, which stays ran longer than expected."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from medbp.cohort import InputError
from medbp.cohort.errors import listed
from medbp.cohort.new_patients import NewPatients, open_like, patients_in
from medbp.cohort.outcomes import read_duration
from medbp.evaluation.metrics import PREDICTION_COVERAGE
from medbp.evaluation.prediction import predict, review_stays
from medbp.evaluation.saved_model import Expectation, SavedModel


def predict_stays(
    model: SavedModel, expected: Expectation, path: Path, **options: str | int | None
) -> tuple[NewPatients, pd.DataFrame]:
    """The table's rows, and the columns to add. A table that cannot be reviewed still gets its predictions."""
    needed = [*expected.stay.columns, *(known.name for known in expected.inputs.columns)]
    table = open_like(model.inputs, path, [*needed, *(known.name for known in model.inputs.columns)], **options)
    try:
        if lacking := [name for name in needed if name not in table]:
            raise InputError(f"{table.file} lacks {listed(lacking)}.")
        stay = read_duration(table, expected.stay)
    except InputError as reason:
        patients = patients_in(table, model.inputs)
        patients = _noted(patients, f"No stay is marked as longer than expected: {reason}")
        return patients, predict(model, patients.inputs)

    # The table of a study with [orders] has no days of treatment, and the review needs none.
    units = [known.name for known in model.inputs.columns if known.origin == "orders"]
    predictable = not units or any(unit in table for unit in units)
    schema = model.inputs if predictable else expected.inputs
    inputs = {known.name: known for known in schema.columns + expected.inputs.columns}
    schema = schema.model_copy(update={"columns": list(inputs.values())})
    if inputs:
        patients = patients_in(table, schema)
    else:
        rows = pd.RangeIndex(len(table))
        patients = NewPatients(table.to_frame(), pd.DataFrame(index=rows), schema, pd.Series("", rows), table.remarks)

    review = review_stays(expected, patients.inputs, stay)
    patients = _noted(
        patients,
        f"{(review['longer_than_expected'] == 'yes').sum():,} stay(s) ran longer than expected: beyond the "
        f"{PREDICTION_COVERAGE:.0%} prediction interval from "
        f"{'the admission-time inputs' if expected.regression else 'the median stay'}.",
    )
    if not predictable:
        return _noted(patients, f"For the two models' predictions too, add the days of {listed(units)}."), review
    return patients, predict(model, patients.inputs).join(review)


def _noted(patients: NewPatients, note: str) -> NewPatients:
    return replace(patients, notes=[*patients.notes, note])
