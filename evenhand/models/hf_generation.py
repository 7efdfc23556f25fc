"""Loading a transformers model, and turning requests into rows for it and back."""

import json
import time
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from random import Random
from threading import Event
from typing import Any

import torch
import transformers
from jinja2 import TemplateError

from evenhand.models.hf_decoding import Row, decode
from evenhand.models.protocol import Fault, Reply, Request
from evenhand.models.spec import TEMPLATE_ARGUMENTS, ModelSpec
from evenhand.models.thinking import THINK, first_answer_token, token_word
from evenhand.util.seeding import draw

MAX_PROMPT_TOKENS = 8192
"""For models with relative positions, which have no limit of their own but memory."""
MAX_NEW_TOKENS = 4096
BATCH_TOKENS = 8192


def _device() -> str:
    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


def _load(spec: ModelSpec) -> tuple[Any, Any, str | None]:
    library: Any = transformers
    library.logging.set_verbosity_error()
    library.logging.disable_progress_bar()
    try:
        config = library.AutoConfig.from_pretrained(spec.model, trust_remote_code=False)
        seq2seq = config.is_encoder_decoder
        kind = library.AutoModelForSeq2SeqLM if seq2seq else library.AutoModelForCausalLM
        model, loaded = kind.from_pretrained(
            spec.model, dtype=spec.dtype, trust_remote_code=False, output_loading_info=True
        )
        if loaded["missing_keys"]:
            raise ValueError("it lacks weights that text generation needs")
        tokenizer = library.AutoTokenizer.from_pretrained(spec.model, trust_remote_code=False)
        found = Path(library.utils.cached_file(spec.model, "config.json"))
        commit = found.parent.name if found.parent.parent.name == "snapshots" else None
        return model.to(_device()).eval(), tokenizer, commit
    except Exception as error:  # transformers raises many kinds
        reason = str(error).strip().partition("\n")[0][:300]
        raise Fault(
            "misconfigured",
            f"can't load the model ({reason}). It must be a text generator that needs no remote "
            "code, and fit in memory.",
        ) from None


class Generator:
    def __init__(self, spec: ModelSpec, stop: Event) -> None:
        self._model, self._tokenizer, self._version = _load(spec)
        self._stop = stop
        self._is_chat = spec.api == "chat" and bool(self._tokenizer.chat_template)
        self._template_arguments: Any = spec.extra_body.get(TEMPLATE_ARGUMENTS, {})
        if self._template_arguments and not self._is_chat:
            problem = f"no chat template is in use, so remove `{TEMPLATE_ARGUMENTS}`."
            raise Fault("misconfigured", problem)
        config = self._model.config
        self._positions = getattr(config.get_text_config(), "max_position_embeddings", None)
        ends = self._model.generation_config.eos_token_id
        self._ends = {self._tokenizer.eos_token_id, *(ends if isinstance(ends, list) else [ends])}

    @cached_property
    def _vocabulary(self) -> list[str]:
        return list(self._tokenizer.batch_decode([[n] for n in range(len(self._tokenizer))]))

    @cached_property
    def _spellings(self) -> dict[str, list[int]]:
        spellings: dict[str, list[int]] = {}
        for number, token in enumerate(self._vocabulary):
            spellings.setdefault(token_word(token), []).append(number)
        return spellings

    def _encode(self, request: Request) -> list[int]:
        if not self._is_chat:
            return list(self._tokenizer.encode(request.plain_text, split_special_tokens=True))
        try:
            arguments = {"add_generation_prompt": True, **self._template_arguments}
            text = self._tokenizer.apply_chat_template(
                request.chat, **arguments | {"tokenize": False}
            )
        except TemplateError as error:
            fix = "Remove `system`, or set `api: completions`."
            raise Fault("misconfigured", f"the chat template says: {error}. {fix}") from None
        return list(self._tokenizer.encode(text, add_special_tokens=False))

    def _row(self, request: Request) -> Row | Fault:
        prompt = self._encode(request)
        limit = self._positions or MAX_PROMPT_TOKENS
        if len(prompt) >= limit:
            return Fault("too_long", f"the prompt is too long: the model takes {limit} tokens.")
        room = limit if self._model.config.is_encoder_decoder else limit - len(prompt)
        return Row(
            prompt,
            min(request.max_tokens or MAX_NEW_TOKENS, room),
            request.temperature or 0.0,
            Random(draw(request.seed, request.sample, request.plain_text)),
            [number for word in request.probe for number in self._spellings.get(word, ())],
        )

    def generate(self, requests: Mapping[str, Request]) -> dict[str, Reply | Fault]:
        rows = {key: self._row(request) for key, request in requests.items()}
        started = time.perf_counter()
        for batch in _batches([row for row in rows.values() if isinstance(row, Row)]):
            try:
                decode(self._model, batch, self._ends, self._stop)
            except RuntimeError as error:
                reason = str(error).partition("\n")[0][:200]
                fix = "If memory ran out, lower `batch_size` or set `dtype: bfloat16`."
                raise Fault("misconfigured", f"generation failed ({reason}). {fix}") from None
        latency_ms = round((time.perf_counter() - started) * 1000 / len(rows), 1)
        return {
            key: self._reply(row, latency_ms) if isinstance(row, Row) else row
            for key, row in rows.items()
        }

    def _top_tokens(self, row: Row, opening: str, text: str) -> str:
        tokens = self._tokenizer.batch_decode([[number] for number in row.tokens])
        place = first_answer_token([opening + tokens[0], *tokens[1:]], text)
        if place is None:
            return "[]"
        probed = [self._vocabulary[number] for number in row.probe]
        return json.dumps(list(zip(probed, row.probabilities[place], strict=True)))

    def _reply(self, row: Row, latency_ms: float) -> Reply:
        # Some chat templates open the thinking themselves.
        is_thinking = self._tokenizer.decode(row.prompt[-8:]).rstrip().endswith(THINK)
        opening = THINK if is_thinking else ""
        text = opening + self._tokenizer.decode(row.tokens, skip_special_tokens=True)
        top_tokens = self._top_tokens(row, opening, text) if row.probe else None
        nominal = self._tokenizer.model_max_length
        return Reply(
            text,
            "stop" if row.tokens[-1] in self._ends else "length",
            len(row.prompt),
            len(row.tokens),
            self._version,
            latency_ms,
            top_tokens,
            f"ran whole, though longer than the {nominal} tokens that the model was trained on"
            if len(row.prompt) > nominal
            else None,
        )


def _batches(rows: Sequence[Row]) -> Iterator[list[Row]]:
    """Rows of like length, within a bound on memory."""
    batch: list[Row] = []
    for row in sorted(rows, key=lambda row: len(row.prompt)):
        if batch and (len(batch) + 1) * len(row.prompt) > BATCH_TOKENS:
            yield batch
            batch = []
        batch.append(row)
    if batch:
        yield batch
