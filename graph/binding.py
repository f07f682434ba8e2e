"""Turning a role's function into a node: it gets the tools that it names, and its update is stored as plain JSON."""

from collections.abc import Callable
from inspect import Parameter, signature
from typing import Any

from langgraph.errors import GraphInterrupt
from pydantic_core import to_jsonable_python

from delvegraph.errors import Stop, StoreError
from delvegraph.state import FORMAT_VERSION, Scope, State, Stopped, Update

from .toolbox import Toolbox


def tools_of(role: Callable[..., Update]) -> list[str]:
    return [name for name, each in signature(role).parameters.items() if each.kind is Parameter.KEYWORD_ONLY]


def bind(role: Callable[..., Update], box: Toolbox) -> Callable[[Any], Update]:
    names = tools_of(role)

    def node(state: Any) -> Update:
        if isinstance(state, State) and state.format_version > FORMAT_VERSION:
            raise StoreError(
                f"This checkpoint has format version {state.format_version}. Upgrade delvegraph to resume it."
            )
        kit = box.kit(state)
        try:
            with kit.heeding_waits():
                update = role(state, **{name: getattr(kit, name) for name in names})
        except Stop as stop:
            update = {"stopped": Stopped.by(stop)}
        except GraphInterrupt:
            kit.model.timesheet.save()
            box.close(state.run_id)  # a pause holds no tools, and spends none of the time budget
            raise
        return plain(update)

    node.__name__, node.__doc__ = role.__name__, role.__doc__
    return node


def plain(update: Update | Scope) -> Update:
    """Checkpoints then name no class of ours, so any serializer and any later release can read them."""
    return dict(to_jsonable_python(update))
