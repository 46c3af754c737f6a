"""Cells as people type them."""

import numpy as np
import pandas as pd
import pytest

from medbp import read_table
from medbp.cohort import InputError

NAN = np.nan


@pytest.fixture
def read(tmp_path):
    def read(cells, separator="\t", name="x", **options):
        pd.DataFrame({"k": "a", name: cells}).to_csv(tmp_path / "a.csv", sep=separator, index=False)
        return read_table(tmp_path / "a.csv", **options)[name]

    return read


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["15,9", "1,234", "1.234,5"], [15.9, 1.234, 1234.5]),
        (["15.9", "1,234", "1,234,567"], [15.9, 1234, 1234567]),
        (["1 234", "1'234.5", "−2", "+3", "1e3", ".5"], [1234, 1234.5, -2, 3, 1000, 0.5]),
        (["<0.5", "＞100", "≥ 7", "3.2↑"], [0.5, 100, 7, 3.2]),
        (["65岁", "６０", "70 years"], [65, 60, 70]),
        (["4.1×10^9/L", "5", "6 ×10^9/L↑"], [4.1, 5, 6]),
        (["未查", "/", "-", "NA", "None", "#DIV/0!", "", "2"], [NAN] * 7 + [2]),
        (["是", "否", "Yes", " n", "TRUE", "0", "不详"], [1, 0, 1, 0, 1, 0, NAN]),
        (["+", "-", "阳性", "(-)"], [1, 0, 1, 0]),
        (["yes", "no", "-"], [1, 0, NAN]),
        (["1.234", "2.5"], [1.234, 2.5]),
    ],
)
def test_numbers(read, cells, expected):
    np.testing.assert_array_equal(read(cells), expected)


@pytest.mark.parametrize(
    ("cells", "separator", "point", "comma"),
    [
        (["1,234", "950"], ",", 1234, 1.234),
        (["1.234", "2.345"], ";", 1.234, 1234),
        (["1.234", "950"], ",", 1.234, 1234),
    ],
)
def test_a_decimal_or_a_thousand_is_never_guessed(read, cells, separator, point, comma):
    with pytest.raises(InputError, match=r"row 2.*decimal = "):
        read(cells, separator)
    assert [read(cells, separator, decimal=mark)[0] for mark in ".,"] == [point, comma]


def test_numbers_survive_any_locale(read, rng):
    values = (rng.normal(size=300) * 10.0 ** rng.integers(0, 7, 300)).round(2)
    for group, mark in (",.", ".,", " ,", "'."):
        cells = [f"{value:,.2f}".translate({ord(","): group, ord("."): mark}) for value in values]
        np.testing.assert_array_equal(read(cells), values)


def test_codes_for_missing(read):
    np.testing.assert_array_equal(read(["999.0", "5", "refused"], missing=[999, "Refused"]), [NAN, 5, NAN])


@pytest.mark.parametrize(
    ("last", "message"),
    [("haemolysed", "row 22.*not a number"), ("inf", "not a number"), ("1.2.3", "not a number"), ("1.7m", "units")],
)
def test_stray_text_never_retypes_a_column(read, last, message):
    with pytest.raises(InputError, match=message):
        read([*range(160, 180), last])


def test_mixed_units_are_refused(read):
    with pytest.raises(InputError, match="units"):
        read(["5 kg", "500 g"])
    with pytest.raises(InputError, match="units"):
        read(["20", "30", "18个月"], name="年龄")


@pytest.mark.parametrize(
    ("cells", "levels"),
    [
        (["Ⅳ", "iii", "III ", "Stage 3", "ⅡA", "I"], ["I", "IIA", "III", "IV"]),
        (["Left", "left ", "Left", "Right.", "Right"], ["Left", "Right"]),
        (["T10", "T2", "None", "n/a"], ["None", "T2", "T10"]),
        (["无", "轻", "重"], ["无", "轻", "重"]),
        (["AA", "Aa", "aa"], ["AA", "Aa", "aa"]),
        (["<60", "≥60"], ["<60", "≥60"]),
        (["-", "1+", "2+"], ["-", "1+", "2+"]),
        (["M", "male", "male", "F"], ["F", "male"]),
        (["le\x02ft", "left", "right\x7f"], ["left", "right"]),
    ],
)
def test_categories(read, cells, levels):
    assert list(read(cells).cat.categories) == levels
    assert list(read(cells[::-1]).cat.categories) == levels


def test_dates(read):
    cells = ["2012-01-24", "2012/1/24 13:05", "24.01.2012", "2012年1月24日", "20120124", "24JAN2012", "Jan 24, 2012"]
    assert set(read([*cells, "40932", "2012-01-24T23:30:00+08:00"])) == {pd.Timestamp("2012-01-24")}


def test_day_and_month_are_never_guessed(read):
    with pytest.raises(InputError, match="date_order"):
        read(["03/04/2020", "05/06/2020"])
    assert read(["03/04/2020"], date_order="mdy")[0].month == 3
    assert read(["03/04/2020", "13/04/2020"])[0].month == 4
    with pytest.raises(InputError, match="not a date"):
        read(["13/04/2020", "14/04/2020", "04/15/2020"])


@pytest.mark.parametrize("form", [" {}", "{} ", "'{}", "{}\u00a0"])
def test_a_padded_amount_is_no_excel_date(form, read):
    costs = [16623.56, 41200, 23950.5]
    assert list(read([form.format(cost) for cost in costs])) == costs


def test_leading_zeros_stay(read):
    assert list(read(["0004101", "0004102"])) == ["0004101", "0004102"]
