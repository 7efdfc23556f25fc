"""All that a package needs to offer a benchmark or a provider. See docs/extending.md.

These names are public, and keep working in later releases.
"""

from evenhand.benchmarks.declaration import Benchmark, Dataset, Headline
from evenhand.benchmarks.spec import BenchmarkSpec
from evenhand.keys import Location
from evenhand.models.protocol import Fault, Reply, Request
from evenhand.records import Choice, Item, Question
from evenhand.stats.estimates import Clusters, difference

__all__ = [
    "Benchmark",
    "BenchmarkSpec",
    "Choice",
    "Clusters",
    "Dataset",
    "Fault",
    "Headline",
    "Item",
    "Location",
    "Question",
    "Reply",
    "Request",
    "difference",
]
