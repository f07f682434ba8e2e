"""A model server on a loopback port that gives a stored run's replies again, at once."""

import json
from collections.abc import Sequence
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Lock, Thread
from typing import Any

from delvegraph.state import Call
from delvegraph.tools import count_tokens
from delvegraph.verify.judge import EXAM

CAPABLE, SMALL = "capable", "small"
"""The two models that it serves. The first passes the judge's exam, and the second fails it."""
_WINDOWS = {CAPABLE: 32768, SMALL: 8192}
_ENDING = 600
"""Characters. The end of a prompt tells a call from the others of its role, whatever passages it was shown."""
_EXAM = {
    row["text"]: {"words": [row["backed_by"]], "reason": "", "verdict": "supported"}
    if row["backed_by"]
    else {"words": [], "reason": "", "verdict": "unsupported"}
    for row in EXAM["sentences"]
}
_UNHEARD = {"words": [], "reason": "no verdict was recorded", "verdict": "unsupported"}


def _alike(one: str, other: str) -> float:
    ones, others = set(one.split()), set(other.split())
    return len(ones & others) / max(1, len(ones | others))


def _sentences(prompt: str) -> list[str]:
    """Those that a judge is asked about."""
    return [json.loads(line)["text"] for line in prompt.split("\n") if line.startswith('{"sentence":')]


class Replay(ThreadingHTTPServer):
    """Prompts change with the code, so a request gets the reply to the most similar one, and a sentence its verdict."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.unheard = 0
        """Sentences for which the run had no verdict. They are refused."""
        self._lock = Lock()
        self.play([])
        Thread(target=self.serve_forever, daemon=True).start()

    def server_close(self) -> None:
        self.shutdown()
        super().server_close()

    def play(self, calls: Sequence[Call]) -> None:
        self._calls, self._given, self._verdicts = calls, set[int](), dict[str, Any]()
        for call in (each for each in calls if each.role == "judge" and each.value):
            texts = dict(enumerate(_sentences(call.prompt), 1))
            self._verdicts |= {texts.get(each["sentence"], ""): each for each in (call.value or {})["verdicts"]}

    def reply(self, model: str, system: str, prompt: str) -> str:
        if texts := _sentences(prompt):
            known = (_EXAM if model == CAPABLE else {}) if texts == list(_EXAM) else self._verdicts
            self.unheard += sum(text not in known for text in texts) * (known is self._verdicts)
            verdicts = [known.get(text, _UNHEARD) | {"sentence": number} for number, text in enumerate(texts, 1)]
            return json.dumps({"verdicts": verdicts})
        role = max(self._calls, key=lambda call: _alike(call.system, system)).role
        with self._lock:
            own = [at for at, call in enumerate(self._calls) if call.role == role]
            left = [at for at in own if at not in self._given] or own[-1:]
            if role == "analyzer":  # they run side by side, so their order says nothing
                left.sort(key=lambda at: -_alike(self._calls[at].prompt[-_ENDING:], prompt[-_ENDING:]))
            self._given.add(left[0])
        return self._calls[left[0]].reply


class _Handler(BaseHTTPRequestHandler):
    server: Replay

    def do_GET(self) -> None:
        models = [{"id": name, "owned_by": "vllm", "max_model_len": window} for name, window in _WINDOWS.items()]
        self._send("application/json", json.dumps({"data": models}))

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        texts = [message["content"] for message in body["messages"]]
        reply = self.server.reply(body["model"], texts[0], texts[-1])
        usage = {"prompt_tokens": count_tokens("".join(texts)) * 4 // 5, "completion_tokens": len(reply) // 4}
        choice = {"index": 0, "delta": {"role": "assistant", "content": reply}, "finish_reason": "stop"}
        chunk = {"choices": [choice], "usage": usage | {"total_tokens": sum(usage.values())}}
        self._send("text/event-stream", f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n")

    def _send(self, kind: str, text: str) -> None:
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_: Any) -> None:
        """Nothing is logged."""
