"""What ginsim reads and writes: histories, stored runs and TOML."""
