"""The report on a yes/no outcome."""

import pandas as pd

from medbp.evaluation.diagnosis_findings import BatchEffect, DiagnosisFindings
from medbp.report.blocks import Blocks, Heading, Table
from medbp.report.kinds.base import KindReport
from medbp.report.style import model_label


class DiagnosisReport(KindReport):
    training_loss = "cross-entropy"

    def methods(self) -> str:
        return "A risk above 0.5 counts as positive."

    def after_scores(self) -> Blocks:
        yield (
            f"PPV and NPV hold at this table's prevalence, {self.subject.found.particular.prevalence:.1%}, and at no "
            "other. Where the condition is rarer, PPV is lower."
        )

    def details(self) -> Blocks:
        found: DiagnosisFindings = self.subject.found.particular
        if found.batch:
            yield from self._batches(found.batch)
        if found.comparators is not None:
            yield from _comparators(found.comparators)

    def _batches(self, effect: BatchEffect) -> Blocks:
        yield Heading("Batches")
        yield (
            f"Cases and controls occur together in {effect.mixed:,} of {effect.batches:,} batch(es), with "
            f"{effect.mixed_rows:,} rows. The further the AUC of the batch alone is above 0.5, the more a model can "
            "gain by recognising the batch."
        )
        rows = {"Batch alone": (effect.batch_alone, None)} | {
            model_label(model): (self.subject.found.main_score(model), within)
            for model, within in effect.within_batch.items()
        }
        table = pd.DataFrame.from_dict(rows, orient="index", columns=["All pairs", "Pairs from one batch"])
        yield Table.of(
            "batch",
            table.rename_axis("AUC"),
            "Held-out AUC over all pairs of a case and a control, and over pairs from one batch, where knowing the "
            "batch is no help. It is not estimable if there are too few such pairs.",
        )


def _comparators(table: pd.DataFrame) -> Blocks:
    yield Heading("Errors by comparator disease")
    if table.empty:
        yield "No comparator disease has enough controls to be shown."
        return
    yield Table.of(
        "comparators",
        table.rename(columns={"rows": "Rows"}).rename(columns=model_label).rename_axis("Controls with"),
        "The share of held-out controls wrongly called positive, by their own disease, with 95% intervals.",
        ".0%",
    )
