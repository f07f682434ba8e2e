"""Loopback servers: a scripted one, and a small web with a search engine."""

import json
import math
import re
import threading
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from fnmatch import fnmatchcase
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, quote, urlsplit

from delvegraph.text import terms


@dataclass
class Request:
    method: str
    target: str
    path: str
    params: dict
    """From the query string and a form's body."""
    headers: Message
    body: bytes


@dataclass
class Reply:
    """A dict or list is sent as JSON, a string as HTML."""

    body: object = b""
    status: int = 200
    headers: dict = field(default_factory=dict)
    delay: float = 0
    """Seconds of silence before the reply."""
    drip: float = 0
    """Seconds between the bytes of the body, or of the whole reply with `drip_headers`."""
    drip_headers: bool = False
    broken: bool = False
    """Hang up half-way through the body."""

    def wire(self):
        is_json = isinstance(self.body, dict | list)
        body = json.dumps(self.body) if is_json else self.body
        body = body.encode() if isinstance(body, str) else body
        kind = "application/json" if is_json else "text/html; charset=utf-8"
        headers = {"Content-Type": kind, "Content-Length": len(body), "Connection": "close", **self.headers}
        lines = [f"HTTP/1.1 {self.status} -", *(f"{k}: {v}" for k, v in headers.items() if v is not None), "", ""]
        return "\r\n".join(lines).encode(), body[: len(body) // 2] if self.broken else body


class _Handler(BaseHTTPRequestHandler):
    def answer(self):
        owner, url = self.server.owner, urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        form = body.decode() if "urlencoded" in self.headers.get("Content-Type", "") else ""
        request = Request(self.command, self.path, url.path, dict(parse_qsl(f"{url.query}&{form}")), self.headers, body)
        reply = owner.reply_to(request)
        head, body = reply.wire()
        body = b"" if self.command == "HEAD" else body
        at_once = 0 if reply.drip_headers else len(head) if reply.drip else len(head + body)
        owner.closing.wait(reply.delay)
        try:
            self.wfile.write((head + body)[:at_once])
            for byte in (head + body)[at_once:]:
                if owner.closing.wait(reply.drip):
                    break
                self.wfile.write(bytes([byte]))
        except OSError:
            owner.hung_up_on.set()

    do_GET = do_HEAD = do_POST = do_CONNECT = answer

    def handle(self):
        with suppress(OSError):
            super().handle()

    def log_message(self, *_):
        pass


class Server:
    """Answers from `routes`: for each path a Reply, a body, or a function from the Request to either."""

    def __init__(self, routes=None, *, tls=None):
        self.routes = dict(routes or {})
        self.seen = []
        self.closing, self.hung_up_on = threading.Event(), threading.Event()
        self._faults, self._lock = [], threading.Lock()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler, bind_and_activate=False)
        self._server.owner, self._server.request_queue_size = self, 128
        self._server.server_bind()
        self._server.server_activate()
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.port = self._server.server_port
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()

    @property
    def requests(self):
        """The paths that were asked for, in order, without their query strings."""
        return [request.path for request in self.seen]

    def fault(self, pattern, *, times=math.inf, **changes):
        """Changes fields of the Reply for paths that match a glob: `fault("/page/*", status=500, times=1)`."""
        self._faults.append({"pattern": pattern, "left": times, "changes": changes})

    def reply_to(self, request):
        with self._lock:
            self.seen.append(request)
            fault = next((f for f in self._faults if f["left"] > 0 and fnmatchcase(request.path, f["pattern"])), None)
            if fault:
                fault["left"] -= 1
        reply = self.routes.get(request.path, Reply("Not found", 404))
        reply = reply(request) if callable(reply) else reply
        reply = reply if isinstance(reply, Reply) else Reply(reply)
        return Reply(**{**vars(reply), **fault["changes"]}) if fault else reply


def article(title, text, head=""):
    """An HTML page with a paragraph for each line of `text`."""
    body = "".join(f"<p>{escape(line)}</p>" for line in text.splitlines() if line.strip())
    return (
        f"<!doctype html><html><head><meta charset='utf-8'><title>{escape(title)}</title>{head}</head>"
        f"<body><article><h1>{escape(title)}</h1>{body}</article></body></html>"
    )


class MiniWeb(Server):
    """`{title: text}` as pages under /page/, with SearXNG's JSON API at /search."""

    def __init__(self, documents):
        super().__init__({"/search": self._search})
        self.documents, self._paths, self._terms, self._spread = {}, {}, {}, Counter()
        for title, text in documents.items():
            self.publish(title, text)

    def publish(self, title, text):
        """Add a page, or change one."""
        name = quote(re.sub(r"[^a-z0-9]+", "-", title.lower()).strip("-"))
        self.routes[self._paths.setdefault(title, f"/page/{len(self._paths)}-{name}")] = article(title, text)
        self._spread.subtract(self._terms.get(title, {}).keys())
        self.documents[title], self._terms[title] = text, Counter(terms(f"{title} {title} {text}"))
        self._spread.update(self._terms[title].keys())

    @property
    def settings(self):
        """The settings that make a run search here."""
        return {"search": ["searxng"], "searxng_url": self.url, "allow_hosts": ["127.0.0.1"], "search_wait": 0}

    @property
    def queries(self):
        return [request.params.get("q") for request in self.seen if request.path == "/search"]

    def path_of(self, title):
        return self._paths[title]

    def url_of(self, title):
        return self.url + self._paths[title]

    def _score(self, title, wanted):
        counts = self._terms[title]
        rarity = {term: math.log(1 + len(self._terms) / self._spread[term]) for term in wanted if counts[term]}
        return sum(weight * counts[term] / (counts[term] + 1) for term, weight in rarity.items())

    def _search(self, request):
        if request.params.get("format") != "json":
            return Reply("Forbidden", 403)
        query, start = request.params.get("q", ""), 10 * (int(request.params.get("pageno", 1)) - 1)
        scores = {title: self._score(title, sorted(set(terms(query)))) for title in self.documents}
        ranked = sorted((title for title in scores if scores[title]), key=lambda title: -scores[title])
        results = [
            {"url": self.url_of(title), "title": title, "content": self.documents[title][:200], "engine": "mini"}
            for title in ranked[start : start + 10]
        ]
        return {"query": query, "results": results, "unresponsive_engines": []}
