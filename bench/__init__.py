"""Benchmarks of speed, and simulations of the statistics. Run them from the repository's root."""
