"""A saved model taken to a cohort, against its own outcome or another."""
