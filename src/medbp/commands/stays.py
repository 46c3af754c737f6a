"""`medbp predict` for the pathway study: each row by the model that suits it, and which stays ran long."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from medbp.cohort import InputError, Schema
from medbp.cohort.new_patients import NewPatients, open_like, patients_in
from medbp.cohort.outcomes.times import read_duration
from medbp.evaluation.prediction import predict, predict_endpoint, review_stays, serves
from medbp.evaluation.saved_model import Admission, SavedModel
from medbp.metrics.catalogue import PREDICTION_COVERAGE
from medbp.tables.errors import listed
from medbp.tables.table import Table

MODEL_USED, ALL_INPUTS, AT_ADMISSION = "model_used", "all inputs", "admission inputs"
FOR_AMOUNTS = {  # an outcome that is not a time, such as a cost
    "expected_stay": "expected_amount",
    "median_stay": "median_amount",
    "expected_stay_high": "expected_amount_high",
    "longer_than_expected": "higher_than_expected",
}


def predict_stays(
    model: SavedModel, admission: Admission, path: Path, **options: str | int | None
) -> tuple[NewPatients, pd.DataFrame]:
    """The table's rows, and the columns to add."""
    early = {known.name: known for known in admission.inputs.columns}
    later = [known for known in model.inputs.columns if known.name not in early]
    table = open_like(model.inputs, path, [*admission.stay.columns, *early, *(each.name for each in later)], **options)
    reviewed = all(name in table for name in [*admission.stay.columns, *early])
    forecasts = admission.endpoint is not None and admission.endpoint.needed is not None  # not in format 1
    forecasts &= all(name in table for name in early)

    # A table may lack what is not known at admission. That of a study with [orders] has no days of treatment.
    units = [known for known in later if known.origin == "orders"]
    unrecorded = later if forecasts else units if reviewed else []
    whole = not unrecorded or any(known.name in table for known in unrecorded)
    wanted = {known.name: known for known in model.inputs.columns * whole}
    wanted |= early if reviewed or forecasts else {}
    patients = _read(table, model.inputs.model_copy(update={"columns": list(wanted.values())}))

    notes, columns = [], pd.DataFrame(index=patients.inputs.index)
    if whole or forecasts:
        inputs = patients.inputs.reindex(columns=list(dict.fromkeys([*wanted, *(each.name for each in later)])))
        columns = _by_best_model(model, admission if forecasts else None, inputs)
        notes.append(
            f"A prediction is the median for such patients, within its {PREDICTION_COVERAGE:.0%} prediction interval."
            + " To plan beds or costs, add up the means." * ("regression_mean" in columns)
        )
    else:
        notes.append(f"For the two models' predictions too, add the days of {listed([each.name for each in units])}.")
    try:
        if not reviewed:
            lacking = [name for name in [*admission.stay.columns, *early] if name not in table]
            raise InputError(f"{table.file} lacks {listed(lacking)}.")
        review = review_stays(admission, patients.inputs, read_duration(table, admission.stay))
    except InputError as reason:
        if columns.empty:
            raise
        notes.append(f"No row is marked as above what was expected: {reason}")
    else:
        columns = columns.join(review if admission.stay.is_time else review.rename(columns=FOR_AMOUNTS))
        notes.append(
            f"{(review['longer_than_expected'] == 'yes').sum():,} row(s) lie above what was expected: beyond the "
            f"{PREDICTION_COVERAGE:.0%} prediction interval from "
            f"{'the admission-time inputs' if admission.endpoint else 'the median'}."
        )
        if model.endpoints["outcome"].needed is None:
            notes.append("In a model from an earlier release, expected_stay is no mean. Run the study again for one.")
    return replace(patients, notes=[*patients.notes, *notes]), columns


def _read(table: Table, schema: Schema) -> NewPatients:
    if schema.columns:
        return patients_in(table, schema)
    rows = pd.RangeIndex(len(table))
    return NewPatients(table.to_frame(), pd.DataFrame(index=rows), schema, pd.Series("", rows), table.remarks)


def _by_best_model(model: SavedModel, admission: Admission | None, inputs: pd.DataFrame) -> pd.DataFrame:
    """The model on all inputs where a row has enough of those that come later, and otherwise that for admission."""
    columns, full = predict(model, inputs), serves(model.endpoints["outcome"], model.inputs, inputs)
    used = np.where(full, ALL_INPUTS, "")
    if admission and admission.endpoint:
        later = inputs.drop(columns=[known.name for known in admission.inputs.columns])
        early = ~full | (later.isna().all(axis=1).to_numpy() & (not later.columns.empty))
        columns.loc[early] = predict_endpoint(admission.endpoint, admission.inputs, inputs).loc[early]
        used = np.where(early, np.where(serves(admission.endpoint, admission.inputs, inputs), AT_ADMISSION, ""), used)
    return columns.assign(**{MODEL_USED: used})
