"""What all sections of a spec share, and the keys that say how to read a file."""

import datetime
import re
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from medbp.tables.errors import InputError, quoted, suggestion, toml
from medbp.tables.words import fold

EVERY_COLUMN = "*"  # as a key of `missing`
_TOML_NUMBER = r"0|-?[1-9][0-9]{0,14}|-?(0|[1-9][0-9]{0,8})\.[0-9]{0,3}[1-9]"  # those that are read back as written


def _as_texts(value: Any) -> Any:
    """Accept one value or a list, and numbers and dates as well as words."""
    values = value if isinstance(value, list | tuple) else [value]
    return [str(item) if isinstance(item, int | float | datetime.date) else item for item in values]


def _as_missing(value: Any) -> Any:
    """One list for every column, or a list for each of some."""
    lists = {key: _as_texts(codes) for key, codes in value.items()} if isinstance(value, dict) else None
    for codes in [_as_texts(value)] if lists is None else lists.values():
        if not all(isinstance(code, str) for code in codes):
            raise ValueError(f'write missing = [-9], or missing = {{ "{EVERY_COLUMN}" = [-9], size = [999] }}.')
    return _as_texts(value) if lists is None else lists


Texts = Annotated[list[str], BeforeValidator(_as_texts)]


class Section(BaseModel):
    """A table of the spec. An unknown key is refused, as it is usually a slip."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, serialize_by_alias=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        keys = [field.alias or name for name, field in cls.model_fields.items()]
        for key in given if isinstance(given, dict) else ():
            if key not in keys:
                advice = suggestion(key, keys) or f" Use one of: {', '.join(keys)}."
                if any(key in section.model_fields for section in Reading.__subclasses__()):  # the whole spec
                    advice = " Move it above the first [section] heading."
                raise ValueError(f"unknown key {quoted(key)}.{advice}")
        return given


class Reading(Section):
    """What settles an ambiguous file. A key that is left out is worked out from the file."""

    sheet: str | int | None = None
    encoding: str | None = None
    header_row: int | None = Field(default=None, ge=1)
    decimal: Literal[".", ","] | None = None
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    missing: Annotated[list[str] | dict[str, list[str]], BeforeValidator(_as_missing)] = []

    @property
    def missing_by_column(self) -> dict[str, list[str]]:
        """`missing` as a mapping. The list for all columns is under EVERY_COLUMN."""
        return self.missing if isinstance(self.missing, dict) else {EVERY_COLUMN: self.missing}

    def missing_line(self, more: Mapping[str, Iterable[object]]) -> str:
        """The spec's `missing` line with `more` codes for some columns, to take the place of any that it has."""
        lists = {name: list(codes) for name, codes in self.missing_by_column.items() if codes}
        for name, codes in more.items():
            key = next((stated for stated in lists if fold(stated) == fold(name)), name)
            lists[key] = list(dict.fromkeys([*lists.get(key, []), *map(str, codes)]))
        entries = [
            f"{_toml(name, '[A-Za-z0-9_-]+')} = [{', '.join(_toml(code, _TOML_NUMBER) for code in codes)}]"
            for name, codes in lists.items()
        ]
        return f"missing = {{ {', '.join(entries)} }}"

    @classmethod
    def checked(cls, options: dict[str, Any]) -> Self:
        try:
            return cls.model_validate(options)
        except ValidationError as error:
            raise InputError(explain(error)) from None

    def for_another_file(self, sheet: str | int | None = None) -> Self:
        """The keys about values carry over to a second file; those about the first one's layout do not."""
        return self.model_copy(update={"sheet": sheet, "header_row": None})


def _toml(text: str, bare: str) -> str:
    """A key or value in quotes, unless it has the pattern that needs none."""
    return text if re.fullmatch(bare, text) else toml(text)


def explain(error: ValidationError) -> str:
    """Pydantic's findings as plain sentences."""
    sentences = []
    for problem in error.errors():
        key = ".".join(map(str, problem["loc"]))
        if problem["type"] == "missing":
            sentences.append(f"the key {quoted(key)} is missing. Add it.")
        elif problem["type"] == "value_error":
            sentences.append((f"in [{key}], " if key else "") + problem["msg"].removeprefix("Value error, "))
        else:
            sentences.append(f"{quoted(key)} {problem['msg'].removeprefix('Input ')}.")
    return "\n".join(sentences)
