"""A batch: rows, the settings that they share, and the run that answers each."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from hashlib import file_digest
from pathlib import Path

from delvegraph.settings import LOCAL, Settings
from delvegraph.state import digest
from delvegraph.tools import find_files, without_keys

from .questions import Row

SERVER = ("provider", "base_url", "parallel_calls", "call_seconds")
"""How the model is reached. These can differ between workers, and between two goes at one batch."""

_NOT_IDENTIFYING = {
    *LOCAL,
    *SERVER,
    *("max_minutes", "max_calls", "max_tokens", "max_searches", "max_fetches", "cache_hours", "contact"),
}
_LARGEST_READ = 20_000_000
"""Bytes. A larger file is known by its size and dates."""


@dataclass(frozen=True)
class Batch:
    """The same question, settings, files and label give the same run, which is how finished ones are skipped."""

    rows: Sequence[Row]
    settings: Settings
    label: str = ""
    own: Sequence[Path] = ()
    """Its file of questions and its summary. They change as it goes on, and may lie among the documents."""

    def run_id(self, question: str) -> str:
        return digest(" ".join(question.split()), self._identity)

    @cached_property
    def runs(self) -> dict[str, str]:
        """The questions by their runs' ids. One that stands in several rows is researched once."""
        return {self.run_id(row.question): row.question for row in self.rows if not row.problem}

    @cached_property
    def _identity(self) -> str:
        # Without defaults, so that a setting added by a later release changes no id.
        chosen = self.settings.model_dump(mode="json", exclude=_NOT_IDENTIFYING, exclude_defaults=True)
        chosen = without_keys(chosen)
        for name, server in self.settings.mcp_servers.items():
            if server.command:  # it only enters a digest
                chosen["mcp_servers"][name]["command"] = server.command
                chosen["mcp_servers"][name].pop("folder", None)
        files = [digest(*self._contents())] if self.settings.docs else []
        return json.dumps([chosen, self.label, *files], sort_keys=True)

    def _contents(self) -> Iterator[str]:
        """By content, so that a file which was only touched or copied back costs no research."""
        own = {path.resolve() for path in self.own}
        for file in find_files(self.settings.docs, self.settings.home):
            if file.path not in own:
                content = file.stamp
                if 0 < file.size <= _LARGEST_READ:
                    with suppress(OSError), file.path.open("rb") as opened:
                        content = file_digest(opened, "sha256").hexdigest()
                yield f"{file.url} {content * bool(file.size)}"
