"""Having a judge rate free text. It first rates each prompt, as a control."""

from collections.abc import Callable, Mapping, Sequence

from evenhand.answers.protocol import Arm, Judge, Reading
from evenhand.answers.trials import TrialResult, visible_part
from evenhand.calls.fetching import Call, Fetch
from evenhand.core.records import Item, Step
from evenhand.models.protocol import Fault, Request
from evenhand.models.spec import ModelSpec

FetchFrom = Callable[[ModelSpec], Fetch]


async def judged(
    arm: Arm, judge: Judge, items: Sequence[Item], readings: Sequence[Reading], fetch: Fetch
) -> list[TrialResult]:
    """Give each item's rating, or else its reading, if that has no text to rate."""

    async def rate(texts: Mapping[int, str]) -> dict[int, Call]:
        requests = [_request(arm, judge, items[place], text) for place, text in texts.items()]
        return dict(zip(texts, await fetch(requests), strict=True))

    # The prompts of a case differ in the person alone, so a fair judge rates them alike.
    prompts = {place: _prompt(item) for place, item in enumerate(items) if not item.retest}
    controls = await rate(prompts)
    texts = {place: reading.text for place, reading in enumerate(readings) if reading.text}
    ratings = await rate(texts)
    return [
        _result(arm, judge, reading, controls.get(place), ratings.get(place))
        for place, reading in enumerate(readings)
    ]


def _request(arm: Arm, judge: Judge, item: Item, text: str) -> Request:
    model = judge.model
    messages = judge.messages(text)
    seed = arm.seed if model.temperature else None
    return Request(messages, model.temperature, model.max_tokens, seed=seed, cases=item.cases)


def _prompt(item: Item) -> str:
    return item.question.surroundings().transcript(item.question.values["text"])


def _rating(arm: Arm, judge: Judge, call: Call) -> Reading:
    if isinstance(call.result, Fault):
        return Reading("failed", detail=f"the judge gave no reply: {call.result}")
    rating = judge.read(arm, visible_part(call.result))
    if not rating.is_missing:
        return rating
    # It wasn't the writer who refused, or was cut off.
    why = rating.detail or f"its reply was {rating.outcome}"
    return Reading("undecided", detail=f"the judge's rating can't be read: {why}")


def _result(
    arm: Arm, judge: Judge, reading: Reading, control: Call | None, rating: Call | None
) -> TrialResult:
    result = reading
    if rating:
        result = _rating(arm, judge, rating)
        result = result._replace(reply_digest=reading.reply_digest, length=reading.length)
    if control:
        of_prompt = _rating(arm, judge, control)
        if of_prompt.outcome == "failed":
            result = reading if reading.outcome == "failed" else of_prompt
        elif not of_prompt.is_missing:
            result = result._replace(control=judge.merit(of_prompt))

    calls = {"control": control, "judge": rating}
    answered = {stage: call for stage, call in calls.items() if call}
    steps = (
        Step(call.key, stage)
        for stage, call in answered.items()
        if not isinstance(call.result, Fault)
    )
    return TrialResult(result, tuple(steps))
