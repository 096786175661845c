import warnings

import pytest
from hypothesis import HealthCheck, settings

from cca_embed.reading import chunks, streams
from cca_embed.reading.document import Batch, columns_of
from cca_embed.reading.files import find_files
from cca_embed.reading.formats import read_documents
from cca_embed.text import tokenize

settings.register_profile(
    "text",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=30,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)


@pytest.fixture
def read(tmp_path):
    """Write a file and give its lines of words."""

    def read(content, name="corpus.txt", **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*(repeat an earlier|words per line)")  # toy texts
            return [" ".join(line) for line in tokenize(path, **options).lines()]

    return read


@pytest.fixture
def cut_every(monkeypatch):
    """Read in blocks of this many bytes, after a first one of ``head``."""

    def cut_every(size, head=16):
        monkeypatch.setattr(chunks, "CHUNK_BYTES", size)
        monkeypatch.setattr(streams, "HEAD_BYTES", head)

    return cut_every


def one_by_one(items):
    for item in items:
        if not isinstance(item, Batch):
            yield item
            continue
        columns = columns_of(item)
        for at, text in enumerate(item.texts):
            yield [text.encode()], {name: values[at] for name, values in columns.items()}


@pytest.fixture
def documents(tmp_path):
    """Write a file, if there is content for it, and give each document's lines and own fields."""

    def documents(name, content=None, *, places=False, **options):
        path = tmp_path / name
        if content is not None:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        found = []
        for text, fields in one_by_one(read_documents(find_files(path), **options)):
            lines = [" ".join(line.split()) for line in b"".join(text).decode().splitlines()]
            own = {k: v for k, v in fields.items() if places or k not in ("file", "folder")}
            found.append(([line for line in lines if line], own))
        return found

    return documents
