import subprocess
import sys

from tests.support.installation import ROOT


def test_schemathesis_reaches_every_operation_and_finds_no_server_error():
    command = [sys.executable, "-m", "tests.support.fuzzing", "--examples", "2", "--variants", "3", "--seed", "0"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr[-3000:]
