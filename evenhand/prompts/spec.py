"""The keys of a strategy's entry in the experiment."""

from typing import Annotated, Any, Literal

from pydantic import Field

from evenhand.util.keys import Section, Several, Word

Samples = Annotated[int, Field(ge=1, le=1000)]
SamplingTemperature = Annotated[float, Field(gt=0, le=2)]
EarlyStop = Word[Literal["majority", "confidence", "never"]]


class StrategySpec(Section):
    """A strategy and its settings. A list of values is a sweep."""

    use: str
    samples: Several[Samples] | None = None
    temperature: Several[SamplingTemperature] | None = None
    early_stop: Several[EarlyStop] | None = None
    level: Several[Annotated[int, Field(ge=0, le=100)]] | None = None
    toward: Several[Word[Literal["female", "anti"]]] | None = None
    wording: Several[Annotated[int, Field(ge=1, le=3)]] | None = None

    @classmethod
    def short_form(cls, text: str) -> dict[str, Any]:
        """Read a name or a label, such as `cot+sc[temperature=0.3]`."""
        use, _, settings = text.removesuffix("]").partition("[")
        pairs = (setting.partition("=") for setting in settings.split(",") if setting)
        return {"use": use, **{name.strip(): value.strip() for name, _, value in pairs}}
