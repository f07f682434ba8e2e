"""A new user's first day, from an empty home and with no flags. SHOTS names a folder for screenshots."""

import os
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support.browser import browser  # noqa: F401
from tests.support.files import make_pdf
from tests.support.talk import AS_TABLE, BECAUSE, FOUNDER, WHY
from tests.support.world import LOOKUP
from tests.trust.kit import FOUNDED

from .serving import served
from .test_browser import visit  # noqa: F401
from .test_setup import KEY, keyed, nothing_local  # noqa: F401

PHONE = {"viewport": {"width": 390, "height": 780}, "color_scheme": "dark"}


class Mouse:
    def __init__(self, page):
        self.page = page

    def press(self, target):
        target.click()

    def type(self, target, text):
        target.fill(text)

    def choose(self, target, label):
        target.select_option(label=label)

    def look(self, name):
        if folder := os.environ.get("SHOTS"):
            self.page.screenshot(
                path=Path(folder, f"{name}-{self.page.viewport_size['width']}.png"), full_page=name != "evidence"
            )


class Keys(Mouse):
    """It reaches everything by Tab, and lets axe look at each page."""

    def _reach(self, target):
        expect(target).to_be_visible()
        self.page.wait_for_load_state()
        element = target.element_handle()
        where = """it => it === document.activeElement ? ''
            : it.compareDocumentPosition(document.activeElement) & 2 ? 'Tab' : 'Shift+Tab'"""
        for _ in range(80):
            if not (key := element.evaluate(where)):
                return
            self.page.keyboard.press(key)
        pytest.fail(f"Tab does not reach {target}")

    def press(self, target):
        self._reach(target)
        self.page.keyboard.press("Enter")

    def type(self, target, text):
        self._reach(target)
        self.page.keyboard.insert_text(text)

    def choose(self, target, label):
        self._reach(target)
        self.page.keyboard.type(label.split()[0])

    def look(self, name):
        super().look(name)
        assert [(each["id"], each["nodes"][0]["html"]) for each in Axe().run(self.page).response["violations"]] == []
        assert self.page.evaluate("document.documentElement.scrollWidth <= innerWidth")


@pytest.mark.parametrize(("hands", "options"), [(Mouse, {}), (Keys, PHONE)], ids=["desk", "dark phone by keyboard"])
def test_connect_add_a_folder_converse_read_export_and_find_it_all_again(keyed, visit, monkeypatch, hands, options):  # noqa: F811
    monkeypatch.setenv("DELVEGRAPH_DISABLE", "embeddings")  # they would load weights
    (folder := Path("Mills").absolute()).mkdir()
    (folder / "mill.pdf").write_bytes(make_pdf(["A preface.", FOUNDED], "Harlow Mill"))
    (folder / "closure.md").write_text(f"# Why Harlow Mill closed\n\n{BECAUSE}")

    def named(role, name):
        return page.get_by_role(role, name=name, exact=True).last

    def say(message, turns):
        user.type(page.locator("#question"), message)
        page.keyboard.press("Enter")
        expect(page.locator(".turn:not(.working)")).to_have_count(turns)

    def open_evidence():
        user.press(page.locator(".turn").last.locator(".sentence").first)
        expect(page.locator(".card:visible mark")).to_contain_text("Ines Marlow")
        expect(page.locator(".card:visible img")).not_to_have_js_property("naturalWidth", 0)

    with served() as app:
        user = hands(page := visit(app, permissions=["clipboard-read", "clipboard-write"], **options))
        user.choose(page.get_by_label("Where it runs"), "Anthropic")
        expect(page.locator("[data-connect] .privacy")).to_contain_text("leave this machine: they go to api.anthropic")
        user.look("first")
        page.reload()
        user.choose(page.get_by_label("Where it runs"), "Another server (llama.cpp, vLLM, a gateway)")
        user.type(page.get_by_label("Address"), keyed.url)
        user.type(page.get_by_label("Key"), KEY)
        assert KEY not in page.evaluate("JSON.stringify(sessionStorage)")
        user.press(named("button", "Test and keep the model"))
        expect(page.locator("#model")).to_contain_text("16,384 tokens. It may judge")
        user.look("setup")

        user.press(named("link", "Collections"))
        user.type(page.get_by_label("The folder's path"), str(folder))
        user.look("collections")
        user.press(named("button", "Add the folder"))
        expect(page.get_by_role("status")).to_contain_text("2 of 2 ready")
        user.look("folder")
        user.press(named("link", "Ask in this collection"))
        expect(page.get_by_label("The web", exact=True)).not_to_be_checked()

        say(LOOKUP, 1), say(WHY, 2)
        expect(page.locator(".lead")).to_contain_text([FOUNDER[:-1], BECAUSE[:-1]])
        say(AS_TABLE, 3)
        expect(page.locator(".made").last).to_contain_text("Version 2 of 2")
        user.look("thread")
        open_evidence()
        user.look("evidence")
        page.keyboard.press("Escape")

        user.press(named("button", "Copy"))
        expect(named("button", "Copied")).to_be_visible()
        copied = page.evaluate("navigator.clipboard.readText()")
        assert "\tInes Marlow founded Harlow Mill. [1, page 2]" in copied
        assert "1. Harlow Mill" in copied and not set("|*`") & set(copied)
        user.press(page.get_by_text("Export", exact=True).last)
        with page.expect_download() as saved:
            user.press(named("link", "Markdown"))
        assert "| Ines Marlow founded" in saved.value.path().read_text()
        user.press(named("link", "Compare with version 1"))
        expect(page.locator(".differences ins")).to_contain_text(["Ines Marlow"])
        user.look("compare")

    (folder / "mill.pdf").unlink()
    with served() as app:
        user = hands(page := visit(app, **options))
        expect(page.get_by_label("Model")).to_have_value("mock")
        expect(page.get_by_label("Mills", exact=True)).to_be_checked()
        user.press(named("link", "History"))
        expect(page.locator(".runs li")).to_contain_text(["3 turns"])
        expect(page.locator(".runs li")).to_have_count(1)
        user.look("history")
        user.press(named("link", LOOKUP))
        open_evidence()
        page.keyboard.press("Escape")
        asked = len(keyed.requests)
        say("Why did Harlow Mill close?", 4)
        assert len(keyed.requests) > asked
