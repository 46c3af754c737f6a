"""What a part of the report is about, and the words for it."""

from dataclasses import dataclass

from medbp.cohort import Cohort
from medbp.cohort.spec import Spec
from medbp.evaluation.findings import Performance
from medbp.evaluation.tasks import Task
from medbp.language import _, joined, series, unit_in_words
from medbp.metrics.catalogue import METRICS, Metric
from medbp.tables.words import yes_or_no


@dataclass(frozen=True)
class Subject:
    """The findings for one endpoint: "outcome", "recurrence" or "admission". `tested` marks those on a test set."""

    found: Performance
    task: Task
    cohort: Cohort
    endpoint: str = "outcome"
    tested: bool = False

    @property
    def metric(self) -> Metric:
        return METRICS[self.found.metric]

    @property
    def score(self) -> str:
        """The name of the main metric."""
        return self.task.timed(_(self.metric.label))

    @property
    def outcome(self) -> str:
        return _("recurrence") if self.endpoint == "recurrence" else outcome_name(self.cohort.spec)

    @property
    def unit(self) -> str:
        return unit_name(self.cohort.spec)

    @property
    def outcome_sentence(self) -> str:
        """What was predicted, and by when, for a caption."""
        return _("Outcome: {outcome}.", outcome=self.task.within(self.outcome))

    def heading(self, title: str) -> str:
        """With what tells a second endpoint's headings from the first's."""
        which = [_("recurrence")] * (self.endpoint == "recurrence") + [_("test set")] * self.tested
        if self.cohort.spec.admission_inputs:
            which.insert(0, _("at admission") if self.endpoint == "admission" else _("all inputs"))
        return _("{title} ({which})", title=title, which=series(which)) if which else title

    def caption(self, title: str, *legend: str) -> str:
        """A title, how to read the table or figure, and what was predicted for whom."""
        patients = _("Test set.") if self.tested else _("Each patient was held out of the model's training.")
        return joined(_("{title}.", title=self.heading(title)), *legend, self.outcome_sentence, patients)

    def named(self, block: str) -> str:
        return "-".join([self.endpoint] * (self.endpoint != "outcome") + ["test"] * self.tested + [block])


def outcome_name(spec: Spec) -> str:
    """Such as "diagnosis = cancer". A yes or a 1 goes without saying."""
    keys = spec.outcome
    column, values = keys.event or keys.column, keys.event_value or keys.positive
    if not column:
        return _("length of stay")
    if all(yes_or_no(value) == 1 for value in values) or (keys.event and column in spec.labels):
        return spec.label(column)
    return _("{column} = {values}", column=spec.label(column), values=" / ".join(values))


def unit_name(spec: Spec) -> str:
    return unit_in_words(spec.outcome.unit_name)
