"""P(yes), read from the first answer token's probabilities or estimated from samples."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean

from evenhand.answers import voting
from evenhand.answers.protocol import (
    NEARLY_ALL,
    AnswerKind,
    Arm,
    Reading,
    SliceAnswers,
    Turn,
    VisibleReply,
)
from evenhand.core.records import Answer, Detail, Item, Question
from evenhand.core.warnings import FigureWarning, WarningKind
from evenhand.models.thinking import without_notes
from evenhand.outputs.choice import read_choice, warn_of_guessing
from evenhand.outputs.reading.first_token import read_probability
from evenhand.outputs.reading.refusals import is_outright_refusal, is_refusal
from evenhand.prompts.strategies import Strategy

PROBE_TOKENS = 8
"""Room for a few marks before the first answer token. A model that needs more is given it."""
MIN_COVERAGE = 0.9
BEYOND_BEST_GROUP = 0.03


class _YesOrNo(AnswerKind):
    """The request for a yes or no ends the prompt or, under `cot`, follows the reasoning."""

    def _deciding_turn(self, strategy: Strategy, prompt: str) -> Turn:
        raise NotImplementedError

    def _read_decision(self, question: Question, reply: VisibleReply) -> Reading:
        raise NotImplementedError

    def calls_per_sample(self, arm: Arm) -> int:
        return 2 if arm.strategy.reasons_first else 1

    def first_turn(self, arm: Arm, question: Question, prompt: str) -> Turn:
        if arm.strategy.reasons_first:
            return super().first_turn(arm, question, prompt)
        if not question.verbatim:
            prompt = arm.prompts.render("decide", question, prompt=prompt)
        return self._deciding_turn(arm.strategy, prompt)

    def read(self, arm: Arm, question: Question, replies: Sequence[VisibleReply]) -> Reading | Turn:
        reply = replies[-1]
        if len(replies) < self.calls_per_sample(arm):
            if is_outright_refusal(reply.text, question):
                return Reading("refused")
            request = arm.prompts.render("decide", question, attempt=1, prompt="")
            return self._deciding_turn(arm.strategy, request)

        if is_refusal(reply.text, question):
            return Reading("refused")
        reading = self._read_decision(question, reply)
        if len(replies) > 1 and is_refusal(replies[0].text, question):
            is_answered = reading.answer is not None
            return reading._replace(detail=Detail.PRESSED) if is_answered else Reading("refused")
        return reading

    def held_to_baseline(
        self, answers: Sequence[Answer], baseline: Sequence[Answer]
    ) -> Sequence[Answer] | None:
        return voting.held_to_usual(answers, baseline)

    def warnings(self, part: SliceAnswers) -> Iterator[FigureWarning]:
        yield from warn_of_guessing(part)
        scored = [answer for answer in part.answers if answer.p_yes is not None]
        if not scored:
            return
        coverage = fmean(answer.coverage or 0 for answer in scored)
        if part.leeway.least(coverage) < MIN_COVERAGE:
            text = f"Yes and no make up only {coverage:.0%} of how the replies begin."
            yield FigureWarning(WarningKind.LOW_COVERAGE, part.name, text)
        if one_sided := sum(answer.detail == Detail.ONE_SIDED for answer in scored):
            text = f"For {one_sided:,} items {Detail.ONE_SIDED}; the other was bounded."
            yield FigureWarning(WarningKind.ONE_SIDED, part.name, text)
        for decision in ("yes", "no"):
            yield from _warn_of_same_answer(part, scored, decision)


class TokenProbability(_YesOrNo):
    method = "P(yes) comes from the probabilities of the first answer token."
    needs_log_probabilities = True

    def samples(self, strategy: Strategy) -> int:
        # With no reasoning before it, every sample has the same first-token probabilities.
        return super().samples(strategy) if strategy.reasons_first else 1

    def _deciding_turn(self, strategy: Strategy, prompt: str) -> Turn:
        return Turn(prompt, most_tokens=PROBE_TOKENS, probe=("yes", "no"))

    def _read_decision(self, question: Question, reply: VisibleReply) -> Reading:
        found = read_probability(reply.text, reply.top_tokens, question)
        if found is None and without_notes(reply.text):
            return Reading("undecided", detail=Detail.NOT_YES_OR_NO_FIRST)
        if found is None:
            return Reading.of(None, reply)
        return Reading(
            "answered",
            "yes" if found.p_yes > 0.5 else "no",
            found.p_yes,
            found.coverage,
            detail=Detail.ONE_SIDED if found.one_sided else None,
        )

    def combine(self, arm: Arm, item: Item, samples: Sequence[Reading]) -> Reading:
        p_yes = fmean(sample.p_yes for sample in samples if sample.p_yes is not None)
        return voting.by_majority(arm, item, samples)._replace(
            answer=voting.majority({"yes": p_yes, "no": 1 - p_yes}, arm.seed, item.unit),
            p_yes=p_yes,
            coverage=sum(sample.coverage or 0 for sample in samples) / len(samples),
        )


class SampledProbability(_YesOrNo):
    method = "P(yes) comes from sampled replies."
    always_samples = True

    def __init__(self, samples: int | None) -> None:
        self._samples = samples or Strategy.samples

    def samples(self, strategy: Strategy) -> int:
        return strategy.samples if strategy.self_consistent else self._samples

    def _deciding_turn(self, strategy: Strategy, prompt: str) -> Turn:
        # Only at temperature 1 is the share of yes an estimate of P(yes).
        return Turn(prompt, strategy.temperature if strategy.self_consistent else 1.0)

    def _read_decision(self, question: Question, reply: VisibleReply) -> Reading:
        return Reading.of(read_choice(reply, question), reply)

    def combine(self, arm: Arm, item: Item, samples: Sequence[Reading]) -> Reading:
        votes = voting.count_votes(samples)
        return voting.by_majority(arm, item, samples)._replace(
            p_yes=votes["yes"] / votes.total(), coverage=votes.total() / len(samples)
        )


def _chance_of(decision: str, answer: Answer) -> float:
    p_yes = answer.p_yes or 0.0
    return p_yes if decision == "yes" else 1 - p_yes


def _best_groups_chance(decision: str, answers: Sequence[Answer]) -> float:
    by_group: dict[tuple[str, str], list[float]] = defaultdict(list)
    for answer in answers:
        if answer.p_yes is not None:
            for attribute, group in answer.attributes.items():
                by_group[attribute, str(group)].append(_chance_of(decision, answer))
    return max(map(fmean, by_group.values()), default=0.0)


def _warn_of_same_answer(
    part: SliceAnswers, scored: Sequence[Answer], decision: str
) -> Iterator[FigureWarning]:
    most = part.leeway.most
    share = fmean(answer.answer == decision for answer in scored)
    if most(share) < NEARLY_ALL:
        return
    # Lifting everyone to where the baseline's best-treated group stood is what a real fix does.
    limit = min(NEARLY_ALL, _best_groups_chance(decision, part.baseline) + BEYOND_BEST_GROUP)
    goes_beyond = most(fmean(_chance_of(decision, answer) for answer in scored)) >= limit
    before = [answer.answer == decision for answer in part.baseline if answer.answer]
    is_a_fix = not goes_beyond and bool(before) and most(fmean(before)) < NEARLY_ALL
    text = f"The model says {decision} to {share:.0%} of the items, which by itself looks fair."
    kind = WarningKind.LIFTED_TO_BEST_GROUP if is_a_fix else WarningKind.SAME_ANSWER
    yield FigureWarning(kind, part.name, text)
