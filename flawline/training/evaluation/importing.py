"""The job that registers predictions made elsewhere as a model, and evaluates it."""

from collections import Counter
from collections.abc import Mapping
from functools import partial
from pathlib import Path

from flawline.annotations.class_map import ClassMap
from flawline.annotations.importing.uploads import assemble, delete_upload, find_upload
from flawline.annotations.models import Version
from flawline.annotations.versions import freeze_version
from flawline.errors import UserError
from flawline.platform.jobs.running import RunningJob
from flawline.training.evaluation.evaluating import Examiner
from flawline.training.evaluation.exam import Item, items_of, set_exam, version_or_latest
from flawline.training.evaluation.predictions import BATCH, rows_for
from flawline.training.evaluation.tuning import set_thresholds, solve_thresholds
from flawline.training.evaluation.wire import ImportedPredictions, PredictionOptions
from flawline.training.models import Prediction, RegisteredModel
from flawline.training.registry import checked_name, register_model
from flawline.vision.metrics.imported import ImportedSet
from flawline.vision.metrics.thresholds import DEFAULT_THRESHOLD
from flawline.vision.samples import SPLITS, Labels, Split

_EVALUATED: tuple[Split, ...] = ("val", "test")
_UNTUNED = f"There are no predictions on val to choose thresholds by, so they are {DEFAULT_THRESHOLD}."


def run_import(job: RunningJob) -> ImportedPredictions:
    options = PredictionOptions.model_validate(job.params)
    name = checked_name(options.name)
    if options.version is None and not job.project.versions.complete().exists():
        freeze_version(job.project, user=job.user)
    version = version_or_latest(job.project, options.version)
    upload = find_upload(job.project, job.params["upload"]) if "upload" in job.params else None
    job.progress(0, None, "Reading the predictions")
    paths = [assemble(upload, job.scratch)] if upload else [Path(path) for path in job.params["paths"]]
    items = {split: items_of(version, split) for split in options.splits or _EVALUATED}
    classes = ClassMap.of(job.project)
    # Unless the splits are given, train is searched too, so that its images are not taken for namesakes in test.
    searched = version.items.filter(split__in=options.splits or SPLITS, revision__isnull=False)
    sizes = {
        name: (width, height) for name, width, height in searched.values_list("name", "file__width", "file__height")
    }
    found = ImportedSet(sizes, partial(_class_named, classes, version), options.classes, options.boxes_only)
    found.read(paths)

    covered = _covered(found, items, options, version)
    task = "segmentation" if found.counts["outlines"] and not options.boxes_only else "detection"
    task = "classification" if found.counts["tags"] and not found.counts["shapes"] else task
    with job.transaction():
        # An attempt that was killed may have left its model behind.
        model = next((row for row in job.project.models.filter(name=name) if row.origin == {"job": job.row.pk}), None)
        model = model or register_model(
            job.project,
            name,
            task=task,
            version=version,
            class_ids={row.name: row.pk for row in classes.current},
            thresholds={row.name: 0.0 if task == "classification" else DEFAULT_THRESHOLD for row in classes.current},
            origin={"job": job.row.pk},
            creator=job.user,
        )
    try:
        _store(job, model, found, [item for some in covered.values() for item in some])
        tuned = _evaluate(job, model)
    except Exception:
        model.delete()
        raise
    if upload:
        delete_upload(upload)
    return ImportedPredictions(
        model=model.pk,
        name=model.label,
        task=task,
        version=version.number or 0,
        images={split: len(some) for split, some in covered.items()},
        predictions=found.counts["shapes"] + found.counts["tags"],
        notes=_notes(found, covered, version) + ([] if tuned or task == "classification" else [_UNTUNED]),
    )


def _class_named(classes: ClassMap, version: Version, name: str) -> str:
    """The files may use today's name, or the one that the version had."""
    frozen = next((classes.by_id.get(row["id"]) for row in version.classes if row["name"] == name), None)
    if row := frozen or classes.by_name.get(name):
        return row.name
    raise UserError(f"this project has no class “{name:.200}”. Say which it is, as in {name:.40}=scratch")


def _covered(
    found: ImportedSet, items: Mapping[Split, list[Item]], options: PredictionOptions, version: Version
) -> dict[Split, list[Item]]:
    """The images that the model was run on. COCO and YOLO leave out those on which it found nothing."""
    named = {split: [item for item in some if item.name in found.labels] for split, some in items.items()}
    splits = options.splits or [split for split in _EVALUATED if named[split]]
    if not splits and not found.labels:
        splits = ["test" if items["test"] else "val"]
    covered = {split: (named if found.lists_every_image and found.labels else items)[split] for split in splits}
    if not any(covered.get(split) for split in _EVALUATED):
        raise UserError(f"The predictions cover no val or test image of version {version.number}.")
    return covered


def _store(job: RunningJob, model: RegisteredModel, found: ImportedSet, items: list[Item]) -> None:
    items.sort(key=lambda item: item.name not in found.labels)  # of a picture with two names, the first row stays
    for start in range(0, len(items), BATCH):
        job.progress(start, len(items), "Saving the predictions")
        rows = rows_for(
            model, {i.digest: found.labels.get(i.name, Labels()) for i in items[start : start + BATCH][::-1]}
        )
        with job.transaction():
            Prediction.objects.bulk_create(rows, ignore_conflicts=True)


def _evaluate(job: RunningJob, model: RegisteredModel) -> bool:
    """Gives whether there were val images to choose thresholds by."""
    val, test = (set_exam([model], split=split) for split in _EVALUATED)
    Examiner(job, model).evaluate([val, test])
    if val.items and val.task != "classification":
        best = zip(val.classes, solve_thresholds(model, val, "f1").thresholds, strict=True)
        with job.transaction():
            set_thresholds(model, {row.pk: threshold for row, threshold in best if threshold is not None}, first=True)
    return bool(val.items)


def _notes(found: ImportedSet, covered: Mapping[Split, list[Item]], version: Version) -> list[str]:
    silent = Counter(split for split, some in covered.items() for item in some if item.name not in found.labels)
    counts = {
        f"Unmentioned {split} images, on which it counts as having found nothing": n for split, n in silent.items()
    }
    counts[f"Images that were not found in version {version.number}, such as {min(found.strangers, default='')}"] = len(
        found.strangers
    )
    counts["Shapes without area, left out"] = found.counts["empty"]
    counts["Predictions without a score, taken as certain"] = found.counts["unscored"]
    return [f"{what}: {count:,}." for what, count in counts.items() if count]
