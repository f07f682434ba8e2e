"""A run at the terminal: signals, progress, the review of the plan, and the closing lines."""

import os
import re
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from types import FrameType
from typing import Any, Self, TypeVar

from rich.live import Live
from typer import Exit

from delvegraph.settings import Settings
from delvegraph.state import Event, Result, RunRecord
from delvegraph.text import fold, headline
from delvegraph.tools import Brake

from .board import STOPPING, Board
from .closing import COLOURS, cost_of, print_files, print_report
from .review import chosen, reviewed
from .screen import Screen

T = TypeVar("T")

EXIT = {"complete": 0, "partial": 0, "no_evidence": 3, "stopped": 4}
_SIGNALS = (signal.SIGINT, signal.SIGTERM)


class Terminal:
    def __init__(self, quiet: bool, *, echo: bool = True) -> None:
        """Without `echo`, the question is on the screen already."""
        self.brake = Brake()
        self.terminated = False
        self._quiet, self._echo = quiet, echo
        self._screen = Screen(stderr=True)
        self._board = Board(self.brake)
        self._live: Live | None = None
        self._handlers: dict[signal.Signals, Any] = {}
        self._reviewing = False
        self._noted: set[str] = set()

    def __enter__(self) -> Self:
        if threading.current_thread() is threading.main_thread():
            self._handlers = {each: signal.signal(each, self._stop) for each in _SIGNALS}
        self._draw()
        return self

    def __exit__(self, *_: object) -> None:
        self._erase()
        for number, handler in self._handlers.items():
            signal.signal(number, handler)

    def _draw(self) -> None:
        if self._screen.fancy and not self._quiet:
            console = self._screen.console
            self._live = Live(self._board, console=console, transient=True, redirect_stdout=False, refresh_per_second=5)
            self._live.start(refresh=True)

    def _erase(self) -> None:
        if self._live:
            self._live.stop()  # draws once more, so a stop is shown however soon it takes effect
            self._live = None

    def _stop(self, number: int, _: FrameType | None) -> None:
        """The first signal ends the run with a report. A second kills it, which also loses nothing."""
        if self._reviewing:
            raise KeyboardInterrupt
        self.terminated = number == signal.SIGTERM
        self.brake.reason = "Stopped by SIGTERM." if self.terminated else "Interrupted by Ctrl-C."
        for each in _SIGNALS:
            signal.signal(each, signal.SIG_DFL)
        # Written below the stream, which may be in mid-write. The live view says it itself, but a kill would leave
        # its cursor hidden.
        with suppress(OSError):
            os.write(2, b"\x1b[?25h" if self._live else b"\n" * self._screen.fancy + f"{STOPPING}\n".encode())

    def limit(self, settings: Settings, *, counts: bool = True) -> None:
        """Show what is used against these budgets. A resume renews the counted ones, and its events tell to what."""
        names = ("minutes", "calls", "tokens", "searches", "fetches") if counts else ("minutes",)
        self._board.progress.limits |= {name: getattr(settings, f"max_{name}") for name in names}

    def show(self, event: Event) -> None:
        lines = self._board.take(event)
        if event.kind == "note":
            self._note(event.text)
        elif self._live and self._echo and event.kind == "started":
            self._screen.item("", (headline(event.text, 400), "bold"))
            self._screen.line((f"Run {event.data['run_id']}", "dim"))
        elif not self._live and not self._quiet:
            for line in lines:
                self._screen.line(line)

    def _note(self, text: str, *, routine: bool = False) -> None:
        """Every note but a routine one is a warning, which `--quiet` does not hide."""
        routine = routine or text.startswith("Library: ")
        if text not in self._noted and not (routine and self._quiet):
            self._screen.item("", (text, "dim" if routine else "yellow"))
        self._noted.add(text)

    def review(self, plan: list[str]) -> list[str] | None:
        return self._asking(reviewed, plan)

    @property
    def chooser(self) -> Callable[[list[str]], str | None] | None:
        """Only a person at a terminal is asked what a question means."""
        attended = sys.stdin and sys.stdin.isatty() and self._screen.fancy and not self._quiet
        return partial(self._asking, chosen) if attended else None

    def _asking(self, ask: Callable[[list[str], Screen], T | None], lines: list[str]) -> T | None:
        self._erase()
        try:
            self._reviewing = True
            reply = None if self.brake.reason else ask(lines, self._screen)
        except KeyboardInterrupt:
            reply = None
            self._screen.line()
        finally:
            self._reviewing = False
        if reply:
            self._draw()
        return reply

    def finish(self, result: Result, folder: Path, as_json: bool) -> None:
        self.conclude(result, folder, as_json=as_json)
        raise Exit(EXIT[result.status])

    def conclude(self, result: Result, folder: Path, *, as_json: bool, go_on: str = "") -> None:
        screen, out = self._screen, Screen()
        if not self._quiet:
            self._sum_up(result)
        if as_json:
            out.json(result.model_dump(mode="json"))
        else:
            print_report(result, out, whole=False)
            out.line()
        if not (as_json and self._quiet):
            print_files(folder, screen if as_json else out)
        if result.stopped:
            screen.line(
                (result.stopped, "yellow"), " Go on with: ", (go_on or f"delvegraph resume {result.run_id}", "bold")
            )

    def _sum_up(self, result: Result) -> None:
        screen = self._screen
        for note in result.notes:
            self._note(note, routine=note in result.routine)
        status = (f"{result.status.replace('_', ' ').capitalize()}: ", COLOURS.get(result.status, "yellow"))
        screen.item(status, (f"{cost_of(result.usage)}.", "dim"))
        screen.line()


def default_folder(question: str, run_id: str) -> Path:
    words = "-".join(re.findall(r"\w+", fold(headline(question)))[:6])[:48]
    return Path("reports") / f"{words}-{run_id[:6]}"


def folder_of(record: RunRecord) -> Path:
    """Where the run wrote before, unless that was on another machine."""
    known = record.out and Path(record.out).parent.parent.is_dir()
    return Path(record.out) if known else default_folder(record.question, record.run_id)
