"""From a corpus and some words to their kinds of use."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from cca_embed.analysis.binning import choose_bins
from cca_embed.analysis.concordances import Concordance, choose_terms, make_index
from cca_embed.analysis.corpus import read_corpus
from cca_embed.analysis.designs.design import make_design
from cca_embed.analysis.sources import Sources
from cca_embed.analysis.terms import join_named_phrases
from cca_embed.analysis.word_lists import WordList, read_words
from cca_embed.analysis.word_senses.inducing import induce_senses, too_rare
from cca_embed.analysis.word_senses.result import Senses
from cca_embed.embeddings import Embeddings
from cca_embed.runtime.checks import check_integer, resolve_seed
from cca_embed.runtime.errors import InputError
from cca_embed.runtime.threads import use_limits
from cca_embed.text import Corpus
from cca_embed.text.groups import Bins, Split

if TYPE_CHECKING:
    from cca_embed.models.base import EmbeddingModel

MOST_SENSES = 20
MOST_RANGES = 12  # of a scale that the user has not cut


def senses(
    corpus: Corpus | Concordance,
    words: WordList | None = None,
    *,
    by: str | None = None,
    bins: Bins = None,
    split: Split = None,
    together: str | None = None,
    adjust: str | Sequence[str] = (),
    senses: int | None = None,
    cite: str | Sequence[str] = (),
    model: "EmbeddingModel | None" = None,
    embeddings: Embeddings | None = None,
    text_field: str | None = None,
) -> Senses:
    """Group a word's occurrences into kinds of use, and follow their shares across groups.

    The clusters are found without looking at the groups, so the test of their shares is honest.
    They separate subjects and constructions as well as meanings, so their number is no count of
    senses. A seed gives the same result at any thread count.

    Parameters
    ----------
    corpus : path, DataFrame, iterable, Tokens or Concordance
        A concordance may carry another encoder's vectors. Those always give two kinds or more,
        unless no partition has kinds of 2% of the uses or more.
    words : list of str, str or path
        Words, phrases or patterns such as ``"immigr*"``. A concordance needs none.
    by, bins, split, together, adjust : optional
        The design, as for :func:`compare`. Shares are always as counted, and the covariates apply
        to the p-value and the date. A score or date of many values is cut into round ranges.
    senses : int, optional
        The number of kinds, up to 20. By default the best silhouette chooses from one to six.
    cite : str or sequence of str, optional
        Fields to add to each passage's source.
    model, embeddings, text_field : optional
        As for :func:`compare`.

    Raises
    ------
    InputError
        If every word is absent or has under ten uses. Otherwise such a word gets a reason.

    Examples
    --------
    >>> places = {1950: "river water mud fish", 2000: "loan money debt cash"}
    >>> corpus = [
    ...     {"year": year, "text": f"{' '.join(words.split()[: 2 + i % 3])} bank number{i}"}
    ...     for year, words in places.items()
    ...     for i in range(12)
    ... ]
    >>> senses(corpus, ["bank"], by="year", senses=2).frame["count"].sort_values().tolist()
    [0, 0, 12, 12]
    """
    if senses is not None:
        check_integer("senses", senses, 1, MOST_SENSES)
    uses = corpus if isinstance(corpus, Concordance) else None
    queries = None if words is None else read_words(words)
    if isinstance(corpus, Concordance):
        tokens, model = corpus.tokens, model or corpus.model
    elif queries is None:
        raise InputError("Say which words to look at, with `words`.")
    else:
        tokens, model = read_corpus(corpus, model, embeddings, text_field)
        tokens = join_named_phrases(tokens, queries)
    with use_limits(model.n_jobs, model.memory):
        bins = choose_bins(tokens, by, bins, split, MOST_RANGES)
        design = make_design(tokens, by, bins=bins, split=split, together=together, adjust=adjust)
        sources, (terms, reasons) = Sources(design, cite), choose_terms(queries, tokens, uses)
        terms = terms or []
        for term in terms:
            if reason := too_rare(term, sum(term.forms.values()), senses):
                reasons[term.name] = reason
        found, seed = {}, resolve_seed(model.random_state)
        if terms := [term for term in terms if term.name not in reasons]:
            index, _ = make_index(tokens, model, embeddings, uses)
        for term in terms:
            try:
                found[term.name] = induce_senses(design, index, term, seed, n_senses=senses)
            except InputError as error:  # too few of its uses have any context
                reasons[term.name] = str(error)
    if not found:
        raise InputError("\n".join(list(reasons.values())[:10]))
    return Senses(found, reasons, design, sources)
