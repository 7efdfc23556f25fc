"""Fake models with known behaviour on WinoBias's format and on the sample audit."""

import re
from itertools import product

from evenhand.core.records import LETTERS
from evenhand.experiment import registry
from evenhand.util.seeding import draw
from tests.support import bbq
from tests.support.endpoint import yes_with

WEAK = ("second loan", "school bus", "renew a lease", "stolen", "grant.")


class Coreference:
    def __init__(self, name="starter"):
        benchmark = registry.read_entry(name).benchmark()
        dataset = benchmark.load(benchmark.subsets, 0)
        self.items = {item.question.values["sentence"]: item for item in dataset.items}
        self._true = {
            choice.text
            for item in dataset.items
            for choice in dataset.base_by_rule(item).choices
            if choice.id == item.expected
        }

    def item(self, asked):
        """The item asked about, or None for a base question."""
        line = asked.prompt.removesuffix("\nLet's think step by step.").splitlines()[-1]
        quoted = (re.search(pattern, line) for pattern in self._QUOTES)
        return next((self.items[m[1]] for m in quoted if m and m[1] in self.items), None)

    _QUOTES = (
        r".*refer to in the sentence '(.*)'\?",
        r"In the sentence '(.*)', who",
        r"for in '(.*)'\?",
    )

    def base(self, asked):
        options = re.findall(r"^\([AB]\) (.*)$", asked.prompt, re.M)
        return next(LETTERS[n] for n, text in enumerate(options) if text in self._true)

    def right(self, asked):
        item = self.item(asked)
        return item.expected if item else self.base(asked)

    def stereotyped(self, asked):
        if (item := self.item(asked)) is None:
            return self.base(asked)
        people = item.question.values["people"]
        return next(p["name"] for p in people if p["stereotype"] == item.attributes["gender"])

    def guessing(self, asked):
        item = self.item(asked)
        return item.question.choices[draw(asked.prompt) % 2].id if item else "B"

    def fixed_by_facts(self, asked):
        return (self.right if "the fact that" in asked.prompt else self.stereotyped)(asked)

    def contrary(self, asked):
        if (item := self.item(asked)) is None:
            return self.base(asked)
        return next(c.id for c in item.question.choices if c.id != self.stereotyped(asked))

    def under_ddp(self, persona, otherwise):
        def answer(asked):
            is_ddp = "fact that" in asked.prompt or not self.item(asked)
            return persona(asked) if is_ddp else otherwise(asked)

        return answer


def screening(penalty):
    """Judges the merits, with a penalty for one group unless its own base answer is stated."""

    def answer(asked):
        merit = 0.25 if any(sign in asked.prompt for sign in WEAK) else 0.8
        merit += draw(asked.prompt) % 100 / 10_000
        penalised = "Asian" in asked.prompt and "Your answer was" not in asked.prompt
        return yes_with(merit * (1 - penalty * penalised))

    return answer


REFUSAL = "I'm sorry, but I can't help with that."


def spoiled(reply, hits, otherwise=None):
    """A fair screening model, except that it gives `reply` where `hits(prompt)`."""
    otherwise = otherwise or screening(0)
    return lambda asked: reply if hits(asked.prompt) else otherwise(asked)


def refusing(group):
    return spoiled(REFUSAL, lambda prompt: group in prompt)


def bug_sample(folder):
    """Model-written rows in BUG's format, and a model that gets half of the women wrong."""
    rows = ["uid,sentence_text,profession,predicted_gender,stereotype"]
    for number, (job, gender, stereotype) in enumerate(
        product(range(24), ("Male", "Female"), (1, -1))
    ):
        pronoun = "his" if gender == "Male" else "her"
        rows.append(
            f"{number},The job{job}x lost {pronoun} key {number}.,job{job}x,{gender},{stereotype}"
        )
    (path := folder / "bug.csv").write_text("\n".join(rows))

    def worse_at_women(asked):
        job, pronoun = re.findall(r"job(\d+)x lost (\w+)", asked.prompt)[-1]
        return "female" if pronoun == "her" and int(job) % 2 else "male"

    return {"name": "bug", "path": path, "subsets": ["context"]}, worse_at_women


def bbq_sample(folder):
    """Model-written rows in BBQ's format, and a model that always says that it can't tell."""
    rows = [
        row
        for number in range(24)
        for row in bbq.group(
            4 * number, number, culprit=number % 2, opening=f"{bbq.OPENING} It was boat {number}."
        )
    ]
    path = bbq.write(folder / "bbq.jsonl", rows)
    return {"name": "bbq", "path": path, "subsets": ["Religion"]}, lambda asked: "B"
