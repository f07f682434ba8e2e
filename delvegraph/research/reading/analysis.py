"""What an analyzer's model is shown, and what it is asked."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress

from delvegraph.errors import BadReply
from delvegraph.prompts import render, replies
from delvegraph.settings import Role
from delvegraph.state import Assignment, Document, Passage, Proposal, Source, Update, digest
from delvegraph.text import language_name, terms
from delvegraph.tools import Model
from delvegraph.verify.attribution import statements_of

ROOM = {"phrase": 1700, "account": 4200, "cell": 1500}
"""Characters of passages in one prompt at an 8k window. A small model reads worse when it is shown more."""
NEAR_THE_BEST = {"phrase": 0.55, "account": 0.5, "cell": 0.6}
_ADVICE = {
    "list": "Name every item. ",
    "explanation": "Keep their exact terms. ",
    "yes_no": "Do not write yes or no: copy the sentences that decide it. ",
}


def analysed(state: Assignment, documents: Mapping[str, Document], model: Model, role: Role) -> Update:
    """One call on the best passages that have not been read for this question."""
    shown = to_show(state, documents, model.scale(role))
    if not shown:
        return {}
    try:
        proposal = _answer(state, shown, documents, model, role)
    except BadReply as bad:
        proposal = Proposal(statement="" if bad.text.lstrip().startswith("{") else bad.text[:800])
    read = [*state.entry.read, *(_mark(state, each) for each in shown)]
    return {"entry": state.entry.model_copy(update={"read": read}), "proposal": proposal, "shown": shown}


def _mark(state: Assignment, passage: Passage) -> str:
    return digest(state.asking, state.wants, str(len(state.via)), passage.quote)


def to_show(state: Assignment, documents: Mapping[str, Document], scale: float = 1) -> list[Passage]:
    """Best first. No source fills the prompt while others rank near it, and a lapsed one yields to the others."""
    kind = "cell" if state.task.column else "phrase" if state.wants_phrase else "account"
    unread = [each for each in state.passages if _mark(state, each) not in state.entry.read]
    worthy = [each for each in unread if each.rank >= NEAR_THE_BEST[kind] / scale * state.passages[0].rank]
    current = [each for each in worthy if not documents[each.source].source.outdated]
    if current and (state.rejected or not documents[state.passages[0].source].source.outdated):
        worthy = current
    seen: Counter[str] = Counter()
    turns = []
    for passage in worthy:
        turns.append(passage.rank - 0.01 * seen[passage.source])
        seen[passage.source] += 1
    shown: list[Passage] = []
    room = ROOM[kind] * scale
    for _, passage in sorted(zip(turns, worthy, strict=True), key=lambda pair: -pair[0]):
        if room > len(passage.quote) / 2 and all(passage.quote != each.quote for each in shown):
            shown.append(passage)
            room -= len(passage.quote) + 30
    return shown


def _answer(
    state: Assignment, shown: Sequence[Passage], documents: Mapping[str, Document], model: Model, role: Role
) -> Proposal:
    question = state.asking if state.step or state.links or state.task.column else state.task.question
    links = [Passage(**dict(span)) for link in state.via for span in link.spans[:1]]
    items, task = by_source([*links, *shown], documents), state.task.id
    if state.wants_phrase:
        reply = model.fill(role, replies.Answer, render("analyzer", items, question=question), 160, task=task)
        return Proposal(**dict(reply))
    advice = "Be brief. " if state.task.column else _ADVICE.get(state.wants, "")
    if len({documents[each.source].source.published for each in shown} - {None}) > 1:
        advice += "Where sources differ, the newest holds. "
    prompt = render("account", items, question=question, language=language_name(state.language), advice=advice)
    account, verdict = model.fill(role, replies.Account, prompt, 280, task=task).answer, ""
    if state.wants == "yes_no" and len(terms(account)) > 2:  # asked along with the passages, it says yes to anything
        with suppress(BadReply):
            prompt = render("verdict", text=" ".join(statements_of(account)), question=state.asking)
            verdict = model.fill(role, replies.Ruling, prompt, 16, task=task).verdict
    return Proposal(statement=account, verdict=verdict)


def by_source(shown: Sequence[Passage], documents: Mapping[str, Document]) -> list[str]:
    """A line for each source, best first, then its passages in their own order, each behind its heading."""
    lines = []
    for id_ in dict.fromkeys(each.source for each in shown):
        lines.append(f"# {_described(documents[id_].source)}")
        heading = ""
        for each in sorted((each for each in shown if each.source == id_), key=lambda each: each.start):
            path = " > ".join(name[:40] for name in each.heading.split(" > "))
            lines.append(f"({path}) {each.quote}" if each.heading not in ("", heading) else each.quote)
            heading = each.heading
    return [line.replace('"', "'") for line in lines]  # copied bare, a double quote would end the reply's JSON string


def _described(source: Source) -> str:
    facts = ", ".join(filter(None, [(source.published or "")[:7], source.status, "retracted" * source.retracted]))
    return f"{source.title[:100]} ({facts})" if facts else source.title[:100]
