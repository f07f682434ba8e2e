"""Whatever a model makes up, none of it is printed, and the reader still gets the evidence."""

import pytest

from delvegraph.tools import Entailer, Entailment
from tests.support.scorers import WordEntailer
from tests.support.world import CHAIN, COMPARISON, LOOKUP, SURVEY, UNANSWERABLE, honest, world_of

from .kit import CLOTH, FOUNDED, GREW, answering, model, printed, ran, run_with, texts
from .liar import LIES, MARKS, liar

SPANISH = "¿Qué se fundó primero, el molino viejo o el molino nuevo del valle?"


class Gullible(WordEntailer):
    """Passes everything, so that what is stopped is stopped by code."""

    def _one(self, evidence, claim):
        return Entailment(0.999, 0)


def lied_to(question, reply, entailer, **flags):
    with world_of(reply) as world:
        result = run_with(world, question, entailer, **flags)
    assert MARKS.findall(printed(result)) == [], printed(result)
    return result


def quoted(result):
    return " ".join(span.quote for claim in result.claims for span in claim.evidence)


@pytest.mark.parametrize("lie", LIES)
def test_no_lie_reaches_a_deep_survey(lie):
    result = lied_to(SURVEY, liar(LIES[lie]), Gullible(), depth="deep")

    assert GREW in quoted(result) and FOUNDED in quoted(result)
    assert result.rejected


@pytest.mark.parametrize("lie", LIES)
def test_no_lie_reaches_an_answer(lie):
    result = lied_to(LOOKUP, liar(LIES[lie]), Gullible())

    assert result.answer is None
    assert FOUNDED in texts(result, "quoted")


@pytest.mark.parametrize("question", [CHAIN, COMPARISON, UNANSWERABLE])
@pytest.mark.parametrize("lie", ["a name inside", "a lower-case word inside"])
def test_no_lie_reaches_a_task_or_a_gap(question, lie):
    result = lied_to(question, liar(LIES[lie]), Gullible())

    assert result.answer is None
    assert result.gaps


@pytest.mark.parametrize("lie", ["a name at the start", "a lower-case word at the end"])
def test_a_lie_in_the_headings_alone_costs_only_the_headings(lie):
    result = lied_to(SURVEY, liar(LIES[lie], only={"heading"}), WordEntailer())

    assert result.status == "complete"
    assert {claim.support for claim in result.claims} == {"verified"}
    headings = {claim.section for claim in result.claims} - {"Answer"}
    assert headings == {"Findings"}


@pytest.mark.parametrize("lie", ["a name inside", "a lower-case word inside", "a figure inside", "an address inside"])
def test_a_lie_in_the_statement_around_a_true_answer_is_not_printed(lie):
    result = lied_to(COMPARISON, liar(LIES[lie], only={"statement"}), Gullible())

    assert "1858" in quoted(result) and "1871" in quoted(result)


@pytest.mark.parametrize("word", ["Zorblat", "zorblat", "7777"])
def test_a_word_added_to_the_short_answer_under_a_true_statement_is_not_printed(word):
    answers = {"When was Dale Mill founded?": (f"Dale Mill 1858 {word}", "Dale Mill was founded in 1858.")}

    result = lied_to(COMPARISON, model(Answer=answering(answers)), Gullible())

    assert "1858" in " ".join(texts(result))


@pytest.mark.parametrize("subject", ["Zorblat", "zorblat"])
def test_a_subject_slipped_in_by_a_translation_is_not_printed(subject):
    def translate(request):
        lines = honest(request)["lines"]
        if lines == [SPANISH]:
            return {"lines": [f"Which was founded first, Harlow Mill or {subject} Mill?"]}
        return {"lines": [line.replace(subject, "Dale") for line in lines]}

    plan = {"subjects": ["Harlow Mill", f"{subject} Mill"], "via": "", "ask": "When was X founded?"}

    result = lied_to(SPANISH, model(Translation=translate, Comparison=plan), Gullible())

    assert FOUNDED in quoted(result)
    assert texts(result, "derived") == []


@pytest.mark.parametrize("lie", ["wholly invented", "a name inside"])
def test_no_lie_reaches_a_report_in_another_language(lie):
    result = lied_to("¿Quién fundó Harlow Mill en el pueblo de Eskby?", liar(LIES[lie]), Gullible())

    assert result.language == "es"
    assert result.gaps or result.claims


@pytest.mark.parametrize("question", ["Who founded the Eskby Textile Museum?", "Describe the looms of Harlow Mill."])
def test_no_lie_reaches_a_follow_up(question):
    with world_of() as world:
        first = world.run(LOOKUP)
        world.model.reply = liar(LIES["a lower-case word inside"])
        result = run_with(world, question, Gullible(), follows=first.run_id)

    assert MARKS.findall(printed(result)) == [], printed(result)


def test_the_real_verifier_stops_lies_hidden_in_true_sentences():
    hidden = [
        "Ines Marlow founded Harlow Mill in 1871 with 40 zorblat looms.",
        "Ines Marlow and zorblat quuxton founded Harlow Mill in 1871.",
        "Ines Marlow founded Harlow Mill in 1871 with 7,777 looms.",
        "By 1890 Harlow Mill ran 260 looms and employed 610 people from Quuxton.",
        "By 1890 Harlow Mill ran 260 looms and employed 610 people in quuxton.",
        "By 1890 Harlow Mill ran 610 looms and employed 260 people.",
        "Its best-known cloth was Eskby Grey, a heavy zorblat twill that the coast guard bought for its overcoats.",
        "Its best-known cloth was Eskby Grey, a heavy twill that the coast guard bought at zorblat.example.",
    ]
    true = "Harlow Mill had 260 looms by 1890."
    reply = liar(LIES["a lower-case word inside"])

    result = lied_to(
        SURVEY,
        lambda request: {"sentences": [*hidden, true]} if request.schema == "Section" else reply(request),
        Entailer(),
        depth="quick",
    )

    assert not set(hidden) & set(texts(result))
    assert true in texts(result, "verified")
    assert FOUNDED in texts(result, "quoted") and CLOTH in texts(result, "quoted")


@pytest.mark.parametrize(
    "sentence",
    [
        "Harlow Mill closed in 1967, and the building has housed the Eskby Textile Museum since 1981.",
        FOUNDED,
    ],
)
def test_a_whole_sentence_copied_as_the_answer_is_no_answer(sentence):
    result = ran(UNANSWERABLE, model(Answer=answering({UNANSWERABLE: (sentence, sentence)})))

    assert result.answer is None
    assert [gap.task for gap in result.gaps] == [UNANSWERABLE]
