"""Batched decoding.

Unlike `generate`, this drops rows as they finish, encodes a prompt once for all its samples,
and gives each row its own random numbers, so a sample doesn't depend on its batch.
"""

from collections.abc import Collection, Sequence
from concurrent.futures import CancelledError
from dataclasses import dataclass, field
from inspect import signature
from random import Random
from threading import Event
from typing import Any

import torch
from torch import Tensor

from evenhand.models.protocol import Fault


@dataclass
class Row:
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
def decode(model: Any, rows: list[Row], ends: Collection[int], stop: Event) -> None:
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
            row.tokens.append(token := row.pick(scores, likeliest))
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
