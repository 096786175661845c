"""The files in zip and tar archives, which are never unpacked to disk."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from cca_embed.reading.files import Part, describing_files, found_in, is_hidden, note_skipped
from cca_embed.reading.notes import Notes
from cca_embed.reading.streams import Stream, open_member, reading_errors
from cca_embed.runtime.errors import InputError

if TYPE_CHECKING:
    from zipfile import ZipFile

MAX_DEPTH = 2
MAX_EXPANSION = 200
FREE_BYTES = 256_000_000

_SUFFIXES = re.compile(r"(?:\.(?:zip|tar|tgz|tbz2?|txz|gz|bz2|xz|zst))+$", re.IGNORECASE)
_ENTRY_BYTES = 512


@dataclass
class Expansion:
    """How far a file has been unpacked, together with the archives inside it."""

    name: str
    stored: float
    unpacked: int = 0
    depth: int = 0

    def add(self, size: int) -> None:
        """Count a member by the size that its header gives, before any of it is read."""
        self.unpacked += _ENTRY_BYTES + size
        if self.depth > MAX_DEPTH:
            excess = f"nests archives more than {MAX_DEPTH} deep"
        elif self.unpacked > max(FREE_BYTES, MAX_EXPANSION * self.stored):
            excess = f"unpacks to over {FREE_BYTES // 10**6} MB and {MAX_EXPANSION} times its size"
        else:
            return
        raise InputError(
            f"{self.name} {excess}, which is the limit. If you trust it, unpack it first."
        )


def zip_members(
    archive: "ZipFile", whole: Part, expansion: Expansion, notes: Notes
) -> Iterator[tuple[Part, Stream]]:
    """Yield the files in the order that they would have in a folder."""
    files = [member for member in archive.infolist() if not member.is_dir()]
    paths = [member.filename for member in files]
    skipped = describing_files(paths) | set(filter(is_hidden, paths))
    for member in files:
        expansion.add(member.file_size)
    for member in sorted(files, key=lambda member: member.filename):
        if member.filename not in skipped:
            part = _member(whole, member.filename)
            yield part, open_member(archive, member, part.label)
    note_skipped(whole.label, sorted(skipped), notes)


def tar_members(
    stream: Stream, whole: Part, expansion: Expansion, notes: Notes
) -> Iterator[tuple[Part, Stream]]:
    """Yield the files in the order in which they are stored, so that the archive is read once."""
    import tarfile

    skipped = []
    with reading_errors(stream.name, "tar"), tarfile.open(fileobj=stream, mode="r|") as archive:
        while member := archive.next():
            archive.members.clear()  # type: ignore[attr-defined]
            expansion.add(member.size)
            if member.isfile() and not is_hidden(member.name):
                part, content = _member(whole, member.name), archive.extractfile(member)
                assert content is not None
                yield part, Stream(content, part.label, "tar")
            elif not member.isdir():
                skipped.append(member.name)
        # tarfile takes a damaged header for the end, where a whole archive has only zeros left.
        padded = False
        while archive.fileobj and (block := archive.fileobj.read(2**16)):
            if block.strip(b"\0"):
                raise tarfile.ReadError("a header is invalid")
            padded = True
        if not padded:
            raise EOFError
    note_skipped(whole.label, skipped, notes)


def _member(whole: Part, path: str) -> Part:
    """``texts.zip`` stands for the folder ``texts``, whether or not its paths start with that."""
    path = path.replace("\\", "/").removeprefix("./")
    folder = _SUFFIXES.sub("", whole.file)
    stem = folder.rpartition("/")[2]
    below = path.removeprefix(f"{stem}/")
    place = f"{folder}/{below}" if whole.optional or "/" in folder else below
    return found_in(f"{whole.label}/{path}", None, place, stem)
