"""The job that suggests a mask for each box. After a crash it goes on with the images that it has not stored."""

import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from flawline.annotations.class_map import ClassMap
from flawline.annotations.files import fetched_ahead, read_file
from flawline.annotations.models.labels import Offer
from flawline.annotations.suggestions import Suggestion, not_offered, offer
from flawline.inference.masking.networks import provide_networks, read_network
from flawline.inference.masking.outlining import boxed_images
from flawline.platform.jobs.running import RunningJob
from flawline.vision.images import ImageError, Pixels, decode
from flawline.vision.masking.prompt import Prompt, overlap
from flawline.vision.masking.resampling import MaskTooLarge
from flawline.vision.masking.sam import DECODER_FILE, ENCODER_FILE, Decoder, Encoder, outline_box
from flawline.vision.masking.wand import wand_mask
from flawline.vision.shapes import Shape
from flawline.vision.warp import size_of

Outline = Callable[[Pixels, Prompt], Shape | None]

_SOURCE = Offer.Source.MASKS
_STORED_AT_ONCE = 100
_STORE_SECONDS = 5


def run_outlining(job: RunningJob) -> dict[str, int]:
    method, stamp = job.params["method"], f"job:{job.row.pk}"
    outline = _sam(job) if method == "sam" else wand_mask
    images = not_offered(boxed_images(job.project, job.params["filters"]), _SOURCE, stamp)
    rows = list(images.order_by("pk").values_list("pk", "file"))
    counts = Counter(images=0, boxes=0, masks=0, unreadable=0)
    found: dict[int, Sequence[Suggestion]] = {}
    stored_at = time.monotonic()
    for done, (image_id, _) in enumerate(fetched_ahead(rows, lambda row: row[1:])):
        report = partial(job.progress, done, len(rows), "Outlining boxes")
        # Read only now, since people go on labelling meanwhile.
        if (image := job.project.images.with_labels().filter(pk=image_id).first()) and image.stored_labels:
            boxes = [one for one in ClassMap.of(job.project).load(image.stored_labels).shapes if one.kind == "box"]
            try:
                found[image_id] = list(_suggestions(outline, decode(read_file(image.file_id)), boxes, report))
                counts.update(images=1, boxes=len(boxes))
            except (FileNotFoundError, ImageError) as error:
                job.log(f"{image.name}: {error if isinstance(error, ImageError) else 'its file is missing'}")
                counts.update(unreadable=1)
        if len(found) >= _STORED_AT_ONCE or time.monotonic() - stored_at > _STORE_SECONDS or done == len(rows) - 1:
            with job.transaction():
                counts.update(masks=offer(job.project, _SOURCE, found, by=method, stamp=stamp))
            found, stored_at = {}, time.monotonic()
    return dict(counts)


def _sam(job: RunningJob) -> Outline:
    provide_networks(job)
    return partial(outline_box, Encoder(read_network(ENCODER_FILE)), Decoder(read_network(DECODER_FILE)))


def _suggestions(
    outline: Outline, pixels: Pixels, boxes: list[Shape], report: Callable[[], None]
) -> Iterator[Suggestion]:
    for box in boxes:
        report()
        inside = overlap(box.bbox, size_of(pixels))
        with suppress(MaskTooLarge):
            if mask := inside and outline(pixels, Prompt(box=inside)):
                yield Suggestion(replace(mask, label=box.label, attributes=box.attributes), replaces=(box,))
