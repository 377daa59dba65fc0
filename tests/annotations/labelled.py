"""Small projects whose labels a test spells out."""

from flawline.annotations.class_map import ClassMap
from flawline.annotations.classes import create_class
from flawline.annotations.labels import save_labels
from flawline.vision.samples import ClassSpec, Labels, Tag
from flawline.vision.shapes import Shape
from tests.support.in_process import add_plates


def box(name, *bbox, **extra):
    return Shape.box(name, bbox or (10, 10, 30, 30), **extra)


def relabel(image, marks, author=None):
    """`marks` is None for unlabelled, or a list of shapes and of names, which become tags."""
    image.refresh_from_db()
    shapes = tuple(mark for mark in marks or () if isinstance(mark, Shape))
    labels = None if marks is None else Labels(shapes, tuple(Tag(mark) for mark in marks if isinstance(mark, str)))
    save_labels(image, labels, based_on=image.revision, classes=ClassMap.of(image.project), author=author)


def labelled_images(project, *marks):
    """The classes are scratch, pit, stain, and oil, which is not a defect. Images are 96 pixels wide."""
    images = add_plates(project, len(marks))
    create_class(project, ClassSpec("oil", defect=False))
    for image, own in zip(images, marks, strict=True):
        relabel(image, own)
    return images


def class_id(project, name):
    return ClassMap.of(project).find(name).pk


def marks_of(api, image):
    """Class names: shapes first, then tags with a #. None if it is unlabelled."""
    labels = api.get(f"/api/images/{image.pk}/labels/").json()
    names = [shape["class"] for shape in labels["shapes"]] + [f"#{tag['class']}" for tag in labels["tags"]]
    return names if labels["labelled"] else None


def listed(api, project, kind="image", /, **filters):
    reply = api.get(f"/api/projects/{project.pk}/{kind}-ids/", filters)
    assert reply.status_code == 200, reply.content
    return reply.json()["ids"]


def bulk(api, project, action, images=(), **body):
    reply = api.post(f"/api/projects/{project.pk}/bulk/{action}/", {"ids": [image.pk for image in images]} | body)
    assert reply.status_code == 200, reply.content
    return reply.json()
