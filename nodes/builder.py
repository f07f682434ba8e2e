"""The builder: writes each section from its own findings alone. Answers and table cells stand as they were verified."""

from functools import partial

from delvegraph.errors import BadReply, Stop
from delvegraph.research.roles import Emit, Read
from delvegraph.research.writing.drafting import WIDE, arranged, as_claim
from delvegraph.research.writing.sections import batches, written
from delvegraph.research.writing.weaving import corroborated, woven
from delvegraph.settings import Settings
from delvegraph.state import Claim, Event, State, Stopped, Update
from delvegraph.tools import Embeds, Model
from delvegraph.verify.judging import Judge, sound
from delvegraph.verify.verifier import Verifier


def builder(
    state: State, *, settings: Settings, model: Model, read: Read, verifier: Verifier, embedder: Embeds, emit: Emit
) -> Update:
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
    stopped, unwritten, prose = state.stopped, dict[str, str](), list[Claim]()
    for heading, notes in groups:
        for batch in batches(notes, model):
            emit(Event(kind="stage", text="writing", task=batch[0].task))
            own, loose = [], ""
            try:
                if verifier.can_judge(state.language):
                    own = written(heading, batch, state, model, documents, bool(state.rebuilds or neglected))
            except BadReply as bad:
                loose = "" if bad.text.lstrip().startswith(("{", "[")) else bad.text
            except Stop as stop:
                stopped = stopped or Stopped.by(stop)
            prose += own
            unwritten |= {} if own else {note.id: loose for note in batch}
    passes = partial(sound, state=state, settings=settings, read=lambda _: documents, verifier=verifier)
    try:
        if not stopped:
            prose = corroborated(prose, state, Judge(settings, documents, verifier, state.asked), embedder)
            parts = [
                [each for each in prose if each.section == name] for name in dict.fromkeys(c.section for c in prose)
            ]
            if model.scale("builder") < WIDE:  # a larger one was asked to join its sentences itself
                prose = [claim for part in parts for claim in woven(part, state, model, embedder, passes)]
    except Stop as stop:
        stopped = Stopped.by(stop)
    kept = [*(state.draft or []), *(as_claim(each, state) for each in wanted.values() if each.id not in to_write)]
    return {"draft": arranged([*kept, *prose], state), "unwritten": unwritten, "stopped": stopped, "verdict": None}
