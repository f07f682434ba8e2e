"""With no language model, and the real scorers."""

import pytest

from delvegraph import research
from delvegraph.settings import EXAMPLE_LIBRARY
from tests.support.model_server import ModelServer
from tests.support.world import LOOKUP, UNANSWERABLE
from tests.trust.kit import FOUNDED


@pytest.mark.parametrize(("question", "answer"), [(LOOKUP, FOUNDED), (UNANSWERABLE, None)])
def test_where_the_reader_is_sure_the_sources_sentence_is_the_answer(question, answer):
    with ModelServer([], models=["small:3b"]) as ollama:
        result = research(question, docs=[EXAMPLE_LIBRARY], ollama_host=ollama.url)

    assert result.answer == answer and {claim.support for claim in result.claims} == {"quoted"}
    assert result.model is None and "--model small:3b" in result.notes[1]
