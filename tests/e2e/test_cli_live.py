"""watch, status, forget and demo, against the real daemon."""

import json
import os
import pty
import re
import signal
import socket

import pytest
from harness import TIMEOUT, pb, run_takens, running_takens, sine, wait_until

ESCAPING_NAME = "tank\x1b[2J/..?\n1"


def watch_one(daemon, feed, *flags, terminal=False):
    """Feeds the daemon until `takens watch` has printed one message, and returns its output."""
    reader, writer = pty.openpty() if terminal else os.pipe()
    with running_takens("watch", "--from", daemon.publish, "--count", 1, *flags, stdout=writer) as watcher:
        wait_until(lambda: feed() or watcher.poll() is not None, "a message")
    assert watcher.returncode == 0
    output = os.read(reader, 1 << 16).decode()
    os.close(reader)
    os.close(writer)
    return output


@pytest.mark.parametrize("command", ["send", "watch", "status", "forget"])
def test_an_absent_daemon_gets_one_line(command):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{reserved.getsockname()[1]}"
        flags = {
            "send": ["-", "--stream", "a", "--to", f"tcp://{address}", "--wait", "100ms"],
            "watch": ["--from", f"tcp://{address}", "--wait", "100ms"],
            "status": ["--http", address],
            "forget": ["a", "--to", f"tcp://{address}", "--wait", "100ms"],
        }
        result = run_takens(command, *flags[command], input="1\n")
    assert (result.returncode, result.stdout) == (1, "")
    (line,) = result.stderr.splitlines()
    assert "no takensd is listening" in line and address in line


def test_watch_prints_json_of_its_stream_alone(daemon):
    def feed():
        daemon.send("temp10", sine(25))
        daemon.send("temp1", sine(25))

    message = json.loads(watch_one(daemon, feed, "temp1"))
    assert (message["type"], message["stream"], len(message["values"])) == ("forecast", "temp1", 32)
    assert [interval["level"] for interval in message["intervals"]] == [0.8, 0.95]


def test_watch_prints_events(start_daemon):
    daemon = start_daemon("--model", "ridge", "--alarm-above", 0.5, "--lockstep")
    message = json.loads(watch_one(daemon, lambda: daemon.send("a", sine(500), reset=True), "--events"))
    assert (message["type"], message["kind"], message["alarm"]["limit"]) == ("event", "KIND_THRESHOLD", 0.5)


def test_watch_prints_a_harmless_table_on_a_terminal(daemon):
    heading, row = watch_one(daemon, lambda: daemon.send(ESCAPING_NAME, sine(25)), terminal=True).splitlines()
    assert heading.split()[:3] == ["Stream", "Origin", "Next"]
    assert row.startswith("tank\\x1b[2J/..?\\n1")


def test_status_says_how_well_and_why_not(start_daemon):
    daemon = start_daemon("--model", "ridge", "--alarm-above", 5, "--lockstep")
    daemon.send_frames(b"\xff not a message")
    daemon.send(ESCAPING_NAME, sine(20))
    daemon.send("old", sine(2000))
    status = daemon.wait_for("old", lambda status: status.origin == 2000)
    assert status.state == pb.STATE_READY

    overview = run_takens("status", "--http", daemon.http).stdout
    assert "\x1b" not in overview
    assert re.search(r"Dropped +malformed messages 1", overview)
    assert re.search(rf"old +ready +2,000 .* {status.accuracy.skilful_steps}/32 ", overview)
    assert re.search(r"tank.* warming up \d+% .*" + re.escape(daemon.status(ESCAPING_NAME).reason), overview)

    detail = run_takens("status", "old", "--http", daemon.http).stdout
    for fact in [
        f"Skilful for +{status.accuracy.skilful_steps} steps",
        r"\d+% in the 80% band",
        "Models +ridge",
        "above 5: clear",
        "Live error",
    ]:
        assert re.search(fact, detail), fact
    assert (
        json.loads(run_takens("status", ESCAPING_NAME, "--json", "--http", daemon.http).stdout)["origin"]
        == "20"
    )
    unknown = run_takens("status", "new", "--http", daemon.http)
    assert unknown.returncode == 1 and 'no stream "new"' in unknown.stderr


def test_forget_drops_one_stream(daemon):
    for stream in "ab":
        daemon.send(stream, sine(100))
        daemon.wait_for_samples(stream, 100)
    flags = ["--to", daemon.ingest, "--http", daemon.http]

    assert run_takens("forget", "a", *flags).returncode == 0
    assert daemon.status("a") is None
    assert daemon.status("b").origin == 100
    assert run_takens("forget", "typo", *flags).returncode == 1


def test_keys_and_tokens_admit_only_their_holders(start_daemon, tmp_path):
    for name in ["daemon", "sensor", "stranger"]:
        run_takens("keygen", tmp_path / name, check=True)
    (tmp_path / "token").write_text("sesame\n")
    token = ["--http-token-file", tmp_path / "token"]
    daemon = start_daemon(
        "--curve-key", tmp_path / "daemon.key", "--curve-clients", tmp_path / "sensor.pub", *token
    )

    def keys(name):
        return ["--curve-key", tmp_path / f"{name}.key", "--curve-server", tmp_path / "daemon.pub"]

    def send(*flags):
        return run_takens("send", "-", "--stream", "a", "--to", daemon.ingest, *flags, input="1\n" * 20)

    for refused, cause in [
        (send(*keys("stranger")), "does not list our CURVE key"),
        (send("--wait", "1s"), "CURVE keys"),
    ]:
        assert refused.returncode == 1 and cause in refused.stderr
    assert "needs a token" in run_takens("status", "--http", daemon.http).stderr
    assert "No streams yet" in run_takens("status", "--http", daemon.http, *token).stdout
    assert '"stream":"a"' in watch_one(
        daemon, lambda: send(*keys("sensor")).check_returncode(), *keys("sensor")
    )


def test_demo_prints_a_summary_and_cleans_up(tmp_path):
    result = run_takens("demo", "--seconds", 1, env=os.environ | {"TMPDIR": str(tmp_path)})
    assert result.returncode == 0
    assert re.search(r"took 4,0\d\d samples .* published \d+ forecasts? of 100 steps", result.stdout)
    assert "80% coverage" in result.stdout and "\x1b" not in result.stdout
    assert not list(tmp_path.iterdir())


def test_demo_charts_on_a_terminal_until_interrupted():
    reader, writer = pty.openpty()
    screen = b""
    with running_takens("demo", stdout=writer) as demo:
        os.close(writer)
        while b"Mean error" not in screen:
            screen += os.read(reader, 1 << 16)
        demo.send_signal(signal.SIGINT)
        while b"takensd took" not in screen:
            screen += os.read(reader, 1 << 16)
        assert demo.wait(TIMEOUT) == 0
    os.close(reader)
    chart, restored, _ = screen.decode().partition("\x1b[?1049l")
    assert restored and len(re.findall("[\u2801-\u28ff]", chart)) > 100
