"""One pass of a job over a project's images, in chunks that the job stores, so that it can go on after a crash."""

from collections.abc import Callable, Container, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

from django.db.models import QuerySet

from flawline.annotations.files import fetched_ahead, read_file
from flawline.annotations.models import Image
from flawline.platform.jobs.running import RunningJob
from flawline.vision.images import ImageError, Pixels, decode

Result = TypeVar("Result")

_STORED_AT_ONCE = 100
_SIDE_BY_SIDE = 2  # one image is read and decoded while another is in the network


@dataclass(frozen=True)
class Unreadable:
    reason: str


def predicted_chunks(
    job: RunningJob,
    images: QuerySet[Image],
    *,
    predict: Callable[[Pixels], Result],
    grey: bool,
    stage: str,
    done: int = 0,
    only: Container[int] | None = None,
) -> Iterator[dict[int, Result | Unreadable]]:
    """What `predict` gives for each image, by id and in their order. Earlier attempts have finished `done` others.

    `only` narrows `images` to more ids than a query could hold.
    """

    def attempt(image: tuple[int, str]) -> tuple[int, Result | Unreadable]:
        image_id, digest = image
        try:
            return image_id, predict(decode(read_file(digest), grey=grey))
        except FileNotFoundError:
            return image_id, Unreadable("the image's file is missing")
        except ImageError as error:
            return image_id, Unreadable(str(error))

    # Listed once: a filter would be run again for each chunk, and the job's own writes may change what it matches.
    rows = [row for row in images.order_by("pk").values_list("pk", "file") if only is None or row[0] in only]
    with ThreadPoolExecutor(_SIDE_BY_SIDE) as pool:
        for start in range(0, len(rows), _STORED_AT_ONCE):
            chunk: dict[int, Result | Unreadable] = {}
            at_hand = fetched_ahead(rows[start : start + _STORED_AT_ONCE], lambda row: [row[1]])
            for image_id, result in pool.map(attempt, at_hand):
                chunk[image_id] = result
                job.progress(done + start + len(chunk), done + len(rows), stage)
            yield chunk
