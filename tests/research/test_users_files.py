"""The user's files are never destroyed, nor quoted as something that they are not."""

from pathlib import Path

import pytest

from delvegraph import DelvegraphError
from tests.support.world import LOOKUP
from tests.trust.kit import FOUNDED, library


@pytest.mark.parametrize("name", ["report.md", "references.bib"])
def test_a_file_that_we_did_not_write_is_refused_before_any_work(world, name):
    Path(name).write_text("mine")

    with pytest.raises(DelvegraphError, match=f"{name} was not written by delvegraph"):
        world.run(LOOKUP, out=Path())

    assert (Path(name).read_text(), world.model.requests) == ("mine", [])


def test_our_own_report_is_replaced_until_the_user_edits_it(world):
    world.run(LOOKUP, out=Path("out"))
    world.run("Who founded Dale Mill?", out=Path("out"))
    report = Path("out/report.md")
    assert "Reyl" in report.read_text()
    report.write_text("my notes")

    with pytest.raises(DelvegraphError, match="edited"):
        world.run(LOOKUP, out=Path("out"))


def test_a_folder_of_the_first_release_is_known_as_ours(world):
    world.run(LOOKUP, out=Path("out"))
    Path("out/.delvegraph").unlink()

    world.run("Who founded Dale Mill?", out=Path("out"))

    assert "Reyl" in Path("out/report.md").read_text()


def test_our_earlier_reports_are_no_sources_but_the_users_own_report_is(world):
    folder = library(report_md=FOUNDED)
    world.run(LOOKUP, docs=[folder], search=[], out=folder / "reports" / "first")

    second = world.run(LOOKUP, docs=[folder], search=[])

    assert [source.url for source in second.sources] == [(folder / "report.md").as_uri()]
    assert "1 file loaded" in second.notes[0]


@pytest.mark.parametrize("how", ["has changed", "is gone"])
def test_a_follow_up_does_not_quote_a_file_that_has_changed_or_gone(world, how):
    flags = {"docs": [folder := library(mill_md=FOUNDED, other_md="It rained.")], "search": []}
    first = world.run(LOOKUP, **flags)
    (folder / "mill.md").unlink() if how == "is gone" else (folder / "mill.md").write_text("The mill is in Eskby.")

    second = world.run("When was Harlow Mill founded?", follows=first.run_id, **flags)

    assert second.answer is None
    assert any(f"mill.md {how}" in note for note in second.notes)


def test_a_resumed_run_says_that_a_file_has_changed_since_it_was_read(world):
    folder = library(mill_md=FOUNDED)
    stopped = world.run(LOOKUP, docs=[folder], search=[], max_calls=1)
    (folder / "mill.md").write_text("The mill is in Eskby.")

    resumed = world.resume(stopped.run_id, max_calls=None)

    assert any("mill.md has changed since it was read" in note for note in resumed.notes)
