"""Reading the user's question by code: its parts, its clauses, what it rules out, and which words are safe to print."""

import re
from collections.abc import Collection

from delvegraph.checks import mentions, missing_figures, names
from delvegraph.text import is_stop_word, overlap, sentences, terms

_EXCLUSION = re.compile(
    r"(?:^|(?<=[.?!,;(]))\s*(?:(?:but|and|please) )*"
    r"(?:leave out|leaving out|leave aside|exclude|excluding|omit|skip|ignore|ignoring|say nothing (?:about|of)"
    r"|nothing (?:about|on)"
    r"|(?:do not|don't|don’t|without) (?:includ|cover|mention|discuss|go(?:ing)? into|talk(?:ing)? about)\w*"
    r"|no (?:incluyas|menciones)|sin (?:incluir|mencionar)|omite|excluye|deja fuera|sans (?:parler de|mentionner)|ohne)"
    r"\s+(?P<topic>[^.?!;)]+)[.?!;)]*"
    r"|\b(?:but )?leave (?P<inner>[^.?!;]+?) out\b[.?!;]*"
    r"|,? (?:but|and) (?:leave out|exclude|omit|skip|(?:do not|don't) (?:include|cover|mention"
    r"|discuss)) (?P<last>[^.?!;]+)",
    re.IGNORECASE,
)
_LINK = re.compile(
    r"^(?:also|and|additionally|in addition|then|plus|besides|finally|separately|además|también)\b[, ]+", re.I
)
_LEANS = re.compile(r"\b(?:he|she|it|they|his|her|its|their|them|each|both|there|that|this|these|those)\b", re.I)
_CLAUSE = re.compile(
    r"[.?!;:¿？。，；]\s+|[？。，；]|, (?:and |y |et |und )?| and (?=how|what|why|who|when|where)| y (?=qué|cómo|cuál)"
)
_REQUEST = re.compile(
    r"^.*\b(?:overview|summary|history|survey|account|report|tell me|explain|describe|compare)\b(?: of| on| about)?",
    re.I,
)
_PLAIN_WORDS = """
born birth die died death found founded founder form formed release released direct director write wrote author
publish publisher build built make made own owner start begin began end open establish locate base name call year date
person place city town country company origin history cause effect impact role response scale cost size height
overview background main major key rise decline growth development legacy risk play work live use high large old long
"""
_PLAIN = frozenset(terms(_PLAIN_WORDS))


def split_exclusions(question: str) -> tuple[str, list[str]]:
    """The question without its exclusions, and the topics that they name."""
    topics = [match["topic"] or match["inner"] or match["last"] for match in _EXCLUSION.finditer(question)]
    rest = " ".join(_EXCLUSION.sub(" ", question).split()).rstrip(",(; ")
    if not terms(rest):
        return question, []
    return rest, [each.strip() for topic in topics for each in re.split(r",| or ", topic) if terms(each)]


def parts_of(question: str) -> list[str]:
    """The questions within a question that stand alone. A remark stays with the question that it sets up."""
    parts: list[str] = []
    for sentence in (piece for each in sentences(question) for piece in re.split(r"(?<=\?)\s+(?=[A-Z¿])", each)):
        own = _LINK.sub("", sentence)
        leans = bool(_LEANS.search(own)) and not names(own) and own == sentence
        if parts and (not parts[-1].endswith(("?", "？")) or leans or len(terms(own)) < 2):
            parts[-1] += f" {sentence}"
        else:
            parts.append(own[:1].upper() + own[1:])
    return parts


def clauses_of(question: str) -> list[str]:
    pieces = (piece.strip(" .?¿") for piece in _CLAUSE.split(question))
    return [piece for piece in pieces if terms(piece)]


def topic_of(question: str) -> str:
    """The first clause, without the words that ask."""
    first = (clauses_of(question) or [question])[0]
    return _REQUEST.sub("", first).strip() or first


def invents(text: str, question: str) -> bool:
    """Whether a model's task holds a name, figure or address that the question does not."""
    bare = re.sub(r"#\d*", "it", text)
    return (
        bool(re.search(r"://|www\.", bare) and bare not in question)
        or bool(missing_figures(bare, question))
        or any(not mentions(question, name) for name in names(bare))
    )


def printable(text: str, question: str, vocabulary: Collection[str] = ()) -> bool:
    """Whether a model's heading or task may be shown: each word is the user's, a stored source's or a plain one."""
    known = {*terms(question), *_PLAIN}
    unknown = [term for term in terms(text) if term not in known]
    return (
        bool(text.strip())
        and not re.search(r"://|[<>\[\]]", text)
        and all(term in vocabulary and not term[0].isdigit() for term in unknown)
    )


def own_words(text: str, question: str) -> str:
    """The clause of the question that a model's task stands for."""
    clauses = clauses_of(question) or [question]
    own = set(terms(text)) - set(terms(topic_of(question)))  # every task names the topic, so that tells nothing
    clause = max(clauses, key=lambda each: (len(own & set(terms(each))), overlap(each, text)))
    return clause[:1].upper() + clause[1:]


def keywords(question: str) -> str:
    return " ".join(word for word in re.findall(r"[\w'’.-]+", question) if not is_stop_word(word))
