import pytest
from pdfs import PROSE, Sheet

from pagegate.processors.reconcile.language import language_of
from pagegate.processors.text import join_lines, vocabulary_of
from pagegate.schemas.geometry import Box
from pagegate.schemas.page import Word


def joined(first, second, seen=""):
    """Two lines of equal width, in a document that has the words `seen` elsewhere."""
    lines = []
    for row, texts in enumerate([first.split(), second.split()]):
        step = 200 / len(texts)
        lines.append(
            [
                Word(text, Box(n * step, 12 * row, (n + 1) * step - 3, 12 * row + 10), 10, row)
                for n, text in enumerate(texts)
            ]
        )
    return join_lines(lines, vocabulary_of([[Word(text, Box(0, 0, 1, 1), 10, 0) for text in f"{seen} .".split()]]))


@pytest.mark.parametrize(
    "first, second, seen, text",
    [
        ("main-", "tenance", "", "maintenance"),
        ("обслужи-", "вание", "", "обслуживание"),
        ("MAINTE-", "NANCE", "", "MAINTENANCE"),
        ("shut-", "down", "shut-down", "shut-down"),
        ("self-", "evident", "", "self-evident"),
        ("follow-", "on", "follow", "follow-on"),
        ("Informati-", "on", "", "Information"),
        ("oil-", "free", "", "oil-free"),
        ("pump-", "room", "pump room", "pump-room"),
        ("low-", "ered", "lowered", "lowered"),
        ("state-of-", "the-art", "", "state-of-the-art"),
        ("end-us-", "ers", "users us", "end-users"),
        ("side-by-", "pass", "bypass by pass", "side-by-pass"),
        ("проектно-", "сметной", "проектно-сметную", "проектно-сметной"),
        ("GS-", "4471", "", "GS-4471"),
        ("10-", "fold", "", "10-fold"),
        ("USB-", "powered", "", "USB-powered"),
        ("Rolls-", "Royce", "", "Rolls-Royce"),
        ("pre-", "and post-test", "", "pre- and post-test"),
        ("pages 10–", "12", "", "pages 10–12"),
        ("one -", "two", "", "one - two"),
        ("https://example.org/pump-", "manual.pdf", "", "https://example.org/pump-manual.pdf"),
        ("泵的压", "力很低", "", "泵的压力很低"),
        ("그 값을 기록합니", "다. 다음", "", "그 값을 기록합니다. 다음"),
        ("낮으면 알람이 발", "생하고 멈춥니다", "", "낮으면 알람이 발생하고 멈춥니다"),
        ("먼저 입구 압력을", "확인하고 기록합니다", "", "먼저 입구 압력을 확인하고 기록합니다"),
        ("먼저 순환 계통", "압력을 봅니다", "", "먼저 순환 계통 압력을 봅니다"),
    ],
)
def test_a_line_break_is_undone_as_a_reader_would(first, second, seen, text):
    assert joined(first, second, seen) == text


def test_the_documents_own_spelling_settles_a_hyphen(pipeline):
    sheet = (
        Sheet()
        .text(72, 120, "The lock-out tag hangs by the door, and the lock-")
        .text(72, 134, "out key is kept in the office.")
    )
    assert pipeline.parse(sheet).elements[0].text.count("lock-out") == 2


@pytest.mark.parametrize(
    "text, code",
    [
        (PROSE, "en"),
        ("작업 전에 supply valve를 잠그고 pressure gauge를 확인하십시오.", "ko"),
        ("Перед работой закройте клапан KV-2210 (supply valve).", "ru"),
        ("Die Pumpe ist mit der Leitung verbunden und das Ventil ist zu.", "de"),
        ("Przed rozpoczęciem pracy zamknij zawór i sprawdź ciśnienie w układzie.", "pl"),
        ("Çalışmaya başlamadan önce vanayı kapatın ve basıncı kontrol edin.", "tr"),
        ("Перед роботою закрийте клапан і перевірте тиск у системі.", "uk"),
        ("Fermez la vanne et vérifiez la pression avant de déposer le filtre.", "fr"),
        ("Cierre la válvula y compruebe la presión antes de retirar el filtro.", "es"),
        ("Chiudere la valvola e controllare la pressione prima di rimuovere il filtro.", "it"),
        ("Feche a válvula e verifique a pressão antes de remover o filtro.", "pt"),
        ("Před zahájením práce zavřete ventil a zkontrolujte tlak v systému, který musí být nulový.", "cs"),
        ("Перад пачаткам працы зачыніце клапан і праверце ціск у сістэме.", "be"),
        ("Sluit de klep of de kraan en controleer de druk voordat u het filter verwijdert. " * 2, "nl"),
        ("Κλείστε τη βαλβίδα και ελέγξτε την πίεση.", "el"),
        ("作業の前にバルブを閉じて圧力を確認してください。", "ja"),
        ("工作前请关闭阀门并检查压力。", "zh"),
        ("Pump P-200 data sheet", "en"),
        ("12 34 56", None),
    ],
)
def test_language(text, code):
    assert language_of([text]) == code


def test_korean_keeps_the_spaces_that_are_only_gaps(pipeline):
    sheet = Sheet().text(72, 120, "펌프").text(96.8, 120, "정비").text(121.6, 120, "설명서")
    assert pipeline.parse(sheet).elements[0].text == "펌프 정비 설명서"


@pytest.mark.parametrize("elsewhere, text", [("anti- virus", "air-gap"), ("pres- sure", "airgap")])
def test_a_long_document_that_breaks_no_words_keeps_its_hyphens(elsewhere, text):
    lines = [[Word(each, Box(0, 0, 1, 1), 10, 0)] for each in f"{'air pressure ' * 300} {elsewhere} air- gap".split()]
    assert join_lines(lines[-2:], vocabulary_of(lines)) == text
