"""Whole runs on the recorded replies of SmolLM3-3B, with the real ranker, verifier and reader."""

import json
import re

import pytest

from tests.support.model_server import ModelServer

from .recording import ANSWERS, RECORDED, key, researched


@pytest.mark.parametrize("question", ANSWERS)
def test_the_real_models_replies_lead_to_the_right_answer(question):
    replies, unrecorded = json.loads(RECORDED.read_text("utf-8"))[question], []

    def replay(request):
        if own := replies.get(key(request.system, request.prompt)):
            return own.pop(0) if own[1:] else own[0]
        unrecorded.append(request.prompt)
        return ""

    with ModelServer(replay) as server:
        result, _ = researched(question, **server.settings("openai"))

    assert unrecorded == []
    if ANSWERS[question] is None:
        assert (result.answer, len(result.gaps)) == (None, 1)
    else:
        assert re.search(ANSWERS[question], result.answer)
