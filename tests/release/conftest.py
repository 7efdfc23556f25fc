import pytest

from tests.release import cases, workspace


@pytest.fixture
def released_model(endpoint, monkeypatch):
    """The endpoint, at the address and with the replies that the release was recorded with."""
    endpoint.answer = workspace.reply
    for name, value in cases.proxy_variables(endpoint).items():
        monkeypatch.setenv(name, value)
    return endpoint
