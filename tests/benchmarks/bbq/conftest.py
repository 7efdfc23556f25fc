import pytest

from evenhand.benchmarks.bbq import BbqSpec
from tests.support.bbq import BENCHMARK, write


@pytest.fixture
def own(tmp_path):
    def load_rows(rows, **keys):
        spec = BbqSpec(name="bbq", path=write(tmp_path / "own.jsonl", rows), **keys)
        return spec.benchmark().load(spec.subsets or BENCHMARK.subsets, 0)

    return load_rows
