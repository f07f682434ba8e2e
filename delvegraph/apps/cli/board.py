"""The live view of a run."""

import time
from collections.abc import Iterator
from threading import Lock

from rich.console import Console, ConsoleOptions, Group, RenderableType
from rich.constrain import Constrain
from rich.padding import Padding
from rich.progress_bar import ProgressBar
from rich.spinner import Spinner
from rich.table import Table
from rich.text import Text

from delvegraph.state import Event
from delvegraph.tools import Brake

from .draft import DraftView
from .progress import Progress
from .screen import Part, counted, duration, short, styled

STOPPING = "Stopping, to save what is done. Ctrl-C again quits at once; the work can be resumed either way."

_MARKS = {
    "has passages": ("✓", "green"),
    "nothing yet": ("·", "dim"),
    "nothing found": ("–", "yellow"),
    "waiting": ("·", "dim"),
}
_BUDGETS = {
    "calls": ("model call", "model calls"),
    "tokens": ("token", "tokens"),
    "searches": ("search", "searches"),
    "fetches": ("page", "pages"),
}
WIDEST = 110
_TASKS = 6
"""The most that are listed."""
_BELOW_TASKS = 8
"""The most lines that the rest of the view takes."""


def clock(seconds: float) -> str:
    return "{}:{:02}".format(*divmod(int(seconds), 60))


class Board:
    """Events come from one thread, and rich draws from another."""

    def __init__(self, brake: Brake) -> None:
        self.progress = Progress()
        self._brake = brake
        self._began = time.monotonic()
        self._spinner = Spinner("dots", style="cyan")
        self._draft = DraftView()
        self._lock = Lock()

    def take(self, event: Event) -> list[str]:
        with self._lock:
            return self.progress.take(event)

    def seconds(self) -> float:
        return time.monotonic() - self._began

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[RenderableType]:
        with self._lock:
            room, draft = max(console.height - _BELOW_TASKS, 2), self.progress.draft
            blocks = [*[self._tasks(min(room, _TASKS))] * (not draft), self._status()]
        if draft:  # it takes the place of the tasks
            yield Text()
            yield from self._draft.lines(draft, console, room)
        yield Constrain(Group(*(Padding(block, (1, 0, 0, 0)) for block in blocks if block.row_count)), WIDEST)

    def _tasks(self, room: int) -> Table:
        """Where they do not all fit, those still at work are shown."""
        numbered = list(enumerate(self.progress.rows.values(), 1))
        shown = sorted(sorted(numbered, key=lambda each: each[1].state in _MARKS)[:room], key=lambda each: each[0])
        grid = _grid()
        grid.add_column(width=13, no_wrap=True)
        for number, row in shown:
            mark, style = _MARKS.get(row.state, ("", "cyan"))
            question = styled((f"{number}. ", "dim"), short(row.question, WIDEST))
            grid.add_row(Text(mark, style) if mark else self._spinner, question, Text(row.state, style))
        if len(shown) < len(numbered):
            grid.add_row("", Text(f"and {len(numbered) - len(shown)} more", "dim"))
        return grid

    def _status(self) -> Table:
        progress, grid = self.progress, _grid()
        if self._brake.reason:
            now, _, again = STOPPING.partition(". ")
            grid.add_row(self._spinner, Text(now, "bold yellow"))
            grid.add_row("", Text(again, "yellow"))
        elif progress.count:
            grid.add_row(self._spinner, _bar(progress.stage, *progress.count))
            if progress.doing:
                grid.add_row("", Text(short(progress.doing, WIDEST), "dim"))
        else:
            wait = max(progress.waits.values(), default=0)
            slow = (f"  The model is still working: {wait:.0f} s", "yellow")
            detail = slow if wait >= 3 else (f"  {short(progress.doing, WIDEST)}", "dim")
            grid.add_row(self._spinner, styled((progress.stage, "bold"), detail))
        read, kept = counted(len(progress.sources), "source"), counted(len(progress.kept), "sentence")
        if progress.rows:
            grid.add_row("", Text(f"{read} read · {kept} passed · {len(progress.rejected)} failed", "dim"))
        grid.add_row("", styled(*self._budget()))
        return grid

    def _budget(self) -> Iterator[Part]:
        limits, seconds = self.progress.limits, self.seconds()
        minutes = limits.get("minutes")
        yield (f"{clock(seconds)} of {clock(60 * minutes)}" if minutes else clock(seconds)), "dim"
        for name, (one, several) in _BUDGETS.items():
            spent, limit = self.progress.spent.get(name, 0), limits.get(name)
            if limit:
                yield " · ", "dim"
                yield f"{spent:,} of {counted(limit, one, several)}", "yellow" if spent >= 0.75 * limit else "dim"
            elif spent:
                yield f" · {counted(spent, one, several)}", "dim"
        if inside := self.progress.seconds_in_model:
            yield f" · {duration(inside)} in the model", "dim"


def _grid() -> Table:
    grid = Table.grid(padding=(0, 2), expand=True)
    grid.add_column(width=1)
    grid.add_column(ratio=1, no_wrap=True, overflow="ellipsis")
    return grid


def _bar(stage: str, done: int, total: int, unit: str) -> Table:
    grid = Table.grid(padding=(0, 2))
    bar = ProgressBar(total or 1, done, width=30, complete_style="cyan", finished_style="cyan")
    grid.add_row(Text(stage, "bold"), bar, Text(f"{done:,} of {counted(total, unit)}", "dim"))
    return grid
