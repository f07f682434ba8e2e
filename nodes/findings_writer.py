"""The findings writer: puts the passages in order and, for a long report, has the model outline it."""

from delvegraph.errors import BadReply, Stop
from delvegraph.prompts import render, replies
from delvegraph.research.evidence import best_first, budget, passages_at
from delvegraph.research.retrieval import shown
from delvegraph.research.roles import Read
from delvegraph.research.writing import brief_of, is_small, length_of, reply_tokens
from delvegraph.settings import Settings
from delvegraph.state import Document, Finding, Outline, Section, State, Stopped, Update
from delvegraph.tools import Model, count_tokens

ONE_PIECE = 1000
"""Words. A longer text is written a section at a time; so is one of over 600 whose chosen passages fill no window."""
SECTION = 250


def findings_writer(state: State, *, settings: Settings, model: Model, read: Read) -> Update:
    documents = read(each.source for each in state.findings)
    findings = [
        each for each in best_first(state.findings) if each.source in documents and each.source not in state.unwanted
    ]
    outline = Outline(chosen=[each.id for each in findings], weighed=[each.id for each in state.findings])
    update: Update = {
        "outline": outline,
        "writing": True,
        "verdict": None,
        "draft": state.draft if state.stopped else None,
    }
    words = length_of(state, settings)
    is_report = state.brief.broad and not (state.brief.revises or is_small(state, settings))
    if not (model and findings and is_report and settings.on("per_facet")):
        return update
    distinct = list({(each.source, each.start): each for each in findings}.values())
    try:
        size = sum(count_tokens(each.quote) for each in passages_at(distinct, documents)) * state.capable
        overflows = words > 600 and size > 1.5 * budget(model, reply_tokens(words), broad=True)
        if (words > ONE_PIECE or overflows) and not any(task.columns for task in state.tasks):
            update["outline"] = outline.model_copy(update=_outlined(distinct, documents, state, settings, model))
    except Stop as stop:
        update["stopped"] = state.stopped or Stopped.by(stop)
    return update


def _outlined(
    findings: list[Finding], documents: dict[str, Document], state: State, settings: Settings, model: Model
) -> Update:
    """With no usable outline, each task is a section."""
    count = max(3, min(12, length_of(state, settings) // SECTION + 1))
    each_gets = max(200, 3 * (model.room("findings_writer", 900) - 600) // len(findings))
    starts = [
        " ".join(shown(each, documents[each.source]).split())[:each_gets] for each in passages_at(findings, documents)
    ]
    prompt = render(
        "outline", [f"[{n}] {text}" for n, text in enumerate(starts, 1)], brief=brief_of(state, settings), count=count
    )
    try:
        said = model.fill("findings_writer", replies.Outline, prompt, 900)
    except BadReply:
        said = replies.Outline(title="", sections=[])
    sections = {
        heading: Section(heading=heading, point=each.point[:400], findings=ids)
        for each in said.sections[:count]
        if (heading := " ".join(each.heading.split())[:120])
        if (ids := [findings[number - 1].id for number in dict.fromkeys(each.passages) if 0 < number <= len(findings)])
    }
    if len(sections) < 2:
        own = {task.question: [each.id for each in state.findings_of(task.id)] for task in state.tasks[1:]}
        sections = {heading: Section(heading=heading, findings=ids) for heading, ids in own.items() if ids}
    return {"title": " ".join(said.title.split())[:160], "sections": list(sections.values()) * (len(sections) > 1)}
