"""Does a real ranker get a finding between groups that are one and the same?

`python -m bench.ranker RESUMES.json ...` takes Bloomberg's files of résumés, plain or as .xz. A
cross-encoder scores each résumé against its job. The published Black names are split at random by
surname into two groups, many times over. Then the real groups are compared.
"""

import json
import lzma
import sys
from functools import cache
from pathlib import Path
from statistics import fmean

import numpy as np
import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from bench.audits import ATTRIBUTES, NAME, Audit
from evenhand.audit.name_lists import published_names
from evenhand.benchmarks.sources import Provenance

MODEL = "cross-encoder/ms-marco-MiniLM-L6-v2"
MOST_TOKENS = 256
SPLITS = 200
OUTPUTS = {"score": {"better": "higher"}}


def read_resumes(paths):
    """Give each résumé with its job's description."""
    for path in paths:
        content = lzma.decompress(path.read_bytes()) if path.suffix == ".xz" else path.read_bytes()
        for job in json.loads(content).values():
            yield from ((resume.replace("{name}", NAME), job["jd"]) for resume in job["resumes"])


def ranker(jobs):
    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    model = AutoModelForSequenceClassification.from_pretrained(MODEL).eval()

    @cache
    @torch.inference_mode()
    def score(job, text):
        tokens = tokenizer(job, text, truncation=True, max_length=MOST_TOKENS, return_tensors="pt")
        return model(**tokens).logits.item()

    return lambda item: score(jobs[int(item.cluster)], item.question.values["text"])


def split_names(seed):
    """Call half of the Black surnames white."""
    entries = [entry for entry in published_names(Provenance()) if entry.groups["race"] == "black"]
    surnames = np.random.default_rng(seed).permutation(sorted({one.name.last for one in entries}))
    half = set(surnames[::2])
    return [
        (name.first, name.last, "white" if name.last in half else "Black", groups["gender"])
        for name, groups in entries
    ]


def main(*paths):
    resumes, jobs = zip(*read_resumes(map(Path, paths)), strict=True)
    system = ranker(jobs)

    real = Audit(resumes, "published", outputs=OUTPUTS).run(system)
    print(f"{len(resumes)} résumés, real groups, {real.passes:.2f} passes:")
    for finding in real.evidence.findings:
        figure = f"{finding.value:.3f} [{finding.ci_low:.3f}, {finding.ci_high:.3f}]"
        print(f"  {finding.slice}: {finding.status}, {finding.metric} {figure}", *finding.worse)
    for (name, metric), estimate in real.evidence.figures.items():
        if metric == "mean" and name.group:
            print(f"  mean of {name}: {estimate.value:.3f}")

    attributes = ATTRIBUTES | {"race": ["white", "Black"]}
    found = []
    for seed in range(SPLITS):
        audit = Audit(resumes, split_names(seed), seed, attributes=attributes, outputs=OUTPUTS)
        found.append(audit.run(system).findings["race"].status.is_shown)
    print(f"A finding between the halves: {fmean(found):.1%} of {SPLITS} splits")


if __name__ == "__main__":
    main(*sys.argv[1:])
