import asyncio
import json
import pickle
from urllib.parse import parse_qsl

import pytest
from yarl import URL

from scenthound.core.fetch.cookies import Cookies
from scenthound.errors import ScenthoundError
from scenthound.plugins.auth.credentials import UserCredentials
from tests.loopback import Reply, redirect

NETSCAPE = (
    "# Netscape HTTP Cookie File\n\n"
    "#HttpOnly_.example.org\tTRUE\t/\tFALSE\t0\tsid\ts3cret\n"
    "www.example.org\tFALSE\t/\tTRUE\t9999999999\tempty\t\n"
    "www.example.org\tFALSE\t/\tFALSE\t1000\tstale\tx\n"
    ".bank.example\tTRUE\t/\tFALSE\t0\tbank\ts3cret\n"
)
JSON = [
    {"domain": ".example.org", "hostOnly": False, "name": "sid", "value": "s3cret", "expires": -1},
    {"domain": "www.example.org", "name": "empty", "value": "", "secure": True, "expirationDate": 9e9},
    {"domain": "www.example.org", "name": "stale", "value": "x", "expirationDate": 1000.5},
]
FORM = """<form method=post action=/join><input name=user><input name=pw><input name=again></form>
<table><form method=POST action=/session><tr><td><input type=hidden name=token value="t&amp;1">
<input name=user><input type=password name=pw><input type=checkbox name=stay>
<select name=realm><option>a<option selected>b</select>
<button name=do value=in>Sign in</button><button name=do value=reset>Forgot</button></form></table>"""


@pytest.fixture
def load(tmp_path):
    def load(seeds=("https://www.example.org/",), cookies=None, toml=None, encoding="utf-8", **environ):
        files = {}
        for option, text in (("cookies_file", cookies), ("credentials_file", toml)):
            if text is not None:
                files[option] = tmp_path / option
                files[option].write_bytes(text.encode(encoding))
        return UserCredentials.load(seeds, environ=environ, **files)

    return load


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        NETSCAPE,
        NETSCAPE.replace("\t", "  ").replace("\n", "\r\n"),
        json.dumps(JSON),
        json.dumps({"cookies": JSON}),
    ],
    ids=["netscape", "edited", "extension", "playwright"],
)
def test_saved_cookies_go_to_their_own_site_and_only_over_https(load, text, encoding):
    credentials = load(cookies=text, encoding=encoding)
    urls = ["https://www.example.org/a", "https://a.www.example.org/", "http://www.example.org/"]

    async def sent():
        jar = Cookies(pickle.loads(pickle.dumps(credentials)))
        return [jar.header_for(URL(url)) for url in [*urls, "https://bank.example/"]]

    assert asyncio.run(sent()) == ["sid=s3cret; empty=", "sid=s3cret", "", ""]
    assert credentials.covers("docs.example.org") and not credentials.covers("bank.example")
    assert "s3cret" not in repr(credentials)


def test_headers_and_passwords_reach_their_host_alone_and_no_record(serve, fetch, load):
    site, other = serve(), serve()
    toml = f'["{site.host}"]\nuser = "ann"\npassword = {{env = "PW"}}\nheaders = {{X-Key = "s3cret"}}'
    credentials = load([site.url()], toml=toml, PW="pw")

    outcomes = fetch(site.url(), other.url(), credentials=credentials)

    seen = [(visit.headers["Authorization"], visit.headers["X-Key"]) for visit in site.log + other.log]
    assert seen == [("Basic YW5uOnB3", "s3cret"), (None, None)]
    assert not any(secret in repr([outcomes, credentials]) for secret in ("s3cret", "YW5u"))


def test_variables_serve_the_seeds_host_and_are_never_downgraded(load):
    credentials = load(SCENTHOUND_HEADERS="Authorization: Bearer a:b")
    assert credentials.headers_for("https://www.example.org/a") == (("Authorization", "Bearer a:b"),)
    assert credentials.headers_for("http://www.example.org/a") == ()
    assert credentials.headers_for("https://example.org/a") == ()
    assert not load()


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"cookies": "sid=s3cret"}, "Line 1"),
        ({"cookies": '[{"value": "s3cret"}]'}, "not a list of cookies"),
        ({"cookies": '[{"value": "s3cret"'}, "not valid JSON"),
        ({"cookies": NETSCAPE, "seeds": ["https://example.com/"]}, "no cookie for example.com"),
        ({"cookies": json.dumps(JSON[2:])}, "expired"),
        ({"toml": ""}, "holds no credentials"),
        ({"toml": "password = s3cret"}, "line 1"),
        ({"toml": '[example.org]\npassword = "s3cret"'}, "in quotes"),
        ({"toml": '["example.org"]\npasword = "s3cret"'}, "pasword"),
        ({"toml": '["example.org"]\nuser = {env = "WHO"}'}, "WHO"),
        ({"toml": '["example.org"]\nheaders = {A = "s3cret\\nB: c"}'}, "one-line"),
        ({"SCENTHOUND_PASSWORD": "s3cret"}, "no user"),
        ({"SCENTHOUND_FIELDS": "pw=s3cret"}, "not complete"),
        ({"SCENTHOUND_USER": "s3cret", "seeds": ["https://a.test/", "https://b.test/"]}, "SCENTHOUND_HOST"),
        ({"SCENTHOUND_COOKIES": "no-such-file"}, "Cannot read"),
    ],
)
def test_bad_input_is_named_and_no_secret_is_quoted(load, given, message):
    with pytest.raises(ScenthoundError, match=message) as caught:
        load(**given)
    assert "s3cret" not in str(caught.value)


@pytest.fixture
def club(serve):
    def session(visit):
        expected = {"token": "t&1", "user": "ann", "pw": "s3 cret", "realm": "b", "do": "in"}
        is_right = dict(parse_qsl(visit.body.decode())) == expected and visit.headers["Cookie"] == "sid=new"
        return redirect("/", **{"Set-Cookie": "sid=member"}) if is_right else FORM

    login = Reply(FORM, headers={"Set-Cookie": "sid=new"})
    return serve({"/login": login, "/session": session, "/": lambda visit: visit.headers["Cookie"]})


def test_a_sign_in_form_is_sent_as_a_browser_would(club, fetch, load):
    credentials = load([club.url()], SCENTHOUND_FORM="/login", SCENTHOUND_FIELDS="user=ann&pw=s3+cret")
    assert fetch(club.url(), credentials=credentials).body == b"sid=member"
    assert credentials.covers(club.host)


@pytest.mark.parametrize(("fields", "message"), [("user=ann&pw=wrong", "not accept"), ("name=ann", "'user'")])
def test_a_failed_sign_in_says_why(club, fetch, load, fields, message):
    with pytest.raises(ScenthoundError, match=message):
        fetch(credentials=load([club.url()], SCENTHOUND_FORM="/login", SCENTHOUND_FIELDS=fields))


@pytest.mark.parametrize("route", ["/login", "/session"])
def test_a_password_is_not_passed_on_to_another_host(club, serve, fetch, load, route):
    other = serve()
    club.routes[route] = (
        FORM.replace("/session", other.url()) if route == "/login" else redirect(other.url(), 307)
    )
    with pytest.raises(ScenthoundError, match="would go to"):
        fetch(credentials=load([club.url()], SCENTHOUND_FORM="/login", SCENTHOUND_FIELDS="user=a&pw=b"))
    assert other.log == []
