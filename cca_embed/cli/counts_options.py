"""The options that ``count`` passes on to ``train``, through a counts file."""

from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING, cast

from cca_embed.models import model_class
from cca_embed.runtime.errors import InputError

if TYPE_CHECKING:
    from cca_embed.models.base import EmbeddingModel

_FOR_ANY_METHOD = ("window", "min_count", "max_vocab")


def recorded_parameters(model: "EmbeddingModel", given: Collection[str]) -> dict[str, object]:
    """The parameters to record: those ``given``, and any that are not the method's defaults."""
    from cca_embed.models.base import UNSAVED_PARAMS

    usual = type(model)().get_params()
    return {
        name: value
        for name, value in model.get_params().items()
        if (value != usual[name] or name in given) and name not in UNSAVED_PARAMS
    }


def inherit(
    inputs: list[str], method: str | None, given: Mapping[str, object]
) -> tuple[str | None, dict[str, object]]:
    """The method, and the parameters that a counts file among the inputs has for it."""
    from cca_embed.counts.counts import current_header, is_counts_file
    from cca_embed.models.base import UNSAVED_PARAMS, CountModel
    from cca_embed.runtime.archive import open_archive
    from cca_embed.text.preprocess import get_preprocessor

    path = next(filter(is_counts_file, inputs), None)
    if path is None:
        return method, {}
    if len(inputs) > 1:
        raise InputError(f"{path} must be the only input. Join counts with cca-embed merge.")
    with open_archive(path, "counts") as archive:
        header = current_header(archive)
        recorded, made_with = dict(header["parameters"]), header["preprocess"]
    # A model's default gives way to the counts. The same value, typed as a flag, does not.
    asked = {
        "preprocess": get_preprocessor(cast(str, given.get("preprocess", made_with))).spec,
        "unit": given.get("unit", header["unit"]),
    }
    for name, value in asked.items():
        if value != header[name]:
            raise InputError(
                f"{path} was made with {name} {header[name]}, not {value}. "
                f"Leave out `{name}`, or start again from the text."
            )
    counted_for = recorded.pop("method", None)
    if method in (None, counted_for):
        return counted_for, {n: value for n, value in recorded.items() if n not in UNSAVED_PARAMS}
    if not issubclass(model_class(str(method)), CountModel):
        raise InputError(f"{method} needs the text itself, not counts. Train it on the text.")
    return method, {name: recorded[name] for name in _FOR_ANY_METHOD if name in recorded}
