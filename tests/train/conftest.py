import pytest

from delvegraph.apps.train import Reward, shipped_scenarios
from delvegraph.settings import Settings
from tests.support.scorers import WordEntailer


@pytest.fixture(scope="session")
def reward():
    return Reward(Settings(), WordEntailer())


@pytest.fixture(scope="session")
def shipped(reward):
    return shipped_scenarios(reward)
