"""A project with one of everything, made through the API, for the fuzzer to aim at."""

import json
from dataclasses import dataclass

from django.conf import settings
from rest_framework.test import APIClient

from flawline.inference.demo import generated_rollers, import_rollers
from flawline.inference.watch.records import store_parts
from flawline.platform import accounts
from flawline.platform.api.jobs import JobResult
from flawline.platform.jobs import lifecycle
from flawline.platform.jobs.running import run_here
from flawline.platform.models import Job
from flawline.platform.projects import create_project
from flawline.vision.generated_rollers import roller_station
from tests.support.in_process import run_jobs
from tests.support.installation import PASSWORD
from tests.support.parts import inspected
from tests.support.rollers import write_roller_detector

KINDS = ["scratched", "good", "large-mark", "small-mark", "scratched", "large-mark", "good"]


@dataclass
class Furnished:
    token: str
    picture: bytes
    values: dict[str, list]  # by the names of the fields that take them
    query_values: dict[str, list]
    jobs: dict[str, int]  # by kind

    def path_value(self, view, path, name):
        """The database is new, so every table's first row has the id 1."""
        if name != "id":
            return 1 if name == "number" and "revisions" in path else 0
        return self.jobs.get(view.kind, 1) if issubclass(view, JobResult) else 1


def furnish():
    administrator = accounts.create_user("admin", PASSWORD, admin=True)
    project, client = create_project("rollers", owner=administrator), APIClient()
    client.force_authenticate(administrator)
    accounts.create_user("other", PASSWORD)
    images = generated_rollers(KINDS)
    images[:3] = sorted(images[:3], key=lambda image: not image.labels.shapes)  # image 1 has a defect
    import_rollers(project, images)

    def post(path, **body):
        answer = client.post(f"/api/{path}/", body)
        assert answer.status_code < 300, (path, answer.content)
        return answer.data

    def run(path, **body):
        post(f"projects/1/{path}", **body)
        assert (job := run_jobs()).state == "done", job.error

    def upload(name, data):
        made = post("projects/1/uploads", name=name, size=len(data))["id"]
        client.put(f"/api/uploads/{made}/parts/0/", data, content_type="application/octet-stream")
        return made

    picture = images[0].data
    upload("kept.png", picture)
    post("projects/1/bulk/split", ids=list(range(1, 7)), split="test")
    post("projects/1/bulk/split", ids=list(range(7, 13)), split="val")
    post("projects/1/versions")
    for number in (1, 2):
        folder = write_roller_detector(settings.HOME / f"model{number}")
        card = json.loads((folder / "model.json").read_text())
        (folder / "model.json").write_text(json.dumps(card | {"origin": {"key": f"{number:032x}"}}))
        run_here(lifecycle.create_job("model-upload", project, {"path": str(folder), "name": "net"}))
    post("models/2/promotion")
    definition = roller_station("production").model_dump(mode="json", exclude_none=True)
    post("projects/1/stations", name="rollers", definition=definition)
    post("stations/1/tokens", name="camera")
    store_parts(1, [inspected("A", "scratch", images={"top": picture})])
    post("images/1/comments", text="Look here")
    run("evaluations", models=[1, 2])
    run("evaluations", models=[1, 2], split="val")
    run("batches", model=1)
    run("exports", format="flawline")
    run("import-previews", upload=1)
    run("imports", upload=upload("new.png", picture))
    post("stations/1/scores", seen=True)
    run_jobs()
    found = {"images": {images[0].name: {"size": images[0].info.size, "shapes": []}}}
    run("prediction-imports", name="elsewhere", upload=upload("found.json", json.dumps(found).encode()))
    project.findings.create(image_id=1, revision=1, rank=1, score=0.5, kind="missed", bbox=[1, 1, 9, 9])
    post("projects/1/run-forecast")  # the first one starts a program, to count the cores
    post("projects/1/sweeps", vary={"seed": [1, 2]})
    for job in Job.objects.filter(state=Job.State.QUEUED):
        lifecycle.cancel(job)

    shapes = [
        {"kind": "box", "bbox": [1.0, 2.0, 30.0, 40.0], "attributes": {"depth": 1}},
        {"kind": "polygon", "points": [[1.0, 1.0], [20.0, 1.0], [9.0, 30.0]]},
        {"kind": "circle", "center": [20.0, 20.0], "radius": 5.0},
        {"kind": "ellipse", "center": [20.0, 20.0], "radii": [5.0, 9.0], "angle": 0.5},
        {"kind": "mask", "bbox": [2, 2, 4, 4], "runs": [1, 3]},
    ]
    classes = list(project.classes.values_list("name", flat=True))
    values = {
        **{name: [1, 2] for name in ("model", "into", "class_id", "baseline", "replaces", "start_from", "image")},
        **{name: [1] for name in ("version", "upload", "revision", "base")},
        "defect": [1, True],
        "models": [[1], [1, 2]],
        "ids": [[1], [4, 5, 6], list(range(1, 20))],
        "people": [[1]],
        "class": classes,
        "shapes": [[shape | {"class": classes[0]}] for shape in shapes],
        "definition": [definition],
        "view": [*definition["views"], [0.0, 0.0, 99.0, 99.0]],
        "box": [[10.0, 10.0, 60.0, 60.0]],
        "vary": [{"seed": [1, 2]}],
        "name": ["rollers", "other", "new"],
        "product": ["rollers"],
        "password": [PASSWORD],
        "current": [PASSWORD],
        "recipe": ["texture-classifier", "fast-detector"],
        "zone": ["Asia/Shanghai"],
        "stamp": [client.get("/api/stations/1/line/").data["stamp"]],
    }
    query_values = {"cursor": ["cD0x", "cD14"], "ids": [[1], [4, 5]]}
    jobs = dict(Job.objects.order_by("-pk").values_list("kind", "pk"))
    return Furnished(accounts.issue_token(administrator, "fuzzer")[1], picture, values, query_values, jobs)
