"""What ordering the queue and checking the labels cost beside the networks, and the queues' speed afterwards.

    python -m benchmarks.queue_order [--database-url URL]

Embeddings and labels are random, so this says nothing of how good an order or a ranking is. The queues are timed in
the project of `benchmarks.teams`, with every image given a place and the most findings that a check can leave.
"""

import argparse
import os
import statistics
import tempfile
import time
import tracemalloc

import numpy as np

from benchmarks.teams import IMAGES, fill
from flawline.vision.mistakes import LabelCheck
from flawline.vision.ordering import MOST_KNOWN, labelling_order
from flawline.vision.samples import ClassSpec, Labels
from flawline.vision.shapes import Shape

WIDTH, BATCH = 576, 100
rng = np.random.default_rng(0)


def order(count):
    waiting, known = (rng.random((rows, WIDTH), np.float32).astype(np.float16) for rows in (count, MOST_KNOWN))
    return lambda: list(labelling_order(waiting, known, rng.random(count)))


def rank(count):
    def boxes(number):
        rows = zip(rng.uniform(0, 150, (number, 2)), rng.random(number), strict=True)
        return Labels(tuple(Shape.box("pit", (*at, *at + 50), score=score) for at, score in rows))

    truth, predicted = ([boxes(number) for _ in range(BATCH)] for number in (3, 20))

    def run():
        check = LabelCheck([ClassSpec("pit")])
        for start in range(0, count, BATCH):
            check.add(dict(enumerate(truth, start)), dict(enumerate(predicted, start)), {"pit"})
        next(check.mistakes())

    return run


def arithmetic():
    for name, prepare in (("Ordering", order), ("Ranking mistakes", rank)):
        for count in (IMAGES // 10, IMAGES):
            run, start = prepare(count), time.process_time()
            tracemalloc.start()
            run()
            megabytes = tracemalloc.get_traced_memory()[1] / 1e6
            tracemalloc.stop()
            print(f"{name}, {count:,} images: {time.process_time() - start:.1f} CPU s, {megabytes:.0f} MB")


def queues():
    from django.db.models import F

    from flawline.annotations.models import Finding
    from flawline.annotations.teamwork.queues import take_next
    from flawline.inference.triage.label_check import MOST_DOUBTED

    project, people = fill()
    project.images.update(priority=F("pk") * 7919 % IMAGES)
    labelled = list(project.images.filter(labelled=True).values_list("pk", "revision"))
    Finding.objects.bulk_create(
        Finding(project=project, image_id=image, revision=revision, rank=rank, score=1, kind="missed")
        for rank, (image, revision) in enumerate(rng.permutation(labelled)[:MOST_DOUBTED].tolist(), 1)
    )
    for queue in ("label", "review"):
        times = []
        for person in people:
            start = time.perf_counter(), time.thread_time()
            assert take_next(project, person, queue)
            times.append((time.perf_counter() - start[0], time.thread_time() - start[1]))
        wall, cpu = (1000 * statistics.median(column) for column in zip(*times, strict=True))
        print(f"Next image to {queue}, of {IMAGES:,}: {wall:.1f} ms, {cpu:.1f} CPU ms")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--database-url", default="")
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(FLAWLINE_HOME=home, DATABASE_URL=parser.parse_args().database_url)
        from flawline.cli import open_data_folder

        open_data_folder()
        arithmetic()
        queues()
