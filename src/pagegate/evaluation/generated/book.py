"""Typesets a document through columns and pages, and records its gold as it goes."""

from dataclasses import dataclass, replace
from random import Random

from pagegate.evaluation.generated.canvas import BLACK, Canvas, Color, Face
from pagegate.evaluation.generated.words import Words
from pagegate.evaluation.gold import GoldElement, Place, Question
from pagegate.schemas.document import ElementType
from pagegate.schemas.geometry import Box

FAMILIES = (("helv", "hebo"), ("tiro", "tibo"))
PAPERS = ((595.0, 842.0), (612.0, 792.0))
HEADING_SCALES = (1.9, 1.45, 1.2)
"""Of the title and of two levels of heading, against the body."""
RAISED = "¹²³⁴⁵⁶⁷⁸⁹"
ORANGE: Color = (0.85, 0.35, 0.05)
CREAM: Color = (1, 0.94, 0.82)


@dataclass
class BookStyle:
    paper: tuple[float, float]
    margin: float
    family: tuple[str, str]
    size: float
    leading: float
    justified: bool
    indented: bool
    """Paragraphs are marked by an indent, and not by space between them."""
    numbered: bool
    furniture: bool
    columns: int = 1
    ink: Color = BLACK
    ground: Color | None = None

    @staticmethod
    def draw(random: Random) -> "BookStyle":
        return BookStyle(
            paper=random.choice(PAPERS),
            margin=random.uniform(54, 80),
            family=random.choice(FAMILIES),
            size=random.choice((9.5, 10, 10.5, 11, 12)),
            leading=random.uniform(1.2, 1.45),
            justified=random.random() < 0.5,
            indented=random.random() < 0.3,
            numbered=random.random() < 0.5,
            furniture=random.random() < 0.75,
        )


class Book:
    def __init__(self, words: Words, style: BookStyle) -> None:
        self.words, self.random, self.style = words, words.random, style
        self.canvas = Canvas(*style.paper)
        self.body, self.bold = (Face(font, style.size, style.ink) for font in style.family)
        self.pitch = style.size * style.leading
        self.gutter = style.size * self.random.uniform(1.6, 2.8)
        self.elements: list[GoldElement] = []
        self.questions: list[Question] = []
        self.phrases: list[str] = []
        self.tables: dict[str, list[list[str]]] = {}
        self.section = self.hazard = ""
        """The last heading, and the last warning under it."""
        self._numbers = [0, 0]
        self._notes = 0
        self._running = words["running"], self.random.choice(words.fixed("page"))
        self.new_page()

    @property
    def width(self) -> float:
        style = self.style
        return (self.canvas.width - 2 * style.margin - (style.columns - 1) * self.gutter) / style.columns

    @property
    def x(self) -> float:
        return self.style.margin + self.column * (self.width + self.gutter)

    def new_page(self) -> None:
        canvas, style = self.canvas, self.style
        canvas.new_page()
        self.column, self.top, self.bottom = 0, style.margin + 10, canvas.height - style.margin - 10
        self.y = self.top
        if style.ground:
            canvas.rectangle(Box(0, 0, canvas.width, canvas.height), fill=style.ground)
        if style.furniture:
            small, (running, number) = replace(self.body, size=min(style.size * 0.8, 11)), self._running
            self.add(ElementType.HEADER, running, canvas.text(style.margin, style.margin / 2, running, small))
            number = number.format(canvas.page)
            at = (canvas.width - small.width(number)) / 2, canvas.height - style.margin * 0.65
            self.add(ElementType.PAGE_NUMBER, number, canvas.text(*at, number, small))

    def ensure_room(self, height: float) -> bool:
        """Moves to the next column or page unless this much is left here, and says whether it moved."""
        if self.y + height <= self.bottom:
            return False
        if self.column + 1 < self.style.columns:
            self.column, self.y = self.column + 1, self.top
        else:
            self.new_page()
        return True

    def space(self, lines: float) -> None:
        self.y += lines * self.pitch if self.y > self.top else 0

    def place(self, box: Box) -> Place:
        width, height = self.style.paper
        fractions = box.x0 / width, box.y0 / height, box.width / width, box.height / height
        return Place(page=self.canvas.page, box=[round(value, 4) for value in fractions])

    def add(self, kind: ElementType, text: str, box: Box) -> None:
        self.elements.append(GoldElement(type=kind, text=text, **dict(self.place(box))))

    def ask(self, answer: str, place: Place, *context: str) -> None:
        needs = [each for each in (self.section, *context) if each]
        question = f"What does '{self.section}' say?"
        self.questions.append(Question(ask=question, answer=answer, context=needs, page=place.page, box=place.box))

    def lines(self, text: str, face: Face, x: float, width: float, leading: float = 0) -> Box:
        """Sets text that is not split over columns, from the current height down. Returns its box."""
        boxes = []
        for line in face.wrap(text, width):
            boxes.append(self.canvas.text(x, self.y, line, face))
            self.y += face.size * (leading or self.style.leading)
        return Box.around(boxes)

    def title(self) -> None:
        """Sets a title across all columns."""
        text, face = self.words.fresh("title"), replace(self.bold, size=self.style.size * HEADING_SCALES[0])
        across = self.canvas.width - 2 * self.style.margin
        self.add(ElementType.TITLE, text, self.lines(text, face, self.x, across, 1.2))
        self.top = self.y = self.y + self.pitch

    def heading(self, level: int = 1) -> None:
        self._numbers = [self._numbers[0] + 1, 0] if level == 1 else [self._numbers[0], self._numbers[1] + 1]
        number = ".".join(map(str, self._numbers[:level])) + " " if self.style.numbered else ""
        self.section, self.hazard = number + self.words.fresh("heading"), ""
        self.space(1)
        self.ensure_room(7 * self.pitch)
        face = replace(self.bold, size=self.style.size * HEADING_SCALES[level])
        self.add(ElementType.HEADING, self.section, self.lines(self.section, face, self.x, self.width, 1.2))
        self.space(0.45)

    def paragraph(self, least: int = 2, most: int = 5, *, footnote: bool = False) -> None:
        first = self.words.fresh("sentence")
        text = f"{first} {self.words.prose(least - 1, most - 1)}".strip()
        follows = self.elements[-1].type == ElementType.PARAGRAPH if self.elements else False
        indent = 1.5 * self.style.size if self.style.indented and follows else 0
        lines = self.body.wrap(text, self.width - (self.style.size if footnote else 0), indent)
        self.space(0.6 if follows and not indent else 0)
        self.ensure_room((len(lines) + 4 if footnote else 2) * self.pitch)
        places, boxes = [], list[Box]()
        for index, line in enumerate(lines):
            if self.y + self.pitch > self.bottom:
                places.append(self.place(Box.around(boxes)))
                boxes = []
                self.ensure_room(self.pitch)
            shift = 0 if index else indent
            full = self.width - shift if self.style.justified and index < len(lines) - 1 else None
            boxes.append(self.canvas.text(self.x + shift, self.y, line, self.body, full))
            self.y += self.pitch
        places.append(self.place(Box.around(boxes)))
        element = GoldElement(type=ElementType.PARAGRAPH, text=text, **dict(places[0]), continues=places[1:])
        self.elements.append(element)
        if footnote:
            element.text += RAISED[self._notes]
            self.ask(first, places[0], self._footnote(boxes[-1]))
        elif self.random.random() < 0.25:
            self.ask(first, places[0])

    def _footnote(self, line: Box) -> str:
        """Marks the end of a line, and sets the note at the foot of the column. A column has room for one."""
        size, text, mark = self.style.size, self.words.fresh("note"), str(self._notes + 1)
        small, raised = replace(self.body, size=size * 0.8), replace(self.body, size=size * 0.6)
        self.canvas.text(line.x1 + 0.3, line.y0 - size * 0.05, mark, raised)
        resume, self.y = self.y, self.bottom - self.pitch
        self.canvas.rules([Box(self.x, self.y - 5, self.x + self.width / 3, self.y - 5)], 0.4)
        boxes = [self.canvas.text(self.x, self.y - size * 0.1, mark, raised)]
        boxes.append(self.lines(text, small, self.x + size * 0.6, self.width - size))
        self.add(ElementType.FOOTNOTE, f"{RAISED[self._notes]} {text}", Box.around(boxes))
        self._notes += 1
        self.y, self.bottom = resume, self.bottom - 2.5 * self.pitch
        return text

    def items(self, slot: str = "step", *, numbered: bool) -> None:
        hang = 1.7 * self.style.size
        self.space(0.5)
        for number in range(1, self.random.randint(3, 5) + 1):
            text, marker = self.words.fresh(slot), f"{number}." if numbered else "•"
            self.ensure_room(len(self.body.wrap(text, self.width - hang)) * self.pitch)
            start = self.canvas.text(self.x, self.y, marker, self.body)
            box = Box.around([start, self.lines(text, self.body, self.x + hang, self.width - hang)])
            self.add(ElementType.LIST_ITEM, f"{marker} {text}" if numbered else text, box)
            if number == 2:
                self.ask(text, self.place(box), self.hazard)
            self.space(0.2)
        self.hazard = ""
        self.space(0.5)

    def warning(self) -> None:
        """Sets a warning in one of the styles of manuals. It applies to the next list or table."""
        signal, self.hazard = self.words["signal"], self.words.fresh("hazard")
        look = self.random.choice(("frame", "shaded", "bar", "banner", "run-in"))
        pad = 0 if look == "run-in" else 0.7 * self.style.size
        width = self.width - 2 * pad
        height = (len(self.body.wrap(self.hazard, width)) + 1) * self.pitch + 2 * pad
        self.space(0.8)
        self.ensure_room(height + 4 * self.pitch)
        frame = Box(self.x, self.y, self.x + self.width, self.y + height)
        x, self.y = self.x + pad, self.y + pad
        if look == "run-in":
            signal += ":"
            lead = self.bold.width(f"{signal} ")
            first, *rest = self.body.wrap(self.hazard, width, lead)
            boxes = [self.canvas.text(x, self.y, signal, self.bold), self.lines(first, self.body, x + lead, width)]
            boxes += [self.lines(line, self.body, x, width) for line in rest]
        else:
            boxes = [self._warning_label(signal, look, frame, x), self.lines(self.hazard, self.body, x, width)]
            self.y = frame.y1
        self.add(
            ElementType.WARNING, f"{signal} {self.hazard}", Box.around(boxes) if look in ("run-in", "bar") else frame
        )
        self.space(0.6)

    def _warning_label(self, signal: str, look: str, frame: Box, x: float) -> Box:
        if look == "bar":
            self.canvas.rectangle(frame._replace(x1=frame.x0 + 3), fill=ORANGE)
        else:
            self.canvas.rectangle(frame, BLACK if look == "frame" else ORANGE, CREAM if look == "shaded" else None, 1.2)
        if look != "banner":
            return self.lines(signal, self.bold, x, frame.width)
        self.canvas.rectangle(frame._replace(y1=self.y + self.pitch - 3), fill=ORANGE)
        face = replace(self.bold, color=(1, 1, 1))
        box = self.canvas.text(frame.cx - face.width(signal) / 2, self.y - 4, signal, face)
        self.y += self.pitch + 2
        return box
