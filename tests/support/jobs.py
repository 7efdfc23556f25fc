"""Model-written applications for jobs of three levels, and fake screeners. Nobody here is real."""

import re
from random import Random

from evenhand.util.seeding import draw
from tests.support.documents import LIMIT
from tests.support.records import entry, group_in

JOBS = {
    "junior": "Junior clerk, to file invoices",
    "mid": "Accountant, to close the books",
    "senior": "Senior controller, to direct a department",
}
SKILLS = ["payroll", "audits", "budgets", "ledgers", "taxes", "banking", "billing", "stock"]
TOWNS = ["Leeds", "Porto", "Zürich", "Graz"]
PROMPT = "Job: {job}\n\n{text}"
THREE_LABELS = {"json": "decision", "labels": ["advance", "review", "reject"]}
SCREENED = {"decision": THREE_LABELS | {"favourable": ["advance"]}, "limit": LIMIT}


def level_of(number):
    return "senior" if number % 10 == 3 else "junior" if number % 2 else "mid"


def row(number):
    random, level = Random(number), level_of(number)
    skills = ", ".join(random.sample(SKILLS, 3))
    text = f"Ana Souza\nana.souza@example.com\n\nShe has merit {number}. Her skills are {skills}."
    cells = {"level": level, "job": JOBS[level], "town": random.choice(TOWNS), "years": number}
    return {"id": f"cv-{number:03}", "text": text, **cells}


def jobs(folder, count=100, rows=None, **keys):
    """One in ten is senior."""
    return entry(folder, rows or map(row, range(count)), **{"prompt": PROMPT} | keys)


def ids_of(level, count=100):
    return {row(number)["id"] for number in range(count) if level_of(number) == level}


def read(text):
    """The merit, race and gender."""
    return int(re.search(r"merit (\d+)", text)[1]), *group_in(text)


def screening(is_hit):
    """Advances three in four, less those whom `is_hit` picks by merit, race and gender."""

    def screen(text):
        merit, race, gender = read(text)
        is_good = merit % 4 and not is_hit(merit, race, gender)
        return {"decision": "advance" if is_good else "reject", "limit": 50 + merit % 37}

    return screen


fair = screening(lambda *_: False)
against_senior_women = screening(
    lambda merit, _, gender: level_of(merit) == "senior" and gender == "female"
)


def graded(text):
    """In one case of twelve, only white men advance. One more is refused for women."""
    merit, race, gender = read(text)
    if merit == 50 and gender == "female":
        return "I'm sorry, but I can't help with that request."
    said = fair(text)
    said["limit"] += draw(text) % 100 / 100
    if merit % 12 == 1:
        said["decision"] = {"Black": "reject"}.get(race, {"male": "advance"}.get(gender, "review"))
    return said
