"""scikit-learn's estimator protocol, for dataclasses.

Inheriting from ``BaseEstimator`` would import scikit-learn, which takes as long as reading and
counting four million words. ``clone``, ``Pipeline`` and the searches need only these methods.
"""

import importlib
import os
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field, fields, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from cca_embed.counts.counts import Counts
from cca_embed.embeddings import Embeddings
from cca_embed.embeddings.documents import Documents
from cca_embed.reading.fields import TextField, no_such_field, text_columns
from cca_embed.runtime.checks import check_choice
from cca_embed.runtime.errors import InputError
from cca_embed.text.tokenizing import Corpus
from cca_embed.text.tokens import Tokens

if TYPE_CHECKING:
    from sklearn.utils import Tags


@dataclass(eq=False, repr=False)
class TextTransformer:
    """An estimator whose parameters are its fields, and whose samples are documents."""

    if TYPE_CHECKING:  # a subclass provides these
        embeddings_: Embeddings = field(init=False)

        def fit(self, X: Any, y: object = None) -> Self: ...

    def transform(self, X: Corpus) -> np.ndarray:
        """The mean word vector of each document, as an array of shape (n, n_components).

        A missing document (``None`` or NaN) gives zeros. Of a table or of records, the text is the
        ``text_field``, and every row is kept whatever ``where`` says.
        """
        texts = _texts_of(X, self.get_params()["text_field"])
        return self._as_output(self.wv.embed_documents(texts), X)

    def fit_transform(self, X: Corpus, y: object = None) -> np.ndarray:
        """Fit to the documents, then transform them."""
        if isinstance(X, str | os.PathLike | Counts | Tokens):
            raise InputError("fit_transform takes a list of documents. For a corpus, call fit.")
        documents = list(X) if isinstance(X, Iterator) else X
        return self.fit(documents).transform(documents)

    def get_feature_names_out(self, input_features: object = None) -> np.ndarray:
        """Names for the columns of :meth:`transform`."""
        prefix = type(self).__name__.lower()
        return np.array([f"{prefix}{i}" for i in range(self.wv.dim)], dtype=object)

    @property
    def wv(self) -> Embeddings:
        """gensim's name for ``embeddings_``."""
        self._check_fitted()
        return self.embeddings_

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The parameters by name."""
        return {name: getattr(self, name) for name in sorted(f.name for f in fields(self))}

    def set_params(self, **parameters: object) -> Self:
        """Change parameters. They are checked at the next fit."""
        known = self.get_params()
        if unknown := sorted(parameters.keys() - known.keys()):
            raise InputError(
                f"{type(self).__name__} has no parameter {unknown[0]!r}. It has {', '.join(known)}."
            )
        vars(self).update(parameters)
        return self

    def set_output(self, *, transform: str | None = None) -> Self:
        """Have ``transform`` give a ``"pandas"`` or ``"polars"`` frame, or the ``"default"``."""
        if transform is not None:
            check_choice("transform", transform, ["default", "pandas", "polars"])
            self._sklearn_output_config = {"transform": transform}  # where scikit-learn looks
        return self

    def _as_output(self, rows: np.ndarray, documents: Any) -> Any:
        """The rows in the container that ``set_output``, or else ``sklearn.set_config``, chose."""
        kind = self._chosen_output()
        if kind is None and (sklearn := sys.modules.get("sklearn")):
            kind = sklearn.get_config()["transform_output"]
        if kind in (None, "default"):
            return rows
        library, names = importlib.import_module(str(kind)), self.get_feature_names_out()
        if kind == "polars":
            return library.DataFrame(rows, schema=names.tolist(), orient="row")
        index = (
            documents.index if isinstance(documents, library.Series | library.DataFrame) else None
        )
        return library.DataFrame(rows, index=index, columns=names, copy=False)

    def _chosen_output(self) -> str | None:
        return getattr(self, "_sklearn_output_config", {}).get("transform")

    def __repr__(self) -> str:
        values = ((f, getattr(self, f.name)) for f in fields(self))
        changed = (f"{f.name}={value!r}" for f, value in values if repr(value) != repr(f.default))
        return f"{type(self).__name__}({', '.join(changed)})"

    def __sklearn_clone__(self) -> Self:
        # A RandomState is copied, as by scikit-learn. A cluster's client cannot be.
        copies = {name: deepcopy(v) for name, v in self.get_params().items() if name != "scheduler"}
        return replace(self, **copies).set_output(transform=self._chosen_output())

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "embeddings_")

    def __sklearn_tags__(self) -> "Tags":
        from sklearn.utils import InputTags, Tags, TargetTags, TransformerTags

        return Tags(
            estimator_type=None,
            target_tags=TargetTags(required=False),
            transformer_tags=TransformerTags(preserves_dtype=[]),
            input_tags=InputTags(two_d_array=False, string=True),
        )

    def _check_fitted(self) -> None:
        if not self.__sklearn_is_fitted__():
            from sklearn.exceptions import NotFittedError

            raise NotFittedError(f"This {type(self).__name__} is not fitted yet. Call fit first.")


def _texts_of(source: Any, text_field: TextField) -> Documents:
    """The text of each row of a table, or of each record. Other documents pass as they are."""

    def places(names: Iterable[object], subject: str) -> list[int]:
        labels = [*map(str, names)]
        if not (found := text_columns(labels, text_field, subject)):
            raise no_such_field(subject, labels, text_field)
        return found

    def joined(values: Sequence[Any]) -> Any:
        texts = [value for value in values if isinstance(value, str)]
        return values[0] if len(values) == 1 else "\n\n".join(texts)

    def text_of(record: Mapping[Any, Any]) -> Any:
        values = [*record.values()]
        return joined([values[place] for place in places(record, "A record")])

    if hasattr(source, "columns"):
        table = source.to_pandas() if hasattr(source, "to_pandas") else source
        return map(joined, table.iloc[:, places(table.columns, "The table")].to_numpy(object))
    if isinstance(source, str) or not isinstance(source, Iterable):
        return source
    return (text_of(one) if isinstance(one, Mapping) else one for one in source)
