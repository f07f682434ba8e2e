"""What a report says, and in which order: the answer, cited prose, gaps, notes and sources."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from shlex import quote

from delvegraph.state import EVIDENCE, LEAD, Audit, Change, Chart, Claim, Gap, Result
from delvegraph.text import headline, without_marks

from .blocks import Block, Heading, Item, Items, Line, Outline, Paragraph, Sentence, Text, flatten, one_line, spaced
from .citations import Citations, cited_sources, ended
from .grids import chart
from .labels import Labels, labels_for
from .paths import without_file_urls, without_folders, without_home
from .prose import CONCLUSION, Prose, even_paragraphs, written
from .sections import section_blocks, sections_of


def citations_for(result: Result, *, paths: bool = False) -> Citations:
    sources, labels = cited_sources(result.claims, result.sources), labels_for(result.language)
    return Citations(sources, labels, academic=result.style == "academic", styled=result.references, paths=paths)


def source_numbers(result: Result) -> dict[str, int]:
    """By id, each source's place in the report's list."""
    return {id_: number for number, id_ in enumerate(citations_for(result).sources, 1)}


def routine_notes(result: Result) -> list[str]:
    """The notes that are no part of the report. A stored run may not list its library's count among them."""
    return list(dict.fromkeys([*result.routine, *(note for note in result.notes if note.startswith("Library: "))]))


def is_unanswered(result: Result) -> bool:
    return result.answer is None and all(claim.support == "quoted" for claim in result.claims)


def report_blocks(result: Result, *, paths: bool = False, commands: bool = True, bars: bool = False) -> list[Block]:
    """The report. It reads neither `rejected` nor `verdicts`, which hold text that failed a check.

    Without `commands`, it is for a reader who has no terminal. Without `bars`, a chart of a table would only repeat it.
    """
    cites, cells = citations_for(result, paths=paths), {claim.id for claim in result.claims if claim.columns}
    labels, charts = cites.labels, [each for each in result.charts if bars or each.points[0].claim not in cells]
    asked = one_line(headline(result.question, 400))
    blocks: list[Block] = [Heading(one_line(result.title or asked), level=1)]
    blocks += [Paragraph([Text(asked, "aside")])] if result.title else []
    blocks += _notices(result, labels, commands)
    if result.changes is not None:
        blocks += _changes(result.changes, labels)
    blocks += text_blocks(result, cites, charts)
    blocks += _gaps(result.gaps, labels) + _notes(result, labels) + source_blocks(cites)
    return blocks + _closing(result.claims, [result.judge or "", *result.scorers], labels)


def text_blocks(result: Result, cites: Citations, charts: Sequence[Chart]) -> list[Block]:
    """The answer and its sections."""
    blocks: list[Block] = []
    for at, (name, claims) in enumerate(sections_of(result)):
        if name != LEAD or at or result.changes:
            heading = {LEAD: "", EVIDENCE: cites.labels["evidence"]}.get(name, one_line(name))
            blocks.append(Heading(heading or cites.labels["findings"], parts=written(heading)))
        blocks += section_blocks(claims, result, cites)
        blocks += [chart(each, result.claims, cites) for each in charts if each.section == name]
        charts = [each for each in charts if each.section != name]
    return blocks


def findings_blocks(result: Result) -> list[Block]:
    """Every kept finding under its task, with the words that it rests on."""
    labels = labels_for(result.language)
    cites = Citations(cited_sources(result.findings, [*result.sources, *result.other_sources]), labels)
    blocks: list[Block] = [Heading(f"{labels['findings']}: {one_line(headline(result.question))}", level=1)]
    if not result.findings:
        blocks.append(Paragraph([Text(labels["no_evidence"], "strong")], "notice"))
    tasks: dict[str, list[Item]] = defaultdict(list)
    for finding in result.findings:
        tasks[one_line(finding.section or finding.task) or labels["findings"]].append(_finding(finding, cites))
    for task, items in tasks.items():
        blocks += [Heading(task), Outline(items)]
    return blocks + _gaps(result.gaps, labels) + source_blocks(cites) + _closing(result.findings, [], labels)


def audit_blocks(audit: Audit, cites: Citations) -> list[Block]:
    """Someone else's report, each sentence followed by its verdict unless that is `supported`."""
    labels = cites.labels
    blocks: list[Block] = [Heading(labels["audit"].format(without_folders(one_line(audit.report))), level=1)]
    if not audit.sentences:
        blocks.append(Paragraph([Text(labels["empty"], "strong")], "notice"))
    for section, judged in groupby(audit.sentences, key=lambda sentence: one_line(sentence.section)):
        blocks += [Heading(section)] if section else []
        for paragraph in even_paragraphs(list(judged)):
            sentences: Line = []
            for one in paragraph:
                marks: Line = [Text(one_line(one.text))]
                marks += [Text(cites.mark(one.evidence), "cite")] if one.evidence else []
                marks += [Text(f"({labels[one.verdict]})", "aside")] if one.verdict != "supported" else []
                sentences.append(Sentence(one, flatten(spaced(marks))))
            blocks.append(Paragraph(spaced(sentences)))
    return blocks + source_blocks(cites)


def _finding(finding: Claim, cites: Citations) -> Item:
    if finding.shape == "code":
        return Item([Prose(cites).excerpt([finding])])
    line = Prose(cites).line([finding])
    if finding.columns:  # a cell says little without its row and column
        line = [*written(f"{finding.row or ''}, {finding.column or ''}:".lstrip(", ")), Text(" "), *line]
    if finding.conflict:
        line += [Text(" "), Text(f"({cites.labels['conflict']})", "strong")]
    quotes = dict.fromkeys(one_line(span.quote) for span in finding.evidence)
    shown = [
        cites.labels["quotation"].format(without_marks(each)) for each in quotes if each not in one_line(finding.text)
    ]
    return Item([Paragraph([*line, Text(" — " + " ".join(shown))] if shown else line)])


def _notices(result: Result, labels: Labels, commands: bool) -> Iterator[Paragraph]:
    if result.status == "stopped" or result.stopped:
        reason = ended(without_folders(one_line(result.stopped or "")))
        command = f"delvegraph resume {quote(one_line(result.run_id))}"
        words = f"{reason[:1].upper()}{reason[1:]} {labels['resume'] * commands}".strip()
        parts: Line = [Text(labels["stopped"], "strong"), Text(words), *[Text(command, "code")] * commands]
        yield Paragraph(spaced(parts), "notice")
    if not result.claims:
        yield Paragraph([Text(labels["no_evidence"], "strong")], "notice")
        return
    said = [labels["brief"]] if result.model is None else []
    said += [labels["unanswered"], labels["closest"]] if is_unanswered(result) else []
    if said:
        yield Paragraph(spaced([Text(said[0], "strong"), *map(Text, said[1:])]), "notice")


def _changes(changes: Sequence[Change], labels: Labels) -> list[Block]:
    def words(label: str, text: str) -> Line:
        return [Text(labels[label], "aside"), Text(labels["quotation"].format(without_marks(one_line(text))))]

    lines: list[Line] = []
    for change in changes:
        line: Line = [
            Text(labels[f"change_{change.kind}"], "strong"),
            Text(ended(without_marks(without_file_urls(one_line(change.text))))),
        ]
        line += words("was", change.old) if change.old and change.old != change.text else []
        if change.kind == "unreachable":
            line.append(Text(f"({without_folders(one_line(change.new))})"))
        elif change.new and change.new != change.text:
            line += words("is_now", change.new)
        lines.append(spaced(line))
    if not lines:
        return [Paragraph([Text(labels["no_changes"], "strong")], "notice")]
    return [Heading(labels["changes"]), Items(lines, "changes")]


def _gaps(gaps: Sequence[Gap], labels: Labels) -> list[Block]:
    lines: list[Line] = []
    for gap in gaps:
        reason = ended(without_home(one_line(gap.reason)))
        tried = "; ".join(filter(None, dict.fromkeys(without_home(one_line(each)) for each in gap.tried)))
        parts = [written(ended(one_line(gap.task)), strong=True), written(reason[:1].upper() + reason[1:])]
        parts += [[Text(labels["tried"], "aside")], [Text(tried)]] if tried else []
        line: Line = [each for part in parts if part for each in (Text(" "), *part)]
        lines.append(line[1:] or [Text("?")])
    return [Heading(labels["gaps"]), Items(lines, "gaps")] if lines else []


def _notes(result: Result, labels: Labels) -> list[Block]:
    routine = routine_notes(result)
    notes = dict.fromkeys(without_folders(one_line(note)) for note in result.notes if note not in routine)
    lines: list[Line] = [[Text(note)] for note in notes if note]
    return [Heading(labels["notes"]), Items(lines, "notes")] if lines else []


def _closing(claims: Sequence[Claim], judges: Sequence[str], labels: Labels) -> list[Block]:
    said = [f"{CONCLUSION} {labels['derived_means']}"] if any(claim.support == "derived" for claim in claims) else []
    names = ", ".join(filter(None, (without_folders(one_line(name)) for name in judges)))
    if names and any(claim.support != "quoted" for claim in claims):
        said.append(labels["judged"].format(names))
    return [Paragraph([Text(" ".join(said))], "closing")] if said else []


def source_blocks(cites: Citations) -> list[Block]:
    return [Heading(cites.labels["sources"]), cites.listing()] if cites.sources else []
