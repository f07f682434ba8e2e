"""Reflection: after a link or a miss, the model says what to ask next. The routers end the loop."""

from delvegraph.research.reading.links import beyond, link_in_passages, next_step
from delvegraph.research.roles import Read
from delvegraph.state import PHRASES, Assignment, Update
from delvegraph.text import overlap, terms
from delvegraph.tools import Model


def reflect(state: Assignment, *, model: Model, read: Read) -> Update:
    if state.offline:  # what was in hand did not answer, so the same is searched for
        return {"offline": False}
    if state.step and not state.entry.strikes:
        return beyond(state.links[-1], state, model)
    asked, chained = state.entry.asked, state.task.kind == "fact" and bool(state.entry.sources)
    following = "" if state.step else next_step(state, model)
    simpler = overlap(asked, following) < 0.8 or len(terms(following)) < len(terms(asked))
    if chained and terms(following) and simpler and (state.task.wants in PHRASES or overlap(following, asked) == 1):
        return {"step": following, "queries": [following]}
    if (
        chained
        and state.task.wants in PHRASES
        and state.passages
        and (link := link_in_passages(state, read(each.source for each in state.passages[:2]), model))
    ):
        update = beyond(link, state, model)
        if update["entry"].asked != asked:
            return {**update, "found": [*state.found, link]}
    keywords = " ".join(word.strip("?") for word in asked.split() if terms(word))
    return {
        "step": "",
        "queries": [following if terms(following) and following not in state.entry.queries else keywords],
    }
