"""Random tables whose structure is known, of the kinds found in price lists, accounts, reports and manuals."""

from dataclasses import dataclass
from pathlib import Path
from random import Random

import yaml

from pagegate.evaluation.grid import JOIN_LEFT, JOIN_UP, Grid, make_cells

WORDS = yaml.safe_load(Path(__file__).with_name("words.yaml").read_text(encoding="utf-8"))


@dataclass
class Sample:
    rows: list[list[str]]
    header_rows: int
    kinds: str
    """A letter for each column: `l` a label, `t` sentences, `w` a word or a code, `n` a number."""

    @property
    def grid(self) -> Grid:
        return Grid(make_cells(self.rows, self.header_rows, 1))


class Writer:
    def __init__(self, random: Random, language: str) -> None:
        self.random, self.language = random, language

    def pick(self, kind: str, count: int) -> list[str]:
        words = WORDS[self.language][kind].split("|")
        if count <= len(words):
            return self.random.sample(words, count)
        return [f"{self.random.choice(words)} {chr(65 + n % 26)}{n // 26 + 1}" for n in range(count)]

    def one(self, kind: str) -> str:
        return self.pick(kind, 1)[0]

    def prose(self, sentences: int) -> str:
        return " ".join(self.one("sentences") for _ in range(sentences))

    def numbers(self, count: int, blanks: float = 0.0) -> list[str]:
        form = self.random.choice(["{:,.0f}", "{:,.0f}", "{:.1f}", "{:,.2f}", "{:.1f}%", "({:,.0f})", "{:.0f}\u00a0mm"])
        digits = 2 if "%" in form else self.random.randint(2, 6)
        values = [form.format(10 ** self.random.uniform(digits - 2, digits)) for _ in range(count)]
        if self.language == "ru":
            values = [value.replace(",", "\u00a0").replace(".", ",") for value in values]
        blank = self.random.choice(["", "–"])
        return [blank if self.random.random() < blanks else value for value in values]

    def figures(self, count: int) -> Sample:
        width = self.random.randint(1, 5)
        blanks = self.random.choice([0, 0, 0.15]) if width > 2 else 0
        body = zip(self.pick("things", count), *(self.numbers(count, blanks) for _ in range(width)), strict=True)
        corner = self.one("labels") if width < 3 or self.random.random() < 0.8 else ""
        return Sample([[corner, *self.pick("measures", width)], *map(list, body)], 1, "l" + "n" * width)

    def prices(self, count: int) -> Sample:
        codes = [f"KV-{1000 + 7 * n}" for n in range(count)]
        states = [self.one("states") for _ in codes]
        body = zip(codes, self.pick("things", count), states, self.numbers(count), strict=True)
        return Sample([[*self.pick("labels", 2), self.one("texts"), self.one("measures")], *map(list, body)], 1, "wlwn")

    def accounts(self, count: int) -> Sample:
        years = [str(2024 - n) for n in range(self.random.randint(2, 4))]
        body = [
            list(row) for row in zip(self.pick("accounts", count), *(self.numbers(count) for _ in years), strict=True)
        ]
        for index, name in zip(range(0, count - 2, 5), self.pick("groups", 8), strict=False):
            body[index] = [name, *[""] * len(years)]
        body[-1][0] = self.one("total")
        return Sample([["", *years], *body], 1, "l" + "n" * len(years))

    def merged_header(self, count: int) -> Sample:
        sizes = self.random.choice([(2, 2), (3, 3), (2, 2, 2), (2, 3), (3, 1), (1, 2, 2), (4,)])
        names = self.pick("groups", 3) if self.random.random() < 0.6 else ["2022", "2023", "2024"]
        shared = self.pick("measures", 4) if self.random.random() < 0.7 else None
        top, leaves = [self.one("labels")], [JOIN_UP]
        for name, size in zip(names, sizes, strict=False):
            top += [name, *[JOIN_LEFT] * (size - 1)]
            leaves += (shared or self.pick("measures", size))[:size] if size > 1 else [JOIN_UP]
        body = zip(self.pick("things", count), *(self.numbers(count) for _ in leaves[1:]), strict=True)
        return Sample([top, leaves, *map(list, body)], 2, "l" + "n" * sum(sizes))

    def grouped(self, count: int) -> Sample:
        sample, names = self.figures(count), iter(self.pick("groups", count))
        sample.rows[0] = [*self.pick("labels", 2), *sample.rows[0][1:]]
        left = 0
        for row in sample.rows[1:]:
            row.insert(0, JOIN_UP if left else next(names))
            left = left - 1 if left else self.random.randint(1, 3)
        return Sample(sample.rows, 1, "w" + sample.kinds)

    def manual(self, count: int) -> Sample:
        width = self.random.randint(1, 2)
        keys = self.pick("things", count) if self.random.random() < 0.5 else [f"E{201 + n}" for n in range(count)]
        body = [[key, *(self.prose(self.random.randint(1, 2)) for _ in range(width))] for key in keys]
        return Sample([[self.one("labels"), *self.pick("texts", width)], *body], 1, "l" + "t" * width)

    def words(self, count: int) -> Sample:
        width = self.random.randint(2, 4)
        body = [[name, *self.pick("states", width)] for name in self.pick("things", count)]
        return Sample([[self.one("labels"), *self.pick("groups", width)], *body], 1, "l" + "w" * width)


KINDS = ("figures", "prices", "accounts", "merged_header", "grouped", "manual", "words")
