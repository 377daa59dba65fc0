"""Label Studio (written against 1.23.2, on SQLite) at the work of `benchmarks/data.py`.

It runs from a virtual environment of its own, on 127.0.0.1, with usage reports and update checks off.
It reads no VOC, so labels are converted for it first; the conversion is not timed.
"""

import os
import secrets
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any
from urllib.parse import quote
from xml.sax.saxutils import quoteattr

from benchmarks.serving import CLIENTS, Figure, Server, list_time, save_figures, watching
from flawline.vision.formats.reading import Found, read_dataset

_OFFLINE = {
    "COLLECT_ANALYTICS": "false",
    "LATEST_VERSION_CHECK": "false",
    "FEATURE_FLAGS_OFFLINE": "true",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
}
_FILES_AT_ONCE = 100  # the most that it takes in one request
_TASKS_AT_ONCE = 20_000
_MOST_UPLOADED = 10_000
_LIST_TIMEOUT = 45


def make_server(venv: Path, home: Path, files: Path, port: int) -> Server:
    """A server that may show the images under `files` without having them uploaded."""
    home.mkdir()
    token = secrets.token_hex(20)
    settings = _OFFLINE | {
        "USERNAME": "benchmark@example.com",
        "PASSWORD": secrets.token_hex(12),
        "USER_TOKEN": token,
        "LOCAL_FILES_SERVING_ENABLED": "true",
        "LOCAL_FILES_DOCUMENT_ROOT": str(files),
    }
    environment = {f"LABEL_STUDIO_{name}": value for name, value in settings.items()}
    environment |= {"PATH": os.environ["PATH"], "HOME": str(home), "LANG": "C.UTF-8"}
    command = [venv / "bin/label-studio", "start", "--no-browser", "--enable-legacy-api-token"]
    command += ["--internal-host", "127.0.0.1", "--port", str(port), "--data-dir", home]
    server = Server(command, environment, port, home / "server.log", "/user/login/")
    server.authorization = f"Token {token}"
    return server


def _task(image: Found) -> dict[str, Any]:
    width, height = image.info.size
    regions = [
        {
            "id": str(number),
            "type": "rectanglelabels",
            "from_name": "defects",
            "to_name": "image",
            "original_width": width,
            "original_height": height,
            "value": {
                "rectanglelabels": [shape.label],
                "rotation": 0,
                "x": shape.bbox[0] / width * 100,
                "y": shape.bbox[1] / height * 100,
                "width": shape.width / width * 100,
                "height": shape.height / height * 100,
            },
        }
        for number, shape in enumerate(image.labels.shapes if image.labels else ())
    ]
    return {"data": {"image": f"/data/local-files/?d={quote(image.name)}"}, "annotations": [{"result": regions}]}


def _create_project(server: Server, title: str, classes: Sequence[str]) -> int:
    labels = "".join(f"<Label value={quoteattr(name)}/>" for name in classes)
    view = f'<View><Image name="image" value="$image"/><RectangleLabels name="defects" toName="image">{labels}'
    return server.call("POST", "/api/projects/", {"title": title, "label_config": f"{view}</RectangleLabels></View>"})[
        "id"
    ]


def _upload(server: Server, project: int, images: list[Path]) -> None:
    boundary = secrets.token_hex(16)
    head = '--{0}\r\nContent-Disposition: form-data; name="{1}"; filename="{1}"\r\n\r\n'
    for start in range(0, len(images), _FILES_AT_ONCE):
        batch = images[start : start + _FILES_AT_ONCE]
        body = b"".join(head.format(boundary, path.name).encode() + path.read_bytes() + b"\r\n" for path in batch)
        path, kind = (
            f"/api/projects/{project}/import?commit_to_project=false",
            f"multipart/form-data; boundary={boundary}",
        )
        server.call("POST", path, body + f"--{boundary}--\r\n".encode(), headers={"Content-Type": kind})


def _import(server: Server, project: int, folder: Path, classes: Sequence[str]) -> Iterator[Figure]:
    server.call("POST", "/api/storages/localfiles/", {"project": project, "path": str(folder / "JPEGImages")})
    seconds = peak = count = 0.0
    with read_dataset(folder) as dataset:
        tasks = map(_task, dataset)
        while batch := list(islice(tasks, _TASKS_AT_ONCE)):
            with watching(server.process) as usage:
                count += server.call("POST", f"/api/projects/{project}/import", batch)["annotation_count"]
            seconds, peak = seconds + usage.seconds, max(peak, usage.peak_mb)
    if count != dataset.total:
        raise RuntimeError(f"Label Studio took {count} of {dataset.total} images")
    yield "Import of labels alone, images left in place, s", seconds
    if dataset.total <= _MOST_UPLOADED:
        uploads = _create_project(server, "Uploads", classes)
        with watching(server.process) as usage:
            _upload(server, uploads, sorted((folder / "JPEGImages").iterdir()))
        yield "Import of images and labels, s", seconds + usage.seconds
    yield "Import, peak MB", peak


def _list(server: Server, project: int, label: str) -> float | str:
    """Its only filter by class is a search in the text of the annotations."""
    search = {
        "filter": "filter:tasks:annotations_results",
        "operator": "contains",
        "type": "String",
        "value": f'"{label}"',
    }
    view = server.call(
        "POST", "/api/dm/views/", {"project": project, "data": {"filters": {"conjunction": "and", "items": [search]}}}
    )
    path = f"/api/tasks/?project={project}&view={view['id']}&page=1&page_size=100"
    try:
        return list_time(lambda: server.call("GET", path, timeout=_LIST_TIMEOUT)["tasks"][0])
    except TimeoutError:
        return f"over {_LIST_TIMEOUT * 1000:,}"


def _save(server: Server, annotation: dict[str, Any]) -> None:
    annotation["result"][0]["value"]["width"] *= 0.999
    server.call("PATCH", f"/api/annotations/{annotation['id']}/", {"result": annotation["result"]})


def measure(
    venv: Path, scratch: Path, folder: Path, classes: Sequence[str], port: int, exports: bool
) -> Iterator[Figure]:
    """Lists are filtered by the first of `classes`."""
    home = scratch / "label-studio"
    server = make_server(venv, home, folder, port)
    try:
        yield from server.start_figures()
        project = _create_project(server, "Benchmark", classes)
        yield from _import(server, project, folder, classes)
        for kind in ("VOC", "COCO") if exports else ():
            with watching(server.process) as usage:
                server.download(f"/api/projects/{project}/export?exportType={kind}")
            yield f"Export as {kind} through the API, s", usage.seconds
            yield f"Export as {kind} through the API, peak MB of all processes", usage.peak_mb
        tasks = server.call("GET", f"/api/tasks/?project={project}&page_size=100&fields=all")["tasks"]
        annotations = [task["annotations"][0] for task in tasks if task["annotations"][0]["result"]]
        yield from save_figures([partial(_save, server, annotation) for annotation in annotations[:CLIENTS]])
        yield "List 100 by class, median ms", _list(server, project, classes[0])
        # It never gathers the statistics that SQLite's planner needs. An administrator could.
        server.stop()
        with closing(sqlite3.connect(home / "label_studio.sqlite3", isolation_level=None)) as database:
            database.execute("ANALYZE")
        server.start()
        yield "List 100 by class after a manual ANALYZE, median ms", _list(server, project, classes[0])
    finally:
        server.stop()
