"""Scenarios made from a few invented topics. The production checks decide which are kept, and what answers them."""

from collections.abc import Iterator
from importlib.resources import files

from pydantic import TypeAdapter

from delvegraph.prompts import render, replies
from delvegraph.state import Record, digest
from delvegraph.text import sentences

from .reward import Reward, asked_of_each
from .scenario import Scenario, chat


class Fact(replies.Answer):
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
        reply = replies.Answer(answer=fact.answer, statement=fact.statement)
        pages = sorted(topic.pages.items(), key=lambda page: digest(fact.question, page[0]))
        whole = _lookup(topic, fact.question, pages)
        if found := reward.finding(whole, reply):
            quotes = [span.quote for span in found.spans if fact.answer in span.quote]
            yield whole.model_copy(update={"answerable": True, "expected": [fact.answer], "quotes": quotes})
            rest = [(title, " ".join(each for each in sentences(text) if each not in quotes)) for title, text in pages]
            if number % 2 == 0 and not reward.finding(lacking := _lookup(topic, fact.question, rest), reply):
                yield lacking.model_copy(update={"answerable": False})


def _lookup(topic: Topic, question: str, pages: list[tuple[str, str]]) -> Scenario:
    prompt = render("analyzer", [line for title, text in pages for line in (f"# {title}", text)], question=question)
    return Scenario(kind="analyzer", topic=topic.name, question=question, texts=pages, messages=chat(prompt))


def _section(topic: Topic) -> Scenario:
    title, text = next(iter(topic.pages.items()))
    notes = [(title, sentence) for sentence in sentences(text)[:2]]
    items = [f"- [{title}] {note}" for _, note in notes]
    prompt = render("builder", items, question=topic.section, language="English", advice="")
    return Scenario(kind="builder", topic=topic.name, question=topic.section, texts=notes, messages=chat(prompt))


def _plans(topic: Topic) -> Iterator[Scenario]:
    yield Scenario(kind="facets", topic=topic.name, question=topic.request, expected=topic.aspects)
    plan = replies.Comparison(subjects=list(topic.pages), ask=topic.ask, first="", pick="earliest")
    if asked := asked_of_each(topic.comparison, plan):
        yield Scenario(kind="comparison", topic=topic.name, question=topic.comparison, expected=asked)
