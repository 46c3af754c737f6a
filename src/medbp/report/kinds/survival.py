"""The report on a censored time."""

from medbp.cohort.privacy import FEWEST_PATIENTS
from medbp.evaluation.survival_findings import SurvivalFindings
from medbp.metrics.intervals import Interval
from medbp.report import patients
from medbp.report.blocks import Blocks, Chart
from medbp.report.charts import as_percent, band
from medbp.report.kinds.base import KindReport
from medbp.report.style import BLUE, GREY, VERMILION, legend_above, model_label, new_figure

GROUP_STYLES = {
    "low": {"color": BLUE, "linestyle": "-", "label": "Low risk"},
    "middle": {"color": GREY, "linestyle": "--", "label": "Middle risk"},
    "high": {"color": VERMILION, "linestyle": "-.", "label": "High risk"},
}


class SurvivalReport(KindReport):
    training_loss = "a censored likelihood"
    lead_means = (
        "The network's lead therefore points to inputs that act together (interactions), or to effects that change "
        "with time."
    )

    @property
    def _event(self) -> str:
        return "recurrence" if self.subject.endpoint == "recurrence" else "the event"

    def methods(self) -> str:
        return (
            f"Both were trained and judged on follow-up{self.subject.task.when}, and patients were ranked by their "
            "risk at that time. With a competing event, each cause had its own hazard model, and risks are cumulative "
            "incidences. Scores other than Harrell's C weight patients by the inverse probability of being uncensored, "
            "from a Cox model of censoring on the inputs that was fitted to the training rows. This assumes that "
            "censoring depends on nothing else that bears on the outcome."
        )

    def after_scores(self) -> Blocks:
        subject, event = self.subject, self._event
        found: SurvivalFindings = subject.found.particular
        if subject.endpoint == "recurrence":
            yield from patients.flow(subject.cohort, "recurrence-flow", "From the table to the cohort for recurrence.")
        if (competing := found.competing).count:
            first = "died" if subject.endpoint == "recurrence" else "had the competing event"
            yield (
                f"In {competing.count:,} row(s) the patient {first} first, after which {event} cannot happen. Every "
                f"risk here allows for that: it is a cumulative incidence, the share of all patients who have {event}. "
                f"For the whole cohort, the risk{subject.task.when} is {competing.risk:.1%} (Aalen-Johansen). Counting "
                f"those patients as censored would give {competing.risk_if_censored:.1%} (one minus Kaplan-Meier)."
            )
        yield self._risk_groups(found)

    def about_effects(self) -> str:
        if self.subject.cohort.competing_events:
            return "Hazard ratios are for the whole follow-up, and cause-specific: a competing event ends follow-up."
        return "Hazard ratios are for the whole follow-up."

    def _risk_groups(self, found: SurvivalFindings) -> Chart:
        """Survival curves fall, as Kaplan and Meier's do. With a competing event, cumulative incidences rise."""
        cohort, event = self.subject.cohort, self._event
        falling = not cohort.competing_events
        figure, panels = new_figure(2, height=3.1, sharey=True)
        for axes, (model, curve) in zip(panels, found.risk_curves.items(), strict=True):
            for group in curve:
                shown = curve[group].map(Interval.complement) if falling else curve[group]
                band(axes, curve.index, shown, **GROUP_STYLES[group])
            axes.set(title=model_label(model), xlabel=str(cohort.spec.outcome.unit).capitalize(), ylim=(0, 1.02))
        panels[0].set_ylabel(f"Free of {event}" if falling else f"Cumulative incidence of {event}")
        as_percent(panels[0].yaxis)
        legend_above(figure)
        return Chart(
            self.subject.named("risk-groups"),
            figure,
            f"{'Kaplan-Meier' if falling else 'Aalen-Johansen'} estimates by thirds of held-out risk of {event}"
            f"{self.subject.task.when}, with 95% bands, at evenly spaced times. They are weighted if censoring depends "
            f"on the inputs. A curve ends when fewer than {FEWEST_PATIENTS} patients remain.",
            "Three curves with bands, for low, middle and high risk, in a panel for each model.",
        )
