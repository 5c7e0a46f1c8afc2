"""`pagegate models`."""

from typing import Annotated

import typer

from pagegate.cli import common

app = typer.Typer(no_args_is_help=True, help="Fetch and list the OCR models.")


@app.command()
def pull(
    lang: Annotated[str, typer.Option(help="The languages to fetch for.")] = "en,ko,ru",
    tesseract: Annotated[bool, typer.Option("--tesseract", help="Install Tesseract even if PP-OCR suffices.")] = False,
) -> None:
    """Download PP-OCR from its makers' repositories, and Tesseract for other languages. Exits 2 if any is missing."""
    from pagegate.connectors import models
    from pagegate.schemas.base import PagegateError
    from pagegate.settings import Settings

    settings, languages = Settings(), common.languages(lang) or []
    for engine in (None, *["tesseract"] * tesseract):
        if lacking := models.provide(settings, languages, engine, strict=True):
            raise PagegateError(f"No engine reads {', '.join(lacking)}.")
    list_models()


@app.command("list")
def list_models() -> None:
    """Show each model that is at hand, with its SHA-256, and the engine that reads each language."""
    from pagegate.connectors import models
    from pagegate.connectors.ocr import InstalledEngines
    from pagegate.connectors.ocr.builtin import MODEL
    from pagegate.settings import Settings

    settings = Settings()
    folder, engines = models.ModelFolder.of(settings), InstalledEngines(settings)
    typer.echo(f"Models in {folder.path}")
    for name in models.ALL:
        typer.echo(f"  {name:<28}{model.sha256 if (model := folder.find(name)) else 'missing'}")
    typer.echo(f"In the package\n  {MODEL.name:<28}{MODEL.sha256}")
    typer.echo("Engines that read what the package's model is unsure of")
    for language in models.RECOGNIZERS:
        if engine := engines.recognizer(language, None):
            typer.echo(f"  {language}  " + ", ".join(f"{name} {sha[:12]}" for name, sha in engine.revisions.items()))
        else:
            typer.echo(f"  {language}  none; run: pagegate models pull --lang {language}")
