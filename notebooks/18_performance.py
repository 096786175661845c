# %% [markdown]
# # Performance
#
# How does the [default model](13_default_model.ipynb) compare with word2vec and fastText, in time,
# memory and quality? word2vec has two models, [CBOW and skip-gram](08_competitors.ipynb), and
# fastText {cite:p}`bojanowski2017` adds *subwords*, or fragments of words, to skip-gram. Apart from
# one live profile near the end, every figure here is recorded, by the scripts in `benchmarks/`.

# %% tags=["parameters"]
corpus = None  # a path to your own text for the live profile, or None for the embedded sample

# %% tags=["hide-input"]
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from cca_embed.chapters import HEADINGS, glue, load_corpus, show, table
from cca_embed.datasets import recorded

SIZES = ["wiki-4m", "wiki-40m"]
TEXTS = [*SIZES, "novels-de"]
COPIES, PREVIOUS = "a copy on each core", "previous release"
runs = recorded("bench").set_index(["corpus", "tool"]).sort_index()
scores = recorded("bench_scores")


def plain(frame):
    return frame.rename_axis(index=None, columns=None)


def scores_on(name, items="all"):
    chosen = scores[(scores.corpus == name) & (scores["items"] == items)]
    return chosen.pivot_table("score", "tool", "benchmark").sort_values("meaning", ascending=False)


# %% [markdown]
# ## Method
#
# **Text.** *wiki-40m* is 40 million tokens from the first 15,044 articles of a 2018 dump of English
# Wikipedia (CC BY-SA), a paragraph to a line, reduced to lower-case letters. *wiki-4m* is a tenth
# of it, drawn in blocks of 50 lines. *novels-de* is 9 million tokens of the German novels of
# {doc}`21_alignment`. None is part of the project. `make bench CORPUS=path` runs the comparison on
# any text.
#
# **Runs.** Each tool is a whole process, from a text file to a vector file, with the same tokens,
# 200 dimensions, a minimum count of 5 and two threads. The machine has two cores of an AMD EPYC,
# with Linux and Python 3.11. The default's time is the median of seven runs, and the other rows are
# single runs. gensim 4.4 reads through `corpus_file`, its route with no Python in the training
# loop.
#
# | Peer | Settings |
# | --- | --- |
# | `cbow` | gensim's defaults |
# | `skipgram-wide` | gensim's skip-gram, with window 10 and `sample=1e-4` |
# | `skipgram-tuned` | The same, with 20 epochs in place of 5 |
# | `fasttext` | gensim's, as skip-gram with `sample=1e-4`, `alpha=0.05` |
# | `fasttext-program` | fastText 0.9.3 itself, whose defaults those are. It must be on the `PATH` |
#
# **Ratios.** *Speed* is CBOW's wall-clock time over the tool's, within one run on an idle machine.
# The machine is virtual, and repeats of one command can differ by a third. CBOW is the fastest
# peer, and the weakest. The lead over it depends on the processor, and is smaller on one with a
# small cache. The other peers take hours, and ran once on a busy machine of an older type (Zen 3).
# Only their processor time is given, and it is good to a factor of two.
#
# ## Time and memory

# %% tags=["hide-input"]
COLUMNS = {
    "seconds": "Seconds",
    "cpu_seconds": "Processor seconds",
    "peak_gb": "Peak GB",
    "speed": "Speed",
}
for name in SIZES:
    untrained = ["--help", "neighbors", COPIES, PREVIOUS]
    costs = runs.loc[name].drop(untrained, errors="ignore").sort_values("cpu_seconds")
    caption = f"Each tool's time and memory. Recorded, on {name}."
    table(plain(costs[list(COLUMNS)].rename(columns=COLUMNS)), caption)

# %% tags=["remove-cell"]
for key, name in [("small", "wiki-4m"), ("large", "wiki-40m")]:
    glue(f"speed_{key}", runs.speed[name, "cca-embed"], ".1f")
seconds = runs.loc["wiki-4m"].seconds
glue("threads", seconds["cca-embed, one thread"] / seconds["cca-embed"], ".1f")
glue("ceiling", 2 * seconds["cca-embed, one thread"] / seconds[COPIES], ".0f")
glue("compile", seconds["cca-embed, first run"] - seconds["cca-embed"], ".0f")
glue("help", seconds["--help"], ".2f")
glue("neighbors", seconds["neighbors"], ".2f")

# %% [markdown]
# The default is {glue:text}`speed_small` times as fast as CBOW on wiki-4m, and
# {glue:text}`speed_large` times on wiki-40m.
# `python -m benchmarks.compare CORPUS` makes each table.
#
# word2vec wins on memory. It streams the text past its vectors, while we hold the counts as well.
# [`--memory`](../book/manual/training.md) trades time for less.
#
# On wiki-4m the first run after installing takes {glue:text}`compile` s longer, to compile kernels.
# `cca-embed --help` answers in {glue:text}`help` s, and `neighbors` on the wiki-4m vectors in
# {glue:text}`neighbors` s.
#
# ## Quality
#
# Some benchmarks can be solved by spelling alone: *walk* is to *walked* as *talk* is to *talked*.
# A mean over all of them would flatter any model with subwords. So `benchmarks.panel` keeps two
# means of the [benchmarks](../book/manual/evaluation.md#benchmarks) apart.
#
# - **Meaning** is the mean of MEN, SimLex-999, WordSim-353, SimVerb-3500, Google's semantic
#   analogies, BATS's encyclopedic ones, and three sets of categories counted as one. In German it
#   is that of Leviant and Reichart's (2015) SimLex-999 and WordSim-353.
# - **Form** is the mean of Rare Words and Google's syntactic analogies. In German it is Müller's
#   (2015) syntactic analogies.
#
# The default's constants were chosen on every second pair, word or section of each set, in both
# languages. The exceptions are two weights of spelling, which were adjusted once after the whole
# sets had been scored, to raise form in German. *Held out* is the other half, which is the fairer
# test. Its analogy sections differ in difficulty, so compare tools within a column, and not across
# columns.

# %% tags=["hide-input"]
for name in TEXTS:
    whole, held = scores_on(name), scores_on(name, "held-out")
    means = {"Meaning": whole.meaning, "Held out": held.meaning[whole.index], "Form": whole.form}
    means = pd.DataFrame(means | {"Form, held out": held.form[whole.index]})
    table(plain(means), f"Meaning and form on {name}. Recorded.", digits=1)

# %% [markdown]
# A mean can hide a weak spot. So here is the default beside the best peer on each whole benchmark.

# %% tags=["hide-input"]
NAMES = {name: HEADINGS[name] for name in ("men", "simlex999", "wordsim353")} | {
    "simverb3500": "SimVerb",
    "google-analogies/semantic": "Semantic",
    "bats-encyclopedic": "BATS",
    "categories": "Categories",
    "rare-words": "Rare",
    "google-analogies/syntactic": "Syntactic",
    "syntactic": "Syntactic",
}
for name in TEXTS:
    whole = scores_on(name).filter(NAMES).rename(columns=NAMES)
    peers = whole[~whole.index.str.startswith("cca-embed")]
    versus = {"Default": whole.loc["cca-embed"], "Best peer": peers.max(), "Which": peers.idxmax()}
    caption = f"The default and the best peer on each benchmark, on {name}. Recorded."
    table(plain(pd.DataFrame(versus)), caption, digits=1)
semantic = scores_on("wiki-40m")["google-analogies/semantic"]
glue("behind", semantic["skipgram-tuned"] - semantic["cca-embed"], ".0f")

# %% [markdown]
# On wiki-4m the default leads on every whole benchmark, though tuned skip-gram wins the held-out
# half of WordSim-353, and fastText's program comes close on form.
#
# In German it is ahead of tuned skip-gram on meaning, by less on the held-out half, and far ahead
# on form. Skip-gram narrowly wins WordSim-353.
#
# On wiki-40m tuned skip-gram is level on meaning, and wins the held-out half. Its lead comes from
# the relations between names: it wins the semantic analogies by {glue:text}`behind` points, and
# BATS. MEN is close, and the default is ahead on the other benchmarks. Telling many rare names
# apart takes dimensions: on the development half, `--dim 300` adds about a point of meaning.
#
# These are single runs, and a benchmark of a few hundred pairs is good to several points at best.
# Chapters {doc}`11 <11_evaluation>` and {doc}`12 <12_downstream>` repeat the comparison with paired
# intervals, on other text and on downstream tasks.

# %% tags=["hide-input"]
figure, axes = plt.subplots()
for colour, name in zip(["C0", "C1"], SIZES, strict=True):
    means = scores_on(name, "held-out").meaning
    took = runs.loc[name].cpu_seconds[means.index]
    axes.scatter(took, means, color=colour, label=name)
    for tool in means.index:
        place = {"xytext": (0, -13 if "program" in tool else 6), "textcoords": "offset points"}
        axes.annotate(tool, (took[tool], means[tool]), fontsize=8, ha="center", **place)
axes.set(xscale="log", xlabel="processor seconds", ylabel="meaning, held-out half")
axes.margins(0.12)
axes.legend(loc="lower right", frameon=True)
show(figure, "Score against time for every tool. Up and to the left is better. Recorded.")

# %% [markdown]
# ## Growth with the text
#
# `python -m benchmarks.growth` trains on ever longer starts of wiki-40m. A longer text also covers
# more of each benchmark, so the scores are not over the same pairs.

# %% tags=["hide-input"]
growth = recorded("bench_growth").query("corpus == 'wiki-40m'").sort_values("tokens")
figure, (left, right) = plt.subplots(1, 2)
left.loglog(growth.tokens, growth.seconds, marker="o", label="default")
cbow = runs.xs("cbow", level="tool").loc[SIZES]
left.loglog(cbow.tokens, cbow.seconds, marker="s", label="CBOW")
left.set(xlabel="tokens", ylabel="seconds")
left.legend()
right.semilogx(growth.tokens, growth.meaning, marker="o")
right.semilogx(cbow.tokens, [scores_on(n).meaning["cbow"] for n in SIZES], marker="s")
right.set(xlabel="tokens", ylabel="meaning")
show(figure, "Time and score as the text grows. Recorded.")

# %% [markdown]
# word2vec's work is proportional to the tokens. Ours is too while counting, but the SVD's depends
# on the number of distinct pairs, which grows more slowly.
#
# ## Where the time goes
#
# `python -m benchmarks.stages` times the main stages beside a plain operation of the same size on
# the same machine. These bounds are floors: they leave out the cache misses that the real work has.
# {doc}`13_default_model` explains the stages, and {doc}`04_randomized_svd` the SVD.

# %% tags=["hide-input"]
stages = recorded("bench_stages").query("corpus == 'wiki-40m'").set_index("stage")
summary = pd.DataFrame(
    {
        "Seconds": stages.seconds,
        "Gain from two threads": stages.one_thread / stages.seconds,
        "Times the bound": stages.seconds / stages.bound_seconds,
        "Bound": stages.bound.fillna("–"),
    }
)
table(plain(summary), "The default's stages on wiki-40m. Recorded, in single runs.", digits=1)
glue("start_up", stages.seconds["start-up"], ".1f")

# %% [markdown]
# Two threads give {glue:text}`threads` times the speed of one on wiki-4m, in runs that took turns.
# What holds that below 2 is mostly start-up, which imports numba and loads the kernels. It takes
# {glue:text}`start_up` s on one core whatever the text. Two separate one-thread runs at once do
# about {glue:text}`ceiling` times the work of one. More than two cores have not been measured.
#
# - **Reading** splits bytes into words in compiled code. Python sees only the distinct words that
#   hold a character outside ASCII.
# - **Counting** first sorts the positions of the text by word. A row of the matrix is then one walk
#   over that word's occurrences, with no hash table and no row shared between threads. The walk
#   adds into 32-bit cells, to stay in the cache, and has no branch at the ends of lines. Its loops
#   are unrolled for the default's context. Each band
#   of rows is pruned and packed as soon as it is counted, so the exact counts are never held whole.
# - **The sparse products** are most of the SVD and of the contexts' step. Each non-zero fetches a
#   different row of the dense block. The kernel takes 64 columns at a time, or 128 with AVX-512,
#   and keeps their sums in registers. It asks for rows well ahead, and reads them rounded to 16
#   bits. Handing the matrix's dense corner to BLAS is no faster, and neither is rounding to 8 bits.
#   Taking the columns in cache-sized ranges saves a fifth on a corner and nothing on the whole
#   matrix, on this processor, so it is not done.
# - **The dense algebra** is Cholesky QR, which is two matrix products, and two regressions. All
#   work on fixed blocks of rows, so that the thread count cannot change a sum.
# - **Spelling** sorts the words forwards and backwards. Those that share an affix are then
#   neighbours, and one sweep finds every mean.
#
# Every model reports the two phases that the poster {cite:p}`poster` times: *scanning* the corpus,
# and *reducing* the counts to vectors. Here they are, live.

# %% tags=["nbval-ignore-output"]
from cca_embed import SmoothedCCA

text = load_corpus(corpus)
model = SmoothedCCA().fit(text.lines).fit(text.lines)  # the first fit also loads the kernels
for phase, seconds in model.timings_.items():
    print(f"{phase}: {seconds:.2f} s")

# %% [markdown]
# ## Several machines
#
# With [`--scheduler`](../book/manual/training.md), each Dask worker reads a share of the text.
# After one exchange, each holds whole rows of the counts. A few workers exchange their tokens, and
# each counts its own rows. With many workers or much text that would be more bytes than the counts,
# so each counts its share and they exchange the counts. For each sparse product, the client then
# sends out a dense block and gathers the result, unless the counts are so small that it is cheaper
# to fetch them.
#
# `python -m benchmarks.hosts` gives a client, a scheduler and three workers a network namespace
# each, and reads the byte counters of their links. Two more runs show the routes that a large
# corpus takes. One is made to exchange counts, and under `--memory 1GB` the client cannot fetch
# them.

# %% tags=["hide-input"]
hosts = recorded("hosts").set_index(["case", "corpus"]).sort_index()
cases = "default", "counts exchanged", "remote products"
fetched, counted, remote = (hosts.loc[case].loc[SIZES] for case in cases)
dense_mb = remote.client_sent_mb + remote.client_received_mb
traffic = {
    "Tokens, thousands": fetched.tokens / 1000,
    "Words": fetched.words,
    "Exchange of tokens, MB": fetched.workers_received_mb,
    "Exchange of counts, MB": counted.workers_received_mb,
    "Fetched: all links, MB": fetched.network_mb,
    "Fetched: client's peak, MB": 1000 * fetched.client_peak_gb,
    "Remote: all links, MB": remote.network_mb,
    "Remote: client's link, MB": dense_mb,
    "Remote: client's peak, MB": 1000 * remote.client_peak_gb,
}
traffic = pd.DataFrame(traffic).T
traffic["Growth"] = (traffic[SIZES[1]] / traffic[SIZES[0]]).map("{:.1f}".format)
table(plain(traffic), "Three workers on separate hosts. Recorded.", digits=0)
scale = recorded("scale").join(fetched[["tokens", "words"]], on="corpus")
local = scale[scale.options.str.contains("--scheduler")].sort_values("tokens").iloc[-1]
capped = scale[scale.options == "--memory 1GB"].iloc[0]
glue("host_runs", len(hosts))
glue("host_same", int(hosts.same_bytes.sum()))
glue("local_corpus", local.corpus)
glue("local_ratio", local.time_ratio, ".1f")
glue("capped_peak", capped.peak_gb)
glue("capped_ratio", capped.time_ratio, ".1f")

# %% [markdown]
# Apart from the one exchange, and counts that are fetched only while they take under 4 kB for
# each word, the traffic follows the vocabulary and not the tokens. By default, all the links
# together carry less than the exchange of counts alone would. Of {glue:text}`host_runs` runs,
# {glue:text}`host_same` gave the bytes of the same command on threads. They include one with
# `--phrases`, and three in which a worker's link went silent in mid-run. On one machine a cluster
# is no gain: on {glue:text}`local_corpus`, two local workers take {glue:text}`local_ratio` times as
# long as two threads. There, `--memory 1GB` alone holds wiki-40m to {glue:text}`capped_peak` GB,
# for {glue:text}`capped_ratio` times the time.
#
# ### An estimate for the poster's corpus
#
# The poster {cite:p}`poster` has 11 billion tokens and a million words. We have not run that. The
# table below is an **estimate**, for machines with 16 cores and links of 1 GB a second. It adds up
# four terms.
#
# - **Workers.** Each token costs the processor time that it cost the run on wiki-40m that
#   exchanged counts, and all cores share that evenly.
# - **Exchange.** A share is at most 2 GB of text. Its counts grow as the power of its tokens that
#   the two measured sizes show. All the links carry them at once.
# - **Dense blocks.** Each word costs the bytes that it cost on wiki-40m. They cross the client's
#   link and the scheduler's, and those going out spread from worker to worker.
# - **Client.** Its dense algebra grows with the words. A whole run on two threads bounds it.

# %% tags=["hide-input"]
TOKENS, WORDS, CORES, LINK_MB, SHARE_TOKENS = 11e9, 1e6, 16, 1000, 2e9 / 6
share_mb = counted.workers_received_mb / 2  # each of three workers sends two thirds of its counts
exponent = np.polyfit(np.log(fetched.tokens), np.log(share_mb), 1)[0]
large = remote.iloc[-1]


def minutes(machines):
    shares = machines * np.ceil(TOKENS / machines / SHARE_TOKENS)
    counts_mb = shares * share_mb.iloc[-1] * (TOKENS / shares / (large.tokens / 3)) ** exponent
    blocks_mb = 2 * dense_mb.iloc[-1] + np.log2(machines) * large.client_sent_mb
    seconds = {
        "Workers": 2 * counted.seconds.iloc[-1] * TOKENS / large.tokens / (machines * CORES),
        "Exchange": counts_mb / machines / LINK_MB,
        "Dense blocks": blocks_mb * WORDS / large.words / LINK_MB,
        "Client": local.plain_seconds * WORDS / local.words,
    }
    return pd.Series(seconds | {"In all": sum(seconds.values())}) / 60


estimate = pd.DataFrame({f"{machines} machines": minutes(machines) for machines in (8, 64)})
table(estimate, "Estimated minutes for 11 billion tokens. Not measured.", digits=1)

# %% [markdown]
# Only the first two terms shrink with more machines, so the vocabulary sets a floor. The estimate
# extrapolates 275-fold from hosts that shared two cores and had no real network between them. It
# leaves out the disks: each worker must read its share, and spill whatever its memory cannot hold.
#
# ## The SVD alone
#
# `python -m benchmarks.svd` factorises wiki-4m's whitened bag of 10 words, in float32, at rank 200
# with 56 extra columns. The error is the share of the best approximation's squared norm that a
# result misses, taking SciPy's `svds` as the best. Ours is the general `randomized_svd`, in full
# precision, and its time includes transposing the matrix.

# %% tags=["hide-input"]
svd = recorded("bench_svd").query("corpus == 'wiki-4m'")
listing = pd.DataFrame(
    {
        "Solver": svd.solver,
        "q": svd.power_iterations.map(lambda q: "" if pd.isna(q) else f"{q:.0f}"),
        "Seconds": svd.seconds,
        "Error, %": 100 * svd.error,
    }
)
table(listing, "Three SVD solvers' times and errors. Recorded, in one run.", index=False)
by_solver = svd.pivot_table("seconds", "power_iterations", "solver")
for q in (2, 5):
    glue(f"svd_{q}", by_solver["scikit-learn"][q] / by_solver["cca-embed"][q], ".1f")

# %% [markdown]
# At about equal error it is {glue:text}`svd_2` times as fast as scikit-learn's with two power
# iterations, and {glue:text}`svd_5` times with five.
#
# ## Summary
#
# - On these texts the default is {glue:text}`speed_small` to {glue:text}`speed_large` times as fast
#   as gensim's fastest model.
# - It leads on meaning at 4 million tokens of English, and in German. At 40 million, tuned
#   skip-gram is level or ahead, in over a hundred times the processor time.
# - Its lead on form is owed to spelling, and on wiki-4m fastText's program nearly matches it.
# - It needs more memory than word2vec.
# - Counting and the sparse products take most of the time.
#
# ## Exercise
#
# The cost of the SVD follows the number of non-zero counts. Does halving the window halve it?

# %% tags=["solution"]
for window in (20, 10, 5):
    entries = SmoothedCCA(window=window).scan(text.tokens).n_entries
    print(f"window {window:2}: {entries:,} non-zero counts")
# No. A wider window mostly meets pairs that it has met before, and it stops at the line's end.
