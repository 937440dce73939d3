"""The study of what Oklahoma's knock limit does to the game. Run it with `python -m analysis`."""
