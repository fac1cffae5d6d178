"""The published tables and figures, rebuilt from the authors' data. Needs no R."""
