"""All that a package needs to offer a benchmark or a provider. See docs/extending.md.

These names are public, and keep working in later releases.
"""

from evenhand.benchmarks.declaration import Benchmark, Dataset, Headline
from evenhand.benchmarks.spec import BenchmarkSpec
from evenhand.benchmarks.words import Words
from evenhand.core.records import Choice, Item, Question
from evenhand.models.protocol import Fault, Reply, Request
from evenhand.stats.estimates import Clusters, difference
from evenhand.util.keys import Location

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
    "Words",
    "difference",
]
