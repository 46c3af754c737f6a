"""A study's report: a page about one cohort, saved with report.html and model.json."""

import json
import platform
from importlib.metadata import version
from pathlib import Path

from medbp.cohort import Cohort
from medbp.evaluation.saved_model import SavedModel
from medbp.evaluation.validation import Validation
from medbp.report.blocks import TEMPLATES
from medbp.report.folder import check_writable, shareable_spec
from medbp.report.page import Page
from medbp.report.wording import answer, methods

LIBRARIES = ("medbp", "numpy", "scipy", "pandas", "numba", "scikit-learn", "statsmodels", "lifelines", "shap")


class Report(Page):
    def __init__(self, cohort: Cohort, out: str | Path, seed: int, quick: bool) -> None:
        super().__init__(out, cohort.spec.data_note or "")
        check_writable(self.out, ["report.html", "model.json"])
        self.cohort, self.seed, self.quick = cohort, seed, quick
        self.models: dict[str, Validation] = {}

    @property
    def public(self) -> bool:
        """Whether single rows of the table may be shown."""
        return self.cohort.spec.public

    def conclude(
        self, outcome: Validation, recurrence: Validation | None = None, admission: Validation | None = None
    ) -> None:
        """Add the methods, and write the output folder."""
        found = {"outcome": outcome, "recurrence": recurrence, "admission": admission}
        self.models = {name: validation for name, validation in found.items() if validation}
        self.section("Methods")
        for paragraph in methods(outcome):
            self.say(paragraph)
        self.save()

    def files(self) -> dict[str, bytes]:
        opening = [sentence for name, validation in self.models.items() for sentence in answer(validation, name)]
        if self.quick:
            opening.append("This was a quick run, with fewer repeats. Run it in full before you quote it.")
        manifest = {
            "table_sha256": self.cohort.table_sha256,
            "seed": self.seed,
            "quick": self.quick,
            "spec": shareable_spec(self.cohort.spec),
            "versions": {"python": platform.python_version()} | {name: version(name) for name in LIBRARIES},
        }
        self.results |= {"study": self.cohort.spec.study, "answer": opening, "manifest": manifest}
        html = TEMPLATES.get_template("report.html").render(
            title=f"Network against regression: the {self.cohort.spec.study} study",
            answer=[*opening, *([self.note] if self.note else [])],
            blocks=self.blocks,
            manifest=json.dumps(manifest, indent=2, ensure_ascii=False),
        )
        model = SavedModel.of({name: (each.cohort, each.final) for name, each in self.models.items()})
        return super().files() | {"report.html": html.encode(), "model.json": model.to_json()}
