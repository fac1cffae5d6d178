"""From a user's file to checked numbers: read, pick columns, transform, impute."""
