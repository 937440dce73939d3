"""One table of an `Env` as a PettingZoo environment, in which the agents take turns."""

from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from ginsim.engine.state import Array
from ginsim.guests.views import ACTIONS, WIDTH, Views
from ginsim.inputs import values
from ginsim.inputs.errors import InputError
from ginsim.rl.env import Env


class GinRummyAECEnv(AECEnv):
    """An agent is asked one question a step, so it is often selected several times running."""

    def __init__(self, env: Env) -> None:
        super().__init__()
        self._env = env
        self._views: Views | None = None
        self._ended = False  # and the table is dealt again, which nobody may see before `reset`
        self.metadata = {"name": "ginsim_v0", "render_modes": [], "is_parallelizable": False}
        self.render_mode = None
        players = env.rules.player_count if env.self_play else 1
        self.possible_agents = [f"player_{player}" for player in range(players)]
        self.action_spaces = {agent: spaces.Discrete(ACTIONS) for agent in self.possible_agents}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(0, 1, (WIDTH,), np.float32),
                action_mask=spaces.Box(0, 1, (ACTIONS,), np.int8),
            )
            for agent in self.possible_agents
        }

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        if seed is not None or not self._ended:
            self._views = self._env.reset(seed)
        self._ended = False
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, int]] = {agent: {} for agent in self.agents}
        self.agent_selection = self.agents[self._dealt().player[0]]

    def observe(self, agent: str) -> dict[str, Array]:
        player = self.possible_agents.index(values.choice("agent", agent, self.possible_agents))
        views = self._dealt()
        if player != views.player[0]:
            views = self._env._waiting_view(0, player)
        seen = {"observation": views.planes()[0], "action_mask": views.legal[0].astype(np.int8)}
        return {name: np.zeros_like(each) for name, each in seen.items()} if self._ended else seen

    def step(self, action: Any) -> None:
        self._dealt()
        if not self.agents:
            raise InputError("the episode is over: call reset() before step()")
        if self._ended:
            self._was_dead_step(action)
            return
        self._views, rewards, done = self._env.step(action)
        self._cumulative_rewards[self.agent_selection] = 0.0
        self.rewards = dict(zip(self.agents, rewards.ravel().tolist(), strict=True))
        self._accumulate_rewards()
        self._ended = bool(done[0])
        if self._ended:
            self.terminations = dict.fromkeys(self.agents, True)
            self.infos = {agent: {"winner": int(self._env.winner[0])} for agent in self.agents}
        else:
            self.agent_selection = self.agents[self._views.player[0]]

    def _dealt(self) -> Views:
        if self._views is None:
            raise InputError("the table is not dealt: call reset() first")
        return self._views
