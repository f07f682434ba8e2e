"""Approving or editing a plan, or choosing a question's meaning, at the terminal."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from delvegraph.errors import UsageError
from delvegraph.text import clean, terms

from .screen import Screen

_KEYS = {
    "Enter, y": "go on with this plan",
    "2 TEXT": "replace task 2",
    "+ TEXT": "add a task",
    "-2": "drop task 2",
    "e": "edit the plan in $EDITOR",
    "n": "leave the run paused",
}


def reviewed(plan: list[str], screen: Screen) -> list[str] | None:
    """The plan as approved, or None at a refusal or the end of the input."""
    tasks = plan
    _show(tasks, screen)
    for key, meaning in _KEYS.items():
        screen.line((f"  {key:<10}", "cyan"), (meaning, "dim"))
    while (reply := _ask(screen)) is not None and reply.lower() not in ("n", "no", "q", "quit"):
        if reply.lower() in ("", "y", "yes", "ok", "approve"):
            return tasks
        try:
            edited = _in_editor(tasks) if reply.lower() in ("e", "edit") else _changed(tasks, reply)
            if not edited or not all(terms(task) for task in edited if task not in tasks):
                raise UsageError("A plan needs a task, and each task a word to search for. Nothing was changed.")
        except UsageError as error:
            screen.line((str(error), "yellow"))
        else:
            _show(tasks := edited, screen)
    if tasks != plan:
        screen.line(("The edits were not approved, so they are not kept.", "yellow"))
    return None


def chosen(readings: list[str], screen: Screen) -> str | None:
    """The reading that is meant, or None at the end of the input."""
    screen.line()
    screen.line(("The sources know several things of that name:", "bold"))
    numbered = {str(number): each for number, each in enumerate(readings, start=1)}
    for number, reading in numbered.items():
        screen.item((f"{number:>3}. ", "dim"), reading)
    while (reply := _ask(screen, f"Which do you mean? [1-{len(readings)}, Enter for 1] ")) is not None:
        if (reply or "1") in numbered:
            return numbered[reply or "1"]
    return None


def _show(tasks: list[str], screen: Screen) -> None:
    screen.line()
    screen.line(("The plan, for your review:", "bold"))
    for number, task in enumerate(tasks, start=1):
        screen.item((f"{number:>3}. ", "dim"), task)
    screen.line()


def _ask(screen: Screen, prompt: str = "Go on with this plan? [Y/n/e] ") -> str | None:
    screen.write(prompt)
    try:
        typed = sys.stdin.readline() if sys.stdin else ""
    except OSError:  # as under nohup
        typed = ""
    if not typed or not sys.stdin.isatty():
        screen.line(typed.strip())
    return clean(typed).strip() if typed else None


def _changed(tasks: list[str], reply: str) -> list[str]:
    if reply.startswith("+"):
        return [*tasks, reply[1:].strip()]
    match = re.fullmatch(r"-\s*(\d{1,9})|(\d{1,9})[.:)]?\s+(.+)", reply)
    if not match:
        raise UsageError("Answer y, n or e; or `2 TEXT` to replace task 2, `+ TEXT` to add one, `-2` to drop it.")
    number = int(match[1] or match[2])
    if not 1 <= number <= len(tasks):
        raise UsageError(f"There is no task {number}. To add one, begin with +.")
    return [*tasks[: number - 1], *filter(None, [match[3]]), *tasks[number:]]


def _in_editor(tasks: list[str]) -> list[str]:
    """One task a line."""
    editor = (os.environ.get("VISUAL") or os.environ.get("EDITOR") or "").strip()
    if not editor:
        raise UsageError("EDITOR is not set. Here, `2 TEXT` replaces task 2, `+ TEXT` adds one and `-2` drops it.")
    shown = {" ".join(clean(task).split()): task for task in tasks}
    with TemporaryDirectory() as folder:
        path = Path(folder, "plan.txt")
        try:
            path.write_text("".join(f"{line}\n" for line in shown), "utf-8")
            subprocess.run([*shlex.split(editor, posix=os.name != "nt"), path], check=True)
            lines = path.read_text("utf-8-sig").splitlines()
        except (OSError, ValueError, subprocess.CalledProcessError) as error:
            raise UsageError(f"Editing with {editor} failed, so nothing was changed: {error}") from None
    return [shown.get(line, line) for each in lines if (line := clean(each).strip())]
