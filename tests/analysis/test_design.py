"""The design that is chosen when nobody asks for one."""

import numpy as np
import pandas as pd
import pytest

from cca_embed import InputError
from cca_embed.analysis.designs.design import make_design
from cca_embed.text import tokenize

N = 240
ROW = np.arange(N)


def design(by="side", text=None, options=None, **fields):
    text = [f"text {n} has eight words or rather more" for n in ROW] if text is None else text
    tokens = tokenize(pd.DataFrame({"text": text, **fields}), keep_repeats=True)
    return make_design(tokens, by, **options or {})


def names(numbers):
    return [f"name{number}" for number in numbers]


@pytest.mark.parametrize(
    ("fields", "together"),
    [
        ({"speaker": names(ROW // 20), "speech": ROW // 4}, "speaker"),
        ({"speech": ROW // 4, "paper": names(ROW // 60)}, "speech"),
        ({"speaker": names(ROW // 40)}, "speaker"),
        ({"speaker": names((ROW + 3) // 20)}, "speaker"),  # one changes sides
        ({"country": names(ROW % 40)}, "country"),
        ({"country": names(ROW % 40), "speaker": names(ROW // 20)}, "speaker"),
        ({"topic": names(ROW % 6), "age": 20 + ROW % 40, "id": ROW}, None),
        ({"paper": names(ROW // 60)}, None),
        ({"year": 1900 + ROW // 10}, None),
    ],
)
def test_the_field_that_clusters_the_documents(fields, together):
    found = design(side=ROW // 120, **fields)
    assert found.together == together and found.paired == (together == "country")
    assert ("too few values of 'paper'" in " ".join(found.describe())) == ("paper" in fields)
    assert design(side=ROW // 120, options={"together": "none"}, **fields).together is None


def test_a_field_that_says_nothing_of_a_small_group_is_no_cluster():
    assert design(side=ROW < 12, topic=names(ROW % 12)).together is None


def test_periods_with_few_speakers_keep_their_documents_and_say_so():
    found = design("year", year=1900 + ROW // 4, speaker=names(ROW // 14), options={"bins": 10})
    assert found.together is None and "'speaker'" in found.describe()[1]
    assert found.periods and found.labels[1] == "1910–1919" and found.values[1] == 1910


def test_without_groups_a_field_of_many_values_clusters():
    assert design(None, speech=ROW // 6, party=names(ROW % 2)).together == "speech"


def test_documents_with_the_same_score_count_as_one():
    found = design("score", score=np.sin(ROW // 8), options={"trend": True})
    assert found.together == "score"
    low, high = found.values
    np.testing.assert_allclose(low + found.scores * (high - low), np.sin(ROW // 8))


def test_long_copies_count_once_in_each_group_and_short_ones_as_a_cluster():
    text = [f"text {n} has eight words or rather more" for n in ROW]
    text[:20], text[20:30] = ["One long post, copied again and again by many"] * 20, ["Thanks"] * 10
    found = design(text=text, side=ROW % 2)
    assert np.flatnonzero(found.codes < 0).tolist() == list(range(2, 20))
    assert len(set(found.clusters[20:30])) == 1 and "18 documents" in found.describe()[1]
    assert (design(text=text, side=ROW % 2, options={"together": "none"}).codes >= 0).all()


def test_equal_survey_answers_are_independent():
    found = design(text=["too dear", "good value", "no idea"] * 80, side=ROW % 2)
    assert found.n_clusters.tolist() == [120, 120]


def test_the_date_is_held_equal_only_where_the_groups_are_spread_differently():
    years, rising = 1900 + ROW // 4, (ROW % 5 == 0) == (ROW < 120)
    assert design(side=ROW % 2, year=years).covariates.names == []
    assert design(side=rising, birth_year=years).covariates.names == []
    assert design(side=rising, year=years, options={"adjust": "none"}).covariates.names == []
    found = design(side=rising, year=years, sex=names(ROW % 2), options={"adjust": "sex"})
    assert found.covariates.names == ["sex", "year"]


def test_groups_that_follow_each_other_are_periods_in_the_order_of_time():
    found = design(side=np.array(["old", "middle", "new"])[ROW // 80], year=1900 + ROW // 4)
    assert found.periods and found.labels == ["old", "middle", "new"]
    assert found.covariates.names == []


def test_an_extinct_group_gets_a_reason_and_is_no_baseline():
    found = design(side=np.where(ROW < 40, "a", np.where(ROW % 2, "b", "c")), year=1800 + ROW)
    assert found.labels[found.baseline] == "b" and found.obstacle(2, 1) is None
    assert "no 'year' in common" in found.obstacle(0, 1)


def test_blocks_stand_in_only_for_whole_texts_or_on_request():
    long = "\n".join(f"line {n} of a long text" for n in range(300))
    assert design(text=[long, long.upper()], side=[0, 1]).units == "blocks"
    text = [f"{long} {n}" for n in range(8)]
    assert "too few documents: 2" in design(text=text, side=ROW[:8] < 2).obstacle(0, 1)
    asked = design(text=text, side=ROW[:8] < 2, options={"together": "none"})
    assert asked.n_clusters[0] == 6 and asked.n_clusters[1] > 30


@pytest.mark.parametrize(
    ("by", "options", "message"),
    [
        ("sides", {}, "no field 'sides'"),
        ("side", {"adjust": "sex"}, "no field 'sex'"),
        ("side", {"adjust": "speaker"}, "determine each other"),
        ("side", {"adjust": "year"}, "determine each other"),
        ("speaker", {"adjust": "side"}, "determine 'side'"),
        ("score", {"adjust": "speaker", "trend": True}, "determine each other"),
        ("side", {"together": "Side"}, "another field"),
        ("side", {"baseline": 2}, "no group '2'"),
        ("year", {"bins": 5000}, "only one group"),
        (["side", "year"], {}, "`adjust`"),
        (None, {"bins": 10}, "needs a field"),
    ],
)
def test_a_design_that_cannot_be_is_refused(by, options, message):
    fields = {"side": ROW // 120, "speaker": names(ROW // 10), "year": 1900 + ROW // 4}
    with pytest.raises(InputError, match=message):
        design(by, options=options, score=np.sin(ROW // 10), **fields)


def test_an_id_is_neither_groups_nor_a_score():
    with pytest.raises(InputError, match="1,001 groups"):
        design("id", ["a b"] * 1001, {"trend": True}, id=np.arange(1001))


def test_a_date_that_the_groups_determine_is_not_held_equal():
    years = 1900 + ROW // 4
    assert design("session", None, {"trend": True}, session=ROW // 8, year=years).periods
    assert design(side=ROW // 40, year=1900 + ROW // 80).covariates.names == []


def test_a_trend_in_time_runs_between_two_dates():
    days = pd.date_range("2020-01-01", periods=N).strftime("%Y-%m-%d")
    found = design("day", None, {"trend": True}, day=days)
    assert found.labels == [days[50], days[189]]
    np.testing.assert_allclose(found.scores[[50, 189]], [0, 1])
