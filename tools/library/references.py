"""What reference managers export: BibTeX, RIS and CSL-JSON. Each becomes records with their attached files."""

import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from delvegraph.errors import SourceSkipped
from delvegraph.state import Document, Record

from ..documents import decode_text, text_document
from ..documents.draft import tidy
from ..documents.limits import MAX_TEXT_BYTES, check_size
from ..web.replies import items, line, prose
from .bibtex import parsed_entries
from .ris import tagged_records

ENDINGS = (".bib", ".bibtex", ".ris", ".json")
_TYPES = {
    name: kind
    for kind, names in {
        "article-journal": "article jour ejour journalarticle article-journal",
        "paper-conference": "inproceedings conference conf cpaper conferencepaper paper-conference",
        "book": "book ebook",
        "chapter": "incollection inbook chap booksection chapter",
        "thesis": "phdthesis mastersthesis thes thesis",
        "report": "techreport rprt report",
        "webpage": "online elec webpage",
    }.items()
    for name in names.split()
}
_CSL = re.compile(r'\W*\[\s*\{(?=.*"type"\s*:)(?=.*"(?:issued|container-title|citation-key|family)"\s*:)', re.DOTALL)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")


class Entry(Record):
    """One work, as the user's reference manager has it."""

    key: str
    kind: str = ""
    title: str = ""
    authors: list[str] = []
    date: str = ""
    venue: str = ""
    doi: str = ""
    abstract: str = ""
    details: dict[str, str] = {}
    files: list[str] = []
    """As they are written: absolute, relative, or of another machine."""
    problem: str = ""

    def describing(self, document: Document) -> Document:
        """The document, known by this record."""
        doi = re.search(r"10\.\d{4,9}/\S+", self.doi)
        year, *rest = re.findall(r"\d+", "".join(re.findall(r"[12]\d{3}(?:[-/]\d\d?){0,2}", self.date)[:1])) or [""]
        details = {"type": _TYPES.get(self.kind.lower(), "article"), **self.details}
        facts = {
            "title": tidy(self.title)[:300],
            "authors": [tidy(name).strip(", ") for name in self.authors[:100] if tidy(name).strip(", ")],
            "published": "-".join([year, *(part.zfill(2) for part in rest if int(part))]),
            "venue": tidy(self.venue),
            "doi": doi and doi[0],
            "key": tidy(self.key),
            "details": tuple((name, tidy(value)) for name, value in details.items() if value.strip()),
        }
        source = document.source.model_copy(update={name: value for name, value in facts.items() if value})
        return document.model_copy(update={"source": source})

    def as_document(self, url: str) -> Document:
        if not self.abstract.strip():
            raise SourceSkipped("it has neither an attached file nor an abstract")
        return self.describing(text_document(self.abstract, url, self.title, "library"))


def entries_in(path: Path) -> list[Entry] | None:
    """None for a file that is no such export."""
    readers = dict(zip(ENDINGS, (_bibtex, _bibtex, _ris, _csl), strict=True))
    if (reader := readers.get(path.suffix.lower())) is None or not path.is_file():
        return None
    with path.open("rb") as file:
        head = file.read(20_000)
        if reader is _csl and not _CSL.match(decode_text(head)):
            return None
        check_size(path.stat().st_size, MAX_TEXT_BYTES)
        text = decode_text(head + file.read())
    return list(reader(re.sub(r"\r*\n|\r", "\n", text.replace("\0", "").rstrip("\x1a")))) or None


def _first(fields: Mapping[str, Any], names: str) -> str:
    return str(next(filter(None, map(fields.get, names.split())), ""))


def _bibtex(text: str) -> Iterator[Entry]:
    from bibtexparser.middlewares.names import split_multiple_persons_names
    from pylatexenc.latex2text import LatexNodes2Text

    writer = LatexNodes2Text()

    def plain(value: str) -> str:
        bare = re.sub(r"(?<!\\)([%&])", r"\\\1", value)  # managers leave these unescaped, and LaTeX would cut there
        return str(writer.latex_to_text(bare)) if re.search(r"[\\{}~]|--", value) else value

    for key, kind, raw, problem in parsed_entries(text):
        month = raw.get("month", "").strip("{}").lower()[:3]
        month = str(_MONTHS.index(month) + 1) if month in _MONTHS else month
        details = {"volume": "volume", "issue": "number issue", "page": "pages", "publisher": "publisher institution"}
        yield Entry(
            key=key,
            kind=kind,
            title=plain(raw.get("title", "")),
            authors=[plain(name) for name in split_multiple_persons_names(_first(raw, "author editor"))],
            date=raw.get("date") or f"{raw.get('year', '').strip('{}')}-{month}",
            venue=plain(_first(raw, "journal journaltitle booktitle")),
            doi=raw.get("doi", "").replace("\\", "").strip("{}"),
            abstract=plain(raw.get("abstract", "")),
            details={name: plain(_first(raw, known)) for name, known in details.items()} | {"URL": raw.get("url", "")},
            files=_attached(raw.get("file", ""), plain),
            problem=problem,
        )


def _attached(field: str, plain: Any) -> list[str]:
    """Zotero, JabRef and Mendeley write `name:path:type`, apart by semicolons, and each escapes in its own way."""
    found = []
    for attachment in re.split(r"(?<!\\);", field.replace("$\\backslash$:", "\\:")):
        parts = re.split(r"(?<!\\):(?![\\/](?<=:\w:.)|[\\/](?<=^\w:.)|//)", attachment.strip())
        path = parts[1] if len(parts) > 2 else parts[0]
        path = re.sub(r"\{\\[^{}]*(?:\{[^{}]*\})?\}", lambda escaped: plain(escaped[0]), path)
        found.append(re.sub(r"\\([\\:;_&])", r"\1", path))
    return list(filter(None, found))


def _ris(text: str) -> Iterator[Entry]:
    for number, record in enumerate(tagged_records(text), start=1):
        first = record.first
        twice = [tag for tag in ("TI", "T1", "PY", "DO") if len(record.all(tag)) > 1]
        if problem := record.problem or "".join(f"damaged: it has two {tag} lines that differ" for tag in twice[:1]):
            yield Entry(key=f"line {record.line}", problem=problem)
            continue
        pages = "-".join(filter(None, map(first, ("SP", "EP"))))
        yield Entry(
            key=first("ID LB") or f"record{number}",
            kind=first("TY"),
            title=first("TI T1"),
            authors=record.all("AU A1"),
            date=next((each for each in record.all("DA PY Y1") if re.search(r"[12]\d{3}", each)), ""),
            venue=first("T2 JF JO"),
            doi=first("DO"),
            abstract="\n".join(record.all("AB") or record.all("N2")),
            details={
                "volume": first("VL"),
                "issue": first("IS"),
                "page": pages,
                "publisher": first("PB"),
                "URL": first("UR"),
            },
            files=[unquote(each) if each.startswith("file:") else each for each in record.all("L1")],
        )


def _csl(text: str) -> Iterator[Entry]:
    try:
        records = json.loads(text, strict=False)
    except ValueError:  # the reader of JSON names the line
        return
    for record in records:
        names = [
            line(one, "literal") or f"{line(one, 'non-dropping-particle')} {line(one, 'family')}, {line(one, 'given')}"
            for one in items(record, "author") or items(record, "editor")
        ]
        yield Entry(
            key=line(record, "citation-key") or line(record, "id").rpartition("/")[2],
            kind=line(record, "type"),
            title=prose(record, "title"),
            authors=names,
            date="-".join(map(str, items(record, "issued", "date-parts", 0))) or line(record, "issued", "raw"),
            venue=prose(record, "container-title"),
            doi=line(record, "DOI"),
            abstract=prose(record, "abstract"),
            details={name: line(record, name) for name in ("volume", "issue", "page", "publisher", "URL")},
            files=[line(record, "file")] * bool(line(record, "file")),
        )
