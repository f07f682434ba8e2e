"""Each ability, in a real browser. No test may log an error or load anything from another host."""

import io

import pytest
from axe_playwright_python.sync_playwright import Axe
from PIL import Image
from playwright.sync_api import expect

from tests.research.test_readings import TWO_PEOPLE, WHERE_BORN, birthplaces
from tests.research.test_reports import in_sections
from tests.support.browser import browser  # noqa: F401
from tests.support.files import make_pdf
from tests.support.world import LOOKUP, SURVEY, UNANSWERABLE, honest, world_of
from tests.trust.kit import FOUNDED, citing, model

from .serving import Gate, served

expect.set_options(timeout=60_000)
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def visit(browser):  # noqa: F811
    faults, contexts = [], []

    def open_(app, path="/", **options):
        contexts.append(context := browser.new_context(base_url=app.url, **options))
        page = context.new_page()
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda said: faults.extend([said.text] * ("Failed to load resource" not in said.text)))
        page.on("request", lambda asked: faults.extend([asked.url] * (app.url not in asked.url)))
        page.on("dialog", lambda dialog: dialog.accept() if dialog.type == "confirm" else faults.append(dialog))
        page.goto(path)
        return page

    yield open_
    for context in contexts:
        context.close()
    assert not faults


def sectioned(request):
    return (in_sections() if SURVEY in request.prompt and LOOKUP not in request.prompt else honest)(request)


def press(page, name):
    page.get_by_role("button", name=name).first.click()


def ask(page, question):
    page.locator("#question").fill(question)
    page.keyboard.press("Enter")


def usable(page):
    """Nothing serious for a screen reader or the eyes, and no scrolling sideways."""
    found = Axe().run(page).response["violations"]
    assert [(each["id"], each["nodes"][0]["html"]) for each in found if each["impact"] in ("serious", "critical")] == []
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_ask_watch_queue_stop_and_resume(world, app, visit):
    world.model.reply = gate = Gate(sectioned, None)
    page = visit(app)
    ask(page, SURVEY)

    for shown in ("Harlow Mill cloth", "Searches", "Sources", "has passages"):
        expect(page.locator("#live")).to_contain_text(shown)
    usable(page)
    page.reload()
    expect(page.get_by_role("status")).to_contain_text("Writing")
    other = visit(app)
    ask(other, LOOKUP)
    expect(other.get_by_role("status")).to_contain_text("with 1 ahead")
    expect(visit(app).locator("#live")).to_contain_text("Waiting")

    press(page, "Stop")
    expect(page.locator(".notice").first).to_contain_text("You stopped it")
    gate.open()
    expect(other.locator(".lead")).to_contain_text("Ines Marlow")
    press(page, "Resume")
    expect(page.get_by_role("navigation", name="Contents")).to_contain_text("Cloth")


def test_what_has_passed_is_read_while_the_rest_is_mended_and_the_report_gives_its_cost(world, app, visit):
    writer = citing(f"{FOUNDED[:-1]} [?].\n\nIt cost 7,777 crowns [?].")
    world.model.reply = gate = Gate(model(Writer=writer), "Repairs")
    page = visit(app)
    ask(page, LOOKUP)

    expect(page.locator(".draft .lead")).to_have_text(f"{FOUNDED} [1]")
    expect(page.locator("#live")).to_contain_text("So far: 3 model calls")
    assert "7,777" not in page.content()
    usable(page)
    gate.open()
    expect(page.locator("footer")).to_contain_text("s in the model and")
    expect(page.locator(".draft")).to_have_count(0)


def test_the_plan_is_edited_before_it_runs(app, visit):
    page = visit(app)
    page.get_by_label("Edit the plan first").check()
    ask(page, LOOKUP)

    expect(page.get_by_label("The plan")).to_have_value(LOOKUP)
    usable(page)
    page.get_by_label("The plan").fill("Who founded Dale Mill?")
    press(page, "Start the research")

    expect(page.locator(".lead")).to_contain_text("Tomas Reyl")


def test_a_long_message_and_a_plans_edits_outlast_a_reload_and_a_second_tab_follows(app, visit):
    message = f"From the minutes:\n\n{'The board met and adjourned. ' * 200}\n\n{LOOKUP}"
    page = visit(app)
    page.locator("#question").focus()
    page.keyboard.insert_text(message)
    page.reload()
    expect(page.locator("#question")).to_have_value(message)
    page.get_by_label("Edit the plan first").check()
    press(page, "Research")

    page.locator("#tasks").fill("Who founded Dale Mill?")
    other = visit(app, page.url)
    page.reload()
    expect(page.get_by_label("The plan")).to_have_value("Who founded Dale Mill?")
    press(page, "Start the research")

    expect(other.locator(".sheet h1")).to_contain_text(LOOKUP)
    other.get_by_text("The whole message").click()
    assert len(other.locator("h1").inner_text()) < 200 and other.locator(".message p").inner_text().count("\n\n") == 2
    other.goto("/")
    expect(other.locator(".runs a")).to_contain_text(LOOKUP)
    expect(other.locator("#question")).to_have_value("")


def test_seven_tabs_on_a_working_run_leave_it_stoppable_and_a_selection_standing(world, app, visit):
    world.model.reply = gate = Gate(honest, None)
    page = visit(app, f"/runs/{app.start(question=LOOKUP)}")
    for _ in range(6):
        page.context.new_page().goto(page.url)
    expect(page.locator("#live")).to_contain_text("The model has been working for")
    page.locator(".tasks bdi").select_text()
    for _ in range(2):
        page.wait_for_event("requestfinished")
    assert page.evaluate("getSelection().toString()") == LOOKUP

    press(page, "Stop")

    expect(page.locator(".notice").first).to_contain_text("You stopped it")
    gate.open()


def test_a_fault_shows_its_remedy_and_the_run_can_be_tried_again(world, app, visit):
    page, names = visit(app), world.model.models
    world.model.models = ["other"]
    ask(page, LOOKUP)
    expect(page.locator(".notice")).to_contain_text("--model other")
    usable(page)

    setup = visit(app, "/setup")
    press(setup, "Test the set-up")
    expect(setup.get_by_role("status")).to_contain_text("needs mending")
    expect(setup.locator("#live .notice").first).to_contain_text("--model other")
    world.model.models = names
    press(page, "Try again")
    expect(page.locator(".lead")).to_contain_text("Ines Marlow")


def test_a_sentence_shows_its_quote_by_keyboard_and_every_export_is_a_click_away(world, app, visit):
    world.model.reply = sectioned
    page = visit(app, f"/runs/{app.ask(SURVEY)['run_id']}")

    page.locator(".sentence").first.focus()
    page.keyboard.press("Enter")
    expect(page.locator(".card:visible mark").first).to_contain_text("Mill")
    page.get_by_text("Export", exact=True).click()
    for name, start in {"PDF": b"%PDF", "Word": b"PK", "Markdown": b"# Harlow", "BibTeX": b"@misc"}.items():
        with page.expect_download() as saved:
            page.get_by_role("link", name=name).click()
        assert saved.value.path().read_bytes().startswith(start)
    page.locator("#question").focus()
    expect(page.locator(".menu[open]")).to_have_count(0)


def test_pushing_back_makes_new_runs_and_keeps_the_old(world, app, visit):
    world.model.reply = sectioned
    first = app.ask(SURVEY)["run_id"]
    page = visit(app, f"/runs/{first}")

    ask(page, LOOKUP)
    newest = page.locator(".turn:not(.working)[data-here]")
    expect(newest.locator(".lead")).to_contain_text("Ines Marlow founded")
    press(page, "Go deeper: Cloth")
    expect(newest.locator(".made")).to_contain_text("Deeper")
    page.goto(f"/runs/{first}")
    press(page, "Refresh")
    expect(page.locator(".sheet")).to_contain_text("Nothing has changed")
    page.goto(f"/runs/{first}")
    press(page, "Rebuild without it: Harlow Mill")
    expect(page.locator(".sheet")).to_contain_text("Left out at your wish")
    expect(newest.locator(".made")).to_contain_text("Version 3 of 3")
    page.goto(f"/runs/{app.ask(UNANSWERABLE)['run_id']}")
    press(page, f"Go deeper: {UNANSWERABLE}")
    expect(newest.locator(".made")).to_contain_text("Deeper")
    assert app.run(first)["status"] == "complete" and len(app.get("/api/runs").json()) == 7


def test_an_ambiguous_question_is_asked_back(visit):
    with world_of(model(Writer=birthplaces), TWO_PEOPLE) as world, served(**world.settings()) as app:
        page = visit(app)
        ask(page, WHERE_BORN)
        page.get_by_label("painter").check()
        usable(page)
        press(page, "Go on")

        expect(page.locator(".sheet main")).to_contain_text("Thornwick")
        assert "Selden" not in " ".join(page.locator(".sentence").all_inner_texts())


def test_history_is_searched_renamed_and_deleted(app, visit):
    app.ask(LOOKUP), app.ask("Who built the Selden Head lighthouse?")
    page = visit(app, "/history")

    page.get_by_role("searchbox").fill("Quist")
    page.keyboard.press("Enter")
    expect(page.locator(".runs li")).to_have_count(1)
    page.locator("summary").click()
    page.get_by_role("textbox", name="Name").fill(f"Lights {MARKUP}")
    press(page, "Save")
    expect(page.locator(".runs a")).to_have_text(f"Lights {MARKUP}")
    press(page, "Delete")
    expect(page.locator(".empty")).to_contain_text("No run holds")


def test_files_are_dropped_into_a_collection_and_a_quote_is_shown_on_its_page(app, visit):
    page = visit(app, "/collections")
    page.get_by_label("Name of a new collection").fill("Old mills")
    press(page, "Create")
    page.locator("input[type=file]").set_input_files(
        {"name": "mill.pdf", "mimeType": "application/pdf", "buffer": make_pdf(["A preface.", FOUNDED], "Harlow Mill")}
    )
    dropped = page.evaluate_handle(
        "() => { const d = new DataTransfer(); d.items.add(new File([], 'e.txt')); return d }"
    )
    page.dispatch_event(".drop", "drop", {"dataTransfer": dropped})

    expect(page.get_by_role("status")).to_contain_text("1 of 2 ready")
    expect(page.locator("#live")).to_contain_text("Skipped empty")
    usable(page)
    page.get_by_role("link", name="Ask in this collection").click()
    ask(page, LOOKUP)
    page.locator(".sentence").first.click()
    picture = page.get_by_role("img", name="The quote, marked on page 2")
    expect(picture).not_to_have_js_property("naturalWidth", 0)
    assert picture.evaluate("each => each.naturalWidth") < 1200  # without its margins
    assert picture.evaluate("image => image.naturalHeight") < 500  # cut to the marked words
    whole = app.get(page.get_by_role("link", name="Open the whole page").first.get_attribute("href"))
    assert Image.open(io.BytesIO(whole.content)).width == 1200


def test_someone_elses_report_is_opened_and_checked(world, app, visit):
    link = world.web.url_of("Harlow Mill")
    text = f"Ines Marlow founded Harlow Mill in 1871 [1]({link}).\n\nHarlow Mill had 9 looms in 1871 [1]({link})."
    page = visit(app, "/check")

    page.locator("input[type=file]").set_input_files({"name": "a.md", "mimeType": "", "buffer": text.encode("utf-16")})
    expect(page.get_by_label("The report's text")).to_have_value(text)
    press(page, "Check")

    expect(page.locator(".sentence.supported")).to_have_count(1)
    expect(page.locator(".sentence")).to_have_count(2)
    usable(page)


@pytest.mark.parametrize(
    "options", [{"color_scheme": "light"}, {"color_scheme": "dark", "viewport": {"width": 360, "height": 700}}]
)
def test_every_page_is_usable_empty_and_full_and_text_stays_text(app, visit, options):
    page = visit(app, **options)
    for path in ("/", "/history", "/collections", "/check", "/setup", "/runs/none"):
        page.goto(path)
        usable(page)
    run_id = app.ask(f"{SURVEY} {MARKUP}")["run_id"]
    for path in ("/", "/history", f"/runs/{run_id}"):
        page.goto(path)
        usable(page)
        assert not page.locator("main img").count()
    page.locator(".sentence").first.click()
    usable(page)
    page.locator("#question").focus()
    expect(page.locator(".card:visible")).to_have_count(0 if "viewport" in options else 1)
    assert MARKUP in page.locator("main").inner_text()
