"""What medbp really says about the noise lesson's tables, when they are saved and loaded like a user's."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from medbp.cohort import Cohort, InputError, load_cohort
from medbp.cohort.sample_size import minimum_sample_size
from medbp.lessons.noise import coin_tosses
from medbp.lessons.noise.coin_tosses import INPUTS, Patients
from medbp.lessons.truths import HORIZON
from medbp.metrics.arrays import Floats

MARKERS = [f"marker_{number + 1}" for number in range(INPUTS)]
DIAGNOSIS = 'study = "breast"\n[outcome]\ncolumn = "diagnosis"\npositive = 1'
SURVIVAL = f"""study = "colorectal"
[outcome]
time = "years"
event = "died"
event_value = 1
unit = "years"
horizon = {HORIZON}"""


def on_sample_size(seed: int, rows: int) -> str:
    patients = coin_tosses.patients(rows, np.random.default_rng(seed))
    return minimum_sample_size(_load(_diagnoses(patients), MARKERS, DIAGNOSIS)).sentence


def on_repeated_patients(seed: int, people: int, visits: int) -> str:
    """The table has a patient column, which the spec forgets to name."""
    patients = coin_tosses.with_visits(people, visits, np.random.default_rng(seed))
    return _response(_diagnoses(patients).assign(patient_id=patients.groups + 1), MARKERS, DIAGNOSIS)


def on_future_input(seed: int, rows: int, agreement: float) -> str:
    patients = coin_tosses.with_treatment(rows, agreement, np.random.default_rng(seed))
    table = _diagnoses(patients).assign(treated=patients.X[:, -1].astype(int))
    return _response(table, [*MARKERS, "treated"], DIAGNOSIS)


def on_censoring(seed: int, rows: int, mean_follow_up: float) -> str:
    patients = coin_tosses.followed_up(rows, mean_follow_up, np.random.default_rng(seed))
    table = _markers(patients.X).assign(years=patients.years, died=patients.died.astype(int))
    return _response(table, MARKERS, SURVIVAL)


def _markers(X: Floats) -> pd.DataFrame:
    return pd.DataFrame(X[:, :INPUTS], columns=MARKERS)


def _diagnoses(patients: Patients) -> pd.DataFrame:
    return _markers(patients.X).assign(diagnosis=patients.y.astype(int))


def _response(table: pd.DataFrame, inputs: list[str], study: str) -> str:
    """The refusal, or else the notes, on one line; empty if the table passes without remark."""
    try:
        return " ".join(_load(table, inputs, study).notes)
    except InputError as refusal:
        return str(refusal).replace("\n", " ")


def _load(table: pd.DataFrame, inputs: list[str], study: str) -> Cohort:
    with TemporaryDirectory() as folder:
        table.to_csv(Path(folder, "table.csv"), index=False, float_format="%.6f")
        spec = Path(folder, "study.toml")
        spec.write_text(f'table = "table.csv"\ninputs = {json.dumps(inputs)}\n{study}\n', encoding="utf-8")
        return load_cohort(spec)
