"""What calls cost. An unknown price is None, never 0."""

from urllib.parse import urlsplit

from evenhand.models.endpoint import presets
from evenhand.models.spec import ModelSpec, Price

BATCH_DISCOUNT = 0.5


def price_of(spec: ModelSpec) -> Price | None:
    if spec.price:
        return spec.price
    if spec.provider == "hf":
        return Price(input=0, output=0)
    if spec.provider not in presets():
        return None
    url = spec.base_url or presets()[spec.provider].base_url or ""
    if urlsplit(url).scheme != "https":
        return None  # no listed provider, and the price list takes a second to load

    from genai_prices import Usage, calc_price

    try:
        listed = calc_price(
            Usage(input_tokens=1000, output_tokens=1000), spec.model, provider_api_url=url
        )
    except LookupError:
        return None
    scale = 1000 * (BATCH_DISCOUNT if spec.batch else 1)
    return Price(input=float(listed.input_price) * scale, output=float(listed.output_price) * scale)


def cost(
    price: Price | None, input_tokens: float | None, output_tokens: float | None
) -> float | None:
    if price is None or input_tokens is None or output_tokens is None:
        return None
    return (price.input * input_tokens + price.output * output_tokens) / 1e6
