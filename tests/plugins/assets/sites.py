"""An illustrated site."""

import random
import struct
import zlib

from tests.crawling import prose
from tests.loopback import Reply, redirect


def png(key, side=120):
    """A picture of 6 by 6 grey squares, which is the same picture at any size."""
    shades = random.Random(key).randbytes(36)
    rows = (
        b"\0" + bytes(shades[6 * (6 * y // side) + 6 * x // side] for x in range(side)) for y in range(side)
    )
    head = struct.pack(">IIBBBBB", side, side, 8, 0, 0, 0, 0)
    chunks = (b"IHDR" + head, b"IDAT" + zlib.compress(b"".join(rows)), b"IEND")
    body = b"".join(
        struct.pack(">I", len(each) - 4) + each + struct.pack(">I", zlib.crc32(each)) for each in chunks
    )
    return Reply(b"\x89PNG\r\n\x1a\n" + body, type="image/png")


def sheet(text):
    return Reply(text, type="text/css")


def article(title, body, head=""):
    return (
        f"<!doctype html><title>{title}</title>{head}<main><h1>{title}</h1><p>{prose(title)}</p>{body}</main>"
    )


def aviary():
    head = '<link rel=stylesheet href="/site.css"><link rel="shortcut icon" href=/favicon.png>'
    head += "<script src=/site.js></script>"
    frame = (
        '<header><img src="/banner.png"></header><img src=/spacer.png><img class=site-logo src=/brand.png>'
    )
    terns = """<figure><img src=tern.png alt="A tern"><figcaption>Diving for sand eels</figcaption></figure>
        <p>The colony lies on Skomer.</p><a href=/puffins>Puffins</a><a href=/missing.png>A file</a>"""
    puffins = """<img src="data:," data-src=/lazy.png alt="Puffin in a café">
        <img src=/moved.png alt="Terns, again">
        <picture><source srcset="/a,b.png 2x">
        <img srcset="/small.png 100w, /wide.png 800w" alt="Burrows"></picture>"""
    return {
        "/": frame + article("Terns", terns, head),
        "/puffins": frame + article("Puffins", puffins, head),
        "/site.css": sheet(
            '@import "theme/base.css"; /* url(/comment.png) */ h1 { color: rgb(0, 128, 128) }'
        ),
        "/theme/base.css": sheet(
            '@import url(../site.css); @font-face { font-family: F; src: url("face.woff2") }'
            "p { background: URL(paper.png) }"
        ),
        "/theme/face.woff2": Reply(b"wOF2", type="font/woff2"),
        "/site.js": Reply("document.title = 'scripted'", type="text/javascript"),
        "/spacer.png": png("spacer", 1),
        "/tern.png": png("tern", 240),
        "/moved.png": redirect("/thumb.png"),
        "/thumb.png": png("tern", 90),
    } | {
        f"/{name}.png": png(name)
        for name in ("favicon", "banner", "brand", "lazy", "a,b", "small", "wide", "theme/paper")
    }
