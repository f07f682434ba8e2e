"""The queue, and going back to a report."""

import io
import re
from pathlib import Path

from PIL import Image, ImageChops

from delvegraph.apps.web.versions import differences
from delvegraph.render import for_pasting
from delvegraph.render.citations import authors_of
from delvegraph.state import Source
from tests.support.files import make_pdf
from tests.support.results import guide
from tests.support.talk import AS_TABLE, BECAUSE, SHORTER, WHY, talking
from tests.support.world import LOOKUP, honest
from tests.trust.kit import FOUNDED, GREW, library

from .serving import Gate, served

DALE = "Who founded Dale Mill?"
STYLE = """<style xmlns="http://purl.org/net/xbiblio/csl" version="1.0" class="in-text"><info><id>x</id></info>
<citation><layout><text variable="citation-number"/></layout></citation>
<bibliography><layout><text variable="title" prefix="See: "/></layout></bibliography></style>"""


def then(app, run, action, **body):
    return app.settled(app.start(f"/api/runs/{run['run_id']}/{action}", **body))


def test_why_is_a_question_and_a_revision_is_a_new_version_under_the_old_title(world, app):
    world.model.reply = talking
    first = app.ask(LOOKUP)

    why, shorter = then(app, first, "follow-up", question=WHY), then(app, first, "follow-up", question=SHORTER)

    assert (why["result"]["answer"], shorter["result"]["answer"]) == (BECAUSE, first["result"]["answer"])
    assert (shorter["result"]["title"], app.run(first["run_id"]), len(world.web.queries)) == (LOOKUP, first, 1)


def test_an_edited_plan_that_waits_is_shown_and_outlasts_a_stop_and_a_restart(world):
    with served(**world.settings()) as app:
        run = app.ask(LOOKUP, review=True)
        api = f"/api/runs/{run['run_id']}"
        world.model.reply = gate = Gate(honest, None)
        app.start(question=LOOKUP)
        app.start(f"{api}/plan", tasks=[DALE])
        assert DALE in app.get(f"/runs/{run['run_id']}").text
        app.start(f"{api}/stop")
        assert app.run(run["run_id"])["plan"] == [DALE]
        app.start(f"{api}/plan", tasks=[DALE])
    gate.open()

    with served(**world.settings()) as app:
        assert "Tomas Reyl" in app.settled(run["run_id"])["result"]["answer"]
        assert "The plan was edited" in app.get(f"{api}/export/md").text


def test_the_working_run_heads_a_long_queue_and_leaving_the_queue_is_no_crash(world, app):
    world.model.reply = gate = Gate(honest, None)
    working, *waiting = [app.start(question=LOOKUP) for _ in range(12)]
    assert gate.reached.wait(120)

    listed = app.get("/").text
    for each in waiting:
        app.start(f"/api/runs/{each}/stop")

    assert listed.index(working) < min(map(listed.index, waiting))
    assert "taken off the queue" in app.get(f"/runs/{waiting[0]}").text
    gate.open()


def test_a_rebuild_drops_a_sources_copy_too_and_keeps_the_reports_name_and_style(world):
    folder = library(**{"mill_md": FOUNDED, "mill (1)_md": FOUNDED, "county_md": f"{GREW} Ines Marlow founded it."})
    with served(**world.settings(docs=[folder], search=[])) as app:
        first = app.ask(LOOKUP)
        app.patch(f"/api/runs/{first['run_id']}", json={"title": "Founders"})
        then(app, first, "citation-style", csl=STYLE)

        rebuilt = then(app, first, "reject", source="1")

        assert [each["url"] for each in rebuilt["result"]["sources"]] == [(folder / "county.md").as_uri()]
        exported = app.get(f"/api/runs/{rebuilt['run_id']}/export/md").text
        assert exported.startswith("# Founders") and "See: " in exported
        assert "Rebuilt without a source" in app.get("/history").text
        assert rebuilt["run_id"] in [each["run_id"] for each in app.get("/api/runs?q=county").json()]


def test_a_quote_is_marked_where_it_stands(world):
    path = Path("mill.pdf").absolute()
    path.write_bytes(make_pdf([f"It is a mistake to doubt that {FOUNDED} {GREW} {FOUNDED}"]))
    with served(**world.settings(docs=[path], search=[], model="none")) as app:
        run = app.ask(LOOKUP)
        span = run["result"]["claims"][0]["evidence"][0]
        text, route = (
            span["before"] + span["quote"] + span["after"],
            f"/api/runs/{run['run_id']}/sources/{span['source']}",
        )

        def picture(start):
            return app.get(f"{route}/page.png", params={"start": start, "end": start + len(FOUNDED), "whole": True})

        first, last = (Image.open(io.BytesIO(picture(at).content)) for at in (text.find(FOUNDED), text.rfind(FOUNDED)))
        assert ImageChops.difference(first, last).getbbox()


def test_history_pages_list_each_thread_once_and_a_follow_up_is_exported_under_its_threads_title(
    world, app, monkeypatch
):
    monkeypatch.setattr("delvegraph.apps.web.pages.PAGE", 1)
    world.model.reply = talking
    first, other = app.ask(LOOKUP), app.ask(DALE)
    app.get("/history")  # runs of one second stand in the order in which they were first listed
    why = then(app, first, "follow-up", question=WHY)

    newest = app.get("/history").text
    older = app.get("/history", params={"before": re.search(r"before=(\d+)", newest)[1]}).text

    assert f'href="/runs/{why["run_id"]}"' in newest and LOOKUP in newest and DALE not in newest
    assert other["run_id"] in older and LOOKUP not in older and "Older threads" not in older
    assert app.get(f"/api/runs/{why['run_id']}/export/md").text.startswith(f"# {LOOKUP}\n\n*{WHY}*")
    assert app.get(f"/runs/{why['run_id']}/compare/{first['run_id']}").status_code == 404


def test_a_long_thread_links_to_the_turns_that_it_does_not_show_and_outlasts_a_deleted_one(world, app, monkeypatch):
    monkeypatch.setattr("delvegraph.apps.web.thread_pages.MOST_TURNS", 2)
    world.model.reply = talking
    why = then(app, first := app.ask(LOOKUP), "follow-up", question=WHY)
    table = then(app, why, "follow-up", question=AS_TABLE)

    shown = app.get(f"/runs/{table['run_id']}").text
    assert shown.count("data-copy") == 2 and f'href="/runs/{first["run_id"]}"' in shown
    assert table["result"]["claims"][0]["column"] and table["status"] == "complete"
    assert "No direct answer" not in shown and "Sources read" in shown
    app.delete(f"/api/runs/{why['run_id']}")
    assert [app.get(f"/runs/{each['run_id']}").text.count("data-copy") for each in (first, table)] == [1, 1]


def test_versions_differ_by_the_word_and_a_copy_is_text_with_its_references():
    old = guide()
    first, *rest = old.claims
    new = old.model_copy(update={"claims": [first.model_copy(update={"text": f"<b> {first.text}"}), *rest]})

    changed = [piece for line in differences(old, new) for piece in line if piece.kind != "same"]
    text, html = for_pasting(new.model_copy(update={"status": "stopped", "stopped": "you stopped it"}))

    assert "<b>" in changed[-1].text and sum(len(piece.text) for piece in changed) < len(first.text) / 2
    assert all(source.url in text for source in new.sources if source.url.startswith("http"))
    assert "<b>" in text and "&lt;b&gt;" in html and "<ol>" in html and "delvegraph resume" not in text + html


def test_a_pdf_that_lacks_a_font_says_so_to_the_page(app):
    run_id = app.ask(LOOKUP)["run_id"]
    app.patch(f"/api/runs/{run_id}", json={"title": "Mill \U00011f04"})

    assert "boxes" in app.get(f"/api/runs/{run_id}/export/pdf").headers["delvegraph-warning"]


def test_whole_names_in_a_files_author_field_are_several_people():
    def people(field, **more):
        return len(authors_of(Source(id="a", url="file:///a.pdf", title="A", kind="library", authors=[field], **more)))

    assert [people(each) for each in ("Ana Núñez, Li Wei", "Núñez, Ana María", "van der Berg, Anna Maria")] == [2, 1, 1]
    assert people("García Márquez, Gabriel José", key="garcia") == 1
