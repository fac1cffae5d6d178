"""The cases, a module per topic. Each lists its own in `CASES`."""
