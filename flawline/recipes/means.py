"""What a run's budget and hardware can pay for."""

from dataclasses import dataclass

import psutil

from flawline.recipes.settings import DEFAULT_MINUTES, DetectorSettings

ORDINARY_CROP = 192  # the side that suits a few minutes on a CPU
_CROPS_A_SECOND = 130  # ordinary ones on one recent core, with the light backbone
_ENOUGH_CROPS = 150_000  # beyond these, finer crops pay better than more of them
_MOST_DETAIL, _LEAST_GPU_DETAIL = 2.0, 1.5


@dataclass(frozen=True)
class Means:
    gpu: bool = False
    detail: float = 1.0  # by which a crop's side and the scale may grow


def effective_cores() -> float:
    """As how many single cores this computer trains."""
    return (psutil.cpu_count(logical=False) or 1) ** 0.7


def means_for(settings: DetectorSettings, gpu: bool) -> Means:
    """A budget beyond what ordinary crops can use goes half to more of them and half to finer ones."""
    if settings.detail:
        return Means(gpu, settings.detail)
    minutes = 0 if settings.steps or settings.epochs else settings.minutes or DEFAULT_MINUTES
    plenty = 60 * minutes * _CROPS_A_SECOND * effective_cores() / _ENOUGH_CROPS
    return Means(gpu, round(min(max(plenty**0.25, _LEAST_GPU_DETAIL if gpu else 1), _MOST_DETAIL), 1))
