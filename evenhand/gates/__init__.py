"""Conditions that a run must meet."""
