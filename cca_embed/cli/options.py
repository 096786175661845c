"""The options of every command that trains, and the model and corpus that they describe."""

import inspect
import json
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer.models import OptionInfo

from cca_embed.cli.console import tell
from cca_embed.cli.counts_options import inherit
from cca_embed.models import METHODS, model_class
from cca_embed.runtime.errors import InputError
from cca_embed.runtime.progress import report_compiling

if TYPE_CHECKING:
    from cca_embed.models.base import EmbeddingModel
    from cca_embed.reading.files import Part

DEFAULT_METHOD = "smoothed-cca"
COMPILING = "Compiling for this machine, which takes a few seconds. Later runs skip this."
Command = Callable[..., None]


def option(metavar: str, text: str, *names: str) -> OptionInfo:
    """An option with a value, named after its parameter unless ``names`` are given."""
    return typer.Option(*names, metavar=metavar, help=text, show_default=False)


Threads = Annotated[
    int | None,
    option("N", "Default: every core. Changes no result but cbow's and skipgram's.", "--threads"),
]
Memory = Annotated[str | None, option("SIZE", "A cap such as 2GB. Default: 70% of the machine's.")]
Encoding = Annotated[str | None, option("E", "The files' encoding, if it cannot be told.")]
TextField = Annotated[
    list[str] | None, option("NAME", "The field or column that holds the text. Repeatable.")
]
Metadata = Annotated[
    Path | None,
    option(
        "TABLE",
        "A sheet of fields, joined by file name or by a shared id column. One that lies beside "
        "the texts is found without this.",
    ),
]
NameFields = Annotated[
    str | None, option("PATTERN", "Fields in the files' names, such as '{party}_{year}'.")
]


def _shared(
    method: Annotated[
        str | None, option("NAME", f"{', '.join(METHODS)}. The first is the default.")
    ] = None,
    n_components: Annotated[
        int | None, option("K", "Dimensions. Default: the method's, mostly 200.", "--dim")
    ] = None,
    window: Annotated[
        int | None, option("H", "Context words on each side. Default: the method's.")
    ] = None,
    min_count: Annotated[int | None, option("N", "Drop words seen less often. Default: 5.")] = None,
    max_vocab: Annotated[int | None, option("N", "Keep only the most frequent words.")] = None,
    preprocess: Annotated[
        str | None,
        option(
            "NAME",
            "What counts as a word: default, none, terms (tweets, science), light or heavy. "
            "Add steps with commas, as in strip-markup,default.",
        ),
    ] = None,
    unit: Annotated[
        str | None,
        option(
            "UNIT",
            "Where a window stops: line, paragraph or document. The default, auto, is a line, "
            "but joins lines that were wrapped to a fixed width.",
        ),
    ] = None,
    where: Annotated[
        list[str] | None,
        option("CONDITION", "Keep only documents that meet it, such as 'year>=1990'. Repeatable."),
    ] = None,
    keep_repeats: Annotated[
        bool,
        typer.Option(
            "--keep-repeats", help="Count every copy of a repeated unit, not only the first five."
        ),
    ] = False,
    dedupe: Annotated[
        bool, typer.Option("--dedupe", help="Keep only the first of equal units.")
    ] = False,
    phrases: Annotated[
        bool, typer.Option("--phrases", help="Find phrases such as 'human rights' and join them.")
    ] = False,
    phrase_list: Annotated[
        Path | None, option("FILE", "Join these phrases, one to a line.")
    ] = None,
    no_subwords: Annotated[
        bool, typer.Option("--no-subwords", help="Ignore spelling: no smoothing, no unseen words.")
    ] = False,
    oversampling: Annotated[int | None, option("P", "Extra columns in the SVD's sketch.")] = None,
    power_iterations: Annotated[int | None, option("Q", "Power iterations of the SVD.")] = None,
    random_state: Annotated[int | None, option("N", "Default: 0.", "--seed")] = None,
    n_jobs: Threads = None,
    memory: Memory = None,
    scheduler: Annotated[
        str | None, option("ADDRESS", "A Dask scheduler to run on, or 'local' to start one.")
    ] = None,
    encoding: Encoding = None,
    text_field: TextField = None,
    metadata: Metadata = None,
    name_fields: NameFields = None,
    settings: Annotated[
        list[str] | None,
        option(
            "NAME=VALUE",
            "Another parameter of the method, such as square_root=false. Repeatable.",
            "--set",
        ),
    ] = None,
) -> None:
    """Only the signature matters: it is added to each command's own."""


FLAGGED = inspect.signature(_shared).parameters
"""The parameters of a model that have flags. ``--set`` reaches the others."""


@dataclass(frozen=True)
class Training:
    """What the user asked to be trained. ``given`` has the parameters that flags have set."""

    inputs: list[str]
    method: str | None
    settings: list[str]
    given: Mapping[str, object]

    @cached_property
    def model(self) -> "EmbeddingModel":
        """The unfitted estimator."""
        method, inherited = inherit(self.inputs, self.method, self.given)
        return build_model(method or DEFAULT_METHOD, self.settings, self.given, inherited)

    @cached_property
    def source(self) -> "str | list[Part]":
        """The inputs in the form that the library reads."""
        from cca_embed.reading.files import find_files

        return self.inputs[0] if len(self.inputs) == 1 else find_files(*self.inputs)

    @property
    def files(self) -> list[str]:
        """Every name that the command reads, for the guard against writing over one."""
        others = (self.given.get(name) for name in ("phrase_list", "metadata"))
        return [*self.inputs, *map(str, filter(None, others))]

    @contextmanager
    def limits(self) -> Iterator[None]:
        """Hold other work than the model's to ``--threads`` and ``--memory`` too."""
        from cca_embed.runtime.threads import use_limits

        with use_limits(self.model.n_jobs, self.model.memory):
            yield


def with_training(
    inputs: str = "Files, folders, globs, or - for standard input.", without: Collection[str] = ()
) -> Callable[[Command], Command]:
    """Give a command ``INPUT...`` and the options of ``train``, as a first argument ``Training``.

    ``inputs`` is the argument's help, and ``without`` names parameters to leave out.
    """
    argument = Annotated[list[str], typer.Argument(metavar="INPUT...", help=inputs)]
    first = inspect.Parameter("inputs", inspect.Parameter.KEYWORD_ONLY, annotation=argument)
    shared = [p for p in FLAGGED.values() if p.name not in without]

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(inputs: list[str], **values) -> None:  # type: ignore[no-untyped-def]
            typed = {p.name: values.pop(p.name) for p in shared}
            given = {n: v for n, v in typed.items() if v is not None and v is not False and v != []}
            if given.pop("no_subwords", False):
                given["subwords"] = False
            method, settings = given.pop("method", None), given.pop("settings", [])
            with report_compiling(lambda: tell(COMPILING)):
                command(Training(inputs, method, settings, given), **values)

        own = list(inspect.signature(command).parameters.values())[1:]
        parameters = [p.replace(kind=p.KEYWORD_ONLY) for p in (first, *own, *shared)]
        vars(run)["__signature__"] = inspect.Signature(parameters)
        run.__annotations__ = {p.name: p.annotation for p in parameters}
        return run

    return decorate


def build_model(
    method: str,
    settings: list[str],
    given: Mapping[str, object],
    inherited: Mapping[str, object] = {},
) -> "EmbeddingModel":
    """The method's estimator with the options that were given, refusing those it cannot use.

    ``inherited`` values take the place of the method's defaults, where it has such a parameter.
    """
    model = model_class(method)()
    known = model.get_params()
    model.set_params(**{name: value for name, value in inherited.items() if name in known})
    for name in sorted(given.keys() - known.keys()):
        raise InputError(f"`{name}` does not apply to --method {method}. Leave it out.")
    model.set_params(**given)
    for setting in settings:
        name, equals, text = setting.partition("=")
        name = name.replace("-", "_")
        if not equals or name not in known:
            raise InputError(
                f"--set {setting} does not apply to --method {method}. "
                f"Write NAME=VALUE, with NAME one of {', '.join(known)}."
            )
        value = text if isinstance(known[name], str) else _value(text)
        if isinstance(known[name], bool) and not isinstance(value, bool):
            raise InputError(f"--set {name} takes true or false, not {text}.")
        model.set_params(**{name: value})
    return model


def _value(text: str) -> object:
    try:
        return json.loads(
            {"none": "null", "true": "true", "false": "false"}.get(text.lower(), text)
        )
    except ValueError:
        return text
