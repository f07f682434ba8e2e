"""Writing for a person: styled and wrapped on a terminal, plain lines in a pipe. What is written stays text."""

import json
import os
import re
import sys
from typing import TextIO
from urllib.parse import urlsplit
from urllib.request import url2pathname

from rich.console import Console
from rich.table import Table
from rich.text import Text

from delvegraph.errors import DelvegraphError
from delvegraph.text import clean

Part = str | tuple[str, str]
"""Some text, perhaps with its style."""


def flat(text: str) -> str:
    """Text that can neither steer a terminal nor pass for a line of ours."""
    return re.sub("[\n\t\u2028\u2029]+", " ", clean(text))


def short(text: str, most: int) -> str:
    text = " ".join(clean(text[: 4 * most]).split())
    return text if len(text) <= most else f"{text[: most - 1].rstrip()}…"


def counted(number: int, one: str, several: str = "") -> str:
    return f"{number:,} {one if number == 1 else several or f'{one}s'}"


def duration(seconds: float) -> str:
    if seconds < 99.5:
        return f"{seconds:.{int(seconds < 9.95)}f} s"
    return "{} min {} s".format(*divmod(round(seconds), 60))


def place(url: str) -> str:
    """An address as a person would write it: a file by its path, from the current folder if it is in there."""
    if not url.startswith("file:///"):
        return url
    return url2pathname(urlsplit(url).path).removeprefix(os.getcwd() + os.sep)  # noqa: PTH109


def styled(*parts: Part) -> Text:
    return Text.assemble(*(flat(part) if isinstance(part, str) else (flat(part[0]), part[1]) for part in parts))


def discard(stream: TextIO) -> None:
    """Send whatever else is written to a stream nowhere, once its reader has left."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


class Screen:
    """Standard output, or standard error. A reader that leaves stops no work."""

    def __init__(self, *, stderr: bool = False) -> None:
        self._stream = stream = sys.stderr if stderr else sys.stdout
        self.console = Console(file=stream, markup=False, highlight=False, emoji=False)
        self._unicode = self.console.encoding.startswith("utf")
        self.fancy = stream.isatty() and self._unicode and not self.console.is_dumb_terminal

    def line(self, *parts: Part) -> None:
        """Never broken, so that a path or a command can be copied."""
        if self.fancy:
            self.console.print(styled(*parts), soft_wrap=True)
        else:
            self.write(f"{styled(*parts).plain.rstrip()}\n")

    def item(self, label: Part, *parts: Part) -> None:
        """Prose, which on a terminal wraps beside its label."""
        if not self.fancy:
            return self.line(label, *parts)
        grid = Table.grid()
        grid.add_column(no_wrap=True)
        grid.add_column(overflow="fold", max_width=110)
        grid.add_row(styled(label), styled(*parts))
        return self.console.print(grid)

    def json(self, value: object) -> None:
        text = json.dumps(value, indent=2, ensure_ascii=False)
        self.write(f"{text if self._unicode and clean(text) == text else json.dumps(value, indent=2)}\n")

    def write(self, text: str) -> None:
        """Many lines at once, or a part of one."""
        try:
            self._stream.write(clean(text))
            self._stream.flush()
        except OSError as error:
            discard(self._stream)
            if self._stream is sys.stdout and not isinstance(error, BrokenPipeError):
                raise DelvegraphError(f"Cannot write the output: {error.strerror}. Send it elsewhere.") from None
