"""Published data sets: how each is loaded, cleaned, rewritten into base questions and scored.

A benchmark is a subclass of `spec.BenchmarkSpec`. It adds its own keys to the experiment file, and
its method `benchmark` gives a `declaration.Benchmark`, which is all that the stages know of it.
`experiment.registry` finds it by name. `sources` downloads pinned files, `pair_gaps` and
`group_gaps` are ways of scoring that several share, and `ambiguity` applies people's votes.
`pointing` is a small model's second try at the base question of any decision.
"""
