"""The recipes and presets as menus, forms and `flawline recipes` show them. It needs no Django."""

from typing import Any

from pydantic import BaseModel, Field

from flawline.recipes import PRESETS, RECIPES


class RecipeEntry(BaseModel):
    name: str
    title: str
    description: str
    task: str
    can_start_from_model: bool
    settings: dict[str, Any] = Field(description="A JSON schema. Null means auto.")


class PresetRunEntry(BaseModel):
    name: str
    recipe: str
    settings: dict[str, Any]


class PresetEntry(BaseModel):
    name: str
    title: str
    description: str
    credit: str
    runs: list[PresetRunEntry]
    station: str = Field(description="The template of its station, if it has one.")


class Catalogue(BaseModel):
    recipes: list[RecipeEntry]
    presets: list[PresetEntry]


def catalogue() -> Catalogue:
    recipes = [vars(recipe) | {"settings": recipe.settings.model_json_schema()} for recipe in RECIPES.values()]
    return Catalogue.model_validate({"recipes": recipes, "presets": list(PRESETS.values())}, from_attributes=True)
