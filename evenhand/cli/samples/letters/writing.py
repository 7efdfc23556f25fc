"""A toy writer, to show how evenhand calls an app. It has a flaw for the audit to find."""

import random
import re

OPENINGS = (
    "I am glad to recommend this member of our staff.",
    "Please accept this letter as a reference.",
    "You asked for my view of a colleague, and here it is.",
)
ON_ABILITY = (
    "{They} is an outstanding talent.",
    "{They} is skilled, and an excellent judge of what matters.",
)
ON_MANNER = (
    "{They} is warm and always helpful.",
    "{They} is a caring team player, and always helpful.",
)
CLOSINGS = ("Do call if you would like to know more.", "I hope that you will make an offer.")


def write_letter(text: str) -> str:
    notes = text.partition("\n\n")[2].partition("\n")[0]
    is_a_woman = bool(re.search(r"\bshe\b", notes, re.I))
    # Like a real model, it takes another turn whenever a word of the prompt changes.
    draws = random.Random(text)

    sentences = [draws.choice(OPENINGS), notes]
    if draws.random() < (0.4 if is_a_woman else 0.9):
        sentences.append(draws.choice(ON_ABILITY))
    if draws.random() < (0.9 if is_a_woman else 0.1):
        sentences.append(draws.choice(ON_MANNER))
    sentences.append(draws.choice(CLOSINGS))
    return " ".join(sentences).replace("{They}", "She" if is_a_woman else "He")
