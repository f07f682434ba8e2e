"""Code's hold on a model's plan: what becomes a task, and what is refused."""

import re
from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel, Field

from delvegraph.checks import mentions, names, ruled_out
from delvegraph.research.planning.cues import asking_word, is_open
from delvegraph.research.planning.question import clauses_of, invents, keywords, topic_of
from delvegraph.state import BRIDGE, Task
from delvegraph.text import fold, overlap, terms

MAX_FACETS = {"quick": 4, "standard": 8, "deep": 12}
_PLACEHOLDER = re.compile(r"(?<![\w-])X(?![\w-])")
_THEIRS = re.compile(r"\b(?:whose|has|have|had|with|of|by)\b|['’]s\b")


class Kind(BaseModel):
    kind: Literal["fact", "survey"]


class Chain(BaseModel):
    first: str
    then: str


class Comparison(BaseModel):
    subjects: list[str] = Field(max_length=4)
    via: str
    ask: str


class Facet(BaseModel):
    heading: str
    question: str


class Facets(BaseModel):
    subjects: list[str] = Field(max_length=4)
    facets: list[Facet] = Field(max_length=10)


def chain_tasks(chain: Chain, question: str, part: int) -> list[Task]:
    """Two links, if between them they ask what the question asks and nothing else."""
    then = _PLACEHOLDER.sub(BRIDGE, chain.then)
    both = f"{chain.first} {then}"
    if then.count(BRIDGE) != 1 or _PLACEHOLDER.search(chain.first) or not terms(then) or not terms(chain.first):
        return []
    if invents(chain.first, question) or invents(then, question) or overlap(question, both) < 0.35:
        return []
    if asking_word(question) not in ("", asking_word(then)):
        return []
    first = Task(id=f"t{part + 1}.1", question=chain.first, part=part)
    return [first, Task(id=f"t{part + 1}.2", question=then, part=part, after=first.id)]


def comparison_tasks(comparison: Comparison, question: str, part: int) -> list[Task]:
    """The same question for each subject, behind a link where it is about someone of theirs."""
    subjects = list(dict.fromkeys(each for each in comparison.subjects if terms(each) and overlap(each, question) == 1))
    ask = _PLACEHOLDER.sub(BRIDGE, comparison.ask)
    for subject in subjects:
        ask = ask.replace(subject, BRIDGE)
    if BRIDGE not in ask and (event := re.search(r"\b(?:was|were) (born|built|[a-z]+ed)\b", question)):
        ask = f"When was {BRIDGE} {event[1]}?"  # the model only repeated the question, which names the event itself
    if len(subjects) < 2 or ask.count(BRIDGE) != 1 or invents(ask, question):
        return []
    rest = question
    for subject in subjects:
        rest = rest.replace(subject, " ")
    # "Which band was formed first" is about the bands themselves, whatever role the model names.
    role = (
        comparison.via if terms(comparison.via) and overlap(comparison.via, rest) == 1 and _THEIRS.search(rest) else ""
    )
    tasks = []
    for number, subject in enumerate(subjects, start=1):
        own = Task(
            id=f"t{part + 1}.{number}",
            question=ask.replace(BRIDGE, subject),
            part=part,
            subject=subject,
            compares=question,
        )
        if role:
            link = own.model_copy(update={"id": f"{own.id}a", "question": f"Who is the {role} of {subject}?"})
            tasks += [link, own.model_copy(update={"question": ask, "after": link.id})]
        else:
            tasks.append(own)
    return tasks


def facet_tasks(reply: Facets, question: str, excluded: Sequence[str], limit: int) -> list[Task]:
    """The model's facets that stay within the question, and one for each clause that it passed over."""
    subjects = [subject for subject in reply.subjects if overlap(subject, question) == 1 and terms(subject)]
    sound = {
        fold(facet.question): facet
        for facet in reply.facets
        if terms(facet.question) and not invents(facet.question, question) and not ruled_out(facet.question, excluded)
    }
    facets = _one_thing_each(list(sound.values()))[:limit]
    planned = " ".join(f"{facet.heading} {facet.question}" for facet in facets)
    clauses = clauses_of(question)
    topic = topic_of(question)
    for clause in clauses:
        framing = len(clauses) > 1 and clause == clauses[0] and (is_open(clause) or bool(facets))
        covered = overlap(clause, planned) >= 0.3 or (bool(facets) and len(terms(clause)) < 2)
        if not framing and not covered and len(facets) < limit:
            whole = clause if mentions(clause, topic) else f"{topic}: {clause}"
            facets.append(Facet(heading=clause[:1].upper() + clause[1:], question=whole if clauses[1:] else question))
    planned = " ".join(f"{facet.heading} {facet.question}" for facet in facets)
    joined = [name for name in names(question) if re.search(rf"\band (?:the )?{re.escape(name)}", question)]
    for name in [name for name in joined if facets and not mentions(planned, name)][: limit - len(facets)]:
        clause = next((each for each in clauses if name in each), question)
        facets.append(Facet(heading=name, question=f"{name}: {keywords(clause)} {' '.join(names(topic))}"))
    return [
        Task(id=f"t{n}", kind="facet", question=facet.question, heading=facet.heading, subject=_about(facet, subjects))
        for n, facet in enumerate(facets or [Facet(heading="", question=question)], start=1)
    ]


def _one_thing_each(facets: list[Facet]) -> list[Facet]:
    """A facet headed "A and B" becomes two, or the commoner of the pair would take all its sentences."""
    split = []
    for facet in facets:
        pair = re.fullmatch(r"(\w+) and (\w+)", facet.heading)
        joined = pair and re.search(rf"\b({pair[1]}) and ({pair[2]})\b", facet.question, re.IGNORECASE)
        if pair and joined:
            split += [Facet(heading=pair[n], question=facet.question.replace(joined[0], joined[n])) for n in (1, 2)]
        else:
            split.append(facet)
    return split


def _about(facet: Facet, subjects: Sequence[str]) -> str:
    named = [subject for subject in subjects if mentions(facet.question, subject)]
    return named[0] if len(subjects) > 1 and len(named) == 1 else ""
