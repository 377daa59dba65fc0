"""Several runs as one action: any settings times seeds, or a preset."""

import itertools
import math
import re
from typing import Any

from pydantic import Field

from flawline.errors import UserError
from flawline.platform.jobs import lifecycle
from flawline.platform.models import Project, User
from flawline.recipes import get_preset, get_recipe
from flawline.training.models import Run, Sweep
from flawline.training.models.registry import MAX_NAME
from flawline.training.registry import checked_name
from flawline.training.runs import NewRun, Plan, choose_recipe, create_runs

MAX_RUNS = 20  # as many as one comparison takes


class NewSweep(NewRun):
    preset: str | None = Field(default=None, description="Its runs take the place of the recipe.")
    vary: dict[str, list[Any]] = Field(
        default_factory=dict, description="Values to try, by setting: `seed` and `recipe` too. Each mix is one run."
    )


def create_sweep(project: Project, request: NewSweep, user: User | None = None) -> Sweep:
    """Its jobs are not sent yet: hand each to `send` or `run_here`."""
    bases = _bases(project, request)
    name = checked_name(request.name or request.preset or (bases[0].name if len(bases) == 1 else "sweep"))
    if len(plans := _plans(bases, request)) < 2:
        raise UserError("A sweep needs at least two runs. Give a setting or the seed several values.")
    runs = create_runs(project, request, plans, user)
    sweep = project.sweeps.create(name=name, preset=request.preset or "")
    Run.objects.filter(pk__in=[run.pk for run in runs]).update(sweep=sweep)
    return sweep


def plans_for(project: Project, request: NewSweep) -> list[Plan]:
    """With no preset and nothing to vary, there is one."""
    return _plans(_bases(project, request), request)


def cancel_sweep(sweep: Sweep) -> None:
    # Last first, so that a worker set free finds nothing to take up.
    for run in sweep.runs.select_related("job").order_by("-id"):
        lifecycle.cancel(run.job)


def _bases(project: Project, request: NewSweep) -> list[Plan]:
    if request.preset:
        if request.recipe or "recipe" in request.vary:
            raise UserError("A preset brings its own recipes. Give a preset or a recipe, not both.")
        bases = [Plan(run.name, get_recipe(run.recipe), dict(run.settings)) for run in get_preset(request.preset).runs]
    elif names := request.vary.get("recipe"):
        bases = [Plan(str(name), get_recipe(str(name)), {}) for name in names]
    else:
        recipe = choose_recipe(project, request)
        return [Plan(request.name or recipe.name, recipe, {})]
    return [base._replace(name=f"{request.name or ''} {base.name}".strip()) for base in bases]


def _plans(bases: list[Plan], request: NewSweep) -> list[Plan]:
    if empty := [key for key, values in request.vary.items() if not values]:
        raise UserError(f"Give at least one value to try for {empty[0]!r:.80}.")
    vary = {key: values for key, values in request.vary.items() if key != "recipe"}
    known = {key for base in bases for key in base.recipe.settings.model_fields}
    # A setting applies to the recipes that have it. One that none has is kept, so that `parse` refuses it.
    ignored = [known - base.recipe.settings.model_fields.keys() for base in bases]
    grids = [{key: values for key, values in vary.items() if key not in skip} for skip in ignored]
    if (count := sum(math.prod(map(len, grid.values())) for grid in grids)) > MAX_RUNS:
        shown = f"{count:,}" if count < 10**9 else "far more"
        raise UserError(f"A sweep takes at most {MAX_RUNS} runs, and this one has {shown}. Try fewer values.")
    plans: list[Plan] = []
    for base, skip, grid in zip(bases, ignored, grids, strict=True):
        fixed = base.settings | {key: value for key, value in request.settings.items() if key not in skip}
        for values in itertools.product(*grid.values()):
            mix = dict(zip(grid, values, strict=True))
            words = [f"{key}={_short(value)}" for key, value in mix.items() if len(grid[key]) > 1]
            plan = Plan(" ".join([base.name, *words])[:MAX_NAME], base.recipe, fixed | mix)
            plans += [] if plan in plans else [plan]
    return plans


def _short(value: Any) -> str:
    """A value as part of a model's name."""
    if isinstance(value, list):
        value = "+".join(str(step.get("kind")) for step in value if isinstance(step, dict)) or "none"
    return re.sub(r"[^\w.,+-]+", "-", "auto" if value is None else str(value).lower())[:40]
