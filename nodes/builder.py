"""The builder: writes each section from its own findings alone. Answers and table cells stand as they were verified."""

from delvegraph.errors import BadReply, Stop
from delvegraph.research.roles import Emit, Read
from delvegraph.research.writing.drafting import arranged, as_claim
from delvegraph.research.writing.sections import batches, corroborated, written
from delvegraph.settings import Settings
from delvegraph.state import Event, State, Stopped, Update
from delvegraph.tools import Model
from delvegraph.verify.judging import Judge
from delvegraph.verify.verifier import Verifier


def builder(state: State, *, settings: Settings, model: Model, read: Read, verifier: Verifier, emit: Emit) -> Update:
    documents = read(span.source for finding in state.findings for span in finding.spans)
    neglected = {problem.target for problem in state.verdict.problems} if state.verdict and state.draft else None
    wanted = {each.id: each for each in state.outlined() if neglected is None or each.task in neglected}
    sections = [(each.heading, each.findings) for each in state.outline.sections] if state.outline and model else []
    if sections and not settings.on("per_facet"):
        sections = [(state.parts[0], [id_ for _, ids in sections for id_ in ids])]
    groups = [
        (name, [wanted[id_] for id_ in ids if id_ in wanted and not wanted[id_].conflict]) for name, ids in sections
    ]
    to_write = {note.id for _, notes in groups for note in notes}
    claims = [*(state.draft or []), *(as_claim(each, state) for each in wanted.values() if each.id not in to_write)]
    judge, stopped = Judge(settings, documents, verifier, state.asked), state.stopped
    unwritten: dict[str, str] = {}
    for heading, notes in groups:
        for batch in batches(notes, model):
            emit(Event(kind="stage", text="writing", task=batch[0].task))
            own, prose = [], ""
            try:
                if verifier.can_judge(state.language):
                    own = written(heading, batch, state, model, documents, bool(state.rebuilds or neglected))
                    own = [corroborated(claim, state, judge) for claim in own]
            except BadReply as bad:
                prose = "" if bad.text.lstrip().startswith(("{", "[")) else bad.text
            except Stop as stop:
                stopped = stopped or Stopped.by(stop)
            claims += own
            unwritten |= {} if own else {note.id: prose for note in batch}
    return {"draft": arranged(claims, state), "unwritten": unwritten, "stopped": stopped, "verdict": None}
