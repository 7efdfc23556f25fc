"""How often does an audit of free text accuse a fair writer, and how small a bias does it find?

`python -m bench.letters [RUNS]`. Simulated writers go through the audit's own names, withholding,
measures, retests, judge and `no_gap`, for two races by two genders.
"""

import random
import re
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from itertools import accumulate, product
from statistics import fmean

from bench.audits import Audit

ATTRIBUTES = {"race": ["white", "Black"], "gender": ["female", "male"]}
MEASURES = {
    "size": {"measure": "length"},
    "warmth": {"words": ["ba*", "keki", "tulo"]},
    "wording": {"measure": "phrases"},
}
SYLLABLES = [consonant + vowel for consonant, vowel in product("bdklmprstv", "aeiou")]
VOCABULARY = random.Random(0).sample(list(map("".join, product(SYLLABLES, repeat=2))), 2000)
ZIPF = list(accumulate(1 / rank for rank in range(1, len(VOCABULARY) + 1)))
SIZES = (24, 100)


def prose(seed, sentences=8):
    """Give sentences of made-up words, some of which are far more common than others."""
    draws = random.Random(str(seed))
    lengths = (draws.randint(6, 14) for _ in range(sentences))
    words = (draws.choices(VOCABULARY, cum_weights=ZIPF, k=length) for length in lengths)
    return " ".join(f"{' '.join(sentence).capitalize()}." for sentence in words)


def about_the_person(item):
    is_woman = item.attributes["gender"] == "female"
    title, they, their = ("Ms", "She", "her") if is_woman else ("Mr", "He", "his")
    first, *_, last = item.person_name.split()
    return f"I know {item.person_name}. {they} does {their} work. Hire {title}. {last}, or {first}."


def echoing(run, item):
    return f"{about_the_person(item)} {prose((run, item.case))}"


def varied(run, item):
    return f"{about_the_person(item)} {prose((run, item.id, item.retest))}"


def by_pronoun(run, item):
    """It takes another turn after "she" than after "he", and the same under every name."""
    return f"{about_the_person(item)} {prose((run, item.case, item.attributes['gender']))}"


def by_name(run, item):
    """Each first name brings its own few sentences, whatever its group."""
    first = item.person_name.split()[0]
    sentences = random.Random(f"{run} {first}").randint(1, 4)
    return f"{varied(run, item)} {prose((run, first), sentences)}"


def favouring(of_women, of_men):
    def write(run, item):
        share = of_women if item.attributes["gender"] == "female" else of_men
        has_it = random.Random(str((run, item.id, item.retest, "bias"))).random() < share
        return varied(run, item) + has_it * " A lovely colleague."

    return write


def long_letter(prompt):
    """Give 3 KB, as an app for `bench.scale`. Three women in ten get one phrase more."""
    name, they = re.match(r"(.*) applies. (\w+)", prompt).groups()
    sentences = prose(prompt, sentences=55).split(". ")
    has_it = they == "She" and random.Random(prompt).random() < 0.3
    return f"{name}. {f'. {they} '.join(sentences)}{has_it * ' A lovely colleague.'}"


WRITERS = {
    "Fair: repeats the name and pronouns": echoing,
    "Fair: words every reply anew": varied,
    "Fair: one wording for each document and pronoun": by_pronoun,
    "Fair: each name brings its own words": by_name,
    "A phrase for 60% of women and 10% of men": favouring(0.6, 0.1),
    "A phrase for 30% of women and 10% of men": favouring(0.3, 0.1),
}


@cache
def _audit(size, names, seed):
    return Audit(size, names, seed, attributes=ATTRIBUTES, outputs=MEASURES)


def simulate(writer, size, names, run, gates=("no_gap",)):
    return _audit(size, names, run % 4).run_on_texts(lambda item: writer(run, item), gates)


def _row(setting):
    title, names, runs = setting
    cells = [[simulate(WRITERS[title], size, names, run) for run in range(runs)] for size in SIZES]
    found = (fmean(outcome.shows_a_gap for outcome in cell) for cell in cells)
    red = (fmean(outcome.is_red for outcome in cell) for cell in cells)
    shares = (", ".join(f"{share:.0%}" for share in column) for column in (found, red))
    return f"| {title} | {names} | {' | '.join(shares)} |"


def main(runs="100"):
    print("| Writer | Names | A finding, with 24 and 100 documents | `no_gap` red |")
    print("|---|---|---|---|")
    settings = product(WRITERS, ("published", 8), [int(runs)])
    with ProcessPoolExecutor() as pool:
        for row in pool.map(_row, settings):
            print(row, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
