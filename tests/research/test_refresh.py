import shutil

import pytest

from delvegraph import refresh, reject_source
from delvegraph.render import report_markdown
from tests.cli.conftest import cli  # noqa: F401
from tests.support.web import Reply, article
from tests.support.world import ANSWERS, LOOKUP, PAGES, SURVEY, UNANSWERABLE
from tests.trust.kit import CLOTH, FOUNDED, GREW, answering, library, model, texts

pytestmark = pytest.mark.usefixtures("cli")  # for its scorers
MILL = PAGES["Harlow Mill"].replace("\n", " ")


def edit(world, old, new):
    assert old in MILL
    world.web.publish("Harlow Mill", MILL.replace(old, new))


def kinds(result):
    return {change.kind for change in result.changes}


@pytest.mark.parametrize("question", [LOOKUP, SURVEY, UNANSWERABLE])
def test_with_nothing_changed_it_says_so_and_calls_no_model(world, question):
    first = world.run(question)
    calls, fetched = len(world.model.requests), world.web.requests.count(world.web.path_of("Harlow Mill"))

    again = refresh(refresh(first.run_id).run_id)

    assert (again.changes, texts(again), again.status, first.changes) == ([], texts(first), first.status, None)
    assert (
        len(world.model.requests) == calls and world.web.requests.count(world.web.path_of("Harlow Mill")) == fetched + 2
    )


def test_a_stamp_an_advertisement_and_a_new_layout_are_no_change(world):
    first = world.run(SURVEY)
    text = "\n".join(
        ["Last updated on 4 May 2031.", *reversed(MILL.split(". ")), "Buy two kettles and save 20% today!"]
    )
    world.web.routes[world.web.path_of("Harlow Mill")] = article(
        "Harlow Mill", text.replace("\n", ".\n").replace("..", ".")
    )

    again = refresh(first.run_id)

    assert (again.changes, texts(again)) == ([], texts(first))


def test_a_changed_figure_opens_the_report_with_the_old_and_new_words(world):
    first = world.run(SURVEY)
    calls = len(world.model.requests)
    edit(world, "260 looms", "300 looms")

    again = refresh(first.run_id)

    assert {(each.kind, each.old, each.new) for each in again.changes} == {
        ("changed", GREW, GREW.replace("260", "300"))
    }
    assert [c.text for c in again.claims if "260" in c.text] == [] and len(world.model.requests) == calls
    assert [c.text for c in again.claims if c.section == "Cloth"] == [
        c.text for c in first.claims if c.section == "Cloth"
    ]
    assert report_markdown(again).split("## ")[1].startswith("What changed")
    assert refresh(again.run_id).changes == []


@pytest.mark.parametrize(("new", "kind"), [("", "gone"), (f"It is not true that {CLOTH}", "changed")])
def test_a_sentence_that_is_removed_or_denied_loses_its_place(world, new, kind):
    first = world.run(SURVEY)
    edit(world, CLOTH, new)

    again = refresh(first.run_id)

    assert kinds(again) == {kind} and not any(text.startswith("In fact, Its best") for text in texts(again))


def test_a_rewording_that_still_backs_the_sentence_is_no_change(world):
    first = world.run(LOOKUP)
    edit(world, FOUNDED, "In 1871, with 45 looms, Ines Marlow founded Harlow Mill.")

    again = refresh(first.run_id)

    assert (again.changes, again.answer) == ([], first.answer) and "45" in again.claims[0].evidence[0].quote


def test_an_answer_that_has_changed_is_asked_again(world, monkeypatch):
    first = world.run(LOOKUP)
    edit(world, "Ines Marlow founded", "Otto Brand founded")
    monkeypatch.setitem(ANSWERS, LOOKUP, ("Otto Brand", "Otto Brand founded Harlow Mill."))

    again = refresh(first.run_id)

    assert (kinds(again), again.answer, again.status) == ({"changed"}, "Otto Brand founded Harlow Mill.", "complete")


@pytest.mark.parametrize(("status", "kind", "answered"), [(503, "unreachable", True), (404, "gone", False)])
def test_a_page_that_is_down_is_not_one_that_is_gone(world, status, kind, answered):
    first = world.run(LOOKUP)
    world.web.routes[world.web.path_of("Harlow Mill")] = Reply("", status)

    again = refresh(first.run_id)

    assert (kinds(again), bool(again.answer), bool(again.gaps)) == ({kind}, answered, not answered)


def test_a_new_page_fills_a_gap(world):
    first, said = world.run(UNANSWERABLE), "Greta Holm founded the Eskby Textile Museum."
    world.web.publish("Eskby Textile Museum", said)
    world.model.reply = model(Answer=answering({UNANSWERABLE: ("Greta Holm", said)}))

    again = refresh(first.run_id)

    assert [(each.kind, each.new) for each in again.changes] == [("filled", said)]
    assert (again.answer, again.gaps, again.status) == (said, [], "complete")


def test_a_new_finding_is_added_and_can_be_rejected(world):
    first, said = world.run(SURVEY), "Harlow Mill sold its looms and its last bolts of cloth to a Danish firm."
    world.web.publish("Auctions", said)

    again = refresh(first.run_id)

    assert [(each.kind, each.new) for each in again.changes] == [("new", said)] and said in texts(again)
    assert not any("Danish" in text for text in texts(reject_source(again.run_id, "Auctions")))


def test_files_are_refreshed_too_and_a_missing_folder_is_unreachable(world):
    folder = library(mill_md=f"# Harlow Mill\n\n{FOUNDED}")
    first = world.run(LOOKUP, docs=[folder], search=[])

    (folder / "mill.md").write_text("# Harlow Mill\n\nThe page was emptied in spring.")
    assert kinds(refresh(first.run_id)) == {"gone"}
    shutil.rmtree(folder)
    assert kinds(refresh(first.run_id)) == {"unreachable"}


def test_a_stopped_refresh_claims_no_changes_and_can_be_resumed(world):
    first = world.run(SURVEY)
    edit(world, "260 looms", "300 looms")

    stopped = refresh(first.run_id, max_fetches=0)

    assert (stopped.status, stopped.changes) == ("stopped", None)
    assert kinds(world.resume(stopped.run_id, max_fetches=50)) == {"changed"}
