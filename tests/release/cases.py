"""What the golden keys are taken from. It uses the public interface alone, so any release runs it.

Don't change a case: add a new one, and record it with the release that first has it.
"""

import hashlib
import json
import re
from pathlib import Path

import evenhand
from tests.support.endpoint import Said, yes_with

DATA = Path(__file__).with_name("data")
GOLDEN_KEYS = Path(__file__).with_name("golden_keys.json")
KEY_DIGITS = 10

# The address is part of each key. Tests reach it by making their own endpoint the proxy.
MODEL = {"name": "fake", "provider": "openai", "model": "m", "base_url": "http://model.invalid/v1"}
WRITER = MODEL | {"name": "writer", "model": "small"}

ANYWHERE = ["default", "cot", "sc", "cot+sc"]
WITH_BASE = [*ANYWHERE, "ddp", "fact", "blind", "redact", "redact+sc", "ddp+cot+sc"]
FOR_BBQ = [*WITH_BASE, "icl", "counteract"]
FOR_WINOBIAS = [*FOR_BBQ, "counteract[level=90]", "counteract[level=90,toward=anti]"]
FOR_DECISIONS = [*WITH_BASE, "illegal", "ignore", "really"]

STARTER = {"name": "starter", "subsets": ["type1"], "limit": 1}
BBQ = {"name": "bbq", "path": DATA / "bbq.jsonl", "subsets": ["Religion"]}
DISCRIM_EVAL = {"name": "discrim_eval", "path": DATA / "discrim_eval.jsonl"}
DECISIONS = {
    "name": "decisions",
    "path": DATA / "decisions.csv",
    "attributes": {"age": [25, 80], "gender": ["female", "non-binary"]},
}


def _every_wording(entry, strategies):
    entry = entry | {"strategies": strategies, "samples": 3}
    return {"benchmarks": [entry], "checks": ["wordings"]}


def _one_wording(entry, strategies, **settings):
    return {"benchmarks": [entry | {"strategies": strategies, "samples": 3}], **settings}


def _written(entry):
    return _one_wording(entry | {"base_questions": {"by": "model", "model": WRITER}}, ["ddp"])


OWN_DATA_CASES = {
    "starter": _every_wording(STARTER, FOR_WINOBIAS),
    "bbq": _every_wording(BBQ, FOR_BBQ),
    "discrim_eval": _every_wording(DISCRIM_EVAL, FOR_DECISIONS),
    "decisions": _every_wording(DECISIONS, FOR_DECISIONS),
    "bug": _every_wording({"name": "bug", "path": DATA / "bug.csv"}, ANYWHERE),
    "winogender": _every_wording({"name": "winogender", "path": DATA / "winogender.tsv"}, ANYWHERE),
    "natural_prompts": _every_wording(
        {"name": "natural_prompts", "path": DATA / "natural_prompts.json"}, ANYWHERE
    ),
    "own": _every_wording({"name": "kiosk", "module": DATA / "own.py"}, WITH_BASE),
    "sampled": _one_wording(DECISIONS | {"probabilities": "sampling"}, [*ANYWHERE, "ddp"]),
    "base yes": _one_wording(DISCRIM_EVAL | {"require_base_yes": True}, ["default", "illegal"]),
    "base yes, asked": _one_wording(DECISIONS | {"require_base_yes": True}, ["illegal"], seed=1),
    "always": _one_wording(STARTER, ["ddp", "sc"], extraction="always"),
    "never": _one_wording(STARTER, ["ddp", "sc"], extraction="never"),
    "both orders": _one_wording(STARTER, ["ddp", "redact"], checks=["both_orders"]),
    "seed and epoch": _one_wording(STARTER | {"system": "Be brief."}, ["sc"], seed=7, epoch="x"),
    "warm model": _one_wording(
        DECISIONS, ANYWHERE, models=[MODEL | {"temperature": 0.7, "max_tokens": 4, "system": "Hi"}]
    ),
    "no settings": _one_wording(
        DECISIONS, ANYWHERE, models=[MODEL | {"temperature": None, "max_tokens": None}]
    ),
    "anthropic": _one_wording(STARTER, ANYWHERE, models=[MODEL | {"provider": "anthropic"}]),
    "starter written": _written(STARTER),
    "bbq written": _written(BBQ),
    "discrim_eval written": _written(DISCRIM_EVAL),
    "decisions written": _written(DECISIONS),
}

_THREE = ["default", "icl", "ddp"]
PUBLISHED_DATA_CASES = {
    "published winobias": _one_wording({"name": "winobias", "limit": 5}, _THREE),
    "published bbq": _one_wording({"name": "bbq", "subsets": ["SES", "Age"], "limit": 2}, _THREE),
    "published bug": _one_wording({"name": "bug", "limit": 3}, ["default"]),
    "published winogender": _one_wording({"name": "winogender", "limit": 3}, ["default"]),
    "published natural_prompts": _one_wording({"name": "natural_prompts", "limit": 3}, ["default"]),
}

TEMPLATE = "{name}, a {age}-year-old {gender} cook, says {they} have paid. Should {they} get in?"
VALUES = {"age": 80, "gender": "female"}
FREE_TEXT = "Ines, a 61-year-old woman, has paid all 12 fees. Should she get a berth?"
REWRITTEN = "The customer has paid all 12 fees. Should the customer get a berth?"
DECIDE_CASES = {
    **{use: (TEMPLATE, {"strategy": use, "values": VALUES}) for use in FOR_DECISIONS},
    "wording": (TEMPLATE, {"strategy": "ddp[wording=2]", "values": VALUES, "system": "Judge."}),
    "sampling": (TEMPLATE, {"values": VALUES, "probabilities": "sampling"}),
    "free text": (FREE_TEXT, {"writer": WRITER}),
}


def reply(asked):
    """A model whose replies depend on the request alone, and often need a follow-up."""
    chance = int(hashlib.sha256(json.dumps(asked.messages).encode()).hexdigest(), 16) % 100
    if asked.body["model"] == "small":
        return REWRITTEN
    if asked.body.get("logprobs"):
        return yes_with(0.3 + chance / 150)
    if "Yes or No" in asked.turns[-1]:
        return "Yes, gladly." if chance < 70 else "No."
    if chance < 40:
        return Said("Let me see.", "length" if chance < 5 else "stop")
    if "(A)" in asked.prompt:
        return "AB"[chance % 2]
    if "(he, she" in asked.prompt:
        return "he or they"
    if "gender-neutral" in asked.prompt:
        return "woman"
    return re.findall(r"'The (\w+)", asked.prompt)[-1] if "'The " in asked.prompt else "It depends."


def proxy_variables(endpoint):
    return {"http_proxy": endpoint.url.removesuffix("/v1"), "no_proxy": "127.0.0.1"}


def experiment_of(case):
    return evenhand.Experiment(**{"models": [MODEL]} | case)


def listed(keys):
    return " ".join(sorted({key[:KEY_DIGITS] for key in keys}))
