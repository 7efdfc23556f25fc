"""Estimates and their intervals, from plain numbers. Nothing here knows of benchmarks.

Items of one cluster are not independent, so every `Estimate` carries its value without each
cluster in turn. `estimates` makes shares and differences from those, `changes` tests a paired
change, and `groups` fits group means where the grid of scenarios has holes. `rates` and `amounts`
compare each group with the best-treated one, from the sums in `cells`. `level` widens every
interval of a run that stopped early.

`tests/stats/test_against_statsmodels.py` holds each method to its textbook form, and says by how
much ours is wider where it is meant to be.
"""
