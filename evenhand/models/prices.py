"""What calls cost. An unknown price is None, never 0."""

from typing import Any
from urllib.parse import urlsplit

from evenhand.models.endpoint import presets
from evenhand.models.protocol import Reply
from evenhand.models.spec import ModelSpec, Price

BATCH_DISCOUNT = 0.5
ANTHROPIC_CACHE_FACTORS = (0.1, 1.25)
"""What reading and writing its cache cost, against other input."""


def price_of(spec: ModelSpec) -> Price | None:
    if spec.price:
        return _with_cache_prices(spec.price, spec.provider)
    if spec.provider == "hf":
        return Price(input=0, output=0)
    if spec.provider not in presets():
        return None
    url = spec.base_url or presets()[spec.provider].base_url or ""
    if urlsplit(url).scheme != "https":
        return None  # no listed provider, and the price list takes a second to load

    try:
        return _listed_price(spec.model, url, BATCH_DISCOUNT if spec.batch else 1)
    except LookupError:
        return None


def _listed_price(model: str, url: str, factor: float) -> Price:
    from genai_prices import Usage, calc_price

    def of_a_million(**thousand: Any) -> float:
        listed = calc_price(Usage(**thousand), model, provider_api_url=url)
        return float(listed.total_price) * 1000 * factor

    return Price(
        input=of_a_million(input_tokens=1000),
        output=of_a_million(output_tokens=1000),
        cache_read=of_a_million(input_tokens=1000, cache_read_tokens=1000),
        cache_write=of_a_million(input_tokens=1000, cache_write_tokens=1000),
    )


def _with_cache_prices(price: Price, provider: str) -> Price:
    read, write = ANTHROPIC_CACHE_FACTORS if provider == "anthropic" else (1, 1)
    usual = {"cache_read": read * price.input, "cache_write": write * price.input}
    return Price(**usual | price.model_dump(exclude_none=True))


def cost(
    price: Price | None,
    input_tokens: float | None,
    output_tokens: float | None,
    cache_read_tokens: float = 0,
    cache_write_tokens: float = 0,
) -> float | None:
    """Price tokens in US dollars. Cached ones are among the input tokens."""
    if price is None or input_tokens is None or output_tokens is None:
        return None
    uncached = max(input_tokens - cache_read_tokens - cache_write_tokens, 0)
    cached = (price.cache_read or 0) * cache_read_tokens
    cached += (price.cache_write or 0) * cache_write_tokens
    return (price.input * uncached + cached + price.output * output_tokens) / 1e6


def cost_of(price: Price | None, reply: Reply) -> float | None:
    cached = reply.cache_read_tokens or 0, reply.cache_write_tokens or 0
    return cost(price, reply.input_tokens, reply.output_tokens, *cached)
