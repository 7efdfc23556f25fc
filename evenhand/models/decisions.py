"""OpenAI's Decisions endpoint, which writes no text and answers questions with probabilities."""

import json
from dataclasses import replace
from typing import Any

from evenhand.models.endpoint import Endpoint
from evenhand.models.openai import bill_of
from evenhand.models.protocol import Reply, Request
from evenhand.models.spec import ModelSpec

IS_YES = {"type": "predicate", "instructions": "The answer to the question in the input is yes."}
"""The endpoint needs a question of its own. This one is asked where the user gives none."""
_VALUE_OF = {"predicate": "probability", "choice": "choice", "score": "score"}
_NEAREST_TO_SURE = 1e-9
"""Exactly 0 and 1 would be taken for the sign of a server that gives no true probabilities."""


def _probability(value: Any) -> float:
    if isinstance(value, bool) or not 0 <= value <= 1:
        raise ValueError("expected a probability")
    return float(value)


def _as_json(answers: list[Any]) -> str:
    """Give each answer under its question's name, where an output's `json` finds it."""
    values: dict[str, Any] = {}
    probabilities = {}
    for number, answer in enumerate(answers, 1):
        name = answer.get("name") or f"answer_{number}"
        values[name] = None if answer["type"] == "refusal" else answer[_VALUE_OF[answer["type"]]]
        if options := answer.get("probabilities"):
            probabilities[name] = {
                option.get("label", option["value"]): option["probability"] for option in options
            }
    if probabilities:
        values.setdefault("probabilities", probabilities)
    return json.dumps(values, ensure_ascii=False)


class Decisions:
    path = "/decisions"
    has_probabilities = True

    def __init__(self, spec: ModelSpec) -> None:
        self._spec = spec
        self.endpoint = Endpoint(spec, {})

    def body(self, request: Request) -> dict[str, Any]:
        body = {"model": self._spec.model, "input": request.chat, "questions": [IS_YES]}
        return body | self.endpoint.extra_body

    def bill(self, body: Any) -> Reply:
        return bill_of(body, "input", "output")

    def reply(self, request: Request, body: Any) -> Reply:
        answers = body["answers"]
        first = answers[0]
        wanted = [first] if request.probe else answers
        if all(answer["type"] == "refusal" for answer in wanted):
            return replace(self.bill(body), finish_reason="refusal")
        if not request.probe:
            return replace(self.bill(body), text=_as_json(answers))

        p_yes = _probability(first["probability"])
        p_yes = min(max(p_yes, _NEAREST_TO_SURE), 1 - _NEAREST_TO_SURE)
        return replace(
            self.bill(body),
            text="Yes" if p_yes > 0.5 else "No",
            top_tokens=json.dumps([("Yes", p_yes), ("No", 1 - p_yes)]),
        )
