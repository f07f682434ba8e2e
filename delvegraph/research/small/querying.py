"""Whether a small model's query asks what the question does. A wrong one runs, and gives figures that look right.

Only plain queries pass, and each part must answer to words of the question. The words that are known are English.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from itertools import dropwhile, takewhile

from delvegraph.checks import figures, months, names
from delvegraph.text import fold, overlap, terms
from delvegraph.tools import Column

_MOST = r"most|top|max\w*|(?:high|larg|great|bigg|long|lat|new|heavi|busi)est|best"
_LEAST = r"least|bottom|min(?:imum)?|(?:low|small|few|short|cheap|earli|light)est"
_EACH = r"per|each|every|by|monthly|yearly|daily"
_NOT = r"not|no|non|never|without|except|exclud\w+|ignor\w+|apart from|other than|leav\w+ out|\w+n't"
_MATCHED = [
    ("avg()", r"average|mean|avg", "", r"\b(?:avg|mean) ?\("),
    ("median()", r"median", "", r"\bmedian ?\("),
    ("DISTINCT", r"different|distinct|unique", r"which|who|list|what", r"\bdistinct\b"),
    ("negation", _NOT, "", r"<>|!=|\bnot\b(?! null)|\bis null|= ?(?:'no'|false)"),
    ("ORDER BY … DESC", _MOST, r"\w+", r"\bdesc\b|\bmax ?\("),
    ("ORDER BY … ASC", _LEAST, r"\w+", r"\border by (?!.*\bdesc\b)|\bmin ?\("),
    ("LIMIT", "", f"{_MOST}|{_LEAST}", r"\blimit\b"),
    ("max()", "", _MOST, r"\bmax ?\("),
    ("min()", "", _LEAST, r"\bmin ?\("),
    ("count()", "", "how many|number|count|most|fewest|often", r"\bcount ?\("),
    ("sum()", r"total(?! number)|sum|adds? up", r"\w+", r"\bsum ?\("),
    ("GROUP BY", r"per|for each|in each|monthly|yearly|daily", rf"{_EACH}|which|who\w*|{_MOST}|{_LEAST}", r"group by"),
    ("month()", r"months?|monthly", r"\w+", r"\bmonth(?:name)?\b|%[mb]"),
    (">", r"over|above|more than|at least|exceed\w*|after|since", r"\w+", r"(?<!<)>"),
    ("<", r"under|below|(?:less|fewer) than|at most|before", r"\w+", r"<(?!>)"),
]
"""A part of a query: its name, the words that call for it, those that only allow it, and how it is written."""
_BEYOND = re.compile(
    r"\b(?:week\w*|\w+days?|half|(?:last|this|next|past) (?:\d+ )?(?:year|month|quarter)s?|r[io]se|gr[eo]w\w*|fell"
    r"|(?:in|de)crease\w*|change\w*|difference|compared?|versus|vs|ratio|times|trend|percent\w*|share|proportion)\b"
)
_QUARTER = re.compile(r"\bq([1-4])\b|\b(first|second|third|fourth) quarter\b")
_ORDINALS = ["first", "second", "third", "fourth"]
_SPANS = ["jan to mar", "apr to jun", "jul to sep", "oct to dec"]
_TEXT = re.compile(r"'((?:[^']|'')*)'")
_DAY = re.compile(r"(< ?)?(?:date )?'(\d{4}-\d\d-\d\d)[^']*'")
_NOT_PLAIN = re.compile(
    r".\bselect\b|\b(?:case|filter)\b|/|[\w)](?<!select) ?[-+*] ?(?!from\b)[\w(]|\bfrom \w+(?: \w+)?,"
)
_NO_CONDITION = re.compile(r"(?:group|order) by [\d, ]+|\blimit 1\b|, ?\d\)")
_AGGREGATE = re.compile(r"\b(?:sum|avg|mean|median|count) ?\(")


def is_beyond(question: str) -> bool:
    """It asks for something of which no query of such a model can be checked."""
    return bool(_BEYOND.search(fold(question)))


def misfits(question: str, sql: str, tables: Mapping[str, Sequence[Column]], about: str) -> list[str]:
    """What to mend, in words for the model. `about` names the tables and their files."""
    sql = re.sub(r"\bas (?:\w+|\"[^\"]*\")", "", " ".join(fold(sql).split()))
    read = [column for name, own in tables.items() if re.search(rf"\b{name}\b", sql) for column in own]
    pair = _Pair(question, sql, read, [column for own in tables.values() for column in own], about)
    return list(dict.fromkeys([*pair.operations(), *pair.values(), *pair.columns(), *pair.counts(), *pair.numbers()]))


@dataclass(frozen=True)
class _Pair:
    question: str
    sql: str
    read: Sequence[Column]
    """Of the tables that the query reads."""
    shown: Sequence[Column]
    about: str

    def operations(self) -> Iterator[str]:
        if _NOT_PLAIN.search(_TEXT.sub("''", self.sql)):
            yield "Write one plain SELECT, with no subquery, CASE or arithmetic."
        for name, calls, allows, written in _MATCHED:
            if self._says(calls) and not re.search(written, self.sql):
                yield f"The question needs {name}."
            elif re.search(written, self.sql) and not (self._says(calls) or self._says(allows)):
                yield f"The question asks for no {name}."
        if re.search(r"\b(?:max|min) ?\(.*group by", self.sql) and not self._says("per|each|every"):
            yield "Rank the groups by sum() or count(), not by max() or min()."
        if re.search(r"\blimit\b", self.sql) and self._says("per|each|every"):
            yield "The question needs every group, and no LIMIT."

    def values(self) -> Iterator[str]:
        typed = [each for each in _TEXT.findall(self.sql) if re.search(r"[^\W\d_]{3}", each) and each != "yes"]
        known = " ".join([*typed, self.about, *(column.heading for column in self.read)])
        for column, value in self._named_values():
            if overlap(value, known) < 1:
                yield f"The question needs a condition on {column.name} with '{value}'."
        yield from (f"The question is about {name}." for name in names(self.question) if overlap(name, known) < 0.5)
        for text in (each for each in typed if each not in ("month", "year", "quarter", "day")):
            if overlap(text, self.question) < 0.5:
                yield f"Do not use '{text}'."
        for flag in re.findall(r"(\w+) ?= ?(?:'yes'|'no'|true|false)", self.sql):
            if not overlap(flag.replace("_", " "), self.question):
                yield f"Do not use {flag}."

    def columns(self) -> Iterator[str]:
        used = [column for column in self.read if re.search(rf"\b{column.name}\b", self.sql)]
        named = [column for column in self.shown if terms(column.heading) and self._names(column) == 1]
        named = [each for each in named if each.kind != "date" or any(one.kind == "date" for one in used)]
        known = " ".join([self.about, *(column.heading for column in used)])
        yield from (f"The question is about {each.name}." for each in named if overlap(each.heading, known) < 1)
        own = [*re.findall(r"(?:from|join) (\w+)", self.sql), *_TEXT.findall(self.sql), *(each.name for each in used)]
        if not overlap(self.question, " ".join(own).replace("_", " ")):
            yield "The question names nothing that this query reads."
        groups = "".join(re.findall(r"group by (.*?)(?:order by|having|limit|$)", self.sql))
        for column in (each for each in used if re.search(rf"(?<!\()\b{each.name}\b(?!\))", groups)):
            if not (self._names(column) or (self._says("who|whom") and column.kind == "text" and "," not in groups)):
                yield f"Do not group by {column.name}."
        for column in (each for each in named if each in used and each.kind == "text"):
            repeats = column.values and column.values.total() > len(column.values)
            filtered = any(each is column for each, _ in self._named_values())
            if repeats and not (filtered or groups) and self._says(f"most|least|top|{_EACH}"):
                yield f"The question needs GROUP BY {column.name}."

    def counts(self) -> Iterator[str]:
        """What is counted must be the rows, a column or a value. Anything else would need a condition."""
        known = f"rows records entries {self.about} {' '.join(each.heading for each in self.read)} {self.sql}"
        for cue, following in re.findall(
            r"(?<!at )(how many|most|fewest|least)((?:[ -]\w+){1,3})", fold(self.question)
        ):
            phrase = takewhile(terms, dropwhile(lambda word: not terms(word), following.split()))
            counted = terms(" ".join(phrase))[: 2 if cue == "how many" else 1]
            amounts = [each for each in self.read if each.kind == "number" and set(terms(each.heading)) & set(counted)]
            is_known = bool(set(counted) & set(terms(known)))
            if amounts and not re.search(rf"\b(?:sum|avg|median) ?\([\w.]*{amounts[0].name}", self.sql):
                yield f"The question needs sum({amounts[0].name})."
            elif is_known and not _AGGREGATE.search(self.sql):
                yield "The question needs count()."
            elif counted and cue == "how many" and not is_known:
                yield f"The question is about “{following.strip()}” only."

    def numbers(self) -> Iterator[str]:
        """Those of the question and of the query must be the same. A month counts as its number."""
        asked = _QUARTER.sub(
            lambda found: _SPANS[int(found[1]) - 1 if found[1] else _ORDINALS.index(found[2])], fold(self.question)
        )
        named = _months(asked)
        said = {each.value for each in figures(asked) if each.text not in ("one", "first")} | named
        sql = re.sub(r"quarter ?\([^()]*\) ?= ?([1-4])", lambda found: _SPANS[int(found[1]) - 1], self.sql)
        sql = _DAY.sub(lambda found: self._day(found[2], bool(found[1]), said, bool(named)), sql)
        sql = _NO_CONDITION.sub(" ", sql)
        typed = {each.value for each in figures(sql) if each.text[0].isdigit()}
        typed |= _months(sql)
        if missing := said - typed - ({1} - named):
            yield f"The question has a condition with {_listed(missing)}."
        if new := typed - said:
            yield f"The question has no condition with {_listed(new)}."

    def _day(self, text: str, is_end: bool, said: set[float], by_month: bool) -> str:
        """A date's numbers, without those that only mark where a month, a year or the whole table begins or ends."""
        with suppress(ValueError, OverflowError):
            day = date.fromisoformat(text)
            day -= timedelta(is_end and day.day == 1 and (day.month if by_month else day.year) not in said)
            edge = day.day == 1 or (day + timedelta(1)).day == 1
            years = {end.year for each in self.read for end in (each.low, each.high) if isinstance(end, datetime)}
            parts = [
                day.year * (day.year in said or years != {day.year}),
                day.month * (by_month or (day.month, day.day) not in ((1, 1), (12, 31))),
                day.day * (day.day in said or not edge),
            ]
            return f" {' ; '.join(str(each) for each in parts if each)} ; "
        return text

    def _named_values(self) -> list[tuple[Column, str]]:
        texts = ((column, value) for column in self.shown if column.kind == "text" for value in column.values or ())
        return [(column, value) for column, value in texts if terms(value) and overlap(value, self.question) == 1]

    def _names(self, column: Column) -> float:
        return overlap(column.heading, self.question)

    def _says(self, words: str) -> bool:
        """Apart from the tables' own words, such as a column "Total" or a status "Not paid"."""
        text = fold(self.question)
        for own in [*(value for _, value in self._named_values()), *(each.heading for each in self.read)]:
            text = re.sub(rf"\b{re.escape(fold(own))}\b", " ", text) if " " in own else text
        return bool(words and re.search(rf"\b(?<!\bat )(?:{words})\b", text))


def _months(text: str) -> set[int]:
    return {months("en")[word] for word in re.findall(r"[a-z]+", text) if word in months("en")}


def _listed(numbers: set[float]) -> str:
    return " and ".join(f"{each:g}" for each in sorted(numbers))
