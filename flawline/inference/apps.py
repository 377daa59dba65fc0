from typing import Any

from django.apps import AppConfig
from django.core.cache import cache
from django.utils.module_loading import import_string

from flawline.platform.signals import project_ending, swept

PRUNE_SECONDS = 30


def _prune(**kwargs: Any) -> None:
    if cache.add("parts-pruned", True, PRUNE_SECONDS):
        import_string("flawline.inference.watch.retention.prune_all")()


def _prune_embeddings(**kwargs: Any) -> None:
    if cache.add("embeddings-pruned", True, PRUNE_SECONDS):
        import_string("flawline.inference.masking.embeddings.prune")()


def _end_stations(project: Any, **kwargs: Any) -> None:
    import_string("flawline.inference.stations.end_stations")(project)


class InferenceConfig(AppConfig):
    name = "flawline.inference"

    def ready(self) -> None:
        swept.connect(_prune)
        swept.connect(_prune_embeddings)
        project_ending.connect(_end_stations)
