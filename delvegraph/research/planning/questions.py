"""From a message to the questions in it. The model reads the message; code keeps the plan to what the user said."""

import re
from contextlib import suppress
from difflib import get_close_matches
from functools import partial

from delvegraph.checks import names
from delvegraph.errors import BadReply
from delvegraph.prompts import render, replies
from delvegraph.state import Task
from delvegraph.text import overlap, sentences, terms, word_count
from delvegraph.tools import Model

from .message import is_question, items_of

MOST_TASKS = 24
_PLACEHOLDER = re.compile(r"(?<![\w-])X(?![\w-])")
_BRIEF = 18
_SHORT = 45
"""Words. A message this short is shown to the analyzer as typed, since a small model's rewording loses details."""


def standing_alone(message: str, earlier: str, model: Model) -> str:
    """A follow-up, with names in place of its pronouns."""
    if earlier:
        with suppress(BadReply):
            prompt = render("follow_up", earlier=earlier, question=message)
            rewritten = model.fill("planner", replies.Rewritten, prompt, 120).question
            if overlap(message, rewritten) > 0.6 and overlap(rewritten, f"{earlier} {message}") > 0.8:
                return rewritten
    return message


def questions_of(message: str, model: Model) -> list[Task]:
    """A task for each thing asked. An item of the message that the model passed over gets one in its own words."""
    asks: list[replies.Ask] = []
    with suppress(BadReply):
        asks = model.fill("planner", replies.Asks, render("planner", question=message), 100 + len(message) // 2).asks
    asks = list({ask.question: ask for ask in asks if terms(ask.question) and _from(ask.question, message)}.values())
    items = items_of(message)
    if len(items) > 1 and not any(ask.wants == "report" for ask in asks):
        asks += [replies.Ask(question=item, wants="explanation") for item in _passed_over(items, asks)]
    asks = asks or [replies.Ask(question=message, wants="explanation" if is_question(message) or items else "report")]
    typed = message if len(asks) == 1 and word_count(message) <= _SHORT else ""
    return [_task(number, ask, typed, message) for number, ask in enumerate(asks[:MOST_TASKS])]


def is_brief(message: str) -> bool:
    """One short question. It is answered first, whatever the model calls it: the evidence says if a report is due."""
    return is_question(message) and len(sentences(message)) == 1 and word_count(message) <= _BRIEF


def _task(number: int, ask: replies.Ask, typed: str, message: str) -> Task:
    """The model's wording is always searched for. Evidence is held to it only if it adds little of its own."""
    question = typed or ask.question
    bare = ask.wants == "name" and overlap(question, " ".join(names(question))) == 1  # it asks nothing of its subject
    return Task(
        id=f"t{number + 1}",
        part=number,
        question=question,
        wants="explanation" if bare or (ask.wants == "report" and is_brief(message)) else ask.wants,
        broad=bare or ask.wants == "report",
        mended=ask.question if _from(ask.question, message, 0.75) else question,
        other_words=[ask.question],
    )


def _from(text: str, message: str, share: float = 0.3) -> bool:
    """Whether its words are the message's, allowing for mended spelling."""
    said, own = set(terms(message)), set(terms(text))
    return sum(bool(get_close_matches(term, said, 1, 0.7)) for term in own) >= share * len(own)


def _passed_over(items: list[str], asks: list[replies.Ask]) -> list[str]:
    """Each ask stands for the item that is nearest to it, and for any other that it holds whole."""
    nearest = {max(items, key=partial(_shared, ask.question)) for ask in asks}
    return [each for each in items if each not in nearest and all(overlap(each, ask.question) < 0.8 for ask in asks)]


def _shared(one: str, other: str) -> float:
    return overlap(one, other) + overlap(other, one)


def compared(task: Task, model: Model) -> list[Task]:
    """The same question for each subject, where their dates or figures decide the task."""
    try:
        plan = model.fill("planner", replies.Comparison, render("comparison", question=task.question), 140)
    except BadReply:
        return [task]
    if len(subjects_in(plan.subjects, task.question)) < 2:
        return [task.model_copy(update={"wants": "name"})]
    return sides_of(task, plan) or [task]


def sides_of(task: Task, plan: replies.Comparison) -> list[Task]:
    subjects = subjects_in(plan.subjects, task.question)
    ask = plan.ask
    for subject in subjects:
        ask = ask.replace(subject, "X")
    if len(subjects) < 2 or plan.pick == "none" or len(_PLACEHOLDER.findall(ask)) != 1 or re.search(r"\bY\b", ask):
        return []
    return [
        Task(
            id=f"{task.id}.{number}",
            part=task.part,
            question=about(subject, ask),
            wants="date" if plan.pick in ("earliest", "latest") else "number",
            first=about(subject, plan.first) if _PLACEHOLDER.search(plan.first) else "",
            subject=subject,
            pick=plan.pick,
        )
        for number, subject in enumerate(subjects, start=1)
    ]


def subjects_in(subjects: list[str], question: str) -> list[str]:
    """Subjects are printed, so they must be the user's own words."""
    return list(dict.fromkeys(each for each in subjects if terms(each) and overlap(each, question) == 1))


def about(subject: str, question: str) -> str:
    return _PLACEHOLDER.sub(lambda _: subject, question) if _PLACEHOLDER.search(question) else f"{subject}: {question}"


def decided(doubt: str, message: str, model: Model) -> bool:
    try:
        return model.fill("planner", replies.Decision, render("decide", question=message, doubt=doubt), 12).yes
    except BadReply:
        return False


def also_in_english(tasks: list[Task], model: Model) -> list[Task]:
    """Most sources are in English, so a question in another language is searched for in both."""
    lines = [task.mended or task.question for task in tasks[:MOST_TASKS]]
    with suppress(BadReply):
        prompt = render("translate", lines, language="English")
        english = model.fill("planner", replies.Translation, prompt, 60 + sum(map(len, lines))).lines
        if len(english) == len(tasks):
            pairs = zip(tasks, english, strict=True)
            return [task.model_copy(update={"other_words": [line, *task.other_words]}) for task, line in pairs]
    return tasks
