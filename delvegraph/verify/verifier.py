"""The verifier: `checks` prepares and judges a claim, and `tools` scores it in between."""

from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import replace
from itertools import takewhile

from delvegraph import checks
from delvegraph.checks import Case, ClaimCheck, Headings
from delvegraph.settings import Settings
from delvegraph.text import language_name, language_of
from delvegraph.tools import Entailer, Entailment, Entails, use_device

from .clauses import clauses_of
from .orders import orders_among

_FURNITURE = {
    "This is an advertisement.": 0.5,
    "This says when a page was published, updated or reviewed.": 0.9,  # any dated release half fits it
    "This says when this page or this article was last changed.": 0.5,
    "This counts a page's readers, comments or shares.": 0.5,
}
"""What a page says besides its content, and the probability from which a sentence counts as that."""
_SURE = 0.9
_CLAUSE = 0.3
"""The share of a whole sentence's probability that each of its clauses needs."""


class Verifier:
    """Decides whether a source supports a claim. Runs, `verify` and `check_claim` all come through here."""

    def __init__(self, settings: Settings, entailer: Entails | None = None) -> None:
        use_device(settings.device)
        self.settings = settings
        self._entailer = entailer or Entailer(settings.verifier_model)
        stronger = getattr(self._entailer, "stronger", None) if settings.on("second_judge") else None
        self._second: Entails | None = stronger and stronger()
        self._english_only = False

    @property
    def scorers(self) -> list[str]:
        """The models that have judged so far, each with the precision that it ran in."""
        return sorted(getattr(self._entailer, "used", ()))

    def can_judge(self, language: str) -> bool:
        return (language == "en" or not self._english_only) and self._entailer.knows(language)

    def alone(self) -> "Verifier":
        """For the little that a judge leaves open, which is worth no second judge and no model for other languages."""
        alone = copy(self)
        alone._second = None
        alone._english_only = isinstance(self._entailer, Entailer) and not self.settings.verifier_model
        return alone

    def load_ahead(self, language: str) -> None:
        """Begin to load the models that will judge a text in this language."""
        for each in [self._entailer, self._second if language == "en" else None]:
            if isinstance(each, Entailer) and self.settings.on("verifier"):
                each.load_ahead(multilingual=language != "en")

    def stance(self, text: str, question: str) -> Entailment:
        """How a text bears on what a question supposes."""
        foreign = {language_of(text), language_of(question)} != {"en"}
        if foreign and self._english_only:
            return Entailment(0, 0)
        return self._entailer.score([(text, question.rstrip("?？ ") + ".")], multilingual=foreign)[0]

    def orders(self, sentences: Iterable[tuple[str, int, int]]) -> set[str]:
        """Of these sentences, each a text and a place in it, those that are an order or that one introduces."""
        led = {text[start:end]: checks.lead_in(text, start) for text, start, end in sentences}
        found = orders_among([*led, *led.values()], self._entailer, self._second)
        return {sentence for sentence, before in led.items() if {sentence, before} & found}

    def furniture(self, sentences: Sequence[str]) -> set[str]:
        """Those that advertise, or speak of the page that they stand on. Only the second judge can tell."""
        if not (self._second and sentences):
            return set()
        pairs = [(each[:300], reading) for each in sentences for reading in _FURNITURE]
        scores = iter(self._second.score(pairs))
        return {each for each in sentences if sum(next(scores).entailed > cut for cut in _FURNITURE.values())}

    def check(
        self, claim: str, source_text: str, *, title: str = "", headings: Headings | None = None, asked: str = ""
    ) -> ClaimCheck:
        """Raises ScorerUnavailable if a model fails."""
        case, scores = self.weigh(checks.prepare_case(claim, source_text, title, headings, asked))
        check = replace(checks.judge_case(case, scores or [], self.settings.strictness), judged=scores is not None)
        if not (check.supported or check.contradicted) and case.second and len(clauses := clauses_of(claim)) > 1:
            # Clauses that rest on different passages do not fit in one window.
            own = (self.check(each, source_text, title=title, headings=headings, asked=asked) for each in clauses)
            if len(parts := list(takewhile(lambda each: each.supported and each.score > 0.7, own))) == len(clauses):
                spans = sorted({span for each in parts for span in each.spans})
                return ClaimCheck(True, min(each.score for each in parts), checks.quote_of(source_text, spans), spans)
        flaw = self.flaw(case) if check.supported else ""
        return replace(check, supported=False, score=0.0, reason=flaw) if flaw else check

    def check_many(self, items: Iterable[tuple[str, str, str]]) -> list[ClaimCheck]:
        """One decision for each claim, source text and title."""
        return [self.check(claim, source_text, title=title) for claim, source_text, title in items]

    def flaw(self, case: Case) -> str:
        """Why a claim that passes still fails, if it does: one of its clauses is false, or it rests on an order."""
        clauses = clauses_of(case.claim) if case.second and case.premises else []
        if self._second and len(clauses) > 1:
            whole, *parts = self._second.score([(case.premises[-1], each) for each in (case.claim, *clauses)])
            if min(parts).entailed < _CLAUSE * whole.entailed:
                return f"the source does not say this: “{clauses[parts.index(min(parts))]}”"
        return checks.AN_ORDER if self.orders((case.source, *span) for span in case.spans) else ""

    def weigh(self, case: Case) -> tuple[Case, list[Entailment] | None]:
        """What a decision is made from: the case, with a score for each premise, or None in an unknown language."""
        mixed = case.premises and language_of(case.source) != "en"  # a line of foreign names does not make a page so
        codes = {language_of(case.claim), language_of(case.premises[-1]) if mixed else "en"}
        if unknown := sorted(code for code in codes if not self.can_judge(code)):
            why = f"the verifier cannot judge {language_name(unknown[0])}"
            objection = checks.Objection(
                "", "no words of a source were found to back it" if self._english_only else why
            )
            return replace(case, premises=[], objection=objection), None
        foreign, pairs = codes != {"en"}, [(text, case.claim) for text in case.premises]
        case = replace(case, second=bool(self._second) and not foreign and not case.objection)
        scores = self._entailer.score(pairs[:1], multilingual=foreign)
        if self._second and case.second and pairs and checks.in_doubt(case, scores[0]):
            return case, scores + self._second.score(pairs[1:])
        if pairs and not case.second and max(scores[0]) < _SURE:  # the wide window seldom overturns a sure score
            return case, scores + self._entailer.score(pairs[1:], multilingual=foreign)
        return case, scores * len(pairs)
