"""Plots of a simulation or a comparison that its tallies are enough for."""

from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes

from ginsim.experiments.simulate import RATES, Run
from ginsim.inputs import values
from ginsim.inputs.errors import InputError, quoted
from ginsim.plots import marks, words
from ginsim.plots.look import COLOURS, drawing, label
from ginsim.results import metrics, statistics

Columns = str | Sequence[str] | None
_ENOUGH = 30
_TAIL = 0.0005  # of the rounds, left off a histogram so that a few long ones do not squeeze it


def _split(
    run: Run, by: Columns, named: Sequence[tuple[str, str]], title: str, y: str, ax: Axes
) -> None:
    """A line for each (name, metric) over the groups."""
    names = run.columns_meant(by)
    groups, left_off = run.estimates_by(names), ""
    solid = {key: group for key, group in groups.items() if group["turns"].n >= _ENOUGH}
    # The vast intervals of a long tail of tiny groups would flatten the rest.
    if len(groups) > len(solid) > 15:
        groups, left_off = solid, f"; groups under {_ENOUGH} rounds are not shown"
    keys = [key[0] if len(names) == 1 else key for key in groups]

    def line(metric: str) -> Any:
        return marks.frame_of(list(zip(keys, (g[metric] for g in groups.values()), strict=True)))

    figure = metrics.metrics_of(run.cell).get(named[0][1])
    drawn = [(name, line(metric)) for name, metric in named]
    marks.lines(ax, drawn, share=figure is None or figure.is_share)
    if run.cell.tables > 1:
        left_off += "; figures are for each table"
    x = ", ".join(words.column(run.cell, name) for name in names)
    note = words.sample(run, marks.intervals(drawn)) + left_off
    label(ax, f"{title} by {words.spaced(names)}", note, x, y)


def outcomes(run: Run, by: Columns = None, *, ax: Axes | None = None) -> Axes:
    """How rounds end, overall or by a column such as "knock_limit"."""
    words.require_run(run)
    by = run.columns_meant(by)
    title = {name: metrics.metrics_of(run.cell)[name].title for name in RATES}
    # The commonest endings come first, so that each keeps its colour from one plot to the next.
    order = ["knock_rate", "gin_rate", "undercut_rate", "dead_rate", "big_gin_rate", "stalled_rate"]
    met = [name for name in order if name in order[:3] or run.estimate(name).mean >= 1e-4]
    with drawing(ax) as ax:
        if by:
            _split(run, by, [(title[name], name) for name in met], "Endings", "Share of rounds", ax)
            ax.set_ylim(-0.03, 1.03)
        else:
            marks.rows(ax, marks.frame_of([(title[n], run.estimate(n)) for n in met]), share=True)
            label(ax, "How rounds end", words.sample(run), "Share of rounds")
    return ax


def by_group(run: Run, metric: str, by: Columns = "knock_limit", *, ax: Axes | None = None) -> Axes:
    """Any figure of `run.summary(by=)`. A player's, without its number, is drawn for each."""
    words.require_run(run)
    by = run.columns_meant(by)
    if not by:
        raise InputError('give a column to split by, such as by="knock_limit"')
    every = {n: m for n, m in metrics.metrics_of(run.cell).items() if m.source == "rounds"}
    of_players = [name[:-2] for name in every if name.endswith("_0")]
    name = values.choice("metric", metric, [*every, *of_players, "share"])
    named = [("", name)]
    if name in of_players:
        named = [(words.player(run.cell, p), f"{name}_{p}") for p in range(len(run.strategies))]
        title = y = words.capital(every[f"{name}_0"].title)
    else:
        title = y = "Share of rounds" if name == "share" else words.metric(run.cell, name)
    title = {"turns": "Round length", "points": "Points scored"}.get(name, title)
    y = {"turns": "Turns a round, by all players", "round_win_rate": "Share of rounds"}.get(name, y)
    with drawing(ax) as ax:
        _split(run, by, named, title, y, ax)
        if name in ("turns", "points", "share"):
            ax.set_ylim(0, ax.get_ylim()[1] * 1.04)
    return ax


def wins(run: Run, *, ax: Axes | None = None) -> Axes:
    """Each player's share of the games, or of the loose rounds."""
    words.require_run(run)
    name = "game_win_rate" if run.cell.plays_games else "round_win_rate"
    players = range(len(run.strategies))
    found = [(words.player(run.cell, p), run.estimate(f"{name}_{p}")) for p in players]
    with drawing(ax) as ax:
        marks.rows(ax, marks.frame_of(found), share=True)
        note = f"{words.size(run)}; 95% intervals"
        label(ax, f"{words.capital(run.unit)} won", note, f"Share of {run.unit}")
    return ax


def _histogram(run: Run, column: str, title: str, ax: Axes | None) -> Axes:
    groups = run.estimates_by(column)
    counts = {key: group["turns"].n for (key,), group in groups.items()}
    present = sum(count for key, count in counts.items() if key is not None)
    if not present:
        raise InputError(f"no round of this run has a {column}: play more rounds")
    factor = sum(counts.values()) / present
    shares = [(key, statistics.scaled(group["share"], factor)) for (key,), group in groups.items()]
    frame = marks.frame_of([(key, share) for key, share in shares if key is not None])
    note = words.sample(run)
    if any(isinstance(key, str) for key in frame.index):
        with drawing(ax) as ax:
            marks.lines(ax, [("", frame)], share=True)
            label(ax, title, note, words.column(run.cell, column), "Share of rounds")
        return ax
    shown = frame[frame["mean"][::-1].cumsum()[::-1] > _TAIL]
    if len(shown) < len(frame):
        beyond = sum(counts[key] for key in frame.index[len(shown) :])
        note += f"\nNot shown: {beyond:,} above {shown.index[-1]}"
    with drawing(ax) as ax:
        marks.histogram(ax, shown)
        label(ax, title, note, words.column(run.cell, column), "Share of rounds")
    return ax


def distribution(run: Run, column: str, *, ax: Axes | None = None) -> Axes:
    """The share of rounds with each value of a column, among those that have one."""
    words.require_run(run)
    names = run.columns_meant(column)
    if len(names) != 1:
        raise InputError(f"a distribution is of one column, not {quoted(column)}")
    return _histogram(run, names[0], f"Rounds by {words.spaced(names)}", ax)


def round_length(run: Run, *, ax: Axes | None = None) -> Axes:
    """How many turns rounds take."""
    words.require_run(run)
    return _histogram(run, "turns", "Round length", ax)


def points(run: Run, *, ax: Axes | None = None) -> Axes:
    """What rounds score, with void rounds at 0."""
    words.require_run(run)
    return _histogram(run, "points", "Points scored", ax)


def deadwood_dealt(run: Run, player: int = 0, *, ax: Axes | None = None) -> Axes:
    """The deadwood of the hands dealt to a player."""
    words.require_run(run)
    player = values.whole("player", player, 0, len(run.strategies) - 1)
    return _histogram(run, f"start_deadwood_{player}", "Deadwood dealt", ax)


def deadwood_at_knock(run: Run, *, ax: Axes | None = None) -> Axes:
    """For each player, the share of all rounds that it ends by knocking with each deadwood."""
    words.require_run(run)
    named, tables = [], run.cell.tables
    for player in range(len(run.strategies)):
        groups = run.estimates_by(["knocker", f"deadwood_{player}"]).items()
        own = [(key[1], group["share"]) for key, group in groups if key[0] == player]
        frame = marks.frame_of([(at, statistics.scaled(share, tables)) for at, share in own])
        named.append((words.player(run.cell, player), frame))
    with drawing(ax) as ax:
        marks.lines(ax, named, share=True)
        ax.set_ylim(bottom=0)
        x = "Knocker's deadwood (points; 0 is gin)"
        label(
            ax,
            "Deadwood at the knock",
            words.sample(run, marks.intervals(named)),
            x,
            "Share of all rounds",
        )
    return ax


def margin_sources(run: Run, by: Columns = None, *, ax: Axes | None = None) -> Axes:
    """Player 0's margin a round, and the parts of it that gins, knocks and undercuts bring."""
    words.require_run(run)
    if "margin" not in metrics.metrics_of(run.cell):
        raise InputError("a margin needs two sides: two players, or table=partners")
    by = run.columns_meant(by)
    parts = [(f"{kind}s", f"margin_{kind}") for kind in ("knock", "gin", "undercut")]
    parts.append(("in all", "margin"))
    unit = f"Net points a round for {words.player(run.cell, 0)}"
    with drawing(ax) as ax:
        if by:
            _split(run, by, parts, "The margin", unit, ax)
        else:
            marks.rows(ax, marks.frame_of([(name, run.estimate(part)) for name, part in parts]))
            ax.containers[-2][-1].set_facecolor(COLOURS[1])  # the total's bar
            label(ax, "Where the margin comes from", words.sample(run), unit)
        marks.reference(ax, 0, upright=not by)
    return ax
