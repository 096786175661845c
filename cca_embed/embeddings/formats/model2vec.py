"""A folder that model2vec and sentence-transformers' ``StaticEmbedding`` load."""

import shutil
import tempfile
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from cca_embed import __version__
from cca_embed.embeddings.contents import Contents
from cca_embed.embeddings.formats.rows import as_float32
from cca_embed.embeddings.formats.tokenizer import build_tokenizer
from cca_embed.runtime.errors import InputError, import_extra
from cca_embed.runtime.files import StrPath, atomic_write, check_writable

FILES = ("config.json", "model.safetensors", "modules.json", "tokenizer.json")
MARK = "cca_embed_version"


def check_folder(path: StrPath) -> None:
    """Refuse a place that cannot be written."""
    folder = Path(path)
    if not folder.is_dir():
        if folder.exists():
            raise InputError(f"Cannot write {path}: it is a file, and model2vec needs a folder.")
        check_writable(folder)
        return
    for name in FILES:
        check_writable(folder / name)


def write(model: Contents, path: StrPath) -> None:
    """Save the vectors with a tokenizer that reads text as the model does."""
    library = import_extra("model2vec", "model2vec")
    tokenizer, rows = build_tokenizer(model)
    vectors = np.vstack([as_float32(model.vectors[rows]), np.zeros_like(model.vectors[0], "f4")])
    static = library.StaticModel(vectors, tokenizer, {MARK: __version__}, max_length=None)
    with tempfile.TemporaryDirectory() as draft, ExitStack() as writes:
        static.save_pretrained(draft)
        Path(path).mkdir(exist_ok=True)
        for name in FILES:  # not its README, which describes a distilled transformer
            target = writes.enter_context(atomic_write(Path(path, name)))
            with Path(draft, name).open("rb") as source:
                shutil.copyfileobj(source, target)
            target.flush()  # a full disk must show before any file is replaced
