"""From a corpus and a field to a table of differences."""

from collections.abc import Sequence
from dataclasses import replace

from cca_embed.analysis.comparison.choosing import FEWEST_RANKED, choose_words, count_words
from cca_embed.analysis.comparison.explanation import Explainer
from cca_embed.analysis.comparison.measuring import MOST_FLIPS, measure_words
from cca_embed.analysis.comparison.reasons import advice
from cca_embed.analysis.comparison.result import Comparison
from cca_embed.analysis.comparison.table import tabulate
from cca_embed.analysis.concordances import Concordance, choose_terms, make_index
from cca_embed.analysis.corpus import corpus_name, read_corpus
from cca_embed.analysis.designs.clusters import FEWEST_CLUSTERS
from cca_embed.analysis.designs.design import Design, make_design
from cca_embed.analysis.sources import Sources
from cca_embed.analysis.terms import join_named_phrases
from cca_embed.analysis.word_lists import WordList, read_words
from cca_embed.embeddings import Embeddings
from cca_embed.models.base import EmbeddingModel
from cca_embed.runtime.checks import check_integer, resolve_seed
from cca_embed.runtime.errors import InputError
from cca_embed.runtime.threads import use_limits
from cca_embed.text import Corpus
from cca_embed.text.groups import Bins, Label, Split


def compare(
    corpus: Corpus | Concordance,
    by: str,
    *,
    words: WordList | None = None,
    bins: Bins = None,
    split: Split = None,
    baseline: Label | None = None,
    together: str | None = None,
    adjust: str | Sequence[str] = (),
    cite: str | Sequence[str] = (),
    top: int | None = None,
    permutations: int = 999,
    explain: int | None = None,
    model: EmbeddingModel | None = None,
    embeddings: Embeddings | None = None,
    text_field: str | None = None,
) -> Comparison:
    """Measure and test how differently groups of documents use each word.

    One model is trained on all the groups, and each occurrence of a word is the direction of its
    context. Those vectors are regressed on the group and the covariates (Rodriguez, Spirling and
    Stewart 2023), and the signs of whole clusters are flipped to test the difference. Unless told
    otherwise, copies count once, documents that share a speaker or the like count as one, and
    groups that are spread differently over time are compared at equal dates. A seed gives the same
    result at any thread count.

    Parameters
    ----------
    corpus : path, DataFrame, iterable, Tokens or Concordance
        Documents with fields, as :func:`~cca_embed.text.tokenize` takes them. A
        :func:`concordance` brings its words, and any vectors that it was given.
    by : str
        The field that gives the groups, of which there may be 1,000. ``"file"`` and ``"folder"``
        serve for plain text. A number or date with more than 12 values is tested for a trend,
        unless ``bins``, ``split`` or ``baseline`` is given.
    words : list of str, str or path, optional
        Words, phrases, or patterns such as ``"immigr*"`` and ``"migrant|refugee"``. By default, all
        words that occur ten times on both sides.
    bins : float or str, optional
        Group a number or a date into ranges of this width, or by "year", "quarter", "month",
        "week" or "day".
    split : number, date or sequence of them, optional
        Start a new group at each of these.
    baseline : optional
        The group that the others are compared with. By default the first that can bear the tests.
    together : str, optional
        A field, such as the author, whose documents count as one. By default it is chosen.
        ``"none"`` takes every document as independent, copies too.
    adjust : str or sequence of str, optional
        Categories, numbers or dates to hold equal. ``"none"`` keeps the date from being added.
    cite : str or sequence of str, optional
        Fields to add to each passage's source, such as the speaker.
    top : int, optional
        Keep only the first rows. ``q`` still allows for every test.
    permutations : int, default 999
        The fewest sign flips, if there are as many. More are made where ``q`` needs them.
    explain : int, optional
        How many of the first rows get neighbours, context words and examples. By default 20, or up
        to 100 with ``words`` or ``top``.
    model : estimator, optional
        Reads the corpus and gives the vectors, the seed, the threads and the memory budget. By
        default ``SmoothedCCA()``. It is left unchanged.
    embeddings : Embeddings, optional
        Vectors to use in place of training. The text is split into words as theirs was.
    text_field : str, optional
        The column or field that holds the text.

    Raises
    ------
    InputError
        If a field or the baseline is unknown, there is only one group, the groups determine a
        covariate, or a ranking can test nothing. A named word that cannot be tested has a row with
        a ``reason`` and no figures.

    Examples
    --------
    >>> places = {"east": "river water mud fish", "west": "loan money debt cash"}
    >>> corpus = [
    ...     {"side": side, "text": f"{' '.join(words.split()[: 2 + i % 3])} bank number{i}"}
    ...     for side, words in places.items()
    ...     for i in range(12)
    ... ]
    >>> from cca_embed import SmoothedCCA
    >>> result = compare(corpus, "side", words=["bank"], model=SmoothedCCA(4))
    >>> result.frame[["word", "group", "baseline", "n_group", "reading"]]
       word group baseline  n_group  reading
    0  bank  west     east       12  differs
    """
    check_integer("permutations", permutations, 19, MOST_FLIPS)
    for name, number, least in ("explain", explain, 0), ("top", top, 1):
        if number is not None:
            check_integer(name, number, least)
    queries = None if words is None else read_words(words)
    uses = corpus if isinstance(corpus, Concordance) else None

    if isinstance(corpus, Concordance):
        tokens, model = corpus.tokens, model or corpus.model
    else:
        tokens, model = read_corpus(corpus, model, embeddings, text_field)
        tokens = join_named_phrases(tokens, queries or ())
    with use_limits(model.n_jobs, model.memory):
        design = make_design(
            tokens,
            by,
            bins=bins,
            split=split,
            baseline=baseline,
            together=together,
            adjust=adjust,
            trend=True,
        )
        sources, (terms, unknown) = Sources(design, cite), choose_terms(queries, tokens, uses)
        _refuse_hopeless(design)

        index, embeddings = make_index(tokens, model, embeddings, uses)
        counted = count_words(design, index)
        free = baseline is None and design.scores is None
        plan, main = choose_words(design, index, counted, terms, free)
        design = replace(design, baseline=main)
        seed = resolve_seed(model.random_state)
        found = measure_words(design, index, plan, permutations, seed)
        table = tabulate(design, plan, found, unknown, named=terms is not None)
        if table.empty:
            raise InputError(
                f"Nothing could be tested. No word occurs {FEWEST_RANKED} times, in "
                f"{FEWEST_CLUSTERS} {design.units} or more, in both {design.labels[main]!r} and "
                f"another group. {advice(design)}"
            )
        explainer = Explainer(design, index, sources, counted[0], counted[1].counts, seed)
        result = Comparison(
            table, table, design, terms, embeddings, corpus_name(corpus), explainer, top, {}
        )
        return result.explained(explain)


def _refuse_hopeless(design: Design) -> None:
    """Fail before training if no two groups can be compared."""
    if not design.comparable[design.baseline].any():
        reasons = dict.fromkeys(design.obstacle(group, design.baseline) for group in design.others)
        why = " ".join([*filter(None, reasons)][:3])
        raise InputError(f"Nothing could be tested. {why} {advice(design)}")
