"""What a user can see of an installation. A release records it, and later ones must show the same."""

import hashlib
import re

from rest_framework.test import APIClient

from flawline.annotations.models import Image
from flawline.platform.urls import api_patterns
from flawline.vision.generated import plate
from flawline.vision.images import decode
from flawline.vision.predictor import Predictor


def client_with(token):
    return APIClient(headers={"Authorization": f"Bearer {token}"})


def read(client, path):
    answer = client.get(f"/api/{path}")
    return answer.status_code, answer.getvalue()


def working_pages(token):
    """Requests that succeed, as found by trying the first few ids on every path."""
    client = client_with(token)
    routes = [str(pattern.pattern) for pattern in api_patterns()]
    # Exports are in no backup.
    routes = [route for route in routes if "<int:id>" in route and not route.startswith("exports/<int:id>/file")]
    pages = []
    for route in routes:
        ids = range(1, 20) if route.count("/") == 2 else (1, 2)  # such as the result of a job of one kind
        paths = (re.sub("<.+?>", "1", route.replace("<int:id>", str(id))) for id in ids)
        pages += [path for path in paths if read(client, path)[0] == 200][:6]
    return pages


def scores(model):
    predictor = Predictor(model, threads=1)
    labels = [predictor.predict(decode(plate(seed, 64)[0]), 0) for seed in (100, 101)]
    return {f"{number} {tag.label}": tag.score for number, found in enumerate(labels) for tag in found.tags}


def images(token):
    client = client_with(token)
    return {
        f"{image.project.name}/{image.name}": {
            "sha256": hashlib.sha256(read(client, f"images/{image.pk}/file/")[1]).hexdigest(),
            "labels": {
                key: value
                for key, value in client.get(f"/api/images/{image.pk}/labels/").json().items()
                if key in ("shapes", "tags", "labelled", "revision")
            },
        }
        for image in Image.objects.select_related("project").order_by("pk")
    }
