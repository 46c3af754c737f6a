"""Kaplan-Meier curves as journals print them: steps, bands, a log-rank test and the numbers at risk."""

from collections.abc import Mapping
from itertools import cycle

from matplotlib.figure import Figure

from medbp.cohort.privacy import FEWEST_PATIENTS
from medbp.evaluation.kaplan_meier import GroupCurves
from medbp.language import _
from medbp.report.blocks import p_value
from medbp.report.charts import as_percent, limits
from medbp.report.style import BLUE, GREEN, GREY, ORANGE, PAPER, PURPLE, SKY, VERMILION, new_figure, shorten

COLOURS = (BLUE, ORANGE, VERMILION, GREEN, PURPLE, SKY, GREY, PAPER)


def survival_chart(curves: GroupCurves, names: Mapping[str, str], falling: bool, unit: str, public: bool) -> Figure:
    """Survival curves fall. With a competing event, cumulative incidences rise."""
    groups, ticks = list(curves.risks), curves.at_risk.index
    below = 0.19 * len(groups)
    figure, (axes, table) = new_figure(rows=2, height=3.6 + below, height_ratios=[2.6, below], sharex=True)
    labels = [shorten(names.get(group, group), 22) for group in groups]
    for place, (group, colour, dashes) in enumerate(zip(groups, COLOURS, cycle(["-", "--", "-.", ":"]), strict=False)):
        estimate, low, high = 1 - limits(curves.risks[group]) if falling else limits(curves.risks[group])
        axes.step(curves.risks.index, estimate, where="post", color=colour, linestyle=dashes, label=labels[place])
        axes.fill_between(curves.risks.index, low, high, step="post", color=colour, alpha=0.13, linewidth=0)
        for time, count in curves.at_risk[group].items():
            text = f"<{FEWEST_PATIENTS}" if 0 < count < FEWEST_PATIENTS and not public else f"{count:,}"
            table.text(time, place, text, ha="center", va="center", fontsize=9, in_layout=False)
    end = curves.risks.index[-1]
    axes.set(xticks=ticks, xlim=(-0.05 * end, 1.04 * end), ylim=(0, 1.02 if falling else None))
    axes.set(
        xlabel=_("Time, {unit}", unit=unit), ylabel=_("Free of the event") if falling else _("Cumulative incidence")
    )
    axes.tick_params(labelbottom=True)
    as_percent(axes.yaxis)
    if len(groups) > 1:
        axes.set_title(_("Log-rank P") + f" {p_value(curves.log_rank_p, '= ')}", loc="right")
    figure.legend(loc="outside upper center", ncols=min(len(groups), 4))
    table.set_title(_("Number at risk"), loc="left", fontsize=9)
    table.set_yticks(range(len(groups)), labels, fontsize=9)
    table.set_ylim(len(groups) - 0.5, -0.5)
    table.tick_params(length=0, labelbottom=False)
    table.grid(visible=False)
    table.spines[:].set_visible(False)
    return figure
