import io
import shutil

import numpy as np
import pytest
from PIL import Image

from flawline.annotations import display
from flawline.annotations.files import describe_file, store_files
from flawline.vision.images import decode, probe
from tests.support.editor import encoded
from tests.support.in_process import add_plates

GREY = np.random.default_rng(0).integers(0, 256, (37, 70), np.uint8)
DEEP = GREY.astype(np.uint16) * 9 + 500
COLOUR = np.dstack([GREY, GREY[::-1], GREY[:, ::-1]])
TURNED = Image.Exif()
TURNED[0x0112] = 6


@pytest.fixture
def add(project):
    """Adds a file, and gives its URL."""

    def add(data):
        file = describe_file(data, probe(data))
        store_files([(file, data)])
        return f"/api/images/{project.images.create(name=file.digest, file_id=file.digest).pk}"

    return add


@pytest.fixture
def small_tiles(monkeypatch):
    monkeypatch.setattr(display, "TILE_SIZE", 16)
    monkeypatch.setattr(display, "MAX_WHOLE_PIXELS", 100)


def fetch_level(api, url, level):
    layout = api.get(f"{url}/tiles/").json()
    side, (width, height) = layout["tile_size"], (-(-length // 2**level) for length in layout["size"])

    def part(x, y):
        data = api.get(f"{url}/tiles/{level}/{x // side}/{y // side}/").content
        return np.frombuffer(data, f"<u{layout['depth'] // 8}").reshape(min(side, height - y), -1, layout["channels"])

    return np.vstack([np.hstack([part(x, y) for x in range(0, width, side)]) for y in range(0, height, side)]).squeeze()


@pytest.mark.parametrize("data", [encoded(GREY, "JPEG"), encoded(COLOUR)], ids=["jpeg", "png"])
def test_a_plain_file_is_sent_as_it_is(api, add, data):
    url = add(data)
    assert api.get(f"{url}/tiles/").json()["encoding"] == "file"
    assert api.get(f"{url}/tiles/0/0/0/").content == data


AWKWARD = {
    "tiff": encoded(COLOUR, "TIFF"),
    "16 bits": encoded(DEEP),
    "turned": encoded(GREY, "JPEG", exif=TURNED),
    "alpha": encoded(np.dstack([COLOUR, GREY])),
    "transparent grey": encoded(GREY, transparency=7),
}


@pytest.mark.parametrize("name", AWKWARD)
def test_other_files_are_sent_as_training_sees_them(api, add, name):
    assert np.array_equal(fetch_level(api, add(AWKWARD[name]), 0), decode(AWKWARD[name]))


@pytest.mark.parametrize("pixels", [DEEP, COLOUR], ids=["deep", "colour"])
def test_a_pyramid_holds_the_pixels_and_their_means(api, add, small_tiles, pixels):
    url = add(encoded(pixels))
    assert api.get(f"{url}/tiles/").json()["levels"] == 4
    assert np.array_equal(fetch_level(api, url, 0), pixels)
    assert np.allclose(fetch_level(api, url, 1)[3, 20], pixels[6:8, 40:42].mean((0, 1)), atol=0.5)
    assert fetch_level(api, url, 3).shape[:2] == (5, 9)
    for missing in ("4/0/0", "0/5/0", "1/0/2", f"{10**30}/0/0"):
        assert api.get(f"{url}/tiles/{missing}/").status_code == 404


def test_the_cache_stays_within_its_limit_and_may_be_deleted(api, add, small_tiles, settings):
    settings.CACHE_BYTES = 40_000
    urls = [add(encoded(GREY + shift)) for shift in range(5)]
    for url in urls:
        fetch_level(api, url, 3)
    assert len(list((settings.HOME / "cache/pyramids").iterdir())) < 10
    assert np.array_equal(fetch_level(api, urls[0], 0), GREY)
    for path in (settings.HOME / "cache/pyramids").iterdir():
        path.write_bytes(path.read_bytes()[:200])
    assert np.array_equal(fetch_level(api, urls[0], 0), GREY)
    shutil.rmtree(settings.HOME / "cache")
    assert np.array_equal(fetch_level(api, urls[0], 0), GREY)


def test_a_deep_image_is_shown_over_its_own_range(api, add):
    url = add(encoded(DEEP))
    assert api.get(f"{url}/tiles/").json()["range"] == [500, 500 + 9 * 255]
    thumbnail = np.asarray(Image.open(io.BytesIO(api.get(f"{url}/thumbnail/").content)))
    assert abs(thumbnail.mean() - GREY.mean()) < 1


def test_an_earlier_revision_can_be_restored(api, project):
    url = f"/api/images/{add_plates(project, 1)[0].pk}"
    point = {"class": project.classes.first().name, "kind": "point", "points": [[1, 2]]}
    first = api.put(f"{url}/labels/", {"shapes": [point]}, HTTP_IF_MATCH="1").json()
    api.put(f"{url}/labels/", {"labelled": False}, HTTP_IF_MATCH="2")

    earlier = api.get(f"{url}/revisions/2/").json()
    assert api.put(f"{url}/labels/", earlier, HTTP_IF_MATCH="3").json() == first | {"revision": 4}
    rows = api.get(f"{url}/revisions/").json()["results"]
    name = api.user.username
    assert [(row["number"], row["author"], row["labelled"], row["marks"]) for row in rows[:3]] == [
        (4, name, True, 1),
        (3, name, False, 0),
        (2, name, True, 1),
    ]
    assert (rows[3]["author"], rows[3]["origin"]) == (None, "import")
    assert api.get(f"{url}/revisions/5/").status_code == 404
