"""What all sections of a spec share, and the keys that say how to read a file."""

from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from medbp.cohort.errors import InputError, quoted, suggestion


def _as_texts(value: Any) -> Any:
    """Accept one value or a list, and numbers as well as words."""
    values = value if isinstance(value, list | tuple) else [value]
    return [str(item) if isinstance(item, int | float) else item for item in values]


Texts = Annotated[list[str], BeforeValidator(_as_texts)]


class Section(BaseModel):
    """A table of the spec. An unknown key is refused, as it is usually a slip."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        for key in given if isinstance(given, dict) else ():
            if key not in cls.model_fields:
                advice = suggestion(key, cls.model_fields) or f" Use one of: {', '.join(cls.model_fields)}."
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
    missing: Texts = []

    @classmethod
    def checked(cls, options: dict[str, Any]) -> Self:
        try:
            return cls.model_validate(options)
        except ValidationError as error:
            raise InputError(explain(error)) from None

    def for_another_file(self, sheet: str | int | None = None) -> Self:
        """The keys about values carry over to a second file; those about the first one's layout do not."""
        return self.model_copy(update={"sheet": sheet, "header_row": None})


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
