"""What a study's notebook works with: the cohort, the paper, and the output folder that they fill."""

import json
from collections.abc import Mapping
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
from medbp.language import _, speaking
from medbp.papers import load_paper
from medbp.papers.settings import checked_network, departures
from medbp.report import patients, validated
from medbp.report.answer import answer
from medbp.report.blocks import Block, Blocks
from medbp.report.calculator import calculator
from medbp.report.checklist import checklist
from medbp.report.document import Document
from medbp.report.folder import STUDY_FILES, check_writable, manifest
from medbp.report.held_out import write_held_out
from medbp.report.html import html_page
from medbp.report.manuscript import numbers_of, report_files
from medbp.report.methods import methods
from medbp.report.page import Page, display_block
from medbp.report.row_files import check_held_out
from medbp.report.subject import Subject
from medbp.report.using import using_the_model

ENDPOINTS = ("admission", "outcome", "recurrence")
WITHOUT_PAPER_NETWORK = ("associations", "use")  # the report's topics that an edit to it leaves as they are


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
        check_held_out(cohort.spec, self.out, len(cohort))
        use_cores(choose_jobs(jobs, quick), scheduler)
        self.paper, self.seed, self.quick, self.repeats = load_paper(cohort.spec.study), seed, quick, repeats
        self.validations: dict[str, Validation] = {}
        self.findings: dict[str, Findings] = {}
        self._data_note, self._departures = self.note, ""
        self._report: dict[tuple[str, str], list[Block]] = {}  # by endpoint and topic
        with speaking(cohort.spec.language):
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
        listed = "; ".join(f"{name} is {each}" for name, each in changed.items())
        self._departures = f"This is no longer the paper's experiment: {listed}." if changed else ""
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
        with speaking(cohort.spec.language):
            findings = self.record("comparison" if endpoint == "outcome" else endpoint, find(validation, self.seed))
            self.validations[endpoint], self.findings[endpoint] = validation, findings
            subject = self._subject(endpoint)
            use = {"use": using_the_model(subject, validation.final)}
            sections = validated.sections(subject, findings) | use
            drawing = {
                topic: self.draw(blocks, self._data_note if topic in WITHOUT_PAPER_NETWORK else self.note)
                for topic, blocks in sections.items()
            }
            self._report |= {(endpoint, topic): list(blocks) for topic, blocks in drawing.items()}
        return validation

    def _subject(self, endpoint: str) -> Subject:
        validation = self.validations[endpoint]
        return Subject(self.findings[endpoint], validation.task, validation.cohort, endpoint)

    def cohort_for(self, endpoint: str) -> Cohort:
        if endpoint == "admission":
            return self.cohort.with_inputs(self.cohort.spec.admission_inputs)
        return self.cohort.recurrence if endpoint == "recurrence" and self.cohort.recurrence else self.cohort

    def display(self, *topics: str, endpoint: str = "outcome") -> None:
        """Show topics of the report in the notebook: discrimination, calibration, net benefit, details. None is all."""
        topics += ("associations",) * ("details" in topics)
        for (owner, topic), blocks in self._report.items():
            if owner == endpoint and (topic in topics or not topics):
                for block in blocks:
                    display_block(block)

    def add_to_report(self, topic: str, blocks: Blocks) -> None:
        """Show blocks that are about the user's patients, and not about the paper."""
        with speaking(self.cohort.spec.language):
            self._report["", topic] = list(self.draw(blocks, self._data_note))
        self.display(topic, endpoint="")

    def save(self) -> None:
        check_held_out(self.cohort.spec, self.out)
        super().save()
        write_held_out(self.cohort, self.validations)

    def files(self) -> dict[str, bytes]:
        spec = self.cohort.spec
        settings = self.record("manifest", manifest(spec, spec.locate(spec.table), seed=self.seed, quick=self.quick))
        about = {"table_sha256": settings["table_sha256"], "departures": self._departures or None}
        model = SavedModel.after(self.validations).model_copy(update=about)
        if not all(endpoint.paper_network for endpoint in model.endpoints.values()):
            print("model.json lacks the paper's network. The report says why, under Using the model.", flush=True)
        with speaking(spec.language):
            report = self._report_files(settings)
            report["calculator.html"] = calculator(model, {name: self._subject(name) for name in self.validations})
        self.record("study", self.paper.study)
        return (
            super().files() | report | {"replication.html": self._replication(settings), "model.json": model.to_json()}
        )

    def _report_files(self, settings: dict[str, Any]) -> dict[str, bytes]:
        """What is known at admission comes first: it is the forecast."""
        subjects = [self._subject(endpoint) for endpoint in ENDPOINTS if endpoint in self.validations]
        opening = answer(subjects, self.quick) | ({_("Paper's network"): self._departures} if self._departures else {})
        self.record("answer", list(opening.values()))
        self.add_to_report("methods", methods(subjects, f"{self.paper.citation} {self._departures}".strip()))
        first, last = self._report["", "cohort"], self._report["", "methods"]
        middle = [
            block
            for endpoint in (*ENDPOINTS, "")
            for (owner, topic), blocks in self._report.items()
            if owner == endpoint and topic not in ("cohort", "methods")
            for block in blocks
        ]
        blocks = first + middle + last
        blocks += self.draw(checklist(numbers_of(blocks), subjects[0].endpoint), "")
        return report_files(subjects[0], opening, blocks, settings)

    def _replication(self, settings: dict[str, Any]) -> bytes:
        opening = {
            "The paper": self.paper.citation,
            "This page": "It shows how the paper's experiment behaves here. For how well a model would predict "
            "for new patients, read report.html." + " This was a quick run, with few reruns." * self.quick,
        } | ({"Note": self.note} if self.note else {})
        title = f"The {self.paper.study} paper's experiment, rerun on this table"
        return html_page(Document.of(title, opening, self.blocks, json.dumps(settings, indent=2, ensure_ascii=False)))
