import re
from itertools import takewhile

import pytest

from delvegraph.eval.doctor import diagnose
from delvegraph.settings import Settings
from delvegraph.tools import Entailment
from tests.support.judge import honest_judge
from tests.support.model_server import Fault, ModelServer
from tests.support.scorers import WordEntailer
from tests.support.web import MiniWeb


def healthy(request):
    if request.schema == "Verdicts":
        return honest_judge(request)
    if request.schema == "Sorted":
        return {"kind": "fruit", "names": ["apple"]}
    return {"word": re.search(r"harbour(?=\")|\d{4}", request.prompt)[0]}


class Credulous:
    def knows(self, language):
        return True

    def score(self, pairs, *, multilingual=False):
        return [Entailment(1, 0)] * len(pairs)


def examined(server, provider="openai", **settings):
    """Every layer before the verifier's weights are loaded, by name."""
    found = diagnose(Settings(**server.settings(provider) | {"search": []} | settings))
    return {one.layer: one for one in takewhile(lambda one: one.layer != "search", found)}


def test_a_sound_set_up_passes_every_layer(provider):
    with ModelServer(healthy) as server:
        layers = examined(server, provider)

    assert list(layers) == [
        "server", "model", "chat template and parser", "window", "thinking mode", "schema",
        "real-length prompt", "speed", "judge's exam"
    ]  # fmt: skip
    assert all(one.ok and one.detail and not one.remedy for one in layers.values())
    assert server.requests[-2].tokens > 4000
    assert layers["judge's exam"].detail.startswith("Passed: 12 of 12")


def test_a_failed_exam_is_shown_and_is_no_fault_of_the_set_up():
    with ModelServer(lambda one: {"verdicts": []} if one.schema == "Verdicts" else healthy(one)) as server:
        exam = examined(server)["judge's exam"]

    assert exam.ok and exam.detail.startswith("Not passed: 0 of 12 sentences right. The local models judge")


@pytest.mark.parametrize("passes", [True, False])
def test_the_second_judge_is_tested_only_where_the_model_cannot_judge(passes):
    small, second = WordEntailer(), WordEntailer()
    small.stronger, small.score = lambda: second, lambda pairs, **_: [Entailment(0.6, 0.1)] * len(pairs)
    reply = healthy if passes else lambda one: {"verdicts": []} if one.schema == "Verdicts" else healthy(one)
    with ModelServer(reply) as server:
        list(diagnose(Settings(**server.settings("openai"), searxng_url=server.url), entailer=small))

    assert bool(second.asked) != passes


def slow(request):
    return Fault(healthy(request), delay=0.3)


@pytest.mark.parametrize(
    ("layer", "remedy", "reply", "server", "settings"),
    [
        ("server", "DELVEGRAPH_API_KEY", healthy, {"key": "wanted"}, {}),
        ("model", "--model mock", healthy, {}, {"model": "absent"}),
        ("chat template and parser", "--jinja", healthy, {"template": "", "slots": 1}, {}),
        ("chat template and parser", "--jinja", [""], {}, {}),
        ("window", "-c 8192", healthy, {"window": 4096, "tells": True, "slots": 1}, {}),
        ("thinking mode", "--reasoning off", lambda one: Fault(healthy(one), reasoning="Hmm."), {}, {}),
        ("thinking mode", "thinking model", healthy, {}, {"thinking": "high"}),
        ("schema", "larger model", lambda one: "Fruit." if one.schema == "Sorted" else healthy(one), {}, {}),
        ("real-length prompt", "--context 2048", healthy, {"window": 2048, "cuts": True}, {}),
        (
            "real-length prompt",
            "whole prompts",
            [{"word": "harbour"}, {"kind": "fruit", "names": []}, {"word": "?"}],
            {},
            {},
        ),
        ("speed", "call_seconds", [Fault(delay=60)], {}, {"call_seconds": 0.3}),
        ("speed", "call_seconds", slow, {}, {"call_seconds": 10}),
    ],
)
def test_a_fault_is_blamed_on_its_own_layer(layer, remedy, reply, server, settings):
    with ModelServer(reply, **server) as running:
        layers = examined(running, **settings)

    assert [one.layer for one in layers.values() if not one.ok] == [layer]
    assert remedy in layers[layer].remedy


def test_search_and_the_verifier_are_tested_though_the_model_server_is_down():
    with ModelServer(healthy) as dead, ModelServer(healthy) as not_searxng:
        dead.stop()
        settings = Settings(**dead.settings(), searxng_url=not_searxng.url)
        found = list(diagnose(settings, entailer=Credulous()))

    assert [(one.layer, one.ok) for one in found] == [("server", False), ("search", False), ("verifier", False)]
    assert "ollama serve" in found[0].remedy
    assert found[2].detail == "It passes a false claim."
    assert all(one.remedy for one in found)


def test_a_search_that_works_does_not_hide_pages_that_cannot_be_fetched():
    with MiniWeb({"Science": "The history of science is long, and is told here at some length."}) as web:
        settings = Settings(model="none", **web.settings)
        before = {each.layer: each for each in diagnose(settings, entailer=WordEntailer())}
        web.fault("/page/*", status=403)
        after = {each.layer: each for each in diagnose(settings, entailer=WordEntailer())}

    assert (before["fetch"].ok, after["search"].ok, after["fetch"].ok) == (True, True, False)
    assert "HTTP 403" in after["fetch"].detail
