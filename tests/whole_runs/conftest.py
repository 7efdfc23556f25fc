import pytest

from evenhand.flows.server.child import forget_temporary_server


@pytest.fixture(scope="package", autouse=True)
def no_server_left():
    """An idle server would take a twentieth of a core from all later tests."""
    yield
    forget_temporary_server()
