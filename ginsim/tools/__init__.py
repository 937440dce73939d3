"""What looks at one position, round or strategy: advice, replay, checks and exact counts."""
