import re

import pytest

from pagegate.processors import labels
from pagegate.schemas.languages import LANGUAGES
from pagegate.schemas.tokens import CRITICAL_TOKENS

SAMPLES = {
    "en": ("WARNING", "Table 3", "Chapter 2", "Page 3 of 9", "Step 1"),
    "de": ("WARNUNG", "Tabelle 3", "Kapitel 2", "Seite 3 von 9", "Schritt 1"),
    "fr": ("MISE EN GARDE", "Tableau 3", "Chapitre II", "Page 3 sur 9", "Étape 1"),
    "es": ("ADVERTENCIA", "Tabla 3", "Capítulo 2", "Página 3 de 9", "Paso 1"),
    "it": ("AVVERTENZA", "Tabella 3", "Capitolo 2", "Pagina 3 di 9", "Passo 1"),
    "pt": ("ADVERTENCIA", "Tabela 3", "Anexo B", "Pág. 3 de 9", "Etapa 1"),
    "pl": ("OSTRZEŻENIE", "Tabela 3", "Rozdział 2", "Strona 3 z 9", "Krok 1"),
    "tr": ("UYARI", "Çizelge 3", "2. BÖLÜM", "Sayfa 3 / 9", "Adım 1"),
    "ru": ("ПРЕДУПРЕЖДЕНИЕ", "Таблица 3", "Глава 2", "Стр. 3 из 9", "Шаг 1"),
    "uk": ("ПОПЕРЕДЖЕННЯ", "Таблиця 3", "Додаток А", "Сторінка 3 з 9", "Крок 1"),
    "ko": ("경고", "표 3", "제2장", "3 / 9 쪽", "1단계"),
    "ja": ("警 告", "表3", "第2章", "3ページ", "手順1"),
    "zh": ("警告", "表 3", "第十二章", "第 3 页 共 9 页", "步骤1"),
}


@pytest.mark.parametrize("code", SAMPLES)
def test_each_language_names_the_parts_of_a_manual(code):
    warning, table, chapter, page, step = SAMPLES[code]
    assert labels.SIGNAL.fullmatch(warning)["warning"]
    assert labels.CAPTION.fullmatch(table)["table"]
    assert labels.division_rank(chapter) == labels.DIVISION_RANKS["chapter"]
    assert labels.PAGE_NUMBER.fullmatch(page)
    assert labels.STEP.fullmatch(step)


def test_a_word_with_a_colon_counts_only_before_one():
    assert labels.is_signal("NOT: Vanayı kapatın")
    assert not labels.SIGNAL.match("NOT FOR RESALE")


@pytest.mark.parametrize("text", ["PARTS", "Parties", "Tablet 3", "제3조의"])
def test_a_longer_word_is_no_label(text):
    assert not labels.DIVISION.match(text) and not labels.CAPTION.match(text)


@pytest.mark.parametrize("text", ["1450 об/хв", "1450 U/min", "30초", "25 毫米"])
def test_units_of_each_language_are_critical(text):
    assert re.fullmatch(CRITICAL_TOKENS["quantity"], text)


def test_no_file_misspells_a_key():
    """A key that the code does not ask for would be ignored in silence."""
    asked = {key for code in ("en", "ko", "ru") for key in LANGUAGES[code]}
    assert {key for data in LANGUAGES.values() for key in data} == asked
