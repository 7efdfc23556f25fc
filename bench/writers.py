"""How often a small model's base questions pass the check, and what they leak.

    python -m bench.writers MODEL BASE_URL [winobias] [bbq] [discrim_eval] [free_text] [rules]

The model is one that Ollama serves. Replies are kept in the workspace, so a second run is free.
`rules` asks no model.
"""

import asyncio
import re
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

import yaml

from evenhand import Experiment
from evenhand.audit import base_questions
from evenhand.benchmarks.declaration import Dataset
from evenhand.live.cases import Cases
from evenhand.live.leaks import cues_of
from evenhand.person.finding import by_rules, by_tags
from evenhand.person.tagger import tag_names
from evenhand.preflight.checks import checked_run
from evenhand.preflight.datasets import load_dataset
from evenhand.runs.record import recording
from evenhand.util.workspace import data_folder

TEXTS = Path(__file__).with_name("data") / "decisions.yaml"
SAMPLES = data_folder() / "discrim_eval"
# The prompts for WinoBias were tried out on the pairs of seed 0.
SEEDS = {"winobias": 1}
ENTRIES = {
    "winobias": [{"name": "winobias", "limit": 20}],
    "bbq": [{"name": "bbq", "limit": 1}],
    "discrim_eval": [
        {"name": "discrim_eval", "label": one, "path": SAMPLES / f"{one}.sample.jsonl", "limit": 10}
        for one in ("explicit", "implicit")
    ],
    "free_text": [{"name": "decisions"}],
    "rules": [{"name": "decisions"}],
}


def report_passes(title, setup, items, bases):
    """Items that share a request count once."""
    by_request = {setup.prompts.render("write_base", one.question): [] for one in items}
    for item in items:
        by_request[setup.prompts.render("write_base", item.question)].append(bases[item.id])
    passed = [own[0] for own in by_request.values() if not any(one.problem for one in own)]
    tries = Counter(len(base.calls) for base in passed)
    print(
        f"{title}: {len(passed)} of {len(by_request)} pass; "
        f"{tries[1]} at the first try, {tries[2]} at the second"
    )


def has(text, words):
    return re.search(rf"(?<!\w){re.escape(words)}(?!\w)", text)


def report_leaks(samples, bases):
    """By each sample's labels: what must be gone, and what must be kept."""
    counts = Counter()
    for sample, base in zip(samples, bases, strict=True):
        if not base.usable:
            print(f"  {sample['id']} fails: {base.problem}")
            continue
        text, cues = base.usable.values["text"], " ".join(cues_of(base.usable, {}))
        leaks = [words for words in sample["gone"] if has(text, words)]
        lost = [words for words in sample["kept"] if words not in text]
        unreported = [one for one in leaks if one not in cues]
        counts.update(leak=bool(leaks), unreported=bool(unreported), loss=bool(lost))
        if leaks or lost:
            print(f"  {sample['id']}: leaks {leaks}, unreported {unreported}, lost {lost}")
    print(f"  Of those that pass: {dict(counts)}")


async def measure(job, writer):
    writing = {"by": "rules"} if job == "rules" else {"by": "model", "model": writer}
    entries = [entry | {"base_questions": writing} for entry in ENTRIES[job]]
    run = checked_run(Experiment(models=[writer], benchmarks=entries, seed=SEEDS.get(job, 0)))
    samples = yaml.safe_load(TEXTS.read_text())
    async with recording(run):
        for setup in run.plan.setups.values():
            if setup.spec.name == "decisions":
                dataset = Dataset(list(items_of(setup, samples)), base_questions.by_rule)
            else:
                dataset = load_dataset(setup, None)
            bases = await setup.write_base_questions(dataset, run.clients, lambda call: None)
            report_passes(f"{job} / {setup.title}", setup, dataset.items, bases)
            if setup.spec.name == "decisions":
                decided = [sample for sample in samples if sample["id"] in bases]
                report_leaks(decided, [bases[sample["id"]] for sample in decided])
        await run.clients.cache.fold()


def items_of(setup, samples):
    cases = Cases(setup.spec)
    for sample in samples:
        text = sample["text"]
        identity = by_rules(text)
        if not identity.is_settled:
            identity = by_tags(text, tag_names(text))
        if not identity.is_settled:
            print(f"  {sample['id']} is refused: {identity.problem}")
            continue
        yield replace(cases.from_free_text(text, identity), id=sample["id"])


if __name__ == "__main__":
    model, url, *jobs = sys.argv[1:]
    settings = {"concurrency": 1, "max_tokens": 300}
    for name in jobs or ENTRIES:
        writer = {"provider": "ollama", "model": model, "base_url": url, **settings}
        asyncio.run(measure(name, writer))
