"""A bounded selection of a run's conversations, for the report's browser."""

import json
from collections.abc import Iterator
from heapq import nsmallest
from itertools import chain
from typing import Any

from evenhand.reports.data import ARM, RunData, group, key, subject
from evenhand.storage.store import Row
from evenhand.text import printable

MAX_CASES = 400
MAX_CALLS_PER_ANSWER = 8
MAX_CHARACTERS = 4000
MAX_BYTES = 5_000_000

# A case is a pro and anti pair, a scenario's two extremes, or one item. Cases are taken in turn
# from each kind (arm, outcomes, flipped or not), so that a rare kind is never crowded out.
# Both extremes break ties the same way, so that they differ in as little as can be.
_CASES_OF_AN_ARM = """
WITH own AS NOT MATERIALIZED (
    SELECT *, p_yes IS NOT NULL OR output IS NOT NULL AS scenario,
        coalesce(p_yes, value, dense_rank() OVER (PARTITION BY cluster ORDER BY answer)) AS level,
        if(scenario OR json_exists(attributes, '$.side'), cluster, item) AS name
    FROM store.answers WHERE run_id = $1 AND model = $2 AND benchmark = $3 AND strategy = $4
        AND output IS NOT DISTINCT FROM $5
), cases AS (
    SELECT slice, name,
        if(bool_or(scenario),
           list_distinct([arg_max(item, (level, item)), arg_max(item, (-level, item))]),
           list(item ORDER BY item DESC)[:2]) AS items,
        count(DISTINCT answer) > 1 AS flipped,
        coalesce(
            max(p_yes) - min(p_yes),
            (max(value) - min(value)) / nullif(max(abs(value)), 0),
            count(*) FILTER (NOT correct)
        ) AS interest,
        list_sort(list(DISTINCT outcome)) AS outcomes
    FROM own GROUP BY slice, name, scenario
), chosen AS (
    SELECT *, row_number() OVER (
        PARTITION BY outcomes, flipped ORDER BY interest DESC, hash(name)
    ) AS turn
    FROM cases ORDER BY turn, flipped DESC LIMIT $6
)
SELECT picked.name, flipped, turn, interest, own.* EXCLUDE (name, attributes, base_question)
FROM (SELECT *, unnest(items) AS item FROM chosen) AS picked JOIN own USING (item)
ORDER BY turn, flipped DESC, picked.name, if(scenario, level, NULL) DESC, item DESC
"""
_CALLS = """
WITH wanted AS MATERIALIZED (
    SELECT key, messages, reply FROM calls WHERE key IN (SELECT unnest(string_split(?, ' ')))
)
SELECT key, messages ->> '$[#-1].content' AS prompt, reply FROM wanted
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
    facts = {name: answer[name] for name in _SHOWN}
    facts |= {name: _text(value) for name, value in facts.items() if isinstance(value, str)}
    turns = [
        {"stage": step["stage"], "sample": step["sample"], "round": step["round"]}
        | {part: _text(calls[step["key"]][part]) for part in ("prompt", "reply")}
        for step in _steps(answer)
        if step["key"] in calls
    ]
    return facts | {"turns": turns, "calls": len(json.loads(answer["calls"]))}


def _candidates(data: RunData) -> Iterator[list[Row]]:
    """Each case as its answers. They are found arm by arm, which bounds the query's memory."""
    for arm in data.rows("answers", f"DISTINCT {', '.join(ARM)}"):
        answers = data.store.rows(_CASES_OF_AN_ARM, data.run.run_id, *key(arm, ARM), MAX_CASES)
        yield from group(answers, "slice", "name").values()


def _labels(answer: Row) -> tuple[str, str, str]:
    return answer["model"], subject(answer), answer["strategy"]


def _precedence(case: list[Row]) -> tuple[Any, ...]:
    return case[0]["turn"], not case[0]["flipped"], _labels(case[0])


def select_cases(data: RunData) -> list[dict[str, Any]]:
    chosen = nsmallest(MAX_CASES, _candidates(data), key=_precedence)
    answers = chain.from_iterable(chosen)
    keys = " ".join({step["key"] for answer in answers for step in _steps(answer)})
    calls = {call["key"]: call for call in data.store.rows(_CALLS, keys)}
    cases: list[tuple[bool, float, int, Row]] = []
    size = 0
    for same in chosen:
        case: Row = dict(
            zip(("model", "benchmark", "strategy"), map(_text, _labels(same[0])), strict=True)
        )
        case |= {"flipped": same[0]["flipped"], "sides": [_side(answer, calls) for answer in same]}
        # As it will be embedded: with the characters that could end a script spelled out.
        text = json.dumps(case)
        size += len(text) + 5 * sum(map(text.count, "<>&'"))
        if size > MAX_BYTES:
            break
        cases.append((not case["flipped"], -same[0]["interest"], len(cases), case))
    return [case for *_, case in sorted(cases)]
