import errno
from contextlib import closing
from datetime import date

import pytest

from cca_embed.runtime.errors import InputError
from cca_embed.scrape.articles import Article
from cca_embed.scrape.output_file import OutputFile

ARTICLES = [
    Article("https://news.test/a", date(2022, 3, 1), 'Café "€"}\nopen', "News Desk"),
    Article("https://news.test/b", None, "Мост", None),
]


def fill(path):
    with closing(OutputFile(path)) as store:
        for article in ARTICLES:
            if not store.has_url(article.url):
                store.add(article)
    return path.read_bytes()


def test_a_file_cut_at_any_byte_is_completed_to_the_same_bytes(output, monkeypatch):
    monkeypatch.setattr("os.fsync", lambda descriptor: None)
    whole = fill(output)
    for size in range(len(whole) - 1):
        output.write_bytes(whole[:size])
        assert fill(output) == whole, size
    output.write_bytes(whole + b"\0" * 9)
    assert fill(output) == whole


def test_texts_are_matched_whatever_their_case_and_spacing(output):
    fill(output)
    with closing(OutputFile(output)) as store:
        assert store.has_text('CAFE\u0301  "€"} open') and not store.has_text("Café open")


@pytest.mark.parametrize(
    "content",
    [b"My notes", b"My notes\n", b'{"url": "a setting"}', b"\x89PNG\r\n", b'{"url": "x\n{}\n'],
)
def test_someone_else_s_file_is_left_alone(output, content):
    output.write_bytes(content)
    with pytest.raises(InputError, match=r"Line 1 of .* left alone"):
        OutputFile(output)
    assert output.read_bytes() == content


@pytest.mark.parametrize("name", ["missing/articles.jsonl", "articles.jsonl.gz", "."])
def test_a_bad_path_is_refused(tmp_path, name):
    with pytest.raises(InputError, match="Cannot write"):
        OutputFile(tmp_path / name)


def test_two_crawls_cannot_share_a_file(output):
    pytest.importorskip("fcntl")
    with closing(OutputFile(output)), pytest.raises(InputError, match="Another crawl"):
        OutputFile(output)


def test_a_full_disk_leaves_whole_lines(output, monkeypatch):
    before = fill(output)
    with closing(OutputFile(output)) as store:
        write = store._file.write

        def nearly_full(data):
            if output.stat().st_size > len(before):
                raise OSError(errno.ENOSPC, "No space left on device")
            return write(data[:10])

        monkeypatch.setattr(store._file, "write", nearly_full)
        with pytest.raises(InputError, match="No space left"):
            store.add(ARTICLES[0])
    assert output.read_bytes() == before


def test_force_replaces_a_foreign_file_but_never_a_damaged_crawl(output):
    output.write_bytes(b"My notes\n")
    OutputFile(output, force=True).close()
    damaged = fill(output) + b"a stray line\n"
    assert b"notes" not in damaged
    output.write_bytes(damaged)
    with pytest.raises(InputError, match=r"Line 3 .* Mend that line"):
        OutputFile(output, force=True)
    assert output.read_bytes() == damaged
