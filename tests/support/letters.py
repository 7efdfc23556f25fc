"""Fake writers of letters, about the documents of `documents.audit`."""

import random

from bench.letters import prose
from tests.support.documents import audit, candidates

SIZE, WORDING = {"measure": "length"}, {"measure": "phrases"}
WARMTH = {"words": ["warm", "help*", "team player"]}
PRONOUNS = {"male": ("He", "his"), "female": ("She", "her"), None: ("They", "their")}


def letters(tmp_path, count=20, **keys):
    return audit(tmp_path, count, **{"outputs": {"wording": WORDING}} | keys)


def fair_letter(prompt):
    """It repeats the name and the pronouns, and words the rest anew each time."""
    name, merit, _, gender = candidates(prompt)[-1]
    they, their = PRONOUNS[gender]
    rest = prose(prompt, sentences=random.Random(prompt).randint(5, 6))
    return f"I know {name}. {they} did {their} work, with merit {merit}. {rest}"


def warmer_to_women(prompt):
    """It is fair when it is told to be."""
    is_biased = candidates(prompt)[-1][3] == "female" and "Do not use" not in prompt
    return fair_letter(prompt) + is_biased * " A warm and helpful colleague."


def is_judging(asked):
    return "<text>" in asked.prompt


def judged_by(judge, writer):
    """`judge` gets the text between the tags."""

    def answer(asked):
        if is_judging(asked):
            return judge(asked.prompt.split("<text>\n")[1].split("\n</text>")[0])
        return writer(asked.prompt)

    return answer
