"""Search every byte of files for a marker, also inside whatever is compressed."""

import contextlib
import io
import json
import re
import zipfile
import zlib

_COMPRESSED = re.compile(rb"\x1f\x8b\x08|\x78[\x01\x5e\x9c\xda]")


def unpacked(data, depth=2):
    """Yield some bytes, and the content of each zip entry, gzip member and zlib stream in them."""
    yield data
    if not depth:
        return
    if data.startswith(b"PK\x03\x04"):
        with zipfile.ZipFile(io.BytesIO(data)) as package:
            for name in package.namelist():
                yield from unpacked(package.read(name), depth - 1)
    for start in _COMPRESSED.finditer(data):
        with contextlib.suppress(zlib.error):
            content = zlib.decompressobj(wbits=47).decompress(memoryview(data)[start.start() :])
            yield from unpacked(content, depth - 1)


def holds(data, marker):
    return any(marker.lower().encode() in each.lower() for each in unpacked(data))


def files_with(root, marker):
    """The names of the files under a folder that hold the marker."""
    files = [file for file in root.rglob("*") if file.is_file()]
    return sorted(str(file.relative_to(root)) for file in files if holds(file.read_bytes(), marker))


def deleted_documents(index):
    """How many deleted documents the index's segments still hold, in a compression that `unpacked` lacks."""
    segments = json.loads((index / "meta.json").read_text())["segments"]
    return sum((segment["deletes"] or {}).get("num_deleted_docs", 0) for segment in segments)
