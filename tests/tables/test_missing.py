"""`missing` lists codes for all columns, for one column, or both."""

import datetime
import tomllib

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from medbp import read_table
from medbp.cohort import InputError
from medbp.cohort.new_patients import read_new_patients
from medbp.cohort.schema import Schema
from medbp.tables.keys import Reading


@pytest.mark.parametrize("seed", range(5))
def test_a_columns_code_is_a_true_value_elsewhere(seed, tmp_path):
    rng = np.random.default_rng(seed)
    own, shared = rng.choice(np.arange(10, 20), 2, replace=False).tolist()
    table = pd.DataFrame(rng.integers(10, 20, (80, 2)), columns=["Nodes", "count"])
    table.to_csv(tmp_path / "a.csv", index=False)
    table["Nodes"] = table["Nodes"].mask(table["Nodes"] == own)
    pd.testing.assert_frame_equal(read_table(tmp_path / "a.csv", missing={"nodes": own}), table.astype(float))
    both = read_table(tmp_path / "a.csv", missing={"nodes": [own], "*": [shared]})
    pd.testing.assert_frame_equal(both, table.mask(table == shared).astype(float))


def test_words_and_categories(tmp_path):
    (tmp_path / "a.csv").write_text("grade,site,size\n1,X,4\n9.0,Y,x\n2,Y,77 mm\n9,X,5 mm\n")
    found = read_table(tmp_path / "a.csv", categorical=["grade"], missing={"grade": [9], "size": ["X", 77]})
    assert found.isna().sum().tolist() == [2, 0, 2]


@pytest.mark.parametrize("written", ["1900-01-01", "01/01/1900", "1 Jan 1900", "1900-01-01 00:00:00"])
@pytest.mark.parametrize("stated", [["1900-01-01"], {"seen": [datetime.date(1900, 1, 1)]}])
def test_a_placeholder_date(written, stated, tmp_path):
    (tmp_path / "a.csv").write_text(f"seen,age\n24/03/2011,50\n{written},60\n02/04/2012,70\n")
    found = read_table(tmp_path / "a.csv", missing=stated)["seen"]
    assert found.tolist() == [pd.Timestamp("2011-03-24"), pd.NaT, pd.Timestamp("2012-04-02")]


def test_a_code_that_has_a_label(tmp_path):
    labels = {"site": {1: "left", 2: "right", 8: "other side"}}
    pyreadstat.write_sav(pd.DataFrame({"site": [1, 8, 2]}), tmp_path / "a.sav", variable_value_labels=labels)
    assert read_table(tmp_path / "a.sav", missing={"site": [8]})["site"].isna().tolist() == [False, True, False]


def test_a_saved_model_keeps_the_codes(people, load, tmp_path):
    people.loc[:9, "age"] = 777
    schema = load(people, missing={"age": [777], "stay": [0]}).schema
    (tmp_path / "new.csv").write_text("age,marker,stage,smoker\n777,777,I,no\n")
    new = read_new_patients(tmp_path / "new.csv", Schema.model_validate_json(schema.model_dump_json()))
    np.testing.assert_array_equal(new.X[0, :2], [np.nan, 777])
    assert new.table["age"][0] == "777"
    assert new.flags[0].startswith("age: missing")


def test_a_misspelt_column_is_refused(people, load):
    with pytest.raises(InputError, match=r'missing names the column "markr".*Did you mean "marker"'):
        load(people, missing={"markr": [999]})
    with pytest.raises(InputError, match="write missing = "):
        load(people, missing=[[999]])


def test_the_offered_line_keeps_what_the_spec_has():
    more = {"size, mm": [999, "0.50", "007", -9.5], "分期": ['say "x"\\'], "a": ["1900-01-01"]}
    reading = Reading.checked(tomllib.loads(Reading(missing=["n.d."]).missing_line(more)))
    assert reading.missing == {"*": ["n.d."]} | {name: list(map(str, codes)) for name, codes in more.items()}
    assert Reading(missing={"Size": [9]}).missing_line({"size": [99]}) == "missing = { Size = [9, 99] }"
