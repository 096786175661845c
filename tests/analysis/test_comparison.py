import json

import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.multitest import multipletests

from cca_embed import SmoothedCCA
from cca_embed.analysis import compare, concordance
from cca_embed.cli import main
from cca_embed.runtime.errors import InputError, InputWarning

FIGURES = ["distance", "low", "high", "p", "q"]
TOPICS = {name: [f"{name}{i}" for i in range(12)] for name in ("river", "money", "farm", "law")}
MODEL = SmoothedCCA(8, n_jobs=1, subwords=False)


@pytest.fixture(scope="module")
def corpus():
    """From 2000 on a bank goes with money, and before with rivers. Each author has a pet topic."""
    rng, rows = np.random.default_rng(0), []
    for number in range(90):
        year, lines = 1990 + number // 3, []
        for topic in rng.choice(list(TOPICS), 16):
            words = [*rng.choice(TOPICS[topic], 6), *rng.choice(["the", "of", "and"], 4)]
            words += ["Bank"] * (topic == ("river" if year < 2000 else "money"))
            words += ["pet"] * (topic == list(TOPICS)[number // 9 % 4])
            words += ["tax haven"] * (topic == "law") + ["online"] * (year >= 2000)
            lines.append(" ".join(rng.permutation(words)) + ".")
        lines += ["farm1 rare farm2"] * (number % 30 == 0) + ["law1 burst law2"] * 6 * (
            number % 30 == 0
        )
        era = "early" if year < 2000 else "late"
        rows.append({"text": "\n".join(lines), "year": year, "era": era, "author": number // 9})
    return pd.DataFrame(rows)


@pytest.fixture(scope="module")
def ranking(corpus):
    return compare(corpus, "era", together="none", model=MODEL)


@pytest.fixture(scope="module")
def run(corpus, ranking):
    return lambda by="era", data=corpus, **options: compare(
        data, by, **{"model": MODEL, "embeddings": ranking.embeddings, "together": "none"} | options
    )


@pytest.fixture
def file(corpus, tmp_path):
    corpus.to_json(tmp_path / "talks.jsonl", orient="records", lines=True)
    return str(tmp_path / "talks.jsonl")


def test_the_word_that_changed_leads_the_ranking(corpus, ranking):
    first, frame = ranking.frame.iloc[0], ranking.frame
    counts = corpus.text.str.count("Bank").groupby(corpus.era).sum()
    assert first[["word", "group", "baseline"]].tolist() == ["bank", "late", "early"]
    assert [first.n_baseline, first.n_group] == counts.tolist()
    assert first.q < 0.011 and first.low > 0.5 > 0.05 > first.drift and first.percentile > 95
    found = frame.q <= 0.05
    assert found.is_monotonic_decreasing and frame.distance[found].is_monotonic_decreasing
    assert first.reading == "stands out" and set(frame.reading[~found]) == {"no clear difference"}
    assert ((frame.low <= frame.distance) & (frame.distance <= frame.high)).all()
    assert not {"rare", "online", "burst"} & set(frame.word)
    assert not hasattr(MODEL, "embeddings_")


def test_a_difference_is_explained_by_content_words_and_the_original_text(corpus, ranking):
    (found,) = ranking.explanations(ranking.frame.head(1))
    for usage, topic, era in (found.baseline, "river", "early"), (found.group, "money", "late"):
        assert len(usage.neighbors) == len(usage.contexts) == 8
        assert set(usage.neighbors + usage.contexts) <= {*TOPICS[topic], "pet"}
        texts = corpus.text[corpus.era == era].str.replace("\n", " ")
        assert len(usage.examples) == 3
        for passage, source in zip(usage.examples, usage.sources, strict=True):
            number, year, group = source.removeprefix("document ").split(", ")
            assert passage.word.rstrip(".") == "Bank"
            assert " ".join(passage).strip() in texts[int(number) - 1]
            assert (int(year), group) == (corpus.year[int(number) - 1], era)
    assert ranking.frame.contexts_group[0] == found.group.contexts


def test_q_allows_for_every_test_and_flips_go_where_it_needs_them(ranking, run):
    frame = ranking.frame
    np.testing.assert_allclose(frame.q, multipletests(frame.p, method="fdr_bh")[1])
    many = run(words=["bank", *TOPICS["law"]], permutations=99).frame
    assert many.permutations[0] > 127 == many.permutations.min() and many.q[0] <= 0.01
    top = run(top=3)
    pd.testing.assert_frame_equal(top.frame[FIGURES], frame[FIGURES].head(3))
    pd.testing.assert_frame_equal(top.table, ranking.table)


def test_figures_depend_on_neither_threads_nor_other_words_nor_the_side_of_the_baseline(
    ranking, run
):
    threaded = run(model=SmoothedCCA(8, n_jobs=3))
    pd.testing.assert_frame_equal(threaded.frame, ranking.frame, check_exact=True)
    alone = run(words=["farm3"], baseline="LATE").frame
    among = ranking.frame[ranking.frame.word == "farm3"]
    np.testing.assert_allclose(alone[FIGURES[:4]], among[FIGURES[:4]], atol=1e-6)


def test_random_labels_are_rejected_about_one_time_in_twenty(corpus, run):
    rng, p = np.random.default_rng(0), []
    for _ in range(20):
        data = corpus.assign(side=rng.permutation(len(corpus)) < 20)
        p += run("side", data, explain=0).frame.p.tolist()
    assert len(p) > 1000
    assert 0.02 < np.mean(np.array(p) <= 0.05) < 0.08


def test_an_author_s_habit_is_no_difference_by_default(corpus, run):
    data = corpus.assign(side=corpus.author.isin([0, 4, 8, 1, 2])).drop(columns=["year", "era"])
    apart, default = (run("side", data, words=["pet"], together=t).frame for t in ("none", None))
    assert (default.together[0], default.units_group[0]) == ("author", 5)
    assert apart.p[0] < 0.01 < 0.05 < default.p[0]


def test_groups_that_differ_only_in_their_dates_are_compared_at_equal_dates(corpus, run):
    numbers = np.arange(len(corpus))
    data = corpus.assign(side=np.where(corpus.era == "late", numbers % 6 > 0, numbers % 6 == 0))
    data = data.assign(year=np.where(corpus.era == "late", 2010, 1990))
    naive, default, by_era = (
        run("side", data, words=["bank"], adjust=a).frame.iloc[0]
        for a in ("none", (), ["era", "none"])
    )
    assert naive.p < 0.01 < default.p and default.distance < 0.1 < naive.distance
    assert default.unadjusted == pytest.approx(naive.distance) and np.isnan(naive.unadjusted)
    assert (naive.adjusted_for, default.adjusted_for) == ([], ["year"])
    np.testing.assert_allclose(by_era[FIGURES].tolist(), default[FIGURES].tolist(), atol=1e-4)


def test_a_score_is_tested_for_a_trend(run):
    result = run("year", words=["bank", "law1"])
    assert result.frame.word.tolist() == ["bank", "law1"] and "trend" in result.describe()[0]
    bank = result.frame.iloc[0]
    assert bank.baseline < 2000 < bank.group and bank.q < 0.01 and bank.change["date"] == 2000


def test_a_word_is_compared_with_the_first_period_that_has_it(run):
    frame = run("year", bins=5, words=["online", "bank"]).frame.dropna(subset="p")
    assert set(frame.baseline_label) == {"2000–2004"}
    assert sorted(frame.group[frame.word == "online"]) == [2005, 2010, 2015]
    assert run("year", bins=5, words=["online"], baseline=1990).n_tests == 0


def test_a_word_that_cannot_be_tested_gets_a_reason_and_no_number(run, ranking):
    result = run(words=["online", "rare", "burst", "bankk", "haven tax law", "zz*", "BANK"])
    frame = result.frame.set_index("word")
    assert frame[FIGURES].drop("bank").isna().all(axis=None) and result.n_tests == 1
    assert "does not occur in 'early'" in frame.reason["online"]
    assert "only 2 times in 'late'" in frame.reason["rare"]
    assert "too few documents in 'late'" in frame.reason["burst"]
    assert "Near spellings: 'bank'" in frame.reason["bankk"]
    assert "phrase" in frame.reason["haven tax law"] and "matches" in frame.reason["zz*"]
    assert json.loads(json.dumps(result.records(), allow_nan=False))[-1]["distance"] is None
    assert ranking.reasons("online") == {"late": frame.reason["online"]}
    assert ranking.reasons("bank") == {}
    with pytest.raises(InputError, match="nothing to draw"):
        run(words=["bankk"]).plot()


def test_a_pattern_pools_its_forms(corpus, run):
    (row,) = run(words=["river1*|bank|sea"]).records()
    counts = {
        w: corpus.text.str.count(rf"(?i)\b{w}\b").sum()
        for w in ("river1", "river10", "river11", "bank", "sea")
    }
    assert row["forms"] == counts and row["n_group"] + row["n_baseline"] == sum(counts.values())


def test_a_named_phrase_is_tested_with_or_without_trained_vectors(corpus):
    trained = compare(corpus, "era", words=["Tax Haven"], model=MODEL)
    reused = compare(corpus, "era", words=["Tax Haven"], embeddings=trained.embeddings)
    assert trained.frame.word[0] == "tax_haven"
    assert trained.frame.n_group[0] == corpus.text[30:].str.count("tax haven").sum()
    pd.testing.assert_frame_equal(reused.table, trained.table)


def test_another_encoder_s_vectors_take_the_place_of_ours(corpus, ranking):
    uses = concordance(corpus, ["bank", "law1"], embeddings=ranking.embeddings)
    same = compare(uses.with_vectors(3 * uses.vectors), "era", together="none").frame
    np.testing.assert_allclose(same.p[1], ranking.frame.set_index("word").p["law1"], atol=2e-3)

    late_law = (uses.frame.term == "law1") & (uses.fields.era == "late")
    vectors = np.random.default_rng(0).normal(size=(len(late_law), 5)) + np.eye(5)[1 * late_law] * 3
    frame = compare(uses.with_vectors(vectors), "era", together="none").frame
    assert frame.word.tolist() == ["law1", "bank"] and frame.low[0] > 0.7 > 0.1 > frame.high[1]
    with pytest.raises(InputError, match="a row of numbers for each"):
        uses.with_vectors(vectors[1:])
    with pytest.raises(InputError, match="no vectors for 'law2'"):
        compare(uses.with_vectors(vectors), "era", words=["law2"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"by": "author", "together": "era"}, 'too few values of .era.*`together="none"`'),
        ({"top": 0}, "`top`"),
        ({"cite": "title"}, "no field 'title'"),
        ({"words": ["*"]}, "every word"),
    ],
)
def test_a_comparison_that_cannot_be_made_is_refused(run, options, message):
    with pytest.raises(InputError, match=message):
        run(**options)


def test_documents_without_a_group_are_left_out(corpus, run):
    data = corpus.assign(era=corpus.era.where(corpus.year % 2 == 0))
    with pytest.warns(InputWarning, match="45 of 90"):
        frame = run(data=data, words=["bank"]).frame
    assert frame.n_group[0] == data.text[data.era == "late"].str.count("Bank").sum()


def test_a_path_shows_each_period_s_interval_under_the_design(run):
    result = run("year", bins=5, words=["bank"])
    rows, ax = result.frame.sort_values("group"), result.plot()
    np.testing.assert_allclose(ax.lines[0].get_xdata(), range(1990, 2020, 5))
    np.testing.assert_allclose(ax.lines[0].get_ydata(), [0, *rows.distance])
    ends = np.array(ax.collections[0].get_segments())[1:, :, 1]
    np.testing.assert_allclose(ends, rows[["low", "high"]])
    assert ax.get_xticklabels()[1].get_text() == "1995–1999"
    assert "independent" in ax.get_title("left")


def test_the_command_prints_json_and_saves_a_safe_table(corpus, file, tmp_path, capsys):
    data = corpus.replace({"late": "=late"}).assign(author="Jane Roe", title="On banks")
    data.to_json(file, orient="records", lines=True)
    words, table = tmp_path / "words.txt", tmp_path / "out.csv"
    words.write_text("online\r\nriver1*|law1\r\n", encoding="utf-8-sig")
    arguments = ["compare", file, "--by", "era", "--dim", "8", "--words-file", str(words)]
    assert not main([*arguments, "--word", "bank", "--cite", "title", "--json", "-o", str(table)])
    out, err = capsys.readouterr()
    rows = json.loads(out)
    assert [*rows[0]][:10] == ["word", "group", "baseline", "n_group", "n_baseline", *FIGURES]
    assert [row["word"] for row in rows] == ["bank", "river1*|law1", "online"]
    assert rows[2]["p"] is None and rows[2]["reason"] in err
    assert rows[0]["sources_group"][0].endswith("On banks") and "'author'" in err
    assert not any(secret in out + table.read_text() for secret in ("Jane Roe", "talks"))
    saved = pd.read_csv(table)
    assert saved.group[0] == "'=late" and saved.distance[0] == pytest.approx(rows[0]["distance"])
    assert not main([*arguments, "-o", str(table)])
    assert main([*arguments[:-1], str(table), "-o", str(table)]) == 1
    assert "both an input and an output" in capsys.readouterr().err


def test_a_run_that_tests_nothing_fails_and_says_what_works(file, ranking, tmp_path, capsys):
    ranking.embeddings.save(tmp_path / "model.npz")
    start = ["compare", file, "--embeddings", str(tmp_path / "model.npz"), "--by", "year"]
    start += ["--word", "online", "--together", "none"]
    assert main([*start, "--split", "2000"]) == 1
    out, err = capsys.readouterr()
    assert not out and "does not occur in '1990–1999'" in err and "--split 2010" in err
    assert not main([*start, "--split", "2010"])
    assert main([*start, "--by", "era"]) == 1
    assert "--adjust era" in capsys.readouterr().err


def test_the_command_compares_two_plain_files_and_draws_their_names_as_text(
    corpus, tmp_path, capsys
):
    for name, part in zip(("$old$.txt", "new.txt"), (corpus[:30], corpus[30:]), strict=True):
        (tmp_path / name).write_text("\n".join(part.text))
    files, plot = sorted(map(str, tmp_path.iterdir())), tmp_path / "top.svg"
    assert not main(
        ["compare", *files, "--by", "file", "--dim", "8", "--top", "1", "-o", str(plot)]
    )
    out = capsys.readouterr().out
    assert "Blocks of consecutive lines" in out and str(tmp_path) not in out
    assert "bank: new.txt against $old$.txt" in out and "[Bank" in out
    assert "distance of new.txt from $old$.txt" in plot.read_text()
