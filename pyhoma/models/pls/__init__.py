"""PLS with one outcome, for many fits at once. Arrays hold a row per fit."""
