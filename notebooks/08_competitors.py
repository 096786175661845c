# %% [markdown]
# # The competitors
#
# The thesis {cite:p}`ruan2022` compares [OSCCA and TSCCA](05_lexical_framework.ipynb) with
# word2vec. The poster {cite:p}`poster` adds GloVe, Hellinger PCA and Random Indexing, and we add
# PPMI-SVD. They look unrelated, yet each one weights a table of counts and then finds a low-rank
# form of it. This chapter writes down each table, and checks it against the trained model.

# %% tags=["parameters"]
corpus = None  # a path to your own text, or None for the embedded sample
n_components = 50
max_vocab = 1000  # small enough for dense matrices
window = 5
seed = 0

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from cca_embed import CBOW, HPCA, PPMISVD, GloVe, RandomIndexing
from cca_embed.chapters import HEADINGS, glue, load_corpus, show, table

text = load_corpus(corpus)
k = n_components
shared = {"window": window, "max_vocab": max_vocab, "random_state": seed, "n_jobs": 1}
counts = PPMISVD(k, **shared).scan(text.tokens)
N = counts.weighted().toarray()
totals = np.maximum(N.sum(axis=1), 1)
glue("name", text.name)
glue("v", len(N))

# %% [markdown]
# $N$ is $v \times v$, for the {glue:text}`v` commonest words of {glue:text}`name`. Its entry
# $n(w, c)$ counts how often the context $c$ falls within the window of the word $w$, on either
# side. Its row sums are $n(w)$, and it is symmetric.
#
# ## Random Indexing
#
# The cheapest method factorises nothing {cite:p}`sahlgren2005`. Each context gets a random *index
# vector*, with eight entries of $\pm 1$ and the rest zero. A word is the sum of its contexts' index
# vectors. With those as the rows of a $v \times k$ matrix $G$, the word vectors, of $k$ numbers
# each, are the rows of
#
# $$
# \Phi_w = N G .
# $$ (eq-competitors-random)
#
# Random vectors are nearly orthogonal, so $G G\T$ is close to a multiple of $I$. The cosines
# between words should therefore be close to those between the rows of $N$.

# %%
from sklearn.metrics.pairwise import cosine_similarity

pairs = np.triu_indices(len(N), 1)
for size in (k // 2, k, 4 * k):
    vectors = RandomIndexing(size, **shared).fit(counts).embeddings_.vectors
    gaps = (cosine_similarity(vectors) - cosine_similarity(N))[pairs]
    print(f"k = {size:3}: cosines are off by {np.sqrt(np.mean(gaps**2)):.3f}")
glue("raw_cosine", np.median(cosine_similarity(N)[pairs]))

# %% [markdown]
# The error shrinks about as $1 / \sqrt{k}$. The weakness is in what is being kept: the median
# cosine between two rows of $N$ is {glue:text}`raw_cosine`, because all words share the commonest
# contexts.
#
# ## Hellinger PCA
#
# {cite:t}`lebret2014` turn each row into a distribution and take its square root:
#
# $$
# \Omega_{wc} = \sqrt{n(w, c) / n(w)} .
# $$ (eq-competitors-hellinger)
#
# Every row then has length 1, however frequent the word, and the distance between two rows is
# $\sqrt{2}$ times their Hellinger distance. The vectors are the top $k$ left singular vectors of
# $\Omega$ after centring. To check that, we take the cosines of the angles between two subspaces,
# which are all 1 if they coincide.


# %%
def agreement(matrix, model):
    exact = np.linalg.svd(matrix).U[:, :k]
    found = np.linalg.qr(model.fit(counts).embeddings_.vectors).Q
    print(f"mean cosine with the dense SVD: {np.linalg.svdvals(exact.T @ found).mean():.3f}")


roots = np.sqrt(N / totals[:, None])
agreement(roots - roots.mean(axis=0), HPCA(k, **shared))

# %% [markdown]
# Any shortfall is the error of the randomized SVD.
#
# ## PPMI-SVD
#
# Pointwise mutual information asks how much more often a pair occurs than chance would have it:
#
# $$
# \mathrm{PMI}(w, c) = \log \frac{n(w, c) / n(w)}{P(c)} .
# $$ (eq-competitors-pmi)
#
# Here $P(c)$ is the share of all contexts that are $c$. PMI is $-\infty$ for a pair that never
# occurs, so negative values are set to zero. This *positive* PMI (PPMI) is also sparse.
# {cite:t}`levy2015` take $P(c) \propto n(c)^{0.75}$, so that rare contexts look less surprising,
# and from its SVD $U \Lambda V\T$ they use $U \Lambda^{1/2}$ as the vectors.

# %%
chance = totals**0.75 / np.sum(totals**0.75)
with np.errstate(divide="ignore"):
    pmi = np.log(N / totals[:, None] / chance)
agreement(np.maximum(pmi, 0), PPMISVD(k, **shared))

# %% [markdown]
# ## GloVe
#
# An SVD gives every entry the same weight, zeros included. GloVe {cite:p}`pennington2014` fits only
# the non-zero counts $x_{wc}$, in which a neighbour at distance $d$ counts $1/d$. It trusts the
# large ones more:
#
# $$
# \begin{aligned}
# &\min \; \sum_{x_{wc} > 0} f(x_{wc}) \, e_{wc}^2 , \\
# &e_{wc} = u_w\T v_c + b_w + b'_c - \log x_{wc} ,
# \end{aligned}
# $$ (eq-competitors-glove)
#
# with $f(x) = \min(1, x / 100)^{0.75}$. Each word has a vector $u_w$ and a bias $b_w$, and each
# context a vector $v_c$ and a bias $b'_c$. The biases can absorb $\log n(w)$ and $\log n(c)$, which
# leaves PMI for the product. A weighted fit has no closed form, so GloVe descends by AdaGrad, and
# returns $u_w + v_w$.

# %%
glove = GloVe(k, **shared).fit(text.tokens)

# %% [markdown]
# ## Skip-gram and CBOW
#
# word2vec {cite:p}`mikolov2013a` never builds a table. It slides along the text and trains a
# classifier to tell true pairs from $m$ random ones {cite:p}`mikolov2013b`. Summed over the text,
# skip-gram's objective for one pair, with $s = u_w\T v_c$ and the logistic function $\sigma$, is
#
# $$
# \begin{aligned}
# &n(w, c) \log \sigma(s) \\
# &\quad + m \, n(w) P(c) \log \sigma(-s) .
# \end{aligned}
# $$ (eq-competitors-sgns)
#
# Setting its derivative to zero gives $s = \mathrm{PMI}(w, c) - \log m$ {cite:p}`levy2014`. So
# skip-gram too factorises PMI, shifted, and weighted towards the frequent pairs. We can watch that
# happen. The context vectors are needed, so we call gensim directly. To match $N$ we fix the window
# and switch off *subsampling*, by which word2vec skips most tokens of the commonest words.

# %% tags=["tolerance-0.05"]
from gensim.models import Word2Vec

from cca_embed.counts import Context, count

known = set(counts.words)
lines = [[word for word in line if word in known] for line in text.tokens.head(150_000).lines()]
plain = {"sample": 0, "shrink_windows": False, "min_count": 1, "workers": 1, "seed": seed}
network = Word2Vec(lines, sg=1, vector_size=k, window=2, negative=5, **plain)

seen = count(lines, Context.bag(2, "flat"))
rows = [network.wv.key_to_index[word] for word in seen.words]
M, noise = seen.weighted().tocoo(), seen.frequencies**0.75
often = M.data >= 10
w, c = M.row[often], M.col[often]
shifted = np.log(M.data[often] / M.sum(axis=1)[w] / (noise[c] / noise.sum()) / 5)
products = np.sum(network.wv.vectors[rows][w] * network.syn1neg[rows][c], axis=1)
glue("sgns_correlation", np.corrcoef(shifted, products)[0, 1])

# %% tags=["hide-input"]
figure, (left, right) = plt.subplots(1, 2, figsize=(7, 3.3))
left.plot(range(1, glove.epochs + 1), glove.loss_curve_, "o-", ms=3)
left.set(title="GloVe", xlabel="epoch", ylabel="mean weighted loss")
right.plot(shifted, products, ".", ms=2, alpha=0.4)
right.axline((0, 0), slope=1, color="black", linewidth=0.8)
right.set(title="skip-gram", xlabel="PMI − log 5", ylabel="learnt product")
show(figure, "GloVe's loss, and skip-gram's products for the pairs seen at least ten times.")

# %% [markdown]
# The correlation is {glue:text}`sgns_correlation`, although the network never saw a count. Points
# off the line are what $k$ dimensions and five epochs could not fit.
#
# The continuous bag of words (CBOW) turns the task round. It averages the context's vectors and
# classifies the word from that mean. This is several times cheaper, as there is one prediction for
# each token. The mean ties the words of a window together, so its objective does not split into
# pairs, and no table of pair counts is exactly what it factorises.
#
# ## Side by side
#
# | Method | Table | Reduction | Pairs that never occur |
# | --- | --- | --- | --- |
# | Random Indexing | $n(w, c)$ | a random projection | are zeros |
# | Hellinger PCA | $\sqrt{n(w, c) / n(w)}$ | centred SVD | are zeros |
# | OSCCA | $\sqrt{n(w, c)} / \sqrt[4]{n(w) n(c)}$, by position | SVD | are zeros |
# | PPMI-SVD | $\max(0, \mathrm{PMI})$ | SVD | are zeros |
# | GloVe | $\log x_{wc}$, less biases | weighted least squares | are ignored |
# | Skip-gram | $\mathrm{PMI} - \log m$ | weighted logistic loss | are pushed apart |
#
# Now each method runs with its own window and the whole vocabulary.

# %% tags=["tolerance-3"]
from cca_embed import OSCCA
from cca_embed.evaluation import similarity

if text.benchmarks_apply():
    head, scores = text.tokens.head(300_000), {}
    for method in (RandomIndexing, HPCA, OSCCA, PPMISVD, CBOW):
        model = method(k, random_state=seed, n_jobs=1).fit(head)
        scores[method.method] = similarity(model.embeddings_, "wordsim353")
    frame = pd.DataFrame(scores.values(), scores)[["score", "low", "high"]]
    table(frame, f"WordSim-353 and its 95% interval, live on the start of {text.name}.", digits=1)

# %% [markdown]
# On the whole vocabulary, GloVe and skip-gram take too long for a live run. The recorded study has
# them all, at their defaults and 200 dimensions, on the five benchmarks of {doc}`11_evaluation`.

# %% tags=["hide-input"]
from cca_embed.datasets import recorded

methods = ["random-indexing", "hpca", "oscca", "ppmi-svd", "glove", "cbow", "skipgram"]
study = recorded("comparison").pivot(index="model", columns="benchmark", values="score")
study = study.reindex(methods)[list(HEADINGS)].rename_axis(index=None, columns=None)
study = study.assign(mean=study.mean(axis=1)).sort_values("mean", ascending=False)
caption = "Recorded scores of seven methods at their defaults, on the study corpus."
table(study.rename(columns=HEADINGS | {"mean": "Mean"}), caption, digits=1)
for name in methods:
    glue(name.replace("-", "_"), study.loc[name, "mean"], ".1f")

# %% [markdown]
# The weighting matters a great deal. From the same kind of table, an SVD of Hellinger's roots gives
# a mean of {glue:text}`hpca`, and one of PPMI {glue:text}`ppmi_svd`. Raw counts under a random
# projection give {glue:text}`random_indexing`. Training by descent is no advantage in itself:
# skip-gram has {glue:text}`skipgram`, CBOW {glue:text}`cbow` and GloVe {glue:text}`glove`, beside
# OSCCA's {glue:text}`oscca`.
#
# The defaults of those three were chosen for far larger corpora. {doc}`11_evaluation` tunes
# word2vec, and gives the intervals.
#
# ## Running it
#
# Each competitor is a `--method`: `random-indexing`, `hpca`, `ppmi-svd`, `glove`, `skipgram` or
# `cbow`.
#
# ```console
# $ cca-embed sample > sample.txt
# $ cca-embed train sample.txt -o glove.npz --method glove --set epochs=10
# ```
#
# [The manual](../book/manual/training.md) covers training.
# In a clone, `python -m study comparison` repeats the recorded runs.
#
# ## Summary
#
# - Apart from CBOW, each method reduces a weighted table of pair counts, even if it never builds
#   it.
# - Random Indexing keeps the raw counts' cosines, which frequent contexts dominate.
# - PPMI-SVD, GloVe and skip-gram all aim at PMI. They differ in how much each pair weighs.
# - An SVD has no learning rate or epochs to tune, but it must treat all entries alike.
#
# ## Exercise
#
# Skip-gram's table suggests subtracting $\log m$ from PMI before the SVD. How much of the matrix
# survives for $m$ = 1, 5 and 15? Why can skip-gram afford a shift that PPMI-SVD cannot?

# %% tags=["solution"]
for m in (1, 5, 15):
    print(f"m = {m:2}: {np.sum(pmi > np.log(m)) / np.count_nonzero(N):.1%} of the seen pairs")
# PPMISVD(shift=m) cuts everything below zero, so the shift erases evidence. Skip-gram still fits
# the negative values: for it the shift is only an offset.
