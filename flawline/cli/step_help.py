"""--help for steps, made from their JSON schema."""

from collections.abc import Iterable
from typing import Any

import typer

from flawline.vision.steps import Step


def steps_option(example: str) -> Any:
    return typer.Option(metavar="STEP,...", help=f"Steps from the list above, such as {example}; or a JSON list.")


def describe(summary: str, table: Iterable[type[Step]]) -> str:
    """A command's help. Each \\b keeps the lines of its paragraph as they are."""
    paragraphs = [summary]
    for step in table:
        schema = step.model_json_schema()
        settings = schema["properties"]
        heading = f"{settings.pop('kind')['const']}: {schema['description']}"
        lines = (f"  {_with_default(name, field):<36} {field['description']}" for name, field in settings.items())
        paragraphs.append("\n".join(("\b", heading, *lines)))
    return "\n\n".join(paragraphs)


def _with_default(name: str, field: dict[str, Any]) -> str:
    setting = f"{name}={str(field['default']).lower()}"
    if "enum" in field:
        return f"{setting} ({'|'.join(field['enum'])})"
    return f"{setting} ({field['minimum']} to {field['maximum']})" if "minimum" in field else setting
