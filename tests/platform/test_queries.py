from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from flawline.annotations.models import Image
from flawline.platform.queries import prepared
from tests.support.in_process import add_plates


def by_name(project_id, name):
    return Image.objects.filter(project=project_id, name=name, binned=None).with_labels().select_related("file")


def test_a_prepared_query_gives_what_the_plain_one_does_in_any_thread(project):
    names, rows = [image.name for image in add_plates(project, 4, 32)], prepared(by_name)

    def seen(find, name):
        try:
            return [(row.name, row.created, row.file.width, row.stored_labels) for row in find(project.pk, name)]
        finally:
            connection.close()

    asked = [*names, "' OR '1' = '1", "%s"] * 3
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(seen, [rows] * len(asked), asked)) == [seen(by_name, name) for name in asked]
    assert rows(10**30, names[0]) == []
    Image.objects.filter(name=names[0]).update(group="changed")
    assert rows(project.pk, names[0])[0].group == "changed"


def test_a_query_that_changes_its_argument_is_refused(database):
    with pytest.raises(TypeError, match="cannot be prepared"):
        prepared(lambda name: Image.objects.filter(name__startswith=name))("a")
