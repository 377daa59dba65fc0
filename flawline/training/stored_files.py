from collections.abc import Iterator

from flawline.platform.keeping.inventory import FileKind, Owned, all_under
from flawline.training.models import RegisteredModel, Run


def _models() -> Iterator[Owned]:
    for folder, digests in RegisteredModel.objects.exclude(folder="").values_list("folder", "digests").iterator():
        yield from (Owned(f"{folder}/{file}", digest) for file, digest in digests.items())


def _describe_model(name: str) -> str:
    model = RegisteredModel.objects.get(folder=name.rpartition("/")[0])
    return f"the model {model.label} of “{model.project.name}”"


def _runs() -> Iterator[Owned]:
    return all_under(run.folder for run in Run.objects.only("project"))


FILE_KINDS = [FileKind("models", _models, _describe_model), FileKind("runs", _runs)]
