"""Outside data that is many files in a repository, kept as one file of JSON Lines."""

import hashlib
import json
import lzma
import tempfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from cca_embed.datasets.downloads import MissingData, is_offline, local_copies
from cca_embed.runtime.errors import log
from cca_embed.runtime.files import atomic_write

Record = dict[str, object]

ARCHIVE = "https://github.com/{repository}/archive/{commit}.zip"
_TIMEOUT = (4, 120)  # seconds to connect, and between bytes: the archive is made on request


@dataclass(frozen=True)
class Collection:
    """Documents that ``records`` finds in a repository's archive. ``sha256`` is their digest."""

    file: str
    sha256: str
    credit: str
    repository: str
    commit: str
    records: Callable[[ZipFile], Iterable[Record]]


def records_digest(records: Iterable[Record]) -> str:
    """The SHA-256 of records, which ignores the order of their keys and the spacing of their text.

    An archive's own bytes may change whenever its host compresses it again.
    """
    digest = hashlib.sha256()
    for record in records:
        words = " ".join(str(record["text"]).split())
        digest.update(json.dumps(record | {"text": words}, sort_keys=True).encode() + b"\n")
    return digest.hexdigest()


def load_records(collection: Collection) -> list[Record]:
    """Return a collection's records, with their digest verified.

    Its file is looked for under the folder in ``CCA_EMBED_DATA`` and then in the user's cache.
    Failing that, the repository is downloaded and the file is made.

    Raises
    ------
    MissingData
        If there is no sound copy. The message says how to get one.
    """
    *_, cached = copies = local_copies(collection.file)
    for path in filter(Path.is_file, copies):
        if (records := _read(path)) and records_digest(records) == collection.sha256:
            return records
        log.info("Ignoring %s: its records are not those of %s.", path, collection.repository)

    records = _download(collection)
    cached.parent.mkdir(parents=True, exist_ok=True)
    with atomic_write(cached) as file, lzma.LZMAFile(file, "w", preset=1) as packed:
        packed.writelines(f"{json.dumps(record)}\n".encode() for record in records)
    return records


def _read(path: Path) -> list[Record]:
    try:
        with lzma.open(path) as file:
            return [*map(json.loads, file)]
    except (lzma.LZMAError, EOFError, ValueError):
        return []


def _download(collection: Collection) -> list[Record]:
    import pooch

    url = ARCHIVE.format(repository=collection.repository, commit=collection.commit)
    cause = "downloads are switched off"
    if not is_offline():
        log.info("Downloading %s (%s).", url, collection.credit)
        try:
            with tempfile.TemporaryFile() as file:
                pooch.HTTPDownloader(timeout=_TIMEOUT, chunk_size=2**20)(url, file, None)
                with ZipFile(file) as archive:
                    records = list(collection.records(archive))
            if records_digest(records) == collection.sha256:
                return records
            cause = f"the {len(records):,} records that were downloaded have the wrong digest"
        except (OSError, BadZipFile) as error:  # requests' errors are of the first kind
            cause = f"the download failed ({type(error).__name__})"
    raise MissingData(
        f"{collection.file} is missing and {cause}. It is made from {url}. Load it where that can "
        "be reached, or set CCA_EMBED_DATA to a folder that holds a copy."
    )
