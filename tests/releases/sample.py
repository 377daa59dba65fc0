"""A small installation of generated parts, with as many kinds of rows and files as can be made in seconds."""

import json
import shutil
from datetime import timedelta
from pathlib import Path

from django.utils.timezone import now
from rest_framework.test import APIClient

from flawline.inference.demo import generated_rollers, import_rollers
from flawline.inference.watch.live import report_status
from flawline.inference.watch.records import store_parts
from flawline.platform.accounts import create_user
from flawline.platform.jobs import lifecycle
from flawline.platform.models import Job, Project, User
from tests.support.in_process import add_plates, run_jobs
from tests.support.installation import PASSWORD
from tests.support.parts import inspected, line_status, picture
from tests.support.rollers import write_roller_detector

TEXTURE = {"recipe": "texture-classifier", "settings": {"image_size": 32}}  # it needs no pretrained weights
SHAPES = [
    {"class": "pit", "kind": "box", "bbox": [1.5, 2, 30, 40.25], "attributes": {"深さ": "0.2 mm"}},
    {"class": "stain", "kind": "polygon", "points": [[5, 5], [40, 8], [20, 44]]},
    {"class": "scratch", "kind": "polyline", "points": [[5, 50], [40, 58]]},
    {"class": "pit", "kind": "point", "points": [[9, 9]]},
    {"class": "pit", "kind": "circle", "center": [15, 15], "radius": 5},
    {"class": "stain", "kind": "ellipse", "center": [30, 30], "radii": [12, 5], "angle": 0.5},
]


class Person:
    def __init__(self, user):
        self.user, self.client = user, APIClient()
        self.client.force_authenticate(user)

    def __call__(self, method, path, body=None, **options):
        answer = getattr(self.client, method)(f"/api/{path}/", body or {}, **options)
        assert answer.status_code < 300, (path, answer.content)
        return answer.json() if answer.content else None

    def run(self, path, body=None):
        """Start a job, and run it."""
        self("post", path, body)
        job = run_jobs()
        assert job.state == "done", (path, job.error)

    def upload(self, project, name, data):
        upload = self("post", f"{project}/uploads", {"name": name, "size": len(data)})["id"]
        self("put", f"uploads/{upload}/parts/0", data, content_type="application/octet-stream")
        return upload


def fill(scratch, *, train):
    """Fill the open installation, which must be empty. Without `train`, PyTorch is not loaded."""
    admin = Person(create_user("admin", PASSWORD, admin=True))
    plates, rollers = (
        Project.objects.get(pk=admin("post", "projects", {"name": name})["id"]) for name in ("plates", "滚子 rollers")
    )
    Project.objects.update(generated=True)
    _label(admin, plates)
    if train:
        _train(admin, plates)
    _sort_parts(admin, rollers, scratch)
    _leave_unfinished(admin, plates)


def _label(admin, project):
    base = f"projects/{project.pk}"
    add_plates(project, 24, 64)
    images = add_plates(project, 6, 64, masks=True, first=24)
    labeller, reviewer = (Person(User.objects.create_user(role)) for role in ("labeller", "reviewer"))
    for person in (labeller, reviewer):
        admin("post", f"{base}/members", {"name": person.user.username, "role": person.user.username})
    first, second, third, fourth = (f"images/{image.pk}" for image in images[:4])
    labeller("put", f"{first}/labels", {"shapes": SHAPES, "tags": [{"class": "stain"}]}, HTTP_IF_MATCH='"1"')
    labeller("put", f"{second}/labels", {"shapes": SHAPES[:1]}, HTTP_IF_MATCH='"1"')
    for image in (first, second):
        labeller("post", f"{image}/submit", {"revision": 2})
    reviewer("post", f"{first}/approve", {"revision": 2})
    reviewer("post", f"{second}/send-back", {"revision": 2, "text": "There is a scratch too."})
    thread = reviewer("post", f"{first}/comments", {"text": "Is this oil? 🛢", "at": [20.5, 8]})
    labeller("post", f"comments/{thread['id']}/answers", {"text": "It is."})
    for image in (third, fourth):
        admin("put", f"{image}/labels", {"labelled": False}, HTTP_IF_MATCH='"1"')
    admin("post", f"{base}/assignments", {"people": [labeller.user.pk], "count": 1})
    labeller("post", f"{third}/skip")
    labeller("post", f"{base}/work/next", {"queue": "label"})
    dent = admin("post", f"{base}/classes", {"name": "dent"})["id"]
    admin("post", f"classes/{dent}/merge", {"into": project.classes.get(name="pit").pk})
    project.images.filter(pk=images[4].pk).update(binned=now())
    admin("post", f"{base}/versions", {"note": "The first"})
    admin.run(f"{base}/duplicates")
    admin.run(f"{base}/exports", {"format": "voc"})


def _train(admin, project):
    base = f"projects/{project.pk}"
    admin.run(f"{base}/runs", {"name": "texture", **TEXTURE})
    admin.run(f"{base}/sweeps", {"name": "seeds", **TEXTURE, "vary": {"seed": [1, 2]}})
    admin.run(f"{base}/augmentations", {"factor": 2})
    admin("post", f"models/{project.models.get(name='texture').pk}/promotion", {"replaces": None, "note": "First"})
    admin.run(f"{base}/queue-order", {"model": project.models.get(name="texture").pk})
    add_plates(project, 8, 64, first=30)  # which the model has not seen
    admin.run(f"{base}/label-check", {"model": project.models.get(name="texture").pk})
    guesses = {image.name: {"shapes": [SHAPES[0] | {"score": 0.8}]} for image in project.images.all()}
    upload = admin.upload(base, "labels.json", json.dumps({"images": guesses}).encode())
    admin.run(f"{base}/prediction-imports", {"upload": upload, "name": "elsewhere", "version": 1})


def _sort_parts(admin, project, scratch):
    base = f"projects/{project.pk}"
    import_rollers(project, [image for image in generated_rollers(["good", "scratched"]) if "side" in image.name])
    folder = write_roller_detector(scratch / "detector")
    packed = Path(shutil.make_archive(folder, "zip", folder)).read_bytes()
    admin.run(f"{base}/models", {"upload": admin.upload(base, "net.zip", packed), "name": "net"})
    admin.run(f"{base}/batches", {"model": project.models.get().pk})
    admin.run(f"{base}/suggestions", {"model": project.models.get().pk, "filters": {"name": "side"}})
    views = [{"name": "top", "steps": [{"kind": "model", "model": "net:1"}]}]
    station = admin("post", f"{base}/stations", {"name": "gate", "definition": {"name": "gate", "views": views}})["id"]
    admin.run(f"stations/{station}/scores")
    admin("post", f"stations/{station}/tokens", {"name": "camera"})
    for number, defects in enumerate([(), ("scratch",), ()]):
        images, time = {"top": picture(60 * number)}, now() - timedelta(minutes=5 - number)
        store_parts(station, [inspected(f"R{number}", *defects, lot="lot1", images=images, time=time)])
    admin("post", f"parts/{project.stations.get().parts.get(verdict='fail').pk}/dispute", {"note": "Only oil"})
    report_status(station, line_status(now()))


def _leave_unfinished(admin, project):
    base = f"projects/{project.pk}"
    admin.upload(base, "waiting.zip", b"not yet imported")
    for _ in range(2):
        admin("post", f"{base}/exports", {"format": "coco"})
    lifecycle.claim(Job.objects.filter(state=Job.State.QUEUED).earliest("pk").pk)
