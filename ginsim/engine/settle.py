"""Showdowns of hands that were not played here."""

from ginsim.core.compiler.jit import batch, outlined
from ginsim.engine.deal import give_hand, seat_players, turn_up
from ginsim.engine.showdown import show_down
from ginsim.engine.state import Array, Record
from ginsim.engine.table import seat_at


@outlined
def settle_table(table: Record, upcard: int, big_gin: bool) -> None:
    """Player 0 knocks with the hands as they stand."""
    seat_players(table)
    turn_up(table, upcard)
    for player in range(table.seated):
        give_hand(seat_at(table, player), seat_at(table, player).hand, 0)
    show_down(table, seat_at(table, 0), big_gin)


@batch
def settle_pairs(table: Record, knockers: Array, defenders: Array, points: Array) -> None:
    for pair in range(len(points)):
        table.seats[0].hand, table.seats[1].hand = knockers[pair], defenders[pair]
        settle_table(table, 0, False)
        points[pair] = -table.points if table.winner else table.points
