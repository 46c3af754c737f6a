"""`medbp validate`: saved models, as they are, on new patients whose outcome is known."""

from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from medbp.cohort import Cohort, InputError, Schema, Spec
from medbp.cohort.external import read_test_set
from medbp.cohort.new_patients import open_like, patients_in
from medbp.cohort.spec import load_spec
from medbp.evaluation.baseline import describe_cohort
from medbp.evaluation.comparison import Comparison
from medbp.evaluation.findings import Performance
from medbp.evaluation.fitting import fit
from medbp.evaluation.lineup import line_up
from medbp.evaluation.models import RIVALS
from medbp.evaluation.saved_model import OUTCOME_KEYS, Endpoint, SavedModel
from medbp.evaluation.validation import judge_on
from medbp.language import _, speaking
from medbp.report import patients
from medbp.report.answer import answer
from medbp.report.folder import check_writable, manifest, publish
from medbp.report.manuscript import report_files
from medbp.report.methods import methods
from medbp.report.page import Page
from medbp.report.subject import Subject
from medbp.report.validated import on_test_set
from medbp.tables.errors import listed, mentioned
from medbp.tables.keys import explain


def validate_model(model_file: Path, path: Path, out: Path, spec_file: Path | None, **reading: str | int | None) -> str:
    """Write results.json and the report into `out`, and return the report's opening."""
    model = SavedModel.load(model_file)
    if (out / "model.json").exists():
        raise InputError(f"{out} holds a run, whose report would be lost. Choose another --out.")
    check_writable(out, ["results.json", "report.html", "report.docx"])
    spec = _spec(model, path, spec_file)
    settings = manifest(spec, path)
    if settings["table_sha256"] == model.table_sha256 and not reading.get("sheet"):
        raise InputError(
            f"{path.name} is the table that the models were fitted to, so they would look too good. Give others."
        )
    with speaking(spec.language):
        page, subjects = Page(out), list[Subject]()
        cohorts, notes = _cohorts(model, spec, path, reading)
        for name, (endpoint, cohort, schema) in cohorts.items():
            if not spec.cut_offs and endpoint.average:  # the cut-off of the development set
                cohort = replace(cohort, spec=cohort.spec.model_copy(update={"cut_offs": [endpoint.average]}))
            comparisons = [_judge(each, cohort, schema) for each in (endpoint, *endpoint.further)]
            found = Performance.on(cohort, comparisons[0], comparisons[1:])
            found = replace(found, recommended=model.preferred.get(name, "regression"))  # a test set chooses nothing
            page.record("comparison" if name == "outcome" else name, found)
            subjects.append(Subject(found, endpoint.task, cohort, name, tested=True))

        cohort = subjects[0].cohort
        described = patients.cohort(page.record("cohort", describe_cohort(cohort)), cohort, sample_size=False)
        blocks = list(page.draw(chain(described, *map(on_test_set, subjects), methods(subjects)), ""))
        opening = answer(subjects) | ({_("The models"): " ".join(notes)} if notes else {})
        page.record("answer", list(opening.values()))
        page.record("manifest", settings)
        publish(out, page.files() | report_files(subjects[0], opening, blocks, settings))
    return "\n".join(f"{label}: {text}" for label, text in opening.items())


def _spec(model: SavedModel, path: Path, spec_file: Path | None) -> Spec:
    """The model's own outcome keys, or those of another spec for a table that words its outcome differently."""
    keys: dict[str, Any] = {"language": model.language, "labels": model.labels} | model.outcome_keys
    if spec_file:
        wanted = OUTCOME_KEYS | {"language", "labels", "subgroups", "public", "missing", "decimal", "date_order"}
        keys = load_spec(spec_file).model_dump(include=wanted, exclude_defaults=True)
    elif not model.outcome_keys:
        raise InputError("This model is from a release that did not save its outcome columns. Add --spec study.toml.")
    for section, endpoint in model.endpoints.items():
        if section in keys and endpoint.horizon:
            if keys[section]["unit"] != endpoint.time_unit:
                raise InputError(f"The model counts time in {endpoint.time_unit}. Use that unit in [{section}].")
            keys[section] = keys[section] | {"horizon": [each.horizon for each in (endpoint, *endpoint.further)]}
    if "recurrence" not in model.endpoints or model.endpoints["recurrence"].ignores_death:
        keys.pop("recurrence", None)
    early = model.admission.inputs.columns if model.admission else []
    keys |= {
        "admission_inputs": [known.name for known in early],
        "inputs": [known.name for known in model.inputs.columns],
    }
    try:
        return Spec.model_validate(keys | {"study": model.study, "table": str(path)})
    except ValidationError as error:
        raise InputError(explain(error)) from None


def _cohorts(
    model: SavedModel, spec: Spec, path: Path, reading: dict[str, str | int | None]
) -> tuple[dict[str, tuple[Endpoint, Cohort, Schema]], list[str]]:
    """For each endpoint: its models, its patients and the inputs that the models take. Then any notes."""
    stated = spec.reading.model_dump(exclude_defaults=True)
    schema = model.inputs.model_copy(update={"reading": model.inputs.reading.model_copy(update=stated)})
    table = open_like(schema, path, spec.inputs + spec.outcome_columns, **reading)
    early = model.admission.inputs if model.admission else schema.select([])
    for each in filter(lambda each: each.columns, (schema, early)):
        patients_in(table, each)  # refuses a table without the models' columns
    if strangers := [name for name in spec.subgroups if name not in spec.inputs]:
        raise InputError(f"validate can use only the model's inputs as subgroups. Remove {listed(strangers)}.")
    extras = early.model_copy(update={"columns": early.columns + schema.select(spec.subgroups).columns})
    absent = [endpoint.absent_levels for endpoint in model.endpoints.values()]
    cohort = read_test_set(table, spec, schema, extras, absent)[0]

    found = {"outcome": (model.endpoints["outcome"], cohort, schema)}
    if model.admission and model.admission.endpoint:
        found = {"admission": (model.admission.endpoint, cohort.with_inputs(spec.admission_inputs), early)} | found
    if cohort.recurrence:
        found["recurrence"] = model.endpoints["recurrence"], cohort.recurrence, schema
    notes = [model.data_note] if model.data_note else []
    if empty := [spec.label(name) for name in spec.inputs if name not in cohort.inputs]:
        notes.append(_("The test set has no values for {inputs}.", inputs=mentioned(empty)))
    if "recurrence" in model.endpoints and not cohort.recurrence:
        notes.append(_("The models of recurrence were not judged."))
    return found, notes


def _judge(endpoint: Endpoint, cohort: Cohort, schema: Schema) -> Comparison:
    task, y = endpoint.task, cohort.y.astype(float)
    X = schema.matrix(cohort.inputs.reindex(columns=[known.name for known in schema.columns]))  # with any that is empty
    fitted = {"baseline": fit(line_up(task)["baseline"], task, X, y, cohort.groups, seed=0)}
    fitted |= {name: endpoint.models[name].fitted(task) for name in RIVALS}
    return judge_on(cohort, task, {name: model.predict(X) for name, model in fitted.items()})
