"""A simulated person in the editor, who sends the requests that its page sends."""

import http.client
import json
import random
import re
import secrets
import time
from itertools import count

from tests.support.processes import HOST

SAVE_SECONDS = 2
SAVES_ON_AN_IMAGE = 10
ARRIVING_SECONDS = 10  # in which everyone opens the editor


class Labeller:
    def __init__(self, number, port, project, label, cookie):
        self._random, self._project, self._label = random.Random(number), f"/api/projects/{project}", label
        self._connection, csrf = http.client.HTTPConnection(HOST, port, timeout=60), secrets.token_hex(16)
        self._headers = {
            "Cookie": f"{cookie}; flawline_csrf={csrf}",
            "X-CSRFToken": csrf,
            "Content-Type": "application/json",
        }
        self._opened = {}
        self.name = f"labeller{number}"
        self.requests = []  # when each was due, its kind, and the seconds from then to its answer
        self.errors = []
        self.confirmed = {}  # by image and revision: its boxes

    def work(self, stop):
        """Draws a box every two seconds, and hands an image in after ten."""
        due = time.monotonic() + self._random.uniform(0, ARRIVING_SECONDS)
        stop.wait(due - time.monotonic())
        try:
            image = self._enter(self._call("POST", f"{self._project}/work/next/", {"queue": "label"})["image"])
            for saves in count(self._random.randrange(SAVES_ON_AN_IMAGE)):
                if stop.wait((due := due + SAVE_SECONDS) - time.monotonic()):
                    return
                self._draw(image, due)
                if saves % SAVES_ON_AN_IMAGE == 0:
                    image = self._hand_in(image)
        except (OSError, http.client.HTTPException) as error:
            self.errors.append(f"{self.name}: {error!r}")

    def _draw(self, image, due):
        x, y = (self._random.randrange(image[side] - 20) for side in ("width", "height"))
        shapes = [*image["shapes"], {"class": self._label, "kind": "box", "bbox": [x, y, x + 20, y + 20]}]
        path, tag = f"/api/images/{image['id']}/labels/?digest={image['digest']}", f'"{image["revision"]}"'
        image |= self._call("PUT", path, {"labelled": True, "shapes": shapes}, due, **{"If-Match": tag})
        self.confirmed[image["id"], image["revision"]] = [shape["bbox"] for shape in shapes]

    def _hand_in(self, image):
        path = f"/api/images/{image['id']}"
        taken = self._call("POST", f"{path}/confirm/", {"revision": image["revision"], "queue": "label"})["image"]
        self._call("GET", f"{path}/review/")
        return self._enter(taken)

    def _enter(self, image_id):
        # Labels that were fetched ahead may be stale by now; the pixels cannot be.
        image = self._call("GET", f"/api/images/{image_id}/") if image_id in self._opened else self._open(image_id)
        for page in ("review", "neighbours"):
            self._call("GET", f"/api/images/{image_id}/{page}/")
        for ahead in self._call("GET", f"{self._project}/work/next/?queue=label")["images"]:
            if ahead not in self._opened:
                self._open(ahead)
        return image

    def _open(self, image_id):
        path = f"/api/images/{image_id}"
        self._opened[image_id] = self._call("GET", f"{path}/")
        self._call("GET", f"{path}/tiles/{self._call('GET', f'{path}/tiles/')['levels'] - 1}/0/0/")
        return self._opened[image_id]

    def _call(self, method, path, body=None, due=None, **headers):
        """A save that is late, because earlier requests were slow, counts its wait too."""
        due = due or time.monotonic()
        self._connection.request(method, path, body and json.dumps(body).encode(), self._headers | headers)
        answer = self._connection.getresponse()
        data, kind = answer.read(), re.sub(r"\d+", "N", f"{method} {path.partition('?')[0]}")
        self.requests.append((due, kind, time.monotonic() - due))
        if answer.status != 200:
            raise ConnectionError(f"{method} {path}: {answer.status} {data[:300]}")
        return json.loads(data) if answer.getheader("Content-Type") == "application/json" else data
