from typing import Annotated, Any

import orjson
import typer

from flawline.cli.output import JsonFlag, out, print_json
from flawline.cli.tables import print_table
from flawline.recipes import get_recipe
from flawline.training.catalogue import RecipeEntry, catalogue


def recipes(
    recipe: Annotated[str | None, typer.Argument(help="Explain this recipe's settings.")] = None, json: JsonFlag = False
) -> None:
    """List the recipes, their settings and the presets."""
    listed = catalogue()
    if recipe:
        (entry,) = (entry for entry in listed.recipes if entry.name == get_recipe(recipe).name)
        return print_json(entry) if json else _explain(entry)
    if json:
        return print_json(listed)
    rows = [
        (one.name, f"{one.description}\nSettings: {', '.join(one.settings['properties'])}") for one in listed.recipes
    ]
    print_table(["Recipe", "What it does"], rows)
    out.print()
    print_table(["Preset", "What it runs"], [(one.name, f"{one.description} ({one.credit})") for one in listed.presets])
    return out.print("\n`flawline recipes RECIPE` explains the settings; `flawline sweep --preset` runs a preset.")


def _explain(entry: RecipeEntry) -> None:
    out.print(f"{entry.name}: {entry.description}\n")
    fields = entry.settings["properties"].items()
    print_table(["--set", "Default", "Meaning"], [(name, _default(field), _meaning(field)) for name, field in fields])


def _default(field: dict[str, Any]) -> str:
    return "auto" if field["default"] is None else orjson.dumps(field["default"]).decode().strip('"')


def _meaning(field: dict[str, Any]) -> str:
    kind = field.get("anyOf", [field])[0]
    choices = kind.get("enum") or kind.get("items", {}).get("discriminator", {}).get("mapping")
    listed = f" {'Any' if 'items' in kind else 'One'} of: {', '.join(choices)}." if choices else ""
    return field["description"] + listed + (f" Such as: {', '.join(field['examples'])}." if "examples" in field else "")
