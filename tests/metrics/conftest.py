import itertools
import json

import pytest

from flawline.annotations.samples import version_entries
from flawline.annotations.versions import freeze_version
from flawline.platform.jobs.lifecycle import create_job
from flawline.platform.jobs.running import run_here
from flawline.vision.formats.native import image_json
from tests.support.in_process import add_plates


@pytest.fixture
def version(project):
    """Generated plates: 10 in train, 15 in val and 45 in test."""
    ids = [image.pk for image in add_plates(project, 70, 64)]
    for split, some in (("train", ids[:10]), ("val", ids[10:25]), ("test", ids[25:])):
        project.images.filter(pk__in=some).update(split=split)
    return freeze_version(project)


@pytest.fixture
def import_files(project, tmp_path):
    """`import_files({name: content}, **options)` imports predictions, and gives the job's report."""
    numbers = itertools.count()

    def run(files, name="model", **options):
        folder = tmp_path / f"predictions{next(numbers)}"
        folder.mkdir()
        for file, content in files.items():
            (folder / file).write_text(content if isinstance(content, str) else json.dumps(content))
        return run_here(create_job("predictions", project, {"name": name, "paths": [str(folder)], **options}))

    return run


@pytest.fixture
def model_that(version, import_files):
    """`model_that(answer)` registers a model that gives `answer(labels)` for each image, and returns its id."""

    def make(answer, name="model", on=version, splits=("val", "test")):
        samples = [entry.sample for split in splits for entry in version_entries(on, split)]
        images = {sample.name: image_json(sample.size, answer(sample.labels)) for sample in samples}
        return import_files({"predictions.json": {"images": images}}, name, version=on.number)["model"]

    return make
