"""Each kind of drift was seen in a 3B model's report, where the verifier passed it."""

import pytest

from delvegraph.checks import drifts
from tests.support.world import SURVEY, world_of
from tests.trust.kit import model, swapping, texts

SHED = "The Long Shed was the part of the mill that wove twill."
CLOSED = "It opened in 1880 and closed in 1902."
CASES = {
    "a decade for a year": (
        ["In 1880, wool made up 22% of sales."],
        "In the 1880s, wool was 22% of sales.",
        "Wool was 22% of sales in 1880.",
    ),
    "a guessed subject": ([SHED, CLOSED], "The mill ran from 1880 to 1902.", "The shed ran from 1880 to 1902."),
}


@pytest.mark.parametrize("kind", CASES)
def test_a_drift_is_caught_and_a_faithful_sentence_is_not(kind):
    quotes, drifted, faithful = CASES[kind]

    assert drifts(drifted, quotes) is True
    assert drifts(faithful, quotes) is False


def test_a_run_does_not_publish_a_drifted_sentence():
    with world_of(model(Section=swapping("By 1890", "By the 1890s"))) as world:
        result = world.run(SURVEY)

    assert not any("1890s" in text for text in texts(result))
    assert any("1890" in text for text in texts(result))
