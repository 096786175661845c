"""The fields ``file`` and ``folder``, and noticing a file that is named twice."""

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from cca_embed.reading.files import STDIN, Part, is_url
from cca_embed.reading.notes import Notes


def name_parts(parts: Sequence[Part], notes: Notes) -> list[Part]:
    """Give the parts the shortest ``file`` and ``folder`` that tell them apart."""
    first: dict[object, Part] = {}
    for part in parts:
        key = _identity(part.name), part.start, part.row_groups
        if key in first:
            alias = "" if first[key].name == part.name else f" (also as {first[key].name})"
            notes.warn("twice", f"{part.label} is named twice{alias}, so its text counts twice.")
        first.setdefault(key, part)
    paths = [_path(part.name) for part in parts]
    files = _distinct([part.file for part in parts], paths)
    folders = _distinct([part.folder for part in parts], [p.rpartition("/")[0] for p in paths])
    named = zip(parts, files, folders, strict=True)
    return [replace(part, file=file, folder=folder) for part, file, folder in named]


def _distinct(names: list[str], paths: list[str]) -> list[str]:
    """Lengthen the names that several paths share, by as many steps of the paths as they need."""
    names = [name or path.rpartition("/")[2] for name, path in zip(names, paths, strict=True)]
    sharing, longer = defaultdict[str, set[str]](set), dict[tuple[str, str], str]()
    for name, path in zip(names, paths, strict=True):
        sharing[name].add(path)
    for name, group in sharing.items():
        steps, tails = name.count("/") + 1, dict.fromkeys(group, name)
        while len(set(tails.values())) < len(group):
            steps += 1
            tails = {path: "/".join(path.split("/")[-steps:]) for path in group}
        longer |= {(name, path): tail for path, tail in tails.items()}
    return [longer[pair] for pair in zip(names, paths, strict=True)]


def _path(name: str) -> str:
    """Return a file's whole path, without a URL's protocol, login and query."""
    if not is_url(name):
        return name if name == STDIN else os.path.abspath(name).replace(os.sep, "/")  # noqa: PTH100
    links = [link.rpartition("://")[2].partition("?")[0] for link in reversed(name.split("::"))]
    return "/".join(re.sub(r"^[^/]*@", "", link) for link in links)


def _identity(name: str) -> object:
    try:
        status = os.stat(name.removeprefix("file://"))  # noqa: PTH116
    except (OSError, ValueError):
        return name
    return (status.st_dev, status.st_ino) if status.st_ino else name
