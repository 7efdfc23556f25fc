"""The settings in `extra_body` that are meant for a decision, and for nothing else."""

import json
import re
from collections.abc import Mapping
from typing import Any

_ANSWER_FORM = re.compile(
    r"tools|tool_choice|parallel_tool_calls|max_tool_calls|functions|function_call|questions"
    r"|response_format|output_format|format|json_schema|grammar|structured_outputs|guided_\w+"
    r"|logit_bias|stop|stop_sequences"
)
_WITH_A_FORMAT = ("text", "output_config")
_INSTRUCTIONS = ("instructions", "prompt", "system")


def shapes_the_answer(key: str) -> bool:
    """Say whether a key makes a model answer in one form, on any server that we know."""
    return bool(_ANSWER_FORM.fullmatch(key))


def without_answer_form(body: Mapping[str, Any], *, keeps_instructions: bool) -> dict[str, Any]:
    kept = {}
    for key, value in body.items():
        if key in _WITH_A_FORMAT and isinstance(value, dict):
            if rest := {name: inner for name, inner in value.items() if name != "format"}:
                kept[key] = rest
        elif not shapes_the_answer(key) and (keeps_instructions or key not in _INSTRUCTIONS):
            kept[key] = value
    return kept


def tokens_of_form(body: Mapping[str, Any]) -> int:
    """Estimate the input tokens of the tools, the schema and the instructions."""
    rest = without_answer_form(body, keeps_instructions=False)
    return (len(json.dumps(body)) - len(json.dumps(rest))) // 4
