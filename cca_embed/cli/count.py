"""``cca-embed count`` and ``cca-embed merge``"""

import re
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cca_embed.cli import options
from cca_embed.cli.console import tell
from cca_embed.cli.counts_options import recorded_parameters
from cca_embed.cli.guard import Force, guard_counts
from cca_embed.runtime.errors import PARAMETER, InputError
from cca_embed.runtime.memory import INTERPRETER, parse_size

if TYPE_CHECKING:
    from cca_embed.counts import Counts


Output = Annotated[
    Path, typer.Option("-o", "--output", metavar="COUNTS.npz", help="The counts file to write.")
]
_AFTER_COUNTING = (
    "n_components",
    "no_subwords",
    "oversampling",
    "power_iterations",
    "random_state",
)


@options.with_training(without=_AFTER_COUNTING)
def count(training: options.Training, output: Output, force: Force = False) -> None:
    """Count text once, to merge or to train on many times.

    Every word is kept. --min-count and --max-vocab are only recorded, for train to apply.
    """
    from cca_embed.cluster.connection import connect
    from cca_embed.models.base import CountModel

    model = training.model
    _check(output, model.memory)
    guard_counts(output, training.files, force)
    if not isinstance(model, CountModel):
        raise InputError(f"{model.method} needs the text itself, not counts. Train it on the text.")
    chosen = recorded_parameters(model, training.given)
    with training.limits(), ExitStack() as stack:
        if scheduler := model.get_params().get("scheduler"):
            # The connection stays open while the blocks stream from the workers to the file.
            model.set_params(scheduler=stack.enter_context(connect(scheduler)))
        counts = model.count(training.source)
        _save(replace(counts, defaults=counts.defaults | chosen), output)


def merge(
    inputs: Annotated[
        list[Path], typer.Argument(metavar="COUNTS.npz...", help="Files made by cca-embed count.")
    ],
    output: Output,
    threads: options.Threads = None,
    memory: options.Memory = None,
    force: Force = False,
) -> None:
    """Add up counts files."""
    from cca_embed import counts
    from cca_embed.runtime.threads import use_limits

    _check(output, memory)
    guard_counts(output, [], force)  # The output may be an input: all are read before it changes.
    with use_limits(threads, memory):
        try:
            total = counts.merge(inputs)
        except InputError as error:
            raise InputError(PARAMETER.sub(_as_setting, str(error))) from None
        _save(total, output)


def _as_setting(found: re.Match[str]) -> str:
    """Advice on how to count may name a parameter of the method that has no flag of its own."""
    name, value = found["name"], found["value"]
    if value is None or name in options.FLAGGED:
        return found[0]
    return f"--set {name}=" + value.strip("'")


def _check(output: Path, memory: str | int | None) -> None:
    if memory is not None and parse_size(memory) < INTERPRETER:
        raise InputError(
            f"--memory {memory} is too little: the program alone needs {INTERPRETER // 10**6}MB. "
            "Give a size with its unit, such as 2GB."
        )
    if output.suffix.lower() != ".npz":
        raise InputError(f"Counts are written as .npz, which {output} does not end in. Rename it.")


def _save(counts: "Counts", output: Path) -> None:
    counts.save(output)
    tell(f"Wrote counts of {len(counts.words):,} words in {counts.n_tokens:,} tokens to {output}.")
