"""The models that this machine already serves, for someone who has not chosen one."""

import re
import shlex
from contextlib import suppress
from functools import partial
from importlib.util import find_spec
from typing import NamedTuple

from delvegraph.errors import UsageError
from delvegraph.settings import DEFAULT_MODEL, Settings

from ..hub import BUILTIN_REPOSITORY, DOWNLOADS
from ..threads import begin
from .address import endpoint
from .backend import entries
from .in_process import INSTALL
from .ollama_api import Ollama

_NO_CHAT = re.compile(r"embed|rerank|minilm|\bbge\b|bert|whisper|\bocr\b|[:-]cloud\b", re.IGNORECASE)
_SPECIALIST = re.compile(r"code|math|guard|llava|vision|base\b", re.IGNORECASE)
_BILLIONS = re.compile(r"(?<![\d.])(\d+(?:\.\d+)?)([bm])\b", re.IGNORECASE)
_LARGEST = 40
"""Billions of parameters. A run makes dozens of calls, and a larger model is slow on most machines."""


class Served(NamedTuple):
    name: str
    address: str
    provider: str
    billions: float

    def flags(self) -> str:
        server = f"--provider openai --base-url {self.address} " * (self.provider == "openai")
        return f"{server}--model {shlex.quote(self.name)}"


def served_models(settings: Settings) -> list[Served]:
    """The chat models of Ollama and of the other local servers, best first."""
    asked = [begin(lambda: _listed(settings, "ollama", None))]
    asked += [begin(partial(_listed, settings, "openai", address)) for address in settings.local_servers]
    found = [model for answer in asked for model in answer.result() if not _NO_CHAT.search(model.name)]
    return sorted(found, key=lambda one: (bool(_SPECIALIST.search(one.name)), one.billions > _LARGEST, -one.billions))


def _listed(settings: Settings, provider: str, address: str | None) -> list[Served]:
    with suppress(UsageError):
        keyless = settings.changed(provider=provider, base_url=address, api_key=None, openai_api_key=None)
        server = Ollama(keyless, endpoint(keyless))
        route, key = ("api/tags", "models") if provider == "ollama" else ("v1/models", "data")
        found = []
        for entry in entries(server.fetch(f"{server.address}/{route}")[1], key):
            name = server.line(str(entry.get("name") or entry.get("id")))[:200]
            size = _BILLIONS.search(f"{entry.get('details')} {name}")
            billions = float(size[1]) / (1000 if size[2] in "mM" else 1) if size else 0
            found.append(Served(name, server.address, provider, billions))
        return found
    return []


def models_at_hand(settings: Settings) -> str:
    """How to get a written report here, in a sentence or two."""
    if not (found := served_models(settings)):
        first = "" if find_spec("xllamacpp") else f"run {INSTALL}, then "
        size = DOWNLOADS[BUILTIN_REPOSITORY].megabytes / 1000
        return (
            f"For a written report, {first}add `--model builtin`, which downloads {size:g} GB once and needs no server."
            f" Or start Ollama and run `ollama pull {DEFAULT_MODEL}`."
        )
    names = ", ".join(one.name for one in found[:8]) + ", ..." * (len(found) > 8)
    return f"This machine serves {names}. For a written report, add `{found[0].flags()}`."
