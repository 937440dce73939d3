"""From plain functions to strategies that the engine can call."""
