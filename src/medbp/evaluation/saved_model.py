"""model.json: the regression and the tuned network with their preparation, as versioned plain JSON.

A released format must open in every later release: add fields with defaults, or add a step to migration.py.
"""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from medbp import network
from medbp.cohort import Cohort, InputError, Schema
from medbp.cohort.spec import Kind, Outcome
from medbp.evaluation.cox import RidgeCox
from medbp.evaluation.fitting import Fitted, Setting
from medbp.evaluation.hazards import CauseHazards
from medbp.evaluation.migration import from_format_1
from medbp.evaluation.models import RIVALS
from medbp.evaluation.preparation import Preparation
from medbp.evaluation.ridge import Regression
from medbp.evaluation.tasks import TASKS, Coding, Continuous, Diagnosis, Estimator, Survival, Task
from medbp.evaluation.tasks.continuous import AmountCoding, covered
from medbp.evaluation.validation import Validation
from medbp.language import N_
from medbp.metrics.arrays import Floats

FORMAT = 2
NOTICE = N_("For research only. These models are not for the care of patients.")
MOST_COVERAGE_LOST = 0.1  # without an input; beyond it, a 90% prediction interval would miss twice as often
ROWS_TESTED = 2000
OUTCOME_KEYS = {"outcome", "recurrence", "patient", "repeated_rows", "allow", "cut_offs"}

Final = tuple[Cohort, Mapping[str, Fitted]]  # a cohort, and the models fitted to all of its rows


class _Stored(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class Linear(_Stored):
    """A regression. Cox's has the baseline cumulative hazard at the task's times in place of an intercept."""

    coefficients: list[float]
    intercept: float = 0.0
    baseline_hazard: list[float] = []

    @classmethod
    def of(cls, estimator: Estimator, task: Task) -> Self:
        coefficients = estimator.coef_.tolist()
        if isinstance(task, Survival):
            return cls(coefficients=coefficients, baseline_hazard=estimator.baseline_hazard(task.times).tolist())
        return cls(coefficients=coefficients, intercept=estimator.intercept_)

    def estimator(self, task: Task) -> Estimator:
        coefficients = np.array(self.coefficients)
        if isinstance(task, Survival):
            cox = RidgeCox()
            cox.coef_, cox.times_, cox.cumulative_hazard_ = coefficients, task.times, np.array(self.baseline_hazard)
            return cox
        return Regression(coefficients, self.intercept, logistic=isinstance(task, Diagnosis))


Part = Annotated[Linear | dict[str, Any], Field(union_mode="left_to_right")]  # a regression or a network


class Predictor(_Stored):
    """`starts` are averaged. Each has one part, or one for the event and one for the competing event."""

    preparation: Preparation
    starts: list[list[Part]]
    penalty: float | None = None
    coding: AmountCoding | None = None

    @classmethod
    def of(cls, fitted: Fitted) -> Self:
        starts = [
            [part.to_dict() if hasattr(part, "to_dict") else Linear.of(part, fitted.task) for part in parts]
            for parts in (getattr(estimator, "causes_", [estimator]) for estimator in fitted.estimators)
        ]
        coding = fitted.setting.coding if isinstance(fitted.setting.coding, AmountCoding) else None
        return cls(preparation=fitted.preparation, starts=starts, penalty=fitted.setting.penalty, coding=coding)

    def fitted(self, task: Task) -> Fitted:
        estimators = []
        for start in self.starts:
            parts = [part.estimator(task) if isinstance(part, Linear) else network.from_dict(part) for part in start]
            estimators.append(CauseHazards.of(parts, task.horizon) if isinstance(task, Survival) else parts[0])
        setting = Setting(self.coding or Coding(), bool(self.preparation.bends), self.penalty)
        return Fitted(task, self.preparation, estimators, setting)


class Endpoint(_Stored):
    """Both rivals for one outcome. They serve a row that has some input, and all that are `needed`."""

    kind: Kind
    positive: str | None = None
    horizon: float | None = None
    time_unit: str | None = None
    average: float | None = None  # the prediction without predictors, which is the default cut-off of a risk
    models: dict[str, Predictor]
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
            needed=_needed(cohort, models) if isinstance(task, Continuous) else [],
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


class Admission(_Stored):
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


class SavedModel(_Stored):
    format: int = FORMAT
    notice: str = NOTICE
    study: str
    data_note: str | None = None
    table_sha256: str | None = None
    language: str = "en"
    labels: dict[str, str] = {}
    outcome_keys: dict[str, Any] = {}  # those of the spec by which `medbp validate` reads a table; not in format 1
    inputs: Schema
    endpoints: dict[str, Endpoint]  # "outcome", and "recurrence" if the study has it
    admission: Admission | None = None  # the pathway study's

    @classmethod
    def of(cls, final: Mapping[str, Final], further: Mapping[str, Sequence[Final]] | None = None) -> Self:
        """`final` has "outcome", and perhaps "recurrence" or "admission". `further` has their other horizons."""
        cohort, further = final["outcome"][0], further or {}
        outcomes = {name: each for name, each in final.items() if name != "admission"}
        return cls(
            study=cohort.spec.study,
            data_note=cohort.spec.data_note,
            language=cohort.spec.language,
            labels=cohort.spec.labels,
            outcome_keys=cohort.spec.model_dump(include=OUTCOME_KEYS, exclude_defaults=True),
            inputs=cohort.schema,
            endpoints={name: Endpoint.of(*each, further.get(name, ())) for name, each in outcomes.items()},
            admission=Admission.of(final["outcome"], final.get("admission")) if cohort.spec.kind == "pathway" else None,
        )

    @classmethod
    def after(cls, validations: Mapping[str, Validation]) -> Self:
        return cls.of(
            {name: (each.cohort, each.final) for name, each in validations.items()},
            {name: [(other.cohort, other.final) for other in each.further] for name, each in validations.items()},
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
                for name in {"regression", *endpoint.models}:
                    endpoint.models[name].fitted(endpoint.task).predict(np.full((1, len(inputs.names)), np.nan))
        except InputError:
            raise
        except OSError as error:
            raise InputError(f"{path} cannot be read: {error.strerror}. Give the model.json of a run.") from None
        except ValueError, LookupError, TypeError, ArithmeticError, AttributeError:
            raise InputError(f"{path} is damaged or is not a medbp model. Give the model.json of a run.") from None
        return model
