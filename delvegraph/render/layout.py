"""What a report says, and in which order: the answer, cited prose, gaps, notes and sources."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from math import ceil
from operator import itemgetter
from shlex import quote

from delvegraph.state import LEAD, Audit, Change, Chart, Claim, Gap, Result
from delvegraph.text import without_marks, word_count

from .blocks import Block, Grid, Heading, Items, Line, Paragraph, Sentence, Text, flatten, one_line, spaced
from .citations import Citations, cited_sources, ended, short_title
from .labels import Labels, labels_for

_PARAGRAPH_WORDS = 110
_SIDES_IN_A_ROW = 3


def citations_for(result: Result) -> Citations:
    sources = cited_sources(result.claims, result.sources)
    return Citations(
        sources, labels_for(result.language), academic=result.style == "academic", styled=result.references
    )


def source_numbers(result: Result) -> dict[str, int]:
    """By id, each source's place in the report's list."""
    return {id_: number for number, id_ in enumerate(citations_for(result).sources, 1)}


def report_blocks(result: Result) -> list[Block]:
    """The report. It reads neither `rejected` nor `verdicts`, which hold text that failed a check."""
    cites = citations_for(result)
    blocks: list[Block] = [Heading(one_line(result.title or result.question), level=1)]
    blocks += [Paragraph([Text(one_line(result.question), "aside")])] if result.title else []
    blocks += _notices(result, cites.labels)
    if result.changes is not None:
        blocks += _changes(result.changes, cites.labels)
    for name, claims in _sections(result.claims).items():
        if name != LEAD or result.changes:
            blocks.append(Heading((one_line(name) if name != LEAD else "") or cites.labels["findings"]))
        blocks += _section(claims, cites, lead=name == LEAD, listed=result.model is None)
        blocks += [_chart(chart, result.claims, cites) for chart in result.charts if chart.section == name]
    blocks += _gaps(result.gaps, cites.labels)
    if notes := list(filter(None, dict.fromkeys(map(one_line, result.notes)))):
        blocks += [Heading(cites.labels["notes"]), Items([[Text(note)] for note in notes], "notes")]
    return blocks + _sources(cites)


def findings_blocks(result: Result) -> list[Block]:
    """Every kept finding under its task, with the words that it rests on."""
    labels = labels_for(result.language)
    cites = Citations(cited_sources(result.findings, [*result.sources, *result.other_sources]), labels)
    blocks: list[Block] = [Heading(f"{labels['findings']}: {one_line(result.question)}", level=1)]
    if not result.findings:
        blocks.append(Paragraph([Text(labels["no_evidence"], "strong")], "notice"))
    tasks: dict[str, list[Line]] = defaultdict(list)
    for finding in result.findings:
        tasks[one_line(finding.section or finding.task) or labels["findings"]].append(_finding(finding, cites))
    for task, lines in tasks.items():
        blocks += [Heading(task), Items(lines, "quotes")]
    return blocks + _gaps(result.gaps, labels) + _sources(cites)


def audit_blocks(audit: Audit, cites: Citations) -> list[Block]:
    """Someone else's report, each sentence followed by its verdict unless that is `supported`."""
    labels = cites.labels
    blocks: list[Block] = [Heading(labels["audit"].format(one_line(audit.report)), level=1)]
    if not audit.sentences:
        blocks.append(Paragraph([Text(labels["empty"], "strong")], "notice"))
    for section, judged in groupby(audit.sentences, key=lambda sentence: one_line(sentence.section)):
        sentences = []
        for one in judged:
            marks: Line = [Text(one_line(one.text))]
            marks += [Text(cites.mark(one.evidence), "cite")] if one.evidence else []
            marks += [Text(f"({labels[one.verdict]})", "aside")] if one.verdict != "supported" else []
            sentences.append(Sentence(one, flatten(spaced(marks))))
        blocks += [Heading(section)] if section else []
        blocks += [Paragraph(spaced(line)) for line in _paragraphs(sentences)]
    return blocks + _sources(cites)


def _finding(finding: Claim, cites: Citations) -> Line:
    line: Line = [_sentence(finding, cites)]
    if finding.conflict:
        line.append(Text(f"({cites.labels['conflict']})", "strong"))
    quotes = dict.fromkeys(one_line(span.quote) for span in finding.evidence)
    shown = [
        cites.labels["quotation"].format(without_marks(each)) for each in quotes if each not in one_line(finding.text)
    ]
    return spaced([*line, Text("— " + " ".join(shown))] if shown else line)


def _notices(result: Result, labels: Labels) -> Iterator[Paragraph]:
    if result.status == "stopped" or result.stopped:
        reason = ended(one_line(result.stopped or ""))
        command = f"delvegraph resume {quote(one_line(result.run_id))}"
        words = f"{reason[:1].upper()}{reason[1:]} {labels['resume']}".strip()
        yield Paragraph(spaced([Text(labels["stopped"], "strong"), Text(words), Text(command, "code")]), "notice")
    if not result.claims:
        yield Paragraph([Text(labels["no_evidence"], "strong")], "notice")
        return
    said = [labels["brief"]] if result.model is None else []
    if result.answer is None and any(claim.support == "quoted" for claim in result.claims):
        said += [labels["unanswered"], labels["closest"]]
    elif result.answer is None and all(claim.section != LEAD for claim in result.claims):
        said.append(labels["unanswered"])
    if said:
        yield Paragraph(spaced([Text(said[0], "strong"), *map(Text, said[1:])]), "notice")


def _sections(claims: Sequence[Claim]) -> dict[str, list[Claim]]:
    """Claims by section, the lead first. All sides of a conflict go where its first side stands."""
    sections: dict[str, list[Claim]] = defaultdict(list)
    homes: dict[str, str] = {}
    for claim in sorted(claims, key=lambda claim: claim.section != LEAD):
        sections[homes.setdefault(claim.conflict, claim.section) if claim.conflict else claim.section].append(claim)
    return sections


def _section(claims: list[Claim], cites: Citations, *, lead: bool, listed: bool) -> Iterator[Block]:
    sides: dict[str | None, list[Claim]] = defaultdict(list)
    for claim in claims:
        sides[claim.conflict].append(claim)
    conflicts = {name: group for name, group in sides.items() if name and len(group) > 1}
    cells = [claim for claim in claims if claim.row and claim.column]

    # Prose stays in order. A table stands where its first claim does.
    pieces: list[Claim | Grid] = []
    for claim in claims:
        if cells and claim is cells[0]:
            pieces.append(_comparison(cells, set(conflicts), cites))
        if claim.conflict in conflicts and claim is sides[claim.conflict][0]:
            pieces.append(_conflict(sides[claim.conflict], cites))
        elif claim.conflict not in conflicts and not (claim.row and claim.column):
            pieces.append(claim)
    for _, group in groupby(pieces, key=type):
        run = list(group)
        yield from (piece for piece in run if isinstance(piece, Grid))
        prose = [_sentence(piece, cites) for piece in run if isinstance(piece, Claim)]
        if prose and listed:
            yield Items([[sentence] for sentence in prose], "quotes")
        else:
            yield from (Paragraph(spaced(line), "lead" if lead else "body") for line in _paragraphs(prose))


def _paragraphs(sentences: list[Sentence]) -> list[Line]:
    """The writer's paragraphs. Failing those, some of about equal length, so that none is one stray sentence."""
    planned = [getattr(sentence.claim, "paragraph", None) for sentence in sentences]
    if None not in planned:
        return [[each for _, each in own] for _, own in groupby(zip(planned, sentences, strict=True), itemgetter(0))]
    lengths = [word_count(sentence.claim.text) or 1 for sentence in sentences]
    total, so_far = sum(lengths), 0
    lines: dict[int, Line] = defaultdict(list)
    for sentence, length in zip(sentences, lengths, strict=True):
        lines[int((so_far + length / 2) / total * ceil(total / _PARAGRAPH_WORDS))].append(sentence)
        so_far += length
    return list(lines.values())


def _sentence(claim: Claim, cites: Citations) -> Sentence:
    words, stop = without_marks(one_line(claim.text)), ""
    if claim.support == "quoted":
        wrapped = len(words) > 1 and words[0] + words[-1] in ("“”", '""') and not set(words[1:-1]) & set('“”"')
        words = cites.labels["quotation"].format(words[1:-1] if wrapped else words)
    elif cites.academic and claim.evidence and words.endswith((".", "。")):
        abbreviated = "." in words.rpartition(" ")[2][-4:-1] and words[-2].isalpha()  # "U.S." keeps its own stop
        words, stop = words if abbreviated else words[:-1], words[-1]
    parts = [Text(words)]
    if claim.evidence:
        parts += [Text(" "), Text(cites.mark(claim.evidence), "cite"), Text(stop)]
    if claim.support == "derived":
        parts += [Text(" "), Text(f"({cites.labels['derived']})", "aside")]
    return Sentence(claim, parts)


def _comparison(claims: list[Claim], conflicts: set[str], cites: Citations) -> Grid:
    columns = list(dict.fromkeys(one_line(claim.column or "") for claim in claims))
    rows: dict[str, dict[str, Line]] = defaultdict(lambda: defaultdict(list))
    disputed = Text(f"{cites.labels['conflict']} ({cites.labels['below']})", "aside")
    for claim in claims:
        cell = rows[one_line(claim.row or "")][one_line(claim.column or "")]
        if claim.conflict not in conflicts:
            cell.append(_sentence(claim, cites))
        elif disputed not in cell:
            cell.append(disputed)
    body: list[list[Line]] = [
        [[Text(name, "strong")], *(spaced(row[column]) or [Text("–")] for column in columns)]
        for name, row in rows.items()
    ]
    return Grid(["", *columns], body, "comparison")


def _chart(chart: Chart, claims: Sequence[Claim], cites: Citations) -> Grid:
    by_id, largest = {claim.id: claim for claim in claims}, max(point.value for point in chart.points) or 1
    rows: list[list[Line]] = []
    for point in chart.points:
        parts = [Text(one_line(point.figure)), Text(" "), Text(cites.mark(by_id[point.claim].evidence), "cite")]
        rows.append([[Text(one_line(point.label), "strong")], [Sentence(by_id[point.claim], parts)]])
    bars = [round(point.value / largest, 4) for point in chart.points]
    return Grid(["", one_line(chart.caption)], rows, "comparison", bars=bars)


def _conflict(sides: list[Claim], cites: Citations) -> Grid:
    def voice(claim: Claim) -> str:
        known = [cites.sources[span.source] for span in claim.evidence if span.source in cites.sources]
        dated = f" ({one_line(known[0].published)[:10]})" if known and known[0].published else ""
        return short_title(known[0]) + dated if known else cites.labels["unlisted"]

    lines: list[Line] = [[_sentence(side, cites)] for side in sides]
    if len(sides) <= _SIDES_IN_A_ROW:
        return Grid([voice(side) for side in sides], [lines], "conflict", cites.labels["conflict"])
    rows: list[list[Line]] = [[[Text(voice(side), "strong")], line] for side, line in zip(sides, lines, strict=True)]
    return Grid([cites.labels["sources"], cites.labels["findings"]], rows, "comparison", cites.labels["conflict"])


def _changes(changes: Sequence[Change], labels: Labels) -> list[Block]:
    def words(label: str, text: str) -> Line:
        return [Text(labels[label], "aside"), Text(labels["quotation"].format(without_marks(one_line(text))))]

    lines: list[Line] = []
    for change in changes:
        line: Line = [
            Text(labels[f"change_{change.kind}"], "strong"),
            Text(ended(without_marks(one_line(change.text)))),
        ]
        line += words("was", change.old) if change.old and change.old != change.text else []
        if change.kind == "unreachable":
            line.append(Text(f"({one_line(change.new)})"))
        elif change.new and change.new != change.text:
            line += words("is_now", change.new)
        lines.append(spaced(line))
    if not lines:
        return [Paragraph([Text(labels["no_changes"], "strong")], "notice")]
    return [Heading(labels["changes"]), Items(lines, "changes")]


def _gaps(gaps: Sequence[Gap], labels: Labels) -> list[Block]:
    lines: list[Line] = []
    for gap in gaps:
        reason, tried = ended(one_line(gap.reason)), "; ".join(filter(None, dict.fromkeys(map(one_line, gap.tried))))
        parts = [Text(ended(one_line(gap.task)), "strong"), Text(reason[:1].upper() + reason[1:])]
        parts += [Text(labels["tried"], "aside"), Text(tried)] if tried else []
        lines.append(spaced([part for part in parts if part.text]) or [Text("?")])
    return [Heading(labels["gaps"]), Items(lines, "gaps")] if lines else []


def _sources(cites: Citations) -> list[Block]:
    return [Heading(cites.labels["sources"]), cites.listing()] if cites.sources else []
