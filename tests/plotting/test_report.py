"""What the page of a comparison says, as a reader finds it in a browser."""

import csv
import re
from xml.etree import ElementTree

import numpy as np
import pytest

from cca_embed import SmoothedCCA
from cca_embed.analysis import compare, explore
from cca_embed.analysis.comparison import report as report_module
from tests.plotting.pages import cells, search

EARLY, LATE = "river water mud fish reed boat", "loan money debt cash rate coin"
STEADY = "sun rain wind cloud snow frost"
PERIODS = ["1900–1909", "1910–1919", "1920–1929", "1930–1939"]
NARROW = {"width": 390, "height": 740}


@pytest.fixture(scope="module")
def records():
    """The word "bank" changes in 1920. "sky" never does: each period has the same uses of it."""
    rng = np.random.default_rng(0)

    def around(word, topic, rng):
        words = rng.choice(topic.split(), 6).tolist()
        return " ".join([*words[:3], word, *words[3:]])

    def text(year, n):
        same = np.random.default_rng(n)
        lines = [around("bank", EARLY if year < 1920 else LATE, rng) for _ in range(3)]
        lines += [around("sky", STEADY, same) for _ in range(3)]
        return "\n".join([*lines, "great britain " * 2, *["britain alone"] * (n == 0) * 2])

    return [
        {"year": start + n % 10, "name": f"speaker {start + n}", "text": text(start, n)}
        for start in range(1900, 1940, 10)
        for n in range(10)
    ]


@pytest.fixture(scope="module")
def comparison(records):
    return compare(records, "year", bins=10, top=1, cite="name", model=SmoothedCCA(8, n_jobs=1))


@pytest.fixture(scope="module")
def report(comparison, tmp_path_factory):
    comparison.save(path := tmp_path_factory.mktemp("report") / "report.html")
    return path


def downloaded(page, section, text):
    with page.expect_download() as download:
        page.locator(section).get_by_text(text).first.click()
    return download.value.path().read_text("utf-8-sig")


def test_the_front_page_names_the_corpus_and_the_design(visit, report, comparison):
    design = visit(report).inner_text(".design")
    assert "40 documents, from 1900 to 1939" in design
    assert all(sentence in design for sentence in comparison.describe())


def test_a_word_shows_every_period_whatever_the_top(visit, report, comparison):
    page = visit(report, "#word=bank")
    rows = cells(page, "#differences")
    expected = comparison.table.query("word == 'bank'").set_index("label").loc[PERIODS[1:]]
    assert [row[0] for row in rows] == PERIODS[1:]
    assert [float(row[3]) for row in rows] == pytest.approx(list(expected["distance"]), abs=0.006)
    assert "in 1920–1929 and 1930–1939 differs clearly" in page.inner_text("#answer")
    assert set(PERIODS) <= set(page.locator("#differences svg text").all_text_contents())
    assert "0 for the same contexts" in page.inner_text("#differences")


def test_a_word_outside_the_top_has_its_result_or_the_true_reason(visit, report):
    page = visit(report)
    search(page, "sky")
    assert page.inner_text("#answer").startswith("No clear difference")
    search(page, "alone")
    assert "too rare" in page.inner_text("#answer")
    search(page, "great britain")
    assert "single words only" in page.inner_text("#summary")
    assert "seldom" not in page.inner_text("main")


def test_a_word_left_out_for_room_is_said_to_be_tested(visit, comparison, tmp_path, monkeypatch):
    monkeypatch.setattr(report_module, "MOST_CELLS", 4)
    comparison.save(tmp_path / "short.html")
    assert "was tested" in visit(tmp_path / "short.html", "#word=sky").inner_text("#answer")


def test_any_two_groups_can_be_set_side_by_side_with_sources(visit, report, records):
    page = visit(report, "#word=bank")
    page.locator("#differences select").first.select_option(index=1)
    page.locator("#differences td").get_by_text(PERIODS[3]).click()
    page.locator("#differences select").first.select_option(index=1)
    assert "not tested against each other" in page.inner_text("#differences")
    for box, start in zip(
        page.locator("#differences .sides > div").all(), (1910, 1930), strict=True
    ):
        sources = box.locator("cite").all_inner_texts()
        assert sources
        for number, year, name in (re.split(", ", source) for source in sources):
            record = records[int(number.split()[1]) - 1]
            assert (record["year"], record["name"]) == (int(year), name)
            assert start <= int(year) < start + 10


def test_tables_and_figures_can_be_taken_away(visit, report, comparison):
    page = visit(report, "#word=bank")
    rows = list(csv.DictReader(downloaded(page, "#differences", "Download CSV").splitlines()))
    expected = comparison.table.query("word == 'bank'").set_index("label")["high"]
    assert {r["group"]: float(r["high"]) for r in rows} == pytest.approx(dict(expected), abs=1e-3)
    for section, text in ("#differences", PERIODS[2]), ("#figure", "bank"):
        drawing = ElementTree.fromstring(downloaded(page, section, "Download SVG"))
        assert text in drawing.itertext()


def test_print_and_phone_hide_no_figure(visit, report):
    page = visit(report, "#word=bank", NARROW)
    assert page.evaluate("document.documentElement.scrollWidth") <= NARROW["width"]
    assert page.locator("#differences td:not(:empty):visible").count() == sum(
        bool(cell) for row in cells(page, "#differences") for cell in row
    )
    n_labels = page.locator("#map .label").count()
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    page.emulate_media(media="print")
    try:
        assert page.locator("#printed-map text:visible").count() == n_labels > 0
        assert page.locator("#printed-map svg").bounding_box()["width"] <= NARROW["width"]
        style = "getComputedStyle(document.querySelector('.range')).printColorAdjust"
        assert page.evaluate(style) == "exact"
    finally:
        page.emulate_media(media="null")


def test_uses_inside_phrases_are_counted(visit, records, tmp_path):
    model = SmoothedCCA(8, phrase_list=["great britain"], n_jobs=1).fit(records)
    explore(model.embeddings_, records).save(tmp_path / "page.html")
    page = visit(tmp_path / "page.html", "#word=britain")
    assert "8 times on its own, and 80 times inside phrases" in page.inner_text("#summary")
    search(page, "great")
    assert "It is used inside a phrase" in page.inner_text("#summary")
    assert page.locator("#words a").first.inner_text() == "great britain"


def test_a_words_kinds_of_use_are_shown_over_time(visit, report):
    page = visit(report, "#word=bank")
    rows = list(csv.DictReader(downloaded(page, "#senses", "Download CSV").splitlines()))
    early = [row for row in rows if set(re.findall("[a-z]+", row["sense"])) <= set(EARLY.split())]
    shares = [sum(float(row["share"]) for row in early if row["group"] == p) for p in PERIODS]
    assert shares == pytest.approx([1, 1, 0, 0], abs=0.01)
    assert "differ between the groups" in page.inner_text("#senses")
