"""A file's bytes and text, and the limits on its size."""

import io
from pathlib import Path

import chardet

from medbp.tables.errors import InputError, quoted

MAX_BYTES = 1_000_000_000
MAX_ROWS = 2_000_000
MAX_COLUMNS = 25_000
MAX_CELLS = 100_000_000
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "gb18030", "cp1252"]


def check_size(path: Path, *, size: int = 0, rows: int = 0, columns: int = 0) -> None:
    """Refuse a table past the limits. Readers call this before they unpack it."""
    for found, limit, what in (
        (size, MAX_BYTES, "bytes unpacked"),
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (rows * columns, MAX_CELLS, "cells"),
    ):
        if found > limit:
            raise too_large(path, limit, what)


def too_large(path: Path, limit: int, what: str) -> InputError:
    return InputError(
        f"{path.name} has more than the limit of {limit:,} {what}. Save only the rows and columns that the study needs."
    )


def read_bytes(path: Path, count: int = -1) -> bytes:
    """The file, or its first `count` bytes."""
    try:
        if not path.is_file():
            raise InputError(f"There is no file at {path}. Check the path; in a spec it is relative to the spec.")
        check_size(path, size=path.stat().st_size)
        with path.open("rb") as file:
            return file.read(count)
    except OSError as error:
        raise InputError(f"{path} cannot be opened: {error.strerror}. Close it in other programs.") from None


def encoding_of(data: bytes) -> str:
    """Bytes that are no text at all get UTF-8, in which they fail."""
    return chardet.detect(data, include_encodings=ENCODINGS, max_bytes=len(data) + 1)["encoding"] or "utf-8"


def read_text(path: Path, encoding: str | None = None) -> str:
    data = read_bytes(path)
    try:
        return io.TextIOWrapper(io.BytesIO(data), encoding or encoding_of(data)).read().removeprefix("\ufeff")
    except UnicodeError, LookupError:
        cause = f"cannot be read as {quoted(encoding)}" if encoding else "is not text in a usual encoding"
        raise InputError(
            f'{path.name} {cause}. Save it as UTF-8, or name its encoding in the spec, such as encoding = "big5".'
        ) from None
