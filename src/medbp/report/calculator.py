"""calculator.html: the saved models behind a form, in one file that needs no network."""

from collections.abc import Mapping
from typing import Any

from medbp.cohort import Schema
from medbp.cohort.schema import Input
from medbp.evaluation.fitting import LEAST_MEAN_FACTOR
from medbp.evaluation.models import RIVALS
from medbp.evaluation.predictor import Predictor
from medbp.evaluation.saved_model import NOTICE, Endpoint, SavedModel
from medbp.evaluation.tasks import Survival
from medbp.evaluation.tasks.continuous import FARTHEST
from medbp.language import _, current_language, unit_in_words
from medbp.metrics.intervals import number
from medbp.report.answer import recommendation
from medbp.report.html import TEMPLATES
from medbp.report.kinds import kind_of
from medbp.report.style import model_label
from medbp.report.subject import Subject


def calculator(model: SavedModel, subjects: Mapping[str, Subject]) -> bytes:
    """`subjects` are by endpoint. The form asks only for inputs that some model uses, those at admission first."""
    endpoints = {name: (model.inputs, endpoint) for name, endpoint in model.endpoints.items()}
    if model.admission and model.admission.endpoint:
        endpoints = {"admission": (model.admission.inputs, model.admission.endpoint)} | endpoints
    fields = {known.name: known for schema, endpoint in endpoints.values() for known in _used(schema, endpoint)}
    main = subjects[next(iter(endpoints))]
    page = TEMPLATES.get_template("calculator.html").render(
        language=current_language(),
        title=_("Calculator: {outcome}", outcome=main.outcome),
        notes=[_(NOTICE), *filter(None, [model.data_note])],
        fields=[_field(known, main.cohort.spec.label(name)) for name, known in fields.items()],
        sections={name: _section(subjects[name]) for name in endpoints},
        endpoints={name: _endpoint(endpoint, schema, fields) for name, (schema, endpoint) in endpoints.items()},
        farthest=FARTHEST,
        least_mean_factor=LEAST_MEAN_FACTOR,
        words={
            "how": _("Leave a field empty if its value is unknown. What you enter stays on this device."),
            "unknown": _("unknown"),
            "reset": _("Clear"),
            "missing": _("missing"),
            "outside": _("outside the training range"),
            "unreadable": _("not a number, so taken as missing"),
            "none": _("No prediction, as too much is missing."),
            "doubts": _("The prediction is less certain because of these inputs:"),
            "script": _("The calculator needs JavaScript."),
        },
    )
    return page.encode()


def _used(schema: Schema, endpoint: Endpoint) -> list[Input]:
    predictors, sources = (
        [each.models[name] for each in (endpoint, *endpoint.further) for name in RIVALS],
        schema.sources,
    )
    used = {sources[column] for each in predictors for column in each.preparation.columns}
    return [known for known in schema.columns if known.name in used]


def _field(known: Input, label: str) -> dict[str, Any]:
    hint = ""
    if known.low is not None and known.high is not None:
        hint = _("{low} to {high}", low=number(known.low, ".12g"), high=number(known.high, ".12g"))
    options = [_("no"), _("yes")] if known.kind == "yes/no" else known.levels
    if (unit := unit_in_words(known.unit or "")) not in label:
        label = _("{input}, {unit}", input=label, unit=unit)
    return {"label": label, "options": options, "low": known.low, "high": known.high, "hint": hint}


def _section(subject: Subject) -> dict[str, Any]:
    """The words around the results."""
    found, kind = subject.found, kind_of(subject)
    models = {name: model_label(name) for name in sorted(RIVALS, key=lambda name: name != found.recommended)}
    notes = kind.caveats()
    if found.recommended in found.beats_baseline:
        models[found.recommended] = _("{model} (preferred)", model=models[found.recommended])
    else:
        notes.append(recommendation(subject))
    notes += kind.calculator_notes()
    return {"title": kind.calculator_title(), "lines": kind.calculator_lines(), "models": models, "notes": notes}


def _endpoint(endpoint: Endpoint, schema: Schema, fields: Mapping[str, Input]) -> dict[str, Any]:
    """As in model.json, but with places in the form for the names of inputs, and in their lists for categories."""
    places = {name: place for place, name in enumerate(fields)}
    absent = {
        places[name]: [fields[name].levels.index(each) if isinstance(each, str) else each for each in levels]
        for name, levels in endpoint.absent_levels.items()
        if name in places
    }
    columns = [
        {"field": places.get(known.name), "level": level if known.kind == "category" else None}
        for known in schema.columns
        for level in range(1, len(known.names) + 1)
    ]

    def stored(predictor: Predictor) -> dict[str, Any]:
        return predictor.model_dump() | {"columns": [columns[each] for each in predictor.preparation.columns]}

    return {
        "kind": endpoint.kind,
        "fields": [places[known.name] for known in schema.columns if known.name in places],
        "needed": [places[name] for name in endpoint.needed or []],
        "absent": absent,
        "horizons": [
            {
                "horizon": each.horizon,
                "times": each.task.times.tolist() if isinstance(each.task, Survival) else None,
                "models": {name: stored(each.models[name]) for name in RIVALS},
            }
            for each in (endpoint, *endpoint.further)
        ],
    }
