"""The text that has passed the gate so far: as the `draft` event, and from that as blocks for a live view."""

from delvegraph.state import Claim, Event, Result

from .blocks import Block, Heading, one_line
from .layout import citations_for, source_blocks, text_blocks
from .markdown import as_markdown

_TOLD = {"title", "claims", "framing", "sources", "style", "language"}


def draft_event(result: Result) -> Event:
    """Only what was written. A run tells its draft many times, so the quotes go without their surroundings."""

    def bare(claim: Claim) -> Claim:
        evidence = [span.model_copy(update={"before": "", "after": ""}) for span in claim.evidence]
        return claim.model_copy(update={"evidence": evidence})

    claims = [bare(each) for each in result.claims if each.support != "quoted"]
    shown = result.model_copy(update={"claims": claims, "framing": result.framing if claims else []})
    data = shown.model_dump(mode="json", include=_TOLD, exclude_defaults=True) if claims else {}
    blocks = _blocks(shown, sources=True)
    return Event(kind="draft", text=as_markdown(blocks) if blocks else "", data=data)


def drafted(event: Event) -> Result:
    return Result.model_validate({"run_id": "", "question": "", "status": "partial", **event.data})


def draft_blocks(event: Event) -> list[Block]:
    """The text alone, without its title and sources."""
    return _blocks(drafted(event).model_copy(update={"title": None}), sources=False)


def _blocks(result: Result, *, sources: bool) -> list[Block]:
    if not result.claims:
        return []
    cites = citations_for(result)
    title: list[Block] = [Heading(one_line(result.title), level=1)] if result.title else []
    return [*title, *text_blocks(result, cites, []), *source_blocks(cites) * sources]
