"""Fills the installation that the environment names with a large project, and logs its labellers in.

    python -m benchmarks.plant_data VOC_FOLDER SHAPES PEOPLE

The folder's images stand behind many names each, and its boxes are repeated to ten an image. Prints the logins as JSON.
"""

import json
import sys
from itertools import cycle, islice
from pathlib import Path

from flawline.cli import open_data_folder

SHAPES_EACH = 10
UNLABELLED = 5000
_PICTURES = 1800


def fill(folder, shapes):
    from django.db import connection, transaction

    from flawline.annotations.importing.importer import Importer
    from flawline.annotations.models import Image, Mark, Revision
    from flawline.platform.projects import create_project
    from flawline.vision.formats.reading import Found, read_dataset
    from flawline.vision.samples import Labels

    project = create_project("plant")
    with read_dataset(folder) as dataset:
        found = islice((image for image in dataset if image.labels and image.labels.shapes), _PICTURES)
        Importer(project).run(
            Found(image.name, image.info, image.data, Labels(tuple(islice(cycle(image.labels.shapes), SHAPES_EACH))))
            for image in found
        )
    originals = project.images.count()
    labelled = max(shapes // SHAPES_EACH, originals)

    def repeat(model, rows, **changed):
        """Copies of the originals' rows. Image number n is a copy of (n - 1) % originals + 1."""
        columns = [field.column for field in model._meta.concrete_fields if not field.primary_key]
        names = ", ".join(f'"{column}"' for column in columns)
        values = ", ".join(changed.get(column, f'o."{column}"') for column in columns)
        table, key = model._meta.db_table, "id" if model is Image else "image_id"
        cursor.execute(
            f"INSERT INTO {table} ({names}) SELECT {values} FROM generate_series({originals + 1}, {rows}) n "
            f"JOIN {table} o ON o.{key} = mod(n - 1, {originals}) + 1 ORDER BY n"
        )

    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SET LOCAL session_replication_role = replica")  # checking each key would take a minute
        is_labelled = f"(n <= {labelled})"
        repeat(
            Image,
            labelled + UNLABELLED,
            name="n || '/' || o.name",
            labelled=is_labelled,
            revision=f"{is_labelled}::int",
        )
        repeat(Revision, labelled, image_id="n")
        repeat(Mark, labelled, image_id="n")
    with connection.cursor() as cursor:
        cursor.execute("VACUUM ANALYZE")  # as a database that has grown over a year would be
        cursor.execute("CHECKPOINT")
    return project


def log_in(project, people):
    from django.conf import settings
    from django.test import Client

    from flawline.platform.accounts import issue_token
    from flawline.platform.models import User

    cookies = []
    for number in range(people):
        user, browser = User.objects.create(username=f"labeller{number}"), Client()
        project.memberships.create(user=user, role="labeller")
        browser.force_login(user)
        cookies.append(f"{settings.SESSION_COOKIE_NAME}={browser.cookies[settings.SESSION_COOKIE_NAME].value}")
    token = issue_token(User.objects.create(username="engineer", is_superuser=True), "benchmark")[1]
    return {"project": project.pk, "class": project.classes.first().name, "token": token, "cookies": cookies}


if __name__ == "__main__":
    open_data_folder()
    print(json.dumps(log_in(fill(Path(sys.argv[1]), int(sys.argv[2])), int(sys.argv[3]))))
