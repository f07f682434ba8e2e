"""Checks of other people's reports. The newest are kept, so that their pages can be opened again."""

import re
import secrets
import threading
from pathlib import Path
from tempfile import TemporaryDirectory

from fastapi import HTTPException

from delvegraph.apps.audit import audit_report
from delvegraph.errors import UsageError
from delvegraph.settings import Settings
from delvegraph.state import Audit
from delvegraph.text import clean
from delvegraph.tools import Entails

KEPT = 50


class Audits:
    def __init__(self, settings: Settings, entailer: Entails | None) -> None:
        self._settings, self._entailer = settings, entailer
        self._folder = settings.home / "checks"
        self._turn = threading.Lock()

    def check(self, text: str, name: str) -> tuple[str, Audit]:
        """The report stands alone in a folder, so that it can cite no file of this machine."""
        name = " ".join(clean(name).split()) or "pasted text"
        with self._turn, TemporaryDirectory() as scratch:
            (path := Path(scratch, "report.md")).write_text(text, "utf-8", "replace")
            try:
                audit = audit_report(path, self._settings, entailer=self._entailer)
            except UsageError as error:
                raise UsageError(str(error).replace(f" {path}", "")) from None
            audit, id_ = audit.model_copy(update={"report": name}), secrets.token_hex(6)
            self._folder.mkdir(parents=True, exist_ok=True, mode=0o700)
            (self._folder / f"{id_}.json").write_text(audit.model_dump_json(), "utf-8")
            for old in sorted(self._folder.glob("*.json"), key=lambda each: -each.stat().st_mtime)[KEPT:]:
                old.unlink()
        return id_, audit

    def get(self, id_: str) -> Audit:
        if not re.fullmatch("[0-9a-f]{12}", id_) or not (path := self._folder / f"{id_}.json").is_file():
            raise HTTPException(404, f"There is no such check. Only the last {KEPT} are kept.")
        return Audit.model_validate_json(path.read_bytes())
