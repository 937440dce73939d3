"""Question 3: the cost of always knocking at once, and of always waiting for gin."""

from collections.abc import Iterator

from analysis.lab import AT_ONCE, GIN_ONLY, PLAYS, Lab, Row, figures, with_card

ROUNDS = {"simple": 8e6, "greedy": 8e6, "expert": 500_000}
GAMES = {"simple": 400_000, "greedy": 400_000, "expert": 30_000}
PAIRS = (("at once", "card"), ("gin only", "card"), ("gin only", "at once"))


def rows(lab: Lab, play: str) -> Iterator[Row]:
    tables = {"at once": AT_ONCE, "gin only": GIN_ONLY, "card": lab.card(play)}
    for habit, against in PAIRS:
        pair = with_card(play, tables[habit]), with_card(play, tables[against])
        where = {"play": play, "habit": habit, "against": against}
        size = lab.size(ROUNDS[play], 2000)
        match = lab.compare(*pair, "mistakes in rounds", rounds=size, by="knock_limit")
        yield where | {"limit": "all", "metric": "margin"} | figures(match.margin)
        for (limit,), estimates in match.estimates_by("knock_limit").items():
            yield where | {"limit": limit, "metric": "margin"} | figures(estimates["margin"])
        for metric in ("margin_knock", "margin_gin", "margin_undercut"):
            yield where | {"limit": "all", "metric": metric} | figures(match.estimate(metric))
        match = lab.compare(*pair, "mistakes in games", games=lab.size(GAMES[play], 100))
        yield where | {"limit": "all", "metric": "games_won"} | figures(match.win_rate)


def run(lab: Lab) -> None:
    lab.write("mistakes", (row for play in PLAYS for row in rows(lab, play)))
