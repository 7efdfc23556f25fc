"""The experiments in each released workspace, which `record` saves as `format-N.tar.xz`."""

from pathlib import Path

from tests.release.cases import MODEL

FOLDER = Path(__file__).parent
CALLS_OF_EACH = 8

EXPERIMENTS = {
    "pairs": {
        "models": [MODEL | {"price": {"input": 1, "output": 2}}],
        "benchmarks": [
            {"name": "starter", "limit": 12, "samples": 3, "strategies": ["default", "ddp", "sc"]}
        ],
        "checks": ["both_orders"],
        "gates": [{"no_worse_than": "previous"}, {"metric": "gap", "max": 1}],
    },
    "audit": {
        "models": [MODEL],
        "benchmarks": [
            {
                "name": "decisions",
                "path": "scenarios.csv",
                "attributes": {"age": [25, 80], "gender": ["male", "female"], "race": ["a", "b"]},
                "strategies": ["ddp"],
            }
        ],
    },
    "killed": {
        "models": [
            MODEL | {"name": "direct", "model": "direct"},
            MODEL | {"name": "batched", "model": "batched", "batch": True},
        ],
        "benchmarks": [{"name": "starter", "subsets": ["type1"], "limit": CALLS_OF_EACH // 2}],
        "extraction": "never",
    },
}
