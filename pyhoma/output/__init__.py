"""A study's output folder, written whole or not at all."""
