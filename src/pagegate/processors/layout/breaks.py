"""Where a paragraph ends within a stack of lines. Rules settle the plain cases, and a model weighs the rest.

Lengths are in font sizes. A change to the features needs a new model: see training/layout.
"""

from pathlib import Path

from pagegate.processors import labels
from pagegate.processors.boxes import SpatialIndex
from pagegate.processors.layout.equations import is_formula
from pagegate.processors.lines import Line
from pagegate.processors.trees import ABSENT, Features, Trees
from pagegate.schemas.languages import FIRST_CJK
from pagegate.schemas.page import Shape

MODEL = Trees(Path(__file__).parent / "models/breaks.json")
USUAL_PITCH, WIDE_PITCH = 1.25, 2.0
"""From baseline to baseline, where the page has too little text to show its own."""
EXTRA_LEAD = 0.15
"""Space beyond the usual pitch that means nothing. Inline symbols push lines apart by this much."""
INDENT = 0.6
"""The smallest indent is one size; a scan's left edge wanders by less than half."""
DISPLAYED = 3.0
"""A formula that is indented this far is displayed, and no part of the sentence round it."""
LONG_LINE = 16.0
"""A line this wide is running text, in scripts too whose words cannot be counted."""
SHORT_LINE = 5.0
"""A line that leaves this much white had room for any counter."""
HEADLINE_SIZE = 16.0
"""Points."""


def split_stack(stack: list[Line], pitches: dict[int, float], floats: SpatialIndex[Shape]) -> list[list[Line]]:
    """The paragraphs of a stack. `pitches` has the page's usual line pitch for each font size."""
    paragraphs, ends = [stack[:1]], [line.box.x1 for line in stack]
    for index in range(1, len(stack)):
        last, line = stack[index - 1], stack[index]
        # A sentence that goes on is held against its own paragraph, which may be narrower than the one above.
        top = index - min(len(paragraphs[-1]) if line.text[0].islower() else index, 4)
        right = max(ends[top : index + 3])
        for each in floats.within(last.box.x1, last.box.y0, right, last.box.y1) if floats else ():
            right = min(right, each.box.x0) if each.box.x0 > last.box.x1 else right
        usual = pitches.get(round(last.size))
        if not (_runs_on(last, line, right, usual) or _is_headline(last, line)) and (
            _stands_apart(last, line, usual)
            or _is_announced(paragraphs[-1][0], last, line, white=(right - last.box.x1) / line.size)
            or MODEL.log_odds(features(paragraphs[-1], stack, index, right, usual)) > 0
        ):
            paragraphs.append([])
        paragraphs[-1].append(line)
    return paragraphs


def _stands_apart(last: Line, line: Line, usual: float | None) -> bool:
    """More white, or a greater change of type, than a paragraph has. A sentence that goes on is allowed a little."""
    a, b, (small, large), pitch = last.style, line.style, sorted((last.size, line.size)), line.baseline - last.baseline
    new_start = line.text[0].isupper() and len(last.words) > 1 and last.text[-1].isalnum()
    if a.heavier(b) and (new_start or not a.ocr) and (a.larger(b) or last.box.width < 0.7 * line.box.width):
        return True  # A heading, even over text that opens with a name in lower case.
    if a.bold and new_start and not line.text.isupper() and not any(word.bold for word in line.words):
        return True  # A heading that fills its line.
    indented = len(last.words) > 1 and line.box.x0 > last.box.cx - small and line.box.width > LONG_LINE * small
    if indented and abs(line.box.x1 - last.box.x1) > small:
        return True  # Such as the top of a second column, under a line that runs across the page.
    if a.mono != b.mono:  # A listing is indented or follows a short line. A long name within a sentence does neither.
        code, shift = (line, line.box.x0 - last.box.x0) if b.mono else (last, last.box.x0 - line.box.x0)
        displayed = shift > INDENT * small and not labels.marker(last.text) and not last.bulleted
        short = last.box.x1 + line.words[0].box.width + small < line.box.x1
        if "://" not in code.words[0].text and (short or (displayed and all(word.mono for word in code.words))):
            return True
    elif line.text[0].islower():
        return usual is not None and pitch > usual + small
    resized = large > 1.15 * small and not (a.ocr or a.mono or b.mono)
    return resized or pitch > (usual + small / 3 if usual else WIDE_PITCH * small)


def _is_announced(first: Line, last: Line, line: Line, white: float) -> bool:
    """A bullet or a label opens the line, or one of the two is a field, an entry of contents or a displayed formula."""
    text, shift = line.text, (line.box.x0 - last.box.x0) / line.size
    if line.bulleted or text[0] in labels.BULLETS + labels.RAISED_DIGITS or line.is_field:
        return True
    if (last.is_field and shift < INDENT) or last.ends_in_tab or labels.LEADER.search(last.text[-40:]):
        return True
    displayed = abs(shift) > DISPLAYED and not (last.style.mono and line.style.mono)
    if displayed and (is_formula(text) or is_formula(last.text)):
        return True
    if (mark := labels.marker(text)) and mark != text:  # A counter or a dash can also stand in mid-sentence.
        opening = labels.marker(first.text) if line.box.x0 < first.box.x0 + INDENT * line.size else None
        listed = opening and (white >= 1 or mark == opening or mark[0].isdigit() or mark[-1] in ")]")
        is_folio = text[0] in "-–—" and labels.PAGE_NUMBER.fullmatch(text)
        return bool(listed or white > SHORT_LINE or is_folio or labels.ends_sentence(last.text))
    if text[0].islower():
        return False
    signal = None if labels.SIGNAL.fullmatch(last.text) else labels.SIGNAL.match(text)
    fields = len(last.words) < 8 and labels.FIELD.match(text) and labels.FIELD.match(first.text)
    steps = labels.STEP.match(text) and labels.STEP.match(first.text)
    notes = _is_next_note(first, line) and labels.ends_sentence(last.text)
    return bool((signal and signal["stop"] not in (None, ".")) or fields or steps or notes)


def _is_next_note(first: Line, line: Line) -> bool:
    if not (first.text[0].isdecimal() and line.text[0].isdecimal()):
        return False
    numbers = [match[0] for each in (first, line) if (match := labels.FOOTNOTE_MARK.match(each.text))]
    return len(numbers) == 2 and "".join(numbers).isdecimal() and int(numbers[1]) == int(numbers[0]) + 1


def _runs_on(last: Line, line: Line, right: float, usual: float | None) -> bool:
    """A sentence plainly goes on, from a full line to the next. Most lines do, and they spare the model's time."""
    size, word = line.size, line.words[0]
    if last.text[-1] == "-" and word.text[0].islower() and last.text[-2:-1].islower() and len(last.words) > 3:
        return line.baseline - last.baseline < (usual or WIDE_PITCH * size) + size and not line.bulleted
    long = last.box.width > LONG_LINE * size
    unspaced = last.text[-1] >= FIRST_CJK and len(last.words) == len(line.words) == 1
    return bool(
        line.baseline - last.baseline < (usual + EXTRA_LEAD * size if usual else WIDE_PITCH * size * long)
        and (last.size, last.style.bold, last.style.mono) == (size, line.style.bold, line.style.mono)
        and abs(line.box.x0 - last.box.x0) < INDENT * size
        and right - last.box.x1 < min(1.5 * size if unspaced else word.box.width + size, 0.15 * last.box.width)
        and (last.text[-1].isalpha() or last.text[-1] in "-,")
        and (word.text[0] if unspaced else word.text).isalpha()
        and not (line.bulleted or line.is_field or last.is_field or last.ends_in_tab)
        and (word.text.islower() or (long and (usual or unspaced) and not labels.SIGNAL.match(line.text)))
    )


def _is_headline(last: Line, line: Line) -> bool:
    """The lines of a heading stand close, and each may have a size or a weight of its own.

    The lower one is in brackets, goes on in lower case, or is capitals that are scaled to fill the same width.
    """
    small, large = sorted((last.size, line.size))
    text = line.text
    if line.box.y0 - last.box.y1 > small / 3:
        return False
    if text[0] == "(" and text.rstrip(":")[-1] == ")":
        return last.style.heavier(line.style) and last.style.same_size(line.style)
    fitted = abs(line.box.cx - last.box.cx) < small and last.text.isupper() and text.isupper()
    goes_on = fitted or (text[0].islower() and len(line.words) < 6)
    return goes_on and small >= HEADLINE_SIZE and large < 2.5 * small and not labels.marker(text)


def features(paragraph: list[Line], stack: list[Line], index: int, right: float, usual: float | None) -> Features:
    """Of the gap above `stack[index]`. `paragraph` is the one so far, and `right` the margin of its column."""
    first, last, line = paragraph[0], paragraph[-1], stack[index]
    before, after = stack[index - 2] if index > 1 else None, stack[index + 1] if index + 1 < len(stack) else None
    a, b, end, start, size = last.style, line.style, last.words[-1], line.words[0], min(last.size, line.size)
    pitch, left, white = line.baseline - last.baseline, line.box.x0, right - last.box.x1
    word = size if start.text >= FIRST_CJK else start.box.width  # Those scripts may break a line after any letter.
    mark, opening = labels.marker(line.text), labels.marker(first.text) or first.bulleted
    return {
        "pitch": pitch / size,
        "extra_pitch": (pitch - (usual or USUAL_PITCH * last.size)) / size,
        "pitch_known": usual is not None,
        "over_pitch_above": (pitch - last.baseline + before.baseline) / size if before else ABSENT,
        "over_pitch_below": (pitch - after.baseline + line.baseline) / size if after else ABSENT,
        "room": (white - word) / size,
        "white": white / size,
        "white_share": white / max(right - last.box.x0, 1.0),
        "justified": sum(right - each.box.x1 < size / 4 for each in stack[max(0, index - 3) : index + 2]),
        "shift": (left - last.box.x0) / size,
        "shift_below": (after.box.x0 - left) / size if after else ABSENT,
        "shift_from_first": (left - first.box.x0) / size,
        "hangs": len(last.words) > 1 and abs(left - last.words[1].box.x0) < size / 4,
        "centred": abs(line.box.cx - last.box.cx) < INDENT / 2 * size < abs(left - last.box.x0),
        "lines": min(len(paragraph), 3),
        "width_above": last.box.width / size,
        "width": line.box.width / size,
        "points": min(size, 20.0) if size > 13 else 0.0,
        "other_size": max(a.size, b.size) / size if not a.same_size(b) else 1.0,
        "heavier_above": a.heavier(b),
        "heavier": b.heavier(a),
        "both_bold": a.bold and b.bold,
        "mono_above": a.mono,
        "mono": b.mono,
        "other_type": (a.font != b.font) + (a.color != b.color) + (a.italic != b.italic),
        "other_at_seam": (end.size != start.size or end.font != start.font) + (end.color != start.color) - 3 * a.ocr,
        "run_in": start.bold and not end.bold,
        "other_case": last.text.isupper() != line.text.isupper(),
        "ocr": a.ocr,
        "ended": labels.ends_sentence(last.text),
        "colon": end.text[-1] in ":：",
        "hyphen": end.text[-1] in "-\u00ad" and len(end.text) > 2,
        "open": end.text[-1] in ",-/(&–" or (end.text.islower() and end.text.isalpha() and len(end.text) < 4),
        "reference": labels.ends_in_page_reference(last.text),
        "address": "/" in end.text or "@" in end.text or "/" in start.text,
        "lower": start.text[0].islower() and not mark,
        "upper": start.text[0].isupper(),
        "marked": bool(mark and mark != line.text),
        "in_item": bool(opening) and left > first.box.x0 + INDENT * size,
        "counts_on": _is_next_note(first, line),
        "labelled": bool(labels.is_signal(line.text) or labels.SOURCE_NOTE.match(line.text)),
    }
