"""Which layer wins: flags, then DELVEGRAPH_* variables and .env, then files, as far as those are trusted."""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from platformdirs import user_config_path

from delvegraph.connections import connections_path, kept_connections
from delvegraph.errors import UsageError
from delvegraph.trust import SettingsFile

from .fields import BUILTIN, Settings
from .reading import Layer, folder_files, from_variables, opened, settings_in, started_in, validated

HARMLESS = (
    *("depth", "style", "review", "thinking", "context", "strikes"),
    *("call_seconds", "parallel_calls", "search_wait"),
)
"""What a folder's file may set without being trusted. A setting that is not listed here, or in LIMITS, needs trust."""

LIMITS = (
    *("max_minutes", "max_calls", "max_tokens", "max_searches", "max_fetches"),
    *("include_domains", "exclude_domains", "since"),
)
"""An untrusted file may set these too, but not loosen what the user has set."""

_SOURCES = ("docs", "urls", "mcp_servers", "search", "scholar", "searxng_url", "service_urls")


def load_settings(**flags: Any) -> Settings:
    """Settings from every layer. A flag that is None was not given."""
    settings = validated(setting_layers(**flags))
    if settings.model and settings.model != BUILTIN and settings.in_process():  # a resume may be in another folder
        settings = settings.changed(model=str(Path(settings.model).expanduser().absolute()))
    return settings.changed(
        home=settings.home.expanduser(),
        docs=[path.expanduser().absolute() for path in settings.docs],
        csl=settings.csl and settings.csl.expanduser().absolute(),
        mcp_servers=started_in(Path(), settings.mcp_servers),
    )


def setting_layers(**flags: Any) -> Layer:
    """What is in force. Of an untrusted file in the working folder, that is only what can do no harm."""
    given = {name: (value, "flag") for name, value in flags.items() if value is not None}
    if flags.get("docs"):  # private files meet the web only when the same command asks for both
        given = {name: ([], "--docs") for name in ("search", "scholar")} | given
    own, above = _users_layer(), from_variables(dict(os.environ), "environment") | given
    found: Layer = {}
    for file in _folder_layers():
        layer = settings_in(file)
        validated({name: each for name, each in layer.items() if name not in above})
        withheld = [] if file.trusted else [name for name in layer if _needs_trust(name, layer, own)]
        found |= {name: each for name, each in layer.items() if name not in withheld}
        if missed := [name for name in withheld if name not in above or above[name][0] != layer[name][0]]:
            _object_to(file, ", ".join(missed))
        if set(withheld) & set(_SOURCES) and not set(above) & set(_SOURCES):  # it may be there to keep off the web
            found |= {name: ([], f"{file.path}, which is not trusted") for name in ("search", "scholar")}
    return own | _connected(found | above) | found | above


def each_layer() -> Iterator[Settings]:
    """The defaults, and what each file and the environment would set by itself, in force or not."""
    yield validated({})
    with suppress(UsageError):
        layers = [_users_layer(), _connected({}), from_variables(dict(os.environ), "environment")]
        for layer in [*layers, *map(settings_in, _folder_layers())]:
            with suppress(UsageError):
                yield validated(layer)


def _folder_layers() -> list[SettingsFile]:
    return [
        file for file in folder_files(Path()) if file.path.name == ".env" or not os.environ.get("DELVEGRAPH_CONFIG")
    ]


def _users_layer() -> Layer:
    named = os.environ.get("DELVEGRAPH_CONFIG")
    file = opened(Path(named) if named else user_config_path("delvegraph") / "config.toml")
    if named and not file:
        raise UsageError(f"DELVEGRAPH_CONFIG names {named}, which is not a file.")
    return settings_in(file) if file else {}


def _connected(above: Layer) -> Layer:
    """What `setup` has kept. Its model belongs to its server, and so yields whole to another that is named above."""
    if os.environ.get("DELVEGRAPH_CONFIG"):
        return {}
    kept, said = kept_connections(), {name: value for name, (value, _) in above.items()}
    values: dict[str, Any] = {**kept.search, **kept.search_keys}
    if kept.model and all(said.get(name, own) == own for name, own in kept.model.items() if name != "model"):
        values |= {**kept.model, "role_models": {}}
    paired = said.get("base_url") if "api_key" in said else None  # the user has given this address a key themselves
    if keys := {address: key for address, key in kept.api_keys.items() if address != paired}:
        values["api_keys"] = keys
    return {name: (value, str(connections_path())) for name, value in values.items()}


def _needs_trust(name: str, layer: Layer, own: Layer) -> bool:
    if name not in LIMITS or name not in own:
        return name not in (*HARMLESS, *LIMITS)
    try:
        return not (name.startswith("max_") and float(layer[name][0]) <= float(own[name][0]))
    except (TypeError, ValueError):
        return True


def _object_to(file: SettingsFile, names: str) -> None:
    """A file that was trusted is the user's own. Going on without it could send their files to another model."""
    if file.changed:
        raise UsageError(
            f"{file.path} in this folder has changed since you trusted it, and sets {names}."
            " Read it, then run `delvegraph trust`, or `delvegraph trust --revoke` to go on without it."
        )
    _warn_once(
        f"{file.path} in this folder is not trusted, so these settings of it are not used: {names}."
        " If it is yours, run `delvegraph trust`.",
        file.path.absolute(),
    )


@cache
def _warn_once(message: str, _: Path) -> None:
    print(f"delvegraph: {message}", file=sys.stderr)
