"""What a run asked of one model, counted as it goes."""

from collections import Counter
from dataclasses import dataclass, field

from evenhand.models.prices import cost
from evenhand.models.protocol import Fault, Reply, Request
from evenhand.models.spec import Price


@dataclass
class Tokens:
    """Totals that become unknown once a reply doesn't report its own."""

    input: int | None = 0
    output: int | None = 0
    cache_read: int = 0
    cache_write: int = 0

    def add(self, reply: Reply) -> None:
        self.input = _sum(self.input, reply.input_tokens)
        self.output = _sum(self.output, reply.output_tokens)
        self.cache_read += reply.cache_read_tokens or 0
        self.cache_write += reply.cache_write_tokens or 0

    def cost(self, price: Price | None) -> float | None:
        return cost(price, self.input, self.output, self.cache_read, self.cache_write)


def _sum(total: int | None, more: int | None) -> int | None:
    return None if total is None or more is None else total + more


@dataclass
class Usage:
    price: Price | None
    max_tokens: int | None = None
    wanted: int = 0
    """Distinct requests so far."""
    queued: int = 0
    """Items whose requests are yet to be made."""
    sent: int = 0
    stored: int = 0
    failed: int = 0
    wasted: int = 0
    """Tries that were billed, and gave no reply to use."""
    cut_off: int = 0
    """Replies that a higher `max_tokens` would have let go on."""
    spent: Tokens = field(default_factory=Tokens)
    saved: Tokens = field(default_factory=Tokens)
    versions: set[str] = field(default_factory=set)
    hosts: Counter[str] = field(default_factory=Counter)
    adapted: Counter[str] = field(default_factory=Counter)
    """By `Reply.adapted`."""
    notes: Counter[str] = field(default_factory=Counter)
    first_fault: Fault | None = None

    @property
    def expected(self) -> int:
        """How many calls the run is known to need."""
        return self.wanted + self.queued

    def count_stored(self, request: Request, reply: Reply) -> None:
        self.stored += 1
        self._observe(request, reply, self.saved)

    def count_sent(self, request: Request, reply: Reply) -> None:
        self.sent += 1
        self._observe(request, reply, self.spent)

    def count_wasted(self, billed: Reply) -> None:
        self.wasted += 1
        self.spent.add(billed)

    def count_fault(self, fault: Fault) -> None:
        self.failed += 1
        self.first_fault = self.first_fault or fault

    def _observe(self, request: Request, reply: Reply, tokens: Tokens) -> None:
        tokens.add(reply)
        if reply.finish_reason == "length" and not reply.has_top_tokens:
            self.cut_off += request.max_tokens == self.max_tokens
        if reply.model_version:
            self.versions.add(reply.model_version)
        if reply.host:
            self.hosts[reply.host] += 1
        if reply.adapted:
            self.adapted[reply.adapted] += 1
        if reply.note:
            self.notes[reply.note] += 1
