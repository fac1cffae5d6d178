"""Proof across languages: a study as plain R, and the published results."""
