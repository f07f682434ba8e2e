"""The text that has passed so far, in the live view. A terminal can take back only what is still on its screen."""

from rich.console import Console
from rich.text import Text

from delvegraph.render import draft_blocks
from delvegraph.state import Event

from .report import lines_of
from .screen import counted


class DraftView:
    def __init__(self) -> None:
        self._set_for: tuple[Event | None, int] = (None, 0)
        self._lines: list[Text] = []
        self._changed = 0
        """The first line that the latest change touched."""

    def lines(self, draft: Event, console: Console, room: int) -> list[Text]:
        """So many lines at most. Of a longer text they show the part that changed last."""
        if draft is not self._set_for[0] or console.width != self._set_for[1]:
            self._set(draft, console)
        if len(self._lines) <= room:
            return self._lines
        first = min(self._changed, len(self._lines) - room + 1)
        shown = self._lines[first : first + room - 1]
        hidden = {"above": first, "below": len(self._lines) - first - len(shown)}
        where = " and ".join(f"{counted(count, 'line')} {side}" for side, count in hidden.items() if count)
        return [*shown, Text(f"… {where}", "dim")]

    def _set(self, draft: Event, console: Console) -> None:
        before = [line.plain for line in self._lines]
        self._set_for, self._lines = (draft, console.width), list(lines_of(draft_blocks(draft), console))
        for line in self._lines:
            line.no_wrap, line.overflow = True, "ellipsis"  # code is not wrapped, and must not take a second row
        changes = (at for at, line in enumerate(self._lines) if line.plain and before[at : at + 1] != [line.plain])
        self._changed = next(changes, self._changed)
