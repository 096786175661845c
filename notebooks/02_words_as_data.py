# %% [markdown]
# # Words as data
#
# Before any algebra, text has to become numbers. This chapter decides what a word is, counts the
# words of a corpus, finds that most of them are rare however much we read, and shows why that calls
# for short, dense vectors.

# %% tags=["parameters"]
corpus = None  # a path to your own text, or None for the embedded sample
n_components = 200  # the length of the dense vectors in the last section
seed = 0

# %%
import textwrap

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.metrics.pairwise import cosine_similarity

from cca_embed import OSCCA, SmoothedCCA
from cca_embed.chapters import glue, load_corpus, show, table
from cca_embed.counts import Context, count
from cca_embed.datasets import recorded
from cca_embed.text import describe, find_phrases, join_phrases, tokenize

text = load_corpus(corpus)
glue("name", text.name)

# %% [markdown]
# ## Types and tokens
#
# A **token** is one occurrence of a word, and a **type** is a distinct word. The types make up the
# **vocabulary**. Throughout the book a corpus has $n$ tokens and $v$ types.
#
# What counts as the same word is a choice. The obvious one is to split on spaces.

# %%
sentence = ["Red roses are red, and red."]
tokenize(sentence, preprocess="none").words

# %% [markdown]
# The colour has become three types, each with a third of the evidence. The default preprocessing
# lower-cases and drops punctuation, and then stores the text as positions in the vocabulary.

# %%
toy = tokenize(sentence)
print("types: ", toy.words)
print("counts:", toy.frequencies)
print("text:  ", next(toy.blocks()))

# %% [markdown]
# Types are ordered by falling count, so a word's position plus one is its **rank**. The $-1$ ends
# a line. Here is what the same choice does to {glue:text}`name`.

# %% tags=["hide-input"]
split, words = describe(text.lines, preprocess="none"), describe(text.tokens)
sizes = pd.DataFrame(
    [[f"{n:,}" for n in (s.n_tokens, s.n_types, s.n_hapaxes)] for s in (split, words)],
    index=["split on spaces", "default"],
    columns=["tokens", "types", "types seen once"],
)
table(sizes, f"Live, on {text.name}: its size under two definitions of a word.")

# %% [markdown]
# We keep the default, and `cca-embed info` prints such sizes for any corpus. {doc}`09_scraping`
# tries stronger schemes.
#
# ## Lines that mislead
#
# A word's vector is built from its **window**: the words within some distance of it on the same
# line. Two habits of real text make lines a poor guide.
#
# The first is wrapping. Books and e-mail break their lines at a fixed width, in mid-sentence. We
# wrap the start of our text, and count the pairs of words that share a window of ten.

# %%
start = text.lines[:1000]
wrapped = ["\n\n".join(textwrap.fill(line, 70, break_long_words=False) for line in start)]
readings = {
    "original": tokenize(start, unit="line"),
    "wrapped, line by line": tokenize(wrapped, unit="line"),
    "wrapped, default": tokenize(wrapped),
}
window = Context.bag(10, "flat")
n_pairs = {name: count(tokens, window).tocsr().sum() for name, tokens in readings.items()}
for name, number in n_pairs.items():
    print(f"{name}: {number / n_pairs['original']:.0%} of the pairs")

# %% [markdown]
# Taken line by line, wrapped text loses much of its evidence. The default looks for lines that stop
# in mid-sentence just where the next word would not have fitted, and joins them.
#
# The second habit is boilerplate. We add a footer after every fifth line, and train the default
# model of {doc}`13_default_model` with and without the copies.

# %% tags=["near-ties"]
(word,) = text.pick("policy")
footer = f"All rights reserved. Read our privacy {word} and join our newsletter."
pages = [f"{line}\n{footer}" if at % 5 == 0 else line for at, line in enumerate(text.lines)]
for keep in (True, False):
    vectors = SmoothedCCA(n_components=50, keep_repeats=keep, random_state=seed).fit(pages)
    nearest = [other for other, _ in vectors.embeddings_.most_similar(word, topn=5)]
    print(f"keep_repeats={keep}:", *nearest)

# %% [markdown]
# Every copy repeats one piece of evidence, which draws the footer's words towards each other. So
# the default counts a line of eight tokens or more five times at most. Shorter lines, such as
# "Thank you", recur in honest text. The [manual](../book/manual/preprocessing.md) lists the other
# steps, and says how to overrule these two with `--unit` and `--keep-repeats`.
#
# ## Phrases
#
# A space does not always end a unit of meaning: *united states* is not about unity. To find such
# pairs, let $p(a)$ and $p(b)$ be the shares of the tokens that two words take, and $p(a, b)$ the
# share at which the one is followed by the other. Their normalised pointwise mutual information
# {cite:p}`bouma2009` is
#
# $$
# \log \frac{p(a, b)}{p(a)\, p(b)} \Big/ \log \frac{1}{p(a, b)}.
# $$ (eq-words-phrases)
#
# It is 0 for independent words, and 1 for words that only occur together. `--phrases` joins the
# pairs that reach 0.45, a threshold that was set by reading the lists that it gives on speeches,
# Wikipedia and German novels. Up to two small words may stand between the pair, as in *rule of
# law*, and a second round extends the phrases.

# %%
phrases = find_phrases(text.tokens)
joined, known = join_phrases(text.tokens, phrases), set(phrases)
print(len(phrases), "phrases, led by:")
print(*[word for word in joined.words if word.replace("_", " ") in known][:5])

# %% tags=["remove-cell"]
timed = recorded("phrases").iloc[0]
for column in ("phrases", "gensim_npmi_phrases", "shared_npmi"):
    glue(column, int(timed[column]))
glue("phrase_speedup", float(timed["speedup"]), ".0f")
glue("phrase_cost", float(timed["added_share"]), ".0%")

# %% [markdown]
# On four million tokens of Wikipedia the search finds {glue:text}`phrases` phrases. With the same
# score and threshold, gensim's `Phrases` finds {glue:text}`gensim_npmi_phrases`, and
# {glue:text}`shared_npmi` are in both lists. On two cores ours is {glue:text}`phrase_speedup` times
# as fast, and adds {glue:text}`phrase_cost` to training. `python -m benchmarks.phrases CORPUS`
# measures this.
#
# ## Zipf's law
#
# A few types supply much of any text.

# %%
table(words.most_frequent(8), f"Live, on {text.name}: the most frequent words.")

# %% [markdown]
# Zipf's law says that the word of rank $r$ takes a share of the tokens that falls as a power of
# $r$ {cite:p}`piantadosi2014`. With an exponent $s$, that share is
#
# $$
# p_s(r) = \frac{r^{-s}}{\sum_{j=1}^{v} j^{-s}}.
# $$ (eq-words-zipf)
#
# The classic form, which the thesis uses {cite:p}`ruan2022`, has $s = 1$: the second word is half
# as frequent as the first, and the tenth a tenth as frequent. On logarithmic axes the law is a line
# of slope $-s$, so it is tempting to fit one by least squares.

# %%
counts = words.frequencies
ranks = np.arange(1, len(counts) + 1)
slope, intercept = np.polyfit(np.log(ranks), np.log(counts), 1)
line = np.exp(intercept) * ranks**slope
print(f"exponent {-slope:.2f}")
print(f"tokens on the line, over tokens in the text: {line.sum() / counts.sum():.1f}")

# %% [markdown]
# The second figure should be 1. Least squares gives every type one vote, and nine tenths of the
# types lie within a factor of ten of the last rank, so the line follows them and is free to miss
# the words that make up the text.
#
# Maximum likelihood gives every *token* one vote. Let $f_r$ be the count at rank $r$. Setting the
# derivative of $\sum_r f_r \log p_s(r)$ to zero leaves one condition: the law must have the same
# mean log rank as the corpus,
#
# $$
# \sum_{r=1}^{v} p_s(r) \log r = \sum_{r=1}^{v} \frac{f_r}{n} \log r.
# $$ (eq-words-likelihood)

# %%
fit = words.zipf
law = ranks**-fit.exponent / np.sum(ranks**-fit.exponent)
print(f"exponent {fit.exponent:.2f}")
print("the condition holds:", np.isclose((law - counts / counts.sum()) @ np.log(ranks), 0))

# %% tags=["hide-input"]
figure, axes = plt.subplots()
words.plot_zipf(axes)
axes.plot(ranks, line, ":", color="C2", label="least squares")
axes.legend()
show(figure, f"Live, on {text.name}: each word's count against its rank, with three laws.")
glue("distance", fit.distance, ".0%")
glue("top_share", counts[:100].sum() / counts.sum(), ".0%")
glue("once_types", words.n_hapaxes / words.n_types, ".0%")
glue("once_tokens", words.n_hapaxes / words.n_tokens, ".1%")

# %% [markdown]
# The law is a rough guide: up to any rank, the fitted and observed shares of the text differ by at
# most {glue:text}`distance`. What matters here is the imbalance. The top hundred words are
# {glue:text}`top_share` of the tokens. Words seen once are {glue:text}`once_types` of the types,
# yet only {glue:text}`once_tokens` of the tokens.
#
# Raw counts would thus let a handful of words dominate any matrix built from them. That is why the
# CCA models in this book take square roots of counts and divide by frequencies.
#
# ## More text brings more rare words
#
# One might hope to read on until every word is common. Count the types in ever longer beginnings
# of the corpus.

# %%
lengths = np.geomspace(text.n_tokens / 100, text.n_tokens, 12).round().astype(int)
heads = [describe(text.tokens.head(length)) for length in lengths]
growth = np.polyfit(np.log(lengths), np.log([head.n_types for head in heads]), 1)[0]

# %% tags=["hide-input"]
figure, axes = plt.subplots()
axes.loglog(lengths, [head.n_types for head in heads], "o-", label="all types")
axes.loglog(lengths, [head.n_hapaxes for head in heads], "s-", label="seen once")
common = [np.sum(head.frequencies >= 5) for head in heads]
axes.loglog(lengths, common, "^-", label="seen five times or more")
axes.set(xlabel="Tokens read", ylabel="Types")
axes.legend()
show(figure, f"Live, on {text.name}: the vocabulary as the text grows.")
glue("growth", growth)
glue("doubling", 2**growth - 1, ".0%")

# %% [markdown]
# The vocabulary grows like $n$ to the power {glue:text}`growth`, a pattern known as Heaps' law:
# doubling the text adds about {glue:text}`doubling` more types. Old words gain evidence, and new
# rare ones take their place.
#
# ## Why embed?
#
# The plainest vector for a word is **one-hot**: $v$ entries, all zero but a one at the word's
# position. Any two such vectors are orthogonal, so whatever we learn about one word says nothing
# about another, and a rare word is on its own.
#
# Words of like meaning keep like company, so a better vector counts a word's neighbours. Keep the
# $v$ words seen five times or more, and count the words one and two places to each side. With a
# column for each place and word, that is a $v \times 4v$ matrix.

# %%
model = OSCCA(n_components=n_components, window=2, min_count=5, random_state=seed)
scan = model.scan(text.tokens)
neighbours = scan.restrict(5).tocsr()
print("shape:", neighbours.shape)
print(f"non-zero: {neighbours.nnz / np.prod(neighbours.shape):.2%}")

# %% [markdown]
# Nearly every entry is zero, many for want of text alone. We can measure the harm without knowing
# what any word means. Take a word and rename a random half of its tokens. The two halves are
# perfect synonyms, so good vectors should make each the other's nearest neighbour.
#
# We do this to a random fifth of the words seen ten times or more, up to a thousand.

# %%
rng = np.random.default_rng(seed)
eligible = np.array(words.words[: np.sum(counts >= 10)])
chosen = set(rng.choice(eligible, min(len(eligible) // 5, 1000), replace=False).tolist())
coins = iter(rng.random(text.n_tokens) < 0.5)
renamed = [
    [f"{word}*" if word in chosen and next(coins) else word for word in line]
    for line in text.tokens.lines()
]
scan = model.set_params(preprocess="none").scan(renamed)
dense = model.fit(scan).embeddings_
kept = set(dense.words)
twins = sorted(word for word in chosen if word in kept and f"{word}*" in kept)

# %% [markdown]
# Three kinds of vector compete: the rows of counts, their square roots, and
# {glue:text}`n_components` numbers a word from {doc}`OSCCA <05_lexical_framework>`, which
# rescales those square roots and compresses them with a singular value decomposition. For each kind
# we rank all other words by their cosine to one twin, and note where the other twin comes.

# %%
rows = scan.restrict(5).tocsr()
first = np.array([dense.index(word) for word in twins])
second = np.array([dense.index(f"{word}*") for word in twins])
places = {}
for name, vectors in {"counts": rows, "square roots": rows.sqrt(), "OSCCA": dense.vectors}.items():
    cosines = cosine_similarity(vectors[first], vectors)
    to_twin = cosines[np.arange(len(first)), second]
    places[name] = np.sum(cosines >= to_twin[:, None], axis=1) - 1

# %% tags=["hide-input", "tolerance-1.5"]
frequency = np.array([text.frequencies[word] for word in twins])
bands = pd.cut(frequency, [0, 19, 99, np.inf], labels=["10 to 19", "20 to 99", "100 or more"])
found = 100 * (pd.DataFrame(places) <= 10).groupby(bands, observed=True).mean()
table(
    found.rename_axis("word's count"),
    f"Live, on {text.name}: the percentage of twins among the ten nearest neighbours.",
    digits=1,
)
for key, name in {"counts": "counts", "roots": "square roots", "dense": "OSCCA"}.items():
    glue(f"found_{key}", 100 * np.mean(places[name] <= 10), ".1f")
glue("n_columns", rows.shape[1])
glue("n_components", n_components)

# %% [markdown]
# Read down a column: even a perfect synonym is hard to find from a few tokens, and Zipf's law
# makes most words rarer than any in this table. Read across: of all the twins, raw counts
# find {glue:text}`found_counts`%, their square roots {glue:text}`found_roots`% and OSCCA
# {glue:text}`found_dense`%. One-hot vectors would do no better than chance.
#
# Compression need not win this test, as it throws away detail that can tell rare words
# apart. But with the twins the rows of counts have {glue:text}`n_columns` entries, a number that
# grows with the vocabulary, and OSCCA's have {glue:text}`n_components`. Such a short, dense vector
# is a **word embedding**. It is small enough to store for millions of words, and to feed to a
# classifier that has few labelled examples. {doc}`03_cca` derives the method that chooses which
# directions to keep.
#
# ## Summary
#
# - Preprocessing decides what a type is, and so how the evidence is pooled. Wrapped lines hide
#   evidence, and repeated lines multiply it.
# - Counts fall roughly as a power of rank. Fit that law by maximum likelihood, not by a line on
#   the log-log plot.
# - The vocabulary keeps growing with the text, so most types are always rare.
# - Counts of neighbours reveal similar words, once the frequent neighbours are damped. An
#   embedding compresses those counts to a fixed, small length.
#
# ## Exercise
#
# The share of tokens that are words seen once estimates the chance that the *next* token is a new
# word. Test this: shuffle the lines, count nine tenths of them, and measure the share of unseen
# words in the rest. Then repeat without shuffling. Why might the estimate be worse?

# %% tags=["solution"]
lines = list(text.tokens.lines())
cut = len(lines) * 9 // 10
for label, order in {
    "shuffled": rng.permutation(len(lines)),
    "in order": range(len(lines)),
}.items():
    seen = describe([lines[at] for at in order[:cut]], preprocess="none")
    known = set(seen.words)
    unseen = np.mean([word not in known for at in order[cut:] for word in lines[at]])
    print(f"{label}: estimate {seen.n_hapaxes / seen.n_tokens:.1%}, unseen {unseen:.1%}")
# The estimate assumes independent tokens. Real words come in bursts: a new
# document brings new names and repeats them. Shuffling lines hides part of that.
