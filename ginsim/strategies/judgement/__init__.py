"""How `expert` judges a move: features of the position, and three small networks."""
