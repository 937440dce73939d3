"""The paper's figures, drawn from the stored tables."""

import itertools
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

import ginsim as gs
from analysis.lab import PLAYS, Lab
from analysis.scores import GRID, SCORE_LIMITS
from analysis.stopping import LAST_TURNS

LIMIT_AXIS = "Knock limit (0 is gin only)"
UPCARD_AXIS = "Limit, or the limit that the upcard would set"
PLAY_NAMES = {play: f"{play}'s play" for play in PLAYS}
KNOCK_NAMES = {"expert": "expert's network", "reckoner": "the sum"}
SKILL_PAIRS = (
    "greedy v simple",
    "card v greedy",
    "expert v card",
    "master v card",
    "master v expert",
)


def page(down: int, across: int, size: tuple[float, float]) -> tuple[Figure, Any]:
    figure = Figure(figsize=size, layout="constrained")
    axes = figure.subplots(down, across, squeeze=False).ravel()
    figure.draw_without_rendering()  # titles and legends are fitted to the axes' true width
    return figure, axes


def lines(ax: Axes, rows: Any, line: str, x: str, words: tuple[str, str, str], **how: Any) -> None:
    """A line for each value of a column. `words` are the title and the names of the axes."""
    named = [(name, part.set_index(x)) for name, part in rows.groupby(line, sort=False)]
    gs.plots.marks.lines(ax, named, share=how.get("share", False))
    if "level" in how:
        gs.plots.marks.reference(ax, how["level"])
    sizes = " to ".join(dict.fromkeys(f"{n:,}" for n in (rows["n"].min(), rows["n"].max())))
    note = f"{sizes} {how.get('unit', 'rounds')} for each marker; {gs.plots.marks.intervals(named)}"
    gs.plots.label(ax, words[0], note, *words[1:])


def limits(lab: Lab) -> Figure:
    rows = lab.read("limits")
    panels = {
        "turns": ("Length of a round", "Turns of both players"),
        "first_edge": ("The first player's edge", "Points a round"),
        "knock_rate": ("Won by a knock", "Share of rounds"),
        "gin_rate": ("Won by gin", "Share of rounds"),
        "undercut_rate": ("Won by an undercut", "Share of rounds"),
        "dead_rate": ("Dead", "Share of rounds"),
        "points": ("Points scored", "Mean points a round"),
        "spread": ("Spread of the points", "Standard deviation"),
    }
    figure, axes = page(4, 2, (10.5, 12))
    for ax, (metric, (title, y)) in zip(axes, panels.items(), strict=True):
        chosen, share = rows[rows["metric"] == metric], metric.endswith("rate")
        lines(ax, chosen, "player", "limit", (title, LIMIT_AXIS, y), share=share)
    gs.plots.one_legend(figure)
    return figure


def upcard(lab: Lab) -> Figure:
    rows = pd.concat([lab.read("limits").assign(design="Oklahoma"), lab.read("cut")])
    figure, axes = page(2, 2, (10.5, 7))
    panels = {
        "turns": ("Length of a round", "Turns"),
        "first_edge": ("The first player's edge", "Points a round"),
    }
    cells = itertools.product(("card", "master"), panels)
    for ax, (player, metric) in zip(axes, cells, strict=True):
        title, y = panels[metric]
        words = (f"{title}, between {player} players", UPCARD_AXIS, y)
        chosen = rows[(rows["player"] == player) & (rows["metric"] == metric)]
        lines(ax, chosen, "design", "limit", words)
    gs.plots.one_legend(figure)
    return figure


def knocking(lab: Lab) -> Figure:
    figure, axes = page(1, 2, (11.5, 4.4))
    clues = lab.read("clues").set_index(["taken", "outs"])
    taken, outs = (list(level) for level in clues.index.levels)
    how = gs.plots.marks.heat_map(axes[0], clues, taken, outs, scale="Points a knock", centre=0)
    note = f"{clues['n'].min():,} to {clues['n'].max():,} knocks a cell; {how}"
    names = (
        f"Unseen cards that would give gin (up to {outs[-1]} or more)",
        f"Cards the opponent took (up to {taken[-1]} or more)",
    )
    gs.plots.label(axes[0], "What knocking gains over waiting for gin", note, *names)
    habits = lab.read("mistakes").rename(columns={"habit": "knock"})
    rows = pd.concat([lab.read("reckoning"), habits]).replace({"knock": KNOCK_NAMES})
    rows = rows.query("player == 'greedy' and against == 'card' and limit != 'all'")
    words = ("Four ways to knock, against the card", LIMIT_AXIS, "Margin, points a round")
    lines(axes[1], rows.astype({"limit": int}), "knock", "limit", words, level=0)
    return figure


def cut_offs(lab: Lab) -> Figure:
    rows = lab.read("cut_offs").replace({"player": PLAY_NAMES})
    rows = rows[rows["last_turn"] < LAST_TURNS[-1]]
    figure, axes = page(1, 2, (10.5, 3.8))
    for ax, limit in zip(axes, SCORE_LIMITS, strict=True):
        words = (
            f"Fixed cut-offs against the card, limit {limit}",
            "Last turn on which to knock (0 is never)",
            "Margin, points a round",
        )
        lines(ax, rows[rows["limit"] == limit], "player", "last_turn", words, level=0)
    return figure


def skill(lab: Lab) -> Figure:
    rows = lab.read("skill")
    rows["pair"] = rows["player"] + " v " + rows["against"]
    rows = rows[rows["pair"].isin(SKILL_PAIRS)]
    figure, axes = page(1, 1, (8, 4.4))
    words = ("Games won by the better player", "", "Share of games")
    lines(axes[0], rows, "pair", "rules", words, share=True, unit="games", level=0.5)
    return figure


def scores(lab: Lab) -> Figure:
    figure, axes = page(1, 2, (11.5, 4.4))
    chances = lab.read("win_chances").query("player == 'card'")
    cells = chances.set_index(["score", "opponent"])
    how = gs.plots.marks.heat_map(
        axes[0], cells, GRID[1:], GRID[:-1], scale="Games won", share=True
    )
    note = f"Between card players, {chances['n'].min():,} games a cell; {how}"
    gs.plots.label(axes[0], "The leader's chance", note, "The other score", "The leader's score")
    found = lab.read("knocks_by_score").query("limit == 10")
    rows = pd.DataFrame({part: found[f"knocks_{part}"] for part in ("mean", "low", "high", "n")})
    rows["play"] = found["player"].map(PLAY_NAMES)
    rows["situation"] = found["score"].astype(str) + "–" + found["opponent"].astype(str)
    words = ("The best reply's knocks, at a limit of 10", "Own score first", "Share of rounds")
    lines(axes[1], rows, "play", "situation", words, share=True)
    return figure


def run(lab: Lab) -> None:
    folder = lab.folder / "figures"
    folder.mkdir(exist_ok=True)
    with gs.plots.style():
        for draw in (limits, upcard, knocking, cut_offs, skill, scores):
            gs.plots.save(draw(lab), folder / f"{draw.__name__}.png")
