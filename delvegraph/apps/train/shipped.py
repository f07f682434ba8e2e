"""Scenarios made from a few invented topics. The production checks decide which are kept, and what answers them."""

from collections.abc import Iterator
from importlib.resources import files

from pydantic import TypeAdapter

from delvegraph.nodes import Answer, Comparison, comparison_tasks
from delvegraph.prompts import render
from delvegraph.state import Record, digest
from delvegraph.text import sentences

from .reward import Reward
from .scenario import Scenario, chat


class Fact(Answer):
    question: str


class Topic(Record):
    name: str
    pages: dict[str, str]
    facts: list[Fact]
    section: str
    """A question that the first two sentences of the first page bear on."""
    request: str
    aspects: list[str]
    comparison: str
    """It compares the subjects of the pages."""
    ask: str


def shipped_scenarios(reward: Reward) -> list[Scenario]:
    topics = TypeAdapter(list[Topic]).validate_json(files(__package__).joinpath("topics.json").read_bytes())
    return [each for topic in topics for each in (*_lookups(topic, reward), _section(topic), *_plans(topic))]


def _lookups(topic: Topic, reward: Reward) -> Iterator[Scenario]:
    """Each fact that the checks keep; and every other one again, without the sentences in which they found it."""
    for number, fact in enumerate(topic.facts):
        reply = Answer(answer=fact.answer, statement=fact.statement)
        pages = sorted(topic.pages.items(), key=lambda page: digest(fact.question, page[0]))
        whole = _lookup(topic, fact.question, pages)
        if found := reward.finding(whole, reply):
            quotes = [span.quote for span in found.spans if fact.answer in span.quote]
            yield whole.model_copy(update={"answerable": True, "expected": [fact.answer], "quotes": quotes})
            rest = [(title, " ".join(each for each in sentences(text) if each not in quotes)) for title, text in pages]
            if number % 2 == 0 and not reward.finding(lacking := _lookup(topic, fact.question, rest), reply):
                yield lacking.model_copy(update={"answerable": False})


def _lookup(topic: Topic, question: str, pages: list[tuple[str, str]]) -> Scenario:
    prompt = render("analyzer", [f"[{title}] {text}" for title, text in pages], question=question)
    return Scenario(kind="analyzer", topic=topic.name, question=question, texts=pages, messages=chat(prompt))


def _section(topic: Topic) -> Scenario:
    title, text = next(iter(topic.pages.items()))
    notes = [(title, sentence) for sentence in sentences(text)[:2]]
    items = [f"{n}. [{title}] {note}" for n, (_, note) in enumerate(notes, start=1)]
    prompt = render("builder", items, question=topic.section, count=len(notes), language="English", advice="")
    return Scenario(kind="builder", topic=topic.name, question=topic.section, texts=notes, messages=chat(prompt))


def _plans(topic: Topic) -> Iterator[Scenario]:
    messages = chat(render("facets", question=topic.request))
    yield Scenario(kind="facets", topic=topic.name, question=topic.request, messages=messages, expected=topic.aspects)
    if tasks := comparison_tasks(Comparison(subjects=list(topic.pages), via="", ask=topic.ask), topic.comparison, 0):
        yield Scenario(
            kind="comparison",
            topic=topic.name,
            question=topic.comparison,
            messages=chat(render("comparison", question=topic.comparison)),
            expected=[task.question for task in tasks],
        )
