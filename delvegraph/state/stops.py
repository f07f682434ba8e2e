"""Why a run stopped early."""

from typing import Annotated, get_args

from pydantic import BeforeValidator

from delvegraph.errors import BudgetName, Stop, StopKind

from .base import Record


class Stopped(Record):
    kind: StopKind
    message: str

    @classmethod
    def by(cls, stop: Stop) -> "Stopped":
        return cls(kind=stop.kind, message=str(stop))


def kind_told_in(message: str) -> StopKind:
    """Release 0.1.0 stored only the message, in which a spent budget names its flag."""
    names: tuple[BudgetName, ...] = get_args(BudgetName)
    return next((name for name in names if f"--max-{name}" in message), "interrupted")


def _from_message(value: object) -> object:
    return ({"kind": kind_told_in(value), "message": value} if value else None) if isinstance(value, str) else value


MaybeStopped = Annotated[Stopped | None, BeforeValidator(_from_message)]
