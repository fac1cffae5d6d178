"""PLS with one outcome, for a batch of models at once."""
