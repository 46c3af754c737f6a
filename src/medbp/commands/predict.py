"""`medbp predict`: a table in, the same table with predictions out."""

from pathlib import Path

import pandas as pd

from medbp.cohort.new_patients import read_new_patients
from medbp.commands.stays import predict_stays
from medbp.evaluation.prediction import predict
from medbp.evaluation.saved_model import NOTICE, Endpoint, SavedModel
from medbp.evaluation.tasks import Survival
from medbp.report.row_files import check_output, write_rows

FLAGS = "medbp_flags"
NO_PREDICTION = "no prediction, as too much is missing; "


def predict_table(model_file: Path, table: Path, output: Path, **reading: str | int | None) -> str:
    """Write every row of `table`, in order, with its predictions and flags. Returns a summary."""
    check_output(output, FLAGS, table, "Choose another name with -o.")
    model = SavedModel.load(model_file)
    if model.admission:
        patients, columns = predict_stays(model, model.admission, table, **reading)
    else:
        patients = read_new_patients(table, model.inputs, **reading)
        columns = predict(model, patients.inputs)
    unserved = columns.filter(regex="^regression_(risk|prediction)$").isna().any(axis=1)
    flags = patients.flags.mask(unserved, NO_PREDICTION + patients.flags)
    added = columns.assign(**{FLAGS: flags})
    while not set(added).isdisjoint(patients.table):  # the table holds earlier predictions
        added = added.add_prefix("new_")
    write_rows(pd.concat([patients.table.reset_index(drop=True), added], axis=1), output)

    lines = [f"Wrote {len(patients):,} rows to {output}; {(flags != '').sum():,} have a flag in {added.columns[-1]}."]
    if unserved.any():
        lines.append(f"{unserved.sum():,} row(s) got no prediction, as they lack inputs that the model needs.")
    lines += [
        _about_risks(name, each) for name, each in model.endpoints.items() if not each.task.has_prediction_interval
    ]
    lines.append(_about_paper_network(model.endpoints["outcome"], model.departures))
    return "\n".join([*lines, *patients.notes, *filter(None, [model.data_note]), NOTICE])


def _about_paper_network(endpoint: Endpoint, departures: str | None) -> str:
    if not endpoint.paper_network:
        return "This model holds no paper's network, so there are no paper_network columns."
    raw = [f"paper_network_{name}" for name in endpoint.paper_network.outputs]
    whose = f"from an edited network. {departures}" if departures else "the paper's own design, for comparison."
    return f"The paper_network columns are {whose}" + (
        f" {' and '.join(raw)} are its raw outputs, which ignore censoring; a score is no probability." * bool(raw)
    )


def _about_risks(name: str, endpoint: Endpoint) -> str:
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
