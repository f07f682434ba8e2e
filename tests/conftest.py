import os

import pytest
from hypothesis import settings

from delvegraph.settings import ECOSYSTEM
from tests.support.world import world_of

# Several workers share the cores, where torch's threads would wait for each other in a busy loop.
os.environ.setdefault("OMP_NUM_THREADS", "1")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    """No test sees the user's runs, settings, keys or proxies."""
    for name in list(os.environ):
        if name.startswith("DELVEGRAPH_") or name.lower() in ECOSYSTEM or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("DELVEGRAPH_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setenv("DELVEGRAPH_LOCAL_SERVERS", "[]")
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def world():
    with world_of() as made:
        yield made
