# %% [markdown]
# # From OSCCA to the default
#
# `SmoothedCCA`, the package's default, is still one CCA between words and their contexts. It
# differs from the thesis's OSCCA in what counts as context, in a quicker SVD, and in what happens
# after it. Like every spectral model in the package it must count, weight, factorise and finish. We
# follow the order of its source, `cca_embed/models/smoothed_cca.py`, and then measure what each
# change buys.

# %% tags=["parameters"]
corpus = None  # a path to your own text, or None for the embedded sample
n_components = 100  # the length of each vector
seed = 0

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from cca_embed import OSCCA, SmoothedCCA
from cca_embed.chapters import HEADINGS, glue, load_corpus, show, table
from cca_embed.datasets import recorded
from cca_embed.evaluation import evaluate

text = load_corpus(corpus, min_words=5 * n_components)
shared = {"n_components": n_components, "random_state": seed}

# %% [markdown]
# ## Count
#
# OSCCA keeps a separate block of $v$ columns for each of its $2h$ positions. That is affordable for
# $h = 2$, and two words on each side mostly tell you a word's grammar. To learn its topic we must
# look much further, where the exact position no longer matters. So we pool the positions into one
# $v \times v$ *bag*, in which a word at distance $d$ counts $1/d$:
#
# $$
# n(w, c) = \sum_{d=1}^{h} \frac{n_{-d}(w, c) + n_{d}(w, c)}{d}.
# $$ (eq-default-bag)
#
# Here $n_d(w, c)$ is the number of times that $c$ stands $d$ places after $w$, and $h = 20$.
#
# The bag has forgotten which side a word stood on, and with it much of the grammar. So we keep two
# of OSCCA's blocks beside it, $n_{-1}$ and $n_{+1}$. The counts are then $v \times 3v$.

# %%
from cca_embed.counts import Context, count

counts = count(text.tokens, Context.bag(20) + Context.positional(1), min_count=5)
v, n = len(counts.words), counts.weighted()
bag, left, right = n[:, :v], n[:, v : 2 * v], n[:, 2 * v :]
counts

# %% [markdown]
# ## Weight
#
# Each block takes OSCCA's form, square roots included {cite:p}`stratos2015`:
#
# $$
# \Omega(w, c) = \frac{\sqrt{n(w, c)}}{n(w)^{1/4} \, n(c)^{1/4}}.
# $$ (eq-default-omega)
#
# We take $n(w)$ and $n(c)$ to be multiples of the words' frequencies $f$, which they are but for
# line ends. The adjacent words get half the weight of the bag:
#
# $$
# \Omega = \left[ \Omega_{\text{bag}}, \; \tfrac12 \Omega_{-1}, \; \tfrac12 \Omega_{+1} \right].
# $$ (eq-default-blocks)
#
# In their two blocks $n(c)$ is raised to the power 0.6 and rescaled to its old total. This is the
# context smoothing of {cite:t}`levy2015`. It gives more say to frequent neighbours such as *the*,
# *to* and *was*, which are the ones that reveal grammar.
#
# Only $\sqrt{n(w, c)}$ is stored, since the rest of {eq}`eq-default-omega` scales whole rows and
# columns. A root and its column share four bytes. That leaves the root three digits at 100,000
# words and two at a million, which is finer than the noise in all but the largest counts.

# %%
from scipy.sparse import diags_array, hstack

f = counts.frequencies.astype(float)


def weight(block, smoothing):
    by_word, by_context = (block.sum() * x / x.sum() for x in (f, f**smoothing))
    return diags_array(by_word**-0.25) @ block.sqrt() @ diags_array(by_context**-0.25)


blocks = [weight(bag, 1), weight(left, 0.6) / 2, weight(right, 0.6) / 2]
omega = hstack(blocks)

# %% [markdown]
# ## Factorise
#
# The first singular vector of $\Omega$ has entries of one sign, because $\Omega$ has no negative
# entry. It says how common a word is and little else, so the default drops it. The singular values
# that follow should be the package's own.

# %%
from scipy.stats import spearmanr

from cca_embed.linalg import randomized_svd

U, sigma, _ = randomized_svd(omega, 6, random_state=seed)
model = SmoothedCCA(**shared).fit(counts)
glue("frequency_correlation", spearmanr(U[:, 0], f).statistic)
singular = pd.DataFrame({"By hand": sigma[1:], "SmoothedCCA": model.singular_values_[:5]})
table(singular.set_axis(range(2, 7)).T, f"Singular values 2 to 6 of Ω. Live, on {text.name}.")

# %% [markdown]
# The first vector's rank correlation with word frequency is {glue:text}`frequency_correlation`. The
# package's values are somewhat lower, because it stops early.
#
# The thesis's $q = 5$ multiplies by $\Omega$ or its transpose twelve times. The default does so
# twice, for one *pass* $\Omega \Omega\T Q$, and takes the vectors from the SVD of that product.
# Algorithm 2 spends its last product on a projection instead.
#
# ### A warm-up
#
# One pass from a random $Q$ would not do. Near the last dimension kept, the singular values are
# almost equal, and power iteration separates them slowly. Which directions survive is then up to
# the seed. So $Q$ must be good before the pass begins.
#
# Words are numbered by falling frequency. The top left corner of each block, the commonest words
# against the commonest contexts, therefore holds much of the text in few entries. With a sketch of
# $l$ columns, the default makes two passes over a corner of side $8l$, and one at $16l$. A large
# vocabulary gets further ones at $32l$ and $64l$. Where two passes share a corner, half of the
# smallest eigenvalue found is subtracted from $\Omega \Omega\T$. That shift leaves the eigenvectors
# alone, and widens the ratios between their eigenvalues.
#
# The seed is thus mostly forgotten where passes are cheap. The one whole pass then describes every
# word by what its contexts share with those of the common words. This is not the converged SVD, and
# need not be: five power iterations change the mean score by {glue:text}`gain_iterations`.

# %% [markdown]
# ## Finish
#
# ### How much each dimension counts
#
# CCA gives every dimension the same variance, the strongest and the weakest alike. PCA weights them
# by $\sigma_i$. In between is $U \Lambda^{\gamma}$, and {cite:t}`levy2015` found that a power
# below 1 works best. The default takes $\gamma = 0.3$, and scales each row to unit length. Call the
# result $u(w)$.

# %%
unrefined = {"context_weight": 0, "whitening": 0, "subwords": False}
u = SmoothedCCA(**shared, **unrefined).fit(counts).embeddings_.vectors

# %% [markdown]
# ### The contexts again
#
# Since $U \Lambda = \Omega V$, a word's vector is a weighted sum over its contexts, each of which
# brings its row of $V$. That row was estimated from one column of one block. But a context is a
# word too, and we now have a better description of it, $u(c)$, which draws on all three blocks. So
# we sum again. For each block $b$,
#
# $$
# \phi_b(w) \propto \sum_c \Omega_b(w, c) \, f(c)^{0.1} \, \bigl( u(c) - \bar u \bigr),
# $$ (eq-default-contexts)
#
# at unit length, on the first 192 dimensions. The mean $\bar u$ has weights $\sqrt{f}$. Taking it
# out leaves what is particular to $w$, and $f(c)^{0.1}$ favours the surer vectors.
#
# These sums say what stands *around* a word. To turn them into what the word *is*, join the three
# into $\phi(w)$ and fit a ridge regression, as the *à la carte* embeddings used by
# {cite:t}`rodriguez2023` do:
#
# $$
# W = \arg\min_W \sum_w a(w) \, \lVert \phi(w) W - u(w) \rVert^2 + \rho \lVert W \rVert_F^2.
# $$ (eq-default-ridge)
#
# The weight $a(w) = \log(1 + f(w))$ trusts frequent words more, and is zero after the commonest
# 30,000. One $W$ serves all the words, so it keeps what many of them confirm and little of any
# one's noise. The ridge $\rho$ is a hundredth of the features' mean weighted sum of squares. The
# new $u(w)$ is $u(w) + 3 \phi(w) W$, at unit length.

# %%
a = (np.log1p(f) * (np.arange(v) < 30_000))[:, None]


def unit(X):
    return X / np.linalg.norm(X, axis=1, keepdims=True).clip(1e-12)


centred = (u - np.average(u, axis=0, weights=np.sqrt(f)))[:, :192] * f[:, None] ** 0.1
phi = np.hstack([unit(block @ centred) for block in blocks])
moments = phi.T @ (a * phi)
rho = 0.01 * moments.diagonal().mean()
W = np.linalg.solve(moments + rho * np.eye(len(moments)), phi.T @ (a * u))
u = unit(u + 3 * phi @ W)

# %% [markdown]
# ### Whitening
#
# A regression shrinks the directions that it predicts badly, so the strong directions now dominate
# every cosine. We undo part of that with the vectors' second moments:
#
# $$
# M = \sum_w a(w) \, u(w)\T u(w), \qquad u(w) \leftarrow u(w) \, M^{-0.35},
# $$ (eq-default-whitening)
#
# again at unit length. A power of $-\tfrac12$ would give every direction equal variance, as CCA
# does. With `subwords=False` the model ends here, so the package should agree with us.

# %%
values, directions = np.linalg.eigh(u.T @ (a * u))
u = unit(u @ (directions * values**-0.35) @ directions.T)

plain = SmoothedCCA(**shared, subwords=False).fit(counts).embeddings_
print(f"median cosine with the package's vectors: {np.median(np.sum(u * plain.vectors, 1)):.4f}")

# %% [markdown]
# ### Spelling
#
# A word seen five times has a noisy row. Its spelling is a second source of evidence: *nationalist*
# shares pieces with *national* and *socialist*. fastText learns a vector for each such piece
# {cite:p}`bojanowski2017`. We need no training, because an average will do.
#
# Let $G(w)$ be the pieces of 3 to 6 characters in `<w>`. For each piece, average over the *other*
# words that contain it, now with $a(x) = \log(1 + f(x))$ for all of them:
#
# $$
# \begin{aligned}
# m_g(w) &= \frac{\sum_{x \ne w,\; g \in G(x)} a(x) \, u(x)}
#   {2 + \sum_{x \ne w,\; g \in G(x)} a(x)}, \\
# s(w) &= \frac{1}{\sqrt{|G(w)|}} \sum_{g \in G(w)} h_g \, m_g(w).
# \end{aligned}
# $$ (eq-default-subwords)
#
# The 2 shrinks a piece that few words share. The weight $h_g$ is 2 for a piece that starts the
# word, where English and German mostly keep the stem, and otherwise 1.
#
# Spelling also lies: *climate* is not like *climax*. Two checks limit the harm. First, a regression
# like {eq}`eq-default-ridge` finds the matrix $B$ for which $p(w) = s(w) B$ best predicts $u(w)$.
# It keeps the directions that spelling can foretell, such as tense and number. This is honest only
# because $s(w)$ leaves $w$ itself out. Second, a word's own contexts have a veto:
#
# $$
# t(w) = \frac{\cos \bigl( p(w), u(w) \bigr)}{0.2}, \quad \text{clipped to } [0, 1].
# $$ (eq-default-trust)
#
# A word that has no contexts gets $t(w) = 1$. The final vector leans on spelling less as the
# frequency grows:
#
# $$
# u(w) + 1.06 \; t(w) \left( \frac{50}{50 + f(w)} \right)^{1/4}
#   \frac{p(w)}{\sqrt{\lVert p(w) \rVert}}.
# $$ (eq-default-mix)
#
# A long $p(w)$ is one on which the pieces agree. The root lets it count for more, but not in
# proportion.

# %%
default = model.embeddings_
before, after = plain.vectors, default.vectors
cosines = np.sum(before * after, axis=1) / np.maximum(np.linalg.norm(after, axis=1), 1e-9)
turn = pd.Series(np.degrees(np.arccos(cosines.clip(-1, 1))))

# %% tags=["hide-input"]
octave = 2 ** np.floor(np.log2(counts.frequencies))
spread = turn.groupby(octave).quantile([0.25, 0.5, 0.75]).unstack()
figure, axes = plt.subplots()
axes.fill_between(spread.index, spread[0.25], spread[0.75], alpha=0.25, linewidth=0)
axes.plot(spread.index, spread[0.5], marker="o")
axes.set(xscale="log", xlabel="word frequency", ylabel="turn, in degrees", ylim=(0, None))
show(figure, f"How far spelling turns a vector: median and quartiles. Live, on {text.name}.")

# %% [markdown]
# Rare words move most. A word that never occurred gets $p(w)$ alone, so even a misspelling finds
# its neighbours.

# %% tags=["near-ties"]
(word,) = text.pick("government")
typo = word[:5] + word[6:]
spelled = default.lenient()  # without this, a vector made from spelling comes with a warning
if spelled.get(typo) is not None:
    print(typo, "->", *(word for word, _ in spelled.most_similar(typo, 3)))

# %% [markdown]
# ## What each change adds
#
# Each ingredient has a parameter that switches it off. So we can start from OSCCA, and bring them
# in one at a time. Every row but the first has the default's SVD.

# %% tags=["near-ties"]
growing = SmoothedCCA(**shared, **unrefined, neighbor_weight=0, singular_power=0)
built = {
    "OSCCA": OSCCA(**shared).fit(text.tokens).embeddings_,
    "wide bag": growing.fit(counts).embeddings_,
    "singular values": growing.set_params(singular_power=0.3).fit(counts).embeddings_,
    "adjacent words": growing.set_params(neighbor_weight=0.5).fit(counts).embeddings_,
    "refined": plain,
    "spelling": default,
}
(query,) = text.pick("moon")
for name, embeddings in built.items():
    print(f"{name:>15}:", *(word for word, _ in embeddings.most_similar(query, 3)))

# %% tags=["tolerance-1"]
if text.benchmarks_apply():
    report = evaluate(built, ["simlex999", "wordsim353", "google-analogies"], n_resamples=0)
    live = pd.DataFrame(report.scores).pivot(index="model", columns="benchmark", values="score")
    live = live.loc[list(built)].rename(columns=HEADINGS)
    live = live.rename_axis(index=None, columns=None).astype(float)
    table(live, f"Scores after each change. Live, on {text.name}.", digits=1)

# %% [markdown]
# A small text covers few of the pairs, so those scores are rough. The recorded study takes smaller
# steps, at 200 dimensions, and averages over seeds. Each row adds one change to the row above it.
# The row that brings in the bag also moves to a quicker SVD, of two passes from a random start.
# *Spelling* adds a multiple of $s(w)$ with neither check, and with constants of its own.

# %% tags=["hide-input"]
runs = recorded("ablation")
steps = runs.sort_values("step").model.unique()
scores = runs.pivot_table("score", "model", "benchmark").loc[steps]
main = scores[list(HEADINGS)].rename(columns=HEADINGS).rename_axis(index=None, columns=None)
main["Mean"] = main.mean(axis=1)
table(main, f"Recorded, on the study corpus: means of {runs.seed.nunique()} seeds.", digits=1)

by_seed = runs[runs.benchmark.isin(HEADINGS)].pivot_table("score", "model", "seed").loc[steps]
gains = by_seed.diff().iloc[1:]
figure, axes = plt.subplots()
axes.barh(gains.index, gains.mean(axis=1))
axes.plot(gains.to_numpy(), gains.index, "k|", markersize=8)
axes.invert_yaxis()
axes.set(xlabel="change in the mean score")
show(figure, "What each change adds, with a tick for each seed. Recorded.")

# %% tags=["remove-cell"]
gain, change = main["Mean"].diff(), scores.diff()
glue("gain_roots", gain["square roots"], ".1f")
glue("gain_window", gain["a wide window"], ".1f")
glue("gain_spelling", gain["spelling"], ".1f")
glue("gain_iterations", gain["five power iterations"], "+.1f")
glue("gain_total", main["Mean"]["checked spelling"] - main["Mean"]["square roots"], ".1f")
for key, step, benchmark in [
    ("syntactic", "spelling", "google-analogies/syntactic"),
    ("semantic", "spelling", "google-analogies/semantic"),
    ("rare", "spelling", "rare-words"),
    ("syntactic_checked", "checked spelling", "google-analogies/syntactic"),
    ("semantic_checked", "checked spelling", "google-analogies/semantic"),
]:
    glue(key, change.loc[step, benchmark], "+.1f")
verbs = scores["simlex-verbs"]
glue("verbs_oscca", verbs["square roots"], ".1f")
glue("verbs_bag", verbs["singular values"], ".1f")
glue("verbs_default", verbs["checked spelling"], ".1f")

# %% [markdown]
# Three changes do most of the work: the square roots ({glue:text}`gain_roots` points), the wide
# window ({glue:text}`gain_window`) and spelling ({glue:text}`gain_spelling`).
#
# Spelling's gain is uneven. It moves Rare Words by {glue:text}`rare` and the syntactic analogies by
# {glue:text}`syntactic`, since *walk* is to *walked* as *talk* is to *talked* letter for letter. It
# moves the semantic analogies by {glue:text}`semantic`. The checks trade some of the first kind for
# the second: {glue:text}`syntactic_checked` and {glue:text}`semantic_checked`. If spelling means
# nothing in your data, as with product codes, pass `subwords=False`.
#
# The bag has a price too. On SimLex's verb pairs OSCCA scores {glue:text}`verbs_oscca`, and the bag
# alone {glue:text}`verbs_bag`. The later steps bring that back only to {glue:text}`verbs_default`.
# The pairs are few, so smaller differences on them are noise.
#
# ## What each refinement is worth
#
# A mean of those five benchmarks rewards inflection. The warm-up, the contexts again, whitening and
# the checks on spelling aim at something else. So each of these four refinements is left out of the
# finished model, and scored on *meaning*, which spelling cannot solve, and on *form*, which it can.
# {doc}`18_performance` describes these scores and the texts.
# *Held out* is meaning on the half of each benchmark that played no part in tuning. *Agreement* is
# the per cent of its ten nearest neighbours that a word keeps under another seed, over the 5,000
# commonest words.

# %% tags=["hide-input"]
removal = recorded("bench_removal").set_index(["corpus", "removed"])
names = {"meaning, all": "Meaning", "meaning, held-out": "Held out", "form, all": "Form"}
removal = removal.assign(Agreement=100 * removal.agreement).rename(columns=names)
for name in removal.index.unique("corpus"):
    shown = removal.loc[name, [*names.values(), "Agreement"]].rename_axis(index=None)
    caption = f"The default with each row's step left out, on {name}. Recorded, over two seeds."
    table(shown, caption, digits=1)
    glue(f"four_{name}", shown.Meaning["nothing"] - shown.Meaning["all four"], ".1f")

# %% [markdown]
# Together the four refinements add {glue:text}`four_wiki-4m` points of meaning in English, and
# {glue:text}`four_novels-de` in German. The warm-up brings most of the agreement between seeds. The
# contexts and the check on spelling help meaning in English, and form in German. Whitening is a
# trade in both languages: it gains meaning and gives up form, so set `whitening=0` if inflections
# are what you need.
#
# ## Summary
#
# - The default is CCA on square-rooted counts, with a wide bag for topic and the two adjacent
#   positions for grammar.
# - Its SVD warms up on the commonest words, makes one whole pass, and drops the first singular
#   vector.
# - After the SVD, a word moves towards what its contexts' vectors predict, and towards what its
#   spelling predicts unless the two disagree.
# - On the study corpus these changes add {glue:text}`gain_total` points to OSCCA's mean score.
#   That is optimistic. It includes the half of each benchmark on which the constants were chosen,
#   and much of spelling's share comes from analogies of inflection. {doc}`18_performance` reports
#   the other half.
#
# ## Exercise
#
# `neighbor_weight` sets the $\tfrac12$ in {eq}`eq-default-blocks`. Raise it to 5, without subwords.
# Do each word's nearest neighbours become more like OSCCA's, or less?

# %% tags=["solution", "tolerance-0.03"]
heavy = SmoothedCCA(**shared, neighbor_weight=5, subwords=False).fit(counts).embeddings_
for name, embeddings in [("weight 0.5", plain), ("weight 5", heavy)]:
    overlap = [
        len(dict(embeddings.most_similar(w)).keys() & dict(built["OSCCA"].most_similar(w))) / 10
        for w in counts.words[100:300]
    ]
    print(f"{name}: {np.mean(overlap):.2f} of the ten neighbours are also OSCCA's")
# With a large weight the bag hardly counts, which leaves something like OSCCA with a window of 1.
