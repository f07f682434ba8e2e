"""The start of a run: check what was asked, open its sources, and reset the state."""

from datetime import UTC, datetime

from delvegraph.errors import Stop
from delvegraph.research.planning.question import split_exclusions
from delvegraph.research.roles import Emit
from delvegraph.settings import Settings
from delvegraph.state import Event, Hit, State, Update
from delvegraph.text import language_of, terms
from delvegraph.tools import Archive, OwnSources, Web


def intake(
    state: State, *, settings: Settings, archive: Archive, web: Web, own_sources: OwnSources, emit: Emit
) -> Update:
    """`state` is fresh: it holds only the run's id, question, options and notes."""
    record = archive.record()
    started = record.started if record and record.started else datetime.now(UTC).isoformat(timespec="seconds")
    record = archive.note(question=state.asked, status="running", started=started, settings=settings.stored())
    emit(Event(kind="started", text=state.asked, data={"run_id": state.run_id}))
    for note in state.notes:
        emit(Event(kind="note", text=note))
    if not archive.tidy_cache(settings.cache_hours):
        emit(Event(kind="note", text="The cache of searches and pages was damaged, and has been emptied."))
    update = {
        **dict(state),
        "outcomes": None,
        "language": language_of(state.asked),
        "excluded": split_exclusions(state.asked)[1],
        **_inherit(archive, record.follows),
    }
    try:
        notes = own_sources.open()
        for note in notes:
            emit(Event(kind="note", text=note))
        update["notes"] = [*state.notes, *notes]
        for url in settings.urls:
            if id_ := web.read(Hit(url=url), "", 1):
                update["known"] = [*update["known"], id_]
    except Stop as stop:
        update["stopped"] = str(stop)
    return update


def _inherit(archive: Archive, run_id: str) -> Update:
    """A follow-up starts with a copy of the earlier run's sources, so it outlives that run's deletion."""
    before = Archive(archive.store, run_id)
    if not run_id or (result := before.result()) is None:
        return {}
    known = [archive.keep(document) for document in before.documents()]
    own = {source.id for source in result.sources if source.kind in ("library", "retriever")}
    told = " ".join(claim.text for claim in result.claims if any(span.source in own for span in claim.evidence))
    private = sorted(set(terms(told)) & set(terms(result.answer or "")) - set(terms(result.question)))
    return {"known": known, "private_terms": private, "earlier": f"{result.question} {result.answer or ''}".strip()}
