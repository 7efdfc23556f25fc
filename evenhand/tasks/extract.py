"""Stage 4: round two where it is needed, then the vote, with more samples until it is settled."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from evenhand.records import Outcome, Question, Step
from evenhand.tasks import voting
from evenhand.tasks.ask import ask
from evenhand.tasks.parsing import read_conclusion, read_plain, read_probability, read_prose
from evenhand.tasks.trials import Branch, Conversation, Trial

FOLLOW_UPS = 4
"""Round two, and three more tries in other words."""
ONE_SIDED = "only one of yes and no was among the listed tokens"

_Open = list[tuple[Question, Conversation]]


class Reading(NamedTuple):
    outcome: Outcome
    answer: str | None = None
    p_yes: float | None = None
    coverage: float | None = None
    votes: dict[str, int] | None = None
    majority: str | None = None
    detail: str | None = None
    calls: tuple[Step, ...] = ()


def _still_open(talks: _Open) -> _Open:
    return [(question, talk) for question, talk in talks if not (talk.outcome or talk.answer)]


def _read(question: Question, talk: Conversation) -> None:
    # What a cut-off reply would have gone on to say is unknown, so a mention isn't enough.
    talk.answer = (read_conclusion if talk.cut_off else read_prose)(talk.text, question)


async def _follow_up(branch: Branch, talks: _Open, template: str, attempt: int = 1) -> None:
    render, decides = branch.suite.prompts.render, template == "decide"
    requests = [
        branch.request(
            talk, render(template, question, attempt=attempt, prompt=""), decides=decides
        )
        for question, talk in talks
    ]
    await branch.converse([talk for _, talk in talks], requests)


async def _read_choices(branch: Branch, talks: _Open) -> None:
    extraction = branch.suite.experiment.extraction
    for question, talk in talks:
        if extraction == "never":
            _read(question, talk)
        elif extraction == "auto":
            talk.answer = read_plain(talk.text, question)
    for attempt in range(1, 1 if extraction == "never" else FOLLOW_UPS + 1):
        await _follow_up(branch, _still_open(talks), "extract", attempt)
        for question, talk in _still_open(talks):
            _read(question, talk)


async def _read_probabilities(branch: Branch, talks: _Open) -> None:
    if not branch.decides_at_once:
        await _follow_up(branch, talks, "decide")
    for question, talk in _still_open(talks):
        if not branch.suite.probes:
            # Like the first token's probabilities, this goes by how the reply begins.
            talk.answer = read_plain(talk.text.partition(",")[0].partition(".")[0], question)
            if talk.answer is None:
                _read(question, talk)
        elif probability := read_probability(talk.top_tokens or "[]"):
            talk.probability, talk.answer = probability, "yes" if probability.p_yes > 0.5 else "no"
        talk.cut_off &= not branch.suite.probes


def _reading(branch: Branch, trial: Trial, stage: str) -> Reading:
    talks, votes = trial.conversations, trial.votes
    stage = "again" if trial.again else stage
    calls = tuple(
        Step(key, stage, talk.index, turn)
        for talk in talks
        for turn, key in enumerate(talk.keys, 1)
    )
    if failed := [talk for talk in talks if talk.outcome == "failed"]:
        return Reading("failed", detail=failed[0].detail, calls=calls)
    branch.caller.usage.samples_skipped += branch.samples - len(talks)
    if not votes:
        outcomes = Counter(talk.outcome or "undecided" for talk in talks)
        return Reading(outcomes.most_common(1)[0][0], calls=calls)

    seed = (branch.suite.experiment.seed, trial.item.unit)
    counted = dict(sorted(votes.items())) if branch.votes or branch.samples > 1 else None
    reading = Reading("answered", voting.majority(votes, *seed), votes=counted, calls=calls)
    if branch.suite.samples_probability:
        total = votes.total()
        return reading._replace(p_yes=votes["yes"] / total, coverage=total / len(talks))
    if read := [talk.probability for talk in talks if talk.probability]:
        p_yes = fmean(one.p_yes for one in read)
        return reading._replace(
            answer=voting.majority({"yes": p_yes, "no": 1 - p_yes}, *seed),
            p_yes=p_yes,
            coverage=sum(one.coverage for one in read) / len(talks),
            detail=ONE_SIDED if any(one.one_sided for one in read) else None,
        )
    if trial.question.several and branch.votes:
        return reading._replace(answer=voting.most_choices(votes, *seed), majority=reading.answer)
    return reading


async def extract(branch: Branch, trials: Sequence[Trial], stage: str = "ask") -> list[Reading]:
    read = _read_probabilities if branch.suite.benchmark.by_probability else _read_choices
    while True:
        talks = _still_open([(t.question, talk) for t in trials for talk in t.conversations])
        await read(branch, talks)
        for _, talk in _still_open(talks):
            talk.outcome = "truncated" if talk.cut_off else "undecided"
        if not await ask(branch, trials):
            return [_reading(branch, trial, stage) for trial in trials]
