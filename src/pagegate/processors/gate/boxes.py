"""Every box is on its page, and lies over the text that its element or cell holds."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from pagegate.processors.gate.view import PageView, Run, Share, letters, quote
from pagegate.schemas.geometry import Box
from pagegate.schemas.policy import Limits
from pagegate.schemas.reasons import Reason, ReasonCode

ROUNDING = 0.001
SLACK = 1.5
"""Points by which a box may fall short of its text."""
BAND = 24.0
"""Points. A run is compared only with the boxes that reach into its band of the page."""
END_INSET = 0.2
"""In line heights: far enough into a run to be inside its first or last word, however narrow that is."""
HALF_COVERED_SHARE = 0.25
"""Text may overflow a cell now and then. With this share of the runs sticking out, the boxes have moved."""


@dataclass(slots=True)
class Holder:
    """A box, and the letters that it claims."""

    box: Box
    letters: str
    share: Share


def on_page(view: PageView, limits: Limits) -> Iterator[Reason]:
    for share in view.shares:
        for x, y, width, height in share.regions + [cell.bbox.normalized for cell in share.cells]:
            if not (min(x, y, width, height) >= -ROUNDING and x + width <= 1 + ROUNDING and y + height <= 1 + ROUNDING):
                message = f"A box of the {share.element.type} {quote(share.text)} leaves the page."
                yield view.reason(ReasonCode.BOX_OFF_PAGE, message)
                return


def on_ink(view: PageView, limits: Limits) -> Iterator[Reason]:
    """Each end of each run must lie in a box that claims the word there. Text that none claims is lost, not moved."""
    bands = _bands(view)
    covered = [(run, sum(_is_claimed(run, end, bands) for end in _ends(run.box))) for run in view.runs]
    if not (doubted := [(run, ends) for run, ends in covered if ends < 2]):
        return
    held = letters(" ".join(share.text for share in view.shares))
    doubted = [(run, ends) for run, ends in doubted if "".join(run.tokens) in held]
    sticking_out = len(doubted) > max(HALF_COVERED_SHARE * len(view.runs), 1)
    if astray := [run for run, ends in doubted if sticking_out or not ends]:
        run = max(astray, key=lambda run: len(run.text))
        if all(_in_table(each, bands) for each in astray):
            message = f"{quote(run.text)} is not in the cell that lies over it."
            yield view.reason(ReasonCode.UNPLACED_CELL, message, run.region)
        else:
            message = f"The box for {quote(run.text)} is not where that text is on the page."
            yield view.reason(ReasonCode.BOX_OFF_INK, message, run.region)


def _bands(view: PageView) -> dict[int, list[Holder]]:
    bands: dict[int, list[Holder]] = defaultdict(list)
    longest = max(view.page.width, view.page.height)
    for share in view.shares:
        own = letters(share.implied if share.cells else share.text)
        claims = [(region, own) for region in share.regions]
        for region, claimed in claims + [(cell.bbox.normalized, letters(cell.text)) for cell in share.cells]:
            holder = Holder(view.box(region).padded(SLACK), claimed, share)
            for band in range(int(max(0, holder.box.y0) // BAND), int(min(longest, holder.box.y1) // BAND) + 1):
                bands[band].append(holder)
    return bands


def _ends(box: Box) -> tuple[tuple[float, float], tuple[float, float]]:
    x0, y0, x1, y1 = box
    if x1 - x0 >= y1 - y0:
        inset = END_INSET * (y1 - y0)
        return (x0 + inset, box.cy), (x1 - inset, box.cy)
    inset = END_INSET * (x1 - x0)
    return (box.cx, y0 + inset), (box.cx, y1 - inset)


def _is_claimed(run: Run, point: tuple[float, float], bands: dict[int, list[Holder]]) -> bool:
    """Either word will do at either end, since a run may read from the right or from below."""
    x, y = point
    for holder in bands.get(int(y // BAND), ()):
        x0, y0, x1, y1 = holder.box
        if x0 <= x <= x1 and y0 <= y <= y1 and (run.tokens[0] in holder.letters or run.tokens[-1] in holder.letters):
            return True
    return False


def _in_table(run: Run, bands: dict[int, list[Holder]]) -> bool:
    return any(each.share.cells and each.box.holds_centre(run.box) for each in bands.get(int(run.box.cy // BAND), ()))
