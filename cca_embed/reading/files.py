"""Finding the files that a name stands for."""

import glob
import os
import re
import stat
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from cca_embed.reading.notes import SHOWN, Notes, listing
from cca_embed.runtime.errors import InputError
from cca_embed.runtime.files import StrPath

if TYPE_CHECKING:
    from fsspec import AbstractFileSystem

STDIN = "-"
SILENCE_SECONDS = 60
"""How long a web server may send nothing. There is no limit on the total time."""

_URL = re.compile(r"(?:\w+::)*[A-Za-z][\w+]+://")
_WILDCARD = re.compile(r"[*?\[]")
_HIDDEN = re.compile(  # ~$ starts Office's lock on an open document
    r"(?:^|/)(?:\.(?!\.?(?:/|$))|~\$|(?:__macosx|desktop\.ini|thumbs\.db)(?:/|$))", re.IGNORECASE
)
_RECORD_FILE = re.compile(r"\.(?:parquet|arrow|jsonl?|ndjson|csv|tsv)(?:\.\w{2,4})?$", re.I)
_DESCRIPTION = re.compile(
    r"(?:readme|licen[cs]e)(?:\.(?:md|txt|rst))?|(?:dataset_(?:infos?|dict)|state)\.json", re.I
)


@dataclass(frozen=True)
class Part:
    """A file, or a range of it. It pickles, and :func:`tokenize` accepts it as a source.

    Attributes
    ----------
    name : str
        A local path, an fsspec URL or ``"-"``.
    size : int or None
        Its length in bytes as stored, if known.
    start : int or None
        The offset of the first byte of a range of plain text. None for a whole file.
    optional : bool
        Whether a folder or a glob turned it up, so that it is skipped if it holds no text.
    file, folder : str
        Its documents' fields of those names, where they are not the last two steps of ``name``.
    row_groups : range or None
        A range of a Parquet file.
    encoding : str or None
        The encoding that the start of the file showed, which holds for each of its ranges.
    dealt : bool
        Whether other workers read the rest of the corpus.
    system : fsspec.AbstractFileSystem or None
        The connection or archive in which it was found, so that this is opened only once.
    """

    name: str
    size: int | None = None
    start: int | None = None
    optional: bool = False
    file: str = ""
    folder: str = ""
    row_groups: range | None = None
    encoding: str | None = None
    dealt: bool = False
    system: "AbstractFileSystem | None" = field(default=None, compare=False, repr=False)

    @property
    def label(self) -> str:
        """The name that messages use."""
        name = "standard input" if self.name == STDIN else self.name
        return f"{name} (from byte {self.start:,})" if self.start else name


def is_url(name: str) -> bool:
    """Tell whether ``name`` is for fsspec to open."""
    return bool(_URL.match(name))


def find_files(*names: StrPath, quiet: bool = False) -> list[Part]:
    """List the files that paths, folders, globs, fsspec URLs and ``"-"`` stand for.

    A folder gives every file below it that is not hidden. Those and a glob's matches are sorted
    by code point, so that the order is the same on every system. A note lists what was left out,
    unless ``quiet``.
    """
    parts, notes = list[Part](), Notes()
    for name in [os.fspath(name) for name in names]:
        try:
            parts += _remote(name, notes) if is_url(name) else _local(name, notes)
        except OSError as error:
            raise unreadable(error.filename or name, error) from error
        except Exception as error:  # each of fsspec's back ends has error classes of its own
            if isinstance(error, InputError) or not is_url(name):
                raise
            raise unreadable(name, error) from error
    if not quiet:
        notes.publish()
    return parts


def found_in(name: str, size: int | None, path: str, root: str) -> Part:
    """Make the part that lies at ``path`` below a folder or archive whose own name is ``root``."""
    return Part(name, size, optional=True, file=path, folder=path.rpartition("/")[0] or root)


def is_hidden(path: str) -> bool:
    """Tell whether a relative path leads to, or through, what file managers do not show."""
    return bool(_HIDDEN.search(path))


def describing_files(paths: Sequence[str]) -> set[str]:
    """Pick out the README, licence and bookkeeping that come with a data set of records."""
    found = {path for path in paths if _DESCRIPTION.fullmatch(path.rpartition("/")[2])}
    if any(path.endswith(".parquet") for path in paths):  # as pyarrow.dataset has it
        found |= {path for path in paths if "/_" in f"/{path}"}
    has_data = found and any(_RECORD_FILE.search(path) for path in paths if path not in found)
    return found if has_data else set()


def file_system(url: str) -> "tuple[AbstractFileSystem, str]":
    """Return fsspec's file system for a URL, and the path in it."""
    from fsspec import url_to_fs

    options = {}
    for protocol in re.findall(r"(?:^|::)(https?)://", url):
        from aiohttp import ClientTimeout

        timeout = ClientTimeout(sock_connect=SILENCE_SECONDS, sock_read=SILENCE_SECONDS)
        options[protocol] = {"client_kwargs": {"timeout": timeout, "trust_env": True}}
    try:
        return url_to_fs(url, **options)
    except (ImportError, ValueError) as error:
        raise InputError(f"Cannot open {url}: {error}. Or copy the file here first.") from error


def unreadable(name: str, error: Exception) -> InputError:
    """Build the error for a file that the system would not open or read."""
    missing = "there is no such file" if isinstance(error, FileNotFoundError) else None
    cause = missing or getattr(error, "strerror", None) or str(error) or type(error).__name__
    return InputError(f"Cannot read {name}: {cause}. Check the path and its permissions.")


def _local(name: str, notes: Notes) -> list[Part]:
    if name == STDIN:
        return [Part(STDIN)]
    # os.path answers False where pathlib raises, as for a whole document given as a name.
    path = name if os.path.exists(name) else os.path.expanduser(name)  # noqa: PTH110, PTH111
    if os.path.isdir(path):  # noqa: PTH112
        matches = [path]
    elif os.path.exists(path):  # noqa: PTH110
        return [Part(path, Path(path).stat().st_size if Path(path).is_file() else None)]
    elif "\0" in path or not (matches := glob.glob(path, recursive=True)):  # noqa: PTH207
        raise _missing(name)
    seen, skipped = set[str](), list[str]()
    sizes = dict(
        found for match in sorted(matches) for found in _walk(str(Path(match)), seen, skipped)
    )
    root = Path(path) if matches == [path] else Path(f"{_WILDCARD.split(path)[0]}*").parent
    depth, own = len(root.parts), Path(os.path.abspath(root)).name  # noqa: PTH100
    parts = [
        found_in(file, size, "/".join(file.split(os.sep)[depth:]), own)  # noqa: PTH206
        for file, size in sorted(sizes.items())
    ]
    return _found(name, parts, skipped, notes)


def _found(name: str, parts: list[Part], skipped: list[str], notes: Notes) -> list[Part]:
    if not parts:
        raise InputError(f"The corpus is empty: there are 0 files in {name}. Check the path.")
    papers = describing_files([part.file for part in parts])
    note_skipped(name, [*sorted(papers), *skipped], notes)
    return [part for part in parts if part.file not in papers]


def note_skipped(place: str, paths: list[str], notes: Notes) -> None:
    """Say which files of a folder or an archive were passed over because of their names."""
    if paths:
        shown = listing(paths, SHOWN)
        notes.note("hidden", f"Skipped hidden, special or describing files in {place}: {shown}.")


def _walk(path: str, seen: set[str], skipped: list[str]) -> Iterator[tuple[str, int]]:
    """Yield files with their sizes. pathlib would double the time for a folder of short texts."""
    try:
        status = os.stat(path)  # noqa: PTH116
    except OSError:
        if not Path(path).is_symlink():
            raise
        status = os.lstat(path)
    if stat.S_ISREG(status.st_mode):
        yield path, status.st_size
    elif not stat.S_ISDIR(status.st_mode):  # a broken link, or a pipe that might never end
        skipped.append(Path(path).name)
    elif (real := os.path.realpath(path)) not in seen:  # links may loop
        seen.add(real)
        prefix = str(Path(path, "_"))[:-1]
        for child in sorted(os.listdir(path)):  # noqa: PTH208
            if is_hidden(child):
                skipped.append(child)
            else:
                yield from _walk(prefix + child, seen, skipped)


def _remote(url: str, notes: Notes) -> list[Part]:
    system, path = file_system(url)
    if system.isfile(path):
        about = system.info(path)
        if about.get("mimetype") == "text/html" and about["url"].partition("?")[0].endswith("/"):
            raise InputError(
                f"{url} is a folder or a site's front page. Name its files with a pattern, such "
                f"as '{url.rstrip('/')}/*.txt', or collect its articles with cca-embed scrape."
            )
        return [Part(url, about["size"], system=system)]
    if _WILDCARD.search(path):
        root, found = _WILDCARD.split(path)[0].rpartition("/")[0], system.glob(path, detail=True)
        if not found:
            raise _missing(url)
        for folder in [name for name, info in found.items() if info["type"] == "directory"]:
            found |= system.find(folder, detail=True)
    elif system.isdir(path):
        root, found = path, system.find(path, detail=True)
    else:
        raise _missing(url)
    link = next(link for link in url.split("::") if "://" in link)
    before, _, after = url.partition(link)
    # fsspec leaves the host and the login out of the paths that it lists.
    origin = link.rstrip("/").removesuffix(path.rstrip("/"))
    keeps_origin = origin != link.rstrip("/") or path == "/"
    parts, skipped, own = [], [], root.rstrip("/").rpartition("/")[2]
    for name, info in sorted(found.items()):
        below = name[len(root) :].lstrip("/")
        if is_hidden(below):
            skipped.append(below)
        elif info["type"] != "directory":
            whole = origin + name if keeps_origin else system.unstrip_protocol(name)
            part = found_in(before + whole + after, info["size"], below, own)
            parts.append(replace(part, system=system))
    return _found(url, parts, skipped, notes)


def _missing(name: str) -> InputError:
    shown = name if len(name) <= 300 and name.isprintable() else f"{name[:60]!r}..."
    fix = "Check the path."
    if len(name.split()) > 3:
        fix = "Check the path. If this is the text itself, put it in a list."
    return InputError(f"Cannot read {shown}: there is no such file or folder. {fix}")
