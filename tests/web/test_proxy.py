"""The app behind a reverse proxy that ends TLS."""

import re
import ssl
import threading
from contextlib import closing
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import feedparser
import pytest
import trustme

from tests.web.sites import Client

TOKEN = "a token of some length"


@pytest.fixture
def proxied(app, copy_of, tmp_path):
    """A client of the proxy, behind which is a folder of collections."""
    backend = urlsplit(app(copy_of("birds").parent, token=TOKEN).url).netloc

    class Proxy(BaseHTTPRequestHandler):
        def do_GET(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            with closing(HTTPConnection(backend)) as upstream:
                upstream.request(
                    self.command, self.path, body, {**self.headers, "X-Forwarded-Proto": "https"}
                )
                response = upstream.getresponse()
                self.send_response_only(response.status)
                for header in response.getheaders():
                    self.send_header(*header)
                self.end_headers()
                self.wfile.write(response.read())

        def do_POST(self):
            self.do_GET()

    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    with ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        client = Client(f"https://127.0.0.1:{server.server_port}/")
        client.verify, client.headers["Origin"] = str(tmp_path / "authority.pem"), client.url.rstrip("/")
        yield client
        server.shutdown()


def test_signing_in_redirects_and_feeds_stay_on_the_proxys_address(proxied):
    page = proxied.post("/c/birds/sign-in", data={"token": TOKEN, "then": "/alerts/1"})

    assert (page.status_code, page.url) == (200, f"{proxied.url}c/birds/alerts/1")
    assert [cookie.secure for cookie in proxied.cookies] == [True]

    (path,) = re.findall(r'href="/([^"]*feed[^"]*)"', page.text)
    proxied.post("/c/birds/sign-out")
    feed = feedparser.parse(proxied.get(path).content)
    assert [link.href for link in feed.feed.links if link.rel == "self"] == [proxied.url + path]
    assert proxied.get("/c/birds/alerts/1").status_code == 401
