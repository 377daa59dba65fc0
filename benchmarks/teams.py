"""Queues and the progress page in a project of 100,000 images and a million revisions.

    python -m benchmarks.teams

It works in a throwaway data folder. To measure PostgreSQL, name an empty database in --database-url.
"""

import argparse
import os
import statistics
import tempfile
import time
from datetime import timedelta

IMAGES, PEOPLE, DAYS, SAVES = 100_000, 20, 90, 10


def fill():
    """Late in the work, when the next image is hardest to find: all but the last tenth is labelled."""
    from django.db import connection
    from django.utils import timezone

    from flawline.annotations.classes import create_class
    from flawline.annotations.models import Tally
    from flawline.platform.models import User
    from flawline.platform.projects import create_project
    from flawline.vision.samples import ClassSpec
    from tests.support.teams import add_blanks

    project = create_project("benchmark")
    create_class(project, ClassSpec("scratch"))
    people = [User.objects.create(username=f"person{number}") for number in range(PEOPLE)]
    for person in people:
        project.memberships.create(user=person, role="reviewer")
    ids = add_blanks(project, IMAGES)
    stages = [("open", None)] * 4 + [("approved", people[1])] * 3 + [("submitted", people[2])] * 2
    for tenth, (review, assignee) in enumerate(stages):
        span = ids[tenth * IMAGES // 10], ids[(tenth + 1) * IMAGES // 10 - 1]
        project.images.filter(pk__range=span).update(
            labelled=True, review=review, assignee=assignee, revision=SAVES + 1
        )
    with connection.cursor() as cursor:
        for number in range(1, SAVES + 2):
            cursor.execute(
                "INSERT INTO annotations_revision (image_id, number, author_id, origin, created, labels) "
                "SELECT id, %s, assignee_id, 'edit', created, %s FROM annotations_image WHERE labelled",
                [number, '{"shapes": []}'],
            )
    # Everyone has worked eight hours on every day.
    quarters = [timezone.now() - timedelta(days=day, minutes=15 * n) for day in range(DAYS) for n in range(32)]
    Tally.objects.bulk_create(
        Tally(project=project, user=person, start=start, images=2, shapes=9) for start in quarters for person in people
    )
    return project, people


def measure():
    from rest_framework.test import APIClient

    from tests.support.teams import Person, ok

    project, people = fill()
    client = APIClient()
    client.force_authenticate(people[0])
    client.user = people[0]
    person, times = Person(client, project), {}

    def timed(name, call, *args, **kwargs):
        start = time.perf_counter(), time.process_time()
        result = call(*args, **kwargs)
        times.setdefault(name, []).append((time.perf_counter() - start[0], time.process_time() - start[1]))
        return result

    def work(source):
        for _ in range(30):
            image = timed(f"Next image, {source}", person.take)
            timed("An image's review", person.sees, image)
            person.draw(image)
            ok(timed("Submit", client.post, f"/api/images/{image}/confirm/", {"revision": 1}))

    work("from the pool")
    ok(timed("Share 5,000 images", person.assign, person, count=5000))
    work("assigned")
    for _ in range(30):
        image = timed("Next image to review", person.take, "review")
        ok(timed("Approve", client.post, f"/api/images/{image}/approve/", {"revision": SAVES + 1}))
    for _ in range(5):
        timed("My work", person.get, "work")
        timed("Images by stage and person", person.get, "assignments")
        for days in (14, DAYS):
            timed(f"Progress, {days} days of {PEOPLE} people", person.get, "progress", days=days, zone="Asia/Shanghai")

    print(f"{'Median of each request':36}{'ms':>8}{'CPU ms':>8}")
    for name, runs in times.items():
        wall, cpu = (1000 * statistics.median(column) for column in zip(*runs, strict=True))
        print(f"{name:36}{wall:8.1f}{cpu:8.1f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--database-url", default="")
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(FLAWLINE_HOME=home, DATABASE_URL=parser.parse_args().database_url)
        from flawline.cli import open_data_folder

        open_data_folder()
        measure()
