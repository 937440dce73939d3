"""The built-in strategies, a module each. They use the same API as a user's own."""
