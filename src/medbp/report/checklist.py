"""The 27 items of TRIPOD+AI (Collins and others, BMJ 2024;385:e078378) in our own words, and where each is answered."""

from collections.abc import Mapping

import pandas as pd

from medbp.language import N_, _
from medbp.report.blocks import Blocks, Heading, Table

METHODS = "methods"
# The number, the topic, the names of the blocks that answer it, and whether the author must add to them.
ITEMS: list[tuple[str, str, str, bool]] = [
    ("1", N_("A title that names the kind of study, the patients and the outcome"), "", True),
    ("2", N_("An abstract"), "", True),
    ("3", N_("The clinical problem, the model's intended use and known inequalities"), "", True),
    ("4", N_("The aims"), "", True),
    ("5", N_("Where and when the data were collected"), "", True),
    ("6", N_("The setting, who was eligible and how they were treated"), "", True),
    ("7", N_("How the data were checked and prepared"), "flow methods", False),
    ("8", N_("The outcome, its horizon, and who assessed it and how"), METHODS, True),
    ("9", N_("How the predictors were chosen and measured"), "baseline", True),
    ("10", N_("Why there are enough patients"), "patients", True),
    ("11", N_("What was done about missing values"), "baseline methods", False),
    ("12", N_("How the models were built, validated and compared"), METHODS, False),
    ("13", N_("Whether rare outcomes were balanced"), METHODS, False),
    ("14", N_("What was done about fairness"), "subgroups", True),
    ("15", N_("What the model gives, and how any cut-off was set"), "cut-offs methods", False),
    ("16", N_("How the test set differs from the development set"), "", True),
    ("17", N_("Ethical approval and consent"), "", True),
    ("18", N_("Funding, interests, protocol, registration, and access to data and code"), "", True),
    ("19", N_("How patients and the public took part"), "", True),
    ("20", N_("The flow of patients and their characteristics"), "flow baseline", False),
    ("21", N_("The patients and events in each analysis"), "flow", False),
    ("22", N_("The full model, so that others can use it"), "equation nomogram model", False),
    (
        "23",
        N_("Performance with confidence intervals, overall and in subgroups"),
        "performance calibration subgroups test-performance",
        False,
    ),
    ("24", N_("Any updating of the model"), "updating", False),
    ("25", N_("What the results mean"), "", True),
    ("26", N_("The limitations"), "", True),
    ("27", N_("What use in care would need, and the next steps"), "", True),
]


def checklist(numbers: Mapping[str, str], endpoint: str) -> Blocks:
    """`numbers` gives each table's and figure's number by its name. `endpoint` is the report's headline."""
    places = {
        METHODS: _("Methods"),
        "patients": _("The patients"),
        "model": "model.json",
        "updating": _("None was done"),
    }
    places |= numbers
    rows = []
    for number, topic, names, needs_author in ITEMS:
        found = [places.get(f"{endpoint}-{name}") or places.get(name) for name in names.split()]
        where = [place for place in found if place]
        if needs_author:
            where.append(_("the author must complete it") if where else _("The author must supply it"))
        rows.append([number, _(topic), _("; ").join(where)])
    yield Heading(_("TRIPOD+AI checklist"))
    yield Table.of(
        "checklist",
        pd.DataFrame(rows, columns=[_("Item"), _("Topic"), _("Where it is answered")]),
        _(
            "Where this report answers the TRIPOD+AI reporting guideline. The topics are summarised; submit the "
            "official checklist, which divides some of them further (Collins and others, BMJ 2024;385:e078378)."
        ),
    )
