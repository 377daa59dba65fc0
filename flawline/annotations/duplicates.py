"""The job that searches a project for near-duplicates."""

from functools import lru_cache
from typing import Any

import numpy as np
from django.db.models import Max, Min
from scipy.cluster.hierarchy import DisjointSet

from flawline.annotations.thumbnails import thumbnail
from flawline.platform.jobs.running import RunningJob
from flawline.vision import likeness
from flawline.vision.images import ImageError, decode


def run_search(job: RunningJob) -> dict[str, Any]:
    """The sets are of file digests, so that they still hold after images have been binned or restored."""
    last_image = job.project.images.aggregate(last=Max("pk"))["last"] or 0
    files = job.project.images.live().values_list("file").annotate(first=Min("pk"), name=Min("name")).order_by("first")
    digests, signatures = [], []
    for done, (digest, _, name) in enumerate(rows := list(files)):
        job.progress(done, len(rows), "Reading images")
        try:
            signatures.append(likeness.signature(decode(thumbnail(digest))))
            digests.append(digest)
        except (ImageError, FileNotFoundError) as error:
            job.log(f"“{name}” is left out: {error}")

    @lru_cache(1000)
    def surface(number: int) -> likeness.Surface:
        return likeness.Surface(decode(thumbnail(digests[number])))

    job.progress(0, None, "Finding similar images")
    pairs, alike = likeness.nominate(np.array(signatures)), DisjointSet(range(len(digests)))
    for done, (one, other) in enumerate(pairs):
        job.progress(done, len(pairs), "Comparing")
        if not alike.connected(one, other) and likeness.agreement(surface(one), surface(other)) >= likeness.AGREEMENT:
            alike.merge(one, other)
    sets = [sorted(digests[number] for number in members) for members in alike.subsets() if len(members) > 1]
    return {"sets": sets, "last_image": last_image}
