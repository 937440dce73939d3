"""Section 2: the cost of always knocking at once, and of always waiting for gin."""

import ginsim as gs
from analysis.lab import AT_ONCE, GIN_ONLY, PLAYS, Found, Lab, figures, margins, with_card

PARTS = PLAYS
ROUNDS = {"simple": 8e6, "greedy": 8e6, "expert": 500_000, "master": 400_000}
GAMES = {"simple": 400_000, "greedy": 400_000, "expert": 30_000, "master": 20_000}
PAIRS = (("at once", "card"), ("gin only", "card"), ("gin only", "at once"))


def run(lab: Lab, play: str) -> Found:
    tables = {"at once": AT_ONCE, "gin only": GIN_ONLY, "card": lab.card(play)}
    for habit, against in PAIRS:
        pair = with_card(play, tables[habit]), with_card(play, tables[against])
        games = lab.size(GAMES[play], 100)
        match = lab.play(gs.compare, *pair, purpose="mistakes in games", games=games)
        rows = [{"limit": "all", "metric": "games_won"} | figures(match.win_rate)]
        if against == "card":
            rows += margins(lab, *pair, "mistakes in rounds", ROUNDS[play])
        yield from (("mistakes", {"habit": habit, "against": against} | row) for row in rows)
