"""The start of a run: check what was asked, open its sources, and reset the state."""

from datetime import UTC, datetime

from delvegraph.errors import Stop
from delvegraph.render import labels_for
from delvegraph.research.planning.message import addresses_in, named_files, statements_in
from delvegraph.research.roles import Emit
from delvegraph.settings import Settings
from delvegraph.state import PIPELINE, Event, Hit, Result, State, Stopped, Update
from delvegraph.text import language_of, terms
from delvegraph.tools import Archive, OwnSources, Web, outdated_copy, recall, text_document

TURNS = 4
"""How far back a follow-up's "it" or "she" may point."""
IN_TURN = 40
"""The most files that a question on each of them has read one by one."""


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
    language = language_of(state.asked)
    update: Update = {**dict(state), "pipeline": PIPELINE, "outcomes": None, "language": language}
    update |= {"known": _of_an_older_graph(archive), "deeper": record.deeper}
    for document in Archive(archive.store, record.replays).documents() if record.replays else []:
        if document.source.url not in record.rejected:
            archive.keep(document)
    update |= _inherit(archive, record.follows, state.notes)
    if record.rejected:
        update["notes"] = [*update["notes"], f"Left out at your wish: {', '.join(record.rejected)}."]
    if settings.memory and (recalled := recall(f"{state.asked} {update['earlier']}", settings, archive)):
        update |= {"known": list(dict.fromkeys([*update["known"], *recalled])), "remembered": True}
    if text := statements_in(state.asked):
        update["pasted"] = archive.keep(text_document(text, "retriever:message", labels_for(language)["message"]))
    try:
        update["notes"] = [*update["notes"], *own_sources.open()]
        titles = own_sources.titles()
        update["named"] = named_files(state.asked, titles)[:IN_TURN]
        update["collection"] = titles if len(titles) <= IN_TURN else {url: titles[url] for url in update["named"]}
        for url in dict.fromkeys([*settings.urls, *addresses_in(state.asked)]):
            if id_ := web.read(Hit(url=url), "", 1):
                update["known"] = [*update["known"], id_]
    except Stop as stop:
        update["stopped"] = Stopped.by(stop)
    for note in update["notes"]:
        emit(Event(kind="note", text=note))
    return {name: value for name, value in update.items() if name != "steps_left"}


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
    turns = _turns(before, result)
    return {
        "known": [archive.keep(each) for each, how in documents if not how and each.source.url not in archive.rejected],
        "notes": [*notes, *stale],
        "private_terms": sorted({term for turn in turns for term in _private_terms(turn)}),
        "earlier": " ".join(
            f"{turn.question} {(turn.answer or '')[: 600 if turn is result else 200]}".strip() for turn in turns[::-1]
        ),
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


def _private_terms(result: Result) -> set[str]:
    own = {source.id for source in result.sources if source.private}
    told = " ".join(claim.text for claim in result.claims if any(span.source in own for span in claim.evidence))
    return set(terms(told)) & set(terms(result.answer or "")) - set(terms(result.question))
