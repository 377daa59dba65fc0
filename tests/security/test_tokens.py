import json

from django.conf import settings
from django.db import connection
from rest_framework.test import APIClient

from flawline.inference.line.plans import SavedStation, StationFile
from flawline.inference.models.stations import StationToken
from flawline.inference.station_tokens import issue_station_token
from flawline.platform import accounts
from tests.support.installation import Installation
from tests.support.parts import add_station

ROUND = '[[views]]\nname = "top"\nsteps = [{ kind = "roundness" }]\n'
LISTENING = {"http": {"port": 8100}}


def bearing(token):
    return APIClient(HTTP_AUTHORIZATION=f"Bearer {token}")


def admits(source, token):
    return accounts.token_digest(token) in source.read().tokens


def test_an_administrator_sees_a_tokens_last_use_and_revokes_it(api, client_for, django_assert_num_queries):
    administrator, made = client_for("administrator"), api.post("/api/tokens/", {"name": "script"}).json()

    def listed():
        return administrator.get(f"/api/accounts/{api.user.pk}/tokens/").json()["results"]

    assert [(row["name"], row["last_used"]) for row in listed()] == [("script", None)]
    assert bearing(made["token"]).get("/api/roles/").status_code == 200
    assert listed()[0]["last_used"]
    with django_assert_num_queries(1):
        bearing(made["token"]).get("/api/roles/")
    assert administrator.delete(f"/api/tokens/{made['id']}/").status_code == 204
    assert bearing(made["token"]).get("/api/roles/").status_code == 401


def test_a_stations_token_opens_that_station_and_nothing_else(api, project, tmp_path):
    station, _ = add_station(project), add_station(project, "pins")
    (file := tmp_path / "round.toml").write_text(ROUND)
    sources = [SavedStation("rollers", LISTENING), SavedStation("pins", LISTENING), StationFile(file, LISTENING)]
    made = api.post(f"/api/stations/{station.pk}/tokens/", {"name": "camera"}).json()
    assert made["token"] not in str(list(StationToken.objects.values()))
    assert [admits(source, made["token"]) for source in sources] == [True, False, False]
    row, of_file = issue_station_token(file, "camera")
    assert [admits(source, of_file) for source in sources] == [False, False, True]
    assert api.delete(f"/api/station-tokens/{row.pk}/").status_code == 404

    refusal = bearing(made["token"]).get(f"/api/stations/{station.pk}/")
    assert (refusal.status_code, "only sends images" in refusal.data["detail"]) == (401, True)
    accounts.deactivate(api.user, leave_ownerless=True)
    assert admits(sources[0], made["token"])


def test_commands_make_list_and_revoke_tokens(api, project, tmp_path):
    add_station(project)
    run = Installation(settings.HOME, DATABASE_URL=f"sqlite:///{connection.settings_dict['NAME']}").run
    token = run("station", "token", "rollers", "--name", "top camera").stdout.strip()
    assert admits(SavedStation("rollers", LISTENING), token)
    (listed,) = json.loads(run("station", "tokens", "rollers", "--json").stdout)["tokens"]
    assert (listed["name"], listed["last_used"]) == ("top camera", None)
    run("station", "revoke", "rollers", listed["id"])
    assert not admits(SavedStation("rollers", LISTENING), token)
    run("user", "revoke", api.user.username, accounts.issue_token(api.user, "script")[0].pk)
    assert not api.user.tokens.exists()
