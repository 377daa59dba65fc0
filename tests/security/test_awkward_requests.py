"""What longer runs of the fuzzer have found."""

import base64

import pytest

from flawline.errors import UserError
from flawline.platform.jobs.lifecycle import create_job
from tests.support.parts import add_station


@pytest.mark.parametrize("position", ["x", "%00", "0001-01-01T00:00:00%2B23:00"])
def test_a_cursor_that_fits_no_row_is_no_server_error(api, project, position):
    query = {"cursor": base64.b64encode(f"p={position}".encode()).decode()}
    assert api.get("/api/projects/", query).status_code == 404
    assert api.get(f"/api/stations/{add_station(project).pk}/parts/", query).status_code in (200, 404)


def test_a_job_refuses_what_postgresql_cannot_store(project):
    with pytest.raises(UserError, match="NUL"):
        create_job("predictions", project, {"classes": {"a": "\\\0"}})
    assert create_job("import", project, {"path": "C:\\u0000"}).params == {"path": "C:\\u0000"}
