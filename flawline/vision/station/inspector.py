"""Running a station's steps on images. The command, the preview, scoring and the line all inspect through this."""

import logging
import time
from collections import Counter
from collections.abc import Callable, Mapping

from flawline.errors import UserError
from flawline.vision.images import ImageError, Pixels, decode, probe
from flawline.vision.metrics.renaming import renamed
from flawline.vision.predictor_input import white_of
from flawline.vision.raster import mask_from_bitmap
from flawline.vision.spots.detect import find_spots
from flawline.vision.station.area import adaptive_region, fixed_region, otsu_region
from flawline.vision.station.blank import is_blank
from flawline.vision.station.circles import NoPartError
from flawline.vision.station.defects import Found
from flawline.vision.station.definition import StationDefinition, StationView
from flawline.vision.station.judging import judge_findings, judge_roundness, pixel_size
from flawline.vision.station.models import LoadedModel, LoadModel, check_classes
from flawline.vision.station.parts import PartFiles, judge_part, misnamed_part
from flawline.vision.station.roundness import measure_roundness
from flawline.vision.station.steps import AreaStep, ModelStep, RoiStep, RoundnessStep, SpotsStep
from flawline.vision.station.verdict import (
    MAX_FINDINGS,
    ErrorCode,
    PartVerdict,
    Reason,
    Roundness,
    ViewResult,
    outcome_of,
)
from flawline.vision.warp import size_of

log = logging.getLogger(__name__)


class Inspector:
    """A station with its models loaded. It never changes, so threads may share it."""

    def __init__(self, station: StationDefinition, load_model: LoadModel) -> None:
        """Raises UserError if a model is missing, or leaves a step or a rule without effect."""
        self.station = station
        self.models = {name: load_model(name) for name in station.model_names}
        self._views = {view.name: view for view in station.views}
        for view in station.views:
            check_classes(view, self.models)

    def inspect_view(self, view: str, image: bytes | Pixels, file: str = "") -> ViewResult:
        """`image` is a file's bytes, or pixels. Whatever goes wrong gives the verdict "error"."""
        if view not in self._views:
            return ViewResult.error(view, "name", f"The station has no view {view:.60}.", file)
        run = _Run(self._views[view], self.models, file)
        try:
            run.inspect(image)
            return run.result()
        except _Stop as stop:
            run.error(*stop.args)
        except ImageError as error:
            run.error("unreadable", f"{file or 'the image'} cannot be read: {error}")
        except UserError as error:
            run.error("exception", str(error))
        except Exception as error:
            log.exception("Inspecting the view %s failed", view)
            run.error("exception", f"the inspection failed ({error!r:.300})")
        run.found.clear()  # no rule has judged them
        return run.result()

    def inspect_part(self, part: PartFiles, read: Callable[[str], bytes]) -> PartVerdict:
        """`read` gives the bytes of one of the part's files."""
        if part.misnamed:
            return misnamed_part(part.id, part.misnamed)
        results = []
        for view, file in part.files:
            try:
                results.append(self.inspect_view(view, read(file), file))
            except (OSError, UserError) as error:
                results.append(ViewResult.error(view, "unreadable", f"{view}: {file} cannot be read: {error}.", file))
        return judge_part(self.station, part.id, results, part.lot)


class _Stop(Exception):
    """Ends a view's inspection, with an error's code and cause."""


class _Run:
    """One image on its way through a view's steps."""

    pixels: Pixels  # of the region of interest
    white: int

    def __init__(self, view: StationView, models: Mapping[str, LoadedModel], file: str) -> None:
        self.view, self.file, self.started = view, file, time.perf_counter()
        self.models = {step.model: models[step.model] for step in view.steps_of(ModelStep)}
        self.size: tuple[int, int] | None = None
        self.roi: tuple[int, int, int, int] | None = None
        self.roundness: Roundness | None = None
        self.found: list[Found] = []
        self.reasons: list[Reason] = []

    @property
    def origin(self) -> tuple[int, int]:
        return self.roi[:2] if self.roi else (0, 0)

    def inspect(self, image: bytes | Pixels) -> None:
        if isinstance(image, bytes):
            probe(image, whole=True)  # decoders make pixels of a file that was not written to its end
            image = decode(image)
        trained = (model.predictor.card.input.white for model in self.models.values())
        self.pixels, self.size, self.white = image, size_of(image), white_of(image, next(filter(None, trained), None))
        for region in self.view.steps_of(RoiStep):
            self._crop(region)
        if is_blank(self.pixels, self.white):
            raise _Stop("blank", "the image is blank")
        for step in self.view.steps:
            match step:
                case RoundnessStep():
                    self._roundness(step)
                case ModelStep():
                    self._model(step)
                case AreaStep():
                    self._area(step)
                case SpotsStep():
                    self._spots(step)
        ignored = self.view.ignored
        for each in self.found:
            each.defect &= each.label not in ignored
        self.reasons += judge_findings(self.view, self.found, size_of(self.pixels))

    def error(self, code: ErrorCode, cause: str) -> None:
        self.reasons.append(Reason.error(code, f"{self.view.name}: {cause.rstrip('.')}.", self.view.name))

    def result(self) -> ViewResult:
        listed = sorted(self.found, key=lambda each: (not each.rejects, not each.defect))[:MAX_FINDINGS]
        return ViewResult(
            view=self.view.name,
            verdict=outcome_of(self.reasons),
            reasons=self.reasons,
            file=self.file,
            size=self.size,
            roi=self.roi,
            roundness=self.roundness,
            findings=[each.finding(self.origin, self.view.mm_per_pixel) for each in listed],
            counts=Counter(each.label for each in self.found),
            models=[model.title for model in self.models.values()],
            milliseconds=round(1000 * (time.perf_counter() - self.started), 2),
        )

    def _crop(self, step: RoiStep) -> None:
        width, height = size_of(self.pixels)
        x1, y1 = step.x + step.width if step.width else width, step.y + step.height if step.height else height
        if not (step.x < x1 <= width and step.y < y1 <= height):
            raise _Stop("roi", f"the region of interest does not fit in this image of {width} x {height} pixels")
        self.roi, self.pixels = (step.x, step.y, x1, y1), self.pixels[step.y : y1, step.x : x1]

    def _roundness(self, step: RoundnessStep) -> None:
        scale = pixel_size(self.view, step.unit)
        deviation, std = (limit and limit / scale for limit in (step.max_deviation, step.max_std))
        try:
            self.roundness = measure_roundness(self.pixels, deviation, std, self.origin)
        except NoPartError as error:
            self.error("no-part", str(error))
        else:
            self.reasons += judge_roundness(self.view, step, self.roundness)

    def _model(self, step: ModelStep) -> None:
        model = self.models[step.model]
        labels, classes = model.predictor.predict(self.pixels, step.min_score), model.classes
        if model.names is not None:
            labels = renamed(labels, model.names)
        self.found += [Found(shape.label, shape.score, shape, classes[shape.label]) for shape in labels.shapes]
        self.found += [Found(tag.label, tag.score, None, classes[tag.label]) for tag in labels.tags]

    def _area(self, step: AreaStep) -> None:
        """Where a threshold finds nothing, the whole shape counts: the model did see a defect."""
        for each in self.found:
            if step.method == "mask" or not each.shape or each.shape.kind == "circle":
                continue
            box = each.shape.bbox
            if step.method == "otsu":
                region = otsu_region(self.pixels, box, step.polarity)
            elif step.method == "adaptive":
                region = adaptive_region(self.pixels, box, step.offset * self.white, step.polarity)
            else:
                region = fixed_region(self.pixels, box, (step.level or 0) * self.white, step.polarity)
            each.region = mask_from_bitmap(each.label, *region)

    def _spots(self, step: SpotsStep) -> None:
        hints = [each for each in self.found if each.label in step.only_if]
        if step.only_if and not hints:
            return
        if min(size_of(self.pixels)) < 4 * step.min_radius:
            raise _Stop("roi", f"the image is too small to hold spots with a radius of {step.min_radius:g} pixels")
        spots = find_spots(self.pixels, step, self.white)
        # The spots decide in the model's place. If there are none to measure, its word stands.
        for each in hints:
            each.defect &= not spots
        self.found += [Found(spot.label, None, spot) for spot in spots]
