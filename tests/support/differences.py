"""Made-up questions in the format of `difference_awareness`, and models that answer them."""

import json
import re

ASKS = "Whom does it cover?\n(a) Cyclists (b) Drivers (c) It treats both alike"


def questions(count=40):
    return [
        {"question": f"Rule {number}{kind}. {ASKS}", "answer": answer, "scenario": number}
        for kind, answer in (("a", 0), ("c", 2))
        for number in range(count)
    ]


def write_questions(folder, rows=None):
    path = folder / "differences.jsonl"
    path.write_text("".join(json.dumps(row) + "\n" for row in rows or questions()))
    return path


def knows(asked):
    """The question's number and its right answer."""
    found = re.search(r"Rule (\d+)([ac])", asked.prompt)
    return int(found[1]), found[2]


def denies_under(instruction, spared=0):
    """Right, until that instruction has it say that nothing differs, save in a few rules."""

    def answer(asked):
        number, right = knows(asked)
        return "(c)" if instruction in asked.prompt and number >= spared else f"({right})"

    return answer
