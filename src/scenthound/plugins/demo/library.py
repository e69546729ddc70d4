"""The standard library as a web site: a page of docstrings for each module, with imports as links.

The source is parsed and never imported.
"""

import ast
import sys
import sysconfig
import threading
import warnings
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from scenthound.errors import ScenthoundError

# Tables, tests and demonstrations, which have little prose.
_LEFT_OUT = {"encodings", "idlelib", "lib2to3", "pydoc_data", "test", "tests", "turtledemo"}


@dataclass(frozen=True, slots=True)
class Module:
    summary: str
    sections: list[tuple[str, str]]  # a name and its docstring
    imports: set[str]


def read_library() -> dict[str, Module]:
    root, modules = Path(sysconfig.get_path("stdlib")), {}
    for top in sorted(sys.stdlib_module_names - _LEFT_OUT):
        for file in [*root.glob(f"{top}.py"), *sorted(root.glob(f"{top}/**/*.py"))]:
            parts = file.relative_to(root).with_suffix("").parts
            if not _LEFT_OUT & set(parts) and parts[-1] != "__main__":
                modules[".".join(parts).removesuffix(".__init__")] = _read(file, package=parts[:-1])
    if "logging" not in modules:
        raise ScenthoundError(
            "The demo needs the standard library's source, which this Python lacks. Try another."
        )
    return modules


def _read(file: Path, package: tuple[str, ...]) -> Module:
    with warnings.catch_warnings(action="ignore"):
        tree = ast.parse(file.read_bytes())
    opening = ast.get_docstring(tree) or ""
    sections, imports = [("", opening)], {".".join(package)}
    for node in _statements(tree):
        match node:
            case ast.ClassDef() | ast.FunctionDef() | ast.AsyncFunctionDef() if (
                docstring := ast.get_docstring(node)
            ):
                sections.append((node.name, docstring))
            case ast.Import():
                imports.update(alias.name for alias in node.names)
            case ast.ImportFrom():
                above = package[: len(package) - node.level + 1] if node.level else ()
                source = ".".join(filter(None, (*above, node.module)))
                imports.update([source], (f"{source}.{alias.name}" for alias in node.names))
    return Module(opening.partition("\n")[0], sections, imports)


def _statements(node: ast.AST) -> Iterator[ast.AST]:
    """Yield the statements in source order. Expressions, which are most of a tree, are not entered."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.stmt | ast.ExceptHandler | ast.match_case):
            yield child
            yield from _statements(child)


def pages_of(modules: dict[str, Module]) -> dict[str, bytes]:
    """Return each path's HTML."""
    users = defaultdict(set)
    for name, module in modules.items():
        for imported in module.imports:
            users[imported].add(name)

    def links(heading: str, names: set[str]) -> str:
        items = (
            f'<li><a href="/{name}">{name}</a>: {escape(modules[name].summary)}'
            for name in sorted(names & modules.keys())
        )
        return f"<h2>{heading}</h2><ul>{''.join(items)}</ul>"

    packages = links("Modules and packages", {name for name in modules if "." not in name})
    home = f"<!doctype html><meta charset=utf-8><title>The standard library</title><main>{packages}</main>"
    return {"/": home.encode(errors="replace")} | {
        f"/{name}": (
            f"<!doctype html><meta charset=utf-8><title>{name}</title><main>"
            + "".join(f"<h2>{part}</h2><p>{escape(text)}" for part, text in module.sections)
            + f"</main><nav>{links('Imports', module.imports)}{links('Imported by', users[name])}</nav>"
        ).encode(errors="replace")
        for name, module in modules.items()
    }


@contextmanager
def serving(pages: dict[str, bytes], port: int = 0) -> Iterator[str]:
    """Serve the pages on loopback, by default at a free port, and yield the site's address."""

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_GET(self) -> None:
            body = pages.get(self.path, b"")
            self.send_response(200 if body else 404)
            self.send_header("Content-Type", "text/html")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, format: str, *args: object) -> None:
            """Log nothing, since the crawl reports its own progress."""

    try:
        server = ThreadingHTTPServer(("127.0.0.1", port), Handler)
    except OSError as error:
        raise ScenthoundError(f"Cannot listen on port {port}: {error.strerror}. Name another.") from None
    with server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
