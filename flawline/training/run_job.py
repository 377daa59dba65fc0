"""The job that trains, registers and evaluates. Each attempt carries on from where the last one got to."""

import shutil
import time
import uuid
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from django.core.files.storage import default_storage
from django.db.models import Max

from flawline.annotations.class_map import ClassMap
from flawline.annotations.samples import fetch_version, version_entries
from flawline.platform.hardware import processor_name
from flawline.platform.jobs.running import RunningJob
from flawline.platform.storage import fetch_folder, save_file, save_folder
from flawline.recipes import CHECKPOINT_FILE, EVENTS_FOLDER, Task, get_recipe
from flawline.training.evaluation.evaluating import evaluate_model
from flawline.training.forecast import timing
from flawline.training.hardware import device_used
from flawline.training.model_files import Seen, local_folder, seen_by, seen_in, storing
from flawline.training.models import RegisteredModel, Run
from flawline.training.registry import register_model
from flawline.vision.model_folder import NO_CLASS, read_card

_SHAPING = ("backbone", "heads", "image_size", "detail")


class _Monitor:
    """Keeps what a recipe reports."""

    def __init__(self, job: RunningJob, run: Run, work: Path) -> None:
        self.job, self.run, self.work = job, run, work
        self.log = job.log
        self._plotted = False

    def progress(self, done: float, message: str) -> None:
        # The time left is estimated for each stage, so a message that changes with every step cannot be one.
        self.job.progress(done, 1, "Training" if message.startswith("Epoch") else message)

    def warn(self, text: str) -> None:
        self.log(f"Warning: {text}")
        if text not in self.run.warnings:
            self._update(warnings=[*self.run.warnings, text])

    def chose(self, settings: Mapping[str, Any]) -> None:
        self._update(chosen=self.run.chosen | dict(settings))

    def point(self, step: int, epoch: float, seconds: float, values: Mapping[str, float]) -> None:
        with self.job.transaction():
            if not self._plotted:  # what an earlier attempt drew past its last checkpoint
                self.run.points.filter(step__gte=step).delete()
            self.run.points.create(step=step, epoch=epoch, seconds=seconds, values=dict(values))
        self._plotted = True

    def checkpoint(self, path: Path) -> None:
        self.save_events()
        save_file(f"{self.run.folder}/{CHECKPOINT_FILE}", path)

    def save_events(self) -> None:
        with self.job.transaction():  # stops an attempt that has lost its job
            pass
        save_folder(f"{self.run.folder}/{EVENTS_FOLDER}", self.work / EVENTS_FOLDER)

    def _update(self, **fields: Any) -> None:
        with self.job.transaction():
            Run.objects.filter(pk=self.run.pk).update(**fields)
        self.run.refresh_from_db(fields=list(fields))


def run_training(job: RunningJob) -> dict[str, int]:
    run = job.row.run
    model = run.model or _train(job, run)
    default_storage.delete(f"{run.folder}/{CHECKPOINT_FILE}")
    evaluate_model(job, model)
    return {"run": run.pk, "model": model.pk}


def _train(job: RunningJob, run: Run) -> RegisteredModel:
    job.progress(0, None, "Preparing")
    recipe, classes = get_recipe(run.recipe), ClassMap.thawed(run.version.classes)
    out, work = job.scratch / "model", job.scratch / "work"
    work.mkdir()
    fetch_folder(run.folder, work)
    fetch_version(job, run.version)
    train, val = ([entry.sample for entry in version_entries(run.version, split)] for split in ("train", "val"))
    job.log(f"{recipe.title} on version {run.version.number}: {len(train):,} train and {len(val):,} val images")
    start = _renamed(run.start_from, classes, job.scratch / "start") if run.start_from else None
    monitor, fit = _Monitor(job, run, work), recipe.load_fit()
    # A worker with other cores would choose another network or scale than the checkpoint's.
    kept = {key: value for key, value in run.chosen.items() if key in _SHAPING and (work / CHECKPOINT_FILE).exists()}
    began = time.monotonic()
    try:
        fit(Task(classes.specs, train, val, recipe.parse(run.settings | kept), out, work, monitor, start))
    finally:
        monitor.save_events()
    # The curves' clock runs on through all attempts.
    learning = run.points.aggregate(last=Max("seconds"))["last"] or 0
    seconds = max(time.monotonic() - began, learning)

    job.progress(0, None, "Storing the model")
    card = read_card(out)
    timed = timing(train, recipe.parse(run.settings | run.chosen), card.origin["training"], learning)
    timed = timed and timed | {"device": device_used(card.origin["training"])}
    given = {"settings": recipe.parse(run.settings).model_dump(mode="json")} if kept else {}
    card.model_copy(update={"origin": _origin(run, seconds) | {"timing": timed} | dict(card.origin) | given}).write(out)
    (seen_in(run.version) | (seen_by(run.start_from) if run.start_from else Seen())).write(out)
    with storing(job.project, out) as stored, job.transaction():
        run.model = register_model(
            job.project,
            run.name,
            class_ids={name: NO_CLASS if card.task == "anomaly" else classes.find(name).pk for name in card.names},
            version=run.version,
            parent=run.start_from,
            creator=job.user,
            **stored,
        )
        run.save(update_fields=["model"])
    job.log(f"Registered as {run.model.label}")
    return run.model


def _origin(run: Run, seconds: float) -> dict[str, Any]:
    return {
        "key": uuid.uuid4().hex,
        "name": run.name,
        "project": run.project.name,
        "generated_data": run.project.generated,
        "version": run.version.number,
        "version_digest": run.version.digest,
        "started_from": run.start_from and run.start_from.label,
        "recipe": run.recipe,
        "chosen": run.chosen,
        "processor": processor_name(),
        "seconds": round(seconds, 1),
    }


def _renamed(model: RegisteredModel, classes: ClassMap, folder: Path) -> Path:
    """A copy of the model whose classes are named as in this version, since recipes match them by name."""
    shutil.copytree(local_folder(model), folder)
    card, current = read_card(folder), {row.pk: row.name for row in classes.current}
    names = {name: current.get(class_id, f"#{class_id}") for name, class_id in model.class_ids.items()}
    if len(set(names.values())) == len(names):
        specs = tuple(replace(spec, name=names[spec.name]) for spec in card.classes)
        thresholds = {names[name]: value for name, value in card.thresholds.items()}
        card.model_copy(update={"classes": specs, "thresholds": thresholds}).write(folder)
    return folder
