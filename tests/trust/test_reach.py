"""Every check wins a turn in a whole run, and its fix leaves a sound report.

A check that the roles cannot trip, because code steers them, is reached by damaging the state as a host app might.
"""

import pytest

from delvegraph.checks import BANK
from delvegraph.state import Entry, Rejection
from tests.support.world import CHAIN, COMPARISON, LOOKUP, SURVEY, SURVEY_PLAN, UNANSWERABLE, world_of

from .kit import CLOTH, FOUNDED, GREW, answering, damaged, fired, model, printed, ran, swapping, texts, writing


def changed(record, **changes):
    return record.model_copy(update=changes)


def founding(state, **changes):
    """The draft, with the sentence on the founding changed."""
    return {"draft": [changed(claim, **changes) if "1871" in claim.text else claim for claim in state.draft]}


def never_researched(state, _):
    return {"ledger": {}, "findings": [], "outline": None, "draft": None}


def unbacked_finding(state, _):
    forged = changed(state.findings[0], id="forged", text="Zorblat owned the mill.", spans=[])
    ids = [*state.outline.chosen, "forged"]
    return {"findings": [*state.findings, forged], "outline": {"chosen": ids, "weighed": ids}}


def facet_left_out(state, _):
    chosen = [each.id for each in state.outlined() if "looms" in each.text]
    return {"outline": state.outline.keeping(chosen), "draft": None}


def stray_work(state, _):
    stray = changed(state.findings[0], id="stray", task="stray", text="Zorblat owned the mill.")
    return {"ledger": {**state.ledger, "stray": Entry(status="answered")}, "findings": [*state.findings, stray]}


def paywall(state, archive):
    page = archive.document(state.draft[0].evidence[0].source)
    archive.keep(changed(page, source=changed(page.source, id="stub", title="Zorblat", stub="a paywall")))
    claim = next(each for each in state.draft if "1871" in each.text)
    return founding(state, evidence=[changed(span, source="stub") for span in claim.evidence])


def never_fetched(state, _):
    claim = next(each for each in state.draft if "1871" in each.text)
    return founding(state, evidence=[changed(span, source="never") for span in claim.evidence])


def refused_before(state, _):
    claim = next(each for each in state.draft if "1871" in each.text)
    return {"rejected": [Rejection(text=claim.text, check="verify_findings", reason="it answers another question")]}


def one_side_only(state, _):
    sides = [changed(each, conflict="looms") if each.text in (FOUNDED, GREW) else each for each in state.findings]
    return {"findings": sides, "draft": [claim for claim in state.draft if "1871" not in claim.text]}


DAMAGE = {
    "not_delegated": never_researched,
    "findings_ungrounded": unbacked_finding,
    "findings_underuses_evidence": facet_left_out,
    "missing_findings": lambda *_: {"outline": None},
    "missing_artifact": lambda *_: {"draft": None},
    "stale_findings": lambda state, _: {"outline": changed(state.outline, weighed=[])},
    "untracked_delegation": stray_work,
    "stub_source": paywall,
    "uncited_claims": lambda state, _: founding(state, evidence=[]),
    "cross_source_contradiction": one_side_only,
    "propagated_ungrounded": refused_before,
    "not_grounded": never_fetched,
}

SLIPS = {
    # name: (a builder's slip, what must not be printed)
    "claim_unsupported": (swapping("Ines Marlow", "Ines Zorblat"), "Zorblat"),
    "regulation_unsupported": (swapping("40 looms", "40 looms, at mill.example"), "mill.example"),
    "specific_figure_unsupported": (swapping("260", "777"), "777"),
    "quote_paraphrased": (swapping("a heavy twill", '"a twill heavy"'), "twill heavy"),
    "non_url_citation": (swapping("40 looms", "40 looms (Marlow, 1871)"), "(Marlow, 1871)"),
    "nli_unsupported": (swapping("founded", "never founded"), "never"),
    "excluded_topic_present": (swapping("610 people", "610 child people"), "child people"),
    "report_underuses_findings": (writing(lambda sentences: sentences[-1:]), "Zorblat"),
    "report_underuses_evidence": (
        lambda request: writing(lambda own: [each for each in own if "looms" in each] or own)(request),
        "Zorblat",
    ),
    "duplicate_report_sections": (writing(lambda sentences: sentences * 2), f"{GREW} [1] In fact, {GREW}"),
}
IN_OWN_TESTS = {
    *("thin_coverage", "task_verification_flagged"),
    *("uneven_task_investment", "topical_mismatch", "report_style_violation"),
}


def assert_sound(result):
    assert (result.status, result.gaps) == ("complete", [])
    assert all(fact in " ".join(texts(result)) for fact in (FOUNDED, GREW, CLOTH))
    assert all(claim.evidence for claim in result.claims)
    assert "Zorblat" not in printed(result)


def test_no_check_is_left_out_of_this_file():
    assert {*DAMAGE, *SLIPS, *IN_OWN_TESTS} == {check.name for check in BANK}


@pytest.mark.parametrize("name", DAMAGE)
def test_damaged_state_is_noticed_and_mended(world, name):
    result = damaged(world, SURVEY, DAMAGE[name])

    assert name in fired(result)
    assert_sound(result)


@pytest.mark.parametrize("name", SLIPS)
def test_a_builders_slip_is_noticed_and_mended(name):
    builder, slip = SLIPS[name]
    question = f"{SURVEY} Leave out the child." if name == "excluded_topic_present" else SURVEY
    off = ["per_facet"] if name == "report_underuses_evidence" else []

    plan = {**SURVEY_PLAN, "leave_out": ["the child"]}

    result = ran(question, model(Section=builder, Survey=plan), disable=["embeddings", *off])

    assert name in fired(result)
    assert slip not in printed(result)
    assert_sound(result)


@pytest.mark.parametrize("question", [LOOKUP, CHAIN, COMPARISON, SURVEY])
def test_an_honest_run_fails_no_check(world, question):
    result = world.run(question)

    assert (fired(result), result.status) == ([], "complete")


def test_empty_searches_are_thin_coverage_and_are_put_in_other_words():
    with world_of(pages={}) as world:
        result = world.run(LOOKUP)

    assert fired(result) == ["thin_coverage"]
    assert len(set(world.web.queries)) > 1


def test_a_task_without_a_verified_answer_is_flagged():
    wrong = answering({UNANSWERABLE: ("Ines Marlow", "Ines Marlow founded Harlow Mill.")})

    assert (
        fired(ran(UNANSWERABLE, model(Answer=wrong), disable=["reflection", "embeddings"]))[0]
        == "task_verification_flagged"
    )


def test_a_neglected_task_is_redone(world):
    search = world.web.routes["/search"]
    world.web.routes["/search"] = lambda request: (
        {"results": []} if "Selden" in request.params["q"] else search(request)
    )

    result = world.run("Who founded Dale Mill? Who built the Selden Head lighthouse?")

    assert fired(result) == ["uneven_task_investment"]
    assert result.answer == "Tomas Reyl founded Dale Mill. Ada Quist built the Selden Head lighthouse."


def test_an_answer_about_another_subject_is_no_answer(world):
    def another_question(state, _):
        return {"findings": [changed(each, asked="Who founded Kestrel Forge?") for each in state.findings]}

    result = damaged(world, LOOKUP, another_question)

    assert "topical_mismatch" in fired(result)
    assert (result.status, result.answer) == ("partial", None)


def test_a_wordy_report_is_cut_to_its_style_and_every_section_keeps_a_sentence():
    def wordy(sentences):
        return [f"And so it was, as it has been, and as it will be, {'and as it is, ' * 4}{each}" for each in sentences]

    result = ran(SURVEY, model(Section=writing(wordy)), style="answer")

    assert "report_style_violation" in fired(result)
    assert sum(len(text.split()) for text in texts(result)) <= 180
    assert {claim.section for claim in result.claims} == {"Answer", "Looms", "Cloth"}
