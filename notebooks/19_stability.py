# %% [markdown]
# # Would it come out again?
#
# A list of neighbours looks like a fact about a word. It is partly a fact about which documents
# happened to be collected. This chapter measures that part, by training again on resampled
# documents {cite:p}`antoniak2018`. The same resamples then give error bars to a test of bias.
# [The manual](../book/manual/senses.md) shows both commands at work.

# %% tags=["parameters"]
corpus = None  # a path to your own text, or None for the embedded sample
n_components = 50
resamples = 8
power_iterations = 4

# %% [markdown]
# ## Two halves disagree
#
# Cut the text into blocks of consecutive lines, deal them into two piles, and train on each.

# %% tags=["near-ties"]
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from cca_embed import SmoothedCCA
from cca_embed.chapters import glue, literal, load_corpus, show, table
from cca_embed.datasets import recorded
from cca_embed.text import tokenize

text = load_corpus(corpus)
tokens = tokenize(["\n".join(text.lines)]).split_documents(text.n_tokens // 100)
model, n = SmoothedCCA(n_components, power_iterations=power_iterations), tokens.n_documents
common_word, rare_word = text.pick("three", "freedom")

piles = [model.fit(tokens.take(range(first, n, 2))).embeddings_.lenient() for first in (0, 1)]
nearest = {
    f"{word}, pile {number}": [w for w, _ in pile.most_similar(word, 6)]
    for word in (common_word, rare_word)
    for number, pile in enumerate(piles, 1)
}
table(pd.DataFrame(nearest), f"Nearest words in two halves of {text.name}.", index=False)

# %% [markdown]
# Nothing but chance separates the piles. Had they been two decades or two parties, it would be easy
# to tell a story about every difference.
#
# ## Resampling documents
#
# We would like many corpora like ours, and have one. The bootstrap lets it stand in for the
# population: draw $n$ of its $n$ documents with replacement. If document $d$ has the counts $N_d$
# and is drawn $m_d$ times, the resample has the counts
#
# $$
# N^* = \sum_{d=1}^{n} m_d \, N_d .
# $$ (eq-stability-counts)
#
# So the text is read only once. The unit has to be the document. A speech or an article repeats its
# own words, and drawing tokens or sentences would count each repeat as fresh evidence. For the same
# reason, documents that share a speaker are drawn as one, by the design of {doc}`20_change`.
#
# A document is left out with probability $(1 - 1/n)^n \approx 1/e$, or 37%.

# %%
drawn = np.random.default_rng(0).integers(n, size=n)
print(f"left out: {1 - len(set(drawn)) / n:.0%} of {n} blocks")
print(f"different words: {len(tokens.words):,}, and {len(tokens.take(drawn).words):,} resampled")

# %% [markdown]
# A word that lives in a few documents can vanish with them. The vocabulary stays that of the whole
# corpus, and such a word is simply missing from that resample.
#
# `stability` trains on the whole corpus, lists each query's ten nearest words, and looks for them
# again in every resample. From that it estimates each neighbour's *share*: the chance that as much
# new text would again have it among the ten nearest. On the command line this is
#
# ```console
# $ cca-embed sample > sample.txt
# $ cca-embed stability sample.txt --word three --word freedom --dim 50 -o neighbours.png
# ```

# %%
from cca_embed.analysis import stability

result = stability(tokens, [common_word, rare_word], resamples=resamples, model=model)
axes = result.plot()
show(axes.figure, f"Neighbours in {text.name}. A dot is hollow if its share is under a half.")

# %% [markdown]
# Read the shares first. A neighbour that new text would lack half of the time should not carry an
# argument, however high its cosine. And where the intervals overlap, the order means little.
#
# ## From resamples to new text
#
# The obvious estimate of the share is $r$, the part of the resamples that *kept* the neighbour. It
# is too hopeful, for two reasons. A resample differs from our corpus by one dose of chance, and a
# new corpus by two: its own and ours. And a word that only a few documents hold keeps those very
# uses in most resamples, where new text may use it differently or not at all. So we flatten the
# odds, and lower them for scarce words:
#
# $$
# \begin{aligned}
# \operatorname{logit}(\text{share}) = {} & 0.75 \operatorname{logit}(r) \\
#   & - 7 \, (1 / n_1 + 1 / n_2 - 2 / n) .
# \end{aligned}
# $$ (eq-stability-share)
#
# Here $\operatorname{logit}(r) = \log(r / (1 - r))$, and $n_1$ and $n_2$ of the $n$ documents hold
# the query and the neighbour. Half a resample is added to each side of $r$, which keeps it off 0
# and 1. The two constants come from a logistic regression on disjoint halves of four corpora:
# Wikipedia, German novels, the State of the Union addresses and a sample of UN speeches. The study
# tests them on other samples of the UN speeches and on English novels
# (`python -m study stability`).

# %% tags=["hide-input"]
study = recorded("stability")
figure, panels = plt.subplots(1, 2, sharex=True, sharey=True)
for axes, (name, rows) in zip(panels, study.groupby("corpus"), strict=True):
    axes.plot([0, 100], [0, 100], color="0.6", linewidth=1)
    for (quantity, own), style in zip(rows.groupby("quantity"), ["s--", "o-"], strict=True):
        axes.plot(100 * own.claimed, 100 * own.recurs, style, label=quantity)
    axes.set(title=name, xlabel="Estimate (%)")
panels[0].set_ylabel("Recurs in new text (%)")
panels[0].legend()
show(figure, "Recorded: how often a neighbour recurs in independent text, against two estimates.")

# %% tags=["remove-cell"]
for quantity, rows in study.dropna(subset="corpus").groupby("quantity"):
    gap = np.average(abs(rows.claimed - rows.recurs), weights=rows.n)
    glue(f"stability_{quantity}_gap", 100 * gap, ".0f")

# %% [markdown]
# On the grey line an estimate would be exact. The part kept misses it by
# {glue:text}`stability_kept_gap` points on average, and the share by
# {glue:text}`stability_share_gap`.
#
# ## An interval for a cosine
#
# What should the interval cover? Not the cosine in an endless corpus: more text changes every
# cosine, and no resample can foresee how. We aim at the *mean cosine over corpora of this size*.
#
# The obvious interval runs between two percentiles of the resamples' cosines. Look at those first.

# %% tags=["hide-input"]
figure, axes = plt.subplots()
cosines, edges = result.frame.cosine, [np.nanmin(result.draws), 1]
axes.plot(edges, edges, color="0.6", linewidth=1)
axes.plot(cosines, result.draws.T, ".", color="C0", alpha=0.5)
axes.set(xlabel="Cosine in the whole corpus", ylabel="Cosine in a resample")
axes.set_xlim(cosines.min() - 0.03, 1)
show(figure, "Each neighbour's cosine in each resample. On the line, the two would be equal.")

# %% tags=["remove-cell", "tolerance-4"]
below = (result.draws < cosines.to_numpy()).sum() / np.isfinite(result.draws).sum()
glue("stability_below", below, ".0%")

# %% [markdown]
# Of these, {glue:text}`stability_below` lie below the line. A resample holds only two thirds of the
# distinct text, so its vectors are noisier, and noise pulls close words apart. The estimate has a
# bias of its own: we picked these neighbours *because* their cosines were high, and so some were
# lucky.
#
# Both biases are large where a word has little text. We therefore count the resamples' shift as
# error. On Fisher's scale $z = \operatorname{artanh}(\text{cosine})$, which keeps the limits
# between $-1$ and $1$, the interval from $R$ resamples is
#
# $$
# \hat z \pm t \, s , \qquad s^2 = \frac{1}{R} \sum_{i=1}^{R} (z^*_i - \hat z)^2 .
# $$ (eq-stability-interval)
#
# Here $z^*_i$ is resample $i$'s value. Notice that $s$ is the distance from the estimate $\hat z$,
# and not from the resamples' own mean. Student's $t$ allows for both $R$ and $n$ being small: it
# has $\nu$ degrees of freedom, where $1/\nu = 1/R + 1/(n_\text{eff} - 1)$. Documents of unequal
# lengths $l_d$ count as $n_\text{eff} = (\sum l_d)^2 / \sum l_d^2$ equal ones.

# %%
from scipy import stats

z, z_star = np.arctanh(result.frame.cosine[0]), np.arctanh(result.draws[:, 0])
z_star, lengths = z_star[np.isfinite(z_star)], tokens.document_lengths
effective = lengths.sum() ** 2 / (lengths**2).sum()
t = stats.t.ppf(0.975, 1 / (1 / len(z_star) + 1 / (effective - 1)))
by_hand = np.tanh(z + np.array([-1, 1]) * t * np.sqrt(np.mean((z_star - z) ** 2)))
print(np.allclose(by_hand, result.frame.loc[0, ["low", "high"]].astype(float)))

# %% [markdown]
# This is a rule of thumb, not a theorem, so it needs a test. The study deals the UN General Debate
# speeches into independent corpora. It resamples one, takes the mean of the others as the truth,
# and counts how often an interval holds it. The *standard* interval is {eq}`eq-stability-interval`
# with the resamples' standard deviation for $s$.

# %% tags=["hide-input"]
covered = study[study.corpus.isna()].set_index("band")
covered.index = [
    f"neighbour of a word seen {b} times" if b[0].isdigit() else b for b in covered.index
]
shown = (100 * covered[["percentile", "standard", "ours"]]).assign(cases=covered.n)
caption = "Recorded: how often a 95% interval from 25 resamples covers the truth, in per cent."
table(shown, caption, digits=0)

# %% tags=["remove-cell"]
glue("stability_tokens", int(round(covered.tokens.iloc[0], -4)))
for recipe in ("percentile", "standard", "ours"):
    glue(f"stability_{recipe}", f"{covered[recipe].min():.0%} to {covered[recipe].max():.0%}")

# %% [markdown]
# On corpora of {glue:text}`stability_tokens` tokens, percentiles cover the truth in
# {glue:text}`stability_percentile` of the cases, and the standard interval in
# {glue:text}`stability_standard`. Ours covers it in {glue:text}`stability_ours`. A neighbour that
# most other corpora lack has no truth, and is not counted.
#
# ## The seed is not the corpus
#
# The default model's SVD is [randomized](04_randomized_svd.ipynb), and stops early
# ({doc}`13_default_model`). That is enough for good vectors, but two seeds give somewhat different
# neighbours. Left as it is, this noise would be blamed on the corpus. More *power iterations*,
# which are further passes over the counts, remove it (`python -m study refits`).

# %% tags=["hide-input"]
refits = recorded("refits").set_index("iterations")
shown = pd.DataFrame(
    {
        "width, relative": refits.width / refits.width.iloc[-1],
        "neighbours kept": refits.kept,
        "seed's part of s²": refits.seed,
    }
)
table(shown, "Recorded: resamples of the State of the Union addresses, by power iterations.")

# %% [markdown]
# One iteration makes the corpus look less stable than it is. So `stability` takes at least three
# for a resample, four from ten million tokens, and eight for the whole corpus. Its neighbours can
# therefore differ a little from those of a plain `train`. It is tempting to save time by starting
# each resample from the full fit's subspace, but then every resample remembers the answer, and the
# intervals are too narrow.
#
# Some of the seed's noise remains, and errs on the safe side. To measure it, `stability` trains
# once more on the *whole* corpus with a new seed, and warns if that alone gives over a quarter of
# $s^2$. Expect that of methods that are random throughout, and for words that the corpus pins down
# closely. For those, more iterations are the cure, and this chapter takes more than the default.

# %% tags=["tolerance-2"]
print(f"the seed's part here: {result.seed_part:.0%}")

# %% [markdown]
# ## Association tests
#
# Take two lists of *attributes*, $A$ and $B$, such as words for women and for men. With all vectors
# at unit length, the leaning $\ell$ of a word $w$ is its mean cosine with $A$ less that with $B$:
#
# $$
# \ell(w) = w\T (\bar a - \bar b) ,
# $$ (eq-stability-leaning)
#
# where $\bar a$ and $\bar b$ are the two lists' mean vectors. Divided by $\norm{\bar a - \bar b}$,
# this is the cosine of $w$ with the axis from $B$ to $A$ {cite:p}`kozlowski2019`. The Word
# Embedding Association Test, WEAT {cite:p}`caliskan2017`, compares two lists of *targets*, $X$ and
# $Y$, by the effect size
#
# $$
# E = \frac{\operatorname{mean}_{X} \ell - \operatorname{mean}_{Y} \ell}
#   {\operatorname{sd}_{X \cup Y} \, \ell} .
# $$ (eq-stability-weat)
#
# For lists of equal length, $E/2$ is the correlation between a word's leaning and its list. So
# {eq}`eq-stability-interval` serves for both statistics, and the table above includes them. The
# standard deviation divides by the number of words, as in WEFE {cite:p}`badilla2020`.
#
# ```console
# $ cca-embed associate sample.txt --attributes she,her,woman,mother he,his,man,father \
#     --targets art,music,literature,poetry science,physics,mathematics,theory --dim 50
# ```

# %% tags=["tolerance-0.05"]
from cca_embed.analysis import associate

chosen = text.pick(
    *("she", "her", "woman", "mother", "he", "his", "man", "father"),
    *("art", "music", "literature", "poetry", "science", "physics", "mathematics", "theory"),
)
A, B, X, Y = (chosen[i : i + 4] for i in range(0, 16, 4))
weat = associate(tokens, (A, B), targets=(X, Y), resamples=resamples, model=model)
print(weat.summary())

# %% [markdown]
# The effect size alone looks precise. Its interval says how little a text of this size
# can tell. The usual $p$-value of WEAT does not say it, because it permutes the *words* and takes
# their vectors as given.
#
# `associate` uses only words that occur, and it switches the model's spelling off. Otherwise the
# letters that two words share would count as an association in the text.

# %%
plain = SmoothedCCA(n_components, subwords=False, power_iterations=8).fit(tokens).embeddings_
pairs = np.reshape(text.pick("male", "female", "legal", "illegal", "nation", "station"), (3, 2))
fits = {"usage alone": plain, "with spelling": result.embeddings}
leak = {name: {f"{a}, {b}": e.similarity(a, b) for a, b in pairs} for name, e in fits.items()}
table(pd.DataFrame(leak), f"Cosines of words that are spelled alike. Live, on {text.name}.")

# %% [markdown]
# ## Do groups differ?
#
# With `--by`, each group is trained and resampled on its own. Both statistics are made of cosines
# within one model, so nothing needs aligning.
#
# Two groups' estimates may differ for dull reasons. Less text pulls a leaning towards zero, and
# one party may simply have spoken later than the other. So the test deals the documents to the
# groups anew, swapping only those with similar dates and other covariates, and trains again. The
# shuffled groups keep both dull differences, and their mean gap is the *expected* one. The shuffles
# are few, so the $p$-value comes from Student's $t$ with their mean and spread. For WEAT
# it tests the numerator of {eq}`eq-stability-weat`, since $E$ is near its bounds even in shuffled
# groups. The study checks the test on labels that mean nothing (`python -m study association`).

# %% tags=["hide-input"]
null = recorded("association_null").groupby("case", sort=False)
shown = pd.DataFrame(
    {
        "p under 0.05, %": 100 * null.small_p.mean(),
        "discoveries": null.discoveries.sum(),
        "tests": null.words.sum(),
    }
)
caption = "Recorded: frequent words of the State of the Union addresses, in meaningless groups."
table(shown.rename_axis(None), caption, digits=1)

# %% [markdown]
# Here are real periods of the State of the Union addresses.
# [The manual](../book/manual/senses.md) shows how to save them as `sotu.jsonl`.
#
# ```console
# $ cca-embed associate sotu.jsonl --where 'year>=1800' --where 'year<2000' --dim 100 \
#     --by year --bins 50 --resamples 10 --word security,protection,defense,terrorism \
#     --attributes army,navy,military,war,troops,forces \
#     trade,commerce,business,industry,labor,prices
# ```

# %% tags=["hide-input"]
case = recorded("association")
figure, panels = plt.subplots(1, case.word.nunique(), sharex=True, sharey=True)
for axes, (word, rows) in zip(panels, case.groupby("word", sort=False), strict=True):
    errors = [rows.estimate - rows.low, rows.high - rows.estimate]
    axes.axhline(0, color="0.6", linewidth=1)
    axes.errorbar(rows.group, rows.estimate, errors, fmt="o-")
    axes.set(title=literal(word), xlim=(rows.group.min() - 25, rows.group.max() + 25))
    axes.set_xticks(rows.group, rows.group, rotation=90)
panels[0].set_ylabel("← economic      military →")
military, economic = (case[pole][0].replace(",", ", ") for pole in ("military", "economic"))
show(
    figure,
    f"Recorded: places on the axis from ({economic}) to ({military}), with 95% intervals, for the "
    "half-century from each year. A word that a period lacks has no point.",
)

# %% tags=["remove-cell"]
security = case[case.word == "security"].iloc[-1]
glue("association_p", security.p, ".3f")
glue("association_q", security.q, ".3f")

# %% [markdown]
# "Security" seems to turn military after 1950. Overlapping intervals neither show a change nor rule
# one out, so read the test: against the first period it gives $p$ = {glue:text}`association_p`.
# The figure makes several tests, so go by the false-discovery rate $q$ of {doc}`20_change`, which
# allows for them all. Here it is {glue:text}`association_q`, so no change is shown. "Defense" is
# military throughout, which is a check on the axis. "Terrorism" has no figure before 1950, where
# spelling would have made one up.
#
# ## Where it misleads
#
# - **A word in few documents.** Resampling cannot invent other uses for it. Both functions name
#   such words, and a result counts each word's documents.
# - **Documents that are not independent.** The design can only use the fields that it is given.
#   The blocks of one book resemble each other too, and the intervals then speak of that book.
# - **The lists are taken as given.** Other words for the same concept give another figure, and no
#   interval here includes that. Choose the lists before you look.
# - **Groups of unequal size.** Less text tends to pull a leaning towards zero, so a small group can
#   look more neutral than it is. The test allows for that, and the estimates do not.
# - **Stable is not true.** A slogan that every document repeats gives very firm neighbours, and so
#   does spelling, which is the same in every resample.
#
# ## Summary
#
# - Resample documents, hold the vocabulary fixed, and train again from the start.
# - Resamples' cosines are biased, so percentiles fail. {eq}`eq-stability-interval` counts the bias
#   as error.
# - Resamples agree more than new text would. {eq}`eq-stability-share` corrects for that.
# - An association needs an interval from the corpus, words that occur, and no help from spelling.
#
# ## Exercise
#
# The WEAT effect size above rests on sixteen words. Compute it by hand from `plain`, leaving out
# one word at a time. How far does it move?


# %% tags=["solution"]
def effect(A, B, X, Y):
    def leaning(word):
        a, b = (np.mean([plain.similarity(word, w) for w in side]) for side in (A, B))
        return a - b

    x, y = (list(map(leaning, side)) for side in (X, Y))
    return (np.mean(x) - np.mean(y)) / np.std(x + y)


effects = [effect(*([w for w in s if w != out] for s in (A, B, X, Y))) for out in chosen]
print(f"all: {effect(A, B, X, Y):.1f}; without one: {min(effects):.1f} to {max(effects):.1f}")
# This spread comes on top of the corpus's. Short lists are fragile, so report them in full.
