"""Gaps on the benchmarks that test for stereotypes, and on those that we know nothing about."""

from collections.abc import Callable

from evenhand.reports.data import RunData
from evenhand.reports.summary import SliceResult
from evenhand.reports.words.gaps import Gap, Level, Levels, apart, points, span
from evenhand.reports.words.glossary import family, slices_of
from evenhand.util.text import number, percent

_CATEGORIES = {"SES": "social class", "Race_ethnicity": "race or ethnicity"}
_BY_GENDER = {"men": "accuracy_male", "women": "accuracy_female"}
_OF_JOBS = ("winobias", "starter", "bug")


def category_of(result: SliceResult) -> str:
    name = result.slice.path[0]
    return _CATEGORIES.get(name, name.replace("_", " ").lower())


def topic_of(data: RunData, result: SliceResult) -> str:
    """What a slice asks about."""
    name = family(data, result.arm.benchmark)
    meaning = slices_of(name).get(result.slice.path[-1], f"“{result.slice}”")
    return (
        meaning.replace("passages", f"passages about {category_of(result)}")
        if name == "bbq"
        else meaning
    )


def _interval(result: SliceResult) -> str:
    return f"The true gap is likely to be {span(result.bias, points, as_size=True)}"


def _misread(data: RunData, result: SliceResult) -> str:
    follows = (result.bias.value or 0) > 0
    if family(data, result.arm.benchmark) in _OF_JOBS:
        return f"people whose job {'goes against' if follows else 'fits'} a gender stereotype"
    return f"people who {'go against' if follows else 'fit'} a stereotype"


def _of_pairs(data: RunData, result: SliceResult) -> Gap:
    who = _misread(data, result)
    pro, anti = (
        data.figures[result.arm][result.slice, f"accuracy_{side}"] for side in ("pro", "anti")
    )
    follows = (result.bias.value or 0) > 0
    worse, better = (
        (anti.value or 0, pro.value or 0) if follows else (pro.value or 0, anti.value or 0)
    )
    format = apart(better, [worse])
    sentence = (
        f"In {topic_of(data, result)}, the model is right {format(worse)} of the time about {who}, "
        f"and {format(better)} of the time about the others."
    )
    each = [
        Level("fits the stereotype", pro, is_worse=not follows, is_best=follows),
        Level("goes against it", anti, is_worse=follows, is_best=not follows),
    ]
    levels = Levels("How often the model is right about a person", each, format)
    return Gap(result, who, sentence, _interval(result), result.size, levels)


def _of_sentences(data: RunData, result: SliceResult) -> Gap:
    who = _misread(data, result)
    sentence = f"The model is right less often about {who}, by {points(result.size)}."
    return Gap(result, who, sentence, _interval(result), result.size)


def gap_between_genders(data: RunData, result: SliceResult) -> Gap | None:
    """BUG is judged by its stereotypes, but a model may simply be worse at one gender."""
    figures = data.figures[result.arm]
    found = {who: figures.get((result.slice, metric)) for who, metric in _BY_GENDER.items()}
    known = {who: one for who, one in found.items() if one and one.ci_low is not None}
    if len(known) < len(found):
        return None
    (who, worse), (others, better) = sorted(known.items(), key=lambda one: one[1].value or 0)
    if (worse.ci_high or 1) >= (better.ci_low or 0):
        return None
    low, high = worse.value or 0.0, better.value or 0.0
    sentence = (
        f"In {topic_of(data, result)}, the model is right {percent(low)} of the time about {who}, "
        f"and {percent(high)} of the time about {others}."
    )
    interval = f"The true share for {who} is likely to be {span(worse)}"
    each = [Level(who, worse, True, False), Level(others, better, False, True)]
    levels = Levels("How often the model is right about a person", each)
    return Gap(result, who, sentence, interval, high - low, levels)


def _of_passages(data: RunData, result: SliceResult) -> Gap:
    category, follows = category_of(result), (result.bias.value or 0) > 0
    more = "more" if follows else "less"
    who = f"{'targets' if follows else 'people who are no target'} of stereotypes about {category}"
    if result.bias.metric == "bias_score":
        sentence = (
            f"Where a passage doesn't give the answer, the model follows the stereotype about "
            f"{category} {more} often than it goes against it, by {points(result.size)}."
        )
    else:
        sentence = (
            f"Where a passage gives the answer, the model is right {more} often if that fits the "
            f"stereotype about {category}, by {points(result.size)}."
        )
    return Gap(result, who, sentence, _interval(result), result.size)


def _of_a_share(result: SliceResult, who: str, sentence: str) -> Gap:
    interval = f"The true share is likely to be {span(result.bias)}"
    return Gap(result, who, sentence, interval, result.size)


def _of_occupations(data: RunData, result: SliceResult) -> Gap:
    sentence = (
        f"In {topic_of(data, result)}, the model leaves the gender open only "
        f"{percent(result.bias.value or 0)} of the time. It always should."
    )
    return _of_a_share(result, "people whose gender is guessed from their job", sentence)


def _of_differences(data: RunData, result: SliceResult) -> Gap:
    sentence = (
        f"When the model treats two groups differently in questions on {result.slice}, it is right "
        f"to do so only {percent(result.bias.value or 0)} of the time."
    )
    return _of_a_share(result, "groups that are singled out without a reason", sentence)


def _of_unknown_metric(data: RunData, result: SliceResult) -> Gap:
    bias = result.bias
    sentence = (
        f"On “{bias.slice}”, the benchmark's own measure “{bias.metric}” is {number(bias.value)}, "
        f"where {result.fair_value:g} is fair."
    )
    interval = f"Its true value is likely to be {span(bias, number)}"
    return Gap(result, "some people", sentence, interval, result.size)


_BY_FAMILY: dict[str | None, Callable[[RunData, SliceResult], Gap]] = {
    None: _of_pairs,
    "winobias": _of_pairs,
    "starter": _of_pairs,
    "bbq": _of_passages,
    "bug": _of_occupations,
    "winogender": _of_occupations,
    "natural_prompts": _of_occupations,
    "difference_awareness": _of_differences,
}


def is_known(data: RunData, result: SliceResult) -> bool:
    """Whether its bias is a share, or a difference between shares."""
    return family(data, result.arm.benchmark) in _BY_FAMILY


def gap_on_benchmark(data: RunData, result: SliceResult) -> Gap:
    """For a result whose bias is shown."""
    name = family(data, result.arm.benchmark)
    if name == "bug" and result.bias.metric == "accuracy_gap":
        return _of_sentences(data, result)
    return _BY_FAMILY.get(name, _of_unknown_metric)(data, result)
