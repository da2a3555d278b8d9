import contextlib
import os
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
BUILD = ROOT / os.environ.get("TAKENS_BUILD", "build")
TAKENS = BUILD / "bin" / "takens"
TAKENSD = BUILD / "bin" / "takensd"
# scripts/test unpacks these two there.
PROMTOOL = Path(sys.prefix) / "bin" / "promtool"
INFLUXD = Path(sys.prefix) / "bin" / "influxd"

# Seconds. Only a failing test waits this long.
TIMEOUT = 60


def run(program, *arguments, timeout=TIMEOUT, **options):
    command = [program, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=timeout, **options)


def run_takens(*arguments, **options):
    return run(TAKENS, *arguments, **options)


@contextlib.contextmanager
def running_takens(*arguments, stdout=subprocess.PIPE):
    """Runs `takens` in the background, on pipes of text. It is killed if it outlasts the block."""
    command = [TAKENS, *map(str, arguments)]
    pipes = {"stdin": subprocess.PIPE, "stdout": stdout, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, text=True, bufsize=1, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def run_takensd(*arguments, **options):
    """For runs that end by themselves."""
    return run(TAKENSD, *arguments, **options)


def wait_until(condition, what="a condition", timeout=TIMEOUT):
    """Returns the first true result of `condition`."""
    deadline = time.monotonic() + timeout
    pause = 0.005
    while not (result := condition()):
        assert time.monotonic() < deadline, f"timed out waiting for {what}"
        time.sleep(pause)
        pause = min(2 * pause, 0.1)
    return result
