"""model.json: the regression, the tuned network and the paper's network, as versioned plain JSON.

A released format must open in every later release: add fields with defaults, or add a step to migration.py.
"""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np

from medbp.cohort import Cohort, InputError, Schema
from medbp.cohort.spec import Kind, Outcome
from medbp.evaluation.fitting import Fitted
from medbp.evaluation.migration import from_format_1
from medbp.evaluation.models import PAPER_NETWORK, RIVALS
from medbp.evaluation.predictor import Predictor
from medbp.evaluation.saved_network import SavedNetwork
from medbp.evaluation.stored import Stored
from medbp.evaluation.tasks import TASKS, Task, task_for
from medbp.evaluation.tasks.continuous import covered
from medbp.evaluation.validation import Validation
from medbp.language import N_
from medbp.metrics.arrays import Floats

FORMAT = 2
NOTICE = N_("For research only. These models are not for the care of patients.")
MOST_COVERAGE_LOST = 0.1  # without an input; beyond it, a 90% prediction interval would miss twice as often
ROWS_TESTED = 2000
OUTCOME_KEYS = {"outcome", "recurrence", "patient", "repeated_rows", "allow", "cut_offs"}

Final = tuple[Cohort, Mapping[str, Fitted]]  # a cohort, and the models fitted to all of its rows


class Endpoint(Stored):
    """Both rivals for one outcome. They serve a row that has some input, and all that are `needed`."""

    kind: Kind
    positive: str | None = None
    horizon: float | None = None
    time_unit: str | None = None
    average: float | None = None  # the prediction without predictors, which is the default cut-off of a risk
    models: dict[str, Predictor]
    paper_network: SavedNetwork | None = None
    needed: list[str] | None = None  # None serves every row, as format 1 did
    absent_levels: dict[str, list[str | float]] = {}  # no patient of this outcome had them, so they count as missing
    ignores_death: bool = False  # format 1's recurrence
    further: list[Endpoint] = []  # the models of each horizon after the first

    @classmethod
    def of(cls, cohort: Cohort, models: Mapping[str, Fitted], further: Sequence[Final] = ()) -> Self:
        task = models[RIVALS[0]].task
        return cls(
            kind=cohort.spec.kind,
            positive=cohort.classes[1] if cohort.classes else None,
            horizon=cohort.spec.outcome.horizon,
            time_unit=cohort.spec.outcome.unit,
            average=float(f"{task.headline(models['baseline'].predict(cohort.X[:1]))[0]:.3g}"),
            models={name: Predictor.of(models[name]) for name in RIVALS},
            paper_network=SavedNetwork.of(models.get(PAPER_NETWORK), cohort),
            needed=_needed(cohort, models) if task.has_prediction_interval else [],
            absent_levels=cohort.absent_levels,
            further=[Endpoint.of(*each) for each in further],
        )

    @property
    def task(self) -> Task:
        return TASKS[self.kind].of(self.horizon, self.time_unit)


def _needed(cohort: Cohort, models: Mapping[str, Fitted]) -> list[str]:
    """The inputs without which a prediction interval would no longer hold."""
    rows = slice(None, None, 1 + len(cohort) // ROWS_TESTED)
    X, sources = cohort.X[rows], np.array(cohort.schema.sources)

    def coverage(inputs: Floats) -> Floats:
        return np.array([covered(cohort.y[rows], models[name].predict(inputs)).mean() for name in RIVALS])

    least = coverage(X) - MOST_COVERAGE_LOST
    return [name for name in cohort.inputs if (coverage(np.where(sources == name, np.nan, X)) < least).any()]


class Admission(Stored):
    """The stay to expect at admission: by the models of `endpoint` on `inputs` or, with no inputs, `constant`."""

    stay: Outcome  # where a table holds the observed stay
    inputs: Schema
    endpoint: Endpoint | None = None
    constant: list[float] = []

    @classmethod
    def of(cls, whole: Final, early: Final | None) -> Self:
        cohort, models = early or whole
        if early:
            return cls(stay=cohort.spec.outcome, inputs=cohort.schema, endpoint=Endpoint.of(cohort, models))
        constant = models["baseline"].predict(cohort.X[:1])[0].tolist()
        return cls(stay=cohort.spec.outcome, inputs=cohort.schema.select([]), constant=constant)


class SavedModel(Stored):
    format: int = FORMAT
    notice: str = NOTICE
    study: str
    data_note: str | None = None
    departures: str | None = None  # how the run differed from the paper's experiment
    table_sha256: str | None = None
    language: str = "en"
    labels: dict[str, str] = {}
    outcome_keys: dict[str, Any] = {}  # those of the spec by which `medbp validate` reads a table; not in format 1
    preferred: dict[str, str] = {}  # the model that the report recommended, by endpoint
    inputs: Schema
    endpoints: dict[str, Endpoint]  # "outcome", and "recurrence" if the study has it
    admission: Admission | None = None  # the pathway study's

    @classmethod
    def of(cls, final: Mapping[str, Final], further: Mapping[str, Sequence[Final]] | None = None) -> Self:
        """`final` has "outcome", and perhaps "recurrence" or "admission". `further` has their other horizons."""
        cohort, further = final["outcome"][0], further or {}
        task = task_for(cohort.spec)
        outcomes = {name: each for name, each in final.items() if name != "admission"}
        return cls(
            study=cohort.spec.study,
            data_note=cohort.spec.data_note,
            language=cohort.spec.language,
            labels=cohort.spec.labels,
            outcome_keys=cohort.spec.model_dump(include=OUTCOME_KEYS, exclude_defaults=True),
            inputs=cohort.schema,
            endpoints={name: Endpoint.of(*each, further.get(name, ())) for name, each in outcomes.items()},
            admission=Admission.of(final["outcome"], final.get("admission")) if task.has_prediction_interval else None,
        )

    @classmethod
    def after(cls, validations: Mapping[str, Validation]) -> Self:
        model = cls.of(
            {name: (each.cohort, each.final) for name, each in validations.items()},
            {name: [(other.cohort, other.final) for other in each.further] for name, each in validations.items()},
        )
        return model.model_copy(
            update={"preferred": {name: each.comparison.recommended for name, each in validations.items()}}
        )

    def to_json(self) -> bytes:
        return (self.model_dump_json(indent=1, exclude_none=True) + "\n").encode()

    @classmethod
    def load(cls, path: Path) -> Self:
        """Read a model, and prove it whole by predicting one empty row."""
        try:
            stored = json.loads(path.read_bytes())
            if stored["format"] > FORMAT:
                raise InputError(f"{path.name} has format {stored['format']}, from a later release. Upgrade medbp.")
            model = cls.model_validate(from_format_1(stored) if stored["format"] == 1 else stored)
            endpoints = [(model.inputs, model.endpoints[name]) for name in {"outcome", *model.endpoints}]
            endpoints += [(inputs, other) for inputs, first in endpoints for other in first.further]
            if admission := model.admission:
                admission.stay.require("pathway", "outcome")
                if admission.endpoint:
                    endpoints.append((admission.inputs, admission.endpoint))
                elif len(admission.constant) not in (3, 4):
                    raise ValueError
            for inputs, endpoint in endpoints:
                empty = np.full((1, len(inputs.names)), np.nan)
                for name in {"regression", *endpoint.models}:
                    endpoint.models[name].fitted(endpoint.task).predict(empty)
                if endpoint.paper_network:
                    endpoint.paper_network.predict(endpoint.task, empty)
        except InputError:
            raise
        except OSError as error:
            raise InputError(f"{path} cannot be read: {error.strerror}. Give the model.json of a run.") from None
        except ValueError, LookupError, TypeError, ArithmeticError, AttributeError:
            raise InputError(f"{path} is damaged or is not a medbp model. Give the model.json of a run.") from None
        return model
