"""Write the manual's reference pages from the code: `python docs/generate.py`, or `make docs`."""

import ast
import inspect
import re
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum
from functools import cached_property
from importlib import import_module
from itertools import chain, pairwise
from pathlib import Path

import tomlkit
import typer

import scenthound
from scenthound.cli.help import help_of
from scenthound.cli.root import app
from scenthound.core.declaration import Setting
from scenthound.settings import Settings, declarations

DOCS = Path(__file__).parent


def pages():
    """The text of each generated page, by its file's name."""
    parts = {"cli": cli(), "settings": settings(), "api": api(), "limits": []}
    return {f"{name}.md": page(name, blocks) for name, blocks in parts.items()}


def page(name: str, blocks: Iterable[str]) -> str:
    opening = with_constants((DOCS / "sources" / f"{name}.md").read_text(encoding="utf-8")).strip()
    notice = f"<!-- Written by `make docs`, from the code and sources/{name}.md. -->"
    return "\n\n".join([notice, opening, *blocks]) + "\n"


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("|" + "|".join(cell.replace("|", r"\|") for cell in line) + "|" for line in lines)


def with_constants(text: str) -> str:
    """Fill in `{module.CONSTANT}`, which may end in `:bytes` or `:span`."""
    units = {
        "bytes": {" GiB": 2**30, " MiB": 2**20, " KiB": 2**10, " GB": 10**9, " bytes": 1},
        "span": {" years": 365 * 86_400, " days": 86_400, " h": 3600, " min": 60, " s": 1},
        None: {"": 1},
    }

    def fill(match: re.Match[str]) -> str:
        value = getattr(import_module(f"scenthound.{match[1]}"), match[2])
        fitting = ((unit, size) for unit, size in units[match[3]].items() if value % size == 0)
        unit, size = next((unit, size) for unit, size in fitting if (unit, value) != (" days", size))
        return f"{int(value // size):,}{unit}"

    return re.sub(r"\{([a-z_.]+)\.([A-Z_]+)(?::(\w+))?\}", fill, text)


def cli() -> Iterator[str]:
    root = typer.main.get_command(app)
    tasks = {task: rows for task, rows in help_of(root).sections.items() if task != "Options"}
    rows = ((task, ", ".join(f"[{name}](#{name})" for name, _ in rows)) for task, rows in tasks.items())
    yield table(("Task", "Commands"), rows)
    for rows in tasks.values():
        for name, _ in rows:
            yield from command(name, root.commands[name])


def command(name: str, definition) -> Iterator[str]:
    help = help_of(definition)
    yield from (f"## {name}", f"`scenthound {name} {help.usage}`", escaped(help.about))
    for heading, rows in help.sections.items():
        yield table((heading, ""), ((f"`{names}`", escaped(text)) for names, text in rows))
    if help.examples:
        yield "\n".join(["```sh", *help.examples, "```"])
    for inner, each in getattr(definition, "commands", {}).items():
        yield from command(f"{name} {inner}", each)


def escaped(text: str) -> str:
    return re.sub(r"([*~$<])", r"\\\1", text)


def settings() -> Iterator[str]:
    def row(each: Setting) -> tuple[str, ...]:
        default = "" if each.default in (None, "", (), {}) else f"`{tomlkit.item(each.default).as_string()}`"
        option = each.command and f"`{each.command} {each.flag}`".replace("`crawl ", "`")
        return f"`{each.name}`", option or "", each.accepts, default, escaped(each.help)

    for section in dict.fromkeys(each.section for each in declarations().values()):
        yield f"## {section}"
        rows = (row(each) for each in declarations().values() if each.section == section)
        yield table(("Setting", "Option", "Takes", "Default", "Meaning"), rows)


def api() -> Iterator[str]:
    """The public names, then whatever their public members return, and so on."""
    queue = [scenthound.Collection, *(getattr(scenthound, name) for name in scenthound.__all__)]
    done, records = {Settings, Setting}, []
    for item in queue:
        if item in done or not (inspect.isclass(item) or inspect.isfunction(item)):
            continue
        done.add(item)
        functions = [item] if inspect.isfunction(item) else public_members(item)
        fields = fields_of(item) if inspect.isclass(item) else []
        returned = [*(ast.unparse(tree_of(each).returns) for each in functions), *(f[1] for f in fields)]
        queue += classes_named(" ".join(returned), inspect.getmodule(item))
        if inspect.isfunction(item):
            yield from (f"## {item.__name__}", described(item))
        elif issubclass(item, Enum):
            records.append([f"### {item.__name__}", ", ".join(f"`{each.value}`" for each in item)])
        elif fields:
            records.append(list(record(item, fields, functions)))
        else:
            yield from filter(None, (f"## {item.__name__}", inspect.cleandoc(vars(item)["__doc__"] or "")))
            yield from (f"`{name}`: {text}" for name, text in attributes_of(item))
            yield from map(described, functions)
    yield "## Records"
    yield from chain(*sorted(records))


def record(item: type, fields: list[tuple[str, str, str]], functions: list) -> Iterator[str]:
    yield f"### {item.__name__}"
    if about := ast.get_docstring(tree_of(item)):
        yield about
    yield ", ".join(f"`{name}: {kind}`" + (comment and f" ({comment})") for name, kind, comment in fields)
    yield from map(described, functions)


def public_members(item: type) -> list:
    functions = (function_of(each) for name, each in vars(item).items() if not name.startswith("_"))
    return [each for each in functions if inspect.isfunction(each) and each.__doc__]


def function_of(member: object) -> object:
    if isinstance(member, cached_property):
        return member.func
    return member.fget if isinstance(member, property) else getattr(member, "__func__", member)


def tree_of(item):
    source = inspect.getsource(item)
    return ast.parse(f"if 1:\n{source}").body[0].body[0] if source[0] == " " else ast.parse(source).body[0]


def described(function) -> str:
    tree = tree_of(function)
    arguments = re.sub(r"^(self|cls)(, )?", "", ast.unparse(tree.args))
    is_property = any("property" in ast.unparse(each) for each in tree.decorator_list)
    call = f"{tree.name}{'' if is_property else f'({arguments})'} -> {ast.unparse(tree.returns)}"
    call = re.sub(r"(: |-> )'([^']*)'", r"\1\2", call).replace("=", " = ")
    keyword = "async " * isinstance(tree, ast.AsyncFunctionDef)
    return f"- `{keyword}{call}`  \n  {' '.join(function.__doc__.split())}"


def fields_of(item: type) -> list[tuple[str, str, str]]:
    """The name, the type and the comment of each public field."""
    lines = inspect.getsource(item).splitlines()
    return [
        (node.target.id, ast.unparse(node.annotation), lines[node.end_lineno - 1].partition("  # ")[2])
        for node in tree_of(item).body
        if isinstance(node, ast.AnnAssign) and not node.target.id.startswith("_")
    ]


def attributes_of(item: type) -> Iterator[tuple[str, str]]:
    body = tree_of(item).body
    for node, after in pairwise(body):
        if isinstance(node, ast.Assign) and isinstance(after, ast.Expr):
            yield ast.unparse(node), " ".join(after.value.value.split())


def classes_named(annotations: str, module) -> Iterator[type]:
    """Our own classes among these names, also those that the module imports only for type checkers."""
    imports = (
        node for node in ast.walk(ast.parse(inspect.getsource(module))) if isinstance(node, ast.ImportFrom)
    )
    homes = {alias.name: node.module for node in imports for alias in node.names}
    for name in re.findall(r"\b[A-Z]\w+", annotations):
        found = getattr(import_module(homes[name]) if name in homes else module, name, None)
        if inspect.isclass(found) and found.__module__.startswith("scenthound."):
            yield found


if __name__ == "__main__":
    for name, text in pages().items():
        (DOCS / name).write_text(text, encoding="utf-8", newline="\n")
