import pytest

from vault.text.language.other_languages import is_other_language
from vault.text.passage import beginning, passage, size_in_json

FILLER = "".join(f"The deploy meeting number {n} went over the usual agenda. " for n in range(120))
ANSWER = "The deploy key rotates every Tuesday."


@pytest.mark.parametrize("text", [f"{ANSWER} {FILLER}", f"{FILLER}{ANSWER} {FILLER}", FILLER + ANSWER])
def test_the_rare_words_of_the_query_place_the_passage(text):
    shown = passage(text, 300, "when do we rotate deploy keys?")
    assert ANSWER in shown and size_in_json(shown) <= 300
    assert shown.strip("…") in text
    assert (shown[0] == "…", shown[-1] == "…") == (not text.startswith(ANSWER), not text.endswith(ANSWER))


def test_without_shared_words_the_nearest_chunk_places_it():
    cosines = [0.1] * 5 + [0.4] + [0.1] * 5
    assert ANSWER in passage(f"{FILLER}{ANSWER} {FILLER}", 300, "credential renewal", cosines)


def test_without_a_match_it_is_the_beginning_and_a_short_text_is_whole():
    assert passage(FILLER, 200, "zebra").startswith("The deploy meeting number 0 ")
    assert passage(ANSWER, 200, "key") == ANSWER


def test_a_script_without_spaces():
    assert "连接池" in passage(
        "今天开会讨论了日程" * 300 + "数据库连接池已改" + "今天开会" * 300, 300, "连接池"
    )


@pytest.mark.parametrize(
    "unit", ["[SEALED:github_token]", "[REDACTED:a. b]", "e\u0301", "👩🏽\u200d💻", "🇩🇪", "कि", '"', "語"]
)
def test_no_cut_splits_a_character_or_a_mask(unit):
    for most in range(64, 130):
        assert beginning(unit * 200, most) == unit * (most // len(unit))
        for shown in (passage(unit * 200, most), passage(unit * 200, most, chunk_cosines=[0, 1, 0])):
            assert unit in shown and not shown.strip("…").replace(unit, "")
            assert size_in_json(shown) <= most


def test_other_languages_are_told_from_english():
    foreign = [
        "¿Qué puerto usa staging?",
        "donde esta la base de datos",
        "Wo liegt der Server",
        "数据库在哪里",
    ]
    english = ["which port does staging use?", "why did the café worker die?", "redis eviction", ""]
    assert all(map(is_other_language, foreign)) and not any(map(is_other_language, english))
