"""A game: its rounds, the running score, the next dealer and the bonuses at the end."""

from ginsim.core.compiler.jit import internal, kernel, outlined
from ginsim.core.rng import branch
from ginsim.engine.deal import deal, deal_position, seat_players, to_the_left
from ginsim.engine.state import (
    ALTERNATE,
    LOSER,
    NOBODY,
    PARTNERS,
    SCORELESS_LIMIT,
    UNDEALT,
    Record,
)
from ginsim.engine.table import seat_at


@internal
def is_between_games(table: Record) -> bool:
    """Of an undealt table."""
    return table.deal == 0 and table.which == 0


@internal
def begin_game(table: Record, cell: Record, number: int) -> None:
    """Also begins a loose round, which is a game of one deal that nobody scores."""
    trial = number >> cell.mirrored
    table.number, table.trial, table.shift = number, trial, number & cell.mirrored
    table.plays_games, table.game_key = cell.plays_games, branch(cell.key, trial)
    chair = cell.start.dealer if cell.start.given else trial % table.rules.players
    table.dealer = to_the_left(table, chair, table.shift)
    table.scoreless = table.even_lead = table.decided = 0
    for chair in range(table.rules.players):
        seat = seat_at(table, to_the_left(table, chair, table.shift))
        seat.score, seat.boxes, seat.remembers_game = cell.scores[chair], 0, 0


@internal
def begin_round(table: Record, cell: Record) -> None:
    """Deals the game's next round, which then waits on its first question."""
    seat_players(table)
    key = branch(table.game_key, 2 * table.deal + table.which)
    if cell.start.given and table.deal == 0:
        deal_position(table, key, cell.start)
    else:
        deal(table, key, cell.upcards)


@outlined
def deal_first_round(table: Record, cell: Record, number: int) -> None:
    table.deal = table.which = 0
    begin_game(table, cell, number)
    begin_round(table, cell)


@kernel
def close_round(table: Record) -> bool:
    """Books a round that is over, and says whether it ended the game, or was a loose one."""
    table.phase = UNDEALT
    table.even_lead += table.points * (1 - 2 * (table.winner & 1))
    table.decided |= table.winner != NOBODY
    if table.rules.table == PARTNERS:  # a deal is a round at each of two tables
        table.which ^= 1
        if table.which:
            return False
    return not table.plays_games or _score_deal(table)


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
def _score_deal(table: Record) -> bool:
    """Scores the deal just played, passes the deal on, and says whether the game is over.

    `even_lead` is the points of players 0 and 2 less those of 1 and 3, over the deal's tables.
    """
    rules, even_lead, decided = table.rules, table.even_lead, table.decided
    winner, points = table.winner, table.points
    table.even_lead = table.decided = 0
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
def total_of(table: Record, player: int) -> int:
    """A player's score with the bonuses, once the game is over."""
    rules, seat, winner = table.rules, seat_at(table, player), table.winner
    total = seat.score + seat.boxes * rules.box_bonus
    if winner == NOBODY or not _same_side(table, player, winner):
        return total
    shutout = True
    for other in range(rules.players):
        rival = seat_at(table, other)
        if not _same_side(table, other, winner) and (rival.boxes or rival.score):
            shutout = False
    return total + rules.game_bonus + shutout * rules.shutout_bonus
