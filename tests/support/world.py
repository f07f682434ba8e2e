"""A small world for whole runs: a web of invented pages, and a scripted model that reads it honestly."""

import re
from contextlib import contextmanager
from dataclasses import dataclass

from delvegraph import runner
from delvegraph.graph import Toolbox
from delvegraph.settings import EXAMPLE_LIBRARY, load_settings
from delvegraph.text import overlap, sentences

from .judge import honest_judge
from .model_server import ModelServer
from .scorers import WordEntailer, WordRanker
from .web import MiniWeb

PAGES = {
    lines[0].removeprefix("# "): "\n".join(line for line in lines if line and not line.startswith("#"))
    for path in sorted(EXAMPLE_LIBRARY.glob("*-*.md"))
    if (lines := path.read_text("utf-8").splitlines())
}

LOOKUP = "Who founded Harlow Mill?"
CHAIN = "How many inhabitants had the town where Ines Marlow was born?"
COMPARISON = "Which was founded first, Harlow Mill or Dale Mill?"
DOUBLE = "Who founded Harlow Mill? Also, who built the Selden Head lighthouse?"
UNANSWERABLE = "Who founded the Eskby Textile Museum?"
SURVEY = "Write an overview of Harlow Mill: its looms and its cloth."

FACETS = {"What looms had Harlow Mill?": "Harlow Mill looms", "What cloth did Harlow Mill make?": "Harlow Mill cloth"}
SIDES = ["When was Harlow Mill founded?", "When was Dale Mill founded?"]
ANSWERS = {
    LOOKUP: ["Ines Marlow founded Harlow Mill."],
    "Who founded Dale Mill?": ["Tomas Reyl founded Dale Mill."],
    "When was Harlow Mill founded?": ["Harlow Mill was founded in 1871."],
    "When was Dale Mill founded?": ["Dale Mill was founded in 1858."],
    COMPARISON: ["Dale Mill was founded in 1858.", "Harlow Mill was founded in 1871."],
    "Where was Ines Marlow born?": ["Ines Marlow was born in Port Selden."],
    "How many inhabitants had Port Selden?": ["Port Selden had 14,300 inhabitants."],
    CHAIN: ["Port Selden had 14,300 inhabitants.", "Ines Marlow was born in Port Selden."],
    "Who built the Selden Head lighthouse?": ["Ada Quist built the Selden Head lighthouse."],
}
"""What the writer says, if each sentence is in a passage."""
LEADS = {CHAIN: "Port Selden inhabitants"}


def is_broad(message):
    return message.startswith(("Write", "Describe"))


def message_in(request):
    """The user's message, in a request to the planner or the writer."""
    return request.prompt.rpartition("Message: ")[2].partition("\n")[0]


def passages_in(request):
    """By number, each passage with its label."""
    ending = r"^(?:Today is|Message:|The request:|Your \w+|The \w+ (?:so far|answers|already))"
    parts = re.split(r"^\[(\d+)\] ", re.split(ending, request.prompt, flags=re.MULTILINE)[0], flags=re.MULTILINE)
    return {int(number): text.strip() for number, text in zip(parts[1::2], parts[2::2], strict=True)}


def is_writer(request):
    return request.system.startswith("You answer a person")


def section_in(request):
    """The heading of the section that the writer is to write, if any."""
    return "".join(re.findall(r"Write only “(.*?)”", request.prompt))


def last_reply_in(request):
    """The text that the writer is to revise, with its citations."""
    return request.prompt.partition("Your last reply:\n")[2].partition("\n\nToday is")[0]


def questions_in(message):
    parts = [message] if is_broad(message) else [each.removeprefix("Also, ") for each in sentences(message)]
    return [each[0].upper() + each[1:] for each in parts]


def plan(request, /, **changes):
    """The honest plan, with any fields changed."""
    message = message_in(request)
    questions = {SURVEY: list(FACETS), COMPARISON: SIDES}.get(message) or questions_in(message)
    tasks = [{"question": each, "searches": [FACETS[each]] if each in FACETS else []} for each in questions]
    brief = {"request": message, "language": "", "form": "", "words": 0, "broad": is_broad(message), "leave_out": []}
    further = {name: [] if name == "columns" else False for name in (request.json_schema or {}).get("properties", {})}
    return further | brief | {"tasks": tasks} | changes


def cited(statement, passages):
    """The statement with the number of a passage that has all its terms, or None."""
    number = next((number for number, text in passages.items() if overlap(statement, text) == 1), None)
    return number and f"{statement[:-1]} [{number}]."


def written(request):
    passages, message = passages_in(request), message_in(request)
    if is_broad(message):
        told = request.prompt.partition("The report already says:")[2]
        lines = ((number, line) for number, text in passages.items() for line in text.split("\n")[1:])
        said = [
            f"{each[:-1]} [{n}]."
            for n, line in lines
            for each in sentences(line)
            if each.endswith(".") and each not in told
        ]
        return " ".join(said[:2]) + "\n\n" + " ".join(said[2:12]) if said else f"MISSING: {message}"
    said, notes = [], []
    typed = "".join(re.findall(r"^They also ask: (.*)", request.prompt, re.MULTILINE))
    for question in questions_in(f"{message} {typed}".strip()):
        own = [cited(each, passages) for each in ANSWERS.get(question, [])]
        if own and all(own):
            said += own
        else:
            notes += [*(f"FOUND: {each}" for each in own if each), f"MISSING: {question}"]
            notes += [f"SEARCH: {LEADS[question]}"] if question in LEADS and any(own) else []
    return "\n".join([" ".join(said), *notes]).strip()


def honest(request):
    """The reply that a good model would give, by the schema asked for."""
    match request.schema:
        case "Plan":
            return plan(request)
        case "Verdicts":
            return honest_judge(request)
        case "Order":
            return {"sentence": sentences(request.prompt)[-1]}
        case "Analysis":
            useful = [number for number, text in passages_in(request).items() if not text.startswith("Port Selden")]
            return {"useful": useful, "disagree": [], "found": "", "searches": []}
        case "Outline":
            return {"title": "Harlow Mill", "sections": []}
        case "Row":
            return {"relevant": False, "cells": []}
        case None:
            return written(request)
        case _:
            return {name: [] for name in (request.json_schema or {}).get("properties", {})}


def toolbox(**flags):
    """Tools that load no weights."""
    return Toolbox(load_settings(**flags), ranker=WordRanker(), entailer=WordEntailer())


@dataclass
class World:
    web: MiniWeb
    model: ModelServer

    def settings(self, **flags):
        return {**self.web.settings, **self.model.settings("openai"), "disable": ["embeddings"], **flags}

    def flags(self):
        """The same, for the command line."""
        model = self.model.settings("openai")
        return [
            *("--provider", "openai", "--model", model["model"], "--base-url", model["base_url"]),
            *("--search", "searxng", "--searxng-url", self.web.url, "--allow-host", "127.0.0.1"),
            "--disable=embeddings",
        ]

    def run(self, question, *, out=None, follows="", listen=None, review=None, **flags):
        box = toolbox(**self.settings(**flags, review=review is not None))
        with runner.open_storage(box.settings) as storage:
            return runner.start(question, box, storage, out=out, follows=follows, listen=listen, review=review)

    def resume(self, run_id, **changes):
        box = toolbox()
        with runner.open_storage(box.settings) as storage:
            return runner.resume(run_id, box, storage, changes=changes)


@contextmanager
def world_of(reply=honest, pages=PAGES, **server):
    with MiniWeb(pages) as web, ModelServer(reply, **server) as model:
        yield World(web, model)
