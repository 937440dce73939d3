"""Trains a player from random weights with masked PPO, seats it, and measures it against `simple`.

pip install sb3-contrib
python docs/examples/train_ppo.py [--steps 4000000] [--games 10000]
"""

import argparse
import time
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import VecEnv

import ginsim as gs

RULES, OPPONENT = "eaai", "simple"
TABLES, STEPS_A_TABLE = 512, 64  # between updates
# The network's actions: one of the discards that leave the least deadwood, or no, or yes.
CHOICES = 5
CARDS = 1 << np.arange(52)


def worth_of(hands: np.ndarray, unseen: np.ndarray) -> list[np.ndarray]:
    loose = gs.unmelded(hands)
    melding = gs.melding_cards(hands) & unseen
    return [
        gs.value(loose) / 30,
        np.minimum(gs.value(loose), 11) / 5,  # what matters to a knock, more finely
        gs.count(loose) / 4,
        gs.count(melding) / 4,
        gs.count(gs.melding_cards(loose) & unseen) / 4,
    ]


class Position:
    """Views as the network sees them. It learns far sooner from these counts than from cards."""

    def __init__(self, views: gs.Views) -> None:
        asked, unseen = views.question, views.unseen
        # Before a take, the discards are those that would follow it.
        held = np.where(asked == 0, views.hand | views.top, views.hand | views.discard)
        allowed = np.where(asked == 0, views.hand, views.allowed)
        bits = np.nonzero(held[:, None] & CARDS)[1].reshape(len(views), 11)
        left = gs.deadwood(held[:, None] ^ CARDS[bits]) + 100 * (
            CARDS[bits] & allowed[:, None] == 0
        )
        bits = np.take_along_axis(bits, left.argsort(axis=1, kind="stable")[:, :CHOICES], axis=1)

        cards, theirs = CARDS[bits], (unseen | views.known)[:, None]
        each = worth_of(held[:, None] ^ cards, unseen[:, None])
        each = [column - column[:, :1] for column in each] + [column[:, 0] for column in each]
        each += [gs.meld_ways(cards, theirs) / 4, gs.related(cards) & views.known[:, None] != 0]
        whole = worth_of(np.where(asked == 1, held ^ cards[:, 0], views.hand), unseen)
        whole += [asked == 0, asked == 1, asked == 2, views.stock / 15, gs.count(views.known) / 3]
        whole += [gs.makes_meld(views.top, views.hand & ~views.top), views.deadwood == 0]

        self.features = np.column_stack(each + whole).astype(np.float32)
        self.legal = np.column_stack([asked == 1] * CHOICES + [asked != 1] * 2)
        self._actions = np.column_stack([bits, 52 + asked, 53 + asked])

    def actions(self, choices: np.ndarray) -> np.ndarray:
        return self._actions[np.arange(len(choices)), choices]


class Tables(VecEnv):
    """`gs.Env` as Stable-Baselines3 wants it. An episode is a round."""

    render_mode = None

    def __init__(self, seed: int) -> None:
        self.env = gs.Env(TABLES, opponent=OPPONENT, rules=RULES, seed=seed)
        shape = self.reset().shape[1:]
        super().__init__(TABLES, spaces.Box(-np.inf, np.inf, shape), spaces.Discrete(CHOICES + 2))

    def reset(self) -> np.ndarray:
        self.position = Position(self.env.reset())
        return self.position.features

    def step_async(self, actions: np.ndarray) -> None:
        self.actions = self.position.actions(actions)

    def step_wait(self) -> Any:
        views, points, done = self.env.step(self.actions)
        self.position = Position(views)
        return self.position.features, points / 25, done, [{}] * TABLES

    def env_method(self, method_name: str, *args: Any, **kwargs: Any) -> Any:
        return self.position.legal  # only `action_masks` is asked for

    def action_masks(self) -> np.ndarray:
        return self.position.legal

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [getattr(self, attr_name)] * TABLES

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        setattr(self, attr_name, value)

    def env_is_wrapped(self, wrapper_class: Any, indices: Any = None) -> list[bool]:
        return [False] * TABLES

    def close(self) -> None:
        """`gs.Env` holds nothing to release."""


def seated(model: MaskablePPO, name: str) -> gs.Strategy:
    hidden, scores = model.policy.mlp_extractor.policy_net, model.policy.action_net

    def policy(views: gs.Views) -> np.ndarray:
        position = Position(views)
        with torch.no_grad():
            scored = scores(hidden(torch.from_numpy(position.features))).numpy()
        return position.actions(np.where(position.legal, scored, -np.inf).argmax(axis=1))

    return gs.Strategy(name, policy=policy)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--steps", type=int, default=4_000_000, help="decisions to learn from")
    parser.add_argument("--games", type=int, default=10_000, help="to measure it by")
    parser.add_argument("--seed", type=int, default=1)
    given = parser.parse_args()
    torch.set_num_threads(1)  # more do not help so small a network
    torch.distributions.Distribution.set_default_validate_args(False)
    model = MaskablePPO(
        "MlpPolicy",
        Tables(given.seed),
        learning_rate=lambda remaining: 3e-3 * remaining + 1e-4,
        n_steps=STEPS_A_TABLE,
        batch_size=2048,
        n_epochs=3,
        gamma=1,
        gae_lambda=0.8,
        ent_coef=0.01,
        seed=given.seed,
    )
    options: Any = {"rules": RULES, "seed": given.seed + 1}  # deals that it has not met
    print(gs.compare(seated(model, "untrained"), OPPONENT, games=200, **options), flush=True)
    model.learn(given.steps)
    print(gs.compare(seated(model, "ppo"), OPPONENT, games=given.games, **options))
    print(f"{model.num_timesteps:,} decisions, and {time.process_time():.0f} s of CPU in all")


if __name__ == "__main__":
    main()
