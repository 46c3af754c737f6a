"""The study spec: which table, which columns, and what settles an ambiguous file."""

import tomllib
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import (
    Field,
    PrivateAttr,
    ValidationError,
    model_validator,
)

from medbp.cohort.errors import InputError, listed, quoted
from medbp.cohort.files import read_text
from medbp.cohort.keys import Reading, Section, Texts, explain

Study = Literal["breast", "bladder", "diabetes", "pathway", "colorectal"]
Kind = Literal["diagnosis", "pathway", "survival"]
Unit = Literal["days", "weeks", "months", "years"]
KINDS: dict[str, Kind] = {
    "breast": "diagnosis",
    "bladder": "diagnosis",
    "diabetes": "diagnosis",
    "pathway": "pathway",
    "colorectal": "survival",
}
DAYS_IN: dict[str, float] = {"days": 1, "weeks": 7, "months": 365.25 / 12, "years": 365.25}


class Outcome(Section):
    """Diagnosis: column and positive. Pathway: column, or start and end. Survival: the rest."""

    column: str | None = None
    positive: Texts = []
    time: str | None = None
    start: str | None = None
    end: str | None = None
    event_date: str | None = None
    event: str | None = None
    event_value: Texts = []
    competing_value: Texts = []
    unit: Unit | None = None
    horizon: float | None = Field(default=None, gt=0)

    @property
    def columns(self) -> list[str]:
        return [name for name in (self.column, self.time, self.start, self.end, self.event_date, self.event) if name]

    def require(self, kind: Kind, section: str) -> None:
        """Refuse keys that this kind of study lacks or cannot use."""
        dates = ["start", "end"] if self.start or self.end else None
        needed = {
            "diagnosis": ["column", "positive"],
            "pathway": dates or ["column"],
            "survival": [*(dates or ["time"]), "event", "event_value", "unit", "horizon"],
        }[kind]
        stated = [key for key in type(self).model_fields if getattr(self, key)]
        if lacking := [key for key in needed if key not in stated]:
            raise ValueError(
                f"[{section}] of a {kind} study needs {listed(lacking)}. "
                "In a draft, fill in each line marked TO DO and remove the # before it."
            )
        optional = {"pathway": ["unit"], "survival": ["competing_value", *["event_date"] * bool(dates)]}.get(kind, [])
        if unused := [key for key in stated if key not in needed + optional]:
            raise ValueError(f"[{section}] cannot use {listed(unused)} beside {listed(needed)}. Remove it.")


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


class Spec(Reading):
    """A study.toml. Paths stay as written; `locate` resolves them."""

    study: Study
    table: str
    patient: str | None = None
    inputs: Texts = []
    categorical: Texts = []
    allow: Texts = []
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
    outcome: Outcome
    recurrence: Outcome | None = None
    symptoms: Symptoms | None = None
    orders: Orders | None = None
    _folder: Path = PrivateAttr(Path())

    @property
    def kind(self) -> Kind:
        return KINDS[self.study]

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
        unit = str(own.get("unit", outcome.unit))
        if outcome.horizon and outcome.unit and unit in DAYS_IN:
            defaults["horizon"] = outcome.horizon * (DAYS_IN[outcome.unit] / DAYS_IN[unit])
        return given | {"recurrence": defaults | own}

    @model_validator(mode="after")
    def _keys_fit_the_study(self) -> Self:
        self.outcome.require(self.kind, "outcome")
        only_for = {"recurrence": "survival", "cases": "survival", "batch": "diagnosis"}
        only_for |= {"comparator": "diagnosis"} | dict.fromkeys(("nursing", "admission_inputs", "orders"), "pathway")
        for key, kind in only_for.items():
            if getattr(self, key) and kind != self.kind:
                raise ValueError(f"the {self.study} study does not use {quoted(key)}. Remove it.")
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
