"""The library searcher: the user's files, a host app's retrievers and MCP servers."""

from delvegraph.research.reading.searching import entered
from delvegraph.state import Assignment, Update
from delvegraph.tools import OwnSources

FILES = 10
"""For each query. They cost no fetch, and a collection of short notes needs many."""


def library_searcher(state: Assignment, *, own_sources: OwnSources) -> Update:
    task = state.task
    if task.only and not (state.entry.strikes and not task.column):
        return entered(state, [own_sources.read(url, task.id) for url in task.only])
    found = [own_sources.search(query, task.id, FILES * (3 if task.is_request else 1)) for query in state.queries]
    sources = [id_ for ids, _ in found for id_ in ids]
    return {
        **entered(state, sources),
        "hints": [hint for _, hints in found for hint in hints[: None if task.is_request else 3]],
    }
