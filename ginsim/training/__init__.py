"""Learns the weights of `expert` from play on the engine: `python -m ginsim.training`."""
