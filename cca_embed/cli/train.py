"""``cca-embed train``"""

import time
from pathlib import Path
from typing import Annotated

import typer

from cca_embed.cli.console import tell
from cca_embed.cli.guard import protect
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
) -> None:
    """Train word vectors on text or on counts."""
    start = time.perf_counter()
    from cca_embed.embeddings import check_output
    from cca_embed.embeddings.formats import files_of

    protect(files_of(output, check_output(output)), training.files)
    model = training.model
    embeddings = model.fit(training.source, keep_text=False).embeddings_
    with training.limits():
        embeddings.save(output)
    read = f"{embeddings.metadata['n_tokens']:,} tokens"
    if entries := getattr(model, "n_entries_", None):
        read += f" and {entries:,} non-zero counts"
    phases = ", ".join(f"{phase} {seconds:.1f} s" for phase, seconds in model.timings_.items())
    tell(f"Wrote {len(embeddings):,} words in {embeddings.dim} dimensions to {output}.")
    tell(f"From {read}, in {time.perf_counter() - start:.1f} s ({phases}).")
