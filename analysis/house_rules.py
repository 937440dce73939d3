"""Question 5: each house rule alone, as a difference from Oklahoma on the same seeds."""

from collections.abc import Iterator

from analysis.lab import OKLAHOMA, PLAYERS, Lab, Row

GAMES = {"simple": 1.5e6, "greedy": 200_000, "card": 200_000, "expert": 12_000}  # for each rule
CONTEST, CONTEST_GAMES = ("expert", "card"), 20_000
CHANGES: dict[str, Row] = {
    "Oklahoma": {},
    "ace allows 1": {"ace_gin_only": False},
    "no spade doubling": {"spade_double": False},
    "no first offer": {"first_offer": False},
    "reshuffle": {"stock_end": "reshuffle"},
    "gin bonus 10": {"gin_bonus": 10},
    "gin bonus 40": {"gin_bonus": 40},
    "undercut bonus 10": {"undercut_bonus": 10},
    "undercut bonus 40": {"undercut_bonus": 40},
    "three, dealer out": {"players": 3},
    "four, partners": {"players": 4},
    "three, all in": {"players": 3, "table": "all"},
    "four, all in": {"players": 4, "table": "all"},
}
METRICS = (
    *("turns", "points", "gin_rate", "undercut_rate", "dead_rate", "stalled_rate"),
    *("first_edge", "rounds_per_game"),
)


def rows(lab: Lab, names: tuple[str, ...], games: int) -> Iterator[Row]:
    """One name fills every seat. Two play mirrored games, under the rules that are for two."""
    contest = len(names) == 2
    changes = {
        rule: change for rule, change in CHANGES.items() if not (contest and "players" in change)
    }
    metrics = ("turns", "game_share") if contest else METRICS
    frame = lab.sweep(
        [lab.player(name) for name in names],
        "house rules",
        vary={"rules": [OKLAHOMA.replace(**change) for change in changes.values()]},
        games=games,
        metric=metrics,
        mirrored=contest,
    )
    named = dict(zip(frame["rules"].unique(), changes, strict=True))
    for row in frame.to_dict("records"):
        yield {"player": " v ".join(names), "rule": named[row.pop("rules")]} | row


def run(lab: Lab) -> None:
    found = [row for name in PLAYERS for row in rows(lab, (name,), lab.size(GAMES[name], 30))]
    lab.write("house_rules", [*found, *rows(lab, CONTEST, lab.size(CONTEST_GAMES, 30))])
