"""`Env` as a Gymnasium vector environment."""

from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from ginsim.engine.state import Array
from ginsim.guests.views import ACTIONS, WIDTH, Views
from ginsim.inputs.errors import InputError
from ginsim.rl.env import Env

_ENDED = np.zeros(WIDTH, np.float32)  # what is seen of an episode that is over
_ENDED.flags.writeable = False


class GinRummyVectorEnv(VectorEnv):
    """A finished table is dealt again in the same step. `views` has the latest `Views`."""

    views: Views

    def __init__(self, env: Env) -> None:
        self._env = env
        self.metadata = {"autoreset_mode": AutoresetMode.SAME_STEP, "render_modes": []}
        self.num_envs = env.tables
        self.single_observation_space = spaces.Box(0, 1, (WIDTH,), np.float32)
        self.single_action_space = spaces.Discrete(ACTIONS)
        self.observation_space = batch_space(self.single_observation_space, env.tables)
        self.action_space = batch_space(self.single_action_space, env.tables)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        if options and "reset_mask" in options:
            raise InputError("tables are reset all together: leave out reset_mask")
        self.views = self._env.reset(seed)
        super().reset(seed=None if seed is None else self._env.seed)
        return self.views.planes(), self._info()

    def step(self, actions: Array) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        self.views, rewards, done = self._env.step(actions)
        info = self._info()
        if done.any():
            last = np.full(self.num_envs, None)
            for table in np.flatnonzero(done):
                last[table] = _ENDED
            final = {"winner": self._env.winner, "_winner": done.copy()}
            info |= {"final_obs": last, "_final_obs": done.copy()}
            info |= {"final_info": final, "_final_info": done.copy()}
        return self.views.planes(), rewards, done, np.zeros_like(done), info

    def action_masks(self) -> Array:
        """The legal actions, under the name that libraries for masked policies look for."""
        return self.views.legal

    def _info(self) -> dict[str, Any]:
        everywhere = np.ones(self.num_envs, np.bool_)
        return {"action_mask": self.views.legal.astype(np.int8), "_action_mask": everywhere}
