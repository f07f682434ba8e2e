"""A small world for whole runs: a web of invented pages, and a scripted model that reads it honestly."""

import re
from contextlib import contextmanager
from dataclasses import dataclass

from delvegraph import runner
from delvegraph.graph import Toolbox
from delvegraph.settings import EXAMPLE_LIBRARY, load_settings
from delvegraph.text import overlap, sentences

from .model_server import ModelServer
from .scorers import SilentReader, WordEntailer, WordRanker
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

WANTS = {COMPARISON: "winner", SURVEY: "report"}
STEPS = {CHAIN: "Where was Ines Marlow born?"}
COMPARISONS = {
    COMPARISON: {
        "subjects": ["Harlow Mill", "Dale Mill"],
        "ask": "When was X founded?",
        "first": "",
        "pick": "earliest",
    }
}
FACETS = {"Looms": "Harlow Mill looms", "Cloth": "Harlow Mill cloth"}
SURVEY_PLAN = {"searches": list(FACETS.values()), "leave_out": [], "length": "", "reader": "", "table": "none"}
ANSWERS = {
    LOOKUP: ("Ines Marlow", "Ines Marlow founded Harlow Mill."),
    "Who founded Dale Mill?": ("Tomas Reyl", "Tomas Reyl founded Dale Mill."),
    "When was Harlow Mill founded?": ("1871", "Harlow Mill was founded in 1871."),
    "When was Dale Mill founded?": ("1858", "Dale Mill was founded in 1858."),
    "Where was Ines Marlow born?": ("Port Selden", "Ines Marlow was born in Port Selden."),
    "How many inhabitants had Port Selden?": ("14,300", "Port Selden had 14,300 inhabitants."),
    "Who built the Selden Head lighthouse?": ("Ada Quist", "Ada Quist built the Selden Head lighthouse."),
}


def honest(request):
    """The reply that a good model would give, by the schema asked for."""
    prompt = request.prompt
    notes = re.findall(r"^(?:- )?(?:\[[^\]]*\] |(?<=- ))(.*)", prompt, re.MULTILINE)
    passages, _, question = prompt.rpartition("Question: ")
    answer, statement = ANSWERS.get(question.partition("\n")[0], ("", ""))
    known = answer and overlap(statement, passages) == 1
    match request.schema:
        case "Asks":
            whole = prompt.startswith(("Write", "Describe"))
            parts = [prompt] if whole else [each.removeprefix("Also, ") for each in sentences(prompt)]
            wants = [WANTS.get(each, "report" if whole else "name") for each in parts]
            return {"asks": [{"question": q[0].upper() + q[1:], "wants": w} for q, w in zip(parts, wants, strict=True)]}
        case "Comparison":
            return COMPARISONS.get(prompt, {"subjects": [], "ask": "", "first": "", "pick": "none"})
        case "Survey":
            return SURVEY_PLAN
        case "Answer":
            return {"answer": answer, "statement": statement} if known else {"answer": "", "statement": ""}
        case "Account":
            return {"answer": statement if known else "unknown"}
        case "NextStep":
            return {"next": STEPS.get(prompt, prompt)}
        case "Rewritten" if "\nName: " in prompt:
            return {"question": f"How many inhabitants had {prompt.rpartition('Name: ')[2]}?"}
        case "Rewritten":
            return {"question": prompt.rpartition("Follow-up: ")[2]}
        case "Headings":
            groups = re.split(r"^Group \d+:", prompt.partition("The report answers")[0], flags=re.MULTILINE)[1:]
            names = [max(FACETS, key=lambda name: group.lower().count(name.lower())) for group in groups]
            return {"title": "Harlow Mill", "sections": [{"group": n, "heading": h} for n, h in enumerate(names, 1)]}
        case "Outline":
            return {"title": "", "sections": []}
        case "Sentence" if request.system.startswith("Join"):
            return {"sentence": f"{notes[0].rstrip('.')}, and {notes[1]}"}
        case "Section" if passages:
            return {"sentences": [f"And so, {note}" for note in notes[:1]]}
        case "Section":
            return {"sentences": [f"In fact, {note}" for note in notes]}
        case "Sentence":
            return {"sentence": notes[0] if notes else prompt.splitlines()[1]}
        case "Link":
            return {"name": ""}
        case "Ruling":
            return {"verdict": "unclear"}
        case "Decision":
            return {"yes": False}
        case "Translation":
            return {"lines": [line for line in prompt.splitlines()[1:] if line]}
        case "Operation":
            return {"operation": "lookup", "column": "", "where_column": "", "where_value": ""}
        case _:
            return {name: [] for name in (request.json_schema or {}).get("properties", {})}


def toolbox(**flags):
    """Tools that load no weights."""
    return Toolbox(load_settings(**flags), ranker=WordRanker(), entailer=WordEntailer(), reader=SilentReader())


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
        box = toolbox(**self.settings(**flags))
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
