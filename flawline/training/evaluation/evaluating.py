"""The evaluation job: predict what is not yet predicted, match it to the labels, and time the model."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import cycle
from typing import Any

import numpy as np

from flawline.annotations.files import fetched_ahead, read_file
from flawline.platform.hardware import processor_name
from flawline.platform.jobs.running import RunningJob
from flawline.training.evaluation.exam import Exam, Item, require_images, set_exam
from flawline.training.evaluation.figures import ModelFigures, add_mask_figures, model_figures, summarise
from flawline.training.evaluation.predictions import BATCH, load_predictions, rows_for, stored_predictions, without_tail
from flawline.training.evaluation.results import own_thresholds, verdicts_of
from flawline.training.evaluation.selection import ModelSelection
from flawline.training.model_files import local_folder
from flawline.training.models import Evaluation, Prediction, RegisteredModel
from flawline.vision.images import decode
from flawline.vision.metrics.matches import Matches
from flawline.vision.metrics.matching import match
from flawline.vision.metrics.pass_fail import PartScores
from flawline.vision.metrics.scorecard import Ranking, Scorecard
from flawline.vision.predictor import Predictor
from flawline.vision.predictor_boxes import LOWEST_SCORE

_FEWEST_TIMED, _TIMED_SECONDS = 3, 0.3


def run_evaluation(job: RunningJob) -> dict[str, Any]:
    """Evaluate the selected models on their common clean images, and each on val for its thresholds."""
    models, exam = ModelSelection.model_validate(job.params).resolve(job.project)
    job.log(f"{len(exam.items):,} {exam.split} images of version {exam.version.number} are new to all of the models.")
    for model in models:
        Examiner(job, model).evaluate([exam, set_exam([model], exam.version, "val")])
    return {"models": [model.pk for model in models], "version": exam.version.number, "split": exam.split}


def evaluate_model(job: RunningJob, model: RegisteredModel) -> ModelFigures:
    """Evaluate a new model on its own version, inside the job that made it."""
    exams = [set_exam([model], split="test"), set_exam([model], split="val")]
    require_images(exams[0] if exams[0].items else exams[1])
    Examiner(job, model).evaluate(exams)
    return model_figures([model])[model.pk]


class Examiner:
    def __init__(self, job: RunningJob, model: RegisteredModel) -> None:
        self.job, self.model = job, model

    @cached_property
    def predictor(self) -> Predictor:
        return Predictor(local_folder(self.model))

    def evaluate(self, exams: Sequence[Exam]) -> None:
        speed: dict[str, Any] = {}
        for exam in exams:
            if not exam.items or self.model.evaluations.filter(exam=exam.key).exists():
                continue
            if self.model.folder:
                self._predict(exam)
                speed = speed or self._time(exam)
            figures, kept = self._judge_parts(exam) if exam.task == "parts" else self._judge(exam)
            figures.latency_ms = speed.get("latency_ms")
            row = Evaluation(
                model=self.model,
                exam=exam.key,
                version=exam.version,
                split=exam.split,
                summary=figures.model_dump(mode="json"),
                **kept,
                **speed,
            )
            with self.job.transaction():
                Evaluation.objects.bulk_create([row], ignore_conflicts=True)  # another job may have done the same

    def _judge(self, exam: Exam) -> tuple[ModelFigures, dict[str, bytes]]:
        matches = self._match(exam)
        ranking = Ranking.of(matches, exam.resampling)
        card = Scorecard.of(matches, ranking, exam.resampling, np.zeros(matches.classes))
        figures = summarise(self.model, exam, card)
        if exam.task == "masks":
            add_mask_figures(figures, self.model, exam, matches, self._match(replace(exam, task="boxes")))
        return figures, {"matches": matches.to_bytes(), "ranking": ranking.to_bytes()}

    def _judge_parts(self, exam: Exam) -> tuple[ModelFigures, dict[str, bytes]]:
        model = self.model
        pairs = (
            pair
            for items in self._batches(exam)
            for pair in zip(exam.labels(items), stored_predictions(model, items), strict=True)
        )
        scores = PartScores.of(pairs, exam.resampling, exam.names, [*model.class_ids], model.task == "classification")
        card = verdicts_of(model, exam.class_map, scores, own_thresholds(model)).scorecard()
        return summarise(model, exam, card), {"matches": scores.to_bytes()}

    def _predict(self, exam: Exam) -> None:
        known = set(self.model.predictions.values_list("digest", flat=True))
        digests = list({item.digest: None for item in exam.items if item.digest not in known})
        for start in range(0, len(digests), BATCH):
            found = {}
            for done, digest in enumerate(fetched_ahead(digests[start : start + BATCH]), start):
                self.job.progress(done, len(digests), f"Running {self.model.label} on {exam.split}")
                floor = 0.0 if self.model.task in ("classification", "anomaly") else LOWEST_SCORE
                found[digest] = without_tail(self.predictor.predict(decode(read_file(digest)), floor))
            rows = rows_for(self.model, found)
            with self.job.transaction():
                Prediction.objects.bulk_create(rows, ignore_conflicts=True)

    def _time(self, exam: Exam) -> dict[str, Any]:
        """Processor time on one core, at the model's own thresholds.

        By the clock and on all cores, two like models differed tenfold when another job was training.
        """
        predictor, predicting, whole = Predictor(local_folder(self.model), threads=1, gpu=False), 0.0, 0.0
        predictor.predict(decode(read_file(exam.items[0].digest)))  # warms up
        images, timed = cycle(exam.items), 0
        while whole < _TIMED_SECONDS or timed < _FEWEST_TIMED:
            self.job.progress(0, None, f"Timing {self.model.label}")
            data, start = read_file(next(images).digest), time.process_time()
            pixels, decoded = decode(data), time.process_time()
            predictor.predict(pixels)
            predicting, whole = predicting + time.process_time() - decoded, whole + time.process_time() - start
            timed += 1
        hardware = f"one core of {processor_name()}"[:200]
        return {"latency_ms": 1000 * predicting / timed, "images_per_second": timed / whole, "hardware": hardware}

    def _match(self, exam: Exam) -> Matches:
        harmless, parts = {row.name for row in exam.classes if not row.defect}, []
        for items in self._batches(exam):
            predicted, sizes = load_predictions(self.model, exam, items), [(i.width, i.height) for i in items]
            parts.append(match(exam.labels(items), predicted, exam.names, exam.task, sizes=sizes, harmless=harmless))
        return Matches.joined(parts)

    def _batches(self, exam: Exam) -> Iterator[list[Item]]:
        for start in range(0, len(exam.items), BATCH):
            self.job.progress(start, len(exam.items), f"Scoring {self.model.label} on {exam.split}")
            yield exam.items[start : start + BATCH]
