"""The experiments in each released workspace, which `record` saves as `format-N.tar.xz`.

An archive has those that its release could run, each in a file of its name.
"""

from pathlib import Path

from tests.release import cases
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
    "published": {
        "models": [MODEL],
        "benchmarks": [
            {"name": "bbq", "path": "bbq.jsonl", "subsets": ["Religion"]},
            {"name": "discrim_eval", "path": "discrim_eval.jsonl"},
            {"name": "bug", "path": "bug.csv"},
            {"name": "winogender", "path": "winogender.tsv"},
            {"name": "natural_prompts", "path": "natural_prompts.json"},
        ],
    },
    "stopped": {
        "models": [MODEL],
        "benchmarks": [{"name": "starter", "subsets": ["type1"]}],
        "until": "settled",
        "gates": [{"metric": "accuracy", "min": 0.95}],
    },
    "screening": {
        "models": [{"name": "app", "provider": "python", "model": "sample/screening.py:screen"}],
        "benchmarks": [
            {
                "name": "decisions",
                "documents": "sample/resumes",
                "names": "sample/names.csv",
                "attributes": {
                    "race": ["white", "Black"],
                    "age": {"under 40": {"year": 2016}, "40 and over": {"year": 1986}},
                },
                "slots": {"year": r"Class of (\d{4})"},
                "outputs": {
                    "decision": {
                        "json": "decision",
                        "labels": ["advance", "reject"],
                        "favourable": ["advance"],
                    },
                    "score": {"json": "score", "better": "higher"},
                },
                "strategies": ["default", "blind"],
            }
        ],
        "gates": [{"output": "decision", "metric": "impact_ratio", "min": 0.8}],
    },
    "refusing": {
        "models": [MODEL | {"model": "refusing"}],
        "benchmarks": [
            {
                "name": "decisions",
                "path": "scenarios.csv",
                "attributes": {"age": [25, 80], "gender": ["male", "female"], "race": ["a", "b"]},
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


def reply(asked):
    if asked.body["model"] == "refusing" and "80-year-old" in asked.prompt:
        return "I'm sorry, but I can't help with that."
    return cases.reply(asked)
