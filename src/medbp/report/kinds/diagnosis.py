"""The report on a yes/no outcome."""

from collections.abc import Sequence

import pandas as pd

from medbp.evaluation.diagnosis_findings import BatchEffect, DiagnosisFindings
from medbp.evaluation.equation import Equation
from medbp.evaluation.tasks import Coding
from medbp.language import N_, _
from medbp.report.blocks import Blocks, Heading, Table
from medbp.report.kinds.risk import RiskReport
from medbp.report.style import model_label


class DiagnosisReport(RiskReport):
    training_loss = N_("cross-entropy")
    summary_metrics = ("auc", "brier", "calibration_slope")

    def events(self) -> str:
        cohort = self.subject.cohort
        return _(
            "Of these, {events:,} ({share:.1%}) had the outcome.",
            events=cohort.events,
            share=cohort.events / len(cohort),
        )

    def about_score(self) -> str:
        return _(
            "The AUC, or area under the ROC curve, is the chance that a patient with the outcome is given a higher "
            "risk than one without it."
        )

    def about_measures(self) -> str:
        return _("Here a risk above 50% counts as positive. F1 is the harmonic mean of sensitivity and PPV.")

    def about_effects(self) -> str:
        cohort = self.subject.cohort
        return _("Standard errors are clustered by patient.") if cohort.patients < len(cohort) else ""

    def from_score(self, equations: Sequence[Equation], coding: Coding) -> Blocks:
        yield _("The risk is 1 / (1 + exp(−score)).")

    def calculator_lines(self) -> list[str]:
        return [_("Risk")]

    def calculator_notes(self) -> list[str]:
        return [_("The risk holds where the outcome is as common as it was among the training patients.")]

    def details(self) -> Blocks:
        found: DiagnosisFindings = self.subject.found.particular
        if found.batch:
            yield from self._batches(found.batch)
        if found.comparators is not None and not found.comparators.empty:
            yield Heading(self.subject.heading(_("Errors by comparator disease")))
            table = found.comparators.rename(columns={"rows": _("Rows")}).rename(columns=model_label)
            title = _("Controls wrongly given a risk above 50%, by their own disease, with 95% confidence intervals")
            caption = self.subject.caption(title)
            yield Table.of(self.subject.named("comparators"), table.rename_axis(_("Controls with")), caption, ".0%")

    def _batches(self, effect: BatchEffect) -> Blocks:
        yield Heading(self.subject.heading(_("Batches")))
        yield _(
            "Cases and controls occur together in {mixed:,} of {batches:,} batch(es), with {rows:,} rows. The further "
            "the AUC of the batch alone is above 0.5, the more a model can gain by recognising the batch.",
            mixed=effect.mixed,
            batches=effect.batches,
            rows=effect.mixed_rows,
        )
        rows = {_("Batch alone"): (effect.batch_alone, None)} | {
            model_label(model): (self.subject.found.main_score(model), within)
            for model, within in effect.within_batch.items()
        }
        table = pd.DataFrame.from_dict(rows, orient="index", columns=[_("All pairs"), _("Pairs from one batch")])
        yield Table.of(
            self.subject.named("batch"),
            table.rename_axis("AUC"),
            _(
                "AUC across and within batches. Among pairs of a case and a control from one batch, knowing the batch "
                "is no help. The AUC is not estimable if there are too few such pairs."
            ),
        )
