"""Calendar dates as people type them. The time of day is ignored."""

import datetime
import re
from collections.abc import Sequence
from functools import partial

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from medbp.language import _
from medbp.tables.errors import InputError, listed, mentioned
from medbp.tables.table import Distinct, Table
from medbp.tables.words import fold

_CLOCK = r"[ T,]+[0-9]{1,2}:[0-9]{2}.*$"
_THREE_PARTS = re.compile(r"(\d{1,4}) ?([-/.年]) ?(\d{1,2}) ?[-/.月] ?(\d{1,4}) ?[日号.]?")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_EXCEL_EPOCH = datetime.date(1899, 12, 30)
_EARLY = 12 / 30.4  # the share of dates that fall on or before the 12th
ORDERS = ("dmy", "mdy", "ymd")
ByOrder = dict[str, datetime.date]


def read_dates(table: Table, names: Sequence[str], *, strict: bool = True) -> dict[str, NDArray[np.datetime64]]:
    """Read date columns together, so that 24/01/2012 in one settles 03/04/2012 in another.

    A missing date is NaT. So is a cell that is no date, unless `strict` refuses it.
    """
    columns = {name: Distinct.of(pc.replace_substring_regex(table[name], _CLOCK, "")) for name in names}
    readings = {text: possible_dates(text) for column in columns.values() for text in column.texts}
    order = table.reading.date_order or _date_order(table, columns, readings)
    swapped = _half_converted(table, columns, readings, order)

    def parse(text: str, swap: bool = False) -> datetime.date | None:
        if table.is_missing(text):
            return None
        date = readings[text].get("any")
        return date.replace(month=date.day, day=date.month) if date and swap else date or readings[text].get(order)

    def is_unread(text: str) -> bool:
        return parse(text) is None and not table.is_missing(text) and fold(text) not in ("-", "无", "none")

    found = {}
    for name, column in columns.items():
        if strict and (unread := column.map(is_unread, bool)).any():
            text = table[name][int(unread.argmax())].as_py()
            raise InputError(
                f"{table.cell(name, text)}, which is not a date ({unread.sum():,} such cell(s)). "
                "Write it as year-month-day. If it stands for a missing date, put this line in the spec: "
                + table.reading.missing_line({name: [text.strip()]})
            )
        days = found[name] = column.map(partial(parse, swap=name in swapped), "datetime64[D]")
        # 1900-01-01 under `missing`, however the file writes it
        stated = [possible_dates(code) for code in table.missing_codes(name)]
        placeholders = np.array([day.get("any") or day.get(order) for day in stated], "datetime64[D]")
        days[np.isin(days, placeholders)] = np.datetime64("NaT", "D")
    return found


def _date_order(table: Table, columns: dict[str, Distinct], readings: dict[str, ByOrder]) -> str:
    """The order of day, month and year that reads most dates. It must be the only one that does."""
    open_texts = [text for text, dates in readings.items() if dates and "any" not in dates]
    score = {order: sum(order in readings[text] for text in open_texts) for order in ORDERS}
    best = [order for order in ORDERS if score[order] == max(score.values())]
    if "dmy" in best and all(re.search(r"\. ?\d{4}", text) for text in open_texts):
        return "dmy"  # nobody writes the month first with points
    for name, column in columns.items():
        for code, text in enumerate(column.texts):
            if len({readings[text].get(order) for order in best}) > 1:
                written = table[name][int((column.codes == code).argmax())].as_py()
                choices = " or ".join(f'date_order = "{order}"' for order in best)
                raise InputError(
                    f"{table.cell(name, written)}, and no date in the file shows which part is the day. "
                    f"State {choices}."
                )
    return best[0]


def _half_converted(table: Table, columns: dict[str, Distinct], readings: dict[str, ByOrder], order: str) -> list[str]:
    """The columns in which Excel swapped day and month where it could, and left days past the 12th as text."""
    found, chance = [], 1.0
    for name, column in columns.items():
        dates = [readings[text] for text in column.texts]
        converted = [date["any"].day for date in dates if "any" in date]
        left = [date[order].day for date in dates if order in date]
        if converted and left and max(converted) <= 12 < min(left):
            found.append(name)
            chance *= _EARLY ** len(converted) * (1 - _EARLY) ** len(left)
    if chance > 1e-3 or order == "ymd":
        return []
    if not table.reading.date_order:
        raise InputError(
            f"In {listed(found)} of {table.file}, Excel swapped day and month in each date up to the 12th: all later "
            "days are still text. Export the table again, or have them swapped back "
            f'with this line in the spec: date_order = "{order}"'
        )
    remark = _(
        "In {names}, Excel swapped day and month in each date up to the 12th; they were swapped back.",
        names=mentioned(found),
    )
    if remark not in table.remarks:
        table.remarks.append(remark)
    return found


def possible_dates(text: str) -> ByOrder:
    """The date under each order of its parts, or under "any" if the order is plain."""
    word = re.sub(r"[ t,]*\d{1,2}[:时]\d{2}.*$", "", fold(text))
    parts: dict[str, Sequence[str | int]] = {}
    if re.fullmatch(r"[1-6]\d{4}([.,]\d+)?", word):  # an Excel date that has lost its format
        return {"any": _EXCEL_EPOCH + datetime.timedelta(int(word[:5]))}
    if compact := re.fullmatch(r"([12]\d{3})(\d\d)(\d\d)(?:\d{6}|\.0)?", word):
        parts = {"any": compact.groups()}
    elif three := _THREE_PARTS.fullmatch(word):
        first, mark, second, third = three.groups()
        parts = {"dmy": (third, second, first), "mdy": (third, first, second), "ymd": (first, second, third)}
        if len(first) == 4 or mark == "年":
            parts = {"any": parts["ymd"]}
    elif len(word) < 35 and len(digits := re.findall(r"\d+", word)) == 2:
        day, year = digits[::-1] if len(digits[0]) == 4 else digits
        for month, name in enumerate(_MONTHS, 1):
            if re.search(rf"(?<![a-z]){name}", word):
                parts = {"any": (year, month, day)}
    return {order: date for order, triple in parts.items() if (date := _date(*triple))}


def _date(year: str | int, month: str | int, day: str | int) -> datetime.date | None:
    number = int(year)
    if len(str(year)) == 2:
        number += 1900 if number >= 69 else 2000  # the POSIX rule
    try:
        return datetime.date(number, int(month), int(day)) if 1850 <= number <= 2250 else None
    except ValueError, OverflowError:
        return None
