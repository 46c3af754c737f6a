"""Spec and table to cohort."""

import hashlib
from pathlib import Path

import numpy as np
import pandas as pd

from medbp.cohort.cohort import Cohort
from medbp.cohort.columns import pool_rare, read_column
from medbp.cohort.formats import open_table
from medbp.cohort.outcomes import read_outcomes
from medbp.cohort.schema import Input, Schema
from medbp.cohort.spec import load_spec


def load_cohort(spec_path: str | Path) -> Cohort:
    spec = load_spec(spec_path)
    path = spec.locate(spec.table)
    table = open_table(path, spec.reading, spec.inputs)
    outcomes = read_outcomes(table, spec)
    keep, flow = np.ones(len(table), dtype=bool), []
    for step, rows in outcomes.exclusions.items():
        if (rows & keep).any():
            flow.append((step, int((rows & keep).sum())))
        keep &= ~rows
    table = table.keep(keep)
    groups = pd.factorize(table[spec.patient].to_pandas())[0] if spec.patient else np.arange(len(table))
    columns = {
        name: pool_rare(read_column(table, name, categorical=name in spec.categorical), groups)
        for name in spec.inputs + spec.extras
    }
    schema = Schema(
        columns=[Input.of(name, column) for name, column in columns.items()], reading=spec.reading
    )
    frame = pd.DataFrame({name: column.values for name, column in columns.items()})
    y = outcomes.y[keep].astype(np.int64 if spec.kind == "diagnosis" else np.float64)
    repeated = pd.concat([frame, pd.DataFrame(y), pd.Series(groups)], axis=1, ignore_index=True).duplicated()
    return Cohort(
        spec,
        frame[spec.inputs],
        schema.select(spec.inputs),
        y,
        None if outcomes.recurrence is None else outcomes.recurrence[keep],
        outcomes.classes,
        groups,
        repeated.to_numpy(),
        frame[spec.extras],
        schema.select(spec.extras),
        len(keep),
        flow,
        outcomes.notes,
        [],
        hashlib.sha256(path.read_bytes()).hexdigest(),
    )
