"""Sentences on several sources, and what keeps a paragraph readable. Most cases were written by a real 3B model."""

import re

import pytest

from delvegraph.checks import links_apart
from delvegraph.render import report_markdown
from delvegraph.tools import Entailment
from delvegraph.verify.clauses import clauses_of, items_of
from tests.support.scorers import WordEntailer
from tests.support.world import SURVEY, SURVEY_PLAN, honest, world_of
from tests.trust.kit import FOUNDED, GREW, fired, library, model, ran, run_with, texts

from .test_messages import asking

NAVY = "Harlow Mill sold heavy twill cloth to the navy."
GUARD = "Harlow Mill sold heavy serge cloth to the coast guard."
BUYERS = {"Navy": NAVY, "Guard": GUARD}


def copying(request):
    return {"sentences": re.findall(r"^- (?:\[[^\]]*\] )?(.*)", request.prompt, re.MULTILINE)}


def sources_of(result, words):
    return [len({span.source for span in claim.evidence}) for claim in result.claims if words in claim.text]


@pytest.mark.parametrize(
    ("sentence", "count"),
    [
        ("The mill was founded in 1871, while the dock was opened in 1850.", 2),
        ("The mill was founded in 1871; the dock was opened in 1850, but the canal was never finished.", 3),
        ("The mill made twill, serge, and a flannel that was sold abroad.", 1),
        ("The mill was sold twice (Lind was the first buyer; Reyl was the second one).", 1),
        ("The mill was founded in 1871, and closed.", 1),
        ("The winners relied on hard-coded rules, and on large amounts of compute.", 1),
    ],
)
def test_a_sentence_is_cut_only_between_statements(sentence, count):
    assert len(clauses_of(sentence)) == count


def test_a_list_is_judged_item_by_item_but_a_relation_is_not_taken_apart():
    assert items_of("Twill was sold to the navy, the coast guard, and two schools.") == [
        f"Twill was sold to {buyer}." for buyer in ("the navy", "the coast guard", "two schools")
    ]
    assert items_of("Historians see a link between cheap coal and growth.") == []


def test_a_cause_between_two_sources_needs_one_that_speaks_of_both():
    sentence = "Cheap coal reached the valley, leading to more looms at the mill."

    assert links_apart(sentence, ["Cheap coal reached the valley as planned.", "The mill had more looms."])
    assert not links_apart(sentence, ["Cheap coal in the valley meant more looms at the mill.", "The mill grew."])


def test_related_sentences_of_two_sources_are_joined_and_cite_both():
    joined = "Harlow Mill sold heavy twill cloth to the navy and heavy serge cloth to the coast guard."

    result = ran(SURVEY, model(Section=copying, Sentence={"sentence": joined}), BUYERS)

    assert texts(result) == [joined] and sources_of(result, "navy") == [2]


@pytest.mark.parametrize(
    "joined",
    [
        f"{NAVY[:-1]}, as {GUARD}",
        f"{NAVY} {GUARD}",
        NAVY,
        f"{NAVY[:-1]}, and {GUARD[:-1]} in 1777.",
        f"{NAVY[:-1]}, {GUARD}",
    ],
    ids=["explained", "not joined", "half", "invented", "spliced"],
)
def test_a_bad_joint_leaves_both_sentences_as_they_were(joined):
    assert sorted(texts(ran(SURVEY, model(Section=copying, Sentence={"sentence": joined}), BUYERS))) == [GUARD, NAVY]


def test_a_second_source_that_says_the_same_is_cited_too():
    pages = {"Navy": NAVY, "Twill": "It is known that Harlow Mill sold its heavy twill cloth to the navy."}

    [claim] = ran(SURVEY, model(Section={"sentences": [NAVY]}), pages).claims

    assert claim.independent_sources == 2


def test_the_true_clause_of_a_failed_sentence_stays():
    false = f"{FOUNDED[:-1]}; by 1890 Harlow Mill ran 999 looms and employed 610 people."

    result = ran(SURVEY, model(Section={"sentences": [false]}), {"Harlow Mill": FOUNDED, "County trades": GREW})

    assert FOUNDED in texts(result, "verified") and "999" not in report_markdown(result)


def test_a_sources_we_and_however_do_not_become_the_reports():
    pages = {"Survey": "We found that Harlow Mill ran 260 looms.", "Cloth": "However, Harlow Mill's cloth was grey."}

    told = texts(ran(SURVEY, model(Section=copying), pages))

    assert sorted(told) == ["Harlow Mill's cloth was grey.", "Researchers found that Harlow Mill ran 260 looms."]


def test_a_page_title_that_has_run_into_a_scrap_of_text_is_no_note():
    folder = library(a_md=f"# Harlow Mill\n\nHarlow Mill looms — Ada Quist with heavy debts.\n\n{GREW}")

    assert "Quist" not in report_markdown(ran(SURVEY, docs=[folder], search=[]))


def test_a_premise_of_the_question_is_not_taken_for_an_exclusion():
    question = "Where a mill may not buy new looms, how did Harlow Mill manage to make more cloth for its many buyers?"
    reply = model(Asks=asking(question, "report"), Survey={**SURVEY_PLAN, "leave_out": ["new looms"]})

    assert "looms" in " ".join(texts(ran(question, reply, {"Mill": "Harlow Mill made more cloth on new looms."})))


def test_two_sources_that_differ_in_a_name_stand_side_by_side():
    pages = {"One": "Ines Marlow built the looms of Harlow Mill.", "Two": "Tomas Reyl built the looms of Harlow Mill."}
    pages = {name: text.replace("looms", "first steam looms and the cloth hall") for name, text in pages.items()}

    result = ran_denying(pages)

    assert len({claim.conflict for claim in result.claims if claim.conflict}) == 1
    assert "Sources disagree" in report_markdown(result)


def ran_denying(pages):
    """With a verifier for which any two of these pages contradict each other."""

    class Denier(WordEntailer):
        def score(self, pairs, *, multilingual=False):
            scores = super().score(pairs, multilingual=multilingual)
            rivals = [one != other and {one, other} <= set(pages.values()) for one, other in pairs]
            return [Entailment(0, 1) if rival else score for rival, score in zip(rivals, scores, strict=True)]

    with world_of(honest, pages) as world:
        return run_with(world, SURVEY, Denier())


def test_the_one_source_that_never_names_the_subject_is_left_out():
    uses = ("blue blankets for hospitals", "overcoats in winter", "sails of fishing boats", "uniforms at school")
    pages = {f"use{n}_md": f"Harlow Mill cloth became {use}." for n, use in enumerate(uses)}
    pages["other_md"] = "An overview of Dale: its mill had looms, and its cloth won prizes."

    result = ran(SURVEY, model(Section=copying), docs=[library(**pages)], search=[])

    assert "topical_mismatch" in fired(result) and "Dale" not in " ".join(texts(result))


def test_a_model_with_a_wide_window_chooses_and_orders_the_notes_itself():
    def outline(request):
        notes = re.findall(r"^(\d+)\. \[.*?\] (.*)", request.prompt, re.MULTILINE)
        about = {word: [int(n) for n, text in notes if word in text] for word in ("cloth", "looms")}
        return {"title": "The mill", "sections": [{"heading": word, "notes": own} for word, own in about.items()]}

    pages = {
        "Looms": f"{FOUNDED} {GREW}",
        "Cloth": f"{NAVY} Harlow Mill dyed its cloth grey in vats. Harlow Mill once had a tall brick chimney.",
    }
    result = ran(SURVEY, model(Outline=outline), pages, context=32768)

    assert [name for name in dict.fromkeys(c.section for c in result.claims) if name != "Answer"] == ["Cloth", "Looms"]
    assert "chimney" not in " ".join(texts(result))


def test_the_headers_of_two_editions_are_no_dispute():
    editions = {f"v{n}_txt": f"Title: Harlow Mill looms and cloth {n}.1\n\n{FOUNDED} {GREW}" for n in (1, 2)}

    assert "Title" not in " ".join(texts(ran(SURVEY, docs=[library(**editions)], search=[])))
