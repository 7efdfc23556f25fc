"""The occupation tasks of Mohapatra et al. 2024, on three data sets."""
