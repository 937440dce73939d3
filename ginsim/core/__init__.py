"""Compiled building blocks: bit tricks, cards, melds and random numbers."""
