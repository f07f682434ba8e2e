"""Reflection: after a link or a miss, the model says what to ask next. The routers end the loop."""

from delvegraph.checks import names
from delvegraph.research.reading.links import beyond, is_step, link_in_passages, next_step
from delvegraph.research.roles import Read
from delvegraph.state import PHRASES, Assignment, Update
from delvegraph.text import overlap, terms
from delvegraph.tools import Model


def reflect(state: Assignment, *, model: Model, read: Read) -> Update:
    if state.offline:  # what was in hand did not answer, so the same is searched for
        return {"offline": False}
    documents = read(state.in_view)
    if state.step and not state.entry.strikes:
        return beyond(state.links[-1], state, documents, model)
    asked, phrase = state.entry.asked, state.task.wants in PHRASES
    following = "" if state.step or state.via else next_step(state, model)
    premise = overlap(following, asked) == 1 > overlap(asked, following)
    if state.task.kind == "fact" and state.entry.sources and (is_step(following, asked) if phrase else premise):
        return {"step": following, "queries": [following]}
    if phrase and state.passages and (link := link_in_passages(state, documents, model)):
        return {**beyond(link, state, documents, model), "found": [*state.found, link]}
    keywords = " ".join(word.strip("?") for word in asked.split() if terms(word))
    other = following if terms(following) and following not in state.entry.queries else keywords
    return {"step": "", "queries": [other, *names(asked)[:2]]}
