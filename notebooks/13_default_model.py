# %% [markdown]
# # From OSCCA to the default
#
# `SmoothedCCA` is the model that [`cca-embed train`](../book/manual/training.md) fits. It starts
# from the thesis's One Step CCA ([OSCCA](05_lexical_framework.ipynb)): count how often each word
# meets each context, scale the counts, and take the leading singular vectors as the words' vectors.
# It changes what counts as context, stops the SVD early, and then takes noise out of the result.
#
# We build it step by step, in the order of `_train` in `cca_embed/models/smoothed_cca.py`, check
# our vectors against the package's, and then measure what each step is worth. Throughout, $w$ is a
# word, $c$ a word in its context, $f(w)$ the number of times that $w$ occurs, and $v$ the size of
# the vocabulary. Vectors are rows.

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

text = load_corpus(corpus, min_words=5 * n_components)
shared = {"n_components": n_components, "random_state": seed}

# %% [markdown]
# ## Count
#
# Let $n_d(w, c)$ be the number of times that $c$ stands $d$ places after $w$. A negative $d$ means
# before it. Each such $v \times v$ table is a *channel*. OSCCA uses four, for $d = \pm 1, \pm 2$,
# and words so near mostly tell you a word's grammar. To learn its topic we must look much further,
# where the exact position no longer matters. So the default adds a fifth channel, the *bag*, which
# pools 20 places on each side:
#
# $$
# n_{\text{bag}}(w, c) = \sum_{d=1}^{20} \frac{n_{-d}(w, c) + n_{d}(w, c)}{\sqrt{d}}.
# $$ (eq-default-bag)
#
# The weights are rounded to 32nds. The counts are then integers, which add up exactly whichever way
# the text is split among files, threads or machines.

# %%
from cca_embed.counts import Context, count

counts = count(text.tokens, Context.bag(20, "root") + Context.positional(2), min_count=5)
v, f, joined = len(counts.words), counts.frequencies.astype(float), counts.weighted()
bag, *positions = (joined[:, i * v : (i + 1) * v] for i in range(5))
counts

# %% [markdown]
# ### Keep the pairs that beat chance
#
# A wide window mostly records accidents: every word stands somewhere near *the*. If words met by
# chance alone, the bag's total $n_{\text{all}}$ would be shared out by frequency, and a pair would
# expect
#
# $$
# e(w, c) = n_{\text{all}} \, \frac{f(w) f(c)}{\left( \sum_x f(x) \right)^2},
# $$ (eq-default-chance)
#
# where $x$ runs over the vocabulary. The noise in a count grows with its size, but the noise in its
# square root hardly does: for a Poisson count it is about $\tfrac12$. So one threshold on roots
# serves rare and common pairs alike. A pair stays in the bag if
#
# $$
# \sqrt{n_{\text{bag}}(w, c)} - \sqrt{e(w, c)} > 0.3.
# $$ (eq-default-pruning)
#
# We call this *pruning*. Two rare words that meet once pass the test, and a rare word that meets
# *the* once does not. The time and memory of all that follows are in proportion to the pairs that
# stay. A word paired with itself goes too. Texts repeat their rare words, so that count is often
# the largest in its row, and it says nothing about which *other* words are alike.

# %%
pairs = bag.tocoo()
chance = bag.sum() * f[pairs.row] * f[pairs.col] / f.sum() ** 2
pruned = bag.copy()
pruned.data *= (np.sqrt(pairs.data) - np.sqrt(chance) > 0.3) & (pairs.row != pairs.col)
print(f"{pruned.count_nonzero() / bag.nnz:.0%} of the pairs stay")

# %% [markdown]
# ## Weight
#
# CCA divides each count by the roots of its row's and its column's totals. With the square root of
# every count taken first {cite:p}`stratos2015`, a channel $b$ becomes
#
# $$
# \Omega_b(w, c) = \alpha(w) \, \frac{n_b(w, c)^{p_b}}{\left[ n_b(w) \, n_b(c) \right]^{1/4}}
#   \, \beta_b(c).
# $$ (eq-default-omega)
#
# The totals $n_b(w)$ and $n_b(c)$ share out the channel's sum, before pruning, by frequency. With
# $p_b = \tfrac12$ and $\alpha = \beta_b = 1$ this is OSCCA.
#
# The root suits counts of independent events, and the positions keep it. The bag's pairs come in
# bursts, since one passage can put two words side by side many times. If a count's variance grows
# as its mean to the power $1 + \delta$, the power that evens out the noise is $(1 - \delta) / 2$.
# So the bag takes a lower one, $p_{\text{bag}} = 0.4$.
#
# The factors $\alpha$ and $\beta_b$ decide which rows and columns the few dimensions of a vector
# are spent on. They depend on a word's *commonness* $r(w)$: its frequency over that of a word which
# is one token in 10,000, or over the lowest frequency if that is higher.
#
# - **Rows.** The commonest words have the longest rows, and would claim many dimensions for
#   themselves. They are *damped*, by $\alpha(w) = (1 + r(w))^{-0.25}$. For the same reason,
#   [word2vec](08_competitors.ipynb) skips most of their tokens.
# - **The bag's columns.** A rare context says more about topic than a common one, so
#   $\beta_{\text{bag}}(c) = \alpha(c) \, r(c)^{-0.1}$.
# - **The positions' columns.** Here the common contexts, such as *the*, *to* and *was*, are the
#   ones that reveal grammar. They gain when $n_d(c)$ is shared out by $f^{0.7}$ in place of $f$,
#   which is the context smoothing of {cite:t}`levy2015`. Only the commonest 8,192 words get a
#   column. Nearer positions count more: $\beta_d = 1 / \sqrt{|d|}$.

# %%
from scipy.sparse import diags_array, hstack

r = f / max(f.sum() / 10_000, f.min())
alpha = (1 + r) ** -0.25


def weight(n, power, total, smoothing, beta):
    by_word, by_context = (total * x / x.sum() for x in (f, f**smoothing))
    return diags_array(alpha / by_word**0.25) @ n**power @ diags_array(beta / by_context**0.25)


topic = weight(pruned, 0.4, bag.sum(), 1, alpha * r**-0.1)
grammar = [
    weight(n, 0.5, n.sum(), 0.7, (np.arange(v) < 8192) / np.sqrt(distance))
    for n, distance in zip(positions, [1, 2, 1, 2], strict=True)
]

# %% [markdown]
# ### Balance grammar against topic
#
# The channels compete for the same dimensions, and no one weight suits every text. An encyclopedia
# has thousands of sharp topics. Novels have few, so there the weight that suits Wikipedia would
# spend too many dimensions on grammar.
#
# So we measure each side's *strength*: the sum of the second to 32nd singular values of its corner
# of the commonest 4,096 words. The first is left out because it stands for frequency, as we shall
# see. With $\rho$ the bag's strength over that of the four positions together, the positions are
# multiplied by
#
# $$
# 0.52 \, \min\left(1, \, \frac{\rho}{0.37}\right),
# $$ (eq-default-balance)
#
# but by no less than a third of 0.52. Wikipedia's $\rho$ is just above 0.37, and that of the German
# novels about a quarter lower. A stronger bag does not raise the weight further, since the
# positions might then be no more than noise. The package estimates both strengths in two cheap
# passes, from a fixed seed.
#
# The five $\Omega_b$ side by side are the $v \times 5v$ matrix $\Omega$. The package stores only
# the powers of the counts, each in four bytes with its column, and applies the rest as it
# multiplies.

# %%
from scipy.sparse.linalg import svds


def strength(parts):
    corner = hstack([part[:4096, :4096] for part in parts]).astype(np.float32)
    return np.sort(svds(corner, 32, rng=seed)[1])[:-1].sum()


rho = strength([topic]) / strength(grammar)
blocks = [topic, *(0.52 * np.clip(rho / 0.37, 1 / 3, 1) * part for part in grammar)]
omega = hstack(blocks)
print(f"ρ is {rho:.1f}, and Ω has shape {omega.shape}")

# %% [markdown]
# ## Factorise
#
# We want the leading left singular vectors $U$ of $\Omega$, with the singular values on the
# diagonal of $\Lambda$. The [randomized SVD](04_randomized_svd.ipynb) finds them by improving a
# *sketch*, whose basis $Q$ starts at random and has more columns than we need. One *pass*, or power
# iteration, replaces $Q$ with an orthonormal basis of $\Omega \Omega\T Q$. The thesis makes six
# passes over the whole matrix. The default makes one.
#
# One pass from a random start would not do. Near the last dimension kept, the singular values are
# almost equal, passes separate them slowly, and the seed would decide which directions survive. So
# $Q$ must be good before the whole pass begins.
#
# Words are numbered by falling frequency. The top left *corner* of each channel, the commonest
# words against the commonest contexts, therefore holds much of the text in few entries. The default
# makes two passes over a corner whose side is 4 times the sketch's width, two at 8 times, one each
# at 16 and 32, and one at 48 for a large vocabulary. Where two passes share a corner, half of the
# smallest eigenvalue found is subtracted from $\Omega \Omega\T$. That leaves the eigenvectors
# alone, and widens the ratios between their eigenvalues.
#
# The seed is thus mostly forgotten where passes are cheap. The whole pass then describes every word
# by what its contexts share with those of the common words. This is not the converged SVD, and its
# $\Lambda$ is too low, which is why the model offers no singular values. Five whole passes would
# change the mean score below by {glue:text}`gain_passes` points.
#
# ## Finish
#
# ### Scale, and take out frequency
#
# CCA gives every dimension the same variance, the strongest and the weakest alike. PCA scales them
# by $\Lambda$. {cite:t}`levy2015` found that a power in between works best, and we take
# $U \Lambda^{0.3}$.
#
# One direction of this space is of no use. By {eq}`eq-default-chance`, counts that were all chance
# would form a matrix of rank one. In {eq}`eq-default-omega`, with roots and no damping, its row for
# $w$ is proportional to $\sqrt{f(w)} / f(w)^{1/4}$, so its left vector is $f^{1/4}$, written as a
# row with an entry for each word. Every word lies on the same side of it, so it raises all cosines
# and tells no two words apart. A pass multiplies it by $\Omega \Omega\T \approx U \Lambda^2 U\T$,
# which in the coordinates of $U$ gives
#
# $$
# z = f^{1/4} \, U \Lambda^2.
# $$ (eq-default-frequency)
#
# In ordinary text $z$ is almost the first singular vector, and many methods simply drop that. Try
# it on text that falls into four topics with no word in common, and print the words that have a
# part in each of the leading vectors.

# %% tags=["near-ties"]
rng = np.random.default_rng(seed)
topics = np.array(list("abcdefghijklmnopqrstuvwxyzαβγδεζ")).reshape(4, 8)
lines = [" ".join(rng.choice(topics[t], 10)) for t in rng.integers(4, size=400)]
planted = count(lines, Context.bag(20, "root"))
left = np.linalg.svd(np.sqrt(planted.weighted().toarray()))[0]
for column in left.T[:4]:
    print(*sorted(word for word, x in zip(planted.words, column, strict=True) if abs(x) > 0.01))

# %% [markdown]
# Each singular vector belongs to one topic. Dropping the first would leave that topic's words with
# nothing but noise. The direction $z$ lies between all four, so the default finds one dimension
# more than is asked for and projects $z$ out. Call the resulting row, at unit length, $u(w)$.


# %%
def unit(X):
    return X / np.linalg.norm(X, axis=1, keepdims=True).clip(1e-12)


U, sigma, _ = svds(omega.astype(np.float32), 11, rng=seed)
z = f**0.25 @ U * sigma**2
by_hand = unit(U * sigma**0.3 @ (np.eye(11) - np.outer(z, z) / (z @ z)))[:500]

unrefined = {"context_weight": 0, "whitening": 0, "subwords": False}
converged = SmoothedCCA(10, power_iterations=5, **unrefined).fit(counts).embeddings_.vectors[:500]
gap = np.abs(by_hand @ by_hand.T - converged @ converged.T).mean()
print(f"mean difference from the package's cosines, at 10 dimensions: {gap:.2f}")

u = SmoothedCCA(**shared, **unrefined).fit(counts).embeddings_.vectors

# %% [markdown]
# ### The contexts again
#
# Since $U \Lambda = \Omega V$, a word's vector is a weighted sum over its contexts, each of which
# brings its row of the right singular vectors $V$. That row was estimated from one column of one
# channel. But a context is a word too, and we now have a better description of it, $u(c)$, which
# draws on all five. So we sum again. For each channel,
#
# $$
# \phi_b(w) \propto \sum_c \Omega_b(w, c) \, f(c)^{0.15} \, \bigl( u(c) - \bar u \bigr),
# $$ (eq-default-contexts)
#
# at unit length. It takes the first 192 dimensions for the bag, and $128 / |d|$ for a position,
# which has less to tell. The mean vector $\bar u$ has weights $\sqrt{f}$. Taking it out leaves what
# is particular to $w$, and $f(c)^{0.15}$ favours the surer vectors.
#
# These sums say what stands *around* a word. To turn them into what the word *is*, join the five
# into one row $\phi(w)$ and fit a matrix $A$ by ridge regression, as the *à la carte* embeddings
# used by {cite:t}`rodriguez2023` do. It minimises
#
# $$
# \sum_w a(w) \, \lVert \phi(w) A - u(w) \rVert^2 + \epsilon \lVert A \rVert_F^2.
# $$ (eq-default-ridge)
#
# The weight $a(w) = \log(1 + f(w))$ trusts frequent words more, and the sum stops after the
# commonest quarter of them, or between 8,192 and 16,384. The ridge $\epsilon$ is a tenth of the
# features' mean weighted sum of squares. One $A$ serves all the words, so it keeps what many of
# them confirm and little of any one's noise. We replace $u(w)$ with $u(w) + 3 \phi(w) A$, at unit
# length.

# %%
a = (np.log1p(f) * (np.arange(v) < np.clip(v // 4, 8192, 16_384)))[:, None]
centred = (u - np.average(u, axis=0, weights=np.sqrt(f))) * f[:, None] ** 0.15
widths = [192, 128, 64, 128, 64]
phi = np.hstack([unit(b @ centred[:, :n]) for b, n in zip(blocks, widths, strict=True)])
moments = phi.T @ (a * phi)
epsilon = 0.1 * moments.diagonal().mean()
A = np.linalg.solve(moments + epsilon * np.eye(len(moments)), phi.T @ (a * u))
u = unit(u + 3 * phi @ A)

# %% [markdown]
# ### Whitening
#
# A regression shrinks the directions that it predicts badly, so the strong directions now dominate
# every cosine. We undo part of that with the matrix $M$ of the same words' second moments:
#
# $$
# \begin{aligned}
# M &= \sum_w a(w) \, u(w)\T u(w), \\
# u(w) &\leftarrow u(w) \, M^{-0.35},
# \end{aligned}
# $$ (eq-default-whitening)
#
# again at unit length. A power of $-\tfrac12$ would give every direction equal variance, as CCA
# does. With `subwords=False` the model ends here, so the package should agree with us.

# %%
values, directions = np.linalg.eigh(u.T @ (a * u))
u = unit(u @ (directions * values**-0.35) @ directions.T)

plain = SmoothedCCA(**shared, subwords=False).fit(counts).embeddings_
print(f"median cosine with the package's vectors: {np.median(np.sum(u * plain.vectors, 1)):.3f}")

# %% [markdown]
# ### Spelling
#
# A word seen five times has a noisy row. Its spelling is a second source of evidence: *nationalist*
# begins like *national* and ends like *socialist*. fastText learns a vector for every run of
# letters {cite:p}`bojanowski2017`. We need no training, because an average will do.
#
# Mark the word's ends, as in `<walked>`. Its *beginnings* are its first 3 to 10 characters, and its
# *endings* its last 3 to 6. For each such affix $g$, average over the *other* words $x$ that have
# it:
#
# $$
# m_g(w) = \frac{\sum_{x \ne w} a(x) \, u(x)}{4 + \sum_{x \ne w} a(x)}.
# $$ (eq-default-subwords)
#
# The 4 shrinks an affix that few words share. Add up the beginnings' means, and divide by the root
# of their number. Do the same for the endings, and join the two sums into one row $s(w)$.
#
# Runs from the middle of a word are left out on purpose. Through them *unfortunate* would borrow
# nearly all of *fortunate*, and opposites, whose contexts are alike already, would become each
# other's nearest neighbours.
#
# Spelling also lies: *climate* is not like *climax*. Two checks limit the harm. First, a regression
# like {eq}`eq-default-ridge`, with three times the ridge, finds the matrix $B$ for which $s(w) B$
# best predicts $u(w)$. This is honest only because $s(w)$ leaves $w$ itself out. $B$ learns what
# each half can foretell, which in suffixing languages is meaning from a beginning and grammar from
# an ending. Meaning is what a rare word's few contexts leave least sure, so the prediction $y(w)$
# counts the beginnings' half of $s(w) B$ twice.
#
# Second, a word's own contexts have a veto. The *trust* $t(w)$ is the cosine of $y(w)$ with $u(w)$,
# divided by 0.15 and clipped to lie between 0 and 1. A word with no contexts has a trust of 1. The
# final vector is
#
# $$
# u(w) + 0.9 \; t(w) \sqrt{\frac{200}{200 + f(w)}} \;
#   \frac{y(w)}{\sqrt{\lVert y(w) \rVert}}.
# $$ (eq-default-mix)
#
# For a frequent word, spelling's weight falls as the noise in its own vector does, with the root of
# the frequency. A long $y(w)$ is one on which the affixes agree,
# and the root lets it count for more, but not in proportion.

# %%
default = SmoothedCCA(**shared).fit(counts).embeddings_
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
# Rare words move most. A word that never occurred gets $y(w)$ alone, so even a misspelling finds
# its neighbours.

# %% tags=["near-ties"]
(word,) = text.pick("government")
typo = word[:5] + word[6:]
if (vector := default.lenient().get(typo)) is not None:
    print(typo, "->", *(word for word, _ in default.most_similar([vector], topn=3)))

# %% [markdown]
# ## What each step adds
#
# Each step has a parameter that switches it off. So we can start from OSCCA and bring them in one
# at a time. The scores are on five [benchmarks](../book/manual/evaluation.md#benchmarks), times
# 100. [MEN, SimLex, WS353 and Rare](11_evaluation.ipynb) correlate cosines with people's ratings of
# word pairs, and Analogy is the share of questions such as *man : king :: woman : ?* answered
# exactly. Each row adds one change to the row above it, and the first row with a bag also moves to
# the default's SVD. `python -m study ablation` makes the table.

# %% tags=["hide-input"]
runs = recorded("ablation")
steps = runs.sort_values("step").model.unique()
scores = runs.pivot_table("score", "model", "benchmark").loc[steps]
main = scores[list(HEADINGS)].rename(columns=HEADINGS).rename_axis(index=None, columns=None)
main["Mean"] = main.mean(axis=1)
table(main, "Recorded, on the study corpus, at 200 dimensions and with one seed.", digits=1)

# %% tags=["remove-cell"]
gain, change = main["Mean"].diff(), scores.diff()
glue("gain_roots", gain["square roots"], ".1f")
glue("gain_window", gain["a wide window"], ".1f")
glue("gain_positions", gain["positions beside the bag"], ".1f")
glue("loss_pruning", -gain["pruning"], ".1f")
glue("gain_spelling", gain["spelling"], ".1f")
glue("gain_passes", gain["five whole passes"], "+.1f")
glue("gain_total", main["Mean"]["spelling"] - main["Mean"]["square roots"], ".1f")
glue("syntactic", change.loc["spelling", "google-analogies/syntactic"], "+.1f")
glue("semantic", change.loc["spelling", "google-analogies/semantic"], "+.1f")

# %% [markdown]
# Four changes do most of the work: the square roots ({glue:text}`gain_roots` points), the wide
# window ({glue:text}`gain_window`), the positions ({glue:text}`gain_positions`) and spelling
# ({glue:text}`gain_spelling`). Pruning costs a bare bag {glue:text}`loss_pruning` points. It takes
# away most pairs with the words of grammar, which the positions then bring back. The lower
# power costs a bare bag a little too, and is there for the novels below.
#
# Spelling's gain is uneven. It moves the analogies of grammar by {glue:text}`syntactic`, since
# *walk* is to *walked* as *talk* is to *talked* letter for letter. It moves those of meaning, such
# as capitals and their countries, by {glue:text}`semantic`. If spelling means nothing in your data,
# as with product codes, pass `subwords=False`.
#
# ## What each step is worth in the end
#
# A step that helps a bare model may be redundant in the finished one, and the mean above rewards
# inflection. So here each step is left out of the default in turn, and the vectors are scored on
# *meaning*, which spelling cannot solve, and on *form*, which it can. {doc}`18_performance`
# describes these scores and the two texts. *Held out* is meaning on the half of each benchmark that
# the constants were not chosen on. *Opposites* is the per cent of words such as *fortunate* that
# have their form with *un* among their ten nearest neighbours. *Entries* counts the millions of
# non-zeros in $\Omega$. `python -m benchmarks.removal CORPUS` makes each table.

# %% tags=["hide-input"]
removal = recorded("bench_removal").set_index(["corpus", "removed"])
names = {"meaning, all": "Meaning", "meaning, held-out": "Held out", "form, all": "Form"}
removal = removal.assign(Opposites=100 * removal.opposites, Entries=removal.entries / 1e6)
for name in removal.index.unique("corpus"):
    shown = removal.loc[name].rename(columns=names)[[*names.values(), "Opposites", "Entries"]]
    caption = f"The default with each row's step left out, on {name}. Recorded, with one seed."
    table(shown.rename_axis(index=None), caption, digits=1)

# %% tags=["remove-cell"]
english = removal.loc["wiki-4m"]
glue("agreement", english.agreement["nothing"], ".0%")
glue("opposites", english.opposites["nothing"], ".0%")
glue("opposites_plain", english.opposites["spelling"], ".0%")
glue("pruned", 1 - english.entries["nothing"] / english.entries["pruning"], ".0%")

# %% [markdown]
# Differences of a few tenths of a point are within the benchmarks' noise. The German mean rests on
# two small sets, so read little into differences of under two points there.
#
# Pruning is there for speed: it removes {glue:text}`pruned` of the entries on wiki-4m, at a small
# cost. Whitening costs form in both languages, and helps meaning most in German, so set
# `whitening=0` if inflections are what you need. The lower power, the balance and the gain on
# beginnings help meaning only in the novels. The balance leaves Wikipedia as it is, and the gain
# also makes opposites rarer.
#
# Opposites share their contexts, so {glue:text}`opposites_plain` of them are near neighbours before
# spelling has a say, and their shared endings raise that to {glue:text}`opposites`. A list of
# neighbours is therefore no list of synonyms.
#
# Under another seed, the 5,000 commonest words keep {glue:text}`agreement` of their ten nearest
# neighbours.
#
# ## Summary
#
# - The default is CCA on square-rooted counts. A wide bag, pruned to the pairs that beat chance,
#   carries topic. Four positions carry grammar, and count less where topics are weak.
# - Its SVD warms up on the commonest words and makes one whole pass. The direction that stands for
#   frequency is projected out.
# - A word then moves towards what its contexts' vectors predict, and towards what its beginning and
#   ending predict unless the two disagree.
# - On the study corpus these changes add {glue:text}`gain_total` points to OSCCA's mean score.
#   That is optimistic. It includes the half of each benchmark on which the constants were chosen,
#   and much of spelling's share comes from analogies of inflection. {doc}`18_performance` reports
#   the other half.
#
# ## Exercise
#
# `neighbor_weight` is the 0.52 in {eq}`eq-default-balance`. Raise it to 5, without subwords. Do
# each word's nearest neighbours become more like OSCCA's, or less?

# %% tags=["solution", "tolerance-0.03"]
oscca = OSCCA(**shared).fit(counts).embeddings_
heavy = SmoothedCCA(**shared, neighbor_weight=5, subwords=False).fit(counts).embeddings_
for name, embeddings in [("weight 0.52", plain), ("weight 5", heavy)]:
    overlap = [
        len(dict(embeddings.most_similar(w)).keys() & dict(oscca.most_similar(w))) / 10
        for w in counts.words[100:300]
    ]
    print(f"{name}: {np.mean(overlap):.2f} of the ten neighbours are also OSCCA's")
# With a large weight the bag hardly counts, which leaves OSCCA's four channels.
