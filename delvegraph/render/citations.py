"""Citation marks and the list of sources, numbered or by author and year."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from string import ascii_lowercase
from urllib.parse import unquote

from delvegraph.state import Claim, Evidence, Reference, Source
from delvegraph.text import fold, is_stop_word

from .blocks import Items, Line, Text, link_to, one_line, spaced
from .labels import Labels
from .paths import is_local, public_address, without_folders
from .queries import query_of

_IN_FILE = re.compile(r" \(PDF page \d+\)")
_COUNTED = re.compile(r"(?:lines?|section) [\d-]+|")
"""A place that means less to a reader than a heading does."""
_SECTION_CHARACTERS = 32
_SHORT_TITLE_WORDS = 4
_SHORT_TITLE_CHARACTERS = 40
_LISTED_AUTHORS = 6
_PARTICLES = {"al", "bin", "da", "de", "del", "della", "den", "der", "di", "dos", "du", "la", "le", "ten", "van", "von"}
_SUFFIXES = {"jr", "sr", "ii", "iii", "phd", "md"}
_BODY = re.compile(
    r"\b(?:agency|and|association|bank|board|bureau|cent(?:er|re)|collaboration|commission|committee|consortium"
    r"|contributors|council|department|editors|for|foundation|fund|group|inc|institute|ltd|ministry|nations|news|of"
    r"|office|organi[sz]ation|press|service|society|staff|team|university)\b",
    re.IGNORECASE,
)


def is_organisation(author: str) -> bool:
    return bool(_BODY.search(author))


def surname(author: str) -> str:
    """The name that an author is cited by. An organisation keeps its whole name."""
    if is_organisation(author):
        return author
    name, comma, rest = author.partition(",")
    if comma and name and rest.strip(" .").lower() not in _SUFFIXES:
        return name.strip()
    words = [word for word in name.split() if word.strip(".").lower() not in _SUFFIXES] or [author]
    if len(words) > 1 and re.fullmatch(r"(?:[A-Z]\.?){1,3}", words[-1]):  # "Okafor JT", as medical indexes write it
        return " ".join(words[:-1])
    first = next((at for at, word in enumerate(words) if at and word.lower() in _PARTICLES), len(words) - 1)
    return " ".join(words[first:])


def surname_first(author: str) -> str:
    """`Okafor, Amara`, as an alphabetical list needs it."""
    given = author.removesuffix(f" {surname(author)}")
    return author if given == author else f"{surname(author)}, {given}"


def authors_of(source: Source) -> list[str]:
    """A file's one field for its author may hold several. Whole names between commas are taken as so many people."""
    names = list(filter(None, map(one_line, source.authors)))
    if len(names) == 1 and source.kind == "library" and not source.key:
        parts = names[0].split(", ")
        if all(part[:1].isupper() and " " in part and not part.endswith(".") for part in parts):
            return parts
    return names


def year_of(source: Source) -> str | None:
    match = re.match(r"[0-9]{4}", source.published or "")
    return match[0] if match else None


def title_of(source: Source) -> str:
    """A source with no title goes by its file name or its address."""
    title = one_line(source.title)
    if source.private and re.match(r"(?i)file:|[/~\\]|[a-z]:[/\\]", title):
        title = without_folders(title)
    return title or one_line(public_address(source.url)) or one_line(source.id) or "?"


def short_title(source: Source) -> str:
    title = title_of(source)
    words = (re.split(r": | [|–—-] ", title)[0] or title).split()
    if len(words) > _SHORT_TITLE_WORDS:
        words = words[:_SHORT_TITLE_WORDS]
        while len(words) > 1 and is_stop_word(words[-1]):
            words.pop()
    short = " ".join(words)
    return short if len(short) <= _SHORT_TITLE_CHARACTERS else short[:_SHORT_TITLE_CHARACTERS].rstrip() + "…"


def short_heading(heading: str) -> str:
    """Without the signs that would end a mark or part it in two."""
    heading = one_line(re.sub(r"[][();]", " ", heading)).strip("§#¶:. ")
    if len(heading) <= _SECTION_CHARACTERS:
        return heading
    words = heading[: _SECTION_CHARACTERS + 1].split()[:-1] or [heading[:_SECTION_CHARACTERS]]
    while len(words) > 1 and is_stop_word(words[-1]):
        words.pop()
    return " ".join(words).rstrip(",:") + "…"


def letters(index: int) -> str:
    """a, b, ... z, aa, ab."""
    return (letters(index // 26 - 1) if index >= 26 else "") + ascii_lowercase[index % 26]


def cited_sources(claims: Iterable[Claim], sources: Sequence[Source]) -> list[Source]:
    cited = {span.source for claim in claims for span in claim.evidence}
    return list({source.id: source for source in sources if source.id in cited}.values())


def ended(text: str) -> str:
    """Text that closes like a sentence."""
    return text if not text or text[-1] in ".?!…:。？！؟" else f"{text}."


class Citations:
    """The marks for one document's sources."""

    def __init__(
        self,
        sources: Sequence[Source],
        labels: Labels,
        *,
        academic: bool = False,
        styled: Sequence[Reference] = (),
        paths: bool = False,
    ) -> None:
        """`styled` references, where there are some, settle the order and the form of both marks and list.

        With `paths`, the list has a local file's whole address. That is for the user's own screen only.
        """
        self.labels = labels
        self._paths = paths
        self._styled = (
            {each.source: each for each in styled} if {s.source for s in styled} == {s.id for s in sources} else {}
        )
        self.academic = any(each.mark for each in styled) if self._styled else academic
        if self._styled:
            sources = sorted(sources, key=lambda source: list(self._styled).index(source.id))
        elif academic:
            sources = sorted(sources, key=lambda s: (fold(self._who(s)).strip('"«„「 '), year_of(s) or "", s.title))
        self.sources = {source.id: source for source in sources}
        self._numbers = {id_: number for number, id_ in enumerate(self.sources, 1)}
        self._years = self._distinct_years()

    def _who(self, source: Source) -> str:
        names = [surname(author) for author in authors_of(source)]
        if not names:
            return self.labels["quotation"].format(short_title(source))
        return f"{names[0]} et al." if len(names) > 2 else " & ".join(names)

    def _distinct_years(self) -> dict[str, str]:
        alike: dict[tuple[str, str | None], list[str]] = defaultdict(list)
        for source in self.sources.values():
            alike[fold(self._who(source)), year_of(source)].append(source.id)
        years = {}
        for (_, year), ids in alike.items():
            for index, id_ in enumerate(ids):
                letter = "" if len(ids) == 1 else ("" if year else "-") + letters(index)
                years[id_] = (year or self.labels["undated"]) + letter
        return years

    def name(self, source_id: str) -> str:
        """What a source is called inside a mark: `3`, or `Okafor, 2021a`."""
        if source_id not in self.sources:
            return self.labels["unlisted"]
        if self.academic and self._styled:
            return one_line(self._styled[source_id].mark)
        if self.academic:
            return f"{self._who(self.sources[source_id])}, {self._years[source_id]}"
        return str(self._numbers[source_id])

    def locator(self, span: Evidence) -> str:
        unit, _, place = one_line(span.locator).partition(" ")
        known = unit in ("page", "slide", "sheet", "lines", "line")
        return self.labels[unit].format(place) if known else one_line(span.locator)

    def _places(self, spans: Sequence[Evidence], *, sections: bool) -> list[str]:
        """Pages and the like. With `sections`, failing those, the one section or stretch of lines that has it all."""
        pages, places = [], set()
        for span in spans:
            title = title_of(self.sources[span.source]) if span.source in self.sources else ""
            heading = short_heading(span.heading) if fold(span.heading) != fold(title) else ""
            if _COUNTED.fullmatch(span.locator):
                places.add(f"§ {heading}" if heading else self.locator(span))
            else:
                pages.append(_IN_FILE.sub("", self.locator(span)))
        return list(dict.fromkeys(pages)) or [*places] * (sections and len(places) == 1)

    def mark(self, spans: Sequence[Evidence], *, sections: bool = True) -> str:
        """`[1, page 3][2]`, or `(Okafor, 2021, page 3; Lind, 2019)`. A lapsed source is marked wherever it is cited."""
        entries, ids = [], dict.fromkeys(span.source for span in spans)
        for id_ in sorted(ids, key=lambda id_: self._numbers.get(id_, 0)):
            places = self._places([span for span in spans if span.source == id_], sections=sections and len(ids) == 1)
            words = [self.name(id_), *places, self._lapse(self.sources[id_]) if id_ in self.sources else ""]
            entries.append(", ".join(filter(None, words)))
        return f"({'; '.join(entries)})" if self.academic and entries else "".join(f"[{entry}]" for entry in entries)

    def _lapse(self, source: Source) -> str:
        return self.labels["retracted" if source.retracted else "outdated"] if source.outdated else ""

    def warnings(self, source: Source) -> list[str]:
        """Why a source may count for less than it seems."""
        found = [self._lapse(source)] * source.outdated + [self.labels["preprint"]] * source.preprint
        if source.remembered and source.fetched:
            found.append(self.labels["fetched"].format(source.fetched[:10]))
        if source.copy_of:
            listed = source.copy_of in self.sources
            original = self.mark([Evidence(source=source.copy_of, quote="")]) if listed else self.labels["another"]
            found.append(self.labels["copy"].format(original))
        return found

    def listing(self) -> Items:
        return Items([self._entry(source) for source in self.sources.values()], "sources", numbered=not self.academic)

    def _entry(self, source: Source) -> Line:
        if self._styled:
            flags = [Text(ended(each[0].upper() + each[1:]), "strong") for each in self.warnings(source)]
            return spaced([Text(one_line(self._styled[source.id].text)), *flags])
        authors = [surname_first(name) if self.academic else name for name in authors_of(source)]
        names = ("; " if any("," in name for name in authors) else ", ").join(authors[:_LISTED_AUTHORS])
        names += " et al." if len(authors) > _LISTED_AUTHORS else ""
        title, link = Text(title_of(source), link=link_to(source.url)), link_to(source.url)
        venue, year = one_line(source.venue or ""), f" ({self._years[source.id]})."
        if not self.academic:
            line: Line = [title, Text(ended(title.text).removeprefix(title.text))]
            details = [names, ", ".join(filter(None, [venue, one_line(source.published or "")[:10]]))]
        elif authors:
            line, details = [Text(f"{names}{year} "), title, Text(ended(title.text).removeprefix(title.text))], [venue]
        else:
            line, details = [title, Text(year)], [venue]
        details.append(f"[{one_line(source.key)}]" if source.key else "")
        details.append(f"doi:{one_line(source.doi)}" if source.doi else "")
        rest: Line = [Text(ended(detail)) for detail in details if detail]
        rest += [Text(ended(warning[0].upper() + warning[1:]), "strong") for warning in self.warnings(source)]
        rest += [Text(one_line(query.sql), "code")] if (query := query_of(source)) else []
        address = one_line(source.url if self._paths else public_address(source.url))
        if address not in ("", title.text) and not (query and address in title.text):
            rest.append(
                Text(one_line(unquote(address)), "address")
                if link
                else Text(address, "file" if is_local(source.url) else "plain")
            )
        return [*line, *spaced([Text(""), *rest])]
