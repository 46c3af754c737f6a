"""Recognise columns that cannot be inputs: identifiers, dates, free text and what is known only at follow-up."""

import re
from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd

from medbp.cohort.privacy import FEWEST_PATIENTS
from medbp.tables.columns import Column
from medbp.tables.dates import possible_dates
from medbp.tables.table import Table, matches
from medbp.tables.words import fold

PATIENT = re.compile(
    r"^(id|mrn|pid|usubjid|subjid|patid)$|\b(patient|subject|participant|person|sample|case|record|hospital|nhs|study|pt|hosp)"
    r" ?(id|no|nr|number|code)$|住院号|病案号|病历号|门诊号|登记号|身份证|(患者|病人|病例)(编号|id)|^编号$"
)
_IDENTIFIER = re.compile(
    r"\bid$|^(no|nr|row|index|serial|seqn|patient|subject|unnamed 0|column 1)$"
    r"|^((first|last|full|family|given|patient) ?|sur)?name$"
    r"|\b(phone|telephone|e ?mail|address|postcode|ssn)$|姓名|名字|序号|编号|床号|电话|手机号|住址|地址|联系方式"
)
_PEOPLE_OR_NOTES = re.compile(
    r"\b(surgeon|doctor|physician|radiologist|pathologist|consultant|nurse|next of kin|comments?|notes?|remarks?)$"
    r"|(医师|医生|护士|术者|联系人|备注)$"
)
_AFTERWARDS = re.compile(
    r"\b(follow ?up|futime|survival|death|died|dead|vital status|censor(ed)?|last contact)\b"
    r"|\b(recur(red|rence)?|relapsed?)\b"
    r"|^(os|dfs|pfs|rfs|dss)( (time|days|months|years|status|event))?$|随访|生存|死亡|复发|结局|转归"
)
_EARLIER = re.compile(r"\b(family|history|previous|prior|baseline|predicted|expected|score|risk)\b|史|既往|术前|评分")


def words_of(name: str) -> str:
    """A column's name as lower-case words: patientID and patient_id both give "patient id"."""
    return re.sub(r"[\W_]+", " ", fold(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).strip()


def named_as_identifier(name: str) -> bool:
    return bool(PATIENT.search(words_of(name)) or _IDENTIFIER.search(words_of(name)))


def named_as_follow_up(name: str) -> bool:
    """A recurrence foretells death too loosely for its values to show that it came later."""
    return bool(_AFTERWARDS.search(words_of(name))) and not _EARLIER.search(words_of(name))


def holds_dates(table: Table, name: str) -> bool:
    """A bare number counts only if it has the form 20120124."""
    amount = re.compile(r"-?\d{0,7}([.,]\d*)?")
    return _mostly(table, name, lambda text: not amount.fullmatch(fold(text)) and possible_dates(text))


def date_columns(table: Table, names: Iterable[str]) -> list[str]:
    """Those of `names` that hold dates. An identifier such as 20120124 only looks like one."""
    return [name for name in names if not named_as_identifier(name) and holds_dates(table, name)]


def holds_partial_dates(table: Table, name: str) -> bool:
    """Months such as 1950-02, or Excel's day numbers in a column that is named as a date."""
    pattern = r"(19|20)\d\d ?[-/年] ?(0?[1-9]|1[0-2]) ?月?|(0?[1-9]|1[0-2])[-/](19|20)\d\d"
    if re.search(r"\b(dob|date)\b|日期|出生年月", words_of(name)):
        pattern += r"|[1-4]\d{4}(\.\d+)?|(19|20)\d\d\.?\d\d?"
    return _mostly(table, name, lambda text: re.fullmatch(pattern, fold(text)) and not _spans_two_years(fold(text)))


def _spans_two_years(text: str) -> bool:
    """A financial year, such as 2008/09."""
    years = re.fullmatch(r"\d\d(\d\d)[-/](\d\d)", text)
    return years is not None and int(years[2]) == int(years[1]) + 1


def holds_pairs(table: Table, name: str) -> bool:
    """Two numbers in a cell, as in a blood pressure of 120/80."""
    return _mostly(table, name, lambda text: re.fullmatch(r"[\d.]+ ?/ ?[\d.]+ ?[a-z]*", fold(text)))


def names_people(name: str, column: Column) -> bool:
    """Staff, relatives and remarks. A name that five patients share would be printed as a category."""
    return column.kind == "category" and bool(_PEOPLE_OR_NOTES.search(words_of(name)))


def labels_groups(table: Table, name: str, patients: int) -> bool:
    """Named like an identifier, but with values that many patients share: site_id, or an address of urban or rural."""
    words = words_of(name)
    coded = re.search(r"\b(id|no|nr|number|code)$|编号$", words) or PATIENT.search(words)
    if not coded and not named_as_identifier(name):
        return False
    values = len(table[name].unique())
    return bool(coded or values <= 4) and values * FEWEST_PATIENTS <= patients


def holds_codes(table: Table, name: str) -> bool:
    """Digits that are no quantity, as they have leading zeros or are too many for a measurement."""
    return bool(matches(table[name][:2000], r"^(0[0-9]{3,}|[0-9]{15,})$").any())


def holds_identifiers(table: Table, name: str, column: Column, patients: int) -> bool:
    """Whether most patients have a value of their own that is text, a code or a running number."""
    if isinstance(column.values, pd.Categorical):
        filled = min(patients, int((column.values.codes >= 0).sum()))
        return len(column.values.categories) > max(10, filled / 2)
    values = column.values[~np.isnan(column.values)]
    if len(values) < 20 or (values != np.round(values)).any():
        return False
    distinct = np.unique(values)
    if len(distinct) < max(20, 0.95 * min(patients, len(values))):
        return False
    span = distinct[-1] - distinct[0] + 1
    # Record and telephone numbers have one length, and are not rounded as large counts are.
    one_length = (
        distinct[0] >= 1e6 and len(f"{distinct[0]:.0f}") == len(f"{distinct[-1]:.0f}") and (distinct % 10).any()
    )
    # In a small table all ages can differ and leave few gaps. Row numbers start at 1, or run past any age.
    running = span <= 1.2 * len(distinct) and (distinct[0] <= 1 or distinct[-1] > 110)
    # The row numbers of a subset have gaps, but still rise.
    rising = (np.diff(values) >= 0).all() and span <= 10 * len(distinct) and (len(distinct) > 100 or distinct[0] <= 10)
    return bool(one_length or running or rising or span < distinct[0] / 100 or holds_codes(table, name))


def _mostly(table: Table, name: str, test: Callable[[str], object]) -> bool:
    """Whether most of a column's first distinct values pass the test."""
    texts = [text for text in table[name][:2000].unique()[:30].to_pylist() if not table.is_missing(text)]
    return sum(bool(test(text)) for text in texts) > 0.5 * len(texts)
