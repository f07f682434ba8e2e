"""Repair: the model is told which sentences failed and why, and writes their blocks again. What fails twice goes."""

from collections.abc import Mapping, Sequence
from itertools import groupby

from delvegraph.checks import RunView
from delvegraph.errors import BadReply
from delvegraph.prompts import render, replies
from delvegraph.research.evidence import cited_among, listed, passages_at
from delvegraph.research.gating import failures, names_row, view_of, without
from delvegraph.research.markdown import cited_sentences, marks_for, numbered, with_marks
from delvegraph.research.roles import Emit, Read
from delvegraph.research.writing import is_small
from delvegraph.settings import Settings
from delvegraph.state import Claim, Event, Passage, Rejection, State, Update
from delvegraph.text import overlap
from delvegraph.tools import Model, count_tokens

BLOCKS = 25


def repair(state: State, *, settings: Settings, model: Model, read: Read, emit: Emit) -> Update:
    run = view_of(state, settings, read)
    if state.verdict and state.verdict.directive == "drop":
        return {"draft": without(run.claims, {each.target for each in state.verdict.problems}), "verdict": None}
    failed = failures(run)
    for each in failed.values():
        emit(Event(kind="rejected", text=each.text, task=each.task, data={"reason": each.reason}))
    blocks = {key: list(own) for key, own in groupby(run.claims, key=lambda claim: claim.block)}
    faulty = [key for key, own in blocks.items() if any(claim.id in failed for claim in own)]
    copies = is_small(state, settings)  # asked to repair, it copies passages instead
    may_ask = model and not (state.only_revises or copies)
    tries = [key for key in faulty if key not in state.rewritten][:BLOCKS] if may_ask else []
    mended = _mended({key: blocks[key] for key in tries}, failed, run, model) if tries else {}
    gone = [
        claim for key in faulty if not mended.get(key) for claim in blocks[key] if key in mended or claim.id in failed
    ]
    draft = [claim for key, own in blocks.items() for claim in mended.get(key) or own]
    names = {(each.section, each.paragraph): each.text for key in mended for each in mended[key] if names_row(each)}
    draft = [each.model_copy(update={"row": names.get((each.section, each.paragraph), each.row)}) for each in draft]
    unasked = [each for each in gone if failed.get(each.id) and failed[each.id].check != "excluded_topic_present"]
    return {
        "draft": numbered(without(draft, {claim.id for claim in gone})),
        "rejected": [*state.rejected, *failed.values()],
        "rewritten": [*state.rewritten, *tries],
        "dropped": state.dropped + sum(claim.shape != "heading" for claim in unasked),
        "verdict": None,
    }


def _mended(
    blocks: Mapping[str, list[Claim]], failed: Mapping[str, Rejection], run: RunView, model: Model
) -> dict[str, list[Claim]]:
    """The blocks that came back, in one call. A sentence that had passed, and is unchanged, keeps its ruling."""
    passages = list(dict.fromkeys(each for own in blocks.values() for each in _passages(own, failed, run)))
    marks, told = marks_for(passages), []
    for number, own in enumerate(blocks.values(), 1):
        kind = f"the cell for {own[0].row} under {own[0].column}" if own[0].columns else own[0].shape
        told.append(f"Block {number} ({kind}): {' '.join(with_marks(claim, marks(claim)) for claim in own)}")
        told += [f"Failed: “{each.text}” Why: {failed[each.id].reason}" for each in own if each.id in failed]
    prompt = render("repair", listed(passages, run.documents), request=run.state.brief.message, blocks="\n".join(told))
    try:
        reply = model.fill("repair", replies.Repairs, prompt, min(3000, 100 + count_tokens("\n".join(told))))
    except BadReply:
        return {}
    said, mended = {each.number: each.text for each in reply.blocks}, {}
    for number, (key, own) in enumerate(blocks.items(), 1):
        if number in said:
            sound = {each.text: each for each in own if each.id not in failed}
            pieces = cited_sentences(said[number], passages, whole=own[0].shape in ("cell", "heading"))
            if own[0].shape == "code":
                pieces = [(said[number].strip("\n"), own[0].evidence)] * bool(said[number].strip())
            fresh = {"support": "verified", "score": 0, "id": ""}
            mended[key] = [
                sound.get(text)
                or own[0].model_copy(
                    update={**fresh, "text": text, "evidence": cited, "row": text if names_row(own[0]) else own[0].row}
                )
                for text, cited in pieces
            ] or list(sound.values())
    return mended


def _passages(block: Sequence[Claim], failed: Mapping[str, Rejection], run: RunView) -> list[Passage]:
    """Those that the block rests on, and the likeliest for each sentence that failed."""
    shown = passages_at(run.state.shown.get(block[0].section, []), run.documents)
    cited = cited_among(shown, block)
    wanted = [claim.text for claim in block if claim.id in failed and shown]
    return [*cited, *(max(shown, key=lambda each: overlap(text, each.quote)) for text in wanted)]
