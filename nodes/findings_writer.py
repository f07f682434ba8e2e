"""The findings writer: weighs and groups the findings, has the model name the groups, and pairs those that conflict."""

from dataclasses import replace

from delvegraph.errors import ScorerUnavailable, Stop
from delvegraph.research.roles import Read
from delvegraph.research.writing.disputes import rivals_among
from delvegraph.research.writing.outlining import outline_of
from delvegraph.research.writing.weighing import weighed
from delvegraph.settings import Settings
from delvegraph.state import State, Stopped, Update
from delvegraph.tools import Embeds, Model, Ranks, TermEmbedder
from delvegraph.verify.judging import unscored
from delvegraph.verify.verifier import Verifier

SPARE = 120
"""The best notes that are kept beside those of the outline. Every later checkpoint holds them."""


def findings_writer(
    state: State, *, settings: Settings, model: Model, read: Read, ranker: Ranks, embedder: Embeds, verifier: Verifier
) -> Update:
    run, stopped = unscored(state, settings, read), state.stopped
    state = state.model_copy(
        update={"findings": [f for f in state.findings if f.spans and all(map(run.stored, f.spans))]}
    )
    run = replace(run, state=state)
    try:
        notes = weighed(run, ranker, embedder)
    except ScorerUnavailable:  # a worse order loses no evidence
        notes = weighed(run, None, TermEmbedder())
    facets = {task.id for task in state.tasks if task.kind == "facet"}
    kept = [each for each in state.findings if each.task not in facets or each.role != "note"]
    kept += [note.finding for note in notes]
    run = unscored(state.model_copy(update={"findings": kept}), settings, read)
    outline, rivals = outline_of(run, notes, None), {}
    try:
        if notes and model:
            outline = outline_of(run, notes, model)
            rivals = rivals_among(notes, outline.chosen, verifier)
    except Stop as stop:
        stopped = stopped or Stopped.by(stop)
    unused = [note.finding.id for note in notes if note.finding.id not in (*outline.chosen, *rivals)]
    kept = [each for each in kept if each.id not in unused[SPARE:]]
    return {
        "findings": [each.model_copy(update={"conflict": rivals.get(each.id, each.conflict)}) for each in kept],
        "outline": outline.model_copy(update={"chosen": list(dict.fromkeys([*outline.chosen, *rivals]))}),
        "stopped": stopped,
        "writing": True,
        "draft": None,
        "verdict": None,
    }
