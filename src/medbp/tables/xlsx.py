"""What calamine does not tell of an .xlsx file: its size before it is read, hidden rows and percent formats."""

import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree

from medbp.tables.files import check_size

_CELL = rb'<c r="([A-Z]{1,3})(\d{1,9})"'
_BUILT_IN_PERCENT = {"9", "10"}


@dataclass(frozen=True)
class Appearance:
    """Rows and columns are counted from 0."""

    hidden: set[int] = field(default_factory=set)
    percent: dict[int, set[int]] = field(default_factory=dict)  # column -> the rows that show 0.3 as 30%


def check_unpacked_size(path: Path) -> None:
    """Calamine holds a sheet as one rectangle, so a single stray cell far away can exhaust memory."""
    with zipfile.ZipFile(path) as archive:
        check_size(path, size=sum(part.file_size for part in archive.infolist()))
        for name in archive.namelist():
            rows = columns = 0
            for block in _blocks(archive, name) if "worksheets/" in name else ():
                cells = re.findall(_CELL + rb"[^>/]*>", block)
                columns = max([columns, *map(_column_number, {letters for letters, _ in cells})])
                rows = max(rows, int(cells[-1][1]) if cells else 0)
                check_size(path, rows=rows, columns=columns)


def appearance(path: Path, sheet: str) -> Appearance:
    """Empty for the other zipped formats, .ods and .xlsb."""
    found = Appearance()
    with zipfile.ZipFile(path) as archive:
        if not (part := _part_of(archive, sheet)):
            return found
        styles = "|".join(_percent_styles(archive)).encode()
        for block in _blocks(archive, part):
            hidden = re.findall(rb'<row (?=[^>]* hidden="[1t])[^>]*?\br="(\d+)"', block)
            found.hidden.update(int(row) - 1 for row in hidden)
            for letters, row in re.findall(_CELL + rb'[^>]*? s="(?:%b)"' % styles, block) if styles else ():
                found.percent.setdefault(_column_number(letters) - 1, set()).add(int(row) - 1)
    return found


def _part_of(archive: zipfile.ZipFile, sheet: str) -> str | None:
    """The file in the archive that holds a sheet."""
    targets = {link["Id"]: link["Target"] for link in _elements(archive, "xl/_rels/workbook.xml.rels", "Relationship")}
    for entry in _elements(archive, "xl/workbook.xml", "sheets/{*}sheet"):
        if entry["name"] == sheet:
            target = targets[next(value for key, value in entry.items() if key.endswith("}id"))]
            return "xl/" + target.removeprefix("/").removeprefix("xl/")
    return None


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


def _blocks(archive: zipfile.ZipFile, name: str) -> Iterator[bytes]:
    """A part in pieces that end between two tags."""
    rest = b""
    with archive.open(name) as part:
        while block := part.read(1 << 22):
            whole, _, tail = block.rpartition(b">")
            yield rest + whole + b">"
            rest = tail


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * int(26**place) for place, letter in enumerate(letters[::-1]))
