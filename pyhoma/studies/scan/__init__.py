"""One regression per feature."""
