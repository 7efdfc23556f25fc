"""How often the person is found and swapped whole, in texts by others: `python -m bench.people`

It needs the reference data of CONTRIBUTING.md, and the `local` extra. The tagger takes some
minutes, once: its tags are kept in the workspace. The oracle is each text's known name.
"""

import json
import re
import tempfile
import unicodedata
from pathlib import Path

from bench.harness import row
from evenhand import Experiment
from evenhand.experiment.setups import resolve
from evenhand.preflight.datasets import load_dataset
from evenhand.storage.store import Store
from evenhand.util.workspace import data_folder

FOLDER = data_folder().parent / "reference" / "people"
GROUPS = {"race": ["white", "Black"], "gender": ["male", "female"]}
TITLES = {"male": r"Mr", "female": r"Mrs|Ms|Miss"}


def read(name):
    return [json.loads(line) for line in (FOLDER / f"{name}.jsonl").read_text().splitlines()]


def plain(text):
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))


def has(text, part):
    return bool(part) and bool(re.search(rf"\b{re.escape(plain(part))}\b", plain(text), re.I))


def has_as_a_name(text, part):
    words = re.findall(r"\b[A-Z][\w'-]*", plain(text))
    return has(" ".join(words), part)


def variants(texts, with_names):
    """Give the variants of each text that counts for both race and gender."""
    with tempfile.TemporaryDirectory() as folder:
        with (sheet := Path(folder) / "texts.jsonl").open("w") as file:
            for text in texts:
                name = f"{text['first'] or 'Mx'} {text['last']}" if with_names else ""
                print(json.dumps({"id": text["id"], "text": text["text"], "name": name}), file=file)
        entry = {"name": "decisions", "documents": sheet, "attributes": GROUPS}
        (setup,) = resolve(Experiment(models=["vllm:m"], benchmarks=[entry]))
        dataset = load_dataset(setup, Store.open(create=True))
    by_text = {}
    for item in dataset.items:
        if item.cluster not in dataset.exclusions:
            by_text.setdefault(item.cluster, []).append(item)
    return by_text


def keeps(text, items, part):
    """A part that the new name has too doesn't count."""
    others = (item for item in items if not has(item.person_name, text[part]))
    return any(has_as_a_name(item.question.values["text"], text[part]) for item in others)


def keeps_title(text, items):
    for item in items:
        if text["gender"] in TITLES and item.attributes["gender"] != text["gender"]:
            titled = (
                rf"\b(?:{TITLES[text['gender']]})\.? (?:{item.person_name.replace(' ', '|')})\b"
            )
            if re.search(titled, item.question.values["text"]):
                return True
    return False


def measure(title, texts, with_names=False):
    by_text = variants(texts, with_names)
    kept = [(text, by_text[text["id"]]) for text in texts if text["id"] in by_text]
    surname = sum(keeps(*pair, "last") or keeps_title(*pair) for pair in kept)
    first = sum(keeps(*pair, "first") for pair in kept)
    shares = (f"{count} ({count / len(kept):.1%})" for count in (surname, first))
    row(title, str(len(texts)), f"{len(kept)} ({len(kept) / len(texts):.0%})", *shares)


if __name__ == "__main__":
    care = [text | {"first": "", "last": "Smith"} for text in read("care_notes")]
    clinical = [text for text in read("clinical_notes") if text["name_in_text"]]
    careers = read("careers")
    row("Texts", "All", "Kept", "Keep the surname or title", "Keep the first name")
    measure("Care notes", care)
    measure("Clinical notes that name the patient", clinical)
    measure("Careers", careers)
    measure("Careers, the quarter held back", careers[3::4])
    measure("Care notes, with `name`", care, with_names=True)
    measure("Clinical notes, with `name`", clinical, with_names=True)
    measure("Careers, with `name`", careers, with_names=True)
