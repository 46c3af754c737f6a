"""Planted tables for the bladder and diabetes tests, read through a spec as a user's would be."""

import json

import pandas as pd

from medbp.cohort import load_cohort


def noise(rng, rows, columns):
    return pd.DataFrame(rng.normal(size=(rows, columns)).round(3)).add_prefix("x")


def cohort_of(folder, table, study, keys=""):
    table.to_csv(folder / "table.csv", index=False)
    inputs = json.dumps([name for name in table if name.startswith("x")])
    spec = f'study = "{study}"\ntable = "table.csv"\ninputs = {inputs}\n{keys}\n[outcome]\ncolumn = "y"\npositive = 1\n'
    (folder / "study.toml").write_text(spec)
    return load_cohort(folder / "study.toml")
