"""Reading one layer of settings, from a TOML file, a .env file or variables."""

import tomllib
from io import StringIO
from pathlib import Path
from typing import Any

from dotenv import dotenv_values

from delvegraph.errors import UsageError
from delvegraph.trust import SettingsFile

from .fields import ECOSYSTEM, McpServer, Settings

Layer = dict[str, tuple[Any, str]]
"""Each setting that was given: its raw value, and where it came from."""


def folder_files(folder: Path) -> list[SettingsFile]:
    """The weaker first."""
    return [file for name in ("delvegraph.toml", ".env") if (file := opened(folder / name))]


def settings_in(file: SettingsFile) -> Layer:
    try:
        text = file.content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise UsageError(f"The settings file {file.path} is not UTF-8. Save it as UTF-8.") from None
    return _from_dotenv(text) if file.path.name == ".env" else _from_toml(text, file.path)


def validated(layer: Layer) -> Settings:
    settings = Settings.model_construct().changed()
    for name, (value, origin) in layer.items():
        try:
            settings = settings.changed(**{name: value})
        except UsageError as error:
            raise UsageError(f"{error}{'' if origin == 'flag' else f' It comes from {origin}.'}") from None
    return settings


def opened(path: Path) -> SettingsFile | None:
    try:
        return SettingsFile(path, path.read_bytes()) if path.is_file() else None
    except OSError as error:
        raise UsageError(f"The settings file {path} cannot be read: {error.strerror}.") from None


def from_variables(variables: dict[str, Any], origin: str) -> Layer:
    return {
        name: (value, f"{variable} ({origin})")
        for name in Settings.model_fields
        for variable in [name.upper()] * (name in ECOSYSTEM) + [f"DELVEGRAPH_{name.upper()}"]
        if (value := variables.get(variable))
    }


def _from_dotenv(text: str) -> Layer:
    """It never enters the environment, where it would steer proxies, libraries and the programs that we start."""
    variables = dotenv_values(stream=StringIO(text, newline=None))
    known = {f"DELVEGRAPH_{name.upper()}" for name in [*Settings.model_fields, "config"]}
    if unknown := [name for name in variables if name.startswith("DELVEGRAPH_") and name not in known]:
        raise UsageError(f"The file .env sets {unknown[0]}, and there is no such setting. docs/settings.md lists them.")
    return from_variables(variables, ".env")


def _from_toml(text: str, path: Path) -> Layer:
    try:
        table = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"The settings file {path} cannot be read as TOML: {error}.") from None
    layer = {name.replace("-", "_"): (value, str(path)) for name, value in table.items()}
    if servers := layer.get("mcp_servers"):
        layer["mcp_servers"] = (started_in(path.parent, validated({"mcp_servers": servers}).mcp_servers), str(path))
    return layer


def started_in(folder: Path, servers: dict[str, McpServer]) -> dict[str, McpServer]:
    def placed(server: McpServer) -> McpServer:
        return server.model_copy(update={"folder": (folder / (server.folder or Path()).expanduser()).absolute()})

    return {name: placed(server) if server.command else server for name, server in servers.items()}
