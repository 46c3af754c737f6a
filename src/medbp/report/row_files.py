"""Patients' rows as a CSV or Excel file. Unlike the files of an output folder, these are not for sharing."""

import codecs
import re
import tempfile
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from python_calamine import CalamineError, CalamineWorkbook
from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from medbp.cohort.spec import Spec
from medbp.tables.errors import InputError

DECIMALS = 6
NOTE = "medbp_note"  # the last column of held-out predictions
EXCEL_ROWS, EXCEL_COLUMNS, EXCEL_CHARACTERS = 1_048_575, 16_384, 32_767  # the header takes one more row
# A spreadsheet runs a cell that starts with one of =@+-, unless it is a number or only signs, like ++ or -.
FORMULA = r"^\s*([=@]|[+-].*[^0-9eE.,%\s/+-])"
NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,10})(?:\.([0-9]+))?([eE][+-][0-9]{1,2})?")  # a longer one is an identifier


def check_output(output: Path, last_column: str, table: Path, advice: str) -> None:
    """Only a file that ends in `last_column`, as ours do, may be replaced. `table` is the file that is being read."""
    if output.suffix.lower() not in (".csv", ".xlsx"):
        raise InputError(f"Predictions are written as CSV or Excel. End the name {output.name} with .csv or .xlsx.")
    if output.exists() and (not _ends_in(output, last_column) or (table.exists() and output.samefile(table))):
        raise InputError(f"{output} exists, and medbp will not overwrite it. {advice}")
    try:
        tempfile.TemporaryFile(dir=next(path for path in output.absolute().parents if path.exists())).close()
    except OSError as error:
        raise InputError(f"{output} cannot be written: {error.strerror}. {advice}") from None


def check_held_out(spec: Spec, out: Path, rows: int = 0) -> None:
    """Refuse a `held_out` file that would be shared with the folder `out`, or could not be written."""
    if spec.held_out is None:
        return
    path, advice = spec.locate(spec.held_out), "Give held_out another path in the spec."
    if (path.parent.resolve() / path.name).is_relative_to(out.resolve()):
        raise InputError(f"{path.name} would hold patients' rows, so it may not lie in the output folder. {advice}")
    check_output(path, NOTE, spec.locate(spec.table), advice)
    _check_size(path, rows)


def _check_size(output: Path, rows: int, columns: int = 0) -> None:
    if _is_workbook(output) and (rows > EXCEL_ROWS or columns > EXCEL_COLUMNS):
        raise InputError(
            f"{output.name} would be too large for Excel, whose sheets hold {EXCEL_ROWS:,} rows below the header and "
            f"{EXCEL_COLUMNS:,} columns. End the name with .csv."
        )


def write_rows(frame: pd.DataFrame, output: Path) -> None:
    """Columns hold floats or text. An earlier file stays whole until the new one is."""
    _check_size(output, *frame.shape)
    output.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=output.parent, prefix=".medbp-") as staging:
        staged = Path(staging, output.name)
        (_write_workbook if _is_workbook(output) else _write_csv)(frame.round(DECIMALS), staged)
        staged.replace(output)


def _is_workbook(path: Path) -> bool:
    return path.suffix.lower() == ".xlsx"


def _ends_in(path: Path, column: str) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        if not _is_workbook(path):
            return file.readline().rstrip().endswith(f'{column}"'.encode())
        try:
            book = CalamineWorkbook.from_filelike(file)
            header = book.get_sheet_by_name(book.sheet_names[0], load_merged_cells=False).to_python(nrows=1)
        except CalamineError:
            return False
    return len(book.sheet_names) == 1 and any(str(row[-1]).endswith(column) for row in header)


def _write_csv(frame: pd.DataFrame, path: Path) -> None:
    columns = [_as_text(pa.array(column)) for _name, column in frame.items()]
    names = _as_text(pa.array(list(map(str, frame.columns)))).to_pylist()
    with path.open("wb") as file:
        file.write(codecs.BOM_UTF8)  # or Excel misreads Chinese
        pyarrow.csv.write_csv(pa.table(columns, names=names), file)


def _as_text(cells: pa.Array) -> pa.Array:
    """Put an apostrophe before any text that a spreadsheet would run as a formula."""
    if pa.types.is_floating(cells.type):
        return cells
    cells = cells.cast(pa.string())
    if not pc.any(pc.match_substring_regex(pc.unique(cells), FORMULA)).as_py():
        return cells
    return pc.replace_substring_regex(cells, FORMULA, r"'\0", max_replacements=1)


def _write_workbook(frame: pd.DataFrame, path: Path) -> None:
    workbook = Workbook(path, {"constant_memory": True, "tmpdir": path.parent, "nan_inf_to_errors": True})
    sheet, styles = workbook.add_worksheet("predictions"), {0: None}
    sheet.freeze_panes(1, 0)
    sheet.set_column(0, frame.shape[1] - 1, 16)
    columns = [[str(name), *_cells(column)] for name, column in frame.items()]
    for row, cells in enumerate(zip(*columns, strict=True)):
        for place, cell in enumerate(cells):
            if isinstance(cell, tuple):
                value, decimals = cell
                if decimals not in styles:
                    styles[decimals] = workbook.add_format({"num_format": "0." + "0" * decimals})
                sheet.write_number(row, place, value, styles[decimals])
            elif len(cell) > EXCEL_CHARACTERS:
                workbook.close()
                raise InputError(f"Row {row + 1:,} has a cell that is too long for Excel. End {path.name} with .csv.")
            elif cell.startswith("<r>"):  # xlsxwriter would take it for markup of its own
                sheet.write_rich_string(row, place, cell[0], cell[1], cell[2:])
            elif cell:
                sheet.write_string(row, place, cell)
    try:
        workbook.close()
    except FileCreateError as error:  # such as a full disk
        raise OSError(f"{path.name} cannot be written: {error}") from None


def _cells(column: pd.Series) -> list[str | tuple[float, int]]:
    """Text, or a number with the decimals to show if it was written with a last 0, as 1.10 is.

    A column stays text if it has digits that are no plain number, such as 007 or 1,5. A limit such as <5 may stand.
    """
    if column.dtype.kind == "f":
        return [(value, 0) if value == value else "" for value in column.tolist()]
    texts: list[str] = column.fillna("").tolist()
    numbers = {}
    for text in set(texts):
        if found := NUMBER.fullmatch(text):
            numbers[text] = float(text), len(found[1] or "") * (text.endswith("0") and not found[2])
        elif re.search(r"\d", text) and text[0] not in "<>≤≥":
            return [*texts]
    return [numbers.get(text, text) for text in texts]
