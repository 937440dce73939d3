"""Policy iteration: play with the current weights, see which moves did better, and refit."""

import concurrent.futures
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

import ginsim as gs
from ginsim.engine.state import Array
from ginsim.results.batch import concatenate
from ginsim.training.fit import Learner, plain_weights, save_weights
from ginsim.training.samples import ANY_GREEDY, EXPERT, SIMPLE, draw_samples

# Samples a step from each setting: a preset, changes to it, and the opponents.
SETTINGS: list[tuple[int, str, dict[str, int | str], int]] = [
    (4000, "eaai", {}, SIMPLE),
    (4000, "eaai", {}, EXPERT),
    (1500, "eaai", {}, ANY_GREEDY),
    (1000, "gin", {}, SIMPLE),
    (1500, "gin", {}, EXPERT),
    (500, "gin", {}, ANY_GREEDY),
    (1500, "oklahoma", {}, SIMPLE),
    (3000, "oklahoma", {}, EXPERT),
    (1000, "oklahoma", {}, ANY_GREEDY),
    (700, "gin", {"players": 3}, ANY_GREEDY),
    (300, "oklahoma", {"players": 4, "table": "all"}, EXPERT),
    (300, "gin", {"hand_size": 7}, ANY_GREEDY),
    (400, "oklahoma-basic", {"gin_bonus": 20, "undercut_bonus": 10}, EXPERT),
    (300, "standard", {"gin_bonus": 50}, ANY_GREEDY),
    (300, "gin", {"gin_bonus": 5, "undercut_bonus": 50}, ANY_GREEDY),
]
_WARM_UP = 10  # steps before the random networks are good enough to play
_CHECK_SEED = 900_001  # the manual's figures come from other seeds


def train(
    out: Annotated[Path, typer.Argument(help="The .npy file to write.")],
    steps: int = 600,
    seed: int = 1,
    rate: float = 0.005,
    begin_with: Annotated[Path | None, typer.Option(help="Weights to go on from.")] = None,
    threads: int = 1,
    check_every: int = 100,
) -> None:
    """Learn weights for expert. Play them with expert:weights=FILE."""
    random = np.random.default_rng(seed)
    earlier = np.load(begin_with) if begin_with else None
    weights = plain_weights() if earlier is None else earlier

    def sample(index: int, key: int) -> Array:
        wanted, preset, changes, opponents = SETTINGS[index]
        return draw_samples(gs.Rules.preset(preset, **changes), weights, opponents, wanted, key)

    def sample_all() -> Array:
        keys = random.integers(1 << 62, size=len(SETTINGS)).tolist()
        return concatenate(list(pool.map(sample, range(len(SETTINGS)), keys)))

    with concurrent.futures.ThreadPoolExecutor(threads) as pool:
        learner = Learner(sample_all(), random, earlier)
        for step in range(1, steps + 1):
            left = 1 - step / steps
            learner.learn(sample_all(), rate * (0.05 + 0.95 * left), 1 - 1 / (1 + step / 15))
            if step >= _WARM_UP or begin_with:
                weights = learner.playing_weights()
            if step % check_every == 0 or step == steps:
                save_weights(weights, out)
                player = gs.strategy("expert", weights=weights)
                result = gs.compare(
                    player, "simple", "eaai", games=10_000, seed=_CHECK_SEED, threads=threads
                )
                print(f"step {step}: wins {result.win_rate} against simple", flush=True)


if __name__ == "__main__":
    typer.run(train)
