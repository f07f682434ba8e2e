"""The builder: reads the passages and writes Markdown, or says what is missing, which sends a task round again."""

from collections.abc import Mapping, Sequence

from delvegraph.checks import may_go_on
from delvegraph.errors import BadReply, Stop
from delvegraph.research.collection import table_of
from delvegraph.research.drafting import Drafter
from delvegraph.research.evidence import closest
from delvegraph.research.gating import view_of
from delvegraph.research.markdown import cited_sentences, plain, written
from delvegraph.research.plan import wordings
from delvegraph.research.roles import Emit, Read
from delvegraph.research.small import Answerer
from delvegraph.research.streaming import SectionGate
from delvegraph.research.writing import Piece, is_small
from delvegraph.settings import Settings
from delvegraph.state import Claim, Document, Event, Passage, Place, Reading, State, Stopped, Update
from delvegraph.text import overlap, sentences
from delvegraph.tools import Embeds, Model, Ranks
from delvegraph.verify.judge import Judge
from delvegraph.verify.verifier import Verifier

QUOTES = 3


def builder(
    state: State,
    *,
    settings: Settings,
    model: Model,
    read: Read,
    verifier: Verifier,
    ranker: Ranks,
    embedder: Embeds | None,
    judge: Judge | None,
    interactive: bool,
    emit: Emit,
) -> Update:
    documents = (run := view_of(state, settings, read)).documents
    done: Update = {"verdict": None, "feedback": {}}
    if task := next((each for each in state.tasks if each.columns), None):
        return {**table_of(task, state, documents), **done}
    if not (model and state.outlined()):
        return {"draft": closest(state, documents, QUOTES, ""), **done}
    if is_small(state, settings) and not state.brief.revises:
        emit(Event(kind="stage", text="writing"))
        try:
            return {**({} if state.draft else Answerer(run, model, verifier, ranker, embedder, emit).answer()), **done}
        except BadReply as bad:
            return {"draft": [], "unwritten": {"": _json_in(bad)}, **done}
    faults = dict(state.feedback)
    for problem in state.verdict.problems if state.verdict and state.draft else []:
        faults[problem.target] = f"{faults.get(problem.target, '')} {problem.detail}".strip()
    may_ask = interactive and state.readings is None and settings.on("readings")
    last = state.capable and bool(state.shown) and not all(may_go_on(each, settings) for each in state.ledger.values())
    drafter = Drafter(state, settings, model, documents, may_ask, last)
    sections = {each.heading: each for each in state.outline.sections} if state.outline else {}
    parts = {key: [each for each in state.draft or [] if each.section == key] for key in ["", *sections]}
    update: Update = {"shown": dict(state.shown) if state.draft else {}, "unwritten": {}}
    gate = SectionGate(run, model, verifier, judge, emit)
    for key in [each for each in [*sections, ""] if not state.draft or each in faults]:  # the opening is written last
        emit(Event(kind="stage", text="writing"))
        draft = [claim for own in parts.values() for claim in own]
        try:
            passages = drafter.passages(sections.get(key), draft)
            update["shown"][key] = list(map(Place.of, passages)) if not parts[key] else state.shown[key]
            piece = drafter.piece(passages, sections.get(key), draft, faults.get(key, ""))
        except BadReply as bad:
            update["unwritten"] |= {} if parts[key] else {key: _json_in(bad)}
            continue
        except Stop as stop:
            update["stopped"] = state.stopped or Stopped.by(stop)
            break
        if piece.claims or not parts[key]:
            update["shown"][key], parts[key] = list(map(Place.of, passages)), _headed(piece.claims, key, state)
            gate.take(key, parts[key], update["shown"][key])
        if not sections:
            update |= _noted(piece, passages, state, settings, again=not state.draft)
            update |= {"readings": _readings(piece, passages, documents)} if may_ask else {}
    return {**update, **gate.finish(parts), **done}


def _json_in(bad: BadReply) -> str:
    return bad.text * bad.text.lstrip("`json\n ").startswith("{")


def _headed(claims: list[Claim], key: str, state: State) -> list[Claim]:
    """The outline's headings pass the gate like any other. The writer's own stand below them."""
    if not (state.outline and state.outline.sections and claims):
        return claims
    own = [each.model_copy(update={"depth": 3}) if each.shape == "heading" else each for each in claims]
    heading = [written(key or state.outline.title, [], key, shape="heading", depth=1 + bool(key), paragraph=-1)]
    return [*heading * bool(heading[0].text), *own[own[0].shape == "heading" :]]


def _noted(piece: Piece, passages: Sequence[Passage], state: State, settings: Settings, *, again: bool) -> Update:
    """Each thing that is missing belongs to the task that it is most like. A round with no step forward is a strike."""
    found = [said for line in piece.notes.get("FOUND", []) for said in cited_sentences(line, passages, whole=True)]
    learned = [text for text, cited in found if cited and all(overlap(text, each) < 0.9 for each in state.learned)]
    cited = [*(span for _, own in found for span in own), *(span for claim in piece.claims for span in claim.evidence)]
    missing = [plain(each, passages) for each in piece.notes.get("MISSING", [])]
    missing = [each for each in missing if all(overlap(topic, each) < 1 for topic in state.brief.leave_out)]
    missing = missing or [state.brief.request] * (not piece.claims)
    tasks = state.tasks[state.brief.revises and not state.only_revises :]

    def own(lines: list[str], among: Sequence[str]) -> dict[str, list[str]]:
        questions = {task.id: task.question for task in tasks if task.id in among}
        homes = {line: max(questions, key=lambda id_: overlap(line, questions[id_])) for line in lines if questions}
        return {id_: [line for line, home in homes.items() if home == id_] for id_ in questions}

    lacking = own([] if state.only_revises else missing, [task.id for task in tasks])
    searches = own(piece.notes.get("SEARCH", []), [id_ for id_, lines in lacking.items() if lines])
    ledger = dict(state.ledger)
    for id_, lines in lacking.items():
        entry = state.entry(id_).model_copy(update={"missing": lines[:5]})
        if lines and again:
            wanted = wordings([lines[0], *searches[id_][:3], *lines[1:3]])
            entry = entry.model_copy(update={"strikes": 0 if learned else entry.strikes + 1, "wanted": wanted})
            searched_enough = state.brief.broad and (state.capable or bool(piece.claims))
            goes_on = may_go_on(entry, settings) and not searched_enough
            entry = entry.model_copy(update={"status": "flagged" if goes_on else "gap"})
        ledger[id_] = entry
    pinned = [*map(Place.of, cited), *state.pinned] if any(lacking.values()) else state.pinned
    return {"ledger": ledger, "learned": [*state.learned, *learned][-6:], "pinned": list(dict.fromkeys(pinned))}


def _readings(piece: Piece, passages: Sequence[Passage], documents: Mapping[str, Document]) -> list[Reading] | None:
    """The meanings that have a source each. They are labelled in its words, since the writer's are unchecked."""
    readings: dict[str, Reading] = {}
    for line in piece.notes.get("MEANING", [])[:5]:
        for _, cited in cited_sentences(line, passages, whole=True):
            if cited and not any(span.source in each.sources for span in cited for each in readings.values()):
                document = documents[cited[0].source]
                opening = "".join(sentences(document.text[cited[0].start : cited[0].end])[:1])[:160]
                label = (
                    opening if overlap(document.source.title, opening) == 1 else f"{document.source.title}: {opening}"
                )
                readings[label] = Reading(label=label, sources=[span.source for span in cited])
    return list(readings.values()) if len(readings) > 1 else None
