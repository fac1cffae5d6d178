"""The steps of `read_table`: a file's cells, their layout, their types, and joining files."""
