"""What a batch leaves in its folder: a report for each question, and one table of them all."""

import csv
import re
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel

from delvegraph.errors import DelvegraphError
from delvegraph.render import write_outputs
from delvegraph.runner import Storage
from delvegraph.state import Result
from delvegraph.text import clean, fold
from delvegraph.tools import Archive

from .identity import Batch

SUMMARY = "summary.csv"

# Where a spreadsheet would start a formula. One that splits at semicolons starts a cell after each of them, too.
_FORMULA = re.compile(r"(^|;)(?=\"*[=+\-@＝＋－＠])|(; )(?=\"*=)")
_NOT_WORDS = re.compile(r"[\W\d_eE]+|true|false", re.IGNORECASE)


class Line(BaseModel):
    """One row of the summary."""

    row: int = 0
    """The line of the file that asked the question."""
    question: str = ""
    status: str = "pending"
    answer: str = ""
    sources: list[str] = []
    cost_calls: int = 0
    cost_tokens: int = 0
    cost_model_seconds: int = 0
    note: str = ""
    report: str = ""
    run_id: str = ""


class Collector:
    """Gathers the runs of a batch into its folder."""

    def __init__(self, batch: Batch, storage: Storage, folder: Path) -> None:
        self._batch, self._storage, self._folder = batch, storage, folder
        self._lines: dict[str, Line] = {}

    def collect(self, run_id: str) -> Line:
        """Write a run's report, if it has one."""
        archive = Archive(self._storage.evidence, run_id)
        line = Line(question=self._batch.runs[run_id], run_id=run_id)
        if record := archive.record():
            status = "interrupted" if record.status == "running" else record.status
            line = line.model_copy(update={"status": status, "note": record.error})
        if result := archive.result():
            line = self._with_report(line, result)
        self._lines[run_id] = line
        return line

    def failed(self, run_id: str, problem: str) -> Line:
        """For a failure that the run's record cannot tell."""
        self._lines[run_id] = Line(question=self._batch.runs[run_id], run_id=run_id, status="failed", note=problem)
        return self._lines[run_id]

    def queued(self, run_ids: Collection[str]) -> None:
        for run_id in run_ids:
            self._lines[run_id] = Line(question=self._batch.runs[run_id], run_id=run_id, status="queued")

    def summarize(self) -> list[Line]:
        """Write the table, in the order of the file."""
        lines = []
        for row in self._batch.rows:
            if row.problem:
                lines.append(Line(row=row.line, status="bad_row", note=row.problem))
            else:
                line = self._lines.get(self._batch.run_id(row.question)) or Line(question=row.question)
                lines.append(line.model_copy(update={"row": row.line}))
        _write_table(lines, self._folder / SUMMARY)
        return lines

    def _with_report(self, line: Line, result: Result) -> Line:
        words = "-".join(re.findall(r"\w+", fold(result.question))[:8])[:48]
        folder = self._folder / f"{words}-{result.run_id[:8]}"
        if not _holds(folder, result):
            write_outputs(result, folder)
        gaps = " ".join(f"{gap.task}: {gap.reason}" for gap in result.gaps[:3])
        return line.model_copy(
            update={
                "answer": result.answer or "",
                "sources": [source.url for source in result.sources],
                "cost_calls": result.usage.calls,
                "cost_tokens": result.usage.prompt_tokens + result.usage.completion_tokens,
                "cost_model_seconds": round(result.usage.model_seconds),
                "note": line.note or result.stopped or gaps,
                "report": f"{folder.name}/report.md",
            }
        )


def _holds(folder: Path, result: Result) -> bool:
    """Then its files are left alone: someone may have written notes into them."""
    with suppress(OSError, ValueError):
        whole = all((folder / name).exists() for name in ("report.md", "findings.md", "report.html"))
        return whole and Result.model_validate_json((folder / "result.json").read_bytes()) == result
    return False


def _write_table(lines: list[Line], path: Path) -> None:
    draft = path.with_suffix(".part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("w", encoding="utf-8-sig", newline="") as file:  # without the mark, Excel misreads UTF-8
            writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
            writer.writerow(Line.model_fields)
            writer.writerows([_cell(value) for _, value in line] for line in lines)
        draft.replace(path)
    except OSError as error:
        raise DelvegraphError(
            f"Cannot write {path}: {error.strerror}. Close it or give another --out, and run the batch again."
        ) from None


def _cell(value: int | str | list[str]) -> int | str:
    """An apostrophe keeps a spreadsheet from running a text as a formula, or turning it into a number or a date."""
    if isinstance(value, int):
        return value
    text = " ".join(clean(" ".join(value) if isinstance(value, list) else value).split())
    return f"'{text}" if _NOT_WORDS.fullmatch(text) else _FORMULA.sub(r"\g<0>'", text)
