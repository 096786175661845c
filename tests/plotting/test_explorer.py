import json
import re

import numpy as np
import pytest

from book.tools.browser import PHONE
from cca_embed import Embeddings, SmoothedCCA
from cca_embed.analysis import compare, explore
from cca_embed.cli import main
from cca_embed.plotting.explorer import page as page_module
from cca_embed.plotting.explorer.quotations import spread_uses
from cca_embed.runtime.errors import InputError
from cca_embed.runtime.threads import use_threads
from cca_embed.text import tokenize
from tests.plotting.pages import cells, data_of, labels, search

MARKUP = ["</script><script>window.ran=1</script>", "<img/src=x/onerror=window.ran=1>", "<!--"]
ODD = [*MARKUP, "__proto__", "$data", "a&b=c#d%", "Café", "中文"]
TOPICS = {"east": "river water mud fish reed boat", "west": "loan money debt cash rate coin"}


@pytest.fixture(scope="module")
def embeddings():
    words = [*(f"w{n}" for n in range(100)), "new_york", *ODD]
    vectors = np.random.default_rng(0).normal(size=(len(words), 24))
    counts = 2000 - np.arange(len(words))
    return Embeddings(words, vectors, frequencies=counts, phrases=["new york"])


@pytest.fixture(scope="module")
def records():
    rng = np.random.default_rng(0)

    def text(side):
        lines = [" ".join(rng.choice(TOPICS[side].split(), 5)) for _ in range(4)]
        return f"{lines[0]} Bank, {lines[1]}\n{lines[2]} {MARKUP[1]} {lines[3]}"

    return [
        {"side": side, "id": f"secret{n}", "text": text(side)} for side in TOPICS for n in range(12)
    ]


@pytest.fixture(scope="module")
def plain(embeddings, tmp_path_factory):
    path = tmp_path_factory.mktemp("explorer") / "plain.html"
    explore(embeddings, title=MARKUP[0]).save(path)
    return path


def test_neighbours_and_analogies_are_those_of_the_model(visit, plain, embeddings):
    page = visit(plain, "#word=w7")
    expected = dict(embeddings.most_similar("w7", 20))
    rows = cells(page)
    assert [row[0] for row in rows[:3]] == list(expected)[:3]
    for word, cosine, count in rows:
        word = word.replace(" ", "_")
        assert float(cosine) == pytest.approx(expected[word], abs=0.01)
        assert count == f"{embeddings.count(word):,}"

    page.click("#tab-analogy")
    for word in ("w1", "w2", "w3"):
        page.keyboard.type(word)
        page.keyboard.press("Enter")
    (best, score), *_ = embeddings.analogy("w1", "w2", "w3")
    assert cells(page)[0][0] == best
    assert float(cells(page)[0][1]) == pytest.approx(score, abs=0.01)
    assert {"w1", "w2", "w3"} <= labels(page).keys()


def test_by_keyboard_with_back_and_forward(visit, plain):
    page = visit(plain)
    page.keyboard.type("/w4")
    assert page.locator("[role=option] bdi").all_inner_texts()[:3] == ["w4", "w40", "w41"]
    for key in ("ArrowDown", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    assert page.inner_text("#heading") == "w40"
    first = cells(page)[0][0]
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    assert page.inner_text("#heading") == first
    page.go_back()
    assert page.inner_text("#heading") == "w40"
    page.go_forward()
    assert page.inner_text("#heading") == first


def test_a_link_reopens_the_map_where_it_stood(visit, plain):
    page = visit(plain, "#word=w7")
    start = labels(page)
    page.click(".leaflet-control-zoom-in")
    page.mouse.move(700, 400)
    page.mouse.down()
    page.mouse.move(760, 430, steps=3)
    page.wait_for_timeout(100)  # or the map would glide on
    page.mouse.move(760, 430)
    page.mouse.up()
    page.wait_for_function("!document.querySelector('.leaflet-pan-anim')")
    moved, view = labels(page), page.url[page.url.index("#") :]
    assert moved["w7"] != pytest.approx(start["w7"], abs=5)
    assert labels(visit(plain, view))["w7"] == pytest.approx(moved["w7"], abs=2)
    other = next(word for word in labels(page) if re.fullmatch(r"w\d\d", word))
    page.locator("#map").get_by_text(other, exact=True).click()
    assert page.inner_text("#heading") == other


def test_words_stay_text_and_are_found_as_typed(visit, plain):
    page = visit(plain)
    assert page.inner_text("h1") == MARKUP[0]
    for typed, shown in [*zip(ODD, ODD, strict=True), ("cafe", "Café"), ("New-York", "new york")]:
        search(page, typed)
        assert (page.inner_text("#heading"), len(cells(page))) == (shown, 15)
    search(page, "new yokr")
    assert "has no entry here" in page.inner_text("#summary")
    assert page.locator("#words a").all_inner_texts() == ["new york"]


@pytest.mark.parametrize("view", ["", f"#word={MARKUP[0]}", "#a=w1&b=w2&c=w3&map=x_1"])
def test_on_a_phone_nothing_sticks_out_and_no_labels_collide(visit, plain, view):
    page = visit(plain, view, PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    assert len(labels(page)) > 10
    if not view:
        x, y, width, height = np.array(list(labels(page).values())).T
        apart = (x[:, None] + width[:, None] <= x + 1) | (y[:, None] + height[:, None] <= y + 2)
        assert (apart | apart.T | np.eye(len(x), dtype=bool)).all()


def test_in_the_dark_and_in_a_notebook(visit, embeddings, tmp_path):
    notebook = tmp_path / "notebook.html"
    notebook.write_text(
        "<meta charset=utf-8>" + explore(embeddings.subset(ODD))._repr_html_(), "utf-8"
    )
    page = visit(notebook)
    frame = page.frames[1]
    frame.click("#words a")
    frame.fill("[name=word]", "中文")
    frame.click("#search button")
    assert (frame.inner_text("#heading"), page.url) == ("中文", notebook.as_uri())

    explore(embeddings.subset(["w1"])).save(notebook)
    page, background = (
        visit(notebook, "#word=w1"),
        "getComputedStyle(document.body).backgroundColor",
    )
    assert page.evaluate(background) == "rgb(255, 255, 255)"
    page.emulate_media(color_scheme="dark")
    assert max(map(int, re.findall(r"\d+", page.evaluate(background)))) < 60


def test_passages_and_differences_from_the_command_line(visit, records, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "text.jsonl").write_text("\n".join(map(json.dumps, records)))
    model = SmoothedCCA(6, n_jobs=1)
    model.fit(records).embeddings_.save("m.npz")
    assert not main(["explore", "m.npz", "--corpus", "text.jsonl", "--by", "side", "-o", "a.html"])
    assert "secret" not in (tmp_path / "a.html").read_text("utf-8")

    page = visit(tmp_path / "a.html")
    page.locator("#differences").get_by_text("bank", exact=True).click()
    expected = compare(records, "side", model=model).frame.set_index("word").loc["bank"]
    (row,) = cells(page, "#differences")
    assert row[:3] == ["west", "12", "12"]
    assert float(row[3]) == pytest.approx(expected["distance"], abs=0.006)
    for card, side in zip(page.locator("#differences .sides > div").all(), TOPICS, strict=True):
        shown = set(card.locator(".chips a").all_inner_texts())
        assert [name for name, topic in TOPICS.items() if shown & set(topic.split())] == [side]
    assert page.locator("#passages mark").all_inner_texts() == ["Bank,"] * 5
    for source in page.locator("#passages cite").all_inner_texts():
        number, side = re.fullmatch(r"document (\d+), (\w+)", source).groups()
        assert records[int(number) - 1]["side"] == side
    search(page, "onerror")
    assert page.locator("#passages mark").first.inner_text() == MARKUP[1]

    words = ["--word", "bank", "--word", "absent", "--word", "river"]
    assert not main(["compare", "text.jsonl", "--by", "side", "--dim", "6", *words, "-o", "b.html"])
    rows = cells(visit(tmp_path / "b.html"), "#differences")
    assert [row[0] for row in rows] == ["bank", "river", "absent"]
    assert "does not occur in 'west'" in rows[1][-1]


def test_the_same_bytes_at_any_thread_count(embeddings, plain):
    with use_threads(3):
        assert plain.read_bytes().startswith(explore(embeddings, title=MARKUP[0]).html.encode())


def test_it_keeps_within_its_size_and_says_what_it_left_out(embeddings, monkeypatch):
    monkeypatch.setattr(page_module, "DATA_BYTES", 9000)
    text = [f"{'long' * 9} w{n % 100} {'wide' * 9} {n} " * 4 for n in range(300)]
    explorer = explore(embeddings.subset(embeddings.words[::-1]), text)
    data = data_of(explorer.html)
    assert len(page_module._json(data)) < 9100
    assert data["words"] == embeddings.words[: explorer.n_words]
    assert all(data["passages"])
    assert f"only the commonest {explorer.n_words} of the 109 words" in explorer.html
    assert data_of(explore(embeddings, max_words=3).html)["words"] == ["w0", "w1", "w2"]


def test_passages_are_spread_over_the_text():
    tokens = tokenize(["a b " * 9 + "c"])
    found = spread_uses(tokens, ["a", "c", "absent", "B"], np.array([3, 2, 1, 1]))
    assert [places.tolist() for places in found] == [[2, 8, 14], [18], [], [9]]


def test_bad_requests(embeddings, records, tmp_path):
    small = embeddings.subset(["w1", "w2"])
    for options, message in [
        ({"by": "side"}, "`by` needs `corpus`"),
        ({"corpus": records, "bins": 10}, "`bins` needs `by`"),
        ({"corpus": records, "cite": "sied"}, "sied"),
        ({"corpus": records}, "None of the model's words"),
        ({"max_words": 0}, "`max_words`"),
    ]:
        with pytest.raises(InputError, match=message):
            explore(small, **options)
    with pytest.raises(InputError, match=r"End its name in \.html"):
        explore(small).save(tmp_path / "page.pdf")

    small.save(tmp_path / "m.npz")
    text = tmp_path / "text.html"
    text.write_text("<p>w1 w2</p>")
    assert main(["explore", str(tmp_path / "m.npz"), "--corpus", str(text), "-o", str(text)])
    assert text.read_text() == "<p>w1 w2</p>"


def test_the_corpus_is_read_as_in_training(records, tmp_path):
    renamed = [{"side": record["side"], "body": record["text"]} for record in records]
    model = SmoothedCCA(
        3, text_field="body", where="side=west", phrase_list=["cash bank"], min_count=1
    )
    model.fit(renamed).embeddings_.save(tmp_path / "m.npz")
    data = data_of(
        explore(Embeddings.load(tmp_path / "m.npz"), renamed, cite="side", text_field="body").html
    )
    assert {source.split()[-1] for found in data["passages"] for *_, source in found} == {"west"}
    assert {word for _, word, *_ in data["passages"][data["words"].index("cash_bank")]} == {
        "cash Bank,"
    }


def test_the_map_cannot_be_lost_and_can_be_reset(visit, plain):
    page = visit(plain, "#word=w7&map=40_-40_3")
    assert (
        abs(page.evaluate("document.querySelector('#map path').getBoundingClientRect().x")) < 9000
    )
    page.get_by_text("Reset the map").click()
    assert labels(page)["w7"] == pytest.approx(labels(visit(plain, "#word=w7"))["w7"], abs=2)


def test_one_finger_scrolls_the_page_and_not_the_map(browser, plain):
    with browser.new_context(viewport=PHONE, has_touch=True, is_mobile=True) as context:
        page = context.new_page()
        page.goto(plain.as_uri())
        assert "pan-y" in page.evaluate(
            "getComputedStyle(document.getElementById('map')).touchAction"
        )


def test_back_returns_to_the_place_in_a_long_list(visit, plain):
    page = visit(plain, "#word=w7")
    for _ in range(3):
        page.get_by_text("Show more").click()
    last = page.locator("#words tbody a").last
    last.scroll_into_view_if_needed()
    top = page.evaluate("scrollY")
    last.click()
    page.go_back()
    assert (len(cells(page)), page.evaluate("scrollY")) == (60, top) and top > 0


def test_a_suggested_spelling_keeps_the_analogy(visit, plain):
    page = visit(plain, "#a=w1&b=new+yokr&c=w3")
    page.locator("#words a").first.click()
    assert [field.input_value() for field in page.locator("#analogy input").all()] == [
        *("w1", "new_york", "w3")
    ]
    assert len(cells(page)) == 15
