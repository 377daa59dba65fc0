"""What a run's budget and hardware can pay for."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from flawline.recipes.settings import DEFAULT_MINUTES, LIGHT_BACKBONE, STRONG_BACKBONE, DetectorSettings

ORDINARY_CROP = 192  # the side that suits a few minutes on a CPU
_CROPS_A_SECOND = 130  # ordinary ones on one recent core, with the light backbone
_OTHERS_SLOWNESS = 5  # of other backbones
_MOST_DETAIL, _LEAST_GPU_DETAIL = 2.0, 1.5
_STRONG_FROM = 3_000_000  # ordinary crops: by then the light backbone has the most detail, and time to spare


@dataclass(frozen=True)
class Means:
    gpu: bool = False
    detail: float = 1.0  # by which a crop's side and the scale may grow
    backbone: str = LIGHT_BACKBONE  # of a fast recipe


_other_cores: ContextVar[int | None] = ContextVar("cores", default=None)


@contextmanager
def planning_for(cores: int) -> Iterator[None]:
    """Plan for another computer than this one."""
    token = _other_cores.set(cores)
    try:
        yield
    finally:
        _other_cores.reset(token)


def effective_cores() -> float:
    """As how many single cores the computer trains."""
    from joblib import cpu_count  # it knows a container's limits, and is slow to load

    return (_other_cores.get() or cpu_count(only_physical_cores=True)) ** 0.7


def means_for(settings: DetectorSettings, gpu: bool) -> Means:
    """A budget beyond what ordinary crops can use goes half to more of them and half to finer ones."""
    minutes = 0 if settings.steps or settings.epochs else settings.minutes or DEFAULT_MINUTES
    crops = 60 * minutes * _CROPS_A_SECOND * effective_cores()
    backbone = STRONG_BACKBONE if gpu or crops >= _STRONG_FROM else LIGHT_BACKBONE
    slowness = 1 if (settings.backbone or backbone) == LIGHT_BACKBONE else _OTHERS_SLOWNESS
    detail = max((crops / slowness / settings.enough_crops) ** 0.25, _LEAST_GPU_DETAIL if gpu else 1)
    return Means(gpu, settings.detail or round(min(detail, _MOST_DETAIL), 1), backbone)
