"""The lead: a report opens with its answer, in a few sentences drawn from what its sections say."""

from itertools import dropwhile, zip_longest

from delvegraph.errors import BadReply
from delvegraph.prompts import render, replies
from delvegraph.research.roles import Read
from delvegraph.research.writing.drafting import arranged
from delvegraph.research.writing.sections import drafted
from delvegraph.settings import Settings
from delvegraph.state import LEAD, Finding, State, Update
from delvegraph.text import fold, language_name
from delvegraph.tools import Model
from delvegraph.verify.attribution import leans
from delvegraph.verify.judging import sound
from delvegraph.verify.verifier import Verifier

NOTES = 9
SENTENCES = 4


def lead(state: State, *, settings: Settings, model: Model, read: Read, verifier: Verifier) -> Update:
    draft, notes = state.draft or [], _best(state)[: int(NOTES * model.scale("builder"))]
    if len(notes) < 3 or any(claim.section == LEAD for claim in draft) or not verifier.can_judge(state.language):
        return {}
    lines = [f"- {note.text}".replace('"', "'") for note in notes]
    prompt = render("lead", lines, question=state.parts[0], language=language_name(state.language))
    try:
        sentences = model.fill("builder", replies.Section, prompt, 260).sentences
    except BadReply:
        return {}
    claims = drafted(sentences, notes, state, read(span.source for note in notes for span in note.spans))
    passing = (each for each in claims if sound(each, state, settings, read, verifier))
    claims = list(dropwhile(lambda each: leans(each.text, within=2), passing))[:SENTENCES]
    opening = [each.model_copy(update={"section": LEAD, "id": f"lead-{each.id}"}) for each in claims]
    said = {fold(each.text) for each in opening}
    return {"draft": arranged([*opening, *(each for each in draft if fold(each.text) not in said)], state)}


def _best(state: State) -> list[Finding]:
    """The best note of each section in turn. What was found for the request itself counts for more."""
    by_id = {each.id: each for each in state.outlined() if not each.conflict}
    own = (
        [[by_id[id_] for id_ in each.findings if id_ in by_id] for each in state.outline.sections]
        if state.outline
        else []
    )
    ranked = [sorted(notes, key=lambda each: -each.rank - 0.2 * (each.task == state.tasks[0].id)) for notes in own]
    return [note for row in zip_longest(*ranked) for note in row if note]
