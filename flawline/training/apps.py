from functools import partial
from typing import Any

from django.apps import AppConfig
from django.db import transaction
from django.db.models.signals import post_delete
from django.utils.module_loading import import_string


def _release_files(instance: Any, **kwargs: Any) -> None:
    if instance.folder:
        transaction.on_commit(partial(import_string("flawline.training.model_files.delete_files"), instance.folder))


class TrainingConfig(AppConfig):
    name = "flawline.training"

    def ready(self) -> None:
        for sender in ("training.RegisteredModel", "training.Run"):
            post_delete.connect(_release_files, sender)
