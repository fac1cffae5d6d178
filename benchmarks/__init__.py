"""Timings beside the peers, and long simulations. Neither runs with the tests."""
