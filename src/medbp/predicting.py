"""`medbp predict`: a table in, the same table with predictions out."""

import codecs
import tempfile
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from medbp.cohort.errors import InputError
from medbp.cohort.new_patients import read_new_patients
from medbp.evaluation.prediction import predict
from medbp.evaluation.saved_model import NOTICE, SavedModel
from medbp.reviewing import predict_stays

FLAGS = "medbp_flags"
DECIMALS = 6
# A spreadsheet runs a cell that starts with one of =@+-, unless it is a number or only signs, like ++ or -.
FORMULA = r"^\s*([=@]|[+-].*[^0-9eE.,%\s/+-])"


def predict_table(model_file: Path, table: Path, output: Path, **reading: str | int | None) -> str:
    """Write every row of `table`, in order, with its predictions and flags. Returns a summary."""
    _check_output(output, table)
    model = SavedModel.load(model_file)
    if model.expected:
        patients, columns = predict_stays(model, model.expected, table, **reading)
    else:
        patients = read_new_patients(table, model.inputs, **reading)
        columns = predict(model, patients.inputs)
    added = columns.round(DECIMALS).assign(**{FLAGS: patients.flags})
    while not set(added).isdisjoint(patients.table):  # the table holds earlier predictions
        added = added.add_prefix("new_")
    _write(pd.concat([patients.table.reset_index(drop=True), added], axis=1), output)

    flagged = int((patients.flags != "").sum())
    lines = [f"Wrote {len(patients):,} rows to {output}; {flagged:,} have a flag in {added.columns[-1]}."]
    for name, endpoint in model.endpoints.items():
        if endpoint.positive:
            lines.append(f"A risk is the probability of {endpoint.positive}, at the training table's prevalence.")
        elif endpoint.horizon:
            lines.append(
                f"For the {name}, risks and restricted means run to {endpoint.horizon:g} {endpoint.time_unit}."
            )
    return "\n".join([*lines, *patients.notes, *filter(None, [model.data_note]), NOTICE])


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
