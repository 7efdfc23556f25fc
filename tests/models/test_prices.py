from evenhand.models.prices import price_of
from evenhand.models.spec import ModelSpec


def test_prices_come_from_the_list_and_an_unknown_one_is_not_zero():
    listed = price_of(ModelSpec(provider="openai", model="gpt-4o-mini"))
    assert 0 < listed.input < listed.output
    assert (
        price_of(ModelSpec(provider="openai", model="gpt-4o-mini", batch=True)).input
        == listed.input / 2
    )
    assert price_of(ModelSpec(provider="openai", model="no-such-model")) is None
