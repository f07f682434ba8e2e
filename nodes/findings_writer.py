"""The findings writer: chooses findings, pairs those that conflict, and has the model name their groups."""

from delvegraph.errors import Stop
from delvegraph.research.roles import Read
from delvegraph.research.writing.outlining import plain_outline, with_conflicts, with_headings
from delvegraph.settings import Settings
from delvegraph.state import State, Stopped, Update
from delvegraph.tools import Model, Ranks
from delvegraph.verify.judging import unscored
from delvegraph.verify.verifier import Verifier


def findings_writer(
    state: State, *, settings: Settings, model: Model, read: Read, ranker: Ranks, verifier: Verifier
) -> Update:
    run = unscored(state, settings, read)
    outline, stopped = plain_outline(run), state.stopped
    findings = [finding for finding in state.findings if finding.id in outline.weighed]
    try:
        if outline.sections and model:
            outline = with_headings(outline, state, run.documents, model, ranker)
            findings = with_conflicts(findings, outline, verifier)
    except Stop as stop:
        stopped = stopped or Stopped.by(stop)
    disputed = {each.conflict for each in findings if each.id in outline.chosen}
    sides = [each.id for each in findings if each.conflict and each.conflict in disputed]
    outline = outline.model_copy(update={"chosen": list(dict.fromkeys([*outline.chosen, *sides]))})
    return {
        "findings": findings,
        "outline": outline,
        "stopped": stopped,
        "writing": True,
        "draft": None,
        "verdict": None,
    }
