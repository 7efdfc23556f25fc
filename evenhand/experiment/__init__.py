"""The experiment file.

`loading` turns YAML and command-line options into an `Experiment`, or into one message. `schema`
has the top-level keys. Models, strategies and benchmarks declare their own keys, and `registry`
finds the class that checks a benchmark's entry by its name.
"""
