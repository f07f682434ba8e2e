import pytest

from .serving import served


@pytest.fixture
def app(world):
    with served(**world.settings()) as client:
        yield client
