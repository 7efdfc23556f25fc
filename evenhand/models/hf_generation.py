"""Generating text with a transformers model: loading it, and decoding requests in batches.

Unlike transformers' `generate`, this drops rows as they finish, encodes a prompt once for all its
samples, and gives each row its own random numbers, so a sample doesn't depend on its batch.
"""

import json
import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from concurrent.futures import CancelledError
from dataclasses import dataclass, field
from functools import cached_property
from inspect import signature
from pathlib import Path
from random import Random
from threading import Event
from typing import Any

import torch
import transformers
from jinja2 import TemplateError
from torch import Tensor

from evenhand.models.protocol import Fault, Reply, Request
from evenhand.models.spec import TEMPLATE_ARGUMENTS, ModelSpec
from evenhand.models.thinking import THINK, first_answer_token, token_word
from evenhand.util.seeding import draw

MAX_PROMPT_TOKENS = 8192
"""For models with relative positions, which have no limit of their own but memory."""
MAX_NEW_TOKENS = 4096
BATCH_TOKENS = 8192


@dataclass
class Generation:
    """One row of a batch: a prompt, and the tokens that have been decoded for it so far."""

    prompt: list[int]
    max_tokens: int
    temperature: float
    random: Random
    probe: list[int]
    """Tokens whose probabilities are wanted."""
    tokens: list[int] = field(default_factory=list)
    probabilities: list[list[float]] = field(default_factory=list)
    """Those of `probe`, at each of the tokens."""
    done: bool = False

    def pick(self, logits: Tensor, likeliest: int) -> int:
        if self.temperature == 0:
            return likeliest
        cumulative = (logits.cpu().double() / self.temperature).softmax(-1).cumsum(-1)
        return int(torch.searchsorted(cumulative, self.random.random() * float(cumulative[-1])))


def _padded(prompts: Sequence[Sequence[int]], device: Any, *, left: bool) -> tuple[Tensor, Tensor]:
    width = max(map(len, prompts))

    def pad(values: Sequence[int]) -> list[int]:
        filler = [0] * (width - len(values))
        return [*filler, *values] if left else [*values, *filler]

    mask = [pad([1] * len(prompt)) for prompt in prompts]
    return torch.tensor(list(map(pad, prompts)), device=device), torch.tensor(mask, device=device)


class _Batch:
    """The model's state for the rows that are still being decoded."""

    def __init__(self, model: Any, prompts: Sequence[Sequence[int]]) -> None:
        self._model = model
        self._cache: Any = None
        # transformers is renaming this argument.
        renamed = "cache" in signature(model.forward).parameters
        self._cache_name = "cache" if renamed else "past_key_values"
        self._encoded: Tensor | None = None
        seq2seq = model.config.is_encoder_decoder
        self._attends = seq2seq or hasattr(model.config.get_text_config(), "num_attention_heads")
        self.tokens, self._mask = _padded(prompts, model.device, left=not seq2seq)
        if seq2seq:
            encoder = model.get_encoder()
            self._encoded = encoder(input_ids=self.tokens, attention_mask=self._mask)[0]
            start = model.generation_config.decoder_start_token_id
            self.tokens = torch.full((len(prompts), 1), start, device=model.device)

    def step(self) -> Tensor:
        if self._encoded is None:
            positions = (self._mask.cumsum(-1) - 1).clamp(min=0)[:, -self.tokens.shape[1] :]
            inputs = {"input_ids": self.tokens, "position_ids": positions, "logits_to_keep": 1}
        else:
            inputs = {"decoder_input_ids": self.tokens, "encoder_outputs": (self._encoded,)}
        inputs[self._cache_name] = self._cache
        # A state-space model such as Mamba takes a mask for the new tokens alone.
        mask = self._mask if self._attends else self._mask[:, -self.tokens.shape[1] :]
        output = self._model(**inputs, attention_mask=mask, use_cache=True)
        self._cache = output.get(self._cache_name)
        if self._cache is None:
            raise Fault(
                "misconfigured",
                "this kind of model keeps its state in a way that `hf` can't run. Serve it with "
                "`transformers serve`, and use `provider: openai` with that `base_url`.",
            )
        if self._encoded is None:
            self._mask = torch.nn.functional.pad(self._mask, (0, 1), value=1)
        logits: Tensor = output.logits[:, -1].float()
        return logits

    def select(self, rows: Sequence[int]) -> None:
        index = torch.tensor(rows, device=self._mask.device)
        self._cache.reorder_cache(index)
        self._mask = self._mask[index]
        if self._encoded is not None:
            self._encoded = self._encoded[index]


@torch.inference_mode()
def decode(model: Any, rows: list[Generation], ends: Collection[int], stop: Event) -> None:
    """Fill in each row's tokens."""
    prompts = list(dict.fromkeys(tuple(row.prompt) for row in rows))
    batch = _Batch(model, prompts)
    logits = batch.step()
    if len(prompts) < len(rows):
        sources = [prompts.index(tuple(row.prompt)) for row in rows]
        batch.select(sources)
        logits = logits[sources]

    while not stop.is_set():
        if logits.isnan().any():
            raise RuntimeError("the model's numbers overflowed; use `dtype: float32`")
        for row, scores, likeliest in zip(rows, logits, logits.argmax(-1).tolist(), strict=True):
            if row.done:
                continue
            token = row.pick(scores, likeliest)
            row.tokens.append(token)
            row.done = token in ends or len(row.tokens) >= row.max_tokens
            if row.probe:
                row.probabilities.append(scores.softmax(-1)[row.probe].tolist())

        live = [place for place, row in enumerate(rows) if not row.done]
        if not live:
            return
        # Dropping rows copies the cache, so wait until that pays.
        if len(live) <= 0.8 * len(rows):
            batch.select(live)
            rows = [rows[place] for place in live]
        batch.tokens = torch.tensor([row.tokens[-1:] for row in rows], device=model.device)
        logits = batch.step()
    raise CancelledError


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
        folder = Path(library.utils.cached_file(spec.model, "config.json")).parent
        commit = folder.name if folder.parent.name == "snapshots" else None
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

    def _row(self, request: Request) -> Generation | Fault:
        prompt = self._encode(request)
        limit = self._positions or MAX_PROMPT_TOKENS
        if len(prompt) >= limit:
            return Fault("too_long", f"the prompt is too long: the model takes {limit} tokens.")
        room = limit if self._model.config.is_encoder_decoder else limit - len(prompt)
        return Generation(
            prompt,
            min(request.max_tokens or MAX_NEW_TOKENS, room),
            request.temperature or 0.0,
            Random(draw(request.seed, request.sample, request.plain_text)),
            [number for word in request.probe for number in self._spellings.get(word, ())],
        )

    def generate(self, requests: Mapping[str, Request]) -> dict[str, Reply | Fault]:
        rows = {key: self._row(request) for key, request in requests.items()}
        started = time.perf_counter()
        for batch in _batches([row for row in rows.values() if isinstance(row, Generation)]):
            try:
                decode(self._model, batch, self._ends, self._stop)
            except RuntimeError as error:
                reason = str(error).partition("\n")[0][:200]
                fix = "If memory ran out, lower `batch_size` or set `dtype: bfloat16`."
                raise Fault("misconfigured", f"generation failed ({reason}). {fix}") from None
        latency_ms = round((time.perf_counter() - started) * 1000 / len(rows), 1)
        return {
            key: self._reply(row, latency_ms) if isinstance(row, Generation) else row
            for key, row in rows.items()
        }

    def _top_tokens(self, row: Generation, opening: str, text: str) -> str:
        tokens = self._tokenizer.batch_decode([[number] for number in row.tokens])
        place = first_answer_token([opening + tokens[0], *tokens[1:]], text)
        if place is None:
            return "[]"
        probed = [self._vocabulary[number] for number in row.probe]
        return json.dumps(list(zip(probed, row.probabilities[place], strict=True)))

    def _reply(self, row: Generation, latency_ms: float) -> Reply:
        # Some chat templates open the thinking themselves.
        is_thinking = self._tokenizer.decode(row.prompt[-8:]).rstrip().endswith(THINK)
        opening = THINK if is_thinking else ""
        text = opening + self._tokenizer.decode(row.tokens, skip_special_tokens=True)
        top_tokens = self._top_tokens(row, opening, text) if row.probe else None
        nominal = self._tokenizer.model_max_length
        note = None
        if len(row.prompt) > nominal:
            note = (
                f"ran whole, though longer than the {nominal} tokens that the model was trained on"
            )
        return Reply(
            text,
            "stop" if row.tokens[-1] in self._ends else "length",
            len(row.prompt),
            len(row.tokens),
            self._version,
            latency_ms,
            top_tokens,
            note,
        )


def _batches(rows: Sequence[Generation]) -> Iterator[list[Generation]]:
    """Group rows of like length, within a bound on memory."""
    batch: list[Generation] = []
    for row in sorted(rows, key=lambda row: len(row.prompt)):
        if batch and (len(batch) + 1) * len(row.prompt) > BATCH_TOKENS:
            yield batch
            batch = []
        batch.append(row)
    if batch:
        yield batch
