"""model.json: the regression and the tuned network with their preparation, as versioned plain JSON.

A released format must open in every later release: add fields with defaults, or migrate in `load`.
"""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

import numpy as np
from pydantic import BaseModel, ConfigDict

from medbp import network
from medbp.cohort import Cohort, InputError, Schema
from medbp.cohort.spec import Kind, Outcome
from medbp.evaluation.arrays import Floats
from medbp.evaluation.cox import RidgeCox
from medbp.evaluation.fitting import Fitted
from medbp.evaluation.models import RIVALS
from medbp.evaluation.taming import Measurement, tame
from medbp.evaluation.tasks import Continuous, Diagnosis, Estimator, Survival, Task

FORMAT = 1
NOTICE = "For research only. These models are not for the care of patients."
EXPECTED = "expected"  # the final model that says how long a stay should have been


class _Stored(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class Preparation(_Stored):
    """Take these columns of the model matrix, fill their gaps, tame the measurements, and standardise."""

    columns: list[int]
    fill: list[float]
    measurements: list[Measurement]
    centre: list[float]
    scale: list[float]

    @classmethod
    def of(cls, pipeline: Estimator) -> Self:
        fill, scaler = pipeline["simpleimputer"].statistics_, pipeline["standardscaler"]
        columns = getattr(pipeline[1], "columns_", np.arange(len(fill)))
        return cls(
            columns=columns.tolist(),
            fill=fill[columns].tolist(),
            measurements=pipeline["tamer"].measurements_,
            centre=scaler.mean_.tolist(),
            scale=scaler.scale_.tolist(),
        )

    def transform(self, X: Floats) -> Floats:
        chosen = X[:, self.columns]
        return (tame(np.where(np.isnan(chosen), self.fill, chosen), self.measurements) - self.centre) / self.scale


class Linear(_Stored):
    """A regression. Cox's has the baseline cumulative hazard at the task's times in place of an intercept."""

    coefficients: list[float]
    intercept: float = 0.0
    baseline_hazard: list[float] = []

    @classmethod
    def of(cls, estimator: Estimator, task: Task) -> Self:
        coefficients = estimator.coef_.ravel().tolist()
        if isinstance(task, Survival):
            return cls(coefficients=coefficients, baseline_hazard=estimator.baseline_hazard(task.times).tolist())
        return cls(coefficients=coefficients, intercept=np.ravel(estimator.intercept_)[0])

    def estimator(self, task: Task) -> Estimator:
        estimator, coefficients = task.regression(penalty=1, rows=1), np.array(self.coefficients)
        if isinstance(task, Survival):
            assert isinstance(estimator, RidgeCox)
            estimator.times_, estimator.cumulative_hazard_ = task.times, np.array(self.baseline_hazard)
        else:
            estimator.intercept_, estimator.classes_ = np.array([self.intercept]), np.array([0, 1])
        estimator.coef_ = coefficients[np.newaxis] if isinstance(task, Diagnosis) else coefficients
        return estimator


class Predictor(_Stored):
    """One of `linear` and `networks` is given. The other fields are those of `Fitted`."""

    preparation: Preparation
    linear: Linear | None = None
    networks: list[dict[str, Any]] = []
    penalty: float | None = None
    log_outcome: bool = False
    offset: float = 0.0
    unit: float = 1.0
    margin: float = 0.0

    @classmethod
    def of(cls, fitted: Fitted) -> Self:
        first = fitted.estimators[0]
        return cls(
            preparation=Preparation.of(fitted.preparation),
            linear=None if hasattr(first, "to_dict") else Linear.of(first, fitted.task),
            networks=[each.to_dict() for each in fitted.estimators if hasattr(each, "to_dict")],
            penalty=fitted.penalty,
            log_outcome=fitted.log_outcome,
            offset=fitted.offset,
            unit=fitted.unit,
            margin=fitted.margin,
        )

    def fitted(self, task: Task) -> Fitted:
        estimators = [self.linear.estimator(task)] if self.linear else list(map(network.from_dict, self.networks))
        return Fitted(
            task, self.preparation, estimators, self.penalty, self.log_outcome, self.offset, self.unit, self.margin
        )


class Endpoint(_Stored):
    kind: Kind
    positive: str | None = None
    horizon: float | None = None
    time_unit: str | None = None
    models: dict[str, Predictor]

    @property
    def task(self) -> Task:
        if self.kind == "survival":
            return Survival(float(self.horizon or np.nan))
        return Diagnosis() if self.kind == "diagnosis" else Continuous()


class Expectation(_Stored):
    """The stay to expect at admission: by `regression` on `inputs` or, with no inputs, `constant` for everyone."""

    stay: Outcome  # where a table holds the observed stay
    inputs: Schema
    regression: Predictor | None = None
    constant: list[float] = []

    @classmethod
    def of(cls, cohort: Cohort, fitted: Fitted) -> Self:
        stay, inputs = cohort.spec.outcome, cohort.with_inputs(cohort.spec.admission_inputs).schema
        if inputs.columns:
            return cls(stay=stay, inputs=inputs, regression=Predictor.of(fitted))
        return cls(stay=stay, inputs=inputs, constant=fitted.predict(cohort.X[:1])[0].tolist())

    def predict(self, X: Floats) -> Floats:
        """(n, 3): the expected stay, then the limits of its prediction interval."""
        if self.regression:
            return self.regression.fitted(Continuous()).predict(X)
        return np.tile(np.reshape(self.constant, 3), (len(X), 1))


class SavedModel(_Stored):
    format: int = FORMAT
    notice: str = NOTICE
    study: str
    data_note: str | None = None
    inputs: Schema
    endpoints: dict[str, Endpoint]  # "outcome", and "recurrence" if the study has it
    expected: Expectation | None = None  # the pathway study's

    @classmethod
    def of(cls, cohort: Cohort, final: Mapping[str, Mapping[str, Fitted]]) -> Self:
        spec = cohort.spec
        endpoints = {
            name: Endpoint(
                kind=spec.kind,
                positive=cohort.classes[1] if cohort.classes else None,
                horizon=getattr(spec, name).horizon,
                time_unit=getattr(spec, name).unit,
                models={model: Predictor.of(models[model]) for model in RIVALS},
            )
            for name, models in final.items()
        }
        expected = Expectation.of(cohort, final["outcome"][EXPECTED]) if EXPECTED in final["outcome"] else None
        return cls(
            study=spec.study, data_note=spec.data_note, inputs=cohort.schema, endpoints=endpoints, expected=expected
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
            model = cls.model_validate(stored)
            for endpoint in model.endpoints.values():
                for predictor in endpoint.models.values():
                    predictor.fitted(endpoint.task).predict(np.full((1, len(model.inputs.names)), np.nan))
            if model.expected:
                model.expected.stay.require("pathway", "outcome")
                model.expected.predict(np.full((1, len(model.expected.inputs.names)), np.nan))
        except InputError:
            raise
        except OSError as error:
            raise InputError(f"{path} cannot be read: {error.strerror}. Give the model.json of a run.") from None
        except (ValueError, LookupError, TypeError, ArithmeticError):
            raise InputError(f"{path} is damaged or is not a medbp model. Give the model.json of a run.") from None
        return model
