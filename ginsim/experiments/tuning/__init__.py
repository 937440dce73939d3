"""`gs.tune`: the search, the space that it moves in, and its result."""
