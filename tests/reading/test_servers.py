import os
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyftpdlib.authorizers import DummyAuthorizer
from pyftpdlib.handlers import FTPHandler
from pyftpdlib.ioloop import IOLoop
from pyftpdlib.servers import FTPServer

from cca_embed.reading import files
from cca_embed.reading.files import file_system, find_files
from cca_embed.reading.formats import read_documents
from cca_embed.reading.ranges import list_parts
from cca_embed.runtime.errors import InputError

LARGE = b"a line of words\n" * 400_000  # more than one of fsspec's blocks


def texts(parts):
    return [b"".join(text) for text, _ in read_documents(parts)]


class Files(SimpleHTTPRequestHandler):
    """Python's own server, which ignores ranges. It hangs up in the middle of ``cut.txt``."""

    def copyfile(self, source, target):
        if self.path == "/silent.txt":
            self.rfile.read(1)  # This returns when the client hangs up.
        target.write(source.read(100_000 if self.path == "/cut.txt" else -1))

    def translate_path(self, path):
        return super().translate_path(urlsplit(path).path)  # A proxy is sent the whole address.

    def log_message(self, *_):
        pass


@pytest.fixture
def http(tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Files, directory=tmp_path)) as server:
        server.handle_error = lambda *_: None  # a client that has read enough hangs up
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def ftp(tmp_path):
    handler = type("Handler", (FTPHandler,), {"authorizer": DummyAuthorizer()})
    handler.authorizer.add_anonymous(str(tmp_path))
    server, stop = FTPServer(("127.0.0.1", 0), handler, IOLoop()), threading.Event()

    def serve():
        while not stop.is_set():
            server.ioloop.loop(0.01, blocking=False)
        server.close_all()

    (thread := threading.Thread(target=serve, daemon=True)).start()
    yield f"ftp://127.0.0.1:{server.address[1]}"
    stop.set()
    thread.join()


def test_http_without_ranges(http, tmp_path):
    (tmp_path / "a.txt").write_bytes(LARGE)
    pq.write_table(pa.table({"text": ["words"]}), tmp_path / "a.parquet")
    assert texts(find_files(f"{http}/a.txt")) == [LARGE]
    assert texts(list_parts(f"{http}/a.txt", part_bytes=10**6)) == [LARGE]
    [batch] = read_documents(find_files(f"{http}/a.parquet"))
    assert list(batch.texts) == ["words"]


def test_http_faults_are_one_line_errors(http, tmp_path):
    (tmp_path / "cut.txt").write_bytes(LARGE)
    for name in ("cut.txt", "absent.txt"):
        with pytest.raises(InputError, match=f"Cannot read {http}/{name}"):
            texts(find_files(f"{http}/{name}"))


def test_only_silence_ends_a_download(http, tmp_path, monkeypatch):
    assert file_system(http)[0].client_kwargs["timeout"].total is None
    (tmp_path / "silent.txt").write_bytes(b"words")
    monkeypatch.setattr(files, "SILENCE_SECONDS", 0.2)
    with pytest.raises(InputError, match=r"Cannot read .*silent\.txt"):
        texts(find_files(f"{http}/silent.txt"))


def test_the_proxy_of_the_environment_is_used(http, ftp, tmp_path, monkeypatch):
    (tmp_path / "a.txt").write_bytes(b"words")
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HTTP_PROXY", http)
    no_web_server = ftp.replace("ftp:", "http:")
    assert texts(find_files(f"{no_web_server}/a.txt")) == [b"words"]


def test_a_folder_over_http_is_not_read_as_its_index(http, tmp_path):
    (tmp_path / "d").mkdir()
    for name in "ab":
        (tmp_path / "d" / f"{name}.txt").write_text(name)
    for address in (f"{http}/d", f"{http}/d/"):
        with pytest.raises(InputError, match=rf"is a folder.*'{http}/d/\*\.txt'"):
            find_files(address)
    assert texts(find_files(f"{http}/d/*.txt")) == [b"a", b"b"]


def test_globs_and_folders_on_ftp(ftp, tmp_path):
    (tmp_path / "d").mkdir()
    for name, content in {"a.txt": b"one", "b.txt": LARGE, "d/c.md": b"three"}.items():
        (tmp_path / name).write_bytes(content)
    assert texts(find_files(f"{ftp}/*.txt")) == [b"one", LARGE]
    assert texts(find_files(f"{ftp}/")) == texts(find_files(ftp)) == [b"one", LARGE, b"three"]
    assert texts(list_parts(f"{ftp}/d")) == [b"three"]
    with pytest.raises(InputError, match="no such file"):
        find_files(f"{ftp}/*.csv")
