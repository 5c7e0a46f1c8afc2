"""Text for the generated documents: a plant's manuals in three languages, no sentence twice in one document."""

from dataclasses import dataclass, field
from importlib.resources import files
from random import Random

import yaml

LETTERS = "ABCDEFGHKLMNPRSTUVX"
UNITS = ("mTorr", "kPa", "bar", "psi", "°C", "V", "mA", "kW", "rpm", "Nm", "mm", "kg")
PHRASES: dict[str, dict[str, list[str]]] = yaml.safe_load((files(__package__) / "phrases.yaml").read_bytes())


@dataclass
class Words:
    random: Random
    language: str
    _used: set[str] = field(default_factory=set)

    def __getitem__(self, slot: str) -> str:
        """Returns a random value for a template's slot."""
        pick, number = self.random.choice, self.random.randint
        match slot:
            case "alarm":
                return f"{pick('EAFW')}{number(100, 999)}"
            case "id":
                return f"{pick(LETTERS)}{pick(LETTERS)}-{number(100, 9999)}"
            case "quantity":
                mark = "," if self.language == "ru" else "."
                return f"{pick([str(number(2, 950)), f'{number(0, 60)}{mark}{number(1, 9)}'])} {pick(UNITS)}"
            case "count":
                return str(number(2, 90))
            case "figure":
                return f"{number(1, 999)}.{number(0, 9)}"
            case "price":
                return f"{number(1000, 98000) / 10:,.2f}"
            case "share":
                return f"{number(1, 99)}%"
        return pick(PHRASES[self.language][slot]).format_map(self)

    def fresh(self, slot: str) -> str:
        """Returns a text for the template's slot that this document has not used yet."""
        for _ in range(1000):
            text = self[slot]
            if (text := text[0].upper() + text[1:]) not in self._used:
                self._used.add(text)
                return text
        raise ValueError(f"phrases.yaml has too few of {slot} in {self.language}")

    def prose(self, least: int = 2, most: int = 5) -> str:
        return " ".join(self.fresh("sentence") for _ in range(self.random.randint(least, most)))

    def fixed(self, slot: str) -> list[str]:
        return PHRASES[self.language][slot]
