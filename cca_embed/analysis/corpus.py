"""Reading a corpus for an analysis of its occurrences, and getting the vectors for them."""

import os
from copy import copy
from pathlib import PurePath

from cca_embed.analysis.trained_text import only_trained_text, reading_options
from cca_embed.embeddings import Embeddings
from cca_embed.models.base import EmbeddingModel
from cca_embed.models.smoothed_cca import SmoothedCCA
from cca_embed.runtime.errors import InputError
from cca_embed.text import Corpus, Tokens, join_phrases
from cca_embed.text.repeats import limit_repeats


def read_corpus(
    corpus: Corpus,
    model: EmbeddingModel | None,
    embeddings: Embeddings | None = None,
    text_field: str | None = None,
) -> tuple[Tokens, EmbeddingModel]:
    """The corpus's tokens, and a copy of the model to pass to :func:`train`.

    Repeated lines are all kept, since a limit on them would favour the group that is read first.
    With ``embeddings``, the text is chosen and split into words as theirs was.
    """
    if model is not None and not isinstance(model, EmbeddingModel):
        raise InputError(
            f"`model` is of type {type(model).__name__}. Give an estimator such as SmoothedCCA(), "
            "or give trained vectors as `embeddings`."
        )
    model = SmoothedCCA() if model is None else copy(model)
    if text_field is not None:
        model.set_params(text_field=text_field)
    reader = copy(model).set_params(keep_repeats=not model.dedupe)
    if embeddings is None:
        return reader.tokenize(corpus), model
    if not isinstance(corpus, Tokens):
        given = {"text_field": model.text_field, "where": model.where, "dedupe": model.dedupe}
        given |= {"unit": None if model.unit == "auto" else model.unit}
        options = reading_options(embeddings, given)
        reader.set_params(**options | {"keep_repeats": not options.get("dedupe")})
    tokens = only_trained_text(reader.tokenize(corpus), embeddings, strict=False)
    return join_phrases(tokens, embeddings.phrases), model


def train(tokens: Tokens, model: EmbeddingModel) -> Embeddings:
    """The vectors of tokens that :func:`read_corpus` gave."""
    return copy(model).fit(tokens if model.keep_repeats else limit_repeats(tokens)).embeddings_


def corpus_name(corpus: object) -> str | None:
    """The last part of the one path that was given, without its suffixes."""
    if not isinstance(corpus, str | os.PathLike):
        return None
    name = PurePath(os.fspath(corpus).partition("?")[0]).name.partition(".")[0]
    return name if any(map(str.isalnum, name)) else None
