"""A run's limits on time, model calls, tokens, searches and fetches, and the brake that stops it."""

import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import wait
from dataclasses import dataclass
from threading import Lock
from typing import Literal, TypeVar

from delvegraph.errors import BudgetSpent, Stop
from delvegraph.settings import Settings
from delvegraph.state import Usage

from ..threads import begin

RESEARCH_SHARE = 0.75
"""Of the model's budgets and of the time. The rest is held back for writing."""

Resource = Literal["calls", "tokens", "searches", "fetches"]

T = TypeVar("T")


@dataclass
class Brake:
    """Once it has a reason, every call, search and fetch of the run refuses to start, and those in flight are cut."""

    reason: str = ""


class Budget:
    def __init__(self, settings: Settings, spent: Usage, brake: Brake) -> None:
        self._brake = brake
        self._halted: Stop | None = None
        self._minutes = settings.max_minutes
        self._began = time.monotonic()
        self._lock = Lock()
        self._by_task: Counter[tuple[Resource, str]] = Counter()
        self.limits: dict[Resource, int | None] = {
            "calls": settings.max_calls,
            "tokens": settings.max_tokens,
            "searches": settings.max_searches,
            "fetches": settings.max_fetches,
        }
        self.spent: dict[Resource, int] = {
            "calls": spent.calls,
            "tokens": spent.prompt_tokens + spent.completion_tokens,
            "searches": spent.searches,
            "fetches": spent.fetches,
        }

    def halt(self, stop: Stop) -> None:
        """Stop this run alone. The brake is the caller's, and other runs may share it."""
        self._halted = self._halted or stop

    def check_brake(self) -> None:
        if self._brake.reason:
            raise Stop(self._brake.reason)

    def check(self, share: float = 1) -> None:
        """Raise Stop if the run is halted, the brake is on or the given share of the time is up."""
        self.check_brake()
        if self._halted:
            raise self._halted
        if self._minutes and time.monotonic() - self._began > self._minutes * 60 * share:
            raise BudgetSpent(f"The time budget of {self._minutes:g} minutes is spent (--max-minutes).", "minutes")

    def take(self, resource: Resource, amount: int = 1, *, share: float = 1) -> None:
        """Spend, or raise Stop if that would pass the given share of the limit."""
        self.check(share)
        limit = self.limits[resource]
        with self._lock:
            if limit is not None and self.spent[resource] + amount > limit * share:
                raise BudgetSpent(f"The budget of {limit} {resource} is spent (--max-{resource}).", resource)
            self.spent[resource] += amount

    def take_for(self, resource: Resource, task: str, peers: int) -> bool:
        """Spend one for a task. False when the task has had its share, and what is left belongs to the others."""
        self.check(RESEARCH_SHARE)
        limit = self.limits[resource]
        with self._lock:
            if limit and peers > 1 and self._by_task[resource, task] >= max(1, limit // peers):
                return False
            self._by_task[resource, task] += 1
        self.take(resource)
        return True

    def can_spare(self, resource: Resource, task: str, peers: int) -> bool:
        """Whether an extra fits in the budget and the task's share, so that it cannot stop the run."""
        limit = self.limits[resource]
        with self._lock:
            return limit is None or (self.spent[resource] < limit and self._by_task[resource, task] < limit // peers)

    def rationed(self, resource: Resource) -> str:
        """Why `take_for` said no."""
        return f"A task's share of the budget of {self.limits[resource]} {resource} is spent (--max-{resource})."

    def add(self, resource: Resource, amount: int) -> None:
        with self._lock:
            self.spent[resource] += amount

    def watch(self, work: Callable[[], T]) -> T:
        """A search or fetch that a stop need not wait for. One that is cut is left to a daemon thread."""
        outcome = begin(work)
        while not wait([outcome], 0.2).done:
            self.check(RESEARCH_SHARE)
        return outcome.result()
