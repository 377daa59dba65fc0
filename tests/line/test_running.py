"""`flawline station run` as a process of its own."""

import json
import socket
from contextlib import closing

import psycopg2
import urllib3
from django.conf import settings
from django.db import connection

from flawline.inference.line.settings import LineSettings
from flawline.inference.station_tokens import issue_station_token, revoke_station_token
from flawline.inference.stations import create_station, line_stamp, save_line, save_station
from flawline.inference.watch.live import last_heard, request_product
from flawline.platform.accounts import issue_token
from flawline.platform.jobs.lifecycle import create_job
from flawline.training.stages import promote
from flawline.vision.generated_rollers import ROLLER_KINDS, roller, roller_station
from flawline.vision.station.definition import StationDefinition
from flawline.vision.station.toml_file import to_toml
from tests.support.in_process import run_jobs
from tests.support.installation import Installation
from tests.support.line import Mosquitto, Plc, StationProcess, save_station_in, webhook
from tests.support.processes import free_port, wait_for
from tests.support.rollers import write_roller_detector
from tests.support.services import Postgres

ROUND = {"views": [{"name": "top", "steps": [{"kind": "roundness"}]}]}


def photograph(folder, name, kind, seed=0, views=None):
    for view, (data, _) in roller(seed, kind).items():
        if view in (views or [view]):
            (folder / f"{name}_{view}.png").write_bytes(data)


def end_face(kind="good"):
    return roller(0, kind)["top"][0]


def test_rollers_go_from_a_folder_to_the_plc_and_a_crash_loses_or_doubles_none(installation, tmp_path, inbox):
    write_roller_detector(tmp_path / "model")
    file, port = tmp_path / "rollers.toml", free_port()
    file.write_text(to_toml(roller_station("model")) + f'[line]\nfolder.path = "in"\nmodbus.port = {port}\n')
    kinds = {f"R{number}": kind for number, kind in enumerate([*ROLLER_KINDS] * 4, 100)}
    photograph(inbox, "old", "good")
    plc = Plc(port)
    with StationProcess(installation, file) as station:
        station.says("left alone: 3")
        for seed, (name, kind) in enumerate(kinds.items()):
            photograph(inbox, name, kind, seed)
        photograph(inbox, "half", "good", views=["top"])
        wait_for(lambda: plc.read().waiting == len(kinds))  # a slow PLC
        taken = plc.take(8)
        unacknowledged = plc.read()
        assert "already running" in installation.run("station", "run", file, status=1).stderr
    plc.client.close()
    photograph(inbox, "meanwhile", "scratched")
    photograph(inbox, "half", "good", views=["bottom", "side"])

    with StationProcess(installation, file) as station, plc.client:
        assert (plc.read().sequence, plc.read().id) == (unacknowledged.sequence, unacknowledged.id)
        taken += plc.take(len(kinds) - 8 + 2)
        (inbox / "holiday.png").write_bytes(end_face())
        taken += plc.take(1)
        idle = plc.read()
        wait_for(lambda: plc.read().heartbeat != idle.heartbeat)
        assert plc.client.write_register(1, 1).isError()
        assert plc.client.write_coil(30, True).isError()
        assert plc.client.read_input_registers(7, device_id=255).registers == [1]
        station.stop()
    expected = [(name, ROLLER_KINDS[kind]) for name, kind in kinds.items()]
    expected += [("meanwhile", "fail"), ("half", "pass"), ("holiday", "error")]
    assert [(each.id, each.verdict) for each in taken] == expected
    assert [each.sequence for each in taken] == list(range(1, len(expected) + 1))
    assert (taken[0].number, idle.sequence, idle.verdict, idle.status & 1) == (100, 0, None, 1)
    assert "\tfail\tmeanwhile\t" in station.log.read_text()
    assert len(list(inbox.iterdir())) == 3 * (len(kinds) + 3) + 1


def test_what_keeps_a_station_from_starting_is_named(installation, tmp_path, inbox):
    (file := tmp_path / "round.toml").write_text(to_toml(StationDefinition.model_validate(ROUND)))

    def refusal(*options):
        return installation.run("station", "run", file, *options, status=1).stderr

    assert f"The watched folder {tmp_path / 'nowhere'} cannot be read" in refusal("--folder", tmp_path / "nowhere")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Cannot listen for Modbus on 127.0.0.1:{port}" in refusal("--folder", inbox, "--modbus-port", port)


def test_models_revisions_and_products_take_over_between_parts(project, client_for, tmp_path):
    def upload(threshold):
        folder = write_roller_detector(tmp_path / "model")
        create_job("model-upload", project, {"path": str(folder), "name": "rollers"})
        assert run_jobs().state == "done"
        model = project.models.latest("id")
        model.thresholds = dict.fromkeys(model.thresholds, threshold)
        model.save()
        return model

    def send(part, kind, views=("top", "bottom", "side"), token=None):
        headers = {"Authorization": f"Bearer {token or camera}"}
        urls = {view: f"http://127.0.0.1:{http}/images?id={part}&view={view}&lot=L1" for view in views}
        return [
            urllib3.request("POST", url, body=roller(1, kind)[view][0], headers=headers) for view, url in urls.items()
        ][-1]

    def judged(*arguments):
        answer = send(*arguments).json()
        return answer["verdict"], answer["product"], answer["revision"], [each["label"] for each in answer["models"]]

    promote(first := upload(0.5), None, evidence="")
    strict = roller_station("production").model_copy(update={"name": "strict"})
    lenient = json.loads(strict.model_dump_json())
    for view in lenient["views"][:2]:
        view["rules"][0]["limit"] = 100
    lenient = StationDefinition.model_validate(lenient)
    saved, http, modbus = create_station(project, strict), free_port(), free_port()
    create_station(project, lenient.model_copy(update={"name": "lenient"}))
    line = {"http": {"port": http}, "modbus": {"port": modbus}, "products": [{"number": 2, "station": "lenient"}]}
    save_line(saved, LineSettings.model_validate(line), line_stamp(saved))
    row, camera = issue_station_token(saved, "camera")
    operator = issue_token(client_for("operator").user, "by hand")[1]
    installation = Installation(settings.HOME, DATABASE_URL=f"sqlite:///{connection.settings_dict['NAME']}")
    installation.log, plc = tmp_path / "log", Plc(modbus)

    with StationProcess(installation, "strict") as station, plc.client:
        for token in ("wrong", issue_token(client_for("labeller").user, "mine")[1]):
            assert send("A", "good", token=token).status == 401
        assert send("", "good", token=operator).status == 400
        with socket.create_connection(("127.0.0.1", http)) as link:
            link.sendall(b"POST /images HTTP/1.1\r\nContent-Length: 100000000\r\n\r\n")
            assert b" 413 " in link.recv(100)
        assert judged("A", "large-mark") == ("fail", "strict", 1, ["rollers:1"])

        assert send("B", "large-mark", ["top"]).status == 202
        promote(upload(0.6), first.pk, evidence="")
        station.says("Loaded “lenient”, revision 1, model rollers:2")
        plc.write(31, 2)
        assert judged("B", "large-mark", ["bottom", "side"]) == ("fail", "strict", 1, ["rollers:1"])
        assert judged("C", "large-mark") == ("pass", "lenient", 1, ["rollers:2"])

        plc.write(31, 9)
        assert judged("D", "good")[0] == "error"
        assert (plc.read().product, plc.read().status & 3) == (0, 2)

        save_station(saved, lenient, 1)
        station.says("Loaded “strict”, revision 2")
        request_product(saved, "strict")
        wait_for(lambda: plc.read().product == 1)
        assert judged("E", "large-mark") == ("pass", "strict", 2, ["rollers:2"])
        assert [each.verdict_product for each in plc.take(5)] == [1, 1, 2, 9, 1]

        elsewhere = Installation(tmp_path / "elsewhere", DATABASE_URL=installation.environment["DATABASE_URL"])
        elsewhere.home.mkdir()
        (elsewhere.home / "files").symlink_to(settings.HOME / "files")
        assert "already running on" in elsewhere.run("station", "run", "strict", status=1).stderr

        assert send("F", "good", ["top"]).status == 202
        wait_for(lambda: saved.tokens.get().last_used)
        revoke_station_token(row)
        wait_for(lambda: send("", "good", ["top"]).status == 401)
        plc.write(32, 1)
        station.process.terminate()
        assert [each.id for each in plc.take(1)] == ["F"]
        assert station.process.wait(60) == 0
    stored = list(saved.parts.order_by("sequence").values_list("part_id", "verdict", "lot"))
    verdicts = ("fail", "fail", "pass", "error", "pass", "error")
    assert stored == [(part, verdict, "L1") for part, verdict in zip("ABCDEF", verdicts, strict=True)]
    assert set(saved.parts.get(part_id="A").pictures) == {"top", "bottom", "side"}
    assert not last_heard(saved.pk).running


def test_it_inspects_while_the_database_and_the_outputs_are_down_and_delivers_afterwards(tmp_path, inbox):
    def query(statement, database="postgres"):
        with closing(psycopg2.connect(url, dbname=database)) as link, link.cursor() as cursor:
            link.autocommit = True
            cursor.execute(statement)
            return cursor.fetchall() if cursor.description else None

    def stored():
        return [part for (part,) in query("SELECT part_id FROM inference_partrecord ORDER BY sequence")]

    def inspect(part):
        (inbox / f"{part}.png").write_bytes(end_face())
        assert [(each.id, each.verdict) for each in plc.take(1)] == [(part, "pass")]

    def published():
        return [json.loads(payload)["id"] for payload in broker.on("flawline/round/verdict")]

    broker, plc = Mosquitto(tmp_path), Plc(port := free_port())
    with Postgres() as server, webhook() as hook, closing(plc.client):
        url = server.url_of("postgres")
        installation = Installation(tmp_path / "home", DATABASE_URL=url, FLAWLINE_WEBHOOK_TOKEN="a secret")
        line = {"folder": {"path": str(inbox)}, "modbus": {"port": port}}
        line |= {"mqtt": {"port": broker.port}, "webhook": {"url": hook.url}}
        save_station_in(installation, ROUND | {"name": "round"}, line)

        with StationProcess(installation, "round") as station:
            with broker.up():
                inspect("A")
                wait_for(lambda: stored() == published() == ["A"] and hook.taken)
            query("ALTER DATABASE postgres ALLOW_CONNECTIONS false", "template1")
            query("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = 'postgres'", "template1")
            hook.status = 503
            with broker.down():
                inspect("B")
                for trouble in ("database cannot be written", "status 503", "broker cannot be reached"):
                    station.says(trouble)
                station.kill()
        plc.client.close()

        with StationProcess(installation, "round") as station:
            with broker.down():
                inspect("C")
            query("ALTER DATABASE postgres ALLOW_CONNECTIONS true", "template1")
            hook.status = 200
            with broker.up():
                inspect("D")
                wait_for(lambda: "D" in stored() and "D" in published() and len(hook.taken) >= 4)
                station.stop()
                wait_for(lambda: broker.on("flawline/round/status")[-2:] == [b"online", b"offline"])
        assert stored() == published() == [body["id"] for _, body in hook.taken] == ["A", "B", "C", "D"]
    headers, body = hook.taken[0]
    assert (headers["Authorization"], headers["Idempotency-Key"]) == ("Bearer a secret", body["key"])
