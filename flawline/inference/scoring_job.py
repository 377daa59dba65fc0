"""The job that runs a station on a project's labelled parts, and compares its verdicts with the labels."""

from collections import Counter
from typing import NamedTuple

from flawline.annotations.class_map import ClassMap
from flawline.annotations.files import fetched_ahead, read_file
from flawline.annotations.samples import image_entries
from flawline.errors import UserError
from flawline.inference.lookup import definition_of, loaded_model, station_model
from flawline.inference.models import StationRevision
from flawline.inference.scores import MAX_LISTED, LeftOut, ScoredImage, ScoringOptions, ScoringResult, WrongPart
from flawline.platform.jobs.running import RunningJob
from flawline.platform.models import Project
from flawline.training.model_files import Seen, seen_by
from flawline.training.warm import warm_predictor
from flawline.vision.samples import Labels
from flawline.vision.station.definition import StationDefinition
from flawline.vision.station.inspector import Inspector
from flawline.vision.station.parts import PartFiles, join_files
from flawline.vision.station.scoring import score_parts
from flawline.vision.station.verdict import Outcome, PartVerdict

_WHY_LEFT_OUT = {
    "misnamed": "Images whose names do not fit the station's pattern",
    "incomplete": "Parts without exactly one image of each view",
    "unlabelled": "Parts with an unlabelled image",
    "other_split": "Parts in another split",
    "seen": "Parts that a model learned from or was tuned on",
}


class Truth(NamedTuple):
    id: int
    digest: str
    split: str | None
    defects: frozenset[str] | None  # None if the image is unlabelled


def run_scoring(job: RunningJob) -> ScoringResult:
    options = ScoringOptions.model_validate(job.params["options"])
    revision = StationRevision.objects.get(station=job.params["station"], number=job.params["revision"])
    station = definition_of(revision)
    models = {typed: station_model(job.project, typed) for typed in station.model_names}
    inspector = Inspector(station, lambda typed: loaded_model(models[typed], warm_predictor(models[typed])))
    job.progress(0, None, "Joining images into parts")
    truths = _truths(job.project, options.good_tag)
    seen = [] if options.seen else [seen_by(model) for model in models.values()]
    parts, left_out = _choose(station, truths, options.split, seen)

    outcomes: list[tuple[bool, Outcome]] = []
    escapes: list[WrongPart] = []
    false_rejects: list[WrongPart] = []
    for done, part in enumerate(fetched_ahead(parts, lambda part: [truths[name].digest for _, name in part.files])):
        job.progress(done, len(parts), "Inspecting")
        verdict = inspector.inspect_part(part, lambda name: read_file(truths[name].digest))
        defects = {defect for _, name in part.files for defect in truths[name].defects or ()}
        outcomes.append((bool(defects), verdict.verdict))
        wrong = escapes if defects else false_rejects
        if bool(defects) == (verdict.verdict == "pass") and len(wrong) < MAX_LISTED:
            wrong.append(_wrong_part(part, verdict, defects, truths))
    return ScoringResult(
        station=revision.station_id,
        revision=revision.number,
        models=[model.label for model in models.values()],
        options=options,
        score=score_parts(outcomes),
        left_out=left_out,
        escapes=escapes,
        false_rejects=false_rejects,
    )


def _truths(project: Project, good_tag: str | None) -> dict[str, Truth]:
    classes = ClassMap.of(project)
    defects, good = {row.name for row in classes.current if row.defect}, good_tag and classes.find(good_tag).name

    def defects_in(labels: Labels) -> frozenset[str]:
        return frozenset(() if any(tag.label == good for tag in labels.tags) else labels.classes & defects)

    return {
        sample.name: Truth(id, digest, sample.split, None if sample.labels is None else defects_in(sample.labels))
        for id, _, digest, sample in image_entries(project.images.live(), classes)
    }


def _choose(
    station: StationDefinition, truths: dict[str, Truth], split: str | None, seen: list[Seen]
) -> tuple[list[PartFiles], LeftOut]:
    """The parts that can be judged fairly, and why the others cannot."""
    chosen, left_out = [], Counter[str]()
    for part in join_files(station, truths):
        images = [truths[name] for _, name in part.files]
        obstacles = {
            "misnamed": part.misnamed,
            "incomplete": sorted(view for view, _ in part.files) != sorted(station.view_names),
            "unlabelled": any(image.defects is None for image in images),
            "other_split": split and any(image.split != split for image in images),
            "seen": any(image.digest in one.train or image.digest in one.val for image in images for one in seen),
        }
        if why := next((why for why, applies in obstacles.items() if applies), None):
            left_out[why] += 1
        else:
            chosen.append(part)
    if not chosen:
        counts = [f"{_WHY_LEFT_OUT[why]}: {count:,}." for why, count in left_out.items()]
        raise UserError(" ".join(["There is no part to score on.", *(counts or ["Import labelled images first."])]))
    return chosen, LeftOut(**left_out)


def _wrong_part(part: PartFiles, verdict: PartVerdict, defects: set[str], truths: dict[str, Truth]) -> WrongPart:
    files = dict(part.files)
    images = [
        ScoredImage(id=truths[name].id, name=name, digest=truths[name].digest, view=view.view, verdict=view.verdict)
        for view in verdict.views
        for name in [files[view.view]]
    ]
    reasons = [reason.text for reason in verdict.reasons]
    return WrongPart(
        id=part.id, lot=part.lot, verdict=verdict.verdict, reasons=reasons, labelled=sorted(defects), images=images
    )
