"""Salvage for prose that came where a schema was asked for: its sentences join the draft, to be checked like any."""

from delvegraph.research.roles import Read
from delvegraph.research.writing.drafting import arranged
from delvegraph.research.writing.sections import drafted
from delvegraph.state import State, Update
from delvegraph.text import sentences


def salvage_prose(state: State, *, read: Read) -> Update:
    claims, unwritten = list(state.draft or []), dict.fromkeys(state.unwritten, "")
    for prose in filter(None, dict.fromkeys(state.unwritten.values())):
        notes = [each for each in state.outlined() if state.unwritten.get(each.id) == prose]
        documents = read(span.source for note in notes for span in note.spans)
        if own := drafted(sentences(prose)[: 2 * len(notes)], notes, state, documents):
            claims += own
            unwritten = {id_: "" for id_ in unwritten if state.unwritten[id_] != prose}
    return {"draft": arranged(claims, state), "unwritten": unwritten}
