"""What a study's notebook works with: the cohort, the paper, and the output folder that they fill."""

import json
import platform
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

from medbp.cohort import Cohort, load_cohort
from medbp.evaluation.baseline import describe_cohort
from medbp.evaluation.budget import choose_jobs, choose_reruns
from medbp.evaluation.findings import Findings, find
from medbp.evaluation.lineup import line_up
from medbp.evaluation.models import Recipe
from medbp.evaluation.parallel import use_cores
from medbp.evaluation.saved_model import SavedModel
from medbp.evaluation.tasks import Estimator, task_for
from medbp.evaluation.validation import Validation, validate
from medbp.papers import load_paper
from medbp.papers.settings import checked_network, departures
from medbp.report import patients, validated, wording
from medbp.report.blocks import Block, Blocks
from medbp.report.folder import STUDY_FILES, check_writable, sha256_of, shareable_spec
from medbp.report.html import html_page
from medbp.report.page import Page, display_block
from medbp.report.subject import Subject

LIBRARIES = ("medbp", "numpy", "scipy", "pandas", "numba", "scikit-learn", "statsmodels", "lifelines", "shap")


class Replication(Page):
    """`show` adds to replication.html, the paper's experiment. `validate` fills report.html, on the user's patients.

    An endpoint is "outcome", "recurrence" or "admission".
    """

    def __init__(
        self,
        spec: str | Path,
        out: str | Path,
        seed: int = 0,
        quick: bool = False,
        jobs: int = -1,
        scheduler: str = "",
        repeats: int = 0,
    ) -> None:
        self.cohort = cohort = load_cohort(spec)
        super().__init__(out, cohort.spec.data_note or "")
        check_writable(self.out, STUDY_FILES)
        use_cores(choose_jobs(cohort, quick, jobs), scheduler)
        self.paper, self.seed, self.quick, self.repeats = load_paper(cohort.spec.study), seed, quick, repeats
        self.validations: dict[str, Validation] = {}
        self.findings: dict[str, Findings] = {}
        self._data_note, self._departures = self.note, ""
        self._report: dict[tuple[str, str], list[Block]] = {}  # by endpoint and topic
        self.add_to_report("cohort", patients.cohort(self.record("cohort", describe_cohort(cohort)), cohort))

    @property
    def public(self) -> bool:
        """Whether single rows of the table may be shown."""
        return self.cohort.spec.public

    def times(self, usual: int, cost: float = 1.0, asked: int = 0) -> int:
        """How often to rerun an experiment; see `choose_reruns`."""
        return choose_reruns(usual, cost, self.quick, asked)

    def as_published(self, network: Estimator, **design: Any) -> Estimator:
        """The network, without options that its trainer lacks. `design` holds the experiment's other settings.

        Where any of them is not as in paper.toml, everything shown from here on says so.
        """
        network = checked_network(network)
        changed = self.record("published.departures", departures(self.paper, network, design))
        self._departures = wording.departures(changed)
        self.note = f"{self._data_note} {self._departures}".strip()
        if changed:
            display_block(self._departures)
        return network

    def models(self, paper_network: Recipe, select: Estimator = None) -> dict[str, Any]:
        """The usual models with the paper's network. `select` is a step that drops inputs for the others."""
        return line_up(task_for(self.cohort.spec), paper_network, select)

    def validate(self, models: Mapping[str, Any], endpoint: str = "outcome") -> Validation:
        """Compare recipes or scikit-learn estimators on the same folds, and put all that is found in the report."""
        cohort = self.cohort_for(endpoint)
        validation = validate(cohort, task_for(cohort.spec), models, self.seed, self.repeats, self.quick)
        findings = self.record("comparison" if endpoint == "outcome" else endpoint, find(validation, self.seed))
        self.validations[endpoint], self.findings[endpoint] = validation, findings
        for topic, blocks in validated.sections(Subject(findings, validation.task, cohort, endpoint)).items():
            self._report[endpoint, topic] = self.draw(blocks, self.note)
        return validation

    def cohort_for(self, endpoint: str) -> Cohort:
        if endpoint == "admission":
            return self.cohort.with_inputs(self.cohort.spec.admission_inputs)
        return self.cohort.recurrence if endpoint == "recurrence" and self.cohort.recurrence else self.cohort

    def display(self, *topics: str, endpoint: str = "outcome") -> None:
        """Show topics of the report in the notebook: discrimination, calibration, net benefit, details. None is all."""
        for (owner, topic), blocks in self._report.items():
            if owner == endpoint and (topic in topics or not topics):
                for block in blocks:
                    display_block(block)

    def add_to_report(self, topic: str, blocks: Blocks) -> None:
        """Show blocks that are about the user's patients, and not about the paper."""
        self._report["", topic] = self.draw(blocks, self._data_note)
        self.display(topic, endpoint="")

    def files(self) -> dict[str, bytes]:
        subjects = [
            Subject(self.findings[endpoint], each.task, each.cohort, endpoint)
            for endpoint, each in self.validations.items()
        ]
        answer = wording.answer(subjects, self.quick)
        self.add_to_report("methods", wording.methods(subjects[0]))
        manifest = {
            "table_sha256": sha256_of(self.cohort.spec.locate(self.cohort.spec.table)),
            "seed": self.seed,
            "quick": self.quick,
            "spec": shareable_spec(self.cohort.spec),
            "versions": {"python": platform.python_version()} | {name: version(name) for name in LIBRARIES},
        }
        self.results |= {"study": self.paper.study, "answer": answer, "manifest": manifest}
        notes, printed = [self.note] * bool(self.note), json.dumps(manifest, indent=2, ensure_ascii=False)
        report = [block for blocks in self._report.values() for block in blocks]
        model = SavedModel.of({endpoint: (each.cohort, each.final) for endpoint, each in self.validations.items()})
        title, opening = wording.replication(self.paper.study, self.paper.citation)
        return super().files() | {
            "report.html": html_page(wording.TITLE, answer + notes, report, printed),
            "replication.html": html_page(title, opening + notes, self.blocks, printed),
            "model.json": model.to_json(),
        }
