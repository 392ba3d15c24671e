"""`fabricgen schema`."""

import json

import click


@click.command()
def schema() -> None:
    """Print the intent's JSON Schema, for completion in an editor.

    \b
    Example:
      fabricgen schema > fabricgen.schema.json
    """
    from fabricgen.intent.editor_schema import editor_schema

    click.echo(json.dumps(editor_schema(), indent=2))
