"""What calamine does not tell of an .xlsx file: its hidden rows and percent formats."""

import re
import zipfile
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree

_BUILT_IN_PERCENT = {"9", "10"}


@dataclass(frozen=True)
class Appearance:
    """Rows and columns are counted from 0."""

    hidden: set[int] = field(default_factory=set)
    percent: dict[int, set[int]] = field(default_factory=dict)  # column -> the rows that show 0.3 as 30%


def appearance(path: Path, sheet: str) -> Appearance:
    """Empty for a workbook whose parts are not where Excel puts them, which calamine may still read."""
    with zipfile.ZipFile(path) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            return Appearance()
        xml = archive.read(_part_of(archive, sheet))
        styles = "|".join(_percent_styles(archive)).encode()
    found = Appearance()
    hidden = re.findall(rb'<row (?=[^>]* hidden="[1t])[^>]*?\br="(\d+)"', xml)
    found.hidden.update(int(row) - 1 for row in hidden)
    if styles:
        for letters, row in re.findall(rb'<c r="([A-Z]{1,3})(\d{1,9})"[^>]*? s="(?:%b)"' % styles, xml):
            found.percent.setdefault(_column_number(letters) - 1, set()).add(int(row) - 1)
    return found


def _part_of(archive: zipfile.ZipFile, sheet: str) -> str:
    """The file in the archive that holds a sheet."""
    targets = {link["Id"]: link["Target"] for link in _elements(archive, "xl/_rels/workbook.xml.rels", "Relationship")}
    sheets = {entry["name"]: entry for entry in _elements(archive, "xl/workbook.xml", "sheets/{*}sheet")}
    target = targets[next(value for key, value in sheets[sheet].items() if key.endswith("}id"))]
    return "xl/" + target.removeprefix("/").removeprefix("xl/")


def _percent_styles(archive: zipfile.ZipFile) -> list[str]:
    """A % that is escaped or in quotation marks is only printed, and does not multiply by 100."""
    percent = _BUILT_IN_PERCENT | {
        entry["numFmtId"]
        for entry in _elements(archive, "xl/styles.xml", "numFmts/{*}numFmt")
        if "%" in re.sub(r'"[^"]*"|[\\_].', "", entry["formatCode"])
    }
    styles = _elements(archive, "xl/styles.xml", "cellXfs/{*}xf")
    return [str(number) for number, style in enumerate(styles) if style.get("numFmtId") in percent]


def _elements(archive: zipfile.ZipFile, name: str, below: str) -> list[dict[str, str]]:
    if name not in archive.namelist():
        return []
    return [element.attrib for element in ElementTree.fromstring(archive.read(name)).iterfind("{*}" + below)]


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * int(26**place) for place, letter in enumerate(letters[::-1]))
