"""The job that looks for mistakes in the labels. After a crash it starts over."""

import math
from collections.abc import Collection, Iterator, Mapping
from functools import partial
from typing import Any, NamedTuple

from flawline.annotations.class_map import ClassMap
from flawline.annotations.models import Finding
from flawline.annotations.samples import fetch_for_training, image_entries
from flawline.annotations.teamwork.findings import Answers, clear_findings
from flawline.inference.passes import Unreadable, predicted_chunks
from flawline.inference.triage.folds import train_fold
from flawline.inference.triage.label_check import MOST_DOUBTED, NewLabelCheck, Scope, scope_of
from flawline.inference.triage.starting import runnable_model
from flawline.platform.jobs.running import RunningJob
from flawline.recipes import get_recipe
from flawline.training.warm import warm_predictor
from flawline.vision.metrics.renaming import renamed
from flawline.vision.mistakes import FAINTEST, LabelCheck
from flawline.vision.predictor import Predictor
from flawline.vision.samples import Labels

_MOST_ON_AN_IMAGE = 10


class _Judge(NamedTuple):
    predictor: Predictor
    names: Mapping[str, str]  # from its own to the project's, for the classes that it has learnt
    images: Collection[int]
    title: str


def run_check(job: RunningJob) -> dict[str, Any]:
    request = NewLabelCheck.model_validate(job.params["request"])
    scope, classes = scope_of(job.project, request), ClassMap.of(job.project)
    check, labelled = LabelCheck(classes.specs), job.project.images.live().filter(labelled=True)
    revisions: dict[int, int] = {}
    unreadable = 0
    for predictor, names, images, title in _judges(job, request, scope, classes):
        predict, stage = partial(predictor.predict, min_score=FAINTEST), f"Running {title}"
        for chunk in predicted_chunks(
            job, labelled, only=images, predict=predict, grey=predictor.takes_grey, stage=stage
        ):
            found = {key: renamed(one, names) for key, one in chunk.items() if not isinstance(one, Unreadable)}
            unreadable += len(chunk) - len(found)
            truth: dict[int, Labels] = {}
            # Read together, so that a finding names the revision that it is about.
            for image in labelled.filter(pk__in=found).with_labels():
                if _only_known_classes(image.stored_labels, classes):
                    truth[image.pk], revisions[image.pk] = classes.load(image.stored_labels), image.revision
            check.add(truth, found, set(names.values()), tags=predictor.card.task == "classification")
    job.progress(0, None, "Ranking")
    top = request.top or min(math.ceil(len(revisions) / 10), MOST_DOUBTED)
    doubted = _store(job, _worst(job, check, revisions, classes, top))
    return {"checked": len(revisions), "doubted": doubted, "unreadable": unreadable, "left_out": scope.left_out}


def _judges(job: RunningJob, request: NewLabelCheck, scope: Scope, classes: ClassMap) -> Iterator[_Judge]:
    if request.model:
        model = runnable_model(job.project, request.model)
        names = {own: classes.by_id[key].name for own, key in model.class_ids.items() if key in classes.by_id}
        yield _Judge(warm_predictor(model), names, scope.parts[0], model.label)
        return
    recipe = get_recipe(str(request.recipe))
    labelled = job.project.images.live().filter(labelled=True)
    fetch_for_training(job, labelled)
    samples = {entry.id: entry.sample for entry in image_entries(labelled, classes) if entry.id in scope.learnable}
    for number, fold in enumerate(scope.parts, 1):
        others, title = [one for key, one in samples.items() if key not in fold], f"fold {number} of {len(scope.parts)}"
        predictor = train_fold(job, title, recipe, recipe.parse(request.settings or {}), classes.specs, others)
        learnt = {name: name for sample in others if sample.labels for name in sample.labels.classes}
        yield _Judge(predictor, learnt, fold, title)


def _only_known_classes(stored: dict[str, Any], classes: ClassMap) -> bool:
    """A class may have been added and used while the folds were training."""
    return all(mark["class"] in classes.by_id for mark in (*stored["shapes"], *stored.get("tags", ())))


def _worst(
    job: RunningJob, check: LabelCheck, revisions: Mapping[int, int], classes: ClassMap, top: int
) -> list[list[Finding]]:
    """The findings of the `top` images, without those that a reviewer has answered."""
    answers = Answers(job.project, classes)
    by_image: dict[int, list[Finding]] = {}
    for key, mistake in check.mistakes():
        if key not in by_image and len(by_image) == top:
            break
        if len(by_image.get(key, ())) == _MOST_ON_AN_IMAGE:
            continue
        finding = Finding(
            project=job.project,
            image_id=key,
            revision=revisions[key],
            source=job.row.subject,
            kind=mistake.kind,
            score=mistake.score,
            bbox=mistake.bbox,
            labelled_as=classes.by_name.get(mistake.labelled_as),
            seen_as=classes.by_name.get(mistake.seen_as),
        )
        if not answers.cover(finding):
            by_image.setdefault(key, []).append(finding)
    return list(by_image.values())


def _store(job: RunningJob, by_image: list[list[Finding]]) -> int:
    """In place of the last check's, and without the images that were saved or deleted meanwhile."""
    with job.transaction():
        clear_findings(job.project)
        ids = [findings[0].image_id for findings in by_image]
        latest = dict(job.project.images.filter(pk__in=ids).values_list("pk", "revision"))
        kept = [findings for findings in by_image if latest.get(findings[0].image_id) == findings[0].revision]
        for rank, findings in enumerate(kept, 1):
            for finding in findings:
                finding.rank = rank
        Finding.objects.bulk_create(finding for findings in kept for finding in findings)
    return len(kept)
