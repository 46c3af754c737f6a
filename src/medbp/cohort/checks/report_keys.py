"""Refuse [labels], [reference] and [benchmarks] that name what the cohort lacks: a slip would do nothing, silently."""

from collections.abc import Collection, Iterable

from medbp.cohort.cohort import Cohort
from medbp.cohort.spec import Spec
from medbp.tables.errors import InputError, listed, quoted, suggestion
from medbp.tables.words import category_key


def check_report_keys(cohort: Cohort, columns: Collection[str]) -> None:
    """`columns` are all that the table has."""
    spec = cohort.spec
    inputs = {known.name: known for known in cohort.schema.columns}
    inputs |= {known.name: known for known in cohort.extras_schema.columns if known.name in spec.admission_inputs}
    used = [*inputs, *spec.extras, *spec.outcome_columns]
    _require("labels", spec.labels, [*used, *columns], "a column")
    printed = [spec.label(name) for name in dict.fromkeys(used)]
    if twice := [label for label in spec.labels.values() if printed.count(label) > 1]:
        raise InputError(f"[labels] would print two columns as {quoted(twice[0])}. Give each a label of its own.")

    _require("reference", spec.reference, inputs, "an input")
    for name, level in spec.reference.items():
        if not (levels := inputs[name].levels):
            raise InputError(f"[reference] needs categories, and {quoted(name)} has none. List it under categorical.")
        if category_key(level) not in map(category_key, levels):
            raise InputError(f"[reference] gives {quoted(level)} for {quoted(name)}. Choose from {listed(levels)}.")

    for name, chosen in spec.benchmarks.items():
        _require("benchmarks", chosen, inputs, "an input")
        if not chosen:
            raise InputError(f"The benchmark {quoted(name)} has no inputs. List one or more.")


def _require(section: str, names: Iterable[str], known: Collection[str], what: str) -> None:
    for name in names:
        if name not in known:
            advice = suggestion(name, known) or f" Choose from {listed(dict.fromkeys(known))}."
            if name in Spec.model_fields:
                advice = " If it is a key of the spec, move it above the first [section] heading."
            raise InputError(f"[{section}] names {quoted(name)}, which is not {what}.{advice}")
