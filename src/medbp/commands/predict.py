"""`medbp predict`: a table in, the same table with predictions out."""

import codecs
import tempfile
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from medbp.cohort.new_patients import read_new_patients
from medbp.commands.stays import predict_stays
from medbp.evaluation.prediction import predict
from medbp.evaluation.saved_model import NOTICE, Endpoint, SavedModel
from medbp.evaluation.tasks import Survival
from medbp.tables.errors import InputError

FLAGS = "medbp_flags"
NO_PREDICTION = "no prediction, as too much is missing; "
DECIMALS = 6
# A spreadsheet runs a cell that starts with one of =@+-, unless it is a number or only signs, like ++ or -.
FORMULA = r"^\s*([=@]|[+-].*[^0-9eE.,%\s/+-])"


def predict_table(model_file: Path, table: Path, output: Path, **reading: str | int | None) -> str:
    """Write every row of `table`, in order, with its predictions and flags. Returns a summary."""
    _check_output(output, table)
    model = SavedModel.load(model_file)
    if model.admission:
        patients, columns = predict_stays(model, model.admission, table, **reading)
    else:
        patients = read_new_patients(table, model.inputs, **reading)
        columns = predict(model, patients.inputs)
    unserved = columns.filter(regex="^regression_(risk|prediction)$").isna().any(axis=1)
    flags = patients.flags.mask(unserved, NO_PREDICTION + patients.flags)
    added = columns.round(DECIMALS).assign(**{FLAGS: flags})
    while not set(added).isdisjoint(patients.table):  # the table holds earlier predictions
        added = added.add_prefix("new_")
    _write(pd.concat([patients.table.reset_index(drop=True), added], axis=1), output)

    lines = [f"Wrote {len(patients):,} rows to {output}; {(flags != '').sum():,} have a flag in {added.columns[-1]}."]
    if unserved.any():
        lines.append(f"{unserved.sum():,} row(s) got no prediction, as they lack inputs that the model needs.")
    lines += [_meaning(name, endpoint) for name, endpoint in model.endpoints.items() if endpoint.kind != "pathway"]
    return "\n".join([*lines, *patients.notes, *filter(None, [model.data_note]), NOTICE])


def _meaning(name: str, endpoint: Endpoint) -> str:
    task = endpoint.task
    if not isinstance(task, Survival):
        return f"A risk is the probability of {endpoint.positive}, at the training table's prevalence."
    if endpoint.ignores_death:
        return (
            "This model is from an earlier release. Its columns for recurrence assume that nobody dies first, so they "
            "overstate both the risk and the time free of recurrence. Run the study again for figures that allow for "
            "death."
        )
    event, free = (
        ("recurrence", "alive and free of recurrence") if name == "recurrence" else ("the event", "free of any event")
    )
    return (
        f"The risk of {event} is its probability within {task.span}. The restricted mean is the expected time {free} "
        f"within that period, in {task.unit}."
        + f" A number that ends a column's name is its horizon, in {task.unit}."
        * bool(endpoint.further)
    )


def _check_output(output: Path, table: Path) -> None:
    """Only a file of earlier predictions may be replaced."""
    if output.suffix.lower() != ".csv":
        raise InputError(f"Predictions are written as CSV. End the name {output.name} with .csv.")
    if not output.exists():
        return
    with output.open("rb") as file:
        ours = file.readline().rstrip().endswith(f'{FLAGS}"'.encode())
    if not ours or (table.exists() and output.samefile(table)):
        raise InputError(f"{output} exists, and medbp will not overwrite it. Choose another name with -o.")


def _write(frame: pd.DataFrame, output: Path) -> None:
    columns = [_as_text(pa.array(frame.iloc[:, place])) for place in range(frame.shape[1])]
    names = _as_text(pa.array(list(map(str, frame.columns)))).to_pylist()
    output.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=output.parent, prefix=".medbp-") as staging:
        with Path(staging, output.name).open("wb") as file:
            file.write(codecs.BOM_UTF8)  # or Excel misreads Chinese
            pyarrow.csv.write_csv(pa.table(columns, names=names), file)
        Path(staging, output.name).replace(output)


def _as_text(cells: pa.Array) -> pa.Array:
    """Put an apostrophe before any text that a spreadsheet would run as a formula."""
    if pa.types.is_floating(cells.type):
        return cells
    cells = cells.cast(pa.string())
    if not pc.any(pc.match_substring_regex(pc.unique(cells), FORMULA)).as_py():
        return cells
    return pc.replace_substring_regex(cells, FORMULA, r"'\0", max_replacements=1)
