from collections import Counter
from urllib.parse import unquote

import pytest
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.tasklists import tasklists_plugin

from delvegraph.render import findings_markdown, report_markdown
from delvegraph.render.blocks import many_lines
from delvegraph.render.paths import without_folders
from delvegraph.text import clean, without_marks
from tests.support.results import claim, result, source

from .awkward import everywhere, texts

VIEWER = MarkdownIt("gfm-like").use(footnote_plugin).use(tasklists_plugin)


def tokens(markdown):
    return [token for block in VIEWER.parse(markdown) for token in [block, *(block.children or [])]]


def structure(markdown):
    """Without what the text itself decides: code in a line, which may part bold words, and the lines of a quote."""
    own = ("text", "code_inline", "strong_open", "strong_close", "hardbreak")
    return Counter(token.type for token in tokens(markdown) if token.type not in own)


def shown(markdown):
    return "".join(token.content for token in tokens(markdown) if token.type in ("text", "code_inline"))


def links(markdown):
    return [token.attrs["href"] for token in tokens(markdown) if token.type == "link_open"]


def tidy(text):
    return " ".join(clean(text).replace("\uffff", "").replace("\ufffe", "").split())


@settings(max_examples=250)
@given(texts, st.sampled_from(["report", "academic"]), st.sampled_from([None, "a model"]))
def test_no_text_changes_the_structure_of_a_report(text, style, model):
    assume(without_folders(tidy(text)))
    awkward, plain = (everywhere(words, style=style, model=model) for words in (text, "word"))

    assert structure(report_markdown(awkward)) == structure(report_markdown(plain))
    assert structure(findings_markdown(awkward)) == structure(findings_markdown(plain))
    assert links(report_markdown(awkward)) == ["https://example.org/page"]


@settings(max_examples=400)
@given(texts, texts)
@example("^a]: b", "^1")
def test_a_viewer_shows_exactly_the_words_that_were_given(first, second):
    one, two = tidy(first), tidy(second)
    assume(one and two and one.count("`") < 2 and two.count("`") < 2 and two == without_folders(two))
    report = result([claim(first), claim(second)], question=first, notes=[second], sources=[source(title=first)])

    space = "" if one.endswith(("。", "！", "？", "：")) else " "
    expected = f"{one}{without_marks(one)}{space}{without_marks(two)} [1]Notes{two}Sources{one}"
    assert shown(report_markdown(report)).removesuffix(".") in (expected, expected.removesuffix("."))


@settings(max_examples=250)
@given(st.sampled_from(["https://example.org/", "file:///library/", "retriever:", "mcp:", ""]), texts)
@example("file:///library/", "my notes.md")
def test_no_address_becomes_markup_or_a_second_link(start, rest):
    assume(start or not tidy(rest).startswith("http"))
    awkward, plain = (report_markdown(result(sources=[source(url=start + path)])) for path in (rest, "plain"))

    assert structure(awkward) == structure(plain)
    assert [link[:20] for link in links(awkward)] == ([start] if start.startswith("https") else [])


@pytest.mark.parametrize("url", ["https://example.org/a_(b)?c=1&copy;d", "https://example.org/桥 and [more]"])
def test_a_link_leads_where_the_source_is(url):
    assert [unquote(link) for link in links(report_markdown(result(sources=[source(url=url)])))] == [url]


@pytest.mark.parametrize(
    "text",
    [
        "Dodd-Frank hit 1,712 U.S. banks (2004), e.g. AT&T's lender: 5% + $3.50 or US$4!",
        "It took ~5 years [sic], with p < 0.05, n > 30, 2 * 3 and max_tokens in C# or Node.js.",
        "-5 °C was the low | said the #1 station.",
        "It dropped MySQL <…, kept x <- 2, p <.05, costs <€5 and a <<= 1.",
        "3.5 million people live in C:\\Users.",
    ],
)
def test_ordinary_prose_is_left_as_it_is(text):
    assert f"\n{text} [1]\n" in report_markdown(result([claim(text)]))


@pytest.mark.parametrize(
    ("given", "printed"), [("It opened [7] late.", "opened (7) late"), ("It opened[2, page 3].", "opened(2, page 3)")]
)
def test_a_sources_own_mark_never_looks_like_our_citation(given, printed):
    assert printed in report_markdown(result([claim(given, support="quoted")]))


@pytest.mark.parametrize(
    "address",
    ["https://example.org/a_(b)?c=1&d=2", "www.example.org", "ida@example.org", "example.com/x", "src/set_up.py"],
)
@pytest.mark.parametrize("support", ["verified", "quoted"])
def test_an_address_is_code_and_needs_no_backslash(address, support):
    text = report_markdown(result([claim(f"See {address}, or ({address}).", support=support)]))

    assert f"See `{address}`, or (`{address}`)." in text


def test_a_bare_tag_is_code_and_only_what_could_open_another_is_an_entity():
    text = report_markdown(result([claim("Put <name> in a List<int>, not in <b>it</b> or <img src=x>.")]))

    assert "Put `<name>` in a `List<int>`, not in `<b>it</b>` or &lt;img src=x>." in text


@given(texts)
def test_code_keeps_every_character_inside_a_list(text):
    code = f"first\n{text}\nlast"
    report = result([claim(shape="step"), claim(code, shape="code", depth=1)])
    [fence] = [token for token in tokens(report_markdown(report)) if token.type == "fence"]

    assert (fence.level, fence.content) == (2, many_lines(code) + "\n")


def test_terminal_controls_never_reach_the_file():
    assert "\x1b" not in report_markdown(everywhere("a \x1b[31m red \x1b]0;title\x07"))
