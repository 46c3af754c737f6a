"""What R, Excel, registries and statistics packages do to a table on its way out."""

import csv
import datetime

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import xlsxwriter

from medbp import read_table
from medbp.cohort import InputError
from medbp.cohort.new_patients import read_new_patients
from medbp.tables.formats import open_table
from medbp.tables.keys import Reading

INPUTS = ["age", "marker", "stage", "smoker"]


@pytest.mark.parametrize("separator", ["\t", " ", ",", ";"])
@pytest.mark.parametrize("quoting", [csv.QUOTE_NONNUMERIC, csv.QUOTE_MINIMAL])
def test_row_names_without_a_heading(separator, quoting, people, load, tmp_path):
    table = people[[*INPUTS, "ill"]].rename(index=str)
    header, body = table.to_csv(sep=separator, quoting=quoting).split("\n", 1)
    (tmp_path / "r.txt").write_text(header.split(separator, 1)[1] + "\n" + body)
    pd.testing.assert_frame_equal(load("r.txt").inputs, load(people).inputs)


def test_a_decimal_comma_is_no_row_name(tmp_path):
    (tmp_path / "a.csv").write_text("id,size,ill\n1,2,5,yes\n2,3,1,no\n3,4,8,no\n")
    with pytest.raises(InputError, match=r"has 4 cells|no column names"):
        read_table(tmp_path / "a.csv")


def test_comment_lines_above_the_header(people, load, tmp_path):
    described = ["\t".join(cells) for cells in (people.columns.str.title(), ["STRING"] * 10, ["1"] * 10)]
    (tmp_path / "a.txt").write_text("".join(f"#{line}\n" for line in described) + people.to_csv(sep="\t", index=False))
    assert list(read_table(tmp_path / "a.txt")) == list(people)
    assert load("a.txt").rows_read == 200
    (tmp_path / "b.csv").write_text("#,site\n#1,left\n#2,right\n")
    assert read_table(tmp_path / "b.csv").shape == (2, 2)


@pytest.mark.parametrize("file", ["a.csv", "a.xlsx"])
def test_a_table_without_names_is_refused(file, people, load, tmp_path):
    del people["smoker"]
    getattr(people, "to_csv" if file == "a.csv" else "to_excel")(tmp_path / file, header=False, index=False)
    with pytest.raises(InputError, match=r"no column names.*header_row = 1"):
        load(file)
    assert len(read_table(tmp_path / file, header_row=1)) == 199


def test_numbers_can_be_names(rng, tmp_path):
    spectra = pd.DataFrame(rng.random((30, 4)).round(2), columns=[400, 402, 404, 406])
    for table in (spectra, spectra.set_axis(range(4), axis=1), (spectra + 402).assign(ill=["yes", "no"] * 15)):
        table.to_csv(tmp_path / "a.csv", index=False)
        assert len(read_table(tmp_path / "a.csv")) == 30


def test_the_stated_number_of_columns(tmp_path):
    names = ",".join(f'"probe {number}, log"' for number in range(25_000))
    (tmp_path / "a.csv").write_text(f"{names}\n" + (",".join(["7.123456"] * 25_000) + "\n") * 2)
    (tmp_path / "b.csv").write_text(f"{names},more\n" + "1," * 25_000 + "1\n")
    table = open_table(tmp_path / "a.csv", Reading())
    assert (len(table.names), table["probe 24999, log"].to_pylist()) == (25_000, ["7.123456"] * 2)
    with pytest.raises(InputError, match="25,000 columns"):
        read_table(tmp_path / "b.csv")


def write_percentages(path, cells, code="0.0%"):
    with xlsxwriter.Workbook(path) as book:
        book.add_worksheet("empty")
        sheet = book.add_worksheet("data")
        sheet.write_row(0, 0, ["ill", "fev"])
        sheet.write_column(1, 0, (["yes", "no"] * len(cells))[: len(cells)])
        sheet.write_column(1, 1, cells, book.add_format({"num_format": code}))


@pytest.mark.parametrize(
    ("cells", "code", "expected"),
    [
        ([0.07, 1.15, "＞130％"], "0.0%", [7, 115, 130]),
        ([0.07, 0.5, "<1%"], "0%", [7, 50, 1]),
        ([0.3, 0.8, "<0.1%"], '0.0"%"', [0.3, 0.8, 0.1]),
        ([0.3, 0.8, 0.5], "0%", [0.3, 0.8, 0.5]),
    ],
)
def test_percent_cells_beside_typed_percentages(cells, code, expected, tmp_path):
    write_percentages(tmp_path / "a.xlsx", cells, code)
    assert read_table(tmp_path / "a.xlsx")["fev"].tolist() == expected


def test_new_patients_get_the_training_tables_percentages(rng, load, tmp_path):
    shares = rng.uniform(0.3, 0.9, 60).round(2).tolist()
    write_percentages(tmp_path / "typed.xlsx", ["<30%", *shares[1:]])
    write_percentages(tmp_path / "plain.xlsx", shares)
    new = read_new_patients(tmp_path / "plain.xlsx", load("typed.xlsx", inputs=["fev"]).schema)
    np.testing.assert_allclose(new.inputs["fev"], np.array(shares) * 100)
    with pytest.raises(InputError, match="training table had fractions"):
        read_new_patients(tmp_path / "typed.xlsx", load("plain.xlsx", inputs=["fev"]).schema)


def test_hidden_rows_are_read_and_counted(people, load, tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx", engine="xlsxwriter") as book:
        for name, hidden in (("other", 5), ("wanted", 31)):
            people.to_excel(book, sheet_name=name, index=False)
            for row in [*range(3, 3 + hidden), 300]:
                book.sheets[name].set_row(row, options={"hidden": True})
    cohort = load("a.xlsx", sheet="wanted")
    assert cohort.rows_read == 200
    assert "31 row(s) are hidden" in "".join(cohort.notes)


@pytest.mark.parametrize(("form", "order"), [("%d/%m/%Y", "dmy"), ("%m-%d-%Y", "mdy")])
def test_dates_that_excel_half_converted(form, order, rng, tmp_path):
    days = pd.Timestamp("2015-01-01") + pd.to_timedelta(rng.integers(0, 2000, 40), "D")
    cells = [datetime.date(day.year, day.day, day.month) if day.day <= 12 else f"{day:{form}}" for day in days]
    pd.DataFrame({"site": "a", "seen": cells}).to_excel(tmp_path / "a.xlsx", index=False)
    with pytest.raises(InputError, match=f'"seen".*swapped day and month.*date_order = "{order}"'):
        read_table(tmp_path / "a.xlsx")
    with pytest.warns(UserWarning, match="swapped back"):
        assert read_table(tmp_path / "a.xlsx", date_order=order)["seen"].tolist() == days.tolist()
    cells = [day if typed else f"{day:{form}}" for day, typed in zip(days, rng.random(40) < 0.5, strict=True)]
    pd.DataFrame({"site": "a", "seen": cells}).to_excel(tmp_path / "a.xlsx", index=False)
    assert read_table(tmp_path / "a.xlsx")["seen"].tolist() == days.tolist()


def test_a_registrys_open_ended_values(tmp_path):
    rows = ["61 years,0", "90+ years,1+", "89 or older,2+", "95岁以上,3+"]
    (tmp_path / "a.csv").write_text("\n".join(["age,her2", *rows]), encoding="utf-8")
    found = read_table(tmp_path / "a.csv")
    assert found.to_dict("list") == {"age": [61, 90, 89, 95], "her2": ["0", "1+", "2+", "3+"]}


def test_only_words_are_offered_as_missing(tmp_path):
    cells = [*range(40, 70), "past 89", "Withheld", "Withheld", "not taken"]
    pd.DataFrame({"site": "a", "age": cells}).to_csv(tmp_path / "a.csv", index=False)
    with pytest.raises(InputError, match=r'missing = { age = \["Withheld", "not taken"\] }$'):
        read_table(tmp_path / "a.csv")


def test_durations_are_days(people, load, tmp_path):
    people["time"] += 0.25
    people.assign(time=pd.to_timedelta(people["time"], "D")).to_parquet(tmp_path / "a.parquet")
    np.testing.assert_allclose(load("a.parquet", "colorectal").y[:, 0], people["time"])


@pytest.mark.parametrize("rows", [[0], [1], [2], [0, 1, 2], [3, 4, 5, 6]])
@pytest.mark.parametrize("suffix", ["sav", "dta"])
def test_value_labels_in_a_file_of_any_size(rows, suffix, people, load, rng, tmp_path):
    people["pain"], people["ward"] = [0, 10, 4, *rng.integers(0, 11, 197)], rng.integers(1, 4, 200)
    people.loc[[50, 60], "ward"] = [5, 6]  # slips of the finger
    labels = {"pain": {0: "no pain", 10: "10 worst"}, "ward": {1: "east", 2: "west", 3: "north"}}
    write = getattr(pyreadstat, f"write_{suffix}")
    write(people, tmp_path / f"all.{suffix}", variable_value_labels=labels)
    write(people.iloc[rows], tmp_path / f"few.{suffix}", variable_value_labels=labels)
    cohort = load(f"all.{suffix}", inputs=["pain", "ward"])
    assert cohort.inputs["pain"].tolist() == people["pain"].tolist()
    assert cohort.inputs["ward"][:50].tolist() == people["ward"][:50].map(labels["ward"]).tolist()
    np.testing.assert_array_equal(read_new_patients(tmp_path / f"few.{suffix}", cohort.schema).X, cohort.X[rows])


def test_a_model_of_bare_codes_reads_a_labelled_file(people, load, rng, tmp_path):
    people["ward"], people["frail"] = rng.integers(1, 4, 200), rng.integers(0, 2, 200)
    cohort = load(people, inputs=["ward", "frail"], categorical=["ward"])
    labels = {"ward": {1: "east", 2: "west"}, "frail": {0: "fit", 1: "frail"}}
    pyreadstat.write_sav(people, tmp_path / "a.sav", variable_value_labels=labels)
    np.testing.assert_array_equal(read_new_patients(tmp_path / "a.sav", cohort.schema).X, cohort.X)


@pytest.mark.parametrize("code", [98, 888, -7])
def test_a_labelled_code_is_no_amount(code, tmp_path):
    table = pd.DataFrame({"score": [*range(20, 97, 4), code, 99]})
    labels = {"score": {code: "declined", 99: "99 and above"}}
    pyreadstat.write_sav(table, tmp_path / "a.sav", variable_value_labels=labels)
    with pytest.raises(InputError, match=r'missing = { score = \["declined"\] }'):
        read_table(tmp_path / "a.sav")
    for missing in ({"score": ["declined"]}, {"score": [code]}, [code]):
        np.testing.assert_array_equal(read_table(tmp_path / "a.sav", missing=missing)["score"][-3:], [96, np.nan, 99])


@pytest.mark.parametrize(
    ("words", "encoding"), [(["未转移", "已经转移"], "gb18030"), (["gutartig", "bösartig"], "cp1252")]
)
def test_a_file_that_names_no_encoding(words, encoding, tmp_path):
    stored = [word.encode(encoding).decode("latin-1") for word in words]
    pd.DataFrame({"finding": pd.Categorical(stored)}).to_stata(tmp_path / "a.dta", version=114, write_index=False)
    assert read_table(tmp_path / "a.dta")["finding"].tolist() == words


@pytest.mark.parametrize(
    ("suffix", "writer", "formats"),
    [
        ("dta", "dta", ["%tdMon_dd,_CCYY", "%-td", "%tcDDmonCCYY_HH:MM"]),
        ("xpt", "xport", ["DDMMYYP10", "WORDDATE18", "DATETIME16"]),
    ],
)
def test_dates_in_any_display_format(suffix, writer, formats, tmp_path):
    day = (datetime.date(2016, 3, 29) - datetime.date(1960, 1, 1)).days
    table = pd.DataFrame({"a": [day], "b": [day], "c": [day * 86_400 * (1000 if suffix == "dta" else 1)]}, dtype=float)
    write = getattr(pyreadstat, f"write_{writer}")
    write(table, tmp_path / f"a.{suffix}", variable_format=dict(zip("abc", formats, strict=True)))
    assert read_table(tmp_path / f"a.{suffix}").iloc[0].tolist() == [pd.Timestamp("2016-03-29")] * 3


@pytest.mark.parametrize("lost", [1, 80, 333, 800])
@pytest.mark.parametrize(("suffix", "writer"), [("xpt", "xport"), ("sav", "sav")])
def test_a_file_that_was_cut_short(lost, suffix, writer, people, tmp_path):
    path = tmp_path / f"a.{suffix}"
    getattr(pyreadstat, f"write_{writer}")(people, path)
    assert len(read_table(path)) == 200
    path.write_bytes(path.read_bytes()[:-lost])
    with pytest.raises(InputError, match=r"cut short|damaged"):
        read_table(path)


def test_a_total_may_be_labelled_in_any_column(people, tmp_path):
    rows = people[["age", "stay", "id"]].to_csv(index=False)
    (tmp_path / "t.csv").write_text(f"{rows},{people['stay'].sum()},Total\n")
    with pytest.warns(UserWarning, match="1 row.* totals"):
        assert read_table(tmp_path / "t.csv")["stay"].tolist() == people["stay"].tolist()


def test_excels_hint_at_the_separator_is_no_header(people, tmp_path):
    (tmp_path / "t.csv").write_text("sep=;\n" + people[["age", "marker"]].to_csv(index=False, sep=";", decimal=","))
    assert read_table(tmp_path / "t.csv")["marker"].tolist() == people["marker"].tolist()
