"""Drawing sources together: two that say the same back one sentence, and two that add to each other share one."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from itertools import combinations

from delvegraph.errors import BadReply
from delvegraph.prompts import render, replies
from delvegraph.state import Claim, Document, State, digest
from delvegraph.text import language_name, overlap, sentences, word_count
from delvegraph.tools import Embeds, Model
from delvegraph.verify.attribution import evidence_of, in_order, leans
from delvegraph.verify.judging import RECAST, Judge

WOVEN = 0.3
"""The share of a section's sentences on several sources at which no more are joined."""
RELATED, ALIKE = 0.4, 0.55
"""The cosines from which two sentences may be joined, and from which a note may back a sentence."""
LONGEST = 58
"""Words, of two sentences together."""
_TIED = re.compile(r"(?:[A-Z]\w+(?: \w+){0,2}), ")
"""An opening such as "For example," ties a sentence to the one before."""
_SPEAKERS = re.compile(r"Researchers |The authors|One study")
_LINK = re.compile(
    r"\b(?:as|which|where|when|since|so|by|with|through|for example|including|but|\w+ing that)\b|, \w+ing "
)


def sources_of(claim: Claim) -> set[str]:
    return {span.source for span in claim.evidence}


def corroborated(claims: Sequence[Claim], state: State, judge: Judge, embedder: Embeds) -> list[Claim]:
    """Each with the words of another source that backs the whole of it too, if one does."""
    documents: Mapping[str, Document] = judge.documents
    notes = [each for each in state.findings if each.support == "quoted" and each.spans[0].source in documents]
    if not (claims and notes) or len({each.spans[0].source for each in notes}) < 2:
        return list(claims)
    vectors = embedder.vectors(
        [each.text for each in claims] + [each.text for each in notes], multilingual=state.language != "en"
    )
    found = []
    for claim, row in zip(claims, vectors[: len(claims)] @ vectors[len(claims) :].T, strict=True):
        alike = [notes[n] for n in row.argsort()[::-1] if row[n] >= ALIKE and overlap(claim.text, notes[n].text) >= 0.3]
        others = [each for each in alike if each.spans[0].source not in sources_of(claim)]
        others = others[:2] if claim.support == "verified" else []
        both = ((each.spans, [*claim.evidence, *each.spans]) for each in others)
        backed = (pair[1] for pair in both if all(judge.sentence(claim.text, spans)[0] > RECAST for spans in pair))
        found.append(claim.model_copy(update={"evidence": evidence_of(next(backed, claim.evidence))}))
    return found


def woven(
    section: Sequence[Claim], state: State, model: Model, embedder: Embeds, passes: Callable[[Claim], bool]
) -> list[Claim]:
    """The nearest sound sentences of two sources are joined. Where the joined one fails, both stay. Raises Stop."""
    claims: list[Claim | None] = list(section)
    followed = {n - 1 for n, claim in enumerate(section) if leans(claim.text, within=2)}
    single = {n for n, claim in enumerate(section) if len(sources_of(claim)) == 1 and not _TIED.match(claim.text)}
    free = {n for n in single if not {n, n - 1} & followed and state.language == "en"}
    pairs = [
        (one, other)
        for one, other in combinations(sorted(free), 2)
        if sources_of(section[one]) != sources_of(section[other])
        and word_count(f"{section[one].text} {section[other].text}") <= LONGEST
        and not all(_SPEAKERS.match(section[n].text) for n in (one, other))  # two teams would become one
    ]
    if not pairs:
        return list(section)
    vectors = embedder.vectors([each.text for each in section], multilingual=state.language != "en")
    near, tries = vectors @ vectors.T, len(section) // 2
    for one, other in sorted((pair for pair in pairs if near[pair] >= RELATED), key=lambda pair: -near[pair]):
        left = [claim for claim in claims if claim]
        wanted = tries and sum(len(sources_of(claim)) > 1 for claim in left) < WOVEN * len(left)
        if wanted and {one, other} <= free and passes(section[one]) and passes(section[other]):
            tries -= 1
            if (joined := _joined(section[one], section[other], state, model)) and passes(joined):
                claims[one], claims[other] = joined, None
                free -= {one, other}
    return [claim for claim in claims if claim]


def _joined(one: Claim, other: Claim, state: State, model: Model) -> Claim | None:
    """Only a sentence that holds what each of the two adds may cite both. It may not explain one by the other."""
    lines = [f"- {each.text}".replace('"', "'") for each in (one, other)]
    with suppress(BadReply):
        prompt = render("weave", lines, language=language_name(state.language))
        text = model.fill("builder", replies.Sentence, prompt, 130, task=one.task).sentence.strip()
        linked = len(_LINK.findall(text)) > len(_LINK.findall(f"{one.text} {other.text}"))
        spliced = f", {other.text[:20]}".lower() in text.lower()
        if (
            len(sentences(text)) == 1
            and not (linked or spliced)
            and all(overlap(each.text, text) >= 0.7 for each in (one, other))
        ):
            evidence = evidence_of(in_order([*one.evidence, *other.evidence]))
            changes = {"id": digest(one.section, text), "text": text, "bases": [*one.bases, *other.bases]}
            return one.model_copy(update={**changes, "evidence": evidence})
    return None
