import datetime
import gzip
import io
import logging
import pickle
import tracemalloc

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyarrow import feather

from cca_embed.reading.files import find_files
from cca_embed.reading.formats import read_documents
from cca_embed.reading.ranges import list_parts
from cca_embed.runtime.errors import InputError

pytestmark = pytest.mark.filterwarnings("error::cca_embed.runtime.errors.InputWarning")

TABLE = pa.table(
    {
        "Text": ["one\ntwo", None],
        "year": [1990, None],
        "score": [0.5, float("nan")],
        "day": [datetime.date(2021, 3, 1), None],
        "party": pa.array(["left", "right"]).dictionary_encode(),
        "meta": [{"site": "a.example"}, {"site": "b.example"}],
        "image": [{"bytes": b"\x89PNG"}, None],
        "embedding": [[0.1, 0.2], [0.3, 0.4]],
    }
)
FIRST = {"year": 1990, "score": 0.5, "day": "2021-03-01", "party": "left", "meta.site": "a.example"}
EXPECTED = [
    (["one", "two"], FIRST),
    ([], dict.fromkeys(FIRST) | {"party": "right", "meta.site": "b.example"}),
]


def saved(table, write=pq.write_table, **options):
    buffer = io.BytesIO()
    write(table, buffer, **options)
    return buffer.getvalue()


def write_stream(table, file):
    with pa.ipc.new_stream(file, table.schema) as writer:
        writer.write_table(table)


def test_rows_keep_their_fields(documents):
    assert documents("misnamed.txt", saved(TABLE)) == EXPECTED
    assert documents("a.parquet.gz", gzip.compress(saved(TABLE, compression="zstd"))) == EXPECTED
    assert documents("a.feather", saved(TABLE, feather.write_feather)) == EXPECTED
    assert documents("a.arrow", saved(TABLE, write_stream)) == EXPECTED


def test_choosing_a_column(read):
    assert read(saved(TABLE), text_field="meta.site", preprocess="none") == [
        "a.example",
        "b.example",
    ]
    assert read(saved(pa.table({"tokens": [["a", "b"], ["c"]]}))) == ["a b", "c"]
    with pytest.raises(InputError, match=r"no field 'body'.*'Text', 'year'"):
        read(saved(TABLE), text_field="body")


def test_a_cut_file_is_refused(read):
    with pytest.raises(InputError, match=r"Parquet file .*a\.parquet is damaged"):
        read(saved(TABLE)[:-20], "a.parquet")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("train-00000-of-00001.parquet", saved(TABLE)),
        ("data-00000-of-00001.arrow", saved(TABLE, write_stream)),
        ("train.jsonl.gz", gzip.compress(b'{"text": "one\\ntwo"}')),
    ],
    ids=range(3),
)
def test_a_hugging_face_folder_is_its_data(documents, tmp_path, caplog, name, content):
    (tmp_path / "set" / "data").mkdir(parents=True)
    (tmp_path / "set" / "data" / name).write_bytes(content)
    (tmp_path / "set" / "README.md").write_text("# A data set\nWords about it")
    (tmp_path / "set" / "dataset_dict.json").write_text('{"splits": ["train"]}')
    with caplog.at_level(logging.INFO):
        assert [line for lines, _ in documents("set") for line in lines] == ["one", "two"]
    assert "'README.md'" in caplog.text


def test_row_groups_are_dealt_to_workers(tmp_path):
    table = pa.table({"text": [f"row {n}" for n in range(100)], "n": range(100)})
    pq.write_table(table, tmp_path / "a.parquet", row_group_size=15)
    parts = pickle.loads(pickle.dumps(list_parts(tmp_path, part_bytes=500, unit="document")))
    assert len(parts) > 2
    batches = [batch for part in parts for batch in read_documents([part])]
    found = [row for b in batches for row in zip(b.texts, b.columns["n"], strict=True)]
    assert found == [(f"row {n}", n) for n in range(100)]
    assert all(b.fields == {"file": "a.parquet", "folder": tmp_path.name} for b in batches)


def test_one_large_row_group_is_never_held_whole(tmp_path):
    texts = [f"{n} {'word ' * 2000}" for n in range(6000)]
    options = {"use_dictionary": False, "write_batch_size": 64}
    pq.write_table(pa.table({"text": texts}), tmp_path / "a.parquet", **options)
    before, peak = pa.total_allocated_bytes(), 0
    tracemalloc.start()
    for _ in read_documents(find_files(tmp_path)):
        peak = max(peak, pa.total_allocated_bytes() - before + tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert 0 < peak < sum(map(len, texts)) / 2
