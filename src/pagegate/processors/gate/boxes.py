"""Every box is on its page, and lies over the text that its element or cell holds."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from pagegate.processors.gate.view import Doubt, Fragment, PageView, Run, letters, quote, tokens_of
from pagegate.schemas.geometry import Box
from pagegate.schemas.policy import Limits
from pagegate.schemas.reasons import ReasonCode

ROUNDING = 0.001
SLACK = 1.5
"""Points by which a box may fall short of its text."""
BAND = 24.0
"""Points. A run is compared only with the boxes that reach into its band of the page."""
END_INSET = 0.2
"""In line heights: far enough into a run to be inside its first or last word, however narrow that is."""
OVERFLOWING_SHARE = 0.25
"""Text may overflow a cell now and then. With this share of the runs sticking out, the boxes have moved."""


@dataclass(slots=True)
class TextBox:
    """The box of an element or a cell, with the text that it holds."""

    box: Box
    letters: str
    fragment: Fragment
    tokens: list[str] | None = None
    """Of a cell."""


Bands = dict[int, list[TextBox]]


def on_page(view: PageView, limits: Limits) -> Iterator[Doubt]:
    for fragment in view.fragments:
        for x, y, width, height in fragment.regions + [cell.bbox.normalized for cell in fragment.cells]:
            if not (min(x, y, width, height) >= -ROUNDING and x + width <= 1 + ROUNDING and y + height <= 1 + ROUNDING):
                message = f"A box of the {fragment.element.type} {quote(fragment.text)} leaves the page."
                yield Doubt(view.reason(ReasonCode.BOX_OFF_PAGE, message, [0, 0, 1, 1]), element=fragment.element)
                break


def on_ink(view: PageView, limits: Limits) -> Iterator[Doubt]:
    """Checks that both ends of each ink run lie in a box that holds the word there.

    Text that no box holds is lost rather than misplaced, and is not reported here.
    """
    bands = _bands(view)
    doubted = [(run, ends) for run in view.runs if (ends := _claimed_ends(run, bands)) < 2]
    if not doubted:
        return
    orphans = {tuple(span.bbox.normalized) for span in view.page.trace.orphan_spans}
    held = letters(" ".join(fragment.printed for fragment in view.fragments))
    tabled, loose, overflowing = list[Run](), list[Run](), list[Run]()
    for run, ends in doubted:
        table = next(
            (each.fragment for each in _near(run.box, bands) if each.fragment.cells and each.box.holds_centre(run.box)),
            None,
        )
        if table and table.implied and (_is_above_cells(run, table, view) or _is_repeated_header(run, table)):
            continue
        if table and not ends and _is_above_cells(run, table, view):
            yield view.doubt_element(
                ReasonCode.LOST_HEADER, f"{quote(run.text)} heads a table, and is not in it.", table
            )
            return
        if "".join(run.tokens) in held and tuple(run.region) not in orphans:
            (loose if not table else overflowing if ends else tabled).append(run)
    if len(loose) > 1 or any(run is each and not ends for each in loose for run, ends in doubted):
        for run in loose:
            holder = next(
                (fragment.element for fragment in view.fragments if "".join(run.tokens) in letters(fragment.printed)),
                None,
            )
            message = f"The box for {quote(run.text)} is not where that text is."
            yield Doubt(view.reason(ReasonCode.BOX_OFF_INK, message, run.region), element=holder)
    elif astray := tabled or (len(overflowing) > max(OVERFLOWING_SHARE * len(view.runs), 1) and overflowing):
        for run in astray:
            message = f"{quote(run.text)} is not in the cell that lies over it."
            yield Doubt(view.reason(ReasonCode.UNPLACED_CELL, message, run.region))


def _bands(view: PageView) -> Bands:
    bands: Bands = defaultdict(list)
    longest = max(view.page.width, view.page.height)
    for fragment in view.fragments:
        own = "" if fragment.cells else letters(fragment.printed)
        holders = [TextBox(view.box(region).padded(SLACK), own, fragment) for region in fragment.regions]
        for cell in fragment.cells:
            tokens = tokens_of(cell.text)
            holders.append(TextBox(view.box(cell.bbox.normalized).padded(SLACK), "".join(tokens), fragment, tokens))
        for holder in holders:
            for band in range(int(max(0, holder.box.y0) // BAND), int(min(longest, holder.box.y1) // BAND) + 1):
                bands[band].append(holder)
    return bands


def _near(box: Box, bands: Bands) -> list[TextBox]:
    return bands.get(int(box.cy // BAND), [])


def _is_repeated_header(run: Run, table: Fragment) -> bool:
    """Whether the run is a table's header, printed again where the table continues in the page's next column."""
    return len(table.regions) > 1 and "".join(run.tokens) in letters(table.implied)


def _is_above_cells(run: Run, table: Fragment, view: PageView) -> bool:
    return run.box.cy < view.box(table.cells[0].bbox.normalized).y0


def _ends(box: Box) -> tuple[tuple[float, float], tuple[float, float]]:
    x0, y0, x1, y1 = box
    if x1 - x0 >= y1 - y0:
        inset = END_INSET * (y1 - y0)
        return (x0 + inset, box.cy), (x1 - inset, box.cy)
    inset = END_INSET * (x1 - x0)
    return (box.cx, y0 + inset), (box.cx, y1 - inset)


def _claimed_ends(run: Run, bands: Bands) -> int:
    claimed = 0
    for x, y in _ends(run.box):
        for holder in bands.get(int(y // BAND), ()):
            x0, y0, x1, y1 = holder.box
            if x0 <= x <= x1 and y0 <= y <= y1 and _claims(holder, run):
                claimed += 1
                break
    return claimed


def _claims(holder: TextBox, run: Run) -> bool:
    """Whether the holder has the run's first or last word, since a run may read from the right or from below.

    The numbers of a table are much alike, so a cell that contains a whole run must have every word of it.
    """
    if holder.tokens and holder.box.x0 <= run.box.x0 and run.box.x1 <= holder.box.x1:
        return all(each in (holder.tokens if each.isdigit() else holder.letters) for each in run.tokens)
    return run.tokens[0] in holder.letters or run.tokens[-1] in holder.letters
