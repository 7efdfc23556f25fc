"""Published data sets: how each is loaded, cleaned, rewritten into base questions and scored.

A benchmark is a subclass of `spec.BenchmarkSpec`. It adds its own keys to the experiment file, and
its method `benchmark` gives a `declaration.Benchmark`, which is all that the stages know of it.
`experiment.registry` finds it by name. Its `words.Words` are all that reports know of it, with the
papers' figures that `published` reads.

`sources` downloads pinned files, `pairs` scores and words the pairs that several have, and
`ambiguity` applies people's votes. `vetting` tries out a benchmark from another package.
`pointing` is a small model's second try at the base question of any decision.
"""
