"""The reference of commands, generated from the same declarations as ``--help``."""

import inspect
import re
from collections import Counter
from typing import Any

import typer
from typer.core import TyperArgument

from cca_embed.cli.app import app

PLACE = "% The commands follow here."
SHARED_FROM = 4  # commands that take an option, from which it is explained only once


def reference() -> str:
    """A section of Markdown for each command, and one for the options that many of them share."""
    commands = typer.main.get_command(app).commands
    uses = Counter(_row(option) for command in commands.values() for option in _options(command))
    shared = [row for row, n in uses.items() if n >= SHARED_FROM]
    sections = [_section(name, command, shared) for name, command in commands.items()]
    return "\n\n".join([*sections, "## Shared options", _table(shared)])


def _section(name: str, command: Any, shared: list[tuple[str, str]]) -> str:
    prose, _, examples = inspect.cleandoc(command.help).partition("\b")
    arguments = [param for param in command.params if isinstance(param, TyperArgument)]
    usage = command.collect_usage_pieces(None)
    rows = [
        (f"`{shown}`", _plain(one.help or "")) for shown, one in zip(usage, arguments, strict=False)
    ]
    rows += [_row(option) for option in _options(command) if _row(option) not in shared]
    others = [_row(option)[0] for option in _options(command) if _row(option) in shared]
    parts = [
        f"## `{name}`",
        f"```text\ncca-embed {name} {' '.join(usage)}\n```",
        _plain(prose),
        examples and f"```text\n{inspect.cleandoc(examples.replace(chr(8), ''))}\n```",
        rows and _table(rows),
        others and f"It also takes these [shared options](#shared-options): {', '.join(others)}.",
    ]
    return "\n\n".join(filter(None, parts))


def _options(command: Any) -> list[Any]:
    return [p for p in command.params if not isinstance(p, TyperArgument) and not p.hidden]


def _row(option: Any) -> tuple[str, str]:
    value = "" if option.is_flag else f" {option.metavar or option.name.upper()}"
    names = (
        ", ".join(f"`{name}`" for name in option.opts + option.secondary_opts).removesuffix("`")
        + f"{value}`"
    )
    return names.replace("|", r"\|"), _plain(option.help or "") + " Required." * option.required


def _plain(text: str) -> str:
    """Help text as Markdown. Flags are code, and no other character has a meaning."""
    text = re.sub(r"[\\*_$<|\[\]{}]", r"\\\g<0>", " ".join(text.split()))
    return re.sub(r"(?<![\w`-])--[a-z][a-z-]*", r"`\g<0>`", text)


def _table(rows: list[tuple[str, str]]) -> str:
    lines = [("Option", "Meaning"), ("---", "---"), *rows]
    return "\n".join(f"| {name} | {meaning} |" for name, meaning in lines)
