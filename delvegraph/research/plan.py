"""Turning a message into a brief and tasks."""

import re
from contextlib import suppress
from typing import Any

from delvegraph.errors import BadReply
from delvegraph.prompts import render, replies
from delvegraph.settings import Settings
from delvegraph.state import Brief, State, Task
from delvegraph.text import fold, language_name, language_of, overlap, terms
from delvegraph.text.message import counts_off, is_question, items_of, parts_of, without_addresses
from delvegraph.tools import Model

LONG = 2000
"""Characters. A longer message is a source to read, and prompts hold only its ends."""
MOST_TASKS = 24
ANGLES = {"quick": 2, "standard": 5, "deep": 8}
"""The tasks of a broad request, beside the request itself."""


def own_words(message: str) -> str:
    if len(message) <= LONG:
        return message
    asking = parts_of(message).asking
    return asking if 0 < len(asking) <= LONG else f"{message[: LONG // 3]} … {message[-LONG // 3 :]}"


def planned(state: State, settings: Settings, model: Model) -> tuple[Brief, list[Task], dict[str, Any]]:
    """The brief, the tasks, and all that the planner said. With no usable plan, the message is its own."""
    message = own_words(without_addresses(state.asked)) or state.asked
    said = _asked(message, state, settings, model)
    astray = overlap(message, said.get("request", message)) < 0.25 or not (said.get("tasks") or said.get("columns"))
    if astray and not (state.capable or state.thread or state.pasted):
        said = {}  # it has planned nothing, or for another message, or in another language
    searched = " ".join(words for each in said.get("tasks", []) for words in each["searches"])
    ruled_out = [each for each in said.get("leave_out", []) if terms(each) and overlap(each, message) == 1]
    brief = Brief(
        message=message,
        request=_line(said.get("request", "")) or _line(f"{state.thread[-1][0] if state.thread else ''} {message}"),
        form=_line(said.get("form", ""))[:200],
        words=min(max(said.get("words", 0), 0), 6000),
        broad=(said.get("broad", False) or state.deeper == "section") and settings.style != "answer",
        leave_out=[each for each in ruled_out if state.capable or overlap(each, searched) < 1],
        revises=bool(said.get("revises") and not state.deeper),
    )
    asked = {_line(each["question"]): each["searches"] for each in said.get("tasks", []) if terms(each["question"])}
    if not (asked or brief.revises):
        parts = [] if state.pasted else items_of(message)
        asked = {_line(each): [] for each in (parts if len(parts) > 1 else [brief.request])}
    questions = list(asked)[: ANGLES[settings.depth] if brief.broad else MOST_TASKS]
    if brief.revises or (brief.broad and len(questions) > 1):  # the planner's angles may all miss
        questions = list(dict.fromkeys([brief.request, *questions]))
    columns = list(dict.fromkeys(_line(each)[:80] for each in said.get("columns", []) if each.strip()))
    if columns and said.get("every_file"):
        return (
            brief.model_copy(update={"revises": False}),
            [Task(id="t1", question=brief.request, columns=columns)],
            said,
        )
    only_papers = not (settings.backends() or settings.docs) or settings.style == "academic" or settings.scholar
    papers, computed = bool(settings.scholars() and (only_papers or said.get("papers"))), bool(said.get("computed"))
    short = len(message) < 300 and (state.capable or not items_of(message)[1:])  # or a lost question would seem planned
    tasks = []
    for number, question in enumerate(questions, 1):
        as_typed = [message] * (len(questions) == 1 and short and not (state.thread or state.pasted))
        others = wordings([question, *map(_line, asked.get(question, [])[:3]), *as_typed])[1:]
        tasks.append(Task(id=f"t{number}", question=question, other_words=others, papers=papers, computed=computed))
    return brief, tasks, said


def _asked(message: str, state: State, settings: Settings, model: Model) -> dict[str, Any]:
    """A model that failed the exam says yes to nearly anything, so it is asked only what the message may well mean."""
    every_file = bool(state.catalogue) and (state.capable or counts_off(message, " ".join(state.catalogue[1:2])))
    applies = {
        "revises": bool(state.earlier) and (state.capable or not is_question(message)),
        "pasted": bool(state.pasted),
        "papers": bool(settings.scholars()),
        "computed": bool(state.sheets),
        "every_file": every_file,
        "columns": every_file,
    }
    further = [name for name, does in applies.items() if does]
    more = [conversation(state, 1500), "\n".join(state.catalogue[0 if every_file else 2 :])]
    more += ["\n".join(["Also give:", *(f"- {name}: {replies.FURTHER[name][1]}" for name in further)])] * bool(further)
    prompt = render("planner", today=state.today, more="\n\n".join(filter(None, more)), message=message)
    with suppress(BadReply):
        return model.fill("planner", replies.plan_with(further), prompt, 700 + len(message) // 2).model_dump()
    return {}


def language_for(said: dict[str, Any], state: State) -> str:
    """A model that failed the exam may name any language, so it is believed only if the message may have named it."""
    code = str(said.get("language", "")).strip().lower()[:2]
    named = fold(language_name(code)) in fold(state.asked) or code == language_of(state.asked)
    return code if re.fullmatch("[a-z]{2}", code) and (state.capable or named) else state.language


def wordings(queries: list[str]) -> list[str]:
    """Without those that have the same words as an earlier one, or none."""
    words = [set(terms(each)) for each in queries]
    return [each for at, each in enumerate(queries) if words[at] and words[at] not in words[:at]] or queries[:1]


def conversation(state: State, characters: int) -> str:
    """The thread so far. The last reply has so many characters, and each earlier one a quarter of that."""
    turns = [
        f"They asked: {own_words(asked)[:600]}\nYou replied: {reply[: characters // (4 if left else 1)] or '(nothing)'}"
        for left, (asked, reply) in zip(reversed(range(len(state.thread))), state.thread, strict=True)
    ]
    return "\n".join(["The conversation so far:", *turns]) if turns else ""


def _line(text: str) -> str:
    return " ".join(text.split())[:600]
