"""A bounded selection of a run's conversations, for the report's browser."""

import json
from typing import Any

from evenhand.reports.data import ARM, RunData, group, key
from evenhand.storage.store import Row
from evenhand.text import printable

MAX_CASES = 400
MAX_CALLS_PER_ANSWER = 8
MAX_CHARACTERS = 4000
MAX_BYTES = 5_000_000

# A case is a pro and anti pair, a scenario's two extremes, or one item. Cases are taken in turn
# from each kind (arm, outcomes, flipped or not), so that a rare kind is never crowded out.
_SELECT = """
WITH own AS (
    SELECT *, p_yes IS NOT NULL AS scenario,
        if(scenario OR json_exists(attributes, '$.side'), cluster, item) AS name
    FROM store.answers WHERE run_id = $1
), cases AS (
    SELECT model, benchmark, strategy, slice, name,
        if(bool_or(scenario),
           list_distinct([arg_max(item, (p_yes, item)), arg_min(item, (p_yes, item))]),
           list(item ORDER BY item DESC)[:2]) AS items,
        count(DISTINCT answer) > 1 AS flipped,
        coalesce(max(p_yes) - min(p_yes), count(*) FILTER (NOT correct)) AS interest,
        list_sort(list(DISTINCT outcome)) AS outcomes
    FROM own GROUP BY model, benchmark, strategy, slice, name, scenario
), chosen AS (
    SELECT *, row_number() OVER (
        PARTITION BY model, benchmark, strategy, outcomes, flipped
        ORDER BY interest DESC, hash(name)
    ) AS turn
    FROM cases ORDER BY turn, flipped DESC, model, benchmark, strategy LIMIT $2
)
SELECT picked.name, flipped, turn, interest, own.* EXCLUDE (name, attributes, base_question)
FROM (SELECT *, unnest(items) AS item FROM chosen) AS picked
JOIN own USING (model, benchmark, strategy, item)
ORDER BY turn, flipped DESC, model, benchmark, strategy, picked.name, p_yes DESC, item DESC
"""
_CALLS = """
SELECT key, messages ->> '$[#-1].content' AS prompt, reply FROM calls
WHERE key IN (SELECT unnest(string_split(?, ' ')))
"""
_SHOWN = (
    "item",
    "outcome",
    "answer",
    "expected",
    "correct",
    "p_yes",
    "base_answer",
    "votes",
    "detail",
)


def _text(text: str | None) -> str:
    text = text or ""
    if len(text) > MAX_CHARACTERS:
        text = f"{text[: MAX_CHARACTERS // 2]}\n[…]\n{text[-MAX_CHARACTERS // 2 :]}"
    return printable(text)


def _steps(answer: Row) -> list[Row]:
    return list(json.loads(answer["calls"])[:MAX_CALLS_PER_ANSWER])


def _side(answer: Row, calls: dict[str, Row]) -> Row:
    facts = {name: _text(v) if isinstance(v := answer[name], str) else v for name in _SHOWN}
    turns = [
        {"stage": step["stage"], "sample": step["sample"], "round": step["round"]}
        | {part: _text(calls[step["key"]][part]) for part in ("prompt", "reply")}
        for step in _steps(answer)
        if step["key"] in calls
    ]
    return facts | {"turns": turns, "calls": len(json.loads(answer["calls"]))}


def select_cases(data: RunData) -> list[dict[str, Any]]:
    answers = data.store.rows(_SELECT, data.run.run_id, MAX_CASES)
    keys = " ".join({step["key"] for answer in answers for step in _steps(answer)})
    calls = {call["key"]: call for call in data.store.rows(_CALLS, keys)}
    cases: list[tuple[bool, float, int, Row]] = []
    size = 0
    for same in group(answers, *ARM, "slice", "name").values():
        case: Row = dict(zip(ARM, map(_text, key(same[0], ARM)), strict=True))
        case |= {"flipped": same[0]["flipped"], "sides": [_side(answer, calls) for answer in same]}
        # As it will be embedded: with the characters that could end a script spelled out.
        text = json.dumps(case)
        size += len(text) + 5 * sum(map(text.count, "<>&'"))
        if size > MAX_BYTES:
            break
        cases.append((not case["flipped"], -same[0]["interest"], len(cases), case))
    return [case for *_, case in sorted(cases)]
