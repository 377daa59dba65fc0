"""The compose file and the table of settings keep up with the code. No container is started."""

import re

import typer
import yaml

from flawline import cli
from tests.support.installation import ROOT

COMPOSE = (ROOT / "docker/compose.yaml").read_text()
SERVICES = yaml.safe_load(COMPOSE)["services"]
VARIABLE = r"\bFLAWLINE_[A-Z_]+\b"
READ = {name for path in ROOT.glob("flawline/**/*.py") for name in re.findall(f'"({VARIABLE})"', path.read_text())}


def test_the_table_of_settings_lists_every_variable():
    listed = set(re.findall(f"(?m)^\\| `({VARIABLE})`", (ROOT / "docs/administration.md").read_text()))
    assert listed == READ - {"FLAWLINE_PARENT_PID"}
    assert set(re.findall(VARIABLE, COMPOSE)) <= listed


def test_the_containers_commands_and_health_checks_parse(monkeypatch):
    monkeypatch.setattr(cli, "open_data_folder", lambda: None)
    lines = [service.get("command", []) for service in SERVICES.values()]
    lines += [service["healthcheck"]["test"][1:] for service in SERVICES.values() if "healthcheck" in service]
    ours = [line[1:] for line in lines if line[:1] == ["flawline"]]
    assert len(ours) == 5
    for name, *arguments in ours:
        typer.main.get_command(cli.app).get_command(None, name).make_context(name, arguments)


def test_no_secret_has_a_default_and_only_the_web_server_is_published():
    secrets = re.findall(r"\$\{\w*(?:PASSWORD|KEY)(..)", COMPOSE)
    assert set(secrets) == {":?"}
    ports = {name: service["ports"] for name, service in SERVICES.items() if "ports" in service}
    assert ports == {"web": ["${PUBLISH:-127.0.0.1:8000}:8000"]}
