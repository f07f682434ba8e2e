"""Running an earlier report's SQL again, on its files as they are now."""

from collections.abc import Mapping

from delvegraph.state import QUERY_MARK, Document, Source
from delvegraph.tools import QueryFailed, Tables, file_of


def file_behind(source: Source) -> str:
    """For the result of a query, the address of the first file or page that it read."""
    return source.url.partition(QUERY_MARK)[0] if source.is_query else ""


def run_again(query: Document, then: Mapping[str, Document], now: Mapping[str, Document]) -> Document:
    """`then` and `now` are keyed by the earlier ids. Raises QueryFailed."""
    url = file_behind(query.source)
    named = [id_ for id_, each in then.items() if each.tables and not file_behind(each.source)]
    read = [id_ for id_ in named if then[id_].source.url == url or file_of(then[id_]) in query.source.title]
    if read and all(id_ in now and now[id_].tables == then[id_].tables for id_ in read):
        return query
    files = {now[id_].source.url: now[id_] for id_ in read if id_ in now}
    with Tables(sorted(files.values(), key=lambda each: each.source.url != url)) as tables:
        result = tables.query(query.text[: query.parts[0].end])
    if file_behind(result.source) != url:
        raise QueryFailed("Its table's name now means another file.")
    return result
