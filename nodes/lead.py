"""The lead: a report opens with its answer, in a few sentences drawn from what its sections say."""

from collections import Counter
from functools import partial
from itertools import pairwise, zip_longest

from delvegraph.errors import BadReply
from delvegraph.prompts import render, replies
from delvegraph.research.roles import Read
from delvegraph.research.writing.drafting import WIDE, arranged, attributed, widened
from delvegraph.research.writing.sections import drafted, unlinked
from delvegraph.research.writing.weaving import corroborated
from delvegraph.settings import Settings
from delvegraph.state import LEAD, Claim, State, Update
from delvegraph.text import fold, language_name, overlap, word_count
from delvegraph.tools import Embeds, Model
from delvegraph.verify.attribution import leans
from delvegraph.verify.clauses import clauses_of
from delvegraph.verify.judging import Judge, sound
from delvegraph.verify.verifier import Verifier

SHOWN = 14
WORDS = 140
SENTENCES = 6


def lead(state: State, *, settings: Settings, model: Model, read: Read, verifier: Verifier, embedder: Embeds) -> Update:
    draft = state.draft or []
    opening = [claim for claim in draft if claim.section == LEAD]
    room = min(WORDS, (state.brief.words or 10_000) // 4) - sum(word_count(claim.text) for claim in opening)
    if not any(claim.bases for claim in draft) or any(claim.bases for claim in opening) or room < 10:
        return {}
    documents = read(span.source for finding in state.findings for span in finding.spans)
    passes = partial(sound, state=state, settings=settings, read=lambda _: documents, verifier=verifier)
    shown = list(filter(passes, _best(state)))[: int(SHOWN * model.scale("builder"))]
    notes = [each for each in state.findings if any(each.id in (claim.id, *claim.bases) for claim in shown)]
    if len(shown) < 3 or not notes:
        return {}
    lines = [f"- {claim.row}, {claim.column}: {claim.text}" if claim.row else f"- {claim.text}" for claim in shown]
    asked = {"question": state.parts[0], "language": language_name(state.language)}
    try:
        prompt = render("lead", [line.replace('"', "'") for line in lines], **asked)
        sentences = model.fill("builder", replies.Section, prompt, 280).sentences
    except BadReply:
        return {}
    follows = False
    for claim in [*drafted(sentences, notes, state, documents), *_spare(shown, draft)]:
        if claim in shown and len(opening) >= (3 if model.scale("builder") >= WIDE else SENTENCES):
            break
        claim = claim if follows and claim not in shown else unlinked(claim)
        parts = [
            attributed(part, notes, 0, claim, documents) for part in clauses_of(claim.text)[:1] if ", " not in part[30:]
        ]
        passing = next(filter(passes, [claim, widened(claim, state.findings, documents), *parts]), None)
        said = " ".join(each.text for each in opening)
        follows = bool(passing and (follows or not leans(claim.text, within=2)) and overlap(passing.text, said) < 0.6)
        if passing and follows and room > 0 and not passing.row:
            opening.append(passing.model_copy(update={"section": LEAD, "id": f"lead-{passing.id}"}))
            room -= word_count(passing.text)
    opening = corroborated(opening, state, Judge(settings, documents, verifier, state.asked), embedder)
    told = {fold(each.text) for each in opening}
    body = [each for each in draft if each.section != LEAD and (each.row or fold(unlinked(each).text) not in told)]
    return {"draft": arranged([*opening, *body], state)}


def _spare(shown: list[Claim], draft: list[Claim]) -> list[Claim]:
    """The best sentence of each long section fills up an opening of which little has passed."""
    needed = {claim.id for claim, after in pairwise(draft) if leans(after.text, within=2)}
    sizes = Counter(claim.section for claim in draft)
    free = [claim for claim in shown if claim.id not in needed and not leans(claim.text) and sizes[claim.section] > 3]
    return [claim for n, claim in enumerate(free) if all(claim.section != each.section for each in free[:n])]


def _best(state: State) -> list[Claim]:
    """The best sentence of each section in turn. A table takes its turns by rows."""
    ranks = {finding.id: finding.rank for finding in state.findings}
    sections: dict[str, list[Claim]] = {}
    for claim in sorted(state.draft or [], key=lambda claim: -ranks.get(claim.basis, 0)):
        if claim.section != LEAD and claim.support == "verified" and not leans(claim.text, within=2):
            sections.setdefault(claim.row or claim.section, []).append(claim)
    return [claim for row in zip_longest(*sections.values()) for claim in row if claim]
