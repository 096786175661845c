# %% [markdown]
# # Into what, and when?
#
# {doc}`20_change` tests whether a word's use changed. A historian's next questions are what it
# changed into, and when. This chapter sorts a word's occurrences into kinds of use, follows their
# shares through time, and dates the change. It ends by setting our measure of change against
# people's ratings. [The manual](../book/manual/senses.md) shows the command at work.

# %% tags=["parameters"]
corpus = None  # a path to your own text, or None for the embedded sample
n_components = 100

# %% [markdown]
# ## A word whose senses we know
#
# To test a method we need the answer, so we make up a word. The pattern `'music|oil'` pools two
# words into one term. The method sees only their contexts, and should sort them apart again.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from cca_embed import SmoothedCCA
from cca_embed.analysis import senses
from cca_embed.chapters import glue, literal, load_corpus, show, table
from cca_embed.datasets import recorded

text = load_corpus(corpus)
first, second = text.pick("music", "oil")
term = f"{first}|{second}"
embeddings = SmoothedCCA(n_components).fit(text.tokens).embeddings_

# %% [markdown]
# Each use gets a vector of three parts. Let $e_j$ be the vector of the word that stands $j$ places
# away, centred and weighted down if that word is common or rare, as in {doc}`20_change` but with a
# damping of 0.0003, so that common words count for still less. A bar scales a vector to unit
# length. The vector of a use is $\bar x$, where
#
# $$
# x = \Bigl[\; \overline{\textstyle\sum_{0 < |j| \le 20} e_j / \sqrt{|j|}}, \;\;
#   a_{-1} \bar e_{-1}, \;\; a_{1} \bar e_{1} \Bigr] .
# $$ (eq-senses-vector)
#
# The first part says what the passage is about. The others tell "climate of" from "climate change".
# An adjacent word that occurs $f$ times has the weight $a = 0.25 \, f / (f + 10)$, since a rare
# word's vector is unsure.
#
# *Spherical k-means* then finds $K$ directions, and gives each use to the nearest. It alternates
# between that step and turning each direction to the mean of its uses, and keeps the best of ten
# random starts. It looks at 2,000 uses at most. The others go to the nearest direction, so the time
# grows linearly.

# %% tags=["nbval-ignore-output"]
found = senses(text.lines, [term], senses=2, embeddings=embeddings)
uses = found.concordance()
truth = uses.word.str.lower().str.contains(first, regex=False).map({True: first, False: second})
counts = pd.crosstab(uses.sense, truth).rename_axis(index="kind", columns=None)
counts["context words"] = [", ".join(kind.contexts[:5]) for kind in found.words[term].kinds]
table(counts, f"The two kinds of use of the made-up word, in {text.name}.")

# %% [markdown]
# ## How many kinds, and how firm?
#
# Ask k-means for six clusters and it gives six, whether or not they are there. Two checks guard
# against that.
#
# The *silhouette* chooses $K$. For one use, let $d_\text{in}$ be its mean cosine distance to the
# rest of its cluster, and $d_\text{out}$ that to the nearest other cluster. Its silhouette is
# $(d_\text{out} - d_\text{in}) / \max(d_\text{out}, d_\text{in})$. We try $K$ from 2 to 6, pass
# over a partition with a cluster under 2% of the uses, and keep the best mean silhouette.
# A silhouette cannot speak for $K = 1$. So if even the two most different clusters have a cosine of
# 0.4 or more, corrected for noise as in {doc}`20_change`, the word has one kind of use.
#
# *Firmness* asks whether other documents would give the same cluster {cite:p}`hennig2007`. Draw the
# documents with replacement, cluster again, and take the cluster's Jaccard index with its best
# match: the uses that the two share, over those that either has. Firmness is the mean over 20 such
# resamples. Do not build on a kind that is under 0.6.

# %% tags=["nbval-ignore-output"]
fits = {k: senses(text.lines, [term], senses=k, embeddings=embeddings) for k in (2, 4, 6)}
firm = {f"K = {k}": pd.Series([u.firmness for u in f.words[term].kinds]) for k, f in fits.items()}
firm = pd.DataFrame(firm).rename(index=lambda row: f"kind {row + 1}")
table(firm, "The firmness of each kind, when more and more kinds are asked for.")

# %% [markdown]
# Do the clusters match what people call senses? In two public sets, each use has a sense that
# people gave it. CoarseWSD-20 {cite:p}`loureiro2021` has 20 nouns whose senses are far apart, such
# as *apple*. DWUG English {cite:p}`schlechtweg2021` has 46 words with fine distinctions, and most
# of them have one dominant sense. The *adjusted Rand index* is 1 if two partitions agree, and 0 on
# average by chance. We chose the settings on every second word, and left the others for testing.

# %% tags=["hide-input"]
METHODS = {
    "senses": "senses",
    "mean vectors": "k-means on mean vectors",
    "tf-idf": "k-means on TF-IDF",
    "encoder": "senses on a pretrained encoder",
}
SETS = {"coarsewsd20": "CoarseWSD-20", "english-dwug": "DWUG English"}
scores = pd.concat([recorded("senses"), recorded("encoder_senses")]).replace({"set": SETS})
scores = pd.concat([scores, scores.assign(half="all")]).replace({"half": {"development": "tuned"}})
ari = scores.pivot_table("ari", "method", ["set", "half"]).loc[list(METHODS)].rename(METHODS)
table(
    ari.rename_axis(index=None, columns=[None, None]),
    "Recorded: the mean adjusted Rand index with people's senses. Each method chooses its own K.",
)

# %% tags=["remove-cell"]
glue("senses_coarse", ari.loc["senses", ("CoarseWSD-20", "all")])
glue("senses_fine", ari.loc["senses", ("DWUG English", "all")])
ours = scores[(scores.method == "senses") & (scores.half == "all")]
glue("senses_right_number", (ours.kinds == ours.senses).mean(), ".0%")

# %% [markdown]
# Coarse senses come out well, with {glue:text}`senses_coarse` over all the words. Fine ones do not,
# with {glue:text}`senses_fine`, and the gap between the two halves shows how much that depends on a
# few words. The number of clusters equals the number of senses for only
# {glue:text}`senses_right_number` of the words, which is why we say *kinds of use*.
# `python -m study senses encoder` makes the table. The encoder is described at the chapter's end.
#
# ## Shares, and whether they differ
#
# A kind's *share* in a period is its part of the word's $n$ uses there. Those uses are not
# independent, since a speech tends to keep to one kind. If the typical use stands in a document
# with $m$ uses, and two uses in one document have the correlation $\rho$, they are as precise as
#
# $$
# n_\text{eff} = \frac{n}{1 + \rho \, (m - 1)}
# $$ (eq-senses-effective)
#
# independent ones. We estimate $\rho$ from all the periods, lower $n_\text{eff}$ if the period's
# documents disagree by more than that, and give Wilson's interval for $n_\text{eff}$ trials. Where
# the design of {doc}`20_change` counts a speaker's documents as one, the speaker takes the place of
# the document, here and below.
#
# The clustering never saw the periods. So if they make no difference, dealing the documents to the
# periods at random gives shares that differ as much as the real ones, and the part of the deals
# that do so is an honest $p$-value. What is dealt is each document's shares, less what any
# covariates explain. We do not flip signs, as `compare` does: that takes a share to be as likely
# above its mean as below, and a rare kind's share is nearly always a little below.
#
# ## Dating a change
#
# The obvious way is to try every date, keep the one that best separates before from after, and
# test that. Try it on pure noise.

# %%
rng = np.random.default_rng(0)
noise, before = rng.normal(size=(2000, 100)), np.arange(5, 96)
sums = (noise - noise.mean(1, keepdims=True)).cumsum(1)[:, before - 1]
z = np.abs(sums) / np.sqrt(before * (100 - before) / 100)
print(f"a date fixed in advance is significant in {np.mean(z[:, 45] > 1.96):.0%} of the series")
print(f"the best date is significant in {np.mean(z.max(1) > 1.96):.0%}")

# %% [markdown]
# The search finds a date in noise. It also finds one in any steady drift, near the middle. Both
# faults have one cure: test the *best* step against a *line*. (A steady drift is one word's gradual
# change. The *general* drift, of {doc}`20_change`, is how far other words move.)
#
# Let $y_d$ be the mean of the occurrence vectors in document $d$, as in {doc}`20_change`, and $t_d$
# its date. The kinds of use play no part, so under the same design `compare` and `senses` date a
# word alike. We fit
#
# $$
# y_d = \alpha + \beta \, t_d + \delta \cdot 1[t_d \ge \tau] + \text{noise}
# $$ (eq-senses-step)
#
# by weighted least squares, where $\alpha$ is the level, $\beta$ the drift and $\delta$ a step at
# the date $\tau$. The statistic is the largest sum of squares that the step adds, over up to 24
# dates that leave 5% of the weight and three documents on each side. Each permutation of the
# line's residuals repeats the whole search, so the $p$-value allows for it. A word gets a date if
# $p \le 0.05$ and a step alone explains at least nine tenths of what a line alone does. The second
# condition keeps a drift that merely speeds up from getting one.
#
# The date itself comes from the step alone, and from the documents' own dates, whatever the bins.
# To locate it, project each $y_d$ on the direction of $\delta$, estimated without document $d$. Let
# $S(\tau)$ be the sum of squares that a step at $\tau$ explains in these numbers, and $\sigma^2$
# their noise. The estimate $\hat\tau$ has the largest $S$, and the interval spans every date with
#
# $$
# S(\hat\tau) - S(\tau) \le 7.35 \, \sigma^2 .
# $$ (eq-senses-interval)
#
# The constant is not the $1.96^2 = 3.84$ of an ordinary 95% interval, because $S$ has a kink at the
# true date and wanders like a random walk on each side of it {cite:p}`hansen2000`. The interval
# also spans any date at which a step in another direction fits nearly as well.
#
# Let us plant a date. Each line of the text gets a year at random, but lines with the second word
# get only years from 1987 on.

# %% tags=["nbval-ignore-output"]
dated = pd.DataFrame({"text": text.lines})
late = np.isin(dated.index + 1, uses.document[truth == second])
dated["year"] = rng.integers(np.where(late, 1987, 1950), 2020)
result = senses(dated, [term], by="year", bins=10, senses=2, embeddings=embeddings)
print(result.words[term].change.describe())
show(result.plot().figure, "The made-up word, whose second sense was planted in 1987.")

# %% [markdown]
# The study repeats this with pairs of words from the State of the Union addresses. A *whole* step
# replaces one word by the other, and a *half* step replaces half of its uses. Except in the last
# row, the dates are shuffled first, so that the planted change is the only one. Where presidents
# are shuffled, each keeps his speeches in one run, and they count as one.

# %% tags=["hide-input"]
dating = recorded("dating")
columns = {
    "dated, %": 100 * dating.dated,
    "covered, %": 100 * dating.covered,
    "years": dating.width,
}
table(
    pd.DataFrame(columns).set_axis(dating.case.tolist()),
    "Recorded: how many made-up words get a date, how often its interval covers the planted one, "
    "and the interval's median width.",
    digits=0,
)

# %% tags=["remove-cell"]
null = dating[dating.case.str.startswith("shuffled")]
planted = dating[dating.covered.notna() & ~dating.case.str.contains("real")]
glue("dating_null", f"{null.dated.min():.0%} to {null.dated.max():.0%}")
glue("dating_covered", planted.covered.min(), ".0%")
glue("dating_real", dating.covered.iloc[-1], ".0%")
glue("shares_covered", null.shares_covered.mean(), ".0%")
glue("shares_differ", f"{null.shares_differ.min():.0%} to {null.shares_differ.max():.0%}")

# %% [markdown]
# With no change, {glue:text}`dating_null` of the words get a date. Intervals cover a planted date
# at least {glue:text}`dating_covered` of the time. With the real dates that is
# {glue:text}`dating_real`, since there the two words have changes of their own, which compete. In
# the runs with no change, the intervals for shares cover {glue:text}`shares_covered` of the time,
# and the test of shares rejects {glue:text}`shares_differ`. `python -m study dating` makes these.
#
# ## Two real words
#
# These results are from the 233 State of the Union addresses of 1790 to 2021, which
# [the manual](../book/manual/senses.md) saves as `sotu.jsonl`:
#
# ```console
# $ cca-embed senses sotu.jsonl --word climate --by year --bins 20 --cite name --senses 3
# $ cca-embed senses sotu.jsonl --word power --by year --bins 20 --cite name
# ```
#
# Twenty years hold too few presidents to count each as one, so here each speech counts. The
# manual's wider periods count each president once, which gives other dates and wider intervals.

# %% tags=["hide-input"]
cases = recorded("senses_cases")


def follow(word):
    rows = cases[cases.word == word]
    figure, axes = plt.subplots()
    for (sense, own), marker in zip(rows.groupby("sense"), "os^Dv*", strict=False):
        x, label = own.group + 8 + 1.6 * sense, ", ".join(own.contexts.iloc[0].split(", ")[:3])
        (line,) = axes.plot(x, 100 * own.share, marker=marker, label=literal(label))
        axes.vlines(x, 100 * own.low, 100 * own.high, line.get_color(), linewidth=1, alpha=0.5)
    change = rows.iloc[0]
    if pd.notna(change.change_date):
        axes.axvspan(change.change_low, change.change_high, color="0.9", zorder=0)
        axes.axvline(change.change_date, color="0.3", linestyle="--", linewidth=1)
    axes.set(xlabel="Year", ylabel="Share of the uses (%)")
    figure.legend(loc="outside upper left", frameon=False)
    caption = "with 95% intervals. The dashed line and its band mark the greatest change."
    show(figure, f"Recorded: the kinds of use of “{word}”, {caption}")
    kinds = rows.groupby("sense").agg(
        uses=("count", "sum"),
        firmness=("firmness", "first"),
        passage=("example", "first"),
        source=("source", "first"),
    )
    table(
        kinds.rename_axis("kind").reset_index(),
        f"A typical use of each kind of “{word}”.",
        index=False,
    )


follow("climate")

# %% tags=["remove-cell"]
for word, rows in cases.groupby("word"):
    glue(f"case_{word}_uses", int(rows["count"].sum()))
    glue(f"case_{word}_kinds", int(rows.chosen.max()))
    date, low, high = rows.iloc[0][["change_date", "change_low", "change_high"]]
    glue(f"case_{word}_date", None if pd.isna(date) else f"{date:.0f} ({low:.0f} to {high:.0f})")

# %% [markdown]
# *Climate* is first a word for the land, beside its soil and its produce. In the twentieth century
# it is mostly a figure of speech, and around 2000 it becomes half of *climate change*. There are
# only {glue:text}`case_climate_uses` uses, so most periods' intervals are very wide. The greatest
# change is dated {glue:text}`case_climate_date`. That interval spans both changes, since these
# few uses cannot say which was the greater.
#
# We asked for three kinds. Left to itself the command chooses {glue:text}`case_climate_kinds`,
# but the third is small and not firm, and other vectors can miss it. With two, the figurative uses
# must join another kind, and climate change can seem to begin decades early. Only the passages show
# that. So always try one kind more than the command chose.

# %% tags=["hide-input"]
follow("power")

# %% [markdown]
# *Power* has {glue:text}`case_power_uses` uses, so its intervals are narrow. Through the nineteenth
# century it mostly means the authority that the Constitution grants. Then that gives way to power
# as a resource: water power, purchasing power, military power. The date is
# {glue:text}`case_power_date`. A dictionary would split the second kind into several senses.
#
# ## Where it misleads
#
# **A kind of use may be only a subject, or a style.** Run the same command on *the*, which has not
# changed its meaning. It gets {glue:text}`case_the_kinds` kinds, which are subjects such as
# treaties and revenue, and a change dated {glue:text}`case_the_date`. What changed is the address
# itself, from a written report on the government's business to a speech for the public. Every word
# shares in that, *power* included. So run a few dull words as a control, and see whether `compare`
# puts yours above the general drift.
#
# - **One date for many changes.** A word that changed twice gets the larger change, or an interval
#   that spans both. A step beside a stronger drift gets no date. Look at the figure.
# - **A date may be a speaker's.** With one speaker at a time, a new use and a new speaker look the
#   same. `--together name` makes the test allow for that.
# - **Rare senses are lost.** k-means prefers clusters of like size. It will split a dominant sense
#   by subject before it sets apart one that has a twentieth of the uses.
# - **The intervals take the clusters as given.** They leave out uses that are in the wrong cluster,
#   and the chance of other clusters. Read the labelled concordance before you cite a share.
# - **A $p$-value is for one word.** Among twenty words, expect one to get a date by chance.
#
# ## How much did it change?
#
# The `distance` of {doc}`20_change` measures a change of contexts. Is that a change of *meaning*?
# In six sets people rated how much words changed between two periods: SemEval English
# {cite:p}`schlechtweg2020`, DWUG English and German {cite:p}`schlechtweg2021`, NorDiaChange
# {cite:p}`kutuzov2022` and the two parts of RuSemShift {cite:p}`rodina2020`. We train on each
# set's own passages, and take Spearman's rank correlation with the ratings.
#
# The usual method trains [skip-gram](08_competitors.ipynb) on each period, rotates one space onto
# the other by [Procrustes](21_alignment.ipynb), and takes each word's cosine distance. Ours is
# untuned, with 100 dimensions and a window of 10. The other peer is a small pretrained transformer,
# `paraphrase-multilingual-MiniLM-L12-v2` {cite:p}`reimers2020`. It gives each use a vector, which
# goes into `compare` by [the manual's recipe](../book/manual/senses.md).

# %% tags=["hide-input"]
graded = pd.concat([recorded("change_graded"), recorded("encoder_change")])
by_set = graded.pivot(index="set", columns="method", values="spearman")
NAMES = {
    "compare": "compare",
    "skipgram": "skip-gram",
    "encoder": "pretrained",
    "shuffled": "shuffled",
}
shown = by_set[list(NAMES)].rename(columns=NAMES)
shown.loc["mean"] = shown.mean(skipna=False)
table(
    shown.rename_axis(index=None, columns=None),
    "Recorded: Spearman's correlation with people's ratings of change. The last column is compare "
    "with the periods shuffled.",
)

# %% tags=["remove-cell"]
glue("graded_ours", by_set["compare"].mean())
glue("graded_skipgram", by_set.skipgram.mean())
glue("graded_small", by_set["50 dimensions"].mean())
glue("graded_shuffled", by_set.shuffled.mean())
glue("graded_encoder", by_set.encoder.mean())
glue("graded_ours_dwug", by_set["compare"][by_set.encoder.notna()].mean())
glue("graded_margin", ((graded.high - graded.low)[graded.method == "compare"] / 2).mean())

# %% [markdown]
# On average `compare` reaches {glue:text}`graded_ours` and skip-gram {glue:text}`graded_skipgram`.
# A set has few words, so each figure has a 95% margin of about ±{glue:text}`graded_margin`, and
# only the means are worth comparing. Skip-gram is level on both Russian sets. Its models had one
# seed, and tuning would probably raise them.
#
# The last column is a warning. With the periods shuffled nothing has changed, yet the order of the
# distances still agrees with the ratings, at {glue:text}`graded_shuffled`. The likely cause is
# that `distance` is steadied by that of other words as frequent, which ranks a word with varied
# uses a little higher, and words that changed do have varied uses. So the order of small
# distances is no evidence of change. Go by the interval and by $q$.
#
# On the two DWUG sets the pretrained encoder reaches {glue:text}`graded_encoder`, against our
# {glue:text}`graded_ours_dwug`. It is small, was made for whole sentences, and here reads
# lemmatised text. Expect far more of a large encoder that was trained for this very task, such as
# [XL-LEXEME](https://aclanthology.org/2023.acl-short.135.pdf). If ranking by change of meaning is
# your whole question, and such a model covers your language and period, use it.
#
# Two settings of `compare` might matter. A smaller *damping* in {eq}`eq-change-occurrence` lets
# function words count less, and fewer dimensions are less noisy. To see whether a choice carries
# over, choose the best setting on three languages and score it on the fourth.

# %% tags=["hide-input"]
tried = graded[graded.method.str.contains("damping|dimensions")]
by_language = tried.pivot_table("spearman", "method", "language")
chosen = {name: by_language.drop(columns=name).mean(axis=1).idxmax() for name in by_language}
by_language.loc["chosen without it"] = [by_language.loc[m, name] for name, m in chosen.items()]
table(
    by_language.rename_axis(index=None, columns=None),
    "Recorded: the same correlation under other settings, by language. The default has a damping "
    "of 0.001 and 200 dimensions, and each row changes one of them.",
)

# %% [markdown]
# A damping of 0.001 beats 0.01 in every language, and is the default. Fifty dimensions do better
# still in every language, with a mean of {glue:text}`graded_small`, so try `--dim 50` when a
# ranking is all you want. It is not the default, because the same vectors give the neighbours and
# the kinds of use, which need more, and because these sets are all small.
# `python -m study change_graded encoder` makes both tables.
#
# ## Summary
#
# - Clusters of occurrence vectors recover coarse senses, and also subjects and styles. Call them
#   kinds of use, check their firmness, and read their passages.
# - They are found without the groups, so their shares can be tested, though with few speakers the
#   test rejected twice as often as it should. Intervals count documents, not uses.
# - A date needs a step that beats a line, by a test that repeats the search.
# - `distance` agrees with people only moderately. Use it to find words worth reading.
#
# ## Exercise
#
# Replace the planted step by a drift: let the second word's lines grow steadily more likely with
# the years. Do the shares differ between decades? Does the word get a date?

# %% tags=["solution", "nbval-ignore-output"]
rising = np.sqrt(rng.random(len(dated)))  # its density grows in a line from 0
dated["year"] = 1950 + (70 * np.where(late, rising, 1 - rising)).astype(int)
drift = senses(dated, [term], by="year", bins=10, senses=2, embeddings=embeddings).words[term]
print(f"the shares differ, with p = {drift.p:.3f}")
print(drift.change.describe())
# A test of shares says that something changed. It takes the second test to say that it had a date.
