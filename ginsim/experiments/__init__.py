"""Experiments: each plans cells and turns their tallies into estimates."""
