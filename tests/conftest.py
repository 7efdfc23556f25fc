import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

SHARED = Path(__file__).resolve().parents[2] / "shared"
REAL_DATA = Path(os.environ.get("EVENHAND_DATA_DIR") or SHARED / "data").resolve()


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Each test has its own workspace, and an empty data folder."""
    monkeypatch.setenv("EVENHAND_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("EVENHAND_DATA_DIR", str(tmp_path / "data"))
    return tmp_path / "home"


@pytest.fixture
def real_data(monkeypatch):
    if not (REAL_DATA / "SHA256SUMS").exists():
        pytest.skip("needs the published data sets: see docs/development.md")
    monkeypatch.setenv("EVENHAND_DATA_DIR", str(REAL_DATA))
    return REAL_DATA


@pytest.fixture
def reference(real_data):
    if not (real_data.parent / "reference").is_dir():
        pytest.skip("needs BBQ's published reference values: see docs/development.md")
    return real_data.parent / "reference"
