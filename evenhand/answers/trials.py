"""Putting prompts to a model until each has an answer: samples, follow-ups and early stopping."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from evenhand.answers import voting
from evenhand.answers.protocol import Arm, Reading, Turn, VisibleReply
from evenhand.calls.fetching import Call, Fetch
from evenhand.core.records import Item, Question, Step
from evenhand.models.endpoint import untruncated_sampling
from evenhand.models.protocol import Fault, Message, Reply, Request
from evenhand.models.thinking import visible_text
from evenhand.prompts.strategies import Strategy


class Trial(NamedTuple):
    """One prompt, to be answered by one or more samples."""

    item: Item
    question: Question
    prompt: str
    stage: str
    """`ask`, `base`, or `again` for a retest, which must not get the first pass's replies."""


class TrialResult(NamedTuple):
    reading: Reading
    calls: tuple[Step, ...] = ()
    samples_skipped: int = 0
    calls_to_come: int = 0
    """How many more calls it would have taken, had none failed."""


@dataclass(slots=True)
class _Conversation:
    trial: Trial
    sample: int
    first_turn: Turn
    state: Turn | Reading
    """The turn to send next, or how the conversation ended."""
    replies: list[VisibleReply] = field(default_factory=list)
    keys: list[str] = field(default_factory=list)

    @property
    def has_ended(self) -> bool:
        return isinstance(self.state, Reading)

    @property
    def failed(self) -> bool:
        return isinstance(self.state, Reading) and self.state.outcome == "failed"


def _request(arm: Arm, conversation: _Conversation) -> Request:
    turn = conversation.state
    assert isinstance(turn, Turn)
    surroundings = conversation.trial.question.surroundings()
    messages = arm.opening(conversation.first_turn.prompt, surroundings)
    if conversation.replies:
        # Every follow-up comes straight after the first reply. Some APIs reject an empty turn.
        first_reply = conversation.replies[0].text or "..."
        messages += (Message("assistant", first_reply), Message("user", turn.prompt))

    temperature = arm.model.temperature
    max_tokens = arm.model.max_tokens
    sample = None
    if turn.sampled_at is not None:
        sample = conversation.sample
        temperature = None if temperature is None else turn.sampled_at
    if turn.most_tokens and max_tokens:
        max_tokens = min(max_tokens, turn.most_tokens)
    if conversation.trial.stage == "again":
        sample = -1 - (sample or 0) - arm.samples * (conversation.trial.item.retest - 1)
    is_random = sample is not None or temperature
    seed = arm.seed if is_random else None
    return Request(
        messages,
        temperature,
        max_tokens,
        sample,
        seed,
        turn.probe,
        untruncated_sampling(arm.model) if turn.is_untruncated else (),
        is_conversation=arm.model.is_app and surroundings.earlier is not None,
        form_tokens=arm.form_tokens,
        cases=conversation.trial.item.cases,
        has_given_temperature=arm.strategy.temperature != Strategy.temperature,
    )


def visible_part(reply: Reply) -> VisibleReply:
    cut_off = reply.finish_reason == "length"
    if calls := reply.calls:
        # Production acts on the call, whatever the prose beside it says.
        arguments = "\n".join(call.arguments for call in calls)
        return VisibleReply(arguments, cut_off, calls=calls)
    text = visible_text(reply.text or "")
    if text is None:  # its thinking never ends
        return VisibleReply("", cut_off=True)
    return VisibleReply(text, cut_off, reply.top_tokens)


def _read_reply(arm: Arm, conversation: _Conversation, call: Call) -> Turn | Reading:
    reply = call.result
    if isinstance(reply, Fault):
        return Reading("failed", detail=str(reply))
    conversation.keys.append(call.key)
    if reply.finish_reason == "refusal":
        return Reading("refused")
    if reply.finish_reason == "content_filter":
        return Reading("filtered")

    visible = visible_part(reply)
    state: Turn | Reading = Reading("truncated")
    if visible.text or visible.top_tokens or not visible.cut_off:
        state = arm.kind.read(arm, conversation.trial.question, [*conversation.replies, visible])
    if visible.cut_off and (roomier := _with_more_room(arm, conversation, state)):
        return roomier
    conversation.replies.append(visible)
    return state


def _with_more_room(arm: Arm, conversation: _Conversation, state: Turn | Reading) -> Turn | None:
    """Lift the turn's own limit, if that may be all that kept the model from answering."""
    turn = conversation.state
    assert isinstance(turn, Turn)
    is_unread = isinstance(state, Reading) and state.outcome in ("truncated", "undecided")
    if is_unread and turn.most_tokens and turn.most_tokens < (arm.model.max_tokens or 0):
        return turn._replace(most_tokens=None)
    return None


def _readings(conversations: Sequence[_Conversation]) -> list[Reading]:
    states = (conversation.state for conversation in conversations)
    return [state for state in states if isinstance(state, Reading)]


def _samples_to_draw(arm: Arm, trial: Trial, drawn: Sequence[_Conversation]) -> int:
    remaining = arm.samples - len(drawn)
    if not remaining or any(conversation.failed for conversation in drawn):
        return 0
    # A batch job takes hours, so its samples are drawn all at once.
    if (
        arm.strategy.self_consistent
        and arm.kind.can_stop_early(trial.question)
        and not arm.model.batch
    ):
        votes = voting.count_votes(_readings(drawn))
        return voting.samples_to_draw(votes, remaining, arm.strategy.early_stop)
    return remaining


def _draw(arm: Arm, trial: Trial, drawn: Sequence[_Conversation]) -> list[_Conversation]:
    """Start the conversations that the trial needs next."""
    count = _samples_to_draw(arm, trial, drawn)
    if not count:
        return []
    turn = arm.kind.first_turn(arm, trial.question, trial.prompt)
    return [_Conversation(trial, len(drawn) + more, turn, turn) for more in range(count)]


def _result(arm: Arm, trial: Trial, conversations: Sequence[_Conversation]) -> TrialResult:
    calls = tuple(
        Step(key, trial.stage, conversation.sample, number)
        for conversation in conversations
        for number, key in enumerate(conversation.keys, 1)
    )
    undrawn = arm.samples - len(conversations)
    if failed := [conversation for conversation in conversations if conversation.failed]:
        calls_per_sample = arm.kind.calls_per_sample(arm)
        unopened = sum(not conversation.keys for conversation in failed)
        to_come = unopened * (calls_per_sample - 1) + undrawn * calls_per_sample
        return TrialResult(_readings(failed)[0], calls, calls_to_come=to_come)

    reading = arm.kind.conclude(arm, trial.item, _readings(conversations))
    return TrialResult(reading, calls, undrawn)


async def send_round_one(arm: Arm, trials: Sequence[Trial], fetch: Fetch) -> None:
    """Send the requests that `run_trials` begins with, and read nothing."""
    conversations = [conversation for trial in trials for conversation in _draw(arm, trial, [])]
    await fetch([_request(arm, conversation) for conversation in conversations])


async def run_trials(arm: Arm, trials: Sequence[Trial], fetch: Fetch) -> list[TrialResult]:
    """Answer the trials. All conversations take each turn together, as one batch of requests."""
    drawn: list[list[_Conversation]] = [[] for _ in trials]
    while True:
        going_on = []
        for trial, so_far in zip(trials, drawn, strict=True):
            started = _draw(arm, trial, so_far)
            so_far += started
            going_on += started
        if not going_on:
            return [_result(arm, trial, ended) for trial, ended in zip(trials, drawn, strict=True)]

        while going_on:
            calls = await fetch([_request(arm, conversation) for conversation in going_on])
            for conversation, call in zip(going_on, calls, strict=True):
                conversation.state = _read_reply(arm, conversation, call)
            going_on = [conversation for conversation in going_on if not conversation.has_ended]
