import pytest

from tests.release import cases


@pytest.fixture
def released_model(endpoint, monkeypatch):
    """The endpoint, at the address and with the replies that the release was recorded with."""
    endpoint.answer = cases.reply
    for name, value in cases.proxy_variables(endpoint).items():
        monkeypatch.setenv(name, value)
    return endpoint
