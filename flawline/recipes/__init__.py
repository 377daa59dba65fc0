"""Recipes, their settings and presets as plain data. Knows neither Django nor torch."""

from flawline.recipes.checks import check_data
from flawline.recipes.presets import PRESETS, Preset, PresetRun, get_preset
from flawline.recipes.settings import Settings
from flawline.recipes.table import RECIPES, Recipe, default_recipe, get_recipe
from flawline.recipes.task import CHECKPOINT_FILE, EVENTS_FOLDER, Monitor, Task

__all__ = [
    "CHECKPOINT_FILE",
    "EVENTS_FOLDER",
    "PRESETS",
    "RECIPES",
    "Monitor",
    "Preset",
    "PresetRun",
    "Recipe",
    "Settings",
    "Task",
    "check_data",
    "default_recipe",
    "get_preset",
    "get_recipe",
]
