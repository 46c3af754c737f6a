"""Table 2, its forest plot, and the curve of each input that bends."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from medbp.evaluation.baseline import INDENT
from medbp.evaluation.coefficients import Coefficients, table_2_schema
from medbp.language import _, joined
from medbp.metrics.intervals import UNDEFINED
from medbp.report.blocks import Blocks, Chart, Heading, Table, p_value, show
from medbp.report.charts import band, ratio_axis, whiskers
from medbp.report.kinds import kind_of
from medbp.report.style import BLUE, GREY, display_width, new_figure, set_fonts, shorten
from medbp.report.subject import Subject

MOST_LINES_DRAWN, MOST_CURVES = 45, 9


@dataclass(frozen=True)
class Line:
    """Of the table and the plot: an input's name, its reference category, or the effect of a `column`."""

    label: str
    column: str | None = None
    is_reference: bool = False
    name: str = ""  # the part of the label that may be cut short; without one, any of it

    def shortened(self, width: int) -> str:
        """An effect cannot be read without its unit, so that is kept."""
        name = self.name or self.label
        room = width - display_width(self.label) + display_width(name)
        return self.label.replace(name, shorten(name, max(room, width // 2)), 1)


def associations(subject: Subject, fit: Coefficients) -> Blocks:
    yield Heading(subject.heading(_("How each input relates to the outcome")))
    if not fit.univariable.empty:
        lines, kind = list(_lines(subject, fit)), kind_of(subject)
        title = subject.heading(
            _("Univariable and multivariable {regression}", regression=_(subject.task.regression_name))
        )
        legend = joined(
            _("Outcome: {outcome}; {rows:,} rows.", outcome=subject.outcome, rows=fit.rows),
            _("Univariable effects take one input at a time; multivariable effects are adjusted for all the others."),
            _("Missing values were imputed {times} times.", times=fit.imputations) if fit.imputations else "",
            kind.about_effects(),
            _(
                "† The effect follows a curve, and this is only its average slope. The other inputs are adjusted for "
                "the curve."
            )
            if fit.curves
            else "",
            _("These are associations, and need not be causes."),
        )
        caption = joined(_("{title}.", title=title), legend)
        yield Table.of(subject.named("coefficients"), _table(subject, fit, lines), caption)
        if not fit.table.empty and len(lines) <= MOST_LINES_DRAWN:
            caption = _("{title}.", title=subject.heading(_("Adjusted effects, with 95% confidence intervals")))
            yield Chart(subject.named("forest"), _forest(subject, fit, lines), caption, _("A forest plot."))
    yield from fit.notes
    if fit.proportional_hazards_p is not None and np.isfinite(fit.proportional_hazards_p):
        yield _proportional_hazards(subject, fit)
    if fit.curves:
        caption = joined(
            _("{title}.", title=subject.heading(_("Inputs whose effect follows a curve"))),
            _(
                "Adjusted effects from restricted cubic splines, with 95% confidence bands, against the value at the "
                "dot. P tests for a departure from a straight line."
            ),
        )
        yield Chart(subject.named("curves"), _curves(subject, fit), caption, _("A curve with a band for each input."))


def _lines(subject: Subject, fit: Coefficients) -> Iterator[Line]:
    spec = subject.cohort.spec
    for known in table_2_schema(subject.cohort).columns:
        label = spec.label(known.name)
        if not fit.univariable.index.isin(known.names).any():
            continue
        if known.kind == "number":
            step = f"{fit.univariable['per'][known.name]:,.12g}"
            text = _("{input}, per {step}", input=label, step=step) + " †" * (known.name in fit.curves)
            yield Line(text, known.name, name=label)
        elif known.kind == "yes/no":
            yield Line(_("{input}, yes against no", input=label), known.name, name=label)
        else:
            yield Line(label)
            yield Line(INDENT + known.levels[0], is_reference=True)
            yield from map(Line, (INDENT + level for level in known.levels[1:]), known.names, strict=True)


def _cells(subject: Subject, effects: pd.DataFrame, line: Line) -> list[str]:
    if line.column is None:
        return [_("reference") * line.is_reference, ""]
    effect = effects["effect"].get(line.column, UNDEFINED)
    return [show(effect, kind_of(subject).effect_format), p_value(effects["p"].get(line.column, np.nan))]


def _table(subject: Subject, fit: Coefficients, lines: list[Line]) -> pd.DataFrame:
    fits = {_("{effect}, univariable (95% CI)", effect=fit.effect): fit.univariable}
    if not fit.table.empty:
        fits[_("{effect}, multivariable (95% CI)", effect=fit.effect)] = fit.table
    rows = [[line.label, *(cell for each in fits.values() for cell in _cells(subject, each, line))] for line in lines]
    return pd.DataFrame(rows, columns=[_("Input"), *(name for title in fits for name in (title, "P"))])


def _proportional_hazards(subject: Subject, fit: Coefficients) -> str:
    p, worst = float(fit.proportional_hazards_p or 0), fit.table["ph_p"].idxmin()
    schema = table_2_schema(subject.cohort)
    source = schema.sources[schema.names.index(worst)]
    if p >= 0.05:
        return _(
            "Schoenfeld residuals show no clear change of any hazard ratio over time (corrected P: {p}).", p=p_value(p)
        )
    return _(
        "Schoenfeld residuals show that the hazard ratio of {input} changes over time (corrected P: {p}), so it is an "
        "average over follow-up.",
        input=subject.cohort.spec.label(source) + worst.removeprefix(source),
        p=p_value(p),
    )


def _forest(subject: Subject, fit: Coefficients, lines: list[Line]) -> Figure:
    figure, axes = new_figure(height=0.8 + 0.21 * len(lines))
    none, places = float(subject.task.effect_is_ratio), np.arange(len(lines))
    effects = [fit.table["effect"].get(line.column, UNDEFINED) for line in lines]
    whiskers(axes, places, effects, across=True, color=BLUE, marker="s")
    references = [place for place, line in enumerate(lines) if line.is_reference]
    axes.plot([none] * len(references), references, "s", color=GREY, markerfacecolor="white")
    axes.axvline(none, color=GREY, linewidth=1, zorder=1)
    axes.set_yticks(places, [line.shortened(36) for line in lines], ha="left", fontsize=9)
    set_fonts(figure)
    axes.tick_params(
        axis="y", length=0, pad=max(label.get_window_extent().width for label in axes.get_yticklabels()) * 0.72 + 6
    )
    values = axes.secondary_yaxis("right")
    values.set_ticks(places, [_cells(subject, fit.table, line)[0] for line in lines], fontsize=9)
    values.tick_params(length=0)
    values.spines[:].set_visible(False)
    axes.set(xlabel=fit.effect, ylim=(len(lines) - 0.5, -0.5))
    axes.spines["left"].set_visible(False)
    axes.grid(visible=False)
    if subject.task.effect_is_ratio:
        ratio_axis(axes, "x")
    return figure


def _curves(subject: Subject, fit: Coefficients) -> Figure:
    curves = sorted(fit.curves.items(), key=lambda each: each[1].p)[:MOST_CURVES]
    columns, rows = min(len(curves), 3), -(-len(curves) // 3)
    figure, panels = new_figure(columns, rows, height=0.4 + 2.2 * rows, squeeze=False)
    none = float(subject.task.effect_is_ratio)
    for axes, (name, curve) in zip(panels.ravel(), curves, strict=False):
        band(axes, curve.effects.index, curve.effects, color=BLUE)
        axes.axhline(none, color=GREY, linewidth=1)
        axes.plot(curve.reference, none, "o", color=BLUE)
        axes.set(xlabel=shorten(subject.cohort.spec.label(name), 24), title=f"P {p_value(curve.p, '= ')}")
        if subject.task.effect_is_ratio:
            ratio_axis(axes, "y")
    for axes in panels.ravel()[len(curves) :]:
        axes.set_axis_off()
    for axes in panels[:, 0]:
        axes.set_ylabel(fit.effect)
    return figure
