"""Playing a job in chunks, and what is kept of it."""
