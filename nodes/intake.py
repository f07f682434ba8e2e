"""The start of a run: check what was asked, open its sources, and reset the state."""

from datetime import UTC, datetime

from delvegraph.errors import Stop
from delvegraph.render import labels_for
from delvegraph.research.markdown import markdown_of
from delvegraph.research.plan import LONG
from delvegraph.research.report import with_headings
from delvegraph.research.roles import Emit
from delvegraph.settings import Settings
from delvegraph.state import PIPELINE, Event, Hit, Result, State, Stopped, Update
from delvegraph.text import language_of, terms
from delvegraph.text.message import addresses_in, is_question, named_files, parts_of
from delvegraph.tools import Archive, OwnSources, Web, columns_of, outdated_copy, recall, text_document

TURNS = 4
"""How far back a follow-up's "it" or "she" may point."""
WHOLE = 6000
"""Tokens. A library of this size is not only searched: all of it is offered to the writer."""
LISTED = 25
"""So many files are named to the planner, and so many sheets described."""
COMPARED = 5000
"""They are chosen among the first so many."""
_SHEETS = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods")


def intake(
    state: State, *, settings: Settings, archive: Archive, web: Web, own_sources: OwnSources, emit: Emit
) -> Update:
    """`state` is fresh: it holds only the run's id, question, options and notes."""
    record = archive.record()
    started = record.started if record and record.started else datetime.now(UTC).isoformat(timespec="seconds")
    record = archive.note(question=state.asked, status="running", started=started, settings=settings.stored())
    emit(Event(kind="started", text=state.asked, data={"run_id": state.run_id}))
    if not archive.tidy_cache(settings.cache_hours):
        emit(Event(kind="note", text="The cache of searches and pages was damaged, and has been emptied."))
    parts = parts_of(state.asked)
    language = language_of(parts.asking or next(filter(is_question, parts.ends), state.asked))
    first = Archive(archive.store, record.replays).record() if record.replays else None
    update: Update = {**dict(state), "pipeline": PIPELINE, "outcomes": None, "language": language}
    update |= {"known": _of_an_older_graph(archive), "deeper": record.deeper, "today": (first or record).started[:10]}
    for document in Archive(archive.store, record.replays).documents() if record.replays else []:
        if document.source.url not in record.rejected:
            archive.keep(document)
    update |= _inherit(archive, record.follows, state.notes)
    if record.rejected:
        update["notes"] = [*update["notes"], f"Left out at your wish: {', '.join(record.rejected)}."]
    about = " ".join([parts.asking or state.asked[:LONG], *(asked[:LONG] for asked, _ in update["thread"][-1:])])
    if settings.memory and (recalled := recall(about, settings, archive)):
        update |= {"known": list(dict.fromkeys([*update["known"], *recalled])), "remembered": True}
    if text := parts.pasted or state.asked * (len(state.asked) > LONG):
        update["pasted"] = archive.keep(text_document(text, "retriever:message", labels_for(language)["message"]))
    try:
        opened = own_sources.open()
        update |= {"notes": [*update["notes"], *opened], "routine": [*state.notes, *opened[:1]]}
        update |= _library(about, own_sources, archive)
        update["known"] = list(dict.fromkeys([*update["known"], *own_sources.whole(WHOLE)]))
        for url in dict.fromkeys([*settings.urls, *addresses_in(parts.asking * (not record.deeper))]):
            if id_ := web.read(Hit(url=url), "", 1):
                update["known"] = [*update["known"], id_]
    except Stop as stop:
        update["stopped"] = Stopped.by(stop)
    for note in update["notes"]:
        emit(Event(kind="note", text=note))
    return {name: value for name, value in update.items() if name != "steps_left"}


def _library(about: str, own_sources: OwnSources, archive: Archive) -> Update:
    """What the planner is told of the user's files: the likeliest names, and the columns of tables."""
    titles = own_sources.titles()
    if not titles:
        return {}
    asked = set(terms(about))

    def unlike(name: str) -> float:
        own = set(terms(name))
        return -len(own & asked) / len(own) if own else -1

    names = sorted(own_sources.listing(COMPARED), key=unlike)
    urls = sorted(
        [url for url in titles if url.lower().endswith(_SHEETS)][:COMPARED], key=lambda url: unlike(titles[url])
    )
    sheets = [each for url in urls[:LISTED] if (each := archive.document(own_sources.read(url, "") or ""))]
    tables = [line[:300] for each in sheets for line in columns_of(each)][:LISTED]
    count = f"The sources are the person's own files, {len(titles)} in all{', among them' * bool(names[LISTED:])}:"
    return {
        "named": named_files(about, own_sources.names(), titles),
        "catalogue": [
            count,
            "; ".join(name[:70] for name in names[:LISTED]),
            *["Their tables:"] * bool(tables),
            *tables,
        ],
        "sheets": [each.source.id for each in sheets if columns_of(each)],
    }


def _of_an_older_graph(archive: Archive) -> list[str]:
    """The sources of a run that an earlier release began. Today's searches might not find them again."""
    store, key = archive.store, f"{PIPELINE}"
    if (held := store.get(archive.run_id, "pipeline", key)) is None:
        store.put(archive.run_id, "pipeline", key, held := {"known": [each.source.id for each in archive.documents()]})
    return list(held["known"])


def _inherit(archive: Archive, run_id: str, notes: list[str]) -> Update:
    """A follow-up starts with a copy of the earlier run's sources, so it outlives that run's deletion."""
    before = Archive(archive.store, run_id)
    if not run_id or (result := before.result()) is None:
        return {}
    documents = [(each, outdated_copy(each)) for each in before.documents()]
    stale = [
        f"{each.source.title} {how} since the earlier run, so its old text was not used."
        for each, how in documents
        if how
    ]
    cited = {span.source for claim in result.claims for span in claim.evidence}
    usable = [each for each, how in documents if not how and each.source.url not in archive.rejected]
    return {
        "known": [archive.keep(each) for each in usable if each.source.kind != "library" or each.source.id in cited],
        "notes": [*notes, *stale],
        "thread": [
            (turn.question[:LONG], markdown_of(with_headings(turn))[:LONG]) for turn in _turns(before, result)[::-1]
        ],
        "earlier": with_headings(result),
    }


def _turns(archive: Archive, result: Result) -> list[Result]:
    """A thread's last turns, newest first."""
    turns = [result]
    while len(turns) < TURNS and (record := archive.record()) and record.follows:
        archive = Archive(archive.store, record.follows)
        if (earlier := archive.result()) is None:
            break
        turns.append(earlier)
    return turns
