"""Asking the writer for one piece of text, and reading its reply."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from delvegraph.errors import BadReply
from delvegraph.prompts import render
from delvegraph.settings import Settings
from delvegraph.state import Claim, Document, Passage, State
from delvegraph.text import fold, language_name
from delvegraph.tools import Model

from .evidence import listed
from .markdown import claims_in

_NOTE = re.compile(r"(?:^[ \t>*_-]*|(?<=[.\]?] )\**)(FOUND|MISSING|SEARCH|MEANING)\**:\**(.*)$", re.MULTILINE)
_FENCED = re.compile(r"^[ \t]*```.*?^[ \t]*```", re.DOTALL | re.MULTILINE)
_COPIED_LABEL = re.compile(r"^[^\n|`>]+ > (?:\d[\d.]* )?[A-Z][^\n|`\[]*[^\W_]$", re.MULTILINE)
_NOT_FOUND = re.compile(r"^\W*NOT FOUND\W*$|\ANOT FOUND", re.MULTILINE)
TELLS = r"it (?:also |further )?(?:states|notes|mentions|highlights|emphasizes|discusses)"
_PREAMBLE = re.compile(
    rf"(?:^|(?<=[].-] ))(?:\w+, )?(?:answer:|(?:th(?:e|is) passages? (?:also )?\w+|{TELLS}) that"
    r"|according to the passages?,|the message assumes [^.]*?, but) (.)",
    re.MULTILINE | re.IGNORECASE,
)
"""A small model's words about its prompt, before what it has to say."""
_AND_THAT = re.compile(r", and that (?!is |was )(\w)")
_WRAPPED = re.compile(r"```(?:markdown|md)\n(.*)\n```", re.DOTALL)


@dataclass
class Piece:
    claims: list[Claim]
    notes: dict[str, list[str]] = field(default_factory=dict)
    """Its FOUND, MISSING, SEARCH and MEANING lines. They are unchecked, and never printed as fact."""


def is_small(state: State, settings: Settings) -> bool:
    """The model sat the exam and failed. Such a one copies the form of examples, whatever it is asked."""
    return settings.on("judge") and not state.capable


def length_of(state: State, settings: Settings) -> int:
    """The words to aim at, or 0 for as few as the question allows."""
    share = 0.75 if state.brief.form or settings.depth != "standard" else 0.35  # a question wants less than a report
    return state.brief.words or int(settings.word_limit() * share * state.brief.broad)


def reply_tokens(words: int) -> int:
    return 400 + words * 5 // 2 if words else 1200


def brief_of(state: State, settings: Settings, question: str = "") -> str:
    """With a `question`, for that part of the message alone."""
    brief = state.brief
    typed = [task.question for task in state.tasks if task.typed and not question]
    reworded = state.thread and not question and fold(brief.request) != fold(brief.message)
    lines = {
        f"Today is {state.today}.": state.today and not is_small(state, settings),
        f"Message: {question or brief.message}": True,
        f"That is: {brief.request}": reworded,
        f"They also ask: {' '.join(typed)}": typed,
        f"Form: {brief.form}": brief.form,
        f"Leave out: {'; '.join(brief.leave_out)}": brief.leave_out,
        f"Use at most {settings.word_limit()} words.": settings.style == "answer" and not brief.words,
        f"Write in {language_name(state.language)}.": state.language != "en" or not brief.message.isascii(),
    }
    return "\n".join(line for line, applies in lines.items() if applies)


def write(
    model: Model,
    passages: Sequence[Passage],
    documents: Mapping[str, Document],
    section: str = "",
    words: int = 0,
    *,
    brief: str,
    context: str = "",
    job: str = "",
    small: bool = False,
) -> Piece:
    """Raises Stop, or BadReply with whatever came instead of Markdown."""
    prompt = render(
        "small_builder" if small else "builder", listed(passages, documents), context=context, brief=brief, job=job
    )
    text = model.write("builder", prompt, reply_tokens(words))
    if re.match(r'\s*(?:```json\s*)?\{\s*"\w+":.*\}\s*(?:```)?\s*$', text, re.DOTALL):
        raise BadReply("the reply is JSON", text)
    return piece_in(_stated(text) if small else text, passages, section)


def _stated(reported: str) -> str:
    text, count = _PREAMBLE.subn(lambda found: found[1].upper(), reported)
    return _AND_THAT.sub(lambda found: f". {found[1].upper()}", text) if count else text


def piece_in(text: str, passages: Sequence[Passage], section: str) -> Piece:
    text = whole[1] if (whole := _WRAPPED.fullmatch(text.strip())) else text
    text = "" if _NOT_FOUND.match(text) else _NOT_FOUND.sub("", text)
    if "MISSING" not in text and not _NOTE.sub("", text).strip().endswith((".", "]")):
        text = text.replace("FOUND:", "")  # a model may give its whole answer so
    text = _COPIED_LABEL.sub("", text) if "```" not in text else text
    notes: dict[str, list[str]] = {}
    for found in reversed(list(_NOTE.finditer(_FENCED.sub(lambda code: " " * len(code[0]), text)))):
        text = text[: found.start()] + text[found.end() :]
        if fold(said := found[2].strip()[:300]).strip("().") not in ("", "none", "n/a", "nothing", "-"):
            notes.setdefault(found[1], []).insert(0, said)
    return Piece(claims_in(text, passages, section), notes)
