"""Play at the terminal: a person is one more strategy on the same engine."""
