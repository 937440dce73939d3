"""The compiled game: state, deal, turns, showdown, scoring and tallies."""
