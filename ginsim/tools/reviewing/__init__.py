"""The parts of `review`: from a history or a transcript to decisions, and what each cost."""
