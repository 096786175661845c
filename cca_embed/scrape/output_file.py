"""The output file: it only ever grows by whole lines, and it is the crawl's only memory."""

import hashlib
import json
import os
import sys
import unicodedata
from contextlib import suppress
from pathlib import Path

from cca_embed.runtime.errors import InputError, log
from cca_embed.runtime.files import StrPath, check_writable
from cca_embed.scrape.articles import Article
from cca_embed.scrape.urls import identity, resolve

_LINE_START = b'{"url"'


class OutputFile:
    """An open, locked JSON Lines file, and the addresses and texts that it holds."""

    def __init__(self, path: StrPath, force: bool = False) -> None:
        if str(path) == "-" or Path(path).suffix.lower() in (".gz", ".bz2", ".xz", ".zip", ".csv"):
            raise InputError(
                f"Cannot write {path}: a crawl adds to a plain JSON Lines file. "
                "Name one like articles.jsonl."
            )
        check_writable(path)
        self._path = Path(path)
        self._is_new = not self._path.exists()
        self._urls: set[str] = set()
        self._texts: set[bytes] = set()
        self._separator = b""
        self.total = 0
        self._file = self._path.open("ab", buffering=0)
        try:
            self._lock()
            self._load(force)
        except BaseException:
            self._file.close()
            raise

    def close(self) -> None:
        """Release the file. A crawl that found nothing leaves no empty one behind."""
        self._file.close()
        if self._is_new and not self._path.stat().st_size:
            self._path.unlink()

    def has_url(self, url: str) -> bool:
        """Tell whether the file holds this address, in any spelling."""
        return identity(url) in self._urls

    def has_text(self, text: str) -> bool:
        """Tell whether the file holds this text, letter case and spacing aside."""
        return fingerprint(text) in self._texts

    def add(self, article: Article) -> None:
        """Append one line and see it to the disk."""
        record = article._asdict() | {"date": article.date and article.date.isoformat()}
        line = json.dumps(record, ensure_ascii=False).encode("utf-8", "replace")
        unwritten = self._separator + line + b"\n"
        size = self._file.seek(0, os.SEEK_END)
        try:
            while unwritten:
                unwritten = unwritten[self._file.write(unwritten) :]
            os.fsync(self._file.fileno())
        except OSError as error:
            raise InputError(
                f"Cannot write {self._path}: {error.strerror or error}. The articles so far are "
                "safe. Free some space and run the same command again."
            ) from error
        finally:
            if unwritten:
                self._file.truncate(size)
        self._separator = b""
        self._remember(article.url, article.text)

    def _lock(self) -> None:
        if sys.platform == "win32":
            return
        import fcntl

        try:
            fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError as error:
            raise InputError(
                f"Another crawl is writing {self._path}. Wait for it or choose another path."
            ) from error
        except OSError:  # some network file systems have no locks
            pass

    def _load(self, force: bool) -> None:
        with self._path.open("rb") as file:
            for number, line in enumerate(file, 1):
                whole = line.endswith(b"\n")
                if record := _parse(line):
                    self._remember(record["url"], record["text"])
                    self._separator = b"" if whole else b"\n"
                elif not whole and self._is_torn(line):
                    self._file.truncate(file.tell() - len(line))
                    log.info("Dropped the unfinished last line of %s.", self._path)
                elif line.strip() and force and not self.total:  # It never was a crawl's file.
                    self._file.truncate(0)
                    return
                elif line.strip():
                    fix = "Mend that line" if self.total else "Replace it with `force`"
                    raise InputError(
                        f"Line {number} of {self._path} is not a JSON object with a url and a "
                        f"text, so the file was left alone. {fix} or choose another path."
                    )

    def _is_torn(self, line: bytes) -> bool:
        """Tell whether an unterminated line is the start of one of ours, and not someone's data."""
        with suppress(ValueError):
            json.loads(line)
            return False
        start = line.rstrip(b"\0")[: len(_LINE_START)]  # a power cut can leave zeros
        if self.total:
            return start[:1] in (b"{", b"")
        return bool(start) and _LINE_START.startswith(start)

    def _remember(self, url: str, text: str) -> None:
        self.total += 1
        self._texts.add(fingerprint(text))
        if address := resolve(url):
            self._urls.add(identity(address))


def _parse(line: bytes) -> dict[str, str] | None:
    try:
        record = json.loads(line)
        return (
            record if isinstance(record["url"], str) and isinstance(record["text"], str) else None
        )
    except (ValueError, KeyError, TypeError):
        return None


def fingerprint(text: str) -> bytes:
    """Return a short key for a text, letter case and spacing aside."""
    plain = "".join(unicodedata.normalize("NFKC", text).casefold().split())
    return hashlib.blake2b(plain.encode("utf-8", "replace"), digest_size=16).digest()
