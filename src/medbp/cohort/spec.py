"""The study spec: which table, which columns, and what settles an ambiguous file."""

import datetime
import tomllib
from collections.abc import Callable
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, Self, cast

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PositiveFloat,
    PrivateAttr,
    StringConstraints,
    ValidationError,
    field_validator,
    model_validator,
)

from medbp.study_folders import read_paper, study_folders
from medbp.tables.errors import InputError, listed, printable, quoted
from medbp.tables.files import read_text
from medbp.tables.keys import Reading, Section, Texts, explain
from medbp.tables.words import fold

Kind = Literal["diagnosis", "pathway", "survival"]
DAYS_IN: dict[str, float] = {"days": 1, "weeks": 7, "months": 365.25 / 12, "years": 365.25}
MOST_HORIZONS, MOST_CUT_OFFS, MOST_BENCHMARKS = 5, 10, 5


def _as_list(value: Any) -> Any:
    values = list(value) if isinstance(value, list | tuple) else [value]
    if any(isinstance(each, bool | str) or each in values[:place] for place, each in enumerate(values)):
        raise ValueError("give a number, or a list of different numbers, without quotes or a unit.")
    return values


Numbers = Annotated[list[PositiveFloat], BeforeValidator(_as_list)]
Label = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=80), AfterValidator(printable)]


def known_study(study: str) -> str:
    if study not in study_folders():
        raise InputError(
            f"There is no study {quoted(study)}. Choose from {listed(study_folders())}. For a study of your own, "
            "MEDBP_STUDIES must name the folder that holds its folder."
        )
    return study


def kind_of(study: str) -> Kind:
    return cast(Kind, read_paper(known_study(study))["kind"])


def _plural(unit: str) -> str:
    return fold(unit).removesuffix("s") + "s"


class Outcome(Section):
    """Diagnosis: column, positive and negative. Pathway: column, or start and end. Survival: the rest."""

    column: str | None = None
    positive: Texts = []
    negative: Texts = []
    time: str | None = None
    event_time: str | None = None
    start: str | None = None
    end: str | None = None
    event_date: str | None = None
    event: str | None = None
    event_value: Texts = []
    censored_value: Texts = []
    competing_value: Texts = []
    unit: str | None = Field(default=None, min_length=1, max_length=30)
    horizons: Numbers = Field(default=[], alias="horizon", max_length=MOST_HORIZONS)
    trust: str | None = None
    allow_exclusions: bool = False

    @property
    def horizon(self) -> float | None:
        """The first, which decides the comparison."""
        return self.horizons[0] if self.horizons else None

    @property
    def columns(self) -> list[str]:
        names = (self.column, self.time, self.start, self.end, self.event_column, self.event)
        return [name for name in names if name]

    @property
    def last_column(self) -> str:
        """The column of the amount, or of the time or date at which a patient was last seen."""
        return str(self.end or self.time or self.column)

    @property
    def event_column(self) -> str | None:
        """The column of the event's own time or date."""
        return self.event_date or self.event_time

    @property
    def unit_name(self) -> str:
        return self.unit or "days"

    @property
    def is_time(self) -> bool:
        """If not, the outcome is an amount such as a cost, and is never converted."""
        return self.unit_name in DAYS_IN

    @field_validator("unit")
    @classmethod
    def _spell_unit(cls, unit: str | None) -> str | None:
        """A slip in a unit of time must not turn a stay into some other amount."""
        if unit is None:
            return None
        word = _plural(unit)
        if word not in DAYS_IN and (near := get_close_matches(word, DAYS_IN, 1, 0.75)):
            raise ValueError(f"{quoted(unit)} is no unit. Did you mean {quoted(near[0])}?")
        return word if word in DAYS_IN else " ".join(printable(unit).split())

    def require(self, kind: Kind, section: str) -> None:
        """Refuse keys that this kind of study lacks or cannot use."""
        dates = ["start", "end"] if self.start or self.end else None
        needed = {
            "diagnosis": ["column", "positive"],
            "pathway": dates or ["column"],
            "survival": [*(dates or ["time"]), "event", "event_value", "unit", "horizon"],
        }[kind]
        stated = [field.alias or key for key, field in type(self).model_fields.items() if getattr(self, key)]
        if lacking := [key for key in needed if key not in stated]:
            raise ValueError(
                f"[{section}] of a {kind} study needs {listed(lacking)}. "
                "In a draft, fill in each line marked TO DO and remove the # before it."
            )
        own_time = "event_date" if dates else "event_time"
        optional = {
            "diagnosis": ["negative"],
            "pathway": ["unit", "allow_exclusions"],
            "survival": [own_time, "censored_value", "competing_value", "trust", "allow_exclusions"],
        }[kind]
        if unused := [key for key in stated if key not in needed + optional]:
            raise ValueError(f"[{section}] cannot use {listed(unused)} beside {listed(needed)}. Remove it.")
        if not self.is_time and (dates or kind == "survival"):
            raise ValueError(f"the unit in [{section}] must be one of {listed(DAYS_IN)}, not {quoted(self.unit)}.")
        if self.trust and not (
            self.event_column and fold(self.trust) in map(fold, [self.event_column, str(self.event)])
        ):
            raise ValueError(f"trust in [{section}] chooses between the columns of event and {own_time}. Name one.")


class Symptoms(Section):
    """A column of delimited symptoms. Synonyms map a name to its other spellings, or a spelling to its name."""

    column: str
    synonyms: dict[str, str | list[str]] = {}


class Orders(Section):
    """Order lines, from which the days of each treatment unit are counted."""

    table: str
    sheet: str | int | None = None
    admission: str
    item: str
    start: str
    stop: str
    admitted: str | None = None
    discharged: str | None = None
    units: str | dict[str, Texts]


class Split(Section):
    """The rows to test on: those with one of the `test` values in a column, or with a date or number `from` one on."""

    column: str
    test: Texts = []
    start: float | datetime.date | None = Field(default=None, alias="from")

    @field_validator("start", mode="wrap")
    @classmethod
    def _explain_start(cls, given: Any, read: Callable[[Any], Any]) -> Any:
        try:
            return read(given)
        except ValidationError:
            raise ValueError("write from = 2019, or a date as from = 2019-07-01.") from None

    @model_validator(mode="after")
    def _has_one_rule(self) -> Self:
        if bool(self.test) == (self.start is not None):
            raise ValueError('give either test = ["south"] or from = 2019.')
        return self


class Spec(Reading):
    """A study.toml. Paths stay as written; `locate` resolves them."""

    study: Annotated[str, AfterValidator(known_study)]
    table: str
    patient: str | None = None
    inputs: Texts = []
    categorical: Texts = []
    allow: Texts = []
    repeated_rows: Literal["copies", "visits"] | None = None
    public: bool = False
    data_note: str | None = None
    external: str | None = None
    external_sheet: str | int | None = None
    subgroups: Texts = []
    batch: str | None = None
    comparator: str | None = None
    nursing: str | None = None
    admission_inputs: Texts = []
    cases: str | None = None
    language: Literal["en", "zh"] = "en"
    cut_offs: Numbers = Field(default=[], max_length=MOST_CUT_OFFS)
    held_out: str | None = None
    labels: dict[str, Label] = {}
    reference: dict[str, Annotated[str, Field(coerce_numbers_to_str=True)]] = {}
    benchmarks: dict[Label, Texts] = Field(default={}, max_length=MOST_BENCHMARKS)
    split: Split | None = None
    outcome: Outcome
    recurrence: Outcome | None = None
    symptoms: Symptoms | None = None
    orders: Orders | None = None
    _folder: Path = PrivateAttr(Path())

    @cached_property
    def kind(self) -> Kind:
        return kind_of(self.study)

    @property
    def reading(self) -> Reading:
        return Reading(**{key: getattr(self, key) for key in Reading.model_fields})

    @property
    def extras(self) -> list[str]:
        """Columns that are read for the report, whether or not they are inputs."""
        names = [*self.subgroups, self.batch, self.comparator, *self.admission_inputs]
        return list(dict.fromkeys(name for name in names if name))

    @property
    def outcome_columns(self) -> list[str]:
        return list(dict.fromkeys(self.outcome.columns + (self.recurrence.columns if self.recurrence else [])))

    @property
    def rounding_days(self) -> float:
        """How far one moment can differ between outcome and recurrence: half the coarser unit, if they have two.

        Dates are exact in any unit.
        """
        both = [keys for keys in (self.outcome, self.recurrence) if keys and keys.unit]
        units = {DAYS_IN[str(keys.unit)] for keys in both}
        return max(units) / 2 if len(units) > 1 and any(keys.time for keys in both) else 0.0

    def for_recurrence(self) -> Self:
        """The same study with recurrence as its outcome."""
        return self.model_copy(update={"outcome": self.recurrence, "recurrence": None})

    def allows(self, column: str) -> bool:
        return fold(column) in map(fold, self.allow)

    def label(self, column: str) -> str:
        """How a column is printed."""
        return self.labels.get(column, column)

    def locate(self, path: str) -> Path:
        return self._folder / Path(path.replace("\\", "/")).expanduser()

    @model_validator(mode="before")
    @classmethod
    def _recurrence_follows_outcome(cls, given: Any) -> Any:
        """Unit and start default to the outcome's, and so does the horizon, in recurrence's own unit."""
        if not isinstance(given, dict) or not isinstance(own := given.get("recurrence"), dict):
            return given
        try:
            outcome = Outcome.model_validate(given.get("outcome"))
        except ValidationError:
            return given  # reported under [outcome]
        defaults: dict[str, Any] = {"unit": outcome.unit, "start": outcome.start if "end" in own else None}
        unit = _plural(str(own.get("unit", outcome.unit)))
        if outcome.horizon and outcome.unit in DAYS_IN and unit in DAYS_IN:
            defaults["horizon"] = [each * (DAYS_IN[outcome.unit] / DAYS_IN[unit]) for each in outcome.horizons]
        return given | {"recurrence": defaults | own}

    @model_validator(mode="after")
    def _keys_fit_the_study(self) -> Self:
        self.outcome.require(self.kind, "outcome")
        only_for = {"recurrence": "survival", "cases": "survival", "batch": "diagnosis"}
        only_for |= {"comparator": "diagnosis"} | dict.fromkeys(("nursing", "admission_inputs", "orders"), "pathway")
        for key, kind in only_for.items():
            if getattr(self, key) and kind != self.kind:
                raise ValueError(f"the {self.study} study does not use {quoted(key)}. Remove it.")
        if not self.outcome.is_time and (self.nursing or self.orders):
            raise ValueError(
                f"nursing and [orders] need a length of stay, not {quoted(self.outcome.unit)}. Remove them."
            )
        if self.split and self.external:
            raise ValueError('[split] and "external" both give a test set. Keep one.')
        if self.cut_offs and (self.kind == "pathway" or max(self.cut_offs) >= 1):
            raise ValueError('"cut_offs" need an outcome with a risk, and lie between 0 and 1: write 0.2 for 20%.')
        if self.recurrence:
            self.recurrence.require("survival", "recurrence")
        if not (self.inputs or self.symptoms or self.orders):
            raise ValueError('"inputs" is empty. List the columns to predict from.')
        return self


def load_spec(path: str | Path) -> Spec:
    """Read and check a study.toml."""
    path = Path(path)
    try:
        spec = Spec.model_validate(tomllib.loads(read_text(path)))
    except tomllib.TOMLDecodeError as error:
        raise InputError(
            f"{path.name} is not valid TOML: {error}. Put text in straight quotes, state each key once, "
            "and write paths with forward slashes."
        ) from None
    except ValidationError as error:
        raise InputError(f"{path.name}: {explain(error)}") from None
    spec._folder = path.absolute().parent
    return spec
