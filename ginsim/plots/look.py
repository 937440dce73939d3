"""The one look of every figure: colours, type, titles, legends and files."""

import contextlib
import os
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

from ginsim.inputs import values
from ginsim.inputs.errors import InputError
from ginsim.inputs.values import as_path
from ginsim.storage import paths

FORMATS = ("png", "svg", "pdf")
SIZE = (5.6, 3.9)  # inches, for one plot
INK, GREY, FAINT = "#1a1a1a", "#5f5f5f", "#e4e4e4"
# Okabe and Ito's colours for colour-blind readers, less the yellow that is faint on white.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "*")
DASHES = ("-", "--", "-.", ":")
_NOTE_POINTS = 8.0
_ABOVE = "legend-above"

STYLE: dict[Any, Any] = {
    "figure.figsize": SIZE,
    "figure.facecolor": "white",
    "figure.constrained_layout.use": True,
    "font.family": "sans-serif",
    "font.sans-serif": ["DejaVu Sans"],
    "font.size": 9,
    "text.color": INK,
    "text.usetex": False,
    "text.parse_math": True,  # `plain` relies on it
    "axes.facecolor": "white",
    "axes.edgecolor": GREY,
    "axes.labelcolor": INK,
    "axes.labelsize": 9,
    "axes.linewidth": 0.7,
    "axes.titlesize": 10.5,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "axes.prop_cycle": cycler(color=COLOURS, linestyle=(DASHES * 2)[: len(COLOURS)]),
    "grid.color": FAINT,
    "grid.linewidth": 0.6,
    "xtick.color": GREY,
    "ytick.color": GREY,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "xtick.labelsize": 8.5,
    "ytick.labelsize": 8.5,
    "lines.linewidth": 1.5,
    "lines.markersize": 4.5,
    "legend.frameon": False,
    "legend.fontsize": 8.5,
    "legend.title_fontsize": 8.5,
    "legend.handlelength": 2.6,
    "legend.handletextpad": 0.5,
    "image.cmap": "cividis",
    "savefig.dpi": 200,
    "savefig.facecolor": "white",
    "pdf.fonttype": 42,  # journals refuse the default, Type 3
    "svg.hashsalt": "ginsim",  # the same figure gives the same file
}


@contextlib.contextmanager
def style() -> Iterator[None]:
    """ginsim's look for the figures made inside the block. Nothing stays changed after it."""
    # Not rc_context, which would also undo a notebook's own set-up on its first figure.
    before = {name: mpl.rcParams[name] for name in STYLE}
    mpl.rcParams.update(STYLE)
    try:
        yield
    finally:
        mpl.rcParams.update(before)


@contextlib.contextmanager
def drawing(ax: Axes | None, size: tuple[float, float] = SIZE) -> Iterator[Axes]:
    """The axes given, or new ones, with the style in force."""
    if ax is not None and not isinstance(ax, Axes):
        raise InputError(f"ax must be one matplotlib Axes, not {type(ax).__name__}")
    with style():
        axes = new_figure(size).add_subplot() if ax is None else ax
        try:
            yield axes
        except InputError:
            if ax is None:
                from matplotlib import pyplot

                pyplot.close()  # or a notebook would show it, empty
            raise


def new_figure(size: tuple[float, float]) -> Figure:
    """One that notebooks and `pyplot.show()` display."""
    from matplotlib import pyplot

    return pyplot.figure(figsize=size, layout="constrained")


def series(number: int) -> dict[str, Any]:
    """The colour, marker and dashes of the nth line, so that colour is never the only cue."""
    number = values.whole("a line's number", number, -(10**9), 10**9)
    return {
        "color": COLOURS[number % len(COLOURS)],
        "marker": MARKERS[number % len(MARKERS)],
        "linestyle": DASHES[number % len(DASHES)],
    }


def plain(text: object, width: int = 0) -> str:
    """Text that matplotlib shows as it is, `$` included, wrapped at `width` letters if given."""
    lines = str(text).splitlines()
    wrapped = "\n".join(textwrap.fill(line, width) if width else line for line in lines)
    return wrapped.replace("$", r"\$")


def short(name: str, most: int = 60) -> str:
    """A name with its middle left out, where it would crowd out the plot."""
    return name if len(name) <= most else f"{name[: most // 2]}…{name[-(most // 2 - 1) :]}"


def points_across(ax: Axes) -> float:
    return float(ax.get_window_extent().width * 72 / ax.figure.dpi)


def label(ax: Axes, title: str, note: str = "", x: str = "", y: str = "") -> None:
    """A title, a small note beneath it for the sample size, and the names of the axes.

    Call it after `legend`, to leave room for one above the plot.
    """
    box, above = ax.get_legend(), 5.0
    if box is not None and box.get_gid() == _ABOVE:
        above += box.get_window_extent().height * 72 / ax.figure.dpi
    names = [line for each in ax.get_yticklabels() for line in each.get_text().splitlines()]
    room = points_across(ax) - 4 * max(max(map(len, names), default=0) - 10, 0)  # long ones take it
    note = plain(note, max(int(room / (0.5 * _NOTE_POINTS)), 24))
    heading = plain(title, max(int(room / 6.6), 18))
    pad = above + 3 + 1.25 * _NOTE_POINTS * len(note.splitlines())
    ax.set_title(heading, loc="left", y=1, pad=pad)
    ax.annotate(
        note,
        (0, 1),
        (0, above),
        xycoords="axes fraction",
        textcoords="offset points",
        va="bottom",
        fontsize=_NOTE_POINTS,
        color=GREY,
        in_layout=False,
    )
    ax.set_xlabel(plain(x, 70))
    ax.set_ylabel(plain(y, 44))


def legend(ax: Axes, entries: list[tuple[Any, str]], title: str = "") -> None:
    """A legend of (artist, name): above the plot, or beside it if long, but never over it."""
    names = [plain(short(name), 36) for _, name in entries]
    widths = [38 + 4.8 * min(len(name), 36) for name in names]
    across = len(names)
    if sum(widths) > points_across(ax):
        across = max(int(points_across(ax) / max(widths)), 1)
    beside = bool(title) or len(names) > 3 * across
    place: dict[str, Any] = {"loc": "lower left", "bbox_to_anchor": (0, 1), "ncols": across}
    place |= {"borderaxespad": 0.1, "borderpad": 0.2, "columnspacing": 1.2}
    if beside:
        place = {"loc": "upper left", "bbox_to_anchor": (1, 1), "ncols": 1 + len(names) // 17}
    artists = [artist for artist, _ in entries]
    box = ax.legend(artists, ["?"] * len(names), title=plain(title, 24) or None, **place)
    box.set_gid(None if beside else _ABOVE)
    # Named afterwards, since some releases of matplotlib drop a name that starts with "_".
    for text, name in zip(box.get_texts(), names, strict=True):
        text.set_text(name)


def check_path(given: str | os.PathLike[str]) -> Path:
    """Refuses a figure's file that could not be written, before the work that would fill it."""
    path = Path(given) if isinstance(given, str) else as_path(given)
    if path.suffix[1:].lower() not in FORMATS:
        example = f"{path.stem or 'plot'}.png"
        raise InputError(f"cannot plot to {given}: end the name in .png, .svg or .pdf: {example}")
    return paths.check_writable(path)


def write(figure: Figure, target: Any, kind: str) -> None:
    undated = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
    with style():
        figure.savefig(target, format=kind, metadata=undated.get(kind))


def save(drawn: Figure | Axes, path: str | os.PathLike[str]) -> Path:
    """Writes a figure, or the one that holds these axes, as PNG, SVG or PDF by the file's name."""
    if not isinstance(drawn, Figure | Axes):
        raise InputError(f"save takes what a plot returned, not {type(drawn).__name__}")
    target, figure = check_path(path), drawn.figure
    while not isinstance(figure, Figure):  # a subfigure
        figure = figure.figure
    with paths.replacing(target) as draft:
        write(figure, draft, target.suffix[1:].lower())
    return target
