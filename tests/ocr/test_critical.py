"""The vote on critical tokens, with an engine whose three readings are scripted."""

import numpy as np
import pytest
from pdfs import Sheet

from pagegate.processors.ocr.engine import Glyph
from pagegate.processors.ocr.image.lines import Strip
from pagegate.processors.ocr.text.critical import check_tokens
from pagegate.processors.ocr.text.pieces import read_strips
from pagegate.schemas.geometry import Box
from pagegate.schemas.tokens import CRITICAL_TOKENS


class Scripted:
    name, locates_glyphs, needs_headroom = "scripted", True, False

    def __init__(self, **readings):
        self.readings, self.efforts = readings, []

    def read(self, lines, effort):
        self.efforts += [effort] * len(lines)
        text, confidence = self.readings[effort]
        return [
            [Glyph(c, (i + 0.5) * line.shape[1] / len(text), confidence) for i, c in enumerate(text)] for line in lines
        ]


def check(quick, wide, thorough):
    engine = Scripted(quick=quick, wide=wide, thorough=thorough)
    (line,) = read_strips(engine, [Strip(np.zeros((28, 60), np.uint8), Box(0, 0, 60, 28), em=28)])
    return check_tokens([line], CRITICAL_TOKENS, lambda piece: engine), line, engine


def test_two_sure_readings_that_agree_need_no_third():
    (token,), _, engine = check(("E417", 0.99), ("E417", 0.99), ("E999", 0.99))
    assert (token.text, token.status, engine.efforts) == ("E417", "confirmed", ["quick", "wide"])


def test_a_sure_dissent_is_a_clash_even_when_outvoted():
    (token,), _, _ = check(("E417", 0.99), ("E411", 0.95), ("E417", 0.99))
    assert (token.status, token.candidates) == ("clash", ["E417", "E411"])


def test_a_digit_that_is_outvoted_stays_on_record():
    (token,), line, _ = check(("E411", 0.55), ("E417", 0.99), ("E417", 0.99))
    assert (line.text, token.status, token.candidates) == ("E417", "confirmed", ["E417", "E411"])


def test_an_outvoted_letter_that_looks_like_the_figure_is_flagged():
    engine = Scripted(**dict.fromkeys(["quick", "wide", "thorough"], ("16638", 0.99)))
    (line,) = read_strips(engine, [Strip(np.zeros((28, 60), np.uint8), Box(0, 0, 60, 28), em=28)])
    line.pieces[0].alternatives.append("I6638")
    (token,) = check_tokens([line], CRITICAL_TOKENS, lambda piece: engine)
    assert (token.status, token.candidates) == ("doubtful", ["16638", "I6638"])


def test_three_different_guesses_are_doubtful():
    (token,), _, _ = check(("E417", 0.6), ("E411", 0.5), ("E477", 0.4))
    assert (token.status, len(token.candidates)) == ("doubtful", 3)


@pytest.mark.parametrize(
    ("read", "meant"), [("E4O7", "E407"), ("G0-44", "GO-44"), ("KV-2l0", "KV-210"), ("9.699.60", "9,699.60")]
)
def test_a_misreading_that_fits_no_pattern_is_flagged_and_not_changed(read, meant):
    (token,), line, _ = check(*[(read, 0.99)] * 3)
    assert (line.text, token.status) == (read, "doubtful")
    assert meant in token.candidates


def test_a_second_engine_catches_what_the_first_is_sure_of():
    first, second = (
        Scripted(**dict.fromkeys(["quick", "wide", "thorough"], (text, 0.99))) for text in ("E417", "E411")
    )
    (line,) = read_strips(first, [Strip(np.zeros((28, 60), np.uint8), Box(0, 0, 60, 28), em=28)])
    (token,) = check_tokens([line], CRITICAL_TOKENS, lambda piece: second)
    assert (token.status, token.candidates) == ("clash", ["E417", "E411"])


@pytest.mark.parametrize(("other", "status"), [("7.949%6", "confirmed"), ("7.9496", "confirmed"), ("7.91%", "clash")])
def test_a_per_cent_sign_that_the_second_engine_splits_is_no_clash(other, status):
    efforts = ["quick", "wide", "thorough"]
    first, second = (Scripted(**dict.fromkeys(efforts, (text, 0.99))) for text in ("7.94%", other))
    (line,) = read_strips(first, [Strip(np.zeros((28, 60), np.uint8), Box(0, 0, 60, 28), em=28)])
    assert [token.status for token in check_tokens([line], CRITICAL_TOKENS, lambda piece: second)] == [status]


@pytest.mark.parametrize("number", ["1000", "0000", "000"])
def test_a_round_number_is_no_alarm_code(number):
    assert check(*[(number, 0.8)] * 3)[0] == []


def test_a_vote_that_only_mistakes_a_shape_out_of_context_is_no_clash():
    (token,), _, _ = check(("ON", 0.99), ("0N", 0.99), ("ON", 0.99))
    assert (token.text, token.status) == ("ON", "confirmed")


@pytest.mark.parametrize("font", ["helv", "tiro"])
def test_degrees_and_the_letter_o_survive_a_scan(pipeline, font):
    text = "Keep part GO-4051 under 45 °C and code O1589 above -20 °C."
    page = pipeline.page(Sheet((420, 90)).text(30, 50, text, 11, font).scanned(), until="ocr")
    assert " ".join(word.text for word in page.words) == text
    assert [token.text for token in page.trace.critical_tokens if token.kind == "quantity"] == ["45 °C", "-20 °C"]


@pytest.mark.parametrize(
    ("text", "confidence", "doubted"), [("F(x,p)", 0.8, True), ("F(x,p)", 0.99, False), ("val\ufffde", 0.9, True)]
)
def test_an_unsure_formula_and_a_word_with_an_unknown_character_are_doubted(text, confidence, doubted):
    tokens, _, _ = check(*[(text, confidence)] * 3)
    assert [token.status for token in tokens] == ["doubtful"] * doubted
