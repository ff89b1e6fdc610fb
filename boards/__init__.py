"""One TOML file of facts and default wiring for each board."""
