from functools import partial
from typing import Any

from django.apps import AppConfig
from django.db import transaction
from django.db.models.signals import pre_delete
from django.utils.module_loading import import_string


def _release_files(instance: Any, **kwargs: Any) -> None:
    digests = {
        *instance.images.values_list("file", flat=True),
        *instance.versions.values_list("items__file", flat=True),
    }
    delete = import_string("flawline.annotations.files.delete_unused_files")
    transaction.on_commit(partial(delete, list(digests - {None})))


def _free_work(user: Any, **kwargs: Any) -> None:
    import_string("flawline.annotations.teamwork.assignment.free_work")(user)


class AnnotationsConfig(AppConfig):
    name = "flawline.annotations"

    def ready(self) -> None:
        pre_delete.connect(_release_files, "platform.Project")
        import_string("flawline.platform.members.rights_changed").connect(_free_work)
