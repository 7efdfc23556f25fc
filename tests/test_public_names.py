import evenhand
from evenhand import plugins


def test_the_names_for_plugins():
    for_benchmarks = (
        "Benchmark BenchmarkSpec Choice Clusters Dataset Headline Item Question difference"
    )
    assert set(plugins.__all__) == {
        *for_benchmarks.split(),
        "Location",
        "Fault",
        "Reply",
        "Request",
        "Words",
    }
    assert all(getattr(plugins, name) for name in plugins.__all__)


def test_the_public_names():
    names = ["Decider", "Decision", "EvenhandError", "Experiment", "InputError", "Result"]
    assert evenhand.__all__ == [*names, "adecide", "arun", "decide", "run"]
    assert all(getattr(evenhand, name) for name in evenhand.__all__)
