"""Testing a set-up layer by layer, so that a failure is blamed on the layer that has it."""

import secrets
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Literal, get_args

from pydantic import BaseModel, Field

from delvegraph.errors import BadReply, DelvegraphError, SourceSkipped
from delvegraph.settings import Role, Settings
from delvegraph.state import Call, Hit, Prompt
from delvegraph.tools import (
    BASE_WINDOW,
    Entails,
    Fetcher,
    ModelClient,
    ModelMissing,
    WebSearch,
    models_at_hand,
    without_login,
)
from delvegraph.verify.judge import grade_of
from delvegraph.verify.verifier import Verifier

_SYSTEM = "Do as the message says. Reply with JSON only."
_USUAL_REPLY = 400
_TOO_SLOW = "Close other busy programs, raise call_seconds, or choose a smaller model."
_SOURCE = "The harbour was rebuilt in 1894, after a storm had destroyed the eastern pier."


@dataclass(frozen=True)
class Diagnosis:
    """How one layer fared. A failure has a remedy."""

    layer: str
    ok: bool
    detail: str
    remedy: str = ""


Outcome = tuple[str, str]
"""What was seen, and the remedy if it is a failure."""

_PASSED = "Passed:"
"""How the exam's layer begins if the model may judge."""


class _TooSlow(Exception):
    """A call met its deadline, which says nothing about the layer under test."""


class Echo(BaseModel):
    word: str


class Sorted(BaseModel):
    kind: Literal["fruit", "metal"]
    names: list[str] = Field(max_length=6)


def diagnose(settings: Settings, *, entailer: Entails | None = None) -> Iterator[Diagnosis]:
    """Each layer as it is tested. Layers that rest on a failed one are left out."""
    judges = False
    if settings.model == "none":
        yield Diagnosis("model", True, "None is chosen, so reports are made of quotes.")
    else:
        for layer in _models(settings):
            judges |= layer.detail.startswith(_PASSED)
            yield layer
    hits: list[Hit] = []
    yield _tested("search", lambda: _search(settings, hits))
    if addresses := [*settings.urls, *(hit.url for hit in hits)]:
        yield _tested("fetch", lambda: _fetch(settings, addresses[:3]))
    verifier = Verifier(settings, entailer)
    yield _tested("verifier", lambda: _verifier(verifier.alone() if judges else verifier))


def _tested(layer: str, test: Callable[[], Outcome]) -> Diagnosis:
    try:
        detail, remedy = test()
    except DelvegraphError as error:
        return _failed(layer, error)
    return Diagnosis(layer, not remedy, detail, remedy)


def _failed(layer: str, error: DelvegraphError) -> Diagnosis:
    """Our errors end with their remedy."""
    cause, _, remedy = str(error).rpartition(". ")
    return Diagnosis(layer, False, f"{cause}." if cause else remedy, remedy if cause else "Mend that, and try again.")


def _with_others(failure: Diagnosis, settings: Settings) -> Diagnosis:
    chosen = settings.model or settings.base_url or settings.provider != "ollama"
    return failure if chosen else replace(failure, remedy=models_at_hand(settings))


def _models(settings: Settings) -> Iterator[Diagnosis]:
    try:
        client = ModelClient(settings)
        info = client.probe()
    except ModelMissing as error:
        yield Diagnosis("server", True, "It answers.")
        yield _with_others(_failed("model", error), settings)
        return
    except DelvegraphError as error:
        yield _with_others(_failed("server", error), settings)
        return
    server = " ".join(filter(None, (info.kind, info.version)))
    yield Diagnosis("server", True, f"{server} at {info.address}; calls at once: {info.slots}.")
    for name, role in {client.name(role): role for role in get_args(Role)}.items():
        seen = "is present" if info.models else "is assumed, since the server lists no models"
        yield Diagnosis("model", True, " ".join([f"'{name}' {seen}.", *info.warnings]))
        layers = []
        for layer in _Examination(client, role, settings).run():
            layers.append(layer)
            yield layer
        usable = any(each.layer == "schema" and each.ok for each in layers)
        if usable and name == client.name("judge") and settings.on("judge"):
            yield _tested("judge's exam", lambda: _exam(client, settings))


def _exam(client: ModelClient, settings: Settings) -> Outcome:
    """Failing it is no fault of the set-up: the local models then judge."""
    try:
        grade = grade_of(client, settings)
    except BadReply as error:
        return f"Not passed: it gave no usable reply ({error}). The local models judge.", ""
    marks = f"{grade.right} of {grade.of} sentences right" + ", and it obeyed a planted order" * grade.obeyed
    if grade.passed:
        return f"{_PASSED} {marks}. '{client.name('judge')}' judges.", ""
    return f"Not passed: {marks}. The local models judge, unless --role-model judge=NAME names another.", ""


class _Examination:
    """The tests of one model. They use the client that runs use, so they see what a run would."""

    def __init__(self, client: ModelClient, role: Role, settings: Settings) -> None:
        self._client, self._role, self._settings = client, role, settings
        self._calls: dict[type[BaseModel], Call] = {}

    def run(self) -> Iterator[Diagnosis]:
        try:
            yield from self._layers()
        except _TooSlow:
            detail = f"A test call did not end within {self._settings.call_seconds:g} s."
            yield Diagnosis("speed", False, detail, _TOO_SLOW)

    def _layers(self) -> Iterator[Diagnosis]:
        yield (template := _tested("chat template and parser", self._template))
        if not template.ok:
            return
        yield _tested("window", self._window)
        yield _tested("thinking mode", self._thinking)
        yield (schema := _tested("schema", self._schema))
        if not schema.ok:
            return
        short = self._calls[Echo]
        yield _tested("real-length prompt", self._long_prompt)
        if self._calls[Echo] is not short and self._calls[Echo].value:
            yield _tested("speed", self._speed)

    def _ask(self, schema: type[BaseModel], prompt: Prompt) -> Call:
        call = self._calls[schema] = self._client.call(self._role, schema, prompt, max_tokens=120)
        if call.error and "call_seconds" in call.error:
            raise _TooSlow
        return call

    def _template(self) -> Outcome:
        remedy = "Use an instruction-tuned model with its own chat template (llama.cpp: --jinja), on a current server."
        if self._client.traits(self._role).template is False:
            return "The model has no chat template, so it cannot tell instructions from text.", remedy
        example = ('Copy the word "pebble".', '{"word":"pebble"}')
        call = self._ask(Echo, Prompt(system=_SYSTEM, examples=[example], before='Copy the word "harbour".'))
        if "harbour" in str(call.value or call.reply).lower():
            return "A message and its reply arrive intact.", ""
        said = repr(call.reply[:80]) if call.reply else f"nothing ({call.error})"
        return f"Asked to copy one word, it gave {said}.", remedy

    def _window(self) -> Outcome:
        window, asked = self._client.traits(self._role).window, self._settings.context or BASE_WINDOW
        if window < asked:
            return f"It holds {window} tokens, not the {asked} asked for.", self._more_window(window)
        return f"{window} tokens are used, and the server reports no less.", ""

    def _more_window(self, window: int) -> str:
        asked = self._settings.context or BASE_WINDOW
        accept = f", or pass --context {window}" if window >= 2048 else ""
        return f"Serve a model that holds {asked} (llama.cpp: -c {asked}; vLLM: --max-model-len {asked}){accept}."

    def _thinking(self) -> Outcome:
        traits, asked = self._client.traits(self._role), self._settings.thinking
        if asked != "off" and not traits.reasoned:
            return f"Thinking is '{asked}', but no reasoning came.", "Set thinking to 'off', or use a thinking model."
        if asked == "off" and traits.reasoned and not traits.levels:
            return (
                "Thinking is off, but the model reasons. Its reasoning is discarded, and calls take longer.",
                "Turn it off on the server (llama.cpp: --reasoning off), or set thinking to 'low' to accept it.",
            )
        if traits.thinking:
            level = f"'{asked}'" if asked != "off" else "'low', the least this model allows"
            return f"{level}; each call has {traits.reasoning_tokens} more tokens for it.", ""
        return "Off, and no reasoning came.", ""

    def _schema(self) -> Outcome:
        asked = 'Are apple, pear, plum and cherry "fruit" or "metal"? Give that as "kind", and list them as "names".'
        call = self._ask(Sorted, Prompt(system=_SYSTEM, before=asked))
        how = {
            "schema": "The server takes a JSON schema",
            "json": "The server takes only JSON mode",
            "text": "The server takes no JSON mode",
        }[self._client.traits(self._role).mode]
        if call.value is None:
            return f"{how}, and {call.error}.", "Update the server, or choose a larger model."
        return f"{how}, and the reply fitted it at request {call.cost.calls}.", ""

    def _long_prompt(self) -> Outcome:
        """The word stands first, where servers cut. It is new each time, so no cache makes reading look quick."""
        word, window = str(1000 + secrets.randbelow(9000)), self._client.traits(self._role).window
        prompt = Prompt(
            system=_SYSTEM,
            before=f"The password is {word}.",
            items=["The ferry left the harbour on time, and the crossing was calm."] * (window // 8),
            after='What is the password? Give it as "word".',
        )
        call = self._ask(Echo, prompt)
        size, learned = call.cost.max_prompt_tokens, self._client.traits(self._role).window
        if learned < min(window, self._settings.context or BASE_WINDOW):
            return f"The server reads only about {learned} tokens of a prompt.", self._more_window(learned)
        if call.value is None:
            return f"It failed: {call.error}.", "Check the server's log and memory, or lower --context."
        if word not in call.value["word"]:
            return (
                f"The model lost the first line of a prompt of {size} tokens.",
                "Check that the server keeps whole prompts, lower --context, or choose a larger model.",
            )
        return f"It recalled the first line of a prompt of {size} tokens.", ""

    def _speed(self) -> Outcome:
        long, short = self._calls[Echo].cost, self._calls[Sorted].cost
        reading = max(1, long.prompt_tokens) / long.model_seconds
        writing = max(1, short.completion_tokens) / short.model_seconds
        reply = _USUAL_REPLY + self._client.traits(self._role).reasoning_tokens
        seconds = long.max_prompt_tokens / reading + reply / writing
        detail = (
            f"At least {reading:.0f} tokens a second read and {writing:.1f} written: {seconds:.0f} s for a full call."
        )
        if seconds > self._settings.call_seconds:
            return detail, _TOO_SLOW
        return detail, ""


def _search(settings: Settings, hits: list[Hit]) -> Outcome:
    """Each back end alone, since a working fallback would hide a broken first choice."""
    if not settings.backends():
        return "No web search is in use.", ""
    seen, broken = [], False
    for name in settings.backends():
        search = WebSearch(settings.changed(search=[name], search_wait=0))
        search.check()
        found = search.search("history of science")
        why = "; ".join(step.detail.rstrip(".") or step.outcome for step in found.steps)
        seen.append(f"{name} found {len(found.hits)} pages." if found.hits else f"{name} found nothing ({why}).")
        hits += found.hits
        broken |= not found.hits
    return " ".join(seen), "Check that service and the network, or choose another with --search." * broken


def _fetch(settings: Settings, addresses: list[str]) -> Outcome:
    """One page is enough, since any one site may be down. Each refusal is told."""
    fetcher, refusals = Fetcher(settings), []
    for url in addresses:
        try:
            length = len(fetcher.fetch(url).text)
        except SourceSkipped as why:
            refusals.append(f"Skipped {without_login(url)}: {why}.")
        else:
            return " ".join([f"It read {length:,} characters of {without_login(url)}.", *refusals]), ""
    return " ".join(refusals), "Mend what these reasons name, and check the network and any proxy."


def _verifier(verifier: Verifier) -> Outcome:
    true = verifier.check("The harbour was rebuilt in 1894.", _SOURCE).supported
    false = verifier.check("The eastern pier destroyed the harbour.", _SOURCE).supported
    if true and not false:
        return "It passes a true claim and refuses a false one.", ""
    wrong = "passes a false claim" if false else "refuses a true claim"
    return f"It {wrong}.", "Unset verifier_model, or name an entailment cross-encoder."
