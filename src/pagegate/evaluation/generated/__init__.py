"""Generates a gold set. Its documents are typeset from their gold, so the gold is right by construction."""

import csv
from collections.abc import Iterable, Iterator
from pathlib import Path
from random import Random

import yaml

from pagegate.evaluation.generated.strata import STRATA
from pagegate.evaluation.gold import SUFFIXES
from pagegate.schemas.base import PagegateError


def generate(folder: Path, each: int, seed: int = 1, strata: Iterable[str] = ()) -> Iterator[Path]:
    """Writes this many documents of each stratum, with their gold. A document depends on its name and the seed."""
    strata = list(strata) or list(STRATA)
    if unknown := set(strata) - set(STRATA):
        raise PagegateError(f"There is no stratum {min(unknown)}. There are: {', '.join(STRATA)}.")
    folder.mkdir(parents=True, exist_ok=True)
    for stratum in strata:
        for n in range(each):
            name = f"{stratum}-{n + 1}"
            made = STRATA[stratum](Random(f"{seed} {name}"), n)
            made.gold.file, made.gold.strata = f"{name}.pdf", [stratum]
            for table in (element.table for element in made.gold.elements if element.table):
                rows, table.csv = made.tables[table.csv], f"{name}.{table.csv}"
                with (folder / table.csv).open("w", encoding="utf-8", newline="") as file:
                    csv.writer(file).writerows(rows)
            keyed = made.gold.model_dump(mode="json", exclude_defaults=True)
            text = yaml.safe_dump(keyed, allow_unicode=True, sort_keys=False, default_flow_style=None, width=120)
            (folder / f"{name}{SUFFIXES[0]}").write_text(text, encoding="utf-8")
            (folder / made.gold.file).write_bytes(made.data)
            yield folder / made.gold.file
