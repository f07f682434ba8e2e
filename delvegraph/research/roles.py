"""What the roles share. A node's keyword arguments are its permissions: it is handed those tools and no others."""

from collections.abc import Callable, Iterable

from delvegraph.state import Document, Event, Source, Usage

Emit = Callable[[Event], None]
Read = Callable[[Iterable[str]], dict[str, Document]]
"""The stored documents with these ids. It reaches no network."""
Spent = Callable[[], Usage]
"""What the run has cost until now."""
Keep = Callable[[Document], str]
"""Stores a document with the run, and returns its id."""
Describe = Callable[[Iterable[str]], list[Source]]
"""The records of these stored sources, without their text."""
