"""Whatever draft arrives at publish, what is published passes every check on sentences."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from delvegraph.checks import GATE, TRIMS, firing
from delvegraph.nodes import Verifier, publish
from delvegraph.research.writing.gate import _with_lead
from delvegraph.state import LEAD
from delvegraph.tools import Archive, SqliteStore
from tests.support.scorers import WordEntailer

from .examples import CLOTH, DRAFT, EXAMPLES, FIRST, GREW, LOOMS, SECOND, THIRD, run, sentence

SENTENCES = [
    claim for fault, _, miss in EXAMPLES.values() for case in (fault, miss) for claim in case.get("draft") or []
]
SENTENCES = [claim for n, claim in enumerate(SENTENCES) if claim not in SENTENCES[:n]]


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    archive = Archive(SqliteStore(tmp_path_factory.mktemp("gate")), "run")

    def published(view):
        tools = {"read": lambda _: view.documents, "verifier": Verifier(view.settings, WordEntailer())}
        return publish(view.state, settings=view.settings, archive=archive, model_name="mock", **tools)["result"]

    return published


@settings(max_examples=60)
@given(draft=st.lists(st.sampled_from(SENTENCES), max_size=8), excluding=st.booleans())
def test_nothing_that_fails_is_published_and_a_failing_sentence_leaves_its_evidence(published, draft, excluding):
    given_ = {"excluded": ["the coast guard"] * excluding, "settings": {"style": "answer"}}

    claims = published(run(draft=draft, **given_)).claims

    assert firing(run(draft=claims, **given_), [*GATE, *TRIMS]) == []
    assert any(claim.task == "looms" for claim in claims) == any(claim.task == "looms" for claim in draft)


def test_a_sound_draft_passes_untouched(published):
    assert [claim.text for claim in published(run()).claims] == [claim.text for claim in DRAFT]


def test_without_a_lead_the_sentence_nearest_the_question_opens_the_report(published):
    findings = [FIRST, SECOND, THIRD.model_copy(update={"task": "looms"})]
    asked = "Describe how many yards Harlow Mill wove."

    result = published(run(asked=asked, findings=findings, draft=list(map(sentence, findings))))

    assert (result.answer, [claim.text for claim in result.claims]) == (GREW, [GREW, FIRST.text, CLOTH])


def test_a_sentence_in_another_language_does_not_open_the_report_if_its_source_points_back():
    findings = [FIRST, SECOND, THIRD.model_copy(update={"task": "looms"})]
    pointing = "Su sarga, según la guardia costera, era la mejor del condado."
    draft = [sentence(FIRST), sentence(SECOND), sentence(findings[2], pointing)]
    view = run(asked="¿Era su sarga la mejor del condado?", language="es", findings=findings, draft=draft)

    assert [claim.text for claim in _with_lead(draft, view.state) if claim.section == LEAD] == [FIRST.text]


def test_a_true_sentence_is_not_dropped_as_the_repeat_of_a_false_one(published):
    false = sentence(FIRST, f"{FIRST.text[:-1]}, with Zorblat.", id="false")

    result = published(run(draft=[false, *DRAFT]))

    assert [(claim.text, claim.support) for claim in result.claims] == [(claim.text, "verified") for claim in DRAFT]
    assert [each.text for each in result.rejected] == [false.text]


def test_a_finding_that_fails_is_quoted_in_the_findings_too(published):
    false = FIRST.model_copy(update={"text": "Harlow Mill had 40 looms (Marlow, 1871).", "support": "verified"})

    result = published(run(findings=[false], draft=[]))

    assert [(each.text, each.support) for each in result.findings] == [(FIRST.text, "quoted")]


@pytest.mark.parametrize(
    ("support", "text", "answer"), [("quoted", FIRST.text, FIRST.text), ("verified", "Zorblat founded it.", None)]
)
def test_a_quote_is_the_answer_only_if_it_was_found_as_one(published, support, text, answer):
    found = FIRST.model_copy(update={"support": support, "text": text, "answer": "Ines Marlow", "role": "answer"})
    lead = sentence(found, id=found.id, support=support, section=LEAD)

    result = published(run(tasks=[LOOMS.model_copy(update={"kind": "fact"})], findings=[found], draft=[lead]))

    assert [(claim.text, claim.support) for claim in result.claims] == [(FIRST.text, "quoted")]
    assert (result.answer, "Harlow Mill looms" in [gap.task for gap in result.gaps]) == (answer, answer is None)
