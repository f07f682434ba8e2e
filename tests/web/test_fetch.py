import gzip
import ssl
import time
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate

import pytest
import trustme
from hypothesis import given
from hypothesis import strategies as st

from delvegraph.errors import SourceSkipped
from delvegraph.settings import Settings
from delvegraph.tools import Fetcher, FetchLimits, is_public
from tests.support.web import MiniWeb, Reply, article

TEXT = "The weir at Harlow Mill was rebuilt in stone after the flood. It now carries a fish pass on its eastern side."
PAGE = article("Harlow Mill", TEXT)
PRIVATE = """
127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 224.0.0.1 240.0.0.1
:: ::1 fe80::1 fc00::1 fec0::1 ff02::1 ::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1:: ::10.0.0.1
"""


def fetcher(allow=("127.0.0.1",), *, limits=None, limiter=None, resolver=lambda host: ["127.0.0.1"], **settings):
    return Fetcher(Settings(allow_hosts=list(allow), **settings), resolver=resolver, limits=limits, limiter=limiter)


def reason(fetcher, url):
    with pytest.raises(SourceSkipped) as skipped:
        fetcher.fetch(url)
    return str(skipped.value)


def moved(to):
    return Reply(status=302, headers={"Location": to})


@pytest.fixture
def as_public(monkeypatch):
    """Our loopback server stands in for a public one."""
    monkeypatch.setattr("delvegraph.tools.web.guard.is_public", lambda address: address == "127.0.0.1")


def test_a_page_becomes_a_document_and_we_name_ourselves():
    with MiniWeb({"Harlow Mill": TEXT}) as web:
        document = fetcher(contact="me@example.org").fetch(web.url_of("Harlow Mill") + "#top")

    assert TEXT in document.text
    assert (document.source.url, document.source.stub) == (web.url_of("Harlow Mill"), None)
    assert document.source.fetched
    assert web.seen[-1].headers["User-Agent"].startswith("delvegraph/")
    assert "me@example.org" not in str(web.seen[-1].headers)


@pytest.mark.parametrize(
    "url", ["file:///notes.txt", "ftp://a.test/x", "a.test/x", "", "http://", "http://a b/", "http://[x/"]
)
def test_only_http_addresses_are_fetched(url, dialled):
    assert "address" in reason(fetcher(), url)
    assert dialled == []


@given(st.sampled_from(["", "http://", "https://a", "http://a.test:"]), st.text(max_size=30))
def test_any_text_as_an_address_is_skipped_with_a_reason(start, rest):
    assert reason(fetcher((), resolver=lambda host: []), start + "x" + rest)


@pytest.mark.parametrize("address", PRIVATE.split())
def test_private_addresses_are_known_in_every_form(address):
    assert not is_public(address)


@pytest.mark.parametrize("address", ["93.184.215.14", "2606:2800::1", "64:ff9b::5db8:d70e"])
def test_public_addresses_are_public(address):
    assert is_public(address)


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "inside.test", "2130706433", "allowed.test@inside.test"])
def test_a_private_address_is_refused_unasked(serve, host):
    site = serve({"/": PAGE})

    assert "--allow-host" in reason(fetcher(["allowed.test"]), f"http://{host}:{site.port}/")
    assert site.requests == []


@pytest.mark.parametrize("typed", ["Wiki.test", " wiki.test. ", "wiki.test:{port}", "http://wiki.test:{port}/start"])
def test_a_host_is_allowed_however_it_is_typed(serve, typed):
    site = serve({"/": PAGE})

    assert TEXT in fetcher([typed.format(port=site.port)]).fetch(f"http://wiki.test:{site.port}").text


def test_a_redirect_cannot_reach_a_host_or_port_that_was_not_allowed(serve):
    inside = serve({"/": PAGE})
    outside = serve({"/name": moved(f"http://inside.test:{inside.port}/"), "/port": moved(inside.url)})
    outside.routes |= {"/file": moved("file:///notes.txt"), "/robots.txt": moved(f"{inside.url}/robots.txt")}
    guarded = fetcher([f"127.0.0.1:{outside.port}"])

    assert "private" in reason(guarded, f"{outside.url}/name")
    assert "private" in reason(guarded, f"{outside.url}/port")
    assert "http://" in reason(guarded, f"{outside.url}/file")
    assert inside.requests == []


def test_one_private_address_among_a_names_addresses_refuses_it(serve, as_public):
    site = serve({"/": PAGE})
    both = fetcher((), resolver=lambda host: ["127.0.0.1", "127.0.0.2"])

    assert "private" in reason(both, f"http://a.test:{site.port}/")
    assert site.requests == []


def test_a_name_that_turns_private_between_requests_is_refused(serve, as_public, dialled):
    site = serve({"/": PAGE})
    answers = iter([["127.0.0.1"], ["127.0.0.2"]])

    assert "private" in reason(fetcher((), resolver=lambda host: next(answers)), f"http://a.test:{site.port}/")
    assert (site.requests, set(dialled)) == (["/robots.txt"], {"127.0.0.1"})


def test_the_next_address_is_tried_when_one_does_not_connect(serve):
    site = serve({"/": PAGE})

    assert (
        TEXT in fetcher(["a.test"], resolver=lambda host: ["::1", "127.0.0.1"]).fetch(f"http://a.test:{site.port}").text
    )


def test_tls_goes_to_the_checked_address_and_verifies_the_name(serve, tmp_path, monkeypatch, dialled):
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("right.test").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    site = serve({"/": PAGE}, tls=tls)
    secure = fetcher(["right.test", "wrong.test"])

    assert TEXT in secure.fetch(f"https://right.test:{site.port}/").text
    assert site.seen[-1].headers["Host"] == f"right.test:{site.port}"
    assert set(dialled) == {"127.0.0.1"}
    assert "certificate" in reason(secure, f"https://wrong.test:{site.port}/")


def test_a_proxy_is_used_with_its_password_and_no_proxy_is_honoured(serve, monkeypatch):
    proxy, direct = serve({"/x": PAGE}), serve({"/x": PAGE})
    for scheme in ("http", "https"):
        monkeypatch.setenv(f"{scheme}_proxy", f"http://me:secret@127.0.0.1:{proxy.port}")
    monkeypatch.setenv("no_proxy", "near.test")
    client = fetcher(["far.test", "near.test"])

    client.fetch("http://far.test/x")
    client.fetch(f"http://near.test:{direct.port}/x")
    refused = reason(client, "https://far.test/x")

    assert [request.target for request in proxy.seen] == [
        "http://far.test/robots.txt",
        "http://far.test/x",
        "far.test:443",
    ]
    assert {request.headers["Proxy-Authorization"] for request in proxy.seen} == {"Basic bWU6c2VjcmV0"}
    assert "Proxy-Authorization" not in direct.seen[-1].headers
    assert "proxy" in refused and "secret" not in refused


def test_behind_a_proxy_private_names_are_still_refused(serve, monkeypatch, turns):
    proxy = serve({"/": PAGE})
    monkeypatch.setenv("http_proxy", proxy.url)
    no_dns = fetcher((), resolver=lambda host: [], limiter=turns)

    assert "private" in reason(fetcher(()), "http://inside.test/")
    assert "private" in reason(no_dns, "http://wiki/")
    assert "private" in reason(no_dns, "http://wiki.internal/")
    assert proxy.requests == []
    assert TEXT in no_dns.fetch("http://far.test/").text


def test_a_password_in_the_address_is_sent_but_not_kept_or_passed_on(serve):
    other = serve({"/": PAGE})
    site = serve({"/": PAGE, "/away": moved(other.url)})

    assert fetcher().fetch(f"http://me:secret@127.0.0.1:{site.port}/").source.url == f"{site.url}/"
    assert site.seen[-1].headers["Authorization"] == "Basic bWU6c2VjcmV0"
    fetcher().fetch(f"http://me:secret@127.0.0.1:{site.port}/away")
    assert "Authorization" not in other.seen[-1].headers


def test_robots_txt_is_read_once_and_obeyed_after_redirects_too(serve):
    rules = "\ufeffUser-agent: delvegraph\r\nDisallow: /*secret\r\n\r\nUser-agent: *\r\nDisallow: /\r\n"
    site = serve({"/robots.txt": moved("/rules"), "/rules": rules, "/open": PAGE, "/door": moved("/top-secret")})
    client = fetcher()

    with ThreadPoolExecutor(4) as pool:
        assert all(TEXT in page.text for page in pool.map(client.fetch, [f"{site.url}/open"] * 4))
    assert "robots.txt" in reason(client, f"{site.url}/door")
    assert site.requests.count("/robots.txt") == 1
    assert "/top-secret" not in site.requests


def test_a_failing_robots_txt_forbids_only_while_it_fails(serve):
    site, client = serve({"/": PAGE}), fetcher()
    site.fault("/robots.txt", status=500, times=1)

    assert "robots.txt" in reason(client, site.url)
    assert TEXT in client.fetch(site.url).text


@pytest.mark.parametrize(("rules", "interval"), [("", 1), ("User-agent: *\nCrawl-delay: 4", 4)])
def test_public_hosts_are_paced_and_allowed_ones_are_not(serve, turns, as_public, rules, interval):
    site = serve({"/robots.txt": rules, "/": PAGE})
    client = fetcher(limiter=turns)

    client.fetch(site.url)
    client.fetch(f"http://a.test:{site.port}/")

    assert turns.taken == [(f"host:a.test:{site.port}", interval)]


def test_a_very_long_crawl_delay_gives_one_page(serve, turns, as_public):
    site = serve({"/robots.txt": "User-agent: *\nCrawl-delay: 600", "/": PAGE})
    client = fetcher((), limiter=turns)

    assert TEXT in client.fetch(site.url).text
    assert "not to be contacted" in reason(client, site.url)


def test_a_short_retry_after_is_waited_out(serve, pauses):
    site = serve({"/": PAGE})
    site.fault("/", status=429, headers={"Retry-After": "9"}, times=1)

    assert TEXT in fetcher().fetch(site.url).text
    assert len(pauses) == 1 and 0 < pauses[0] <= 9


@pytest.mark.parametrize("wait", ["3600", formatdate(time.time() + 7200, usegmt=True)], ids=["seconds", "date"])
def test_a_long_retry_after_leaves_the_host_alone(serve, wait):
    site, client = serve({"/": Reply(status=503, headers={"Retry-After": wait}), "/other": PAGE}), fetcher()

    assert "not to be contacted" in reason(client, site.url)
    assert "not to be contacted" in reason(client, f"{site.url}/other")
    assert site.requests == ["/robots.txt", "/"]


def test_domain_filters_hold_after_redirects_but_not_for_named_pages(serve):
    site = serve({"/": PAGE})
    good, bad, alike = (f"http://{host}:{site.port}/" for host in ("www.good.test", "ads.good.test", "notgood.test"))
    site.routes["/hop"] = moved(bad)
    allowed = ["www.good.test", "ads.good.test", "notgood.test"]
    filters = {"include_domains": ["https://Good.test/"], "exclude_domains": ["*.ads.good.test"]}

    assert TEXT in fetcher(allowed, **filters).fetch(good).text
    assert "excluded" in reason(fetcher(allowed, **filters), f"{good}hop")
    assert "included" in reason(fetcher(allowed, **filters), alike)
    assert fetcher(allowed, urls=[f"{good}hop"], **filters).fetch(f"{good}hop").source.url == bad


def test_since_skips_only_pages_known_to_be_older(serve):
    dated = article("Harlow Mill", TEXT, '<meta property="article:published_time" content="2019-05-04">')
    site = serve({"/old": dated, "/undated": PAGE})

    assert "before 2020-01-01" in reason(fetcher(since="2020"), f"{site.url}/old")
    assert TEXT in fetcher(since="2019").fetch(f"{site.url}/old").text
    assert TEXT in fetcher(since="2020").fetch(f"{site.url}/undated").text
    assert TEXT in fetcher(since="2020", urls=[f"{site.url}/old"]).fetch(f"{site.url}/old").text


GZIP = {"Content-Encoding": "gzip"}
FAILURES = {
    "missing": (Reply(status=404), "HTTP 404"),
    "redirect without a target": (Reply(status=302), "HTTP 302"),
    "redirect to nonsense": (moved("http://[x"), "invalid address"),
    "redirect loop": (moved("/"), "more than 10 times"),
    "cut off": (Reply(PAGE, broken=True), "broke off"),
    "not HTTP": (Reply(status="what"), "broke off"),
    "bad gzip": (Reply(PAGE, headers=GZIP), "damaged"),
    "announced too large": (Reply(headers={"Content-Length": 10**12}), "download limit of 0.1 MB"),
    "endless": (Reply(b"x" * 400_000, headers={"Content-Length": None}), "download limit"),
    "bomb": (Reply(gzip.compress(bytes(20_000_000)), headers=GZIP), "unpacks to more than the limit of 1 MB"),
}


@pytest.mark.parametrize("kind", FAILURES)
def test_each_failure_is_a_skip_with_its_cause(serve, kind):
    reply, cause = FAILURES[kind]
    small = FetchLimits(download_bytes=100_000, decompressed_bytes=1_000_000)

    assert cause in reason(fetcher(limits=small), serve({"/": reply}).url)


def test_a_dead_host_and_an_unknown_name_are_named(closed_port):
    assert "nothing answers" in reason(fetcher(), f"http://127.0.0.1:{closed_port}/")
    assert "does not resolve" in reason(Fetcher(Settings()), "http://nowhere.test/")


def test_compressed_chunked_and_non_ascii_replies_are_read(serve):
    packed = gzip.compress(PAGE.encode())
    chunks = b"%x\r\n%s\r\n0\r\n\r\n" % (len(packed), packed)
    reply = Reply(chunks, headers={**GZIP, "Transfer-Encoding": "chunked", "Content-Length": None})
    site = serve({"/a%20b": moved("/mühle"), "/m%C3%BChle": reply})

    assert TEXT in fetcher().fetch(f"{site.url}/a b").text


@pytest.mark.parametrize("slow", [{"drip": 0.05}, {"drip": 0.05, "drip_headers": True}], ids=["body", "headers"])
def test_a_dripping_server_is_hung_up_on(serve, slow):
    site = serve({"/": Reply(PAGE * 20, headers={"Padding": "x" * 5000}, **slow)})

    assert "longer than the limit" in reason(fetcher(limits=FetchLimits(seconds=1)), site.url)
    assert site.hung_up_on.wait(30)
