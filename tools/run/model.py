"""The model as a role sees it. Every call is journalled first, so a resumed run never pays for one twice."""

import json
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from threading import Lock
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from delvegraph.errors import BadReply, ModelUnavailable
from delvegraph.settings import Role, Settings
from delvegraph.state import Call, Event, Prompt, digest

from ..model import ModelClient, count_tokens
from ..store import Archive
from .budget import Budget
from .timesheet import Timesheet

Reply = TypeVar("Reply", bound=BaseModel)


class Model:
    def __init__(
        self,
        client: ModelClient | None,
        settings: Settings,
        archive: Archive,
        budget: Budget,
        emit: Callable[[Event], None],
        recordings: str = "",
    ) -> None:
        """`recordings` names a scope of the store in which runs share their replies."""
        self._client = client
        self._settings = settings
        self._archive = archive
        self._budget = budget
        self._emit = emit
        self._recordings = recordings
        self._turns: defaultdict[str, Lock] = defaultdict(Lock)
        self.timesheet = Timesheet(archive, client)

    def __bool__(self) -> bool:
        return self._client is not None

    @property
    def name(self) -> str | None:
        return self._client.name("builder") if self._client else None

    def room(self, role: Role, max_tokens: int) -> int:
        """The tokens, by `count_tokens`, that a prompt may hold beside such a reply. Raises Stop with no server."""
        if self._client is None:
            return 0
        with self._noting_outages():
            self._client.probe()  # a resumed run has not asked yet
        return self._client.room(role, max_tokens)

    def write(self, role: Role, prompt: Prompt, max_tokens: int, *, task: str = "", share: float = 1) -> str:
        """Plain text without reasoning, never empty. Raises BadReply for the role to fall back on, or Stop."""
        return str(self._value(role, None, prompt, max_tokens, task, share)["text"])

    @property
    def client(self) -> ModelClient | None:
        """For the judge's exam, which is no part of a run."""
        return self._client

    def tick(self, role: Role, task: str, seconds: float) -> None:
        """While a call waits: raises Stop if the run must end, and shows that it goes on."""
        self._budget.check()
        self._emit(Event(kind="waiting", text=role, task=task, data={"seconds": round(seconds, 1)}))

    def fill(
        self, role: Role, schema: type[Reply], prompt: Prompt, max_tokens: int, *, task: str = "", share: float = 1
    ) -> Reply:
        """One filled schema. Raises BadReply for the role to fall back on, or Stop."""
        try:
            return schema.model_validate(self._value(role, schema, prompt, max_tokens, task, share))
        except ValidationError as error:
            raise BadReply(str(error)) from None

    def _value(
        self, role: Role, schema: type[BaseModel] | None, prompt: Prompt, max_tokens: int, task: str, share: float
    ) -> dict[str, Any]:
        if self._client is None:
            raise BadReply("no language model is in use")
        key = digest(role, json.dumps(schema.model_json_schema()) if schema else "text", prompt.model_dump_json())
        with self._turns[key]:  # two tasks may ask the same at once
            earlier = self._archive.load(Call, "call", key)
            call = earlier or self._archive.replayed_call(key)
            if call is None or self._worth_another_try(call, self._client.name(role)):
                ask = partial(self._ask, self._client, key, role, schema, prompt, max_tokens, task)
                call = self._paid(ask, self._most_tokens(self._client, role, prompt) + max_tokens, share)
                if earlier:  # its cost stays on the books
                    self._journal(digest(key, str(earlier.started)), earlier)
                self._journal(key, call)
                spending = {"spent": self._budget.spent, "limits": self._budget.limits}
                self._emit(Event(kind="usage", text=role, task=task, data={**spending, **self.timesheet.save()}))
        if call.value is None:
            raise BadReply(call.error or "no reply", call.reply)
        return call.value

    def _journal(self, key: str, call: Call) -> None:
        self._archive.store.put(self._archive.run_id, "call", key, call.model_dump(mode="json"))

    def _worth_another_try(self, call: Call, model: str) -> bool:
        """A failed call is made again only by another model, or after an outage that may have been its cause."""
        if call.value is not None:
            return False
        return call.model != model or call.started <= self._last_outage() or not self._settings.on("no_progress")

    def _last_outage(self) -> float:
        return float((self._archive.store.get(self._archive.run_id, "outage", "outage") or {"at": 0})["at"])

    def _note_outage(self) -> None:
        self._archive.store.put(self._archive.run_id, "outage", "outage", {"at": time.time()})

    def outage_of(self, role: Role) -> ModelUnavailable | None:
        """If the server has failed one of a role's calls: that as a stop, after which a resume makes the call again."""
        since = self._last_outage()
        for call in self._archive.calls():
            if call.role == role and call.server_failed and call.started > since:
                self._note_outage()
                return ModelUnavailable(
                    f"The model '{call.model}' gave no reply ({call.error}). Check its server's log."
                )
        return None

    @staticmethod
    def _most_tokens(client: ModelClient, role: Role, prompt: Prompt) -> int:
        examples = [text for example in prompt.examples for text in example]
        text = "\n".join([prompt.system, *examples, prompt.before, *prompt.items, prompt.after])
        return min(count_tokens(text), client.prompt_budget(role))

    def _paid(self, ask: Callable[[], Call], estimate: int, share: float) -> Call:
        """Tokens are set aside first: otherwise calls that wait for the server together would all pass the limit."""
        self._budget.take("tokens", estimate, share=share)
        try:
            self._budget.take("calls", share=share)
            with self._noting_outages():
                call = ask()
            self._budget.add("calls", call.cost.calls - 1)
            self._budget.add("tokens", call.cost.prompt_tokens + call.cost.completion_tokens)
        finally:
            self._budget.add("tokens", -estimate)
        return call

    @contextmanager
    def _noting_outages(self) -> Iterator[None]:
        try:
            yield
        except ModelUnavailable as error:
            self._budget.halt(error)
            self._note_outage()
            raise

    def _ask(
        self,
        client: ModelClient,
        key: str,
        role: Role,
        schema: type[BaseModel] | None,
        prompt: Prompt,
        max_tokens: int,
        task: str,
    ) -> Call:
        tick = partial(self.tick, role, task)
        store, shared_key = self._archive.store, digest(key, client.name(role), str(self._settings.context))
        started = time.time()
        recorded = store.get(self._recordings, "call", shared_key) if self._recordings else None
        call = Call(**recorded) if recorded else client.call(role, schema, prompt, max_tokens=max_tokens, tick=tick)
        call = call.model_copy(update={"task": task, "started": started})
        if self._recordings and not recorded:
            store.put(self._recordings, "call", shared_key, call.model_dump(mode="json"))
        return call
