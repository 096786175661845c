"""``cca-embed train``"""

import time
from pathlib import Path
from typing import Annotated

import typer

from cca_embed.cli.console import tell
from cca_embed.cli.guard import Force, guard_vectors
from cca_embed.cli.options import Training, with_training


@with_training("Files, folders, globs, - for standard input, or a counts file.")
def train(
    training: Training,
    output: Annotated[
        Path,
        typer.Option(
            "-o",
            "--output",
            metavar="OUT",
            help="The file to write: .npz (the whole model), .bin (word2vec binary), "
            ".vec or .txt (word2vec text).",
        ),
    ],
    force: Force = False,
) -> None:
    """Train word vectors on text or on counts."""
    start = time.perf_counter()
    guard_vectors(output, training.files, force)
    model = training.model
    embeddings = model.fit(training.source, keep_text=False).embeddings_
    with training.limits():
        embeddings.save(output, force=force)
    read = f"{embeddings.metadata['n_tokens']:,} tokens"
    if entries := getattr(model, "n_entries_", None):
        read += f" and {entries:,} non-zero counts"
    phases = ", ".join(f"{phase} {seconds:.1f} s" for phase, seconds in model.timings_.items())
    tell(f"Wrote {len(embeddings):,} words in {embeddings.dim} dimensions to {output}.")
    tell(f"From {read}, in {time.perf_counter() - start:.1f} s ({phases}).")
