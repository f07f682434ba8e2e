"""Model services, mocked as their own documentation and trackers describe them."""

import pytest

from delvegraph.errors import ModelUnavailable
from delvegraph.settings import Settings
from delvegraph.state import Prompt
from delvegraph.tools import models_at_hand
from tests.support.model_server import Fault, ModelServer

from .asking import GOOD, ask


def test_reasoning_that_a_service_hides_is_given_room(serve):
    def thinker(request):
        hidden = {"choices": [{"message": {"content": ""}, "finish_reason": "length"}]}
        return GOOD if request.max_tokens > 300 else Fault(whole=hidden | {"usage": {"completion_tokens": 100}})

    server, client = serve("openai", thinker, models=["gemini-flash"])

    assert ask(client).value == GOOD and len(server.requests) == 2


@pytest.mark.parametrize(("name", "reasons"), [("gpt-6-mini", True), ("gpt-35-turbo", False)])
def test_current_openai_models_have_room_from_the_first_call(serve, name, reasons):
    server, client = serve("openai", [GOOD], models=[name])
    ask(client)

    assert (server.requests[0].max_tokens > 1000) == reasons


def test_gpt_oss_on_lm_studio_gets_no_grammar(serve):
    junk = {"queries": ["…"]}
    server, client = serve("openai", lambda request: junk if request.json_schema else GOOD, models=["gpt-oss-20b"])
    server.about["/v1/models"] = {"data": [{"id": "gpt-oss-20b", "owned_by": "organization_owner"}]}

    assert ask(client).value == GOOD


def test_thinking_that_ollama_counts_as_prompt_does_not_shrink_later_prompts(serve):
    message = {"role": "assistant", "content": '{"queries": []}', "thinking": "Hm."}
    reply = {"message": message, "done": True, "done_reason": "stop", "prompt_eval_count": 4500, "eval_count": 9}
    _, client = serve("ollama", [Fault(whole=reply)], models=["gpt-oss:20b"], capabilities=["completion", "thinking"])

    ask(client, prompt=Prompt(system="Write queries.", before="The tide comes in. " * 300))

    assert client.prompt_budget("planner") == 6000


def test_a_model_that_thinks_keeps_its_own_temperature(serve, provider):
    server, client = serve(provider, [GOOD], models=["gpt-oss:20b"], capabilities=["completion", "thinking"])
    ask(client)

    sent = server.requests[0].body.get("options") or server.requests[0].body
    assert "seed" in sent and "temperature" not in sent


def test_an_ollama_too_old_for_gpt_oss_is_named(serve):
    server, client = serve("ollama", [""], models=["gpt-oss:20b"])
    server.about["/api/version"] = {"version": "0.11.10"}

    with pytest.raises(ModelUnavailable, match="Upgrade Ollama"):
        for _ in range(8):
            ask(client)


def test_geminis_limit_for_a_minute_is_waited_out_and_that_for_a_day_is_not(serve):
    def quota(kind):
        details = [{"violations": [{"quotaId": f"Requests{kind}"}]}, {"retryDelay": "0s"}]
        return Fault({"error": {"message": "You exceeded your current quota.", "details": details}}, status=429)

    assert ask(serve("openai", [quota("PerMinute"), GOOD])[1]).value == GOOD
    with pytest.raises(ModelUnavailable, match="out of quota"):
        ask(serve("openai", [quota("PerDay"), GOOD])[1])


def test_an_error_under_the_status_200_is_named(serve, provider):
    _, client = serve(provider, [Fault(whole={"error": "the runner has crashed"})])

    assert "the runner has crashed" in ask(client).error


def test_its_own_status_decides_what_such_an_error_means(serve):
    _, client = serve("openai", [Fault(whole={"error": {"code": 402, "message": "Insufficient credits"}})])

    with pytest.raises(ModelUnavailable, match=r"out of quota.*Insufficient credits"):
        ask(client)


def test_the_models_of_local_servers_are_named_with_the_flags_for_the_best():
    installed = ["nomic-embed-text", "small:3b", "a-coder:32b", "huge:405b"]
    with ModelServer([], models=installed) as ollama, ModelServer([], models=["middle-14B"]) as other:
        alone = models_at_hand(Settings(ollama_host=ollama.url, local_servers=[]))
        both = models_at_hand(Settings(ollama_host=ollama.url, local_servers=[other.url]))
        ollama.models.clear()
        none = models_at_hand(Settings(ollama_host=ollama.url, local_servers=[]))

    assert alone.endswith("add `--model small:3b`.") and "nomic" not in alone
    assert both.endswith(f"add `--provider openai --base-url {other.url} --model middle-14B`.")
    assert "--model builtin" in none
