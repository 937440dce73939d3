"""How `master` weighs its moves: guesses at hidden cards, features, and integer networks."""
