"""``cca-embed export``"""

from pathlib import Path
from typing import Annotated

import typer

from cca_embed.cli.console import tell
from cca_embed.cli.guard import Force, guard_vectors
from cca_embed.cli.queries import Encoding, Model


def export(
    model: Model,
    output: Annotated[
        Path,
        typer.Option(
            "-o",
            "--output",
            metavar="OUT",
            help="The file to write: .npz (the whole model), .bin (word2vec binary), .vec or .txt "
            "(word2vec text), .glove (GloVe text) or .tsv (Embedding Projector).",
        ),
    ],
    format: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="Overrides the suffix: npz, word2vec-binary, word2vec-text, glove, projector, or "
            "model2vec (a folder, which sentence-transformers loads too).",
        ),
    ] = None,
    encoding: Encoding = None,
    force: Force = False,
) -> None:
    """Convert vectors to another format."""
    from cca_embed.embeddings import Embeddings

    format = guard_vectors(output, [model], force, format)
    embeddings = Embeddings.load(model, encoding=encoding)
    embeddings.save(output, format, force=force)
    tell(f"Wrote {len(embeddings):,} words in {embeddings.dim} dimensions to {output} ({format}).")
