"""The one figure style, and how a figure becomes files."""

import io
import re
import textwrap
import unicodedata
from collections.abc import Iterator
from functools import cache
from typing import Any
from zlib import crc32

import matplotlib as mpl
import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.rcsetup import cycler
from matplotlib.text import Text
from matplotlib.ticker import FuncFormatter, NullFormatter

from medbp.evaluation.lineup import MODELS
from medbp.language import _

# Okabe and Ito's palette, which readers with any common colour blindness can tell apart.
BLUE, ORANGE, GREEN, VERMILION, PURPLE, SKY, GREY = (
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#D55E00",
    "#CC79A7",
    "#56B4E9",
    "#777777",
)
PAPER = "#222222"  # whatever the paper itself reports
MARKS = [(GREY, "x"), (SKY, "v"), (BLUE, "o"), (ORANGE, "s"), (GREEN, "D"), (PURPLE, "^"), (VERMILION, "P")]
_NOT_XML = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]|\xef\xbf[\xbe\xbf]")  # control characters in a label
WIDTH = 5.4  # inches: a journal's column and a half. On a phone, a point is then about a pixel
DPI = 300
SMALLEST_FONT = 9  # points
STYLE: dict[Any, Any] = {
    "font.size": 9.5,
    "axes.titlesize": 9.5,
    "xtick.labelsize": SMALLEST_FONT,
    "ytick.labelsize": SMALLEST_FONT,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.prop_cycle": cycler(color=[BLUE, ORANGE, GREEN, VERMILION, PURPLE, SKY, GREY]),
    "grid.color": "#e8e8e8",
    "legend.frameon": False,
    "legend.fontsize": SMALLEST_FONT,
    "legend.columnspacing": 1.2,
    "legend.handletextpad": 0.5,
    "lines.markersize": 4.5,
    "text.parse_math": False,  # a dollar sign in a column name is text
    "svg.hashsalt": "medbp",  # the same file on every run
}


def model_label(name: str) -> str:
    return _(MODELS[name].label) if name in MODELS else name


def model_mark(name: str) -> dict[str, Any]:
    """Colour and marker, by the model's place in the line-up. A user's own models share the rest."""
    place = list(MODELS).index(name) if name in MODELS else len(MODELS) + crc32(name.encode()) % 2
    colour, marker = MARKS[place % len(MARKS)]
    return {"color": colour, "marker": marker}


def new_figure(columns: int = 1, rows: int = 1, height: float = 3.4, **subplots: Any) -> tuple[Figure, Any]:
    """A figure in the house style, with its axes as `Figure.subplots` returns them."""
    mpl.rcParams.update(STYLE)
    figure = Figure(figsize=(WIDTH, height), layout="constrained")
    return figure, figure.subplots(rows, columns, **subplots)


def legend_above(figure: Figure, columns: int = 4) -> None:
    """One legend for all panels, clear of the data, in as many of `columns` as fit."""
    entries = {
        label: handle for axes in figure.axes for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    widths = [SMALLEST_FONT * (3.7 + 0.55 * display_width(label)) for label in entries]  # in points, with the key
    while columns > 1 and sum(max(part, default=0) for part in np.array_split(widths, columns)) > 72 * WIDTH:
        columns -= 1
    figure.legend(entries.values(), entries, loc="outside upper center", ncols=columns)


def shorten(label: object, width: int = 32) -> str:
    """A user's column name, cut to fit beside an axis."""
    text = str(label)[: width + 1]
    while display_width(text) > width:
        text = text[:-2] + "…"
    return text


def display_width(text: str) -> int:
    """A Chinese character is as wide as two letters."""
    return sum(1 + (unicodedata.east_asian_width(character) in "WF") for character in text)


def wrapped(text: str, width: int) -> str:
    return textwrap.fill(text, width * len(text) // max(display_width(text), 1) or 1)


def current_settings() -> dict[Any, Any]:
    """matplotlib's, with any that the notebook has changed, for a figure that another process will render."""
    return {name: mpl.rcParams[name] for name in mpl.rcParams if name != "backend"}


def render(figure: Figure, note: str = "") -> dict[str, bytes]:
    """The figure as SVG and as 300-dpi PNG, with `note` at its foot so that the label travels with it."""
    figure.set_dpi(DPI)  # so that the layout's measurements of text serve the PNG too
    if note:
        figure.supxlabel(wrapped(note, 82), fontsize=SMALLEST_FONT, color="#555555")
    for axis in _logarithmic_axes(figure):  # their default labels are mathematics, which is switched off
        if isinstance(axis.get_major_formatter(), mpl.ticker.LogFormatter):
            axis.set_major_formatter(FuncFormatter(lambda value, _place: f"{value:,g}"))
        axis.set_minor_formatter(NullFormatter())
    set_fonts(figure)

    svg, png = io.BytesIO(), io.BytesIO()
    FigureCanvasAgg(figure)
    ConstrainedLayoutEngine().execute(figure)
    figure.set_layout_engine(None)  # or each file would be drawn twice, and laid out again
    figure.savefig(png, format="png", dpi=DPI, pil_kwargs={"compress_level": 3})
    figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
    return {"svg": _NOT_XML.sub(b"", svg.getvalue()), "png": png.getvalue()}


def set_fonts(figure: Figure) -> None:
    """Enlarge small text, and give Chinese text its font. Do this before measuring any."""
    for text in figure.findobj(Text):
        text.set_fontsize(max(float(text.get_fontsize()), SMALLEST_FONT))
        if max(text.get_text(), default="") >= "\u2e80":
            text.set_fontfamily(["DejaVu Sans", _chinese_font()])


def _logarithmic_axes(figure: Figure) -> Iterator[Any]:
    return (axis for axes in figure.axes for axis in (axes.xaxis, axes.yaxis) if axis.get_scale() == "log")


@cache
def _chinese_font() -> str:
    from noto_cjk_sans_otc import FONT_PATH

    fontManager.addfont(str(FONT_PATH))
    return "Noto Sans CJK SC"  # the file's first face is Japanese, which draws some characters differently
