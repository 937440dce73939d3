"""The named figures, and their estimates from tallies."""

import dataclasses
import functools
from dataclasses import dataclass

from ginsim import statistics
from ginsim.engine import state
from ginsim.engine.state import Array
from ginsim.runs.job import Setup
from ginsim.runs.tallies import GAME_FEATURES, ROUND_FEATURES, Tallies
from ginsim.statistics import LEVEL, Estimate, Ratio


@dataclass(frozen=True)
class Metric:
    """One feature's total over the rounds or games, or over those of them that were decided."""

    source: str  # which of a tally's sums
    feature: int
    title: str
    event: float = 0  # what one unusual round or game adds; 0 for a share
    scale: float = 1
    decided: tuple[int, int] | None = None  # the features `decided`, and `decided` less this one

    @property
    def is_share(self) -> bool:
        return self.event == 0

    def ratio(self, moments: Array) -> Ratio:
        *sums, trials, _ = moments.tolist()
        width = len(sums) // 3
        totals, squares, products = sums[:width], sums[width : 2 * width], sums[2 * width :]
        base, product = 0, products[self.feature]
        if self.decided:
            base, rest = self.decided
            product = (squares[self.feature] + squares[base] - squares[rest]) // 2
        return Ratio.from_sums(
            totals[self.feature],
            totals[base],
            squares[self.feature],
            product,
            squares[base],
            trials,
        )

    def estimate(self, moments: Array, level: float = LEVEL) -> Estimate:
        ratio = self.ratio(moments)
        if not self.is_share:
            return statistics.scaled(statistics.mean(ratio, self.event, level), self.scale)
        estimate = statistics.scaled(statistics.share(ratio, level), self.scale)
        return dataclasses.replace(estimate, high=min(estimate.high, 1.0))


@functools.lru_cache(maxsize=256)
def metrics_of(setup: Setup) -> dict[str, Metric]:
    """Every figure of a job, by name. A player's own end in the player's number."""
    rules, seated = setup.rules, setup.rules.players_in_round
    big_round = (seated - 1) * 30 + max(rules.gin_bonus, rules.undercut_bonus)
    big_round *= 2 if rules.spade_double else 1

    def of(source: str, feature: str, title: str, event: float = 0, **more: float) -> Metric:
        features = ROUND_FEATURES if source == "rounds" else GAME_FEATURES
        return Metric(source, features.index(feature), title, event, more.get("scale", 1))

    def of_decided(source: str, feature: str, rest: str, title: str) -> Metric:
        place = (ROUND_FEATURES if source == "rounds" else GAME_FEATURES).index
        return Metric(source, place(feature), title, decided=(place("decided"), place(rest)))

    found = {
        "turns": of("rounds", "turns", "turns a round", 20),
        "points": of("rounds", "points", "points a round", big_round),
    }
    for outcome in state.OUTCOMES:
        found[f"{outcome}_rate"] = of("rounds", outcome, outcome.replace("_", " "))
    found["first_win_rate"] = of_decided(
        "rounds", "first_wins", "first_losses", "first player's share of decided rounds"
    )
    edge = "first player's edge, points a round"
    found["first_edge"] = of("rounds", "first_edge", edge, big_round, scale=1 / (seated - 1))
    # A partner sits at one of a round's two tables.
    tables = setup.tables
    for player in range(rules.player_count):
        found[f"round_win_rate_{player}"] = of(
            "rounds", f"wins_{player}", "rounds won", scale=tables
        )
        found[f"points_per_round_{player}"] = of(
            "rounds", f"points_{player}", "points a round", big_round, scale=tables
        )
        if setup.plays_games:
            found[f"game_win_rate_{player}"] = of("games", f"wins_{player}", "games won")
    if setup.plays_games:
        found["rounds_per_game"] = of("games", "rounds", "rounds a game", 10)
        found["unfinished_rate"] = of("games", "unfinished", "unfinished games")
    if rules.player_count == 2 or tables > 1:
        found["round_share"] = of_decided("rounds", "even_wins", "odd_wins", "decided rounds won")
        found["margin"] = of("rounds", "margin", "margin, points a round", big_round, scale=tables)
        for kind in ("knock", "gin", "undercut"):
            found[f"margin_{kind}"] = of(
                "rounds", f"margin_{kind}", f"margin from {kind}s", big_round, scale=tables
            )
        if setup.plays_games:
            big_game = rules.target + rules.game_bonus + 4 * rules.box_bonus + big_round
            found["game_share"] = of_decided("games", "even_wins", "odd_wins", "decided games won")
            found["game_margin"] = of("games", "margin", "margin, points a game", big_game)
    for feature, (name, player, slot) in enumerate(setup.counters, start=1):
        title = f"{setup.players[player].counters[slot]}, times a round"
        found[name] = Metric("counters", feature, title, 1, tables)
    return found


@functools.lru_cache(maxsize=256)
def group_metrics_of(setup: Setup) -> dict[str, Metric]:
    """The figures of a group of rounds. With partners a group holds tables, not whole rounds."""
    return {
        name: dataclasses.replace(metric, scale=1) if setup.tables > 1 else metric
        for name, metric in metrics_of(setup).items()
        if metric.source == "rounds"
    }


def estimate(setup: Setup, tallies: Tallies, name: str, level: float = LEVEL) -> Estimate:
    metric = metrics_of(setup)[name]
    return metric.estimate(tallies.sums[metric.source], level)


def group_share(group: Array, whole: Array) -> Estimate:
    """The share of all rounds that fall in a group."""
    width = (len(group) - 2) // 3
    sums = (group[0], whole[0], group[width], group[-1], whole[width], whole[-2])
    return statistics.share(Ratio.from_sums(*map(int, sums)))


def paired_difference(
    setup: Setup, tallies: Tallies, baseline: Setup, theirs: Tallies, name: str
) -> Estimate | None:
    """A figure less the baseline job's, on the same trials; None where it cannot be paired."""
    mine, other = metrics_of(setup).get(name), metrics_of(baseline).get(name)
    if not mine or not other or mine.source not in tallies.cross:
        return None
    one, two = mine.ratio(tallies.sums[mine.source]), other.ratio(theirs.sums[other.source])
    if not one.base or not two.base:
        return None
    both, with_theirs, with_mine = tallies.cross[mine.source].tolist()
    feature, base = mine.feature, mine.decided[0] if mine.decided else 0
    # The products of my feature with their base, and of my base with their feature.
    mixed = [(with_theirs[feature], with_mine[feature])]
    if mine.decided:
        # Only their sum is tallied, but neither exceeds its product with all rounds or games.
        # Those limits meet when all are decided; else the one with the wider interval is taken.
        total = both[base] + both[feature] - both[mine.decided[1]]
        mixed = [(with_theirs[feature], total - with_theirs[feature])]
        mixed.append((total - with_mine[feature], with_mine[feature]))
    shared = min(
        both[feature] * one.base * two.base
        - with_their_base * two.total * one.base
        - with_my_base * one.total * two.base
        + both[base] * one.total * two.total
        for with_their_base, with_my_base in mixed
    ) / (one.base * two.base)
    # Scales differ only when the cells seat different numbers of players.
    relative = other.scale / mine.scale
    two = dataclasses.replace(two, base=two.base / relative)  # type: ignore[arg-type]
    gap = statistics.difference(one, two, shared, max(mine.event, other.event, 1))
    return statistics.scaled(gap, mine.scale)
