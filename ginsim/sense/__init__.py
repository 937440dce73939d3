"""Card sense: helpers that work in Python and inside compiled strategies."""
