"""Scoring a game: the running score, the next dealer and the bonuses at the end."""

from ginsim.core.jit import internal, outlined
from ginsim.core.rng import branch
from ginsim.engine.deal import to_the_left
from ginsim.engine.state import (
    ALTERNATE,
    LOSER,
    NOBODY,
    PARTNERS,
    SCORELESS_LIMIT,
    Record,
)
from ginsim.engine.view_type import seat_at


@internal
def begin_game(table: Record) -> None:
    """Also begins a loose round, which is a game of one deal that nobody scores."""
    trial = table.number >> table.mirrored
    table.shift = table.number & table.mirrored
    table.game_key = branch(table.key, trial)
    chair = table.start.dealer if table.start.given else trial % table.rules.players
    table.dealer = to_the_left(table, chair, table.shift)
    table.scoreless = 0
    for chair in range(table.rules.players):
        seat = seat_at(table, to_the_left(table, chair, table.shift))
        seat.score, seat.boxes = table.scores[chair], 0


@internal
def _same_side(table: Record, player: int, other: int) -> bool:
    return player == other or (table.rules.table == PARTNERS and player == other ^ 2)


@internal
def _loser(table: Record) -> int:
    loser, most = NOBODY, -1
    seat = seat_at(table, table.first)
    for _ in range(table.seated):
        if seat.player != table.winner and seat.deadwood > most:
            loser, most = seat.player, seat.deadwood
        seat = seat_at(table, seat.next)
    return loser


@outlined
def score_deal(table: Record, even_lead: int, decided: bool) -> bool:
    """Scores the deal just played, passes the deal on, and says whether the game is over.

    `even_lead` is the points of players 0 and 2 less those of 1 and 3, over the deal's tables.
    """
    rules = table.rules
    winner, points = table.winner, table.points
    if rules.table == PARTNERS:
        winner, points = (NOBODY if even_lead == 0 else int(even_lead < 0)), abs(even_lead)
    table.deal += 1
    table.scoreless = 0 if points else table.scoreless + 1
    if decided:
        if rules.next_dealer == ALTERNATE or winner == NOBODY:
            table.dealer = to_the_left(table, table.dealer, 1)
        elif rules.next_dealer == LOSER:
            table.dealer = winner ^ 1 if rules.table == PARTNERS else _loser(table)
        else:
            table.dealer = winner
    if winner != NOBODY:
        for player in range(rules.players):
            if _same_side(table, player, winner):
                seat_at(table, player).score += points
                seat_at(table, player).boxes += 1
        if seat_at(table, winner).score >= rules.target:
            table.winner = winner
            return True
    table.winner = NOBODY
    return table.scoreless >= SCORELESS_LIMIT


@outlined
def write_game(table: Record, row: Record) -> None:
    rules, winner = table.rules, table.winner
    shutout = True
    for player in range(rules.players):
        seat = seat_at(table, player)
        if not _same_side(table, player, winner) and (seat.boxes or seat.score):
            shutout = False
    row.number, row.rounds, row.winner = table.number, table.deal, winner
    for player in range(rules.players):
        seat = seat_at(table, player)
        bonus = seat.boxes * rules.box_bonus
        if winner != NOBODY and _same_side(table, player, winner):
            bonus += rules.game_bonus + shutout * rules.shutout_bonus
        row.score[player], row.total[player] = seat.score, seat.score + bonus
