"""The report on a censored time."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple

import numpy as np
import pandas as pd

from medbp.evaluation.baseline import INDENT
from medbp.evaluation.equation import Equation
from medbp.evaluation.kaplan_meier import GroupCurves
from medbp.evaluation.survival_findings import SurvivalFindings
from medbp.evaluation.tasks import Coding, Survival
from medbp.language import N_, _, joined
from medbp.metrics.intervals import Interval, number
from medbp.report import patients
from medbp.report.blocks import EQUATION_DIGITS, Blocks, Chart, Heading, Table, p_value
from medbp.report.kinds.risk import RiskReport
from medbp.report.style import model_label
from medbp.report.survival_chart import survival_chart

NOTABLE_BIAS = 0.05  # as a share of the overall risk


class SurvivalReport(RiskReport):
    training_loss = N_("a likelihood that allows for censoring")
    summary_metrics = ("c_index", "brier", "calibration_slope")
    lead_means = N_(
        "The network's lead therefore points to inputs that act together (interactions), or to effects that change "
        "with time."
    )

    @property
    def _found(self) -> SurvivalFindings:
        found: SurvivalFindings = self.subject.found.particular
        return found

    def events(self) -> str:
        subject, found = self.subject, self._found
        follow_up = _("Median follow-up was {median:,g} {unit}.", median=found.median_follow_up, unit=subject.unit)
        weighted = _(
            "Censoring appears to depend on the inputs, which biases that figure and the curves of time to the event. "
            "Allowing for it, the risk was {share:.1%}.",
            share=found.prevalence,
        )
        return joined(
            _(
                "During follow-up, {events:,} had the event, {early:,} of them by the horizon.",
                events=subject.cohort.events,
                early=found.competing.events,
            ),
            follow_up if np.isfinite(found.median_follow_up) else "",
            _("The overall {risk} was {share:.1%}.", risk=self.predicted(), share=found.competing.risk),
            weighted if abs(found.prevalence - found.competing.risk) > NOTABLE_BIAS * found.competing.risk else "",
        )

    def about_score(self) -> str:
        return _(
            "Harrell's C is the chance that, of two patients, the one who has the event first is given the higher "
            "risk. Only events up to the horizon count."
        )

    def about_measures(self) -> str:
        return _(
            "Uno's C is Harrell's C corrected for censoring, that is, for patients whose follow-up ended without the "
            "event. The integrated Brier score averages the Brier score over time."
        )

    def about_effects(self) -> str:
        if self.subject.cohort.competing_events:
            return _("Hazard ratios are for the whole follow-up, and cause-specific: a competing event ends follow-up.")
        return _("Hazard ratios are for the whole follow-up.")

    def methods(self) -> list[str]:
        unseen = _(
            "Death competed with recurrence if the patient had been seen free of recurrence within the year before; "
            "otherwise follow-up for recurrence was censored at the last such visit."
        )
        competing = _(
            "Where another event could come first, each cause had its own hazard model, risks are cumulative "
            "incidences, and curves are Aalen-Johansen estimates."
        )
        return [
            *super().methods(),
            _(
                "Models were trained and judged on follow-up to the horizon. Measures other than Harrell's C weight "
                "patients by the inverse probability of being uncensored, from a Cox model of censoring on the "
                "inputs. This assumes that censoring depends on nothing else that bears on the outcome. Groups were "
                "compared by Kaplan-Meier curves and the log-rank test, and median follow-up is by the reverse "
                "Kaplan-Meier method."
            ),
            *[competing] * bool(self.subject.cohort.competing_events),
            *[unseen] * (self.subject.endpoint == "recurrence"),
        ]

    def describe(self) -> Blocks:
        subject, found = self.subject, self._found
        yield Heading(subject.heading(_("Time to the event")))
        if subject.endpoint == "recurrence":
            yield from patients.flow(subject.cohort, "recurrence-flow", _("Flow of patients for recurrence."))
        yield self.events()
        if (competing := found.competing).count:
            yield _(
                "By the horizon, {count:,} had first had a competing event, such as death, after which the event "
                "cannot happen. Every risk here allows for that: it is a cumulative incidence, the share of all "
                "patients who have the event. Counting those patients as censored would give {wrong:.1%} in place of "
                "{risk:.1%}.",
                count=competing.count,
                wrong=competing.risk_if_censored,
                risk=competing.risk,
            )
        for place, (name, curves) in enumerate(found.subgroup_curves.items(), start=1):
            yield self._chart(f"survival-{place}", _("Time to the event by {group}", group=name), curves, {})
        if found.subgroup_curves:
            yield self._table("survival", _("Time to the event by subgroup"), found.subgroup_curves, {})

    def details(self) -> Blocks:
        subject = self.subject
        curves = self._found.thirds[subject.found.recommended]
        names = {"low": _("Low risk"), "middle": _("Middle risk"), "high": _("High risk")}
        title = _("Time to the event by predicted risk: {model}", model=model_label(subject.found.recommended))
        yield Heading(subject.heading(_("Risk groups")))
        low, high = self._found.bounds[subject.found.recommended]
        yield _(
            "Low risk is a predicted risk of up to {low:.1%}, and high risk one above {high:.1%}.", low=low, high=high
        )
        if not subject.tested:  # each patient's group depends on the others' outcomes
            yield _(
                "The log-rank test takes the groups as fixed in advance. These come from models trained on the same "
                "table, so its P is too small."
            )
        yield self._chart("risk-groups", title, curves, names)
        yield self._table("risk-groups", title, {_("Predicted risk"): curves}, names)

    def from_score(self, equations: Sequence[Equation], coding: Coding) -> Blocks:
        subject, task = self.subject, self.subject.task
        assert isinstance(task, Survival)
        if len(equations) == 1:
            yield _(
                "The risk within {span} is 1 − exp(−H × exp(score)), where H = {hazard} is the baseline cumulative "
                "hazard.",
                span=task.span,
                hazard=number(equations[0].baseline_hazard[-1], EQUATION_DIGITS),
            )
        else:
            yield _(
                "Work out one score for the event and one for the competing event. In each period of the next table, "
                "let a be the event's baseline hazard times exp(its score), and b the same for the competing event. "
                "Start with S = 1, the chance of neither event. For each period in turn, add S × (1 − exp(−a − b)) × "
                "a / (a + b) to the risk, or nothing if a is 0, and then multiply S by exp(−a − b). The sum is the "
                "risk within {span}.",
                span=task.span,
            )
            cumulative = pd.DataFrame(
                [[0.0, *each.baseline_hazard] for each in equations], [_("Event"), _("Competing event")]
            )
            periods = pd.Index(
                [f"{time:,.6g}" for time in task.times], name=_("Period ends, {unit}", unit=subject.unit)
            )
            caption = _("{title}.", title=subject.heading(_("The baseline hazard that accrues in each period")))
            yield Table.of(
                subject.named("baseline-hazard"), cumulative.T.diff()[1:].set_axis(periods), caption, EQUATION_DIGITS
            )
        if len(subject.cohort.spec.outcome.horizons) > 1:
            yield _("Each other horizon has a regression of its own, which the calculator and medbp predict apply.")

    def calculator_lines(self) -> list[str]:
        keys = self.subject.cohort.spec.outcome
        return [_("Within {span}", span=Survival(horizon, keys.unit).span) for horizon in sorted(keys.horizons)]

    def _chart(self, name: str, title: str, curves: GroupCurves, names: Mapping[str, str]) -> Chart:
        subject = self.subject
        falling = not subject.cohort.competing_events
        caption = joined(
            _("{title}.", title=subject.heading(title)),
            _("Kaplan-Meier estimates, with 95% confidence bands.")
            if falling
            else _(
                "Cumulative incidence (Aalen-Johansen), with 95% confidence bands; the test is of cause-specific "
                "hazards."
            ),
            _("Outcome: {outcome}.", outcome=subject.outcome),
            _("A curve ends when fewer than five patients remain."),
            self._first_rows(),
        )
        figure = survival_chart(curves, names, falling, subject.unit, subject.cohort.spec.public)
        return Chart(subject.named(name), figure, caption, _("Stepped curves with bands, above the numbers at risk."))

    def _table(self, name: str, title: str, groups: Mapping[str, GroupCurves], names: Mapping[str, str]) -> Table:
        subject, rows = self.subject, []
        for label, curves in groups.items():
            rows.append([label, "", "", "", "", p_value(curves.log_rank_p)])
            for group, found in curves.summary.iterrows():
                few = 0 < found["events"] < 5 and not subject.cohort.spec.public
                counts = [f"{found['patients']:,}", "<5" if few else f"{found['events']:,}"]
                rows.append(
                    [INDENT + names.get(group, group), *counts, _median(found["median"]), f"{found['risk']:.1%}", ""]
                )
        median = _("Median, {unit}", unit=subject.unit)
        columns = [_("Group"), _("Patients"), _("Events"), median, subject.task.within(_("Risk")), _("Log-rank P")]
        legend = _(
            "The median is the time by which half have had the event; NR is not reached. Brackets hold 95% confidence "
            "intervals."
        )
        withheld = _("A dash is a time with under five events before it, or under five patients still followed.")
        caption = joined(_("{title}.", title=subject.heading(title)), legend, withheld, self._first_rows())
        return Table.of(subject.named(name), pd.DataFrame(rows, columns=columns), caption)

    def _first_rows(self) -> str:
        return _("Each patient's first row is used.") if self.subject.cohort.patients < len(self.subject.cohort) else ""


def _median(median: Interval) -> str:
    estimate, low, high = (f"{time:,g}" if np.isfinite(time) else "NR" if time > 0 else "–" for time in astuple(median))
    if not np.isfinite([median.estimate, median.low]).any():
        return estimate
    return _("{estimate} ({low} to {high})", estimate=estimate, low=low, high=high)
