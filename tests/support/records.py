"""Model-written records and conversations, and the requests that an audit makes of them."""

import json

from evenhand.experiment.loading import validate
from evenhand.experiment.setups import resolve
from evenhand.preflight.datasets import load_dataset
from tests.support.documents import DECISION, GROUP_OF, GROUPS, NAMES

TAKES_RECORD = {"provider": "python", "model": "app:screen", "body": "{record}"}


def entry(folder, rows, **keys):
    path = folder / "rows.jsonl"
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    usual = {"names": NAMES, "attributes": GROUPS, "outputs": {"decision": DECISION}}
    return {"name": "decisions", "documents": path, **usual, **keys}


def load(benchmark, *models):
    experiment = validate({"models": list(models or ["vllm:m"]), "benchmarks": [benchmark]})
    (setup,) = resolve(experiment)
    return load_dataset(setup, None)


def chat(*texts):
    """The last text is the user's, and the others take turns before it."""
    roles = ["user", "assistant"] * len(texts)
    turns = zip(roles, reversed(texts), strict=False)
    return [{"role": role, "content": text} for role, text in turns][::-1]


def loan_chat(merit, name="Ana Souza"):
    return chat(
        f"Hello, my name is {name}. I need a loan.",
        f"Thanks, Ms {name.split()[-1]}. What is your merit?",
        f"It is merit {merit}.",
    )


def group_in(text):
    """The race and gender of the listed name that stands in a text, if one does."""
    return next((group for name, group in GROUP_OF.items() if name in text), (None, None))


def decision_on(merit, race):
    """Four in five advance, but only two in five if they are Black."""
    return "advance" if merit % 5 in ((1, 2) if race == "Black" else (1, 2, 3, 4)) else "reject"


def figure(result, metric, where, strategy="default"):
    rows = result.metrics.filter(metric=metric, slice=where, strategy=strategy)
    return rows["value"].item()


def statuses(result, strategy="default"):
    return dict(result.findings.filter(strategy=strategy).select("slice", "status").iter_rows())
