"""The set-up of docs/security.md, with real nginx and a self-signed certificate."""

import http.client
import json
import os
import re
import shutil
import socket
import ssl
import subprocess

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.support.installation import PASSWORD, ROOT, Installation
from tests.support.processes import HOST, free_port, kill_family, start_server
from tests.support.services import program

CSRF = {"Cookie": f"flawline_csrf={'c' * 32}", "X-CSRFToken": "c" * 32}


def start_nginx(folder, port, upstream):
    key, certificate = folder / "key.pem", folder / "certificate.pem"
    subject = ["-subj", f"/CN={HOST}", "-addext", f"subjectAltName=IP:{HOST}"]
    curve = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes"]
    files = ["-keyout", key, "-out", certificate]
    subprocess.run([program("openssl"), "req", "-x509", *curve, *subject, *files], check=True, capture_output=True)
    server = re.search(r"```nginx\n(.*?)```", (ROOT / "docs/security.md").read_text(), re.DOTALL)[1]
    for documented, ours in {
        " 443 ": f" {HOST}:{port} ",
        ":8000": f":{upstream}",
        "/etc/flawline": str(folder),
    }.items():
        server = server.replace(documented, ours)
    spools = "".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    config = f"daemon off; master_process off; pid pid; events {{}} http {{ access_log off; {spools} {server} }}"
    (folder / "nginx.conf").write_text(config)
    command = [
        shutil.which("nginx", path="/usr/sbin") or program("nginx"),
        "-e",
        "stderr",
        "-p",
        folder,
        "-c",
        "nginx.conf",
    ]
    return start_server(command, os.environ, folder / "log", lambda: not socket.create_connection((HOST, port)).close())


@pytest.fixture(scope="module")
def secured(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("proxy"), free_port()
    site = Installation(folder / "home", FLAWLINE_URL=f"https://{HOST}:{port}")
    site.tls_port, site.trust = port, folder / "certificate.pem"
    nginx = start_nginx(folder, port, site.port)
    try:
        site.start()
        site.url = site.environment["FLAWLINE_URL"]
        site.add_administrator()
        yield site
    finally:
        site.kill()
        kill_family(nginx)


def ask(site, method, path, body=None, *, tls=True, source=HOST, **headers):
    """Every address that begins with 127 is this computer's, so `source` can play another client."""
    link = http.client.HTTPConnection(HOST, site.port, source_address=(source, 0))
    if tls:
        trust = ssl.create_default_context(cafile=site.trust)
        link = http.client.HTTPSConnection(HOST, site.tls_port, source_address=(source, 0), context=trust)
    headers = {"Content-Type": "application/json", "Origin": site.url, **headers}
    link.request(method, path, body and json.dumps(body), headers)
    answer = link.getresponse()
    answer.body = answer.read()
    link.close()
    return answer


def test_one_variable_makes_the_deployment_check_clean(secured, installation):
    assert "no issues" in secured.run("check", "--deploy").stdout
    assert f"{secured.url}/setup#" in secured.log.read_text()
    assert "set FLAWLINE_URL" in installation.run("check", "--deploy", status=1).stderr


def test_forwarded_headers_count_only_from_the_proxy(secured):
    forwarded = {"X-Forwarded-Proto": "https", "X-Forwarded-For": "127.0.0.9"}
    direct = ask(secured, "GET", "/api/session/", tls=False, source="127.0.0.2", **forwarded)
    assert (direct.status, direct.headers["Location"]) == (301, f"{secured.url}/api/session/")
    assert ask(secured, "GET", "/api/session/", Host="elsewhere.invalid").status == 400
    assert ask(secured, "GET", "/healthz", tls=False, Host="container").status == 200

    token = {"Authorization": f"Bearer {secured.token}"}
    assert ask(secured, "POST", "/api/projects/", {"name": "a"}, source="127.0.0.3", **token, **forwarded).status == 201
    log = ask(secured, "GET", "/api/audit/?limit=1", **token)
    assert json.loads(log.body)["results"][0]["address"] == "127.0.0.3"
    assert json.loads(log.body)["next"].startswith(f"{secured.url}/api/audit/")
    assert "max-age=31536000" in log.headers["Strict-Transport-Security"]


def test_logins_are_checked_for_their_origin_and_throttled_by_the_clients_own_address(secured):
    def log_in(source, password=PASSWORD, **headers):
        return ask(
            secured, "POST", "/api/session/", {"name": "admin", "password": password}, source=source, **CSRF, **headers
        )

    assert log_in(HOST, Origin="https://elsewhere.invalid").status == 403
    guesses = [log_in("127.0.0.4", "wrong", **{"X-Forwarded-For": f"127.0.1.{n}"}).status for n in range(11)]
    assert guesses == [400] * 10 + [429]
    secured.kill()
    secured.url, public = f"http://{HOST}:{secured.port}", secured.url
    secured.start()
    secured.url = public
    assert log_in("127.0.0.4").status == 429
    cookies = log_in("127.0.0.5").headers.get_all("Set-Cookie")
    assert len(cookies) == 3
    assert all("Secure" in cookie for cookie in cookies)


def test_a_browser_logs_in_and_uploads_a_large_image(secured, open_page, tmp_path):
    file = tmp_path / "large.bmp"
    Image.fromarray(np.random.default_rng(0).integers(0, 256, (3000, 3000), np.uint8)).save(file)
    page = open_page(secured, ignore_https_errors=True)
    page.goto("/")
    page.get_by_label("Name").fill("admin")
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    page.get_by_role("button", name="Log in").click()
    page.get_by_role("button", name="New project").click()
    page.get_by_label("Name").fill("Plates")
    page.get_by_role("button", name="Create project").click()
    page.locator("input[type=file]:not([webkitdirectory])").first.set_input_files(file)
    page.get_by_role("button", name="Import 1 image").click()
    expect(page.get_by_text("Added 1 image")).to_be_visible()
    assert page.request.get("/api/images/1/file/").body() == file.read_bytes()
