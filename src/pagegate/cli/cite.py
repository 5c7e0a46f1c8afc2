"""`pagegate cite`."""

from pathlib import Path
from typing import Annotated

import typer

from pagegate.cli import common
from pagegate.cli.export import OriginalOption, SizeOption, TokenizerOption, TokensOption


def cite(
    path: Annotated[Path, typer.Argument(help="An output folder of parse, or a canonical JSON file.")],
    identifier: Annotated[str, typer.Argument(metavar="ID", help="The ID of an element, a cell or a chunk.")],
    out: Annotated[Path, typer.Option(help="The PNG to write.", dir_okay=False)] = Path("citation.png"),
    dpi: Annotated[int, typer.Option(min=36, max=600, help="The picture's resolution.")] = 110,
    max_characters: SizeOption = None,
    max_tokens: TokensOption = None,
    tokenizer: TokenizerOption = None,
    original: OriginalOption = None,
) -> None:
    """Draw an element, a cell or a chunk on its page, or among its neighbours if the file has no pages."""
    from pagegate.connectors.results import Result, find_results
    from pagegate.connectors.store.folder import write_whole
    from pagegate.exports.cite import draw_regions, find_passage, locate
    from pagegate.exports.excerpt import draw_excerpt, place_of
    from pagegate.schemas.base import PagegateError

    if out.suffix.lower() != ".png":
        raise PagegateError(f"The picture is a PNG, so --out must end in .png, which {out.name} does not.")
    for result in map(Result, find_results([path])):
        document = result.document
        if not document.pages:
            cited, cells = find_passage(
                document, identifier.strip(), max_characters=max_characters, max_tokens=max_tokens, tokenizer=tokenizer
            )
            if cited:
                write_whole(out, draw_excerpt(document, cited, cells, dpi))
                places = dict.fromkeys(str(place_of(element, cells)) for element in (cited[0], cited[-1]))
                typer.echo(common.printable(f"{document.source.name}, {' to '.join(places)}: {out}"))
                return
        elif regions := locate(
            document, identifier.strip(), max_characters=max_characters, max_tokens=max_tokens, tokenizer=tokenizer
        ):
            labels = {page.page: page.label for page in document.pages if page.label != str(page.page)}
            source, pages = result.source(original), sorted({region.page for region in regions})
            for page in pages:
                target = out if len(pages) == 1 else out.with_stem(f"{out.stem}.page-{page}")
                write_whole(target, draw_regions(source, page, regions, dpi))
                printed = f" (printed as {label})" if (label := labels.get(page)) else ""
                typer.echo(common.printable(f"{document.source.name}, page {page}{printed}: {target}"))
            return
    raise PagegateError(
        f"No element, cell or chunk in {path} has the ID {common.printable(identifier)}. "
        "For a chunk, give the limits and the tokenizer that it was made with."
    )
