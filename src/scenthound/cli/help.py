"""The text of `--help`, which is also the manual's reference.

It is plain text: Typer's own loads Rich, which takes longer than all the rest of start-up.
"""

from dataclasses import dataclass
from typing import Any

from typer.core import TyperArgument, TyperCommand, TyperGroup, TyperOption

# The headings under which `--help` lists commands. A plugin may use one of its own.
SECTIONS = COLLECT, USE, STEER, UPDATE, STUDY, CLUSTER = (
    "Collect",
    "Use",
    "Watch and steer",
    "Keep up to date",
    "Study",
    "Several machines",
)
DEFAULT_RANK = 50

Rows = list[tuple[str, str]]


@dataclass(frozen=True, slots=True)
class Help:
    """The parts of one command's help."""

    usage: str  # what follows the command's name
    about: str
    sections: dict[str, Rows]
    examples: list[str]


def help_of(command: TyperCommand | TyperGroup) -> Help:
    arguments = [each for each in command.params if isinstance(each, TyperArgument)]
    options = [each for each in command.params if isinstance(each, TyperOption) and not each.hidden]
    usage = [
        *(str(each.metavar or each.name.upper()) for each in arguments),
        *(f"{each.opts[-1]} {each.metavar}" for each in options if each.required),
    ]
    sections: dict[str, Rows] = {}
    if isinstance(command, TyperGroup):
        usage.append("COMMAND")
        sections |= _commands_of(command)
    sections["Arguments"] = [(str(each.metavar).strip("[]."), each.help) for each in arguments if each.help]
    for option in options:
        sections.setdefault(option.rich_help_panel or "Options", []).append(_row_of(option))
    return Help(
        usage=" ".join([*usage, *["[OPTIONS]"] * bool(options)]),
        about=" ".join((command.help or "").split()),
        sections={heading: rows for heading, rows in sections.items() if rows},
        examples=[line.removeprefix("Example: ") for line in (command.epilog or "").splitlines() if line],
    )


def _commands_of(group: TyperGroup) -> dict[str, Rows]:
    sections: dict[str, Rows] = {heading: [] for heading in SECTIONS}
    for name, each in sorted(group.commands.items(), key=lambda item: _rank_of(item[1])):
        if not each.hidden:
            heading = getattr(each, "rich_help_panel", None) or "Commands"
            sections.setdefault(heading, []).append((name, _first_sentence(each.help)))
    return sections


def _rank_of(command: Any) -> int:
    return int(getattr(command.callback, "help_rank", DEFAULT_RANK))


def _first_sentence(text: str | None) -> str:
    return " ".join((text or "").split()).partition(". ")[0].removesuffix(".")


def _row_of(option: TyperOption) -> tuple[str, str]:
    names = ", ".join([*sorted(option.opts, key=len), *option.secondary_opts])
    if not option.is_flag:
        names += f" {option.metavar or option.name.upper()}{'...' * option.multiple}"
    text = option.help or ""
    if option.default and option.show_default:
        text = f"{text.removesuffix('.')} (default {option.default})."
    return names, text


def _write_usage(command: TyperCommand | TyperGroup, ctx: Any, formatter: Any) -> None:
    formatter.write_usage(ctx.command_path, help_of(command).usage)


def _write_help(command: TyperCommand | TyperGroup, ctx: Any, formatter: Any) -> None:
    help = help_of(command)
    _write_usage(command, ctx, formatter)
    formatter.write_paragraph()
    formatter.write_text(help.about)
    width = max(
        (len(name) for rows in help.sections.values() for name, _ in rows if len(name) <= 26), default=0
    )
    for heading, rows in help.sections.items():
        with formatter.section(heading):
            formatter.write_dl([(name.ljust(width), text) for name, text in rows], col_max=width)
    if help.examples:
        formatter.write(f"\nExample{'s' * (len(help.examples) > 1)}:\n")
        for line in help.examples:
            formatter.write(f"  {line}\n")  # unwrapped, so that it can be pasted


class Command(TyperCommand):
    format_usage = _write_usage
    format_help = _write_help


class Group(TyperGroup):
    format_usage = _write_usage
    format_help = _write_help
