"""The built-in model's decoder, on scripted probabilities."""

import json

import numpy as np
import pytest

from pagegate.connectors.ocr.builtin import MODEL
from pagegate.connectors.ocr.decoding import JAMO, Decoder

CONFIG = json.loads(MODEL.config.read_bytes())
CLASSES = {text: index for index, text in enumerate(CONFIG["classes"])}
CLASSES |= {cyrillic: CLASSES[latin] for cyrillic, latin in CONFIG["twins"].items()}


def decode(*parts):
    """Each part is text that is seen for certain, or one character's probabilities. Gives the least confidence too."""
    decoder = Decoder(**CONFIG)
    characters = [each for part in parts for each in ([part] if isinstance(part, dict) else ({c: 1} for c in part))]
    frames = np.zeros((3 * len(characters) + 3, decoder.outputs), np.float32)
    frames[:, 0] = frames[:, len(CONFIG["classes"])] = 1
    frames[:, -sum(JAMO) :] = 0.05
    for frame, chances in zip(frames[2::3], characters, strict=False):
        frame[0] = 0
        frame[[CLASSES[text] for text in chances]] = list(chances.values())
    texts, _, confidences = decoder.decode(frames, [0, len(frames)])
    return "".join(texts), confidences.min(initial=1)


def test_a_doubtful_letter_is_chosen_by_the_english_word_list():
    text, confidence = decode("the valve was closed be", {"e": 0.7, "c": 0.3}, "ause of that")
    assert (text, confidence > 0.9) == ("the valve was closed because of that", True)


def test_a_name_that_is_seen_clearly_is_kept():
    text, confidence = decode("the valve was closed by Brunne", {"l": 0.999, "r": 0.001})
    assert (text, confidence > 0.9) == ("the valve was closed by Brunnel", True)


def test_the_word_list_leaves_other_languages_alone():
    assert decode("wir haben nicht ", {"v": 0.8, "s": 0.2}, "on dieser Pumpe")[0] == "wir haben nicht von dieser Pumpe"


def test_a_doubtful_figure_stays_doubtful():
    text, confidence = decode("the alarm code is E4", {"1": 0.6, "7": 0.4}, "7")
    assert (text, confidence) == ("the alarm code is E417", pytest.approx(0.6, abs=0.01))


def test_a_code_is_not_made_a_word():
    assert decode("replace the seal with part ", {"G": 0.2, "Q": 0.8}, "O-417")[0].endswith("QO-417")


def test_a_unit_keeps_its_case():
    assert decode("the motor draws 15 ", {"k": 0.7, "K": 0.3}, "W")[0].endswith("15 kW")
    assert decode("давление 15 к", {"П": 0.7, "п": 0.3}, "а")[0].endswith("15 кПа")
    assert decode("зазор 15 ", *[{"м": 0.7, "М": 0.3}] * 2)[0].endswith("15 мм")


def test_a_russian_word_has_one_script_and_one_case():
    capital = {"О": 0.9, "о": 0.1}
    text, _ = decode("в с", capital, capital, "тветствии до", {"r": 0.6, "г": 0.4}, "овору")
    assert text == "в соответствии договору"


def test_blank_paper_reads_as_nothing():
    assert decode()[0] == ""


@pytest.mark.parametrize(("start", "end", "read"), [("sa", "red", "sacred"), ("Sa", "red", "Saered")])
def test_a_worn_letter_is_mended_in_a_word_and_not_in_a_name(start, end, read):
    text, _ = decode(f"they spoke about the {start}", {"e": 0.6, "o": 0.4}, f"{end} place that day")
    assert text == f"they spoke about the {read} place that day"
