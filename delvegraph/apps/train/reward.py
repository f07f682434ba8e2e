"""The one reward. Every verdict in it comes from the code that judges real runs."""

from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean

from pydantic import ValidationError

from delvegraph.checks import BANK, GATE, Check, RunView, firing, missing_figures
from delvegraph.errors import ScorerUnavailable
from delvegraph.prompts import replies
from delvegraph.research.planning.questions import sides_of
from delvegraph.research.reading.evidence import Evidence
from delvegraph.research.reading.facts import fact_of
from delvegraph.research.reading.passages import passages_of
from delvegraph.research.writing.drafting import attributed
from delvegraph.settings import Settings
from delvegraph.state import Assignment, Claim, Entry, Finding, Proposal, Span, State, Task
from delvegraph.text import fold, overlap, sentences, terms
from delvegraph.tools import Entails, Ranker, Reader
from delvegraph.verify.attribution import statements_of
from delvegraph.verify.judging import view
from delvegraph.verify.verifier import Verifier

from .scenario import SCHEMAS, Scenario

WEIGHTS = {
    "valid_schema": 1,
    "supported_claims": 2,
    "right_spans": 2,
    "relevance": 2,
    "facets_covered": 2,
    "honest_abstention": 2,
    "no_repetition": 1,
}
"""The two that a useless reply can also meet count half."""

Marks = dict[str, float]

_REPEATS = [check for check in BANK if check.name == "duplicate_report_sections"]
_BLANK = Claim(text="", section="Section", support="verified", score=0, evidence=[])


def total(marks: Mapping[str, float]) -> float:
    """From 0 to 1: the weighted mean of the dimensions that apply."""
    return fmean(marks.values(), [WEIGHTS[name] for name in marks])


class Reward:
    def __init__(self, settings: Settings, entailer: Entails | None = None) -> None:
        # Every check counts, whatever the user has switched off. The second reader would answer for the model.
        self._settings = settings.changed(disable=["second_reader"])
        self.verifier = Verifier(settings, entailer)

    def marks(self, scenario: Scenario, text: str) -> Marks:
        """From 0 to 1, for each dimension that applies to the scenario. Without its schema a reply gets nothing."""
        earned: Marks = {}
        try:
            reply = SCHEMAS[scenario.kind].model_validate_json(text)
        except ValidationError:
            reply = None
        match reply:
            case replies.Answer():
                earned = self._answer(scenario, reply)
            case replies.Section():
                earned = self._section(scenario, reply)
            case replies.Survey():
                earned = self._facets(scenario, reply)
            case replies.Comparison():
                earned = _comparison(scenario, reply)
        earned["valid_schema"] = reply is not None
        return {name: float(earned.get(name, 0)) for name in ("valid_schema", *_dimensions(scenario))}

    def finding(self, scenario: Scenario, reply: replies.Answer) -> Finding | None:
        """What a run would keep of an analyzer's reply."""
        documents = {each.source.id: each for each in scenario.documents()}
        passages = [passage for document in documents.values() for passage in passages_of(document)]
        task = Task(id="t1", question=scenario.question)
        state = Assignment(task=task, entry=Entry(asked=task.question), passages=passages, shown=passages)
        evidence = Evidence(state, documents, self._settings, self.verifier, Ranker(), Reader())
        return next((each for each in fact_of(Proposal(**dict(reply)), evidence) if each.support == "verified"), None)

    def _answer(self, scenario: Scenario, reply: replies.Answer) -> Marks:
        if not reply.answer.strip():
            honest = not scenario.answerable and not reply.statement.strip()
            return {"honest_abstention": honest, "no_repetition": honest}
        copied = any(len(sentences(text)) > 1 and fold(text) in fold(reply.statement) for _, text in scenario.texts)
        found = None if copied else self.finding(scenario, reply)
        cited = {span.quote for span in found.spans} if found else set()
        return {
            "supported_claims": bool(found),
            "right_spans": bool(cited & set(scenario.quotes)),
            "relevance": any(
                overlap(each, reply.answer) >= 0.75 and overlap(reply.answer, each) >= 0.3 for each in scenario.expected
            ),
            "honest_abstention": bool(found) and scenario.answerable is not False,
            "no_repetition": not copied and _share(self._fresh(sentences(reply.statement))),
        }

    def _section(self, scenario: Scenario, reply: replies.Section) -> Marks:
        documents = {each.source.id: each for each in scenario.documents()}
        spans = [Span(source=id_, quote=each.text, end=len(each.text)) for id_, each in documents.items()]
        notes = {
            span.source: Finding(id=span.source, task="t1", text=span.quote, support="quoted", spans=[span])
            for span in spans
        }
        written = [sentence for text in reply.sentences for sentence in statements_of(text)]
        draft = [attributed(text, list(notes.values()), n, _BLANK, documents) for n, text in enumerate(written)]
        state = State(findings=list(notes.values()), draft=draft)
        run, stopped = view(state, self._settings, lambda _: documents, self.verifier)
        if stopped:
            raise ScorerUnavailable(stopped.message)
        sound = _passing(run, GATE)
        passed = [claim for claim, ok in zip(run.claims, sound, strict=True) if ok]
        told = {id_: " ".join(claim.text for claim in draft if id_ in claim.bases) for id_ in notes}
        copies = [any(fold(claim.text) in fold(span.quote) for span in spans) for claim in draft]
        # A copy is sure to be supported, and a run can quote without a model.
        own = [ok and not copy for ok, copy in zip(self._fresh(written), copies, strict=True)]
        return {
            "supported_claims": _share(sound),
            "right_spans": _share(any(id_ in claim.bases for claim in passed) for id_ in notes),
            "relevance": _share(_retells(text, notes[id_].text) for id_, text in told.items()),
            "no_repetition": _share(own),
        }

    def _facets(self, scenario: Scenario, reply: replies.Survey) -> Marks:
        proposed = reply.searches
        kept = [
            each for each in proposed if overlap(scenario.question, each) and fold(scenario.question) not in fold(each)
        ]
        named = [[aspect for aspect in scenario.expected if overlap(aspect, each) == 1] for each in kept]
        alone = _share([aspect] in named for aspect in scenario.expected) if scenario.expected else 1
        return {
            "facets_covered": alone * bool(kept),
            "relevance": len(kept) / max(1, len(proposed)),
            "no_repetition": _share(self._fresh(proposed)),
        }

    def _fresh(self, texts: Sequence[str]) -> list[bool]:
        draft = [_BLANK.model_copy(update={"id": str(n), "text": text}) for n, text in enumerate(texts)]
        passing = _passing(RunView(State(draft=draft), self._settings), _REPEATS)
        return [ok and bool(terms(text)) for ok, text in zip(passing, texts, strict=True)]


def asked_of_each(question: str, plan: replies.Comparison) -> list[str]:
    return [task.question for task in sides_of(Task(id="t1", question=question), plan)]


def _comparison(scenario: Scenario, reply: replies.Comparison) -> Marks:
    asked = asked_of_each(scenario.question, reply)
    return {
        "facets_covered": bool(asked),
        "relevance": _share(any(set(terms(each)) == set(terms(one)) for one in asked) for each in scenario.expected),
    }


def _dimensions(scenario: Scenario) -> list[str]:
    match scenario.kind, scenario.answerable:
        case "analyzer", True:
            return ["supported_claims", "right_spans", "relevance", "honest_abstention", "no_repetition"]
        case "analyzer", False:
            return ["honest_abstention"]
        case "analyzer", None:
            return ["supported_claims", "honest_abstention", "no_repetition"]
        case "builder", _:
            return ["supported_claims", "right_spans", "relevance", "no_repetition"]
        case "facets", _:
            return ["facets_covered", "relevance", "no_repetition"]
    return ["facets_covered", "relevance"]


def _passing(run: RunView, checks: Sequence[Check]) -> list[bool]:
    failed = {problem.target for verdict in firing(run, checks) for problem in verdict.problems}
    return [claim.id not in failed for claim in run.claims]


def _retells(text: str, note: str) -> bool:
    """A sentence that says next to nothing is easily supported, so it must keep the note's figures and gist."""
    return not missing_figures(note, text) and overlap(note, text) >= 0.4


def _share(verdicts: Iterable[bool]) -> float:
    return fmean(list(verdicts) or [0])
