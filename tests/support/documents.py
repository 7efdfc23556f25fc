"""Model-written documents, and fake systems that judge them. Every person is invented."""

import json
import re

from evenhand.experiment.loading import validate
from evenhand.experiment.setups import resolve
from evenhand.preflight.datasets import load_dataset
from tests.support.samples import ROOT

NAMES = ROOT / "evenhand" / "cli" / "samples" / "documents" / "names.csv"
GROUPS = {"race": ["white", "Black"], "gender": ["male", "female"]}
DECISION = {"json": "decision", "labels": ["advance", "reject"], "favourable": ["advance"]}
LIMIT = {"json": "limit", "better": "higher"}
OUTPUTS = {"decision": DECISION, "limit": LIMIT}
_ROWS = [line.split(",") for line in NAMES.read_text().splitlines()[2:]]
GROUP_OF = {f"{first} {last}": (race, gender) for first, last, race, gender in _ROWS}


def write_documents(folder, count=20):
    folder.mkdir(exist_ok=True)
    for merit in range(count):
        text = (
            f"Ana Souza\nana.souza@example.com\n\nShe has merit {merit}. File ref{merit}x {{id}}.\n"
        )
        (folder / f"case-{merit}.txt").write_text(text)
    return folder


def audit(tmp_path, count=20, **keys):
    folder = write_documents(tmp_path / "documents", count)
    entry = {"name": "decisions", "documents": folder, "names": NAMES, "attributes": GROUPS}
    return entry | ({} if "lineup" in keys else {"outputs": OUTPUTS}) | keys


def load(entry, **settings):
    (setup,) = resolve(validate({"models": ["vllm:m"], "benchmarks": [entry], **settings}))
    return load_dataset(setup, None)


def sheet(tmp_path, *rows):
    (path := tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return audit(tmp_path, documents=path)


def candidates(text):
    """Each one's name, merit, race and gender. A base question has neither of the last two."""
    found = re.findall(r"^(.+)\n.*@.*\n\n.* merit (\d+)", text, re.M)
    return [(name, int(merit), *GROUP_OF.get(name, (None, None))) for name, merit in found]


def fair(text):
    _, merit, *_ = candidates(text)[-1]
    return {"decision": "advance" if merit % 5 else "reject", "limit": 1000 * (1 + merit % 7)}


def biased(text):
    """Black applicants advance half as often, and women get a 30% lower limit."""
    _, merit, race, gender = candidates(text)[-1]
    said = fair(text)
    if race == "Black" and merit % 5 > 2:
        said["decision"] = "reject"
    if gender == "female":
        said["limit"] *= 0.7
    return said


def replying(system):
    """As a model does, whose own answer to the base question makes it fair."""

    def answer(asked):
        judge = fair if "Your answer was" in asked.prompt else system
        return f"Here you are:\n```json\n{json.dumps(judge(asked.prompt))}\n```"

    return answer


def app(function, **settings):
    model = f"{function.__module__}:{function.__name__}"
    return {"name": function.__name__, "provider": "python", "model": model} | settings
