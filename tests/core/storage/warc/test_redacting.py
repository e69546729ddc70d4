import io

from warcio import ArchiveIterator

from scenthound.core.storage.warc import Archive, capture, packing
from scenthound.plugins.export.warc import write_warc


def test_an_export_clears_the_tokens_that_an_earlier_release_stored(answer, tmp_path, monkeypatch):
    headers = (("X-Auth-Token", "i55ued"), ("Set-Cookie", "sid=k3y; Path=/"), ("ETag", '"1"'))
    body = b"An article on headers.\r\n\r\nX-Auth-Token: example\r\n\r\n"
    with monkeypatch.context() as earlier:
        earlier.setattr(packing, "redacted_value", lambda _, value: value)
        packs = [capture(answer(headers=headers, body=body)), capture(answer("/next"))]
    archive, out = Archive(str(tmp_path)), io.BytesIO()
    stored = archive.writer("a").append(packs)

    write_warc(archive, {stored.file: stored.length}, out)

    records = ArchiveIterator(io.BytesIO(out.getvalue()), check_digests="raise")
    responses = [
        (r.http_headers.headers, r.content_stream().read()) for r in records if r.rec_type == "response"
    ]
    assert responses[0] == ([("X-Auth-Token", ""), ("Set-Cookie", "sid=; Path=/"), ("ETag", '"1"')], body)
    assert responses[1][1] == b"<p>Arctic tern"
