# %% [markdown]
# # Change and difference
#
# Did "climate" move between 1950 and 2020? Do two parties mean the same by "freedom"? Any two sets
# of texts give a word two different vectors, so the question is always whether they differ by more
# than chance. This chapter builds the answer that [`compare`](../book/manual/comparing.md) gives,
# one failure at a time. Then it checks that answer where the truth is known, and puts it to two
# collections of speeches.

# %% tags=["parameters"]
corpus = None  # a path to your own text, or None for the embedded sample
n_components = 100
n_documents = 300  # the text is cut into this many equal pieces
n_authors = 16  # and each run of pieces is given an author
seed = 0

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from cca_embed import SmoothedCCA
from cca_embed.analysis import compare, concordance
from cca_embed.chapters import glue, load_corpus, show, table
from cca_embed.datasets import recorded
from cca_embed.text import tokenize

text, rng = load_corpus(corpus), np.random.default_rng(seed)
stream = np.array([word for line in text.tokens.lines() for word in (*line, "\n")], object)
documents = np.array_split(stream, n_documents)
authors = np.arange(n_documents) * n_authors // n_documents
rows = pd.DataFrame({"text": map(" ".join, documents), "author": authors})
rows["side"] = (rng.permutation(n_authors) % 2)[authors]
tokens = tokenize(rows, preprocess="none")
embeddings = SmoothedCCA(n_components).fit(tokens).embeddings_

glue("name", text.name)
glue("n_documents", n_documents)
glue("n_authors", n_authors)

# %% [markdown]
# ## The naive comparison
#
# We cut {glue:text}`name` into {glue:text}`n_documents` documents, gave each run of them to one of
# {glue:text}`n_authors` "authors", and dealt the authors to two sides at random. So the sides mean
# nothing, and any difference that we find between them is a false one.
#
# A model for each side would need aligning ({doc}`21_alignment`), and thousands of uses of each
# word. Instead we train one model on everything, and describe each *occurrence* of a word by the
# words around it {cite:p}`rodriguez2023`. Let a context word $a$ stand $j_a$ places away, and have
# the centred unit vector $v_a \in \R^k$, the count $f_a$ and the share $\pi_a$ of the text. The
# occurrence is the unit vector in the direction of
#
# $$
# \sum_{a} \frac{1}{j_a} \cdot \frac{0.001}{0.001 + \pi_a} \cdot \frac{f_a}{f_a + 10} \, v_a .
# $$ (eq-change-occurrence)
#
# The sum is over ten words on each side, without the word itself. The nearest words count most:
# they show how the word is used, and far ones only the subject. The other two weights turn down the
# commonest words, which say little, and the rarest, whose vectors are unsure. The constant 0.001 is
# the *damping*. A word's *usage* in a group is the mean of its occurrences there.
#
# The obvious analysis takes one minus the cosine of the two sides' usages, and tests it as if every
# document were independent. We try it on a sample of words.

# %% tags=["tolerance-3"]
ranks = np.geomspace(60, max(61, np.sum(tokens.frequencies >= 30)), 150).astype(int)
words = [word for word in dict.fromkeys(tokens.words[rank] for rank in ranks) if word.isalpha()]
uses = concordance(tokens, words, embeddings=embeddings, width=1)
means = pd.DataFrame(uses.vectors).groupby([uses.frame.term, uses.fields.side]).mean()
units = means.div(np.linalg.norm(means, axis=1), axis=0)
plain = 1 - (units.xs(0, level="side") * units.xs(1, level="side")).dropna().sum(axis=1)

shared = {"words": words, "embeddings": embeddings, "explain": 0}
naive = compare(tokens, "side", together="none", **shared)
default = compare(tokens, "side", **shared)
for name, result in {"naive": naive, "default": default}.items():
    glue(f"false_{name}", np.mean(result.frame.p.dropna() <= 0.05), ".0%")

# %% tags=["hide-input"]
found = default.frame.dropna(subset="p").set_index("word")
found = found.assign(plain=plain, count=found.n_group + found.n_baseline)
figure, axes = plt.subplots(1, 2, figsize=(6.4, 2.9), sharey=True)
for panel, name, title in zip(axes, ("plain", "distance"), ("naive", "compare"), strict=True):
    panel.scatter(found["count"], found[name], s=9, alpha=0.6, linewidths=0)
    panel.set(xscale="log", xlabel="count of the word", title=title)
    panel.tick_params(which="minor", labelbottom=False)
axes[0].set(ylabel="distance", ylim=(-0.05, 1.1))
show(figure, f"Distances between two random sets of authors of {text.name}, live. The truth is 0.")

# %% [markdown]
# It fails twice. The naive distance is far from zero, and the further the rarer the word. And
# the naive test gives $p \le 0.05$ to {glue:text}`false_naive` of the words, where a sound one
# would give it to 5%: an author keeps to a subject, so one author's documents repeat the same
# evidence. With no options, `compare` gives it to {glue:text}`false_default`, and says what it did:

# %%
print(*default.describe(), sep="\n")

# %% [markdown]
# A third failure needs dates. Suppose that one side wrote mostly early and the other mostly late.
# Then every word that changed with the times differs between them, though at any one date they
# speak alike. We date the documents in their order, and toss a coin for each whose bias moves.

# %% tags=["tolerance-3"]
dated = rows[["text"]].assign(year=1900 + np.arange(n_documents) * 100 // n_documents)
dated["side"] = rng.random(n_documents) < np.where(dated.year < 1950, 0.1, 0.9)
dated = tokenize(dated, preprocess="none")
for name, adjust in {"ignored": "none", "held": ()}.items():
    p = compare(dated, "side", adjust=adjust, **shared).frame.p.dropna()
    glue(f"dates_{name}", np.mean(p <= 0.05), ".0%")

# %% [markdown]
# With the dates ignored, {glue:text}`dates_ignored` of the words have $p \le 0.05$. Compared at
# equal dates, as they are by default, {glue:text}`dates_held` do. (That is one toss of the coins;
# the study below makes many.) One regression mends all three failures.
#
# ## One regression
#
# A *cluster* is a set of documents that may resemble each other, such as an author's. We assume
# only that different clusters are independent. For one word, let document $d$ have $n_d$
# occurrences, whose mean is $y_d \in \R^k$. Let $x_d$ be 0 in the baseline and 1 in the other
# group, and let $z_d$ hold a constant and the *covariates*, which are what we want to keep equal.
# The model is
#
# $$
# y_d = x_d \, \beta + \Gamma z_d + \text{noise} ,
# $$ (eq-change-model)
#
# so $\beta \in \R^k$ is the difference in usage at equal covariates, and the matrix $\Gamma$ holds
# the covariates' own effects. A category enters $z_d$ as an indicator for each value. A date or
# number enters as a line with bends, and gets more of them the more clusters use the word. If $x_d$
# is a number, such as a rating of ideology, the same model gives a trend.
#
# The tenth use by one author says less than the first. So if the cluster of $d$ has $m_d$ uses in
# all, we fit by least squares with the weights
#
# $$
# w_d = \frac{n_d}{1 + 0.05 \, (m_d - 1)} .
# $$ (eq-change-weights)
#
# These are the best weights if two uses in a cluster have a correlation of 0.05. Write $\tilde x$
# and $\tilde y$ for what is left of $x$ and $y$ after regressing each on $z$. Cluster $c$ then has
# a *score* $g_c \in \R^k$, and the scores add up to the estimate:
#
# $$
# g_c = \sum_{d \in c} w_d \, \tilde x_d \, \tilde y_d ,
# \quad
# \hat\beta = \frac{\sum_c g_c}{\sum_d w_d \, \tilde x_d^2} .
# $$ (eq-change-score)
#
# Without weights or clusters this is the regression of the R package conText, whose quick start
# regresses 924 uses of "immigration" in Congress on party and gender. From the same vectors, our
# code gives its figures (`python -m benchmarks.context_regression`).

# %% tags=["hide-input"]
oracle = recorded("change_context").replace(
    {"norm": "squared length", "corrected": "less its variance"}
)
table(oracle, "Recorded: our regression beside conText's published figures.", digits=4, index=False)

# %% [markdown]
# ## The test: flip the clusters' signs
#
# If the group makes no difference, each score is as likely to point one way as the opposite way.
# If it does, the scores agree, and their sum is long. So we give each cluster a sign
# $s_c = \pm 1$, and ask what share of all choices of signs make
#
# $$
# T(s) = \frac{\norm{\sum_c s_c \, g_c}^2}{1 - h(s)}
# $$ (eq-change-statistic)
#
# as large as it is with no sign flipped. That share is $p$. Here $h(s)$ is the part of the flipped
# $\tilde x$ that the covariates explain, as an $R^2$. It is 0 with no flip. Fitting the covariates
# has removed that part of the noise from every flipped sum, so without the division flipped sums
# are too short, and the test rejects too often {cite:p}`desantis2025`. An author who writes on both
# sides is one cluster with one sign, which makes the test a paired one.
#
# Given no word, `compare` tests every frequent one and sorts the results. Such a *ranking* makes
# tens of thousands of tests, so we use a short cut. The flips are a random subgroup
# of 1,024 of all the choices, which keeps the test valid {cite:p}`koning2024`, and one
# Walsh–Hadamard transform gives $T$ for all of them. Many clusters are first dealt at random into
# 32 pools on each side, and 3,000 evenly spaced uses stand for a group that has more.
#
# Few clusters limit what can be shown: three on each side have only 32 different flips. And where a
# handful of clusters face a great many, a tiny $p$ would rest on the handful varying no more than
# the rest. So $p$ is never below $2^{-1.5\nu}$, where $\nu$ is the number of equal clusters that
# would carry as much information.
#
# **On a ranking, go by $q$ and not by $p$.** Among 5,000 words that do not differ, 250 have
# $p \le 0.05$. The column $q$ is the false-discovery rate: of the rows with $q \le 0.05$, about one
# in twenty at most is expected to be chance. Where 1,024 flips are too few to settle $q$, the
# smallest $p$-values get more.
#
# ## The distance: take the noise off
#
# The regression predicts a usage for each group at the same, average covariates. Call the true ones
# $\mu_A$ and $\mu_B$. If the estimate $\hat\mu_A$ has the covariance matrix $V_A$, then
#
# $$
# \E \norm{\hat\mu_A}^2 = \norm{\mu_A}^2 + \tr V_A .
# $$ (eq-change-inflated)
#
# Noise lengthens a vector, so the plain cosine is too small, and the more so the rarer the word.
# That was the first failure. But each cluster's residuals show how far it pulled the estimate. The
# squared lengths of those pulls add up to an estimate of $\tr V_A$, once each is enlarged for the
# share of its own noise that the fit absorbed {cite:p}`bell2002`. Let $\ell_{AA}$ be
# $\norm{\hat\mu_A}^2$ less that estimate, and correct $\ell_{BB}$ and the product $\ell_{AB}$ in
# the same way. The distance is
#
# $$
# \delta = 1 - \frac{\ell_{AB} + r}{\sqrt{(\ell_{AA} + r)(\ell_{BB} + r)}} ,
# $$ (eq-change-distance)
#
# with $r = 0.003$. This ridge is for words such as "and". They go with anything, so their usage is
# near zero, and without it the least change would turn them round.
#
# The estimate of the cosine $1 - \delta$ has two kinds of error. One is linear in the noise, and
# vanishes as the usages meet. The other is noise times noise, and does not. The clusters' pulls
# give both, as functions of the true cosine. The 95% interval holds every cosine from which the
# estimate lies within about two of its own standard errors, or more if the clusters are few. It is
# an approximation, so it is extended to 0 wherever the test gives $p > 0.25$.
#
# ## Drift
#
# Real periods differ as a whole, in style and in subject, and then nearly every frequent word
# differs a little. A word's *drift* is the median distance of a hundred other words that are about
# as frequent. A word is worth a look when it stands above its drift, and not merely above zero.
#
# Those hundred words also steady the distance, since a rare word could still lead by luck.
# `compare` reports the mean of two estimates, kept inside the interval. One moves $\delta$ towards
# the drift, the further the noisier it is. The other corrects the plain cosine by the factor that
# is usual among the hundred. And since a shift that all words share would fill every distance, the
# products in {eq}`eq-change-distance` shrink its direction until its squared length is under 0.005.
# The test does not do this. So a word can have a small $q$ and a distance near 0, and its row then
# reads "slight".
#
# Now a change that is real. We deal the documents into four periods, and swap two words in none of
# their uses in the first two, in 40% in the third and in 80% in the fourth. A third word is left
# alone.

# %%
word, other, control = text.pick("water", "war", "city")
periods = rng.permutation(len(documents)) % 4
planted = []
for document, period in zip(documents, periods, strict=True):
    swap = rng.random(len(document)) < (0, 0, 0.4, 0.8)[period]
    swapped = np.where(document == word, other, np.where(document == other, word, document))
    planted.append({"text": " ".join(np.where(swap, swapped, document)), "period": period + 1})
result = compare(planted, "period", words=[word, control], embeddings=embeddings, explain=0)

# %% tags=["hide-input"]
show(
    result.plot(plt.subplots(figsize=(6.4, 4))[1]).figure,
    f"Live on {text.name}: “{word}” takes over the uses of “{other}” in periods 3 and 4. The "
    "periods are random, so the drift lies along the axis. The case study below has a real one.",
)

# %% [markdown]
# ## The default design
#
# Nobody should have to know these traps to avoid them, so `compare` chooses its design from the
# documents' fields. Copies count once. A field whose values lie mostly within groups, as speakers
# lie within parties, gives the clusters. The date is a covariate if the groups are spread
# differently over it. [The manual](../book/manual/comparing.md) has the rules.
#
# The recorded study gives real speeches labels that mean nothing, in each way that defeats the
# naive test, and ranks all words with no options (`python -m study change_calibration`). Then it
# swaps eight common words with each other in three quarters of their uses in one group.

# %% tags=["hide-input"]
names = {
    "presidents": "A coin for each president since 1946",
    "rising": "The same since 1913, with a bias that rises",
    "eight-presidents": "Four presidents against four",
    "sentences": "A row for each sentence, a coin for each speech",
    "copies": "A coin for each sentence; 1% appear ten times",
    "two-speeches": "2 speeches against 76",
    "five-speeches": "5 speeches against 73",
    "twelve-speeches": "12 speeches against 66",
    "years": "UN speeches: one group is 20% early and 80% late",
}
arms = {
    arm: part.set_index("design").filter(names, axis=0).rename(names)
    for arm, part in recorded("change_calibration").groupby("arm")
}
safe, swaps = arms["default"], arms["planted"]
ran = (safe.draws - safe.refused).astype(str)
checks = {
    "naive: p ≤ 0.05": arms["naive"].rejected.map("{:.0%}".format),
    "default: p ≤ 0.05": safe.rejected.map("{:.1%}".format),
    "runs with a discovery": safe.any_discovery.map("{:.0f} of ".format) + ran,
    "swaps found": (swaps.discoveries / swaps.tests).map("{:.0%}".format),
}
checks = pd.DataFrame(checks).rename_axis(None)
checks.loc[safe.rejected.isna(), checks.columns[1:]] = "refused"
table(
    checks,
    "Recorded: the share of words with p ≤ 0.05 under meaningless labels, the runs in which any "
    "has q ≤ 0.05, and the share of the swapped words that do.",
)
simulated, resampled = recorded("change_simulation"), recorded("change_coverage")
even, noisy = simulated[simulated.spread == 1], simulated[simulated.spread > 1]
ranges = {
    "covered_simulated": even.covered,
    "covered_resampled": resampled.covered,
    "covered_noisy": noisy.covered,
    "rejected_noisy": noisy.rejected,
}
for name, shares in ranges.items():
    glue(name, f"{shares.min():.0%} to {shares.max():.0%}")
glue("scenarios", len(even))

# %% [markdown]
# The default keeps its level wherever the naive test loses it, and errs on the safe side with few
# clusters. In {glue:text}`scenarios` simulated settings (`python -m study change_simulation`), the
# 95% intervals cover the truth {glue:text}`covered_simulated` of the time. For presidents and
# speeches that are resampled and adjusted for their dates, they cover
# {glue:text}`covered_resampled`. The weak spot is a small group that varies three times as much as
# a large one. There {glue:text}`rejected_noisy` of the $p$-values are under 0.05, and the intervals
# cover {glue:text}`covered_noisy`.
#
# The last check is of *power*, the chance of finding a real change, with independent speeches.

# %% tags=["hide-input"]
power = recorded("change_power").assign(hits=lambda rows: rows.rejected * rows.tests)
power = power.groupby(["share", "fewest"])[["hits", "tests"]].sum()
figure, panel = plt.subplots()
for (share, part), marker in zip(power.groupby("share"), "xso^", strict=True):
    counts = part.index.get_level_values("fewest")
    panel.plot(1.5 * counts, part.hits / part.tests, marker=marker, label=f"{share:.0%}")
panel.set_xscale("log")
panel.set_xticks(1.5 * counts, [f"{count}–{2 * count - 1}" for count in counts])
panel.minorticks_off()
panel.set(
    xlabel="uses of the word in the changed group", ylabel="share with p ≤ 0.05", ylim=(0, 1.03)
)
panel.legend(title="uses replaced", loc="lower center", bbox_to_anchor=(0.5, 1), ncols=4)
show(figure, "Recorded: power against frequency, for changes planted in half of the speeches.")

# %% [markdown]
# Power depends on how much changed more than on the count: a new use that takes half of a word's
# occurrences is mostly found in a few dozen, and one that takes a quarter needs hundreds.
# {doc}`22_senses` sets the distance beside people's judgements of real changes, and dates them.
#
# ## Two case studies
#
# `python -m study change_cases` records both. [The manual](../book/manual/comparing.md) shows how
# to get the two files of speeches.
#
# ### The United Nations
#
# The first is 3,719 statements in the General Debate, from 1946 to 2022 {cite:p}`baturo2017`. The
# same countries speak in every decade, so the design pairs the statements by country.
#
# ```console
# $ cca-embed compare un.jsonl --by year --bins 10 --baseline 1950 \
#     --word climate --word security --word sovereignty -o paths.pdf
# ```

# %% tags=["hide-input"]
cases = recorded("change_cases").fillna({"contexts_group": "", "contexts_baseline": ""})
paths = cases[cases.case == "paths"].dropna(subset="p").astype({"group": int}).sort_values("group")
figure, panel = plt.subplots()
for shift, ((name, part), marker) in enumerate(zip(paths.groupby("word"), "os^", strict=True)):
    part = part.set_index(part.group + 0.6 * (shift - 1))[["distance", "low", "high"]]
    part.loc[1950] = 0.0
    part = part.sort_index()
    (drawn,) = panel.plot(part.distance, marker=marker, label=name)
    panel.vlines(part.index, part.low, part.high, color=drawn.get_color(), linewidth=1)
drift = pd.concat([paths.groupby("group").drift.median(), pd.Series({1950: 0.0})]).sort_index()
panel.plot(drift, "--", color="0.5", linewidth=1.2, label="drift")
panel.set(xlabel="decade", ylabel="distance from the 1950s", ylim=(0, None))
panel.legend(loc="upper left")
show(
    figure,
    "Recorded: three words in the General Debate, with 95% intervals. The dashed line is the "
    "drift: how far a usual word has moved.",
)


def first_three(cells):
    return [", ".join(cell.split(", ")[:3]) for cell in cells]


ranking = cases[cases.case == "ranking"]
table(
    pd.DataFrame(
        {
            "word": ranking.word,
            "distance": ranking.distance,
            "contexts in the 1970s": first_three(ranking.contexts_baseline),
            "contexts in the 2010s": first_three(ranking.contexts_group),
        }
    ),
    "Recorded: the words that differ most between the 1970s and the 2010s.",
    index=False,
)
glue("ranking_tests", int(ranking.tests.iloc[0]))
glue("ranking_found", int(ranking.discoveries.iloc[0]))

# %% [markdown]
# "Climate" keeps near the drift until the 1980s, as a favourable climate for talks, and then leaves
# it for climate change. "Security" and "sovereignty" differ from the 1950s too, but in the end by
# less than the usual word does.
#
# Between the 1970s and the 2010s, {glue:text}`ranking_found` of {glue:text}`ranking_tests` words
# have $q \le 0.05$. Over forty years, that a word differs is no news. The ranking mixes shifts of
# sense with shifts of subject and of record-keeping, and only the contexts tell them apart.
#
# ### Two parties
#
# The second asks whether presidents of different parties use words differently, in the 233 State of
# the Union addresses.
#
# ```console
# $ cca-embed compare sotu.jsonl --by party
# ```

# %% tags=["hide-input"]
designs = {
    "naive": "--together none --adjust none",
    "dates": "--together none",
    "presidents": "--adjust none",
    "default": "(none)",
}
parties = cases.groupby("case").first().loc[list(designs)]
table(
    pd.DataFrame(
        {
            "options": designs.values(),
            "unit": ["speech", "speech", "president", "president"],
            "at equal dates": ["no", "yes", "no", "yes"],
            "tests": parties.tests.to_numpy(),
            "q ≤ 0.05": parties.discoveries.to_numpy(),
        }
    ),
    "Recorded: discoveries between the parties, under four designs.",
    index=False,
)
for case in ("naive", "default"):
    glue(f"parties_{case}", int(parties.discoveries[case]))

# %% [markdown]
# The naive design makes {glue:text}`parties_naive` discoveries. But a president repeats himself
# from year to year, and some of these parties were gone by 1830, so it has compared centuries and
# men. The default design makes {glue:text}`parties_default`. These speeches do not show that the
# parties differ, beyond the habits and the times of a few dozen presidents. Nor do they show that
# the parties agree: so few speakers leave wide intervals.
#
# ## Cost
#
# The corpus is held in memory, at about 12 bytes a token. `python -m benchmarks.comparing` times
# the UN speeches by decade, on the machine of {doc}`18_performance`. The two covariates are the
# country and the speech's length, and the one word is tested with `--embeddings`.

# %% tags=["hide-input"]
costs = recorded("bench_comparing")[["command", "seconds", "peak_gb", "ratio"]]
table(
    costs.rename(columns={"peak_gb": "peak GB", "ratio": "training runs"}),
    "Recorded: what comparing costs, beside training.",
    index=False,
)

# %% [markdown]
# ## Where it misleads
#
# - **Usage is not meaning.** A country's name differs between decades because the news does. Read
#   the examples before calling a difference a new sense.
# - **The design knows only the fields that it is given.** Without a field for the speaker, it takes
#   each speech as independent. Groups also differ in things that nobody recorded, so the test says
#   that they differ, and not why.
# - **Two files are two texts.** If each group is one or two documents, the clusters are blocks of
#   lines. A small $p$ then says that these books differ, not that their authors or centuries do.
# - **A large $p$ is no proof of sameness.** Look at the interval's upper end, and at the power.
# - **The top of a ranking flatters.** Of thousands of words, the first were also lucky. $q$ allows
#   for that, and the intervals do not.
# - **Distances belong to one run.** The space and the drift depend on the corpus, so compare words
#   within a run and never across runs.
#
# ## Summary
#
# - One model serves all groups, and a usage is the mean of a word's contexts in it.
# - The plain distance grows with a word's rarity. The clusters' residuals give that bias, and
#   {eq}`eq-change-distance` takes it off.
# - Regress on the group and the date, and flip the signs of whole clusters, never of documents that
#   share an author.
# - Judge a ranking by $q$, and a word by its drift and by the passages behind it.
#
# ## Exercise
#
# Label the documents by their place in the text, first half against second, and leave out the
# authors. What share of the words has $p \le 0.05$? Is the test broken?

# %% tags=["solution", "tolerance-3"]
in_order = rows[["text"]].assign(half=2 * rows.index // len(rows))
halves = compare(tokenize(in_order, preprocess="none"), "half", **shared).frame
print(f"{np.mean(halves.p.dropna() <= 0.05):.0%}")
# No. Neighbouring pieces of a text share a subject, so the halves really are about different
# things. With no field to say that the pieces belong together, each counts as fresh evidence.
