"""The one door to a language model."""

import time
from collections.abc import Iterator
from threading import Lock, Semaphore
from typing import TYPE_CHECKING, get_args

from pydantic import BaseModel

from delvegraph.errors import BadReply, ModelUnavailable
from delvegraph.settings import DEFAULT_MODEL, Role, Settings
from delvegraph.state import Call, Prompt

from .address import endpoint
from .backend import Backend, ServerInfo, Traits
from .exchange import REASONING_TOKENS, Exchange, ServerFailed
from .hosted import Hosted
from .in_flight import Clock, Stopwatch, Tick
from .in_process import InProcess
from .learned import Model
from .ollama_api import Ollama
from .openai_api import OpenAICompatible
from .window import BASE_WINDOW, text_room

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

_SERVER_STREAK = 3
_REPLY_STREAK = 8
"""Failed calls in a row that stop a run. Bad replies get longer, since each role can do without the model."""


def _backend_for(settings: Settings) -> Backend:
    if settings.in_process():
        return InProcess(settings)
    return (Ollama if settings.provider == "ollama" else OpenAICompatible)(settings, endpoint(settings))


class ModelClient:
    """Asks a model for filled schemas and for text. Shared by threads; constructing it contacts nothing."""

    def __init__(self, settings: Settings, chat_model: "BaseChatModel | None" = None) -> None:
        self._settings = settings
        self._backend = _backend_for(settings) if chat_model is None else Hosted(settings, chat_model)
        self._lock = Lock()
        self._info: ServerInfo | None = None
        self._models: dict[str, Model] = {}
        self._slots = Semaphore()
        self._streak: list[BadReply] = []
        self.busy = Stopwatch()

    def name(self, role: Role) -> str:
        """The model that plays a role."""
        if isinstance(self._backend, Hosted | InProcess):
            return self._backend.name
        return self._settings.role_models.get(role) or self._settings.model or DEFAULT_MODEL

    def probe(self) -> ServerInfo:
        """The server, with what calls have since shown of its window. Asks only until it has an answer."""
        with self._lock:
            if self._info is None:
                info, traits = self._backend.probe(list(dict.fromkeys(map(self.name, get_args(Role)))))
                self._models = {name: Model(name, known) for name, known in traits.items()}
                for model in self._models.values():
                    model.learn(reasoning_tokens=REASONING_TOKENS[self._settings.thinking] * model.traits.thinking)
                slots = self._settings.parallel_calls or info.slots
                self._info, self._slots = info.model_copy(update={"slots": slots}), Semaphore(slots)
        window = min(model.traits.window for model in self._models.values())
        return self._info.model_copy(update={"window": window, "warnings": self._info.warnings + self.warnings()})

    def listed(self) -> list[str]:
        """The models that the server named to the probe, also to one that failed for want of ours."""
        return [self._backend.line(name) for name in self._backend.models]

    def warnings(self) -> list[str]:
        """Which settings did not take effect, by the probe and the calls so far. Contacts nothing."""
        return [warning for model in self._models.values() for warning in self._warnings(model)]

    def _warnings(self, model: Model) -> Iterator[str]:
        traits, settings = model.traits, self._settings
        if traits.window < (wanted := settings.context or BASE_WINDOW):
            yield (
                f"'{model.name}' has a window of {traits.window} tokens here, not the {wanted} asked for, "
                "so prompts are shortened to fit."
            )
        if settings.thinking != "off" and not traits.can_think:
            yield f"Thinking cannot be turned on for '{model.name}', so that setting has no effect."
        if settings.thinking == "off" and traits.reasoned and not traits.levels:
            yield f"'{model.name}' reasons although thinking is off, so its calls take longer."

    def traits(self, role: Role) -> Traits:
        """What the probe and the calls so far have shown of a role's model."""
        self.probe()
        return self._models[self.name(role)].traits

    def prompt_budget(self, role: Role) -> int:
        """The most tokens, by `count_tokens`, that a role's prompt may hold. Contacts nothing."""
        return self._known(role).budget()

    def room(self, role: Role, max_tokens: int) -> int:
        """The tokens of text, by `count_tokens`, that are sent whole beside such a reply. Contacts nothing."""
        return text_room(self._known(role).budget(max_tokens))

    def _known(self, role: Role) -> Model:
        return self._models.get(self.name(role)) or Model("", Traits(window=self._settings.context or BASE_WINDOW))

    def call(
        self, role: Role, schema: type[BaseModel] | None, prompt: Prompt, *, max_tokens: int, tick: Tick | None = None
    ) -> Call:
        """Ask for a schema, or with None for text. The result has `value`, or `error` once the retries are spent.

        Raises ModelUnavailable when going on is pointless. While it waits it calls `tick` with the seconds so far;
        whatever `tick` raises abandons the request and propagates.
        """
        self.probe()
        with self._lock:
            self._backend.chat()  # now, so that the import is not counted against the deadline
        model, clock, started = self._models[self.name(role)], Clock(tick), time.time()
        value, problem = None, None
        with clock.holding(self._slots), self.busy:
            exchange = Exchange(self._backend, model, schema, prompt, max_tokens, clock)
            try:
                value = exchange.run()
            except BadReply as bad:
                problem = bad
        call = Call(
            role=role,
            model=model.name,
            system=exchange.sent.system,
            prompt=exchange.sent.user,
            reply=exchange.said,
            value=value,
            error=self._backend.line(str(problem)) if problem else None,
            server_failed=isinstance(problem, ServerFailed),
            cost=exchange.cost,
            started=started,
        )
        self._count(call, problem)
        return call

    def _count(self, call: Call, problem: BadReply | None) -> None:
        with self._lock:
            streak = self._streak = [*self._streak, problem] if problem else []
        broken = sum(isinstance(one, ServerFailed) for one in streak) >= _SERVER_STREAK
        if broken or len(streak) >= _REPLY_STREAK:
            remedy = "Check its server's log" if broken else "Choose another with --model"
            remedy = self._backend.known_fault(call.model) or remedy
            raise ModelUnavailable(
                f"The model '{call.model}' at {self._backend.address} failed {len(streak)} calls in a row "
                f"({call.error}). {remedy}, or run `delvegraph doctor`."
            )
