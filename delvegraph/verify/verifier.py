"""The verifier: `checks` prepares and judges a claim, and `tools` scores it in between."""

from collections.abc import Sequence
from dataclasses import replace

from delvegraph.checks import Case, ClaimCheck, judge_case, prepare_case
from delvegraph.settings import Settings, Strictness, load_settings
from delvegraph.text import language_name, language_of
from delvegraph.tools import Entailer, Entailment, Entails

_SURE = 0.9


class Verifier:
    """Decides whether a source supports a claim. Runs, `verify` and `check_claim` all come through here."""

    def __init__(self, settings: Settings, entailer: Entails | None = None) -> None:
        self._strictness = settings.strictness
        self._entailer = entailer or Entailer(settings.verifier_model)

    def can_judge(self, language: str) -> bool:
        return self._entailer.knows(language)

    def check(self, claim: str, source_text: str, *, title: str = "") -> ClaimCheck:
        return self.check_many([(claim, source_text, title)])[0]

    def stance(self, text: str, question: str) -> Entailment:
        """How a text bears on what a question supposes."""
        foreign = {language_of(text), language_of(question)} != {"en"}
        return self._entailer.score([(text, question.rstrip("?？ ") + ".")], multilingual=foreign)[0]

    def answers(self, text: str, question: str, answer: str) -> float:
        """How likely it is that a text gives this answer to this question, and not to one like it."""
        return self.stance(text, f"{question.rstrip('?？ ')}? {answer}").entailed

    def check_many(self, items: Sequence[tuple[str, str, str]]) -> list[ClaimCheck]:
        """One decision for each (claim, source text, title). Raises ScorerUnavailable if the model fails."""
        return [
            judge_case(case, scores, self._strictness)
            if scores is not None
            else replace(judge_case(case, [], self._strictness), judged=False)
            for case, scores in self.weigh(items)
        ]

    def weigh(self, items: Sequence[tuple[str, str, str]]) -> list[tuple[Case, list[Entailment] | None]]:
        """What decisions are made from: each case with the model's scores, or None in an unknown language."""
        cases = [prepare_case(*item) for item in items]
        languages = [_languages(case) for case in cases]
        unknown = [min((code for code in codes if not self.can_judge(code)), default=None) for codes in languages]
        asked = [
            (case, codes != {"en"})
            for case, codes, language in zip(cases, languages, unknown, strict=True)
            if case.premises and not language
        ]
        narrow = self._score(asked, 0)
        # The wide window costs most of the time, and seldom overturns a sure score.
        doubtful = [(case, foreign) for case, foreign in asked if max(narrow[case.premises[0], case.claim]) < _SURE]
        scores = narrow | self._score(doubtful, -1)
        return [
            (replace(case, premises=[], objection=f"the verifier cannot judge {language_name(language)}"), None)
            if language
            else (
                case,
                [scores.get((text, case.claim), scores[case.premises[0], case.claim]) for text in case.premises],
            )
            for case, language in zip(cases, unknown, strict=True)
        ]

    def _score(self, asked: list[tuple[Case, bool]], window: int) -> dict[tuple[str, str], Entailment]:
        """One premise of each case, by the model for its languages."""
        scores: dict[tuple[str, str], Entailment] = {}
        for multilingual in (False, True):
            if pairs := [(case.premises[window], case.claim) for case, foreign in asked if foreign == multilingual]:
                scores |= zip(pairs, self._entailer.score(pairs, multilingual=multilingual), strict=True)
        return scores


def _languages(case: Case) -> set[str]:
    """Of the claim and of what it is read against. A line of foreign names does not make an English page foreign."""
    foreign = case.premises and language_of(case.source) != "en"
    return {language_of(case.claim), language_of(case.premises[-1]) if foreign else "en"}


def check_claim(
    claim: str,
    source_text: str,
    *,
    title: str = "",
    strictness: Strictness | None = None,
    verifier_model: str | None = None,
) -> ClaimCheck:
    """Whether a text supports a claim, by the verifier that runs use. Options left out come from the settings."""
    settings = load_settings(strictness=strictness, verifier_model=verifier_model)
    return Verifier(settings).check(claim, source_text, title=title)
