"""A study as data: its tables and settings, and the TOML file that holds them."""
