"""Who researches next, with what in hand."""

from delvegraph.checks import names
from delvegraph.settings import Settings
from delvegraph.state import Assignment, State, Task
from delvegraph.text import overlap, terms

from .message import is_list


def assignments(state: State) -> list[Assignment]:
    """One for each task that is pending. A document's first cell is filled before its others."""
    pending = [task for task in state.tasks if state.entry(task.id).status == "pending"]
    return [_assign(task, state) for task in pending if _first_cell(task, state) not in pending]


def _first_cell(task: Task, state: State) -> Task | None:
    first = next((each for each in state.tasks if each.column and each.only and each.only == task.only), None)
    return first if task.column and first and first != task and first.subject == task.subject else None


def _in_its_row(task: Task, state: State) -> str:
    """A cell's question, with the name that its row's first cell found: later columns mostly ask about that."""
    answer = (first := _first_cell(task, state)) and state.answer_of(first.id)
    found = [name for name in names(answer.text) if overlap(name, task.subject) < 0.5] if answer else []
    return f"{task.question} ({', '.join(found[:2])})" if found else ""


def deserves_report(state: State, settings: Settings) -> bool:
    """Open questions whose evidence lies in many sources are worth more than a few sentences."""
    if state.rounds > 1 or settings.style == "answer" or settings.depth == "quick" or state.typed:
        return False
    if any(task.kind != "fact" or task.wants not in ("list", "explanation") for task in state.tasks):
        return False
    plain = not is_list(state.asked) and not any(finding.conflict for finding in state.findings)
    return plain and any(_widespread(task, state, settings) for task in state.tasks)


def _widespread(task: Task, state: State, settings: Settings) -> bool:
    entry = state.entry(task.id)
    if task.broad:
        return entry.spread >= 2 or settings.depth == "deep"
    if entry.status == "answered" and settings.depth == "deep":
        return True
    if entry.status == "answered" or task.wants == "list":
        return entry.spread >= 5
    return entry.spread >= 7 and entry.rejected > 0  # there was much to say, and no one source said it


def _assign(task: Task, state: State) -> Assignment:
    entry = state.entry(task.id)
    links = [finding for finding in state.findings_of(task.id) if finding.role == "link"]
    step = "" if entry.tries else task.first
    asked = entry.asked or _in_its_row(task, state) or task.mended or task.question
    wordings = [step] if step else [asked] if links else [task.question, *task.other_words]
    if entry.tries:  # one rare word finds what common ones drown
        wordings = [*wordings, max(asked.strip("?").split(), key=len, default=asked)]
    learned = set(state.private_terms) - set(terms(state.asked))
    in_hand_first = bool(state.earlier) or (state.remembered and task.kind == "fact")
    return Assignment(
        **state.model_dump(include={"run_id", "options", "language", "excluded", "unwanted"}),
        task=task,
        entry=entry.model_copy(update={"asked": asked}),
        own_words=state.parts[task.part] if task.part < len(state.parts) else state.asked,
        in_hand=state.known,
        offline=in_hand_first and not (entry.tries or state.deeper),
        private=any(link.private for link in links) or bool(learned & set(terms(" ".join([asked, *wordings])))),
        peers=len(state.tasks),
        step=step,
        queries=list({frozenset(terms(each)): each for each in reversed(wordings)}.values())[::-1],
        found=links,
    )
