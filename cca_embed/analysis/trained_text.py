"""Reading a corpus as a trained model read it, and holding it to the documents that it saw."""

from collections.abc import Mapping
from typing import Any

from cca_embed.embeddings import Embeddings
from cca_embed.reading.provenance import DIGEST_BYTES, Provenance
from cca_embed.runtime.errors import InputError, log
from cca_embed.text import Tokens

_BY_CHANCE = 0.1  # of their documents, which two corpora may share, as in "Thank you."


def reading_options(embeddings: Embeddings, given: Mapping[str, Any]) -> dict[str, Any]:
    """The options with which the model's text was read, and the ``given`` ones beside them.

    A given condition adds to the model's own choice of documents, and never replaces it.
    """
    options = {name: value for name, value in given.items() if value is not None}
    parameters = _parameters(embeddings)
    if embeddings.preprocess is not None:
        options["preprocess"] = embeddings.preprocess
        options.setdefault("unit", embeddings.metadata.get("unit", "line"))
    if fields := _provenance(embeddings).text_fields:
        options.setdefault("text_field", fields)
    if parameters.get("where"):  # a file of format 2 holds the conditions themselves
        where = options.get("where", [])
        options["where"] = [*parameters["where"], *([where] if isinstance(where, str) else where)]
    if not (options.get("dedupe") or options.get("keep_repeats")):
        options |= {name: True for name in ("dedupe", "keep_repeats") if parameters.get(name)}
    return options


def only_trained_text(tokens: Tokens, embeddings: Embeddings, *, strict: bool = True) -> Tokens:
    """The documents that the model's conditions kept. Another text field is refused.

    Unless ``strict``, a corpus that is plainly not the model's own passes whole.
    """
    record = _provenance(embeddings)
    other = {*map(str.casefold, tokens.text_fields)} - {*map(str.casefold, record.text_fields)}
    if strict and record.text_fields and other:
        raise InputError(
            f"The model was trained on the field {record.text_fields[0]!r}, so its page cannot "
            f"quote {min(other)!r}. Leave out `text_field`, or train on that field."
        )
    if record.kept is None:
        return tokens
    digests = tokens.digests() if record.kept else None
    if digests is None:
        if strict and tokens.provenance.kept is None:
            raise InputError(
                "The model was trained on only some documents, and it is not known which of these "
                "they are. Choose those that may be quoted with `where`."
            )
        return tokens
    kept = record.admits(digests)
    if not kept.any() and strict:
        raise InputError(
            "The model was trained on the documents that met a condition, and none of them is in "
            "`corpus`. Give the text that it was trained on, unchanged."
        )
    by_chance = kept.sum() < _BY_CHANCE * min(len(kept), len(record.kept) // DIGEST_BYTES)
    if kept.all() or (by_chance and not strict):
        return tokens
    log.info("Using the %d of %d documents that the model was trained on.", kept.sum(), len(kept))
    return tokens.take(kept)


def _provenance(embeddings: Embeddings) -> Provenance:
    stored = embeddings.metadata.get("provenance")
    return Provenance.from_json(stored) if isinstance(stored, dict) else Provenance()


def _parameters(embeddings: Embeddings) -> dict[str, Any]:
    parameters = embeddings.metadata.get("parameters")
    return parameters if isinstance(parameters, dict) else {}
