"""Repair, the rebuild, the gate behind them, and the guards as a whole run shows them."""

import pytest

from delvegraph.checks import BANK, GATE
from delvegraph.state import Verdict
from tests.support.world import LOOKUP, SURVEY, UNANSWERABLE, honest, world_of

from .kit import CLOTH, FOUNDED, GREW, answering, damaged, fired, model, printed, ran, swapping, texts, writing

MISCOUNT = swapping("260", "777")


def others(result):
    return [(claim.text, claim.section, claim.support) for claim in result.claims if "1890" not in claim.text]


def on_looms(result):
    return [(claim.text, claim.support) for claim in result.claims if "1890" in claim.text]


def test_repair_rewrites_the_flagged_sentence_and_leaves_the_others_untouched(world):
    clean = world.run(SURVEY)
    world.model.reply = model(Section=MISCOUNT, Sentence={"sentence": "Harlow Mill ran 260 looms by 1890."})

    mended = world.run(SURVEY)

    assert on_looms(mended) == [("Harlow Mill ran 260 looms by 1890.", "verified")]
    assert others(mended) == others(clean)
    assert [(each.check, each.reason) for each in mended.rejected][:1] == [
        ("specific_figure_unsupported", "not in the source: 777")
    ]


def test_a_sentence_is_rewritten_once_and_then_quoted():
    with world_of(model(Section=MISCOUNT, Sentence={"sentence": "Harlow Mill ran 778 looms by 1890."})) as world:
        result = world.run(SURVEY)

    assert on_looms(result) == [(GREW, "quoted")]
    assert [request.schema for request in world.model.requests].count("Sentence") == 1
    assert result.status == "complete"


def test_a_true_sentence_on_the_wrong_span_is_attributed_again_without_a_call(world):
    def crossed(state, _):
        wrong = next(claim.evidence for claim in state.draft if CLOTH in claim.text)
        return {"draft": [c.model_copy(update={"evidence": wrong}) if GREW in c.text else c for c in state.draft]}

    result = damaged(world, SURVEY, crossed)

    assert on_looms(result)[-1] == (f"In fact, {GREW}", "verified")
    assert "Sentence" not in [request.schema for request in world.model.requests]


def spent(state, _):
    return {"verdicts": [Verdict(check="stale_findings", tier="completion", fix="findings_writer")] * 14}


def test_with_the_attempts_spent_the_gate_quotes_and_the_reader_is_told_in_plain_words():
    with world_of(model(Section=MISCOUNT)) as world:
        result = damaged(world, SURVEY, spent)

    assert on_looms(result) == [(GREW, "quoted")]
    assert result.status == "partial"
    assert "They gave a figure, date or unit that their sources do not." in result.gaps[0].reason
    assert "777" not in printed(result)
    assert not any(check.name in printed(result) for check in BANK)
    assert "specific_figure_unsupported" in [each.check for each in result.rejected]


def test_a_check_that_yielded_on_what_is_missing_is_a_gap():
    with world_of(model(Section=writing(lambda sentences: sentences[-1:]))) as world:
        result = damaged(world, SURVEY, spent)

    incomplete = [gap.reason for gap in result.gaps if gap.task == "This report may be incomplete"]
    assert "Some of the most relevant findings were not used. They are in findings.md." in incomplete


def test_a_report_that_is_missing_when_the_attempts_are_spent_is_salvaged(world):
    result = damaged(world, SURVEY, lambda *given: {**spent(*given), "outline": None, "draft": None})

    assert (result.status, result.gaps) == ("complete", [])
    assert all(fact in " ".join(texts(result)) for fact in (FOUNDED, GREW, CLOTH))


@pytest.mark.parametrize(("off", "fix"), [([], "rebuild"), (["whole_rebuild"], "repair")])
def test_a_problem_that_survived_two_repairs_has_the_report_written_again(off, fix):
    def repaired_twice(state, _):
        world.model.reply = honest
        return {"verdicts": [Verdict(check="specific_figure_unsupported", tier="grounding", fix="repair")] * 2}

    with world_of(model(Section=MISCOUNT)) as world:
        result = damaged(world, SURVEY, repaired_twice, disable=off)

    assert result.verdicts[2].fix == fix
    assert on_looms(result)[-1] == (f"In fact, {GREW}" if fix == "rebuild" else GREW, "verified")


@pytest.mark.parametrize(
    ("flags", "redone"), [({}, 2), ({"strikes": 2}, 1), ({"depth": "quick"}, 0), ({"disable": ["ladder"]}, 3)]
)
def test_the_ladder_redoes_a_task_then_accepts_the_gap_and_writes_the_rest(flags, redone):
    guess = answering({UNANSWERABLE: ("Zorblat", "Zorblat founded the Eskby Textile Museum.")})

    result = ran(
        f"{LOOKUP} {UNANSWERABLE}",
        model(Answer=guess),
        **{**flags, "disable": ["reflection", "embeddings", *flags.get("disable", [])]},
    )

    assert fired(result).count("task_verification_flagged") == redone
    assert (result.answer, [gap.task for gap in result.gaps]) == ("Ines Marlow founded Harlow Mill.", [UNANSWERABLE])


@pytest.mark.parametrize(("off", "fetched"), [([], 5), (["fetch_cap"], 8)])
def test_a_task_fetches_five_pages_at_most(off, fetched):
    pages = {f"Harlow Mill, part {number}": FOUNDED for number in range(8)}

    assert ran(LOOKUP, pages=pages, disable=off).usage.fetches == fetched


@pytest.mark.parametrize(("off", "again"), [([], False), (["no_progress"], True)])
def test_a_failed_call_is_not_made_again_with_the_same_input(off, again):
    def unwritten(state, _):
        world.model.requests.clear()
        return {"draft": None}

    with world_of(model(Section="")) as world:
        damaged(world, SURVEY, unwritten, disable=off)

    assert bool(world.model.requests) == again


def test_a_reader_is_told_when_a_check_on_sentences_was_switched_off():
    result = ran(SURVEY, model(Section=MISCOUNT), disable=["verifier", *(check.name for check in GATE)])

    assert "777" in printed(result)
    assert "not fully checked" in printed(result)


def test_the_peer_reviewer_corrects_each_artifact_once_and_cannot_empty_a_section():
    flags = {"flags": [{"number": number, "problem": "incoherent"} for number in (99, 1, 2, 3)]}

    result = ran(SURVEY, model(Review=flags), enable=["peer_review"])

    corrected = [each for each in result.rejected if each.check == "peer_reviewer"]
    assert 0 < len(corrected) == len(texts(result, "quoted")) <= len(result.claims) / 3
    assert result.status == "complete"
