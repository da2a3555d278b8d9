"""The Python client says what is wrong, and loses nothing in silence."""

import os
import signal
import socket
import subprocess
import sys

import pytest
from harness import TIMEOUT, output_of, run_takens, sine, wait_until


@pytest.fixture
def fixed_addresses(tmp_path):
    """Flags for a daemon that comes back where it was."""
    return ["--model", "ridge", "--ingest", f"ipc://{tmp_path}/in", "--publish", f"ipc://{tmp_path}/out"]


def test_a_missing_daemon_is_reported_by_every_call(takens):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unused.getsockname()[1]}"
        client = takens.Client(
            ingest=f"tcp://{address}", publish=f"tcp://{address}", http=address, timeout=0.1
        )
        for call in (
            lambda: client.send("a", 1),
            client.forecasts,
            client.streams,
            lambda: client.latest("a"),
        ):
            with pytest.raises(takens.NoDaemonError, match=f"no takensd is listening at .*{address}"):
                call()


def test_wrong_addresses_are_explained(takens, daemon):
    with pytest.raises(ValueError, match="is not an endpoint"):
        takens.Client(ingest="localhost").send("a", 1)
    with pytest.raises(ValueError, match="not a host's name"):
        takens.Client(daemon.ingest)
    with pytest.raises(ValueError, match="needs the daemon's http address"):
        takens.Client(ingest=daemon.ingest).latest("a")
    with pytest.raises(takens.RefusedError, match="is it the right port"):
        takens.Client(ingest=daemon.publish, timeout=1).send("a", 1)
    with pytest.raises(takens.Error, match="not the API of a takensd"):
        takens.Client(http=daemon.http + "/elsewhere").streams()


def test_unknown_and_refused_streams(takens, start_daemon, connect):
    with connect(start_daemon("--model", "ridge", "--exclude", "debug/*"), timeout=2) as client:
        with pytest.raises(takens.UnknownStreamError, match="no stream 'a'"):
            client.latest("a")
        client.forget("a")
        with pytest.raises(takens.UnknownStreamError, match="no stream 'a'"):
            client.status("a")
        with pytest.raises(takens.UnknownStreamError, match="no forecast of 'b' yet"):
            client.forecast("b", None)
        with pytest.raises(takens.RefusedError, match="did not take the samples of 'debug/x'"):
            client.forecast("debug/x", sine(20))


def test_a_stream_that_is_no_longer_taken_gives_no_old_forecast(takens, start_daemon, connect, tmp_path):
    (settings := tmp_path / "takensd.toml").write_text("")
    daemon = start_daemon("--model", "ridge", "--config", settings)
    with connect(daemon, timeout=2) as client:
        client.forecast("a", sine(20))
        settings.write_text('exclude = ["a"]')
        assert daemon.reload()
        wait_until(lambda: daemon.send("a", [0]) or daemon.counter("filtered_samples"))
        with pytest.raises(takens.RefusedError, match="did not take"):
            client.forecast("a", 0)


def test_two_senders_share_a_stream(daemon, connect):
    with connect(daemon, timeout=1) as first, connect(daemon) as second:
        first.send("a", sine(20))
        daemon.wait_for_samples("a", 20)
        assert second.forecast("a", sine(5)).origin == 25
        assert first.latest("a").origin == 25


def test_curve_and_token(takens, start_daemon, connect, tmp_path):
    for name in ("daemon", "sensor", "stranger"):
        assert run_takens("keygen", name, cwd=tmp_path).returncode == 0
    (tmp_path / "token").write_text("swordfish\n")
    flags = ["--curve-key", "daemon.key", "--curve-clients", "sensor.pub", "--http-token-file", "token"]
    daemon = start_daemon("--model", "ridge", *flags, cwd=tmp_path)

    def keys(ours, theirs="daemon"):
        return takens.Curve.from_files(tmp_path / f"{ours}.key", tmp_path / f"{theirs}.pub")

    with connect(daemon, curve=keys("sensor"), token="swordfish\n") as client:
        forecasts = client.forecasts()
        assert client.forecast("a", sine(20)).origin == forecasts.receive(TIMEOUT).origin == 20

    for options, message in [
        ({"curve": keys("stranger")}, "does not list our CURVE key"),
        ({"curve": keys("sensor", "stranger"), "timeout": 1}, "is that the daemon's CURVE key"),
        ({"timeout": 1}, "does it need CURVE keys"),
    ]:
        with pytest.raises(takens.RefusedError, match=message):
            connect(daemon, **options).send("a", 1)
    for token, message in [(None, "needs a token"), ("wrong", "refused the token")]:
        with pytest.raises(takens.RefusedError, match=message):
            connect(daemon, token=token).streams()
    with pytest.raises(ValueError, match="token is not a key"):
        takens.Curve.from_files(tmp_path / "token", tmp_path / "daemon.pub")
    assert keys("sensor").secret_key not in repr(keys("sensor"))


def test_a_kill_is_reported_and_outlasted(takens, start_daemon, connect, fixed_addresses, caplog):
    daemon = start_daemon(*fixed_addresses)
    with connect(daemon) as client:
        forecasts = client.forecasts("a")
        client.send("a", sine(20))
        assert forecasts.receive(TIMEOUT).sequence == 1
        daemon.kill()

        def has_gone():
            with pytest.raises((TimeoutError, takens.NoDaemonError)) as failure:
                forecasts.receive(0.05)
            return failure.type is takens.NoDaemonError

        wait_until(has_gone)
        assert "has gone; reconnecting" in caplog.text

        restarted = start_daemon(*fixed_addresses)
        with pytest.raises(takens.ConnectionLostError, match="may not have arrived"):
            client.send("a", 0)
        for _ in range(3):
            client.send("b", 0)
        assert restarted.wait_for_samples("b", 3).counters["samples"] == 3


def test_lost_forecasts_are_counted(start_daemon, connect, fixed_addresses, caplog):
    daemon = start_daemon(*fixed_addresses)
    with connect(daemon) as client:
        forecasts = client.forecasts("a")
        daemon.send("a", sine(20))
        assert forecasts.receive(TIMEOUT).sequence == 1
        daemon.stop()
        unheard = start_daemon(*fixed_addresses, "--publish", "off")
        for _ in range(3):
            unheard.send("a", [0])
        unheard.wait_for_samples("a", 23)
        unheard.stop()
        start_daemon(*fixed_addresses)

        def next_forecast():
            client.send("a", 0)
            try:
                return forecasts.receive(0.1)
            except (TimeoutError, ConnectionError):
                return None

        sequence = wait_until(next_forecast).sequence
        assert sequence >= 5
        assert forecasts.missed == {"a": sequence - 2}
        assert f"{sequence - 2} forecasts of 'a' were skipped or lost" in caplog.text


@pytest.mark.parametrize("ending", ["killed", "stalled"])
def test_closing_fails_if_the_daemon_has_not_read_everything(takens, daemon, connect, ending):
    client = connect(daemon)
    client.forecast("a", sine(20))
    daemon.process.send_signal(signal.SIGSTOP)
    os.waitid(os.P_PID, daemon.process.pid, os.WSTOPPED)
    client.send("a", 0)
    if ending == "killed":
        daemon.kill()
    with pytest.raises(takens.ConnectionLostError):
        client.close(0.2 if ending == "stalled" else None)
    daemon.process.send_signal(signal.SIGCONT)


def script(daemon, body):
    start = f"import os, sys, takens\nclient = takens.Client(ingest={daemon.ingest!r}, timeout={TIMEOUT})\n"
    return [sys.executable, "-c", start + body]


def test_a_script_that_forks_and_never_closes_still_delivers(daemon, python_site):
    body = """
client.send("parent", [0] * 100)
if os.fork() == 0:
    client.send("child", [0] * 100)
    sys.exit()
assert os.wait()[1] == 0
for _ in range(300):
    client.send("parent", [0] * 100)
assert not {"numpy", "pandas"} & set(sys.modules)
"""
    command = script(daemon, "import warnings; warnings.filterwarnings('ignore', '.*fork')" + body)
    assert output_of(*command, env={"PYTHONPATH": python_site}, timeout=TIMEOUT) == ""
    daemon.wait_for_samples("parent", 30_100)
    daemon.wait_for_samples("child", 100)


def test_ctrl_c_ends_a_script_that_a_frozen_daemon_blocks(daemon, python_site):
    # A shell that starts the tests in the background makes them ignore SIGINT.
    body = f"""
import signal
signal.signal(signal.SIGINT, signal.default_int_handler)
with takens.Client(ingest={daemon.ingest!r}, timeout=2) as client:
    client.send("a", 0)
    os.kill({daemon.process.pid}, {signal.SIGSTOP:d})
    for _ in range(500):
        client.send("a", [0] * 5000)
    print("full", flush=True)
    while True:
        client.send("a", [0] * 5000)
"""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(script(daemon, body), env={"PYTHONPATH": python_site}, **pipes) as process:
        try:
            assert process.stdout.readline() == "full\n"
            process.send_signal(signal.SIGINT)
            errors = process.communicate(timeout=TIMEOUT)[1]
        finally:
            process.kill()
            daemon.kill()
    assert "may not have arrived" in errors
    assert errors.endswith("KeyboardInterrupt\n")
