"""What users give, read and checked: rules, positions, cards, numbers and TOML files."""
