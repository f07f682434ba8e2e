"""What the shell offers at Tab."""

import re
from collections.abc import Callable
from typing import Any, Literal, get_args, get_origin

from typer import Context

from delvegraph.errors import DelvegraphError

_MOST = 50


def run_ids(ctx: Context, incomplete: str) -> list[tuple[str, str]]:
    """Only a question's words describe its run, because some shells evaluate the description."""
    from delvegraph import runner
    from delvegraph.settings import load_settings

    try:
        with runner.open_storage(load_settings(database=ctx.params.get("database"))) as storage:
            records = runner.list_runs(storage)
    except DelvegraphError:
        return []
    found = [record for record in records if record.run_id.isalnum() and record.run_id.startswith(incomplete)]
    return [
        (each.run_id, " ".join(re.findall(r"\w+", f"{each.status} {each.question[:60]}"))) for each in found[:_MOST]
    ]


def values_of(setting: str) -> Callable[[], list[str]]:
    """The values that a setting names, so that they are listed in one place."""

    def values() -> list[str]:
        from delvegraph.settings import MECHANISMS, OPTIONAL, Settings

        if setting == "disable":
            from delvegraph.checks import BANK, GUARDS

            return [*MECHANISMS, *GUARDS, *(check.name for check in BANK)]
        named = literals(Settings.model_fields[setting].annotation)
        special = {"enable": list(OPTIONAL), "model": ["none"], "role_models": [f"{role}=" for role in named]}
        return special.get(setting, named)

    return values


def literals(annotation: Any) -> list[str]:
    inner = get_args(annotation)
    return list(inner) if get_origin(annotation) is Literal else [value for each in inner for value in literals(each)]
