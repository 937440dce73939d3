"""Experiments: each plans jobs and turns their tallies into estimates."""
