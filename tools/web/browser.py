"""Running a page's scripts in Chromium, which has no network of its own: we answer each request it makes."""

import os
import shutil
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from importlib.util import find_spec
from typing import Any

from urllib3.util import Url

from delvegraph.errors import SourceSkipped

from ..threads import within
from .transport import Reply, user_agent
from .urls import parse

MAX_REQUESTS = 60
_START_AND_STOP_SECONDS = 30
_ONE_AT_A_TIME = threading.Lock()
_NO_NETWORK = (
    "--host-resolver-rules=MAP * ~NOTFOUND",  # addresses too, not only names
    "--no-proxy-server",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
)


def browser_installed() -> bool:
    return find_spec("playwright") is not None


def render(page: Reply, get: Callable[[Url, float], Reply], seconds: float) -> bytes:
    """The page's HTML once its scripts have run, in UTF-8. `get` fetches a URL by a deadline."""
    with _ONE_AT_A_TIME:
        try:
            return within(1.5 * seconds + _START_AND_STOP_SECONDS, _Rendering(page, get, seconds).run)
        except TimeoutError:
            raise SourceSkipped("the browser did not finish in time") from None


class _Rendering:
    def __init__(self, page: Reply, get: Callable[[Url, float], Reply], seconds: float) -> None:
        self._page, self._get, self._seconds = page, get, seconds
        self._opened, self._requests, self._deadline = False, 0, 0.0

    def run(self) -> bytes:
        from playwright.sync_api import Error, sync_playwright

        found = map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))
        is_root = hasattr(os, "geteuid") and os.geteuid() == 0  # Chromium's sandbox does not start for root
        with sync_playwright() as playwright:
            try:
                browser = playwright.chromium.launch(
                    executable_path=next(filter(None, found), None), args=_NO_NETWORK, chromium_sandbox=not is_root
                )
            except Error:
                raise SourceSkipped("Chromium did not start; `playwright install chromium` installs it") from None
            try:
                return self._html(browser).encode(errors="replace")
            except Error:
                raise SourceSkipped("the browser could not finish the page") from None
            finally:
                browser.close()

    def _html(self, browser: Any) -> str:
        from playwright.sync_api import TimeoutError as Late

        context = browser.new_context(user_agent=user_agent(), service_workers="block", accept_downloads=False)
        context.route("**/*", self._answer)
        tab = context.new_page()
        self._deadline = time.monotonic() + self._seconds
        with suppress(Late):  # a page that polls is never idle, but has its text by then
            tab.goto(self._page.url._replace(auth=None).url, wait_until="networkidle", timeout=1000 * self._seconds)
        # Unlike `content()`, this gives up on a script that never yields.
        html = tab.inner_html("html", timeout=500 * self._seconds)
        return f'<!doctype html><html><meta charset="utf-8">{html}</html>'

    def _answer(self, route: Any) -> None:
        from playwright.sync_api import Error

        with suppress(Error):  # the tab may be gone by now
            try:
                reply = self._reply_to(route.request)
            except SourceSkipped:
                route.abort("aborted")
            else:
                route.fulfill(status=reply.status, body=reply.body, content_type=reply.headers.get("content-type"))

    def _reply_to(self, request: Any) -> Reply:
        """The page itself, once, then its scripts and their data. So the text is always that of the page's URL."""
        if not self._opened and request.is_navigation_request():
            self._opened = True
            return self._page
        if request.method != "GET" or request.resource_type not in ("script", "xhr", "fetch"):
            raise SourceSkipped("not needed for the text")
        self._requests += 1
        if self._requests > MAX_REQUESTS or time.monotonic() > self._deadline:
            raise SourceSkipped("past the page's limits")
        return self._get(parse(request.url), self._deadline)
