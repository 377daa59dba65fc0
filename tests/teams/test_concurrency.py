"""Many people at once, against a real server on each database."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.installation import Installation, write_plates

PEOPLE, IMAGES = 6, 36
# One process for all of them, since each start of the command takes a second.
ADD_PEOPLE = f"""
from flawline.cli import open_data_folder
open_data_folder()
from flawline.platform import accounts, models
for number in range({PEOPLE}):
    user = models.User.objects.create(username=f"person{{number}}")
    user.memberships.create(project=models.Project.objects.get(), role="reviewer")
    print(accounts.issue_token(user, "test")[1])
"""


@pytest.fixture(params=["sqlite", "plant"])
def server(request, tmp_path):
    made = Installation(tmp_path / "home", **request.getfixturevalue("plant") if request.param == "plant" else {})
    yield made
    made.kill()


def test_no_two_people_get_the_same_image(server, tmp_path):
    for labels in write_plates(tmp_path / "plates", IMAGES, 32).rglob("*.xml"):
        labels.unlink()
    server.run("import", "plates", tmp_path / "plates")
    python = subprocess.run([sys.executable, "-c", ADD_PEOPLE], env=server.environment, capture_output=True, text=True)
    tokens = python.stdout.split()
    assert len(tokens) == PEOPLE, python.stderr
    server.start("--no-workers")
    server.token = tokens[0]

    def work(token, queue):
        taken, login = [], {"Authorization": f"Bearer {token}"}
        while image := server.call("POST", "/api/projects/1/work/next/", {"queue": queue}, **login)["image"]:
            taken.append(image)
            if queue == "label":
                server.call("PUT", f"/api/images/{image}/labels/", {"shapes": []}, **login, **{"If-Match": "0"})
            server.call("POST", f"/api/images/{image}/confirm/", {"revision": 1}, **login)
        return taken

    for queue in ("label", "review"):
        with ThreadPoolExecutor(PEOPLE) as people:
            shares = list(people.map(work, tokens, [queue] * PEOPLE))
        assert sorted(image for share in shares for image in share) == list(range(1, IMAGES + 1))
        assert sum(map(bool, shares)) > 1

    assert server.call("GET", "/api/projects/1/assignments/")["stages"]["approved"] == IMAGES
    rows = server.call("GET", "/api/projects/1/progress/")["rows"]
    assert {sum(row[name] for row in rows) for name in ("images", "submitted", "approved", "reviewed")} == {IMAGES}
