"""However a table is saved, it gives the clean file's cohort."""

import zipfile

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import xlsxwriter
import xlwt

from medbp import read_table
from medbp.cohort import InputError
from medbp.cohort.new_patients import read_new_patients
from medbp.tables import files

NAMES = {"id": "住院号", "age": "年龄", "stage": "分期", "smoker": "吸烟", "status": "结局"}
KEYS = {
    "study": "colorectal",
    "patient": "住院号",
    "inputs": ["年龄", "marker", "分期", "吸烟"],
    "outcome": {"time": None, "start": "start", "end": "last", "event": "结局", "event_value": "死亡"},
}


@pytest.fixture
def export(people):
    people["start"] = pd.Timestamp("2012-01-24") + pd.to_timedelta(people.index * 3, "D")
    people["last"] = people["start"] + pd.to_timedelta(people.pop("time"), "D")
    people.loc[::11, "marker"] = np.nan
    return people.replace({"yes": "是", "no": "否", "dead": "死亡", "alive": "存活"}).rename(columns=NAMES)


def titled(table, path):
    body = table.to_csv(index=False, date_format="%Y/%m/%d", lineterminator="\r\n")
    path.write_bytes(f"随访登记表\r\n\r\n{body}合计,200\r\n\r\n注：不含失访\r\n".encode("gb18030"))


def two_headers(table, path):
    header, body = table.to_csv(index=False).split("\n", 1)
    path.write_text(f"{header}\n,,(岁),(ng/mL),,,,(天),,,\n{body}{header}\n", encoding="utf-8")


def by_hand(table, path):
    table = table.astype(object)
    table.loc[::3, "年龄"] = [f"{age}岁" for age in table["年龄"][::3]]
    table.loc[1::3, "年龄"] = [chr(0xFF10 + age // 10) + chr(0xFF10 + age % 10) for age in table["年龄"][1::3]]
    table.loc[::2, "分期"] = table["分期"][::2].map({"I": "Ⅰ", "II": "ii ", "III": "Ⅲ", "IV": " iv"})
    table.loc[::2, "吸烟"] = table["吸烟"][::2].map({"是": "+", "否": "-"})
    table.loc[::2, "last"] = [f"{day.year}年{day.month}月{day.day}日" for day in table["last"][::2]]
    table.loc[table["marker"].isna(), "marker"] = "未查"
    with pd.ExcelWriter(path, engine="xlsxwriter") as book:
        table.to_excel(book, sheet_name="数据", index=False, startrow=2)
        book.sheets["数据"].merge_range(0, 0, 0, 5, "登记表")
        book.book.add_worksheet()


def old_excel(table, path):
    book = xlwt.Workbook()
    sheet, date = book.add_sheet("a"), xlwt.easyxf(num_format_str="DD/MM/YYYY")
    for row, cells in enumerate([list(table), *table.astype(object).to_numpy()]):
        for column, cell in enumerate(cells):
            if not pd.isna(cell):
                sheet.write(row, column, cell, *[date] * isinstance(cell, pd.Timestamp))
    book.save(path)


def spss(table, path):
    coded = table.assign(结局=table["结局"].map({"存活": 1, "死亡": 2}), marker=table["marker"].fillna(999))
    labels = {"结局": {1: "存活", 2: "死亡"}, "marker": {999: "Unknown"}}
    pyreadstat.write_sav(coded, path, variable_value_labels=labels)


WRITERS = {
    "标题.csv": titled,
    "units.csv": two_headers,
    "semicolons.csv": lambda t, p: t.to_csv(p, sep=";", decimal=",", encoding="utf-8-sig", date_format="%d.%m.%Y"),
    "unicode.txt": lambda t, p: t.to_csv(p, index=False, sep="\t", encoding="utf-16", date_format="%m/%d/%Y"),
    "misnamed.xls": lambda t, p: t.to_csv(p, index=False, sep="\t", date_format="%d-%b-%y"),
    "hand.xlsx": by_hand,
    "old.xls": old_excel,
    "spss.sav": spss,
    "stata.dta": lambda t, p: t.to_stata(p, version=118, write_index=False),
    "table.parquet": lambda t, p: t.to_parquet(p),
}


@pytest.mark.parametrize("file", WRITERS)
def test_every_export_gives_the_clean_cohort(file, export, load, tmp_path):
    clean = load(export, **KEYS)
    WRITERS[file](export, tmp_path / file)
    cohort = load(file, **KEYS)
    pd.testing.assert_frame_equal(cohort.inputs, clean.inputs)
    np.testing.assert_array_equal(cohort.y[:, 0], (export["last"] - export["start"]).dt.days)
    np.testing.assert_array_equal(cohort.y[:, 1], export["结局"] == "死亡")
    assert (cohort.rows_read, cohort.flow, cohort.schema.names) == (200, [], clean.schema.names)


def test_sas_transport(people, load, tmp_path):
    pyreadstat.write_xport(people, tmp_path / "sas.xpt")
    np.testing.assert_allclose(load("sas.xpt").X, load(people).X)


def test_a_labelled_code_can_name_the_event(export, load, tmp_path):
    spss(export, tmp_path / "a.sav")
    cohort = load("a.sav", **KEYS | {"outcome": KEYS["outcome"] | {"event_value": 2}})
    assert cohort.events == (export["结局"] == "死亡").sum()


def test_windows_1252(tmp_path):
    (tmp_path / "a.csv").write_bytes("Größe;Geschlecht\n1,75;männlich\n1,6;weiblich\n".encode("cp1252"))
    assert read_table(tmp_path / "a.csv").to_dict("list") == {
        "Größe": [1.75, 1.6],
        "Geschlecht": ["männlich", "weiblich"],
    }


def test_two_filled_sheets_need_a_choice(people, load, tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx", engine="xlsxwriter") as book:
        people.to_excel(book, sheet_name="2019", index=False)
        people[:100].to_excel(book, sheet_name="2020", index=False)
    with pytest.raises(InputError, match=r"2 filled sheets.*sheet = "):
        load("a.xlsx")
    assert [len(load("a.xlsx", sheet=sheet)) for sheet in ("2020", 2020, 1)] == [100, 100, 200]


def test_digits_are_a_sheets_name_or_else_its_position(people, load, tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx", engine="xlsxwriter") as book:
        for name, rows in (("3", 200), ("b", 100), ("c", 50)):
            people[:rows].to_excel(book, sheet_name=name, index=False)
    assert [len(load("a.xlsx", sheet=sheet)) for sheet in ("2", "3")] == [100, 200]
    for sheet in ("0", "4"):
        with pytest.raises(InputError, match="has no sheet"):
            load("a.xlsx", sheet=sheet)
    assert len(read_new_patients(tmp_path / "a.xlsx", load("a.xlsx", sheet="3").schema)) == 200
    with pytest.raises(InputError, match="3 filled sheets"):
        read_new_patients(tmp_path / "a.xlsx", load("a.xlsx", sheet="2").schema)


def test_a_merged_cell_holds_for_its_rows(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["id", "dose"])
        sheet.merge_range(1, 0, 2, 0, "007")
        sheet.write_column(1, 1, [5, 6])
    assert read_table(tmp_path / "a.xlsx").to_dict("list") == {"id": ["007", "007"], "dose": [5, 6]}


def test_points_can_group_thousands_in_a_workbook(tmp_path):
    pd.DataFrame({"cost": ["5.234,56", "5.500"], "ratio": [2.652, 1.125]}).to_excel(tmp_path / "a.xlsx", index=False)
    assert read_table(tmp_path / "a.xlsx").to_dict("list") == {"cost": [5234.56, 5500], "ratio": [2.652, 1.125]}


def test_total_can_be_a_category(tmp_path):
    (tmp_path / "a.csv").write_text("operation,age\nTotal,50\nPartial,60\nTotal,70\n")
    assert len(read_table(tmp_path / "a.csv")) == 3
    (tmp_path / "a.csv").write_text("operation,sex\nPartial,male\nTotal,male\n")
    assert len(read_table(tmp_path / "a.csv")) == 2


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", b"", "is empty"),
        ("a.csv", b"a,b\n", "no rows"),
        ("a.csv", b"a,b\n1,2\n3,4\n5,6,7\n", "Row 4 .* 3 cells"),
        ("a.csv", b'a,b\n1,"x\n3,y\n5,z\n', "Row 2 .* quotation"),
        ("a.csv", b"a,a\n1,2\n", "2 columns named"),
        ("a.xlsx", b"PK\x03\x04 cut short", "damaged"),
        ("a.sav", b"not SPSS", "damaged"),
        ("a.xls", b"<html><table></table></html>", "web page"),
        ("a.csv", bytes(range(256)) * 9, "not text"),
    ],
)
def test_bad_files_are_refused(name, content, message, tmp_path):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_table(tmp_path / name)


def test_oversized_files_are_refused_before_unpacking(tmp_path, monkeypatch):
    (tmp_path / "long.csv").write_text("a,b\n" + "1,2\n" * 2_000_001)
    (tmp_path / "wide.csv").write_text("a," * 25_001 + "\n1\n")
    with xlsxwriter.Workbook(tmp_path / "stray.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write(0, 0, "a")
        sheet.write(1_000_000, 16_000, "b")
    for file, what in (("long.csv", "rows"), ("wide.csv", "columns"), ("stray.xlsx", "cells")):
        with pytest.raises(InputError, match=f"limit of .* {what}"):
            read_table(tmp_path / file)

    monkeypatch.setattr(files, "MAX_BYTES", 100_000)
    with zipfile.ZipFile(tmp_path / "packed.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", " " * 200_000)
    with pytest.raises(InputError, match="bytes unpacked"):
        read_table(tmp_path / "packed.xlsx")


@pytest.mark.parametrize(
    "rows",
    [
        '1,"x, y",5\n2,z,6\n',
        '1, "x, y", 5\n2, z, 6\n',
        ' "1",  "x, y",5\n2,z,6',
        '1,"x, y",5,,,\n2,z,6, \n',
    ],
)
@pytest.mark.parametrize("above", [0, 100])
def test_spaces_and_spare_separators(rows, above, tmp_path):
    (tmp_path / "a.csv").write_text("a,b,c\n" + "3,w,7\n" * above + rows)
    assert read_table(tmp_path / "a.csv")[above:].to_dict("list") == {"a": [1, 2], "b": ["x, y", "z"], "c": [5, 6]}


def test_full_width_commas(tmp_path):
    (tmp_path / "a.csv").write_text("年龄，分期\n61，II\n70，III\n", encoding="utf-8")
    assert read_table(tmp_path / "a.csv").to_dict("list") == {"年龄": [61, 70], "分期": ["II", "III"]}


def test_a_short_row_is_filled_and_counted(tmp_path):
    (tmp_path / "a.csv").write_text("a,b,c\n1,2,3\n\n4,5\n6,7,\n")
    with pytest.warns(UserWarning, match=r"^1 row.* end early"):
        assert read_table(tmp_path / "a.csv")["c"].isna().tolist() == [False, True, True]


@pytest.mark.parametrize("cells", [3, 40])
def test_a_long_row_far_down_is_named(cells, tmp_path):
    (tmp_path / "a.csv").write_text("a,b\n" + "1,2\n" * 100 + ",".join("7" * cells) + "\n1,2,3,4\n")
    with pytest.raises(InputError, match=f"Row 102 .* {cells} cells"):
        read_table(tmp_path / "a.csv")


@pytest.mark.parametrize(
    ("text", "last"),
    [
        ("a，b，c\n1，x,y，\n", "x,y"),
        ("a,b,c\n" + "1,w,2\n" * 100 + "," * 20 + "\n1,x,2\n", "x"),
        ("a b c\n" + "1 w 2\n" * 100 + " 4  x 6\n", "x"),
        ('a,b,c\n1,"said no, ""never""",2\n', 'said no, "never"'),
    ],
)
def test_what_is_no_separator_stays_in_its_cell(text, last, tmp_path):
    (tmp_path / "a.csv").write_text(text, encoding="utf-8")
    assert read_table(tmp_path / "a.csv")["b"].iloc[-1] == last


@pytest.mark.parametrize(("text", "options"), [("\n\n\n", {}), ("a,b\n\n1,2\n3,4\n", {"header_row": 2})])
def test_an_empty_header_is_refused(text, options, tmp_path):
    (tmp_path / "a.csv").write_text(text)
    with pytest.raises(InputError, match="is empty"):
        read_table(tmp_path / "a.csv", **options)
