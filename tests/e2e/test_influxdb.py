"""Forecasts and events in a real InfluxDB."""

import json
import random
import subprocess
import urllib.error
import urllib.parse
import urllib.request

import pytest
from harness import TIMEOUT, free_port, running_takens, sine, wait_until
from harness.programs import INFLUXD

SECOND = 10**9
START = 1_798_761_600 * SECOND
HORIZON = 32


class Influx:
    def __init__(self, port):
        self.url = f"http://127.0.0.1:{port}"
        self.open = urllib.request.build_opener(urllib.request.ProxyHandler({})).open

    def post(self, path, body=b"", **query):
        address = f"{self.url}/{path}?{urllib.parse.urlencode({'db': 'takens', **query})}"
        with self.open(address, body, TIMEOUT) as answer:
            return answer.read()

    def query(self, text):
        (result,) = json.loads(self.post("query", q=text, epoch="ns"))["results"]
        assert "error" not in result, result
        return [
            dict(zip(s["columns"], row, strict=True)) for s in result.get("series", []) for row in s["values"]
        ]

    def answers(self):
        try:
            return self.open(f"{self.url}/ping", timeout=TIMEOUT).status == 204
        except urllib.error.URLError:
            return False


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("influxdb"), free_port()
    (settings := folder / "influxdb.conf").write_text(
        f'reporting-enabled = false\nbind-address = "127.0.0.1:{free_port()}"\n'
        f'[meta]\ndir = "{folder}/meta"\n[data]\ndir = "{folder}/data"\nwal-dir = "{folder}/wal"\n'
        f'[monitor]\nstore-enabled = false\n[http]\nbind-address = "127.0.0.1:{port}"\n'
    )
    with (
        open(folder / "log", "wb") as log,
        subprocess.Popen([INFLUXD, "-config", settings], stderr=log, stdout=log) as process,
    ):
        try:
            influx = Influx(port)
            wait_until(influx.answers, "InfluxDB")
            yield influx
        finally:
            process.kill()


@pytest.fixture
def influx(server):
    server.query("DROP DATABASE takens")
    server.query("CREATE DATABASE takens")
    return server


def jittered(step, jitter, phase=0):
    noise = random.Random(1)
    return [START + phase + round(i * step + noise.gauss(0, jitter)) for i in range(400)]


def sleeping_loop():
    """Its errors add up, and its stamps are in milliseconds."""
    noise, times = random.Random(2), [START]
    while len(times) < 400:
        times.append(times[-1] + SECOND + noise.randrange(40) * 10**6)
    return times


CLOCKS = {
    "jitter": jittered(SECOND, 20e6),
    "jitter at half a step": jittered(SECOND, 20e6, SECOND // 2),
    "jitter between two roundings": jittered(SECOND, 20e6, 350 * 10**6),
    "a fast clock": jittered(0.99 * SECOND, 20e6),
    "a loop that sleeps": sleeping_loop(),
    "minutes with seconds of jitter": jittered(60 * SECOND, 2e9, 17 * SECOND),
    "exact hours at an odd time": jittered(3600 * SECOND, 0, 1_043_250_000_000),
}


def feed(daemon, times, first, last):
    """Yields after each sample's forecast."""
    for i in range(first, last):
        daemon.send("a", sine(1, start=i), times[i : i + 1])
        yield daemon.wait_for_samples("a", i + 1).forecast


def start(start_daemon, times):
    daemon = start_daemon("--model", "ridge", "--lockstep")
    daemon.send("a", sine(100), times[:100])
    daemon.wait_for_samples("a", 100)
    return daemon


def assert_one_curve(influx, latest, forecasts):
    points = influx.query("SELECT * FROM takens_forecast")
    assert [point["forecast"] for point in points[-HORIZON:]] == list(latest.values)
    for k, point in enumerate(points[-HORIZON:]):
        assert abs(point["time"] - latest.start_time_ns - k * latest.step_ns) <= latest.step_ns / 2
    assert len(points) == pytest.approx(forecasts + HORIZON - 1, abs=2)
    return points


@pytest.mark.parametrize("clock", CLOCKS)
def test_each_forecast_from_the_api_replaces_the_older(start_daemon, influx, clock):
    daemon = start(start_daemon, times := CLOCKS[clock])
    for latest in feed(daemon, times, 100, 400):  # noqa: B007
        influx.post("write", daemon.request("/api/v1/forecasts?format=influx")[1])
    points = assert_one_curve(influx, latest, 300)
    if clock.startswith("exact"):
        assert [point["time"] for point in points[:299]] == times[101:]


@pytest.mark.parametrize("clock", ["jitter between two roundings", "a loop that sleeps"])
def test_so_does_each_from_watch(start_daemon, influx, tmp_path, clock):
    daemon = start(start_daemon, times := CLOCKS[clock])
    path = tmp_path / "points"
    with (
        open(path, "w") as file,
        running_takens("watch", "--from", daemon.publish, "--output", "influx", stdout=file),
    ):
        wait_until(lambda: daemon.send("untimed", sine(16)) or path.stat().st_size, "the subscription")
        *_, latest = feed(daemon, times, 100, 400)
        wait_until(lambda: path.read_text().count("takens_forecast,stream=a ") == 300 * HORIZON)
    lines = path.read_text().splitlines(keepends=True)
    influx.post("write", "".join(line for line in lines if "stream=untimed" not in line).encode())
    assert_one_curve(influx, latest, 300)


def test_a_restart_keeps_to_the_same_times(start_daemon, influx):
    daemon = start(start_daemon, times := CLOCKS["jitter"])
    for first in (100, 200):
        for latest in feed(daemon, times, first, first + 100):  # noqa: B007
            influx.post("write", daemon.request("/api/v1/forecasts?format=influx")[1])
        assert daemon.stop() == 0
        daemon = start_daemon("--model", "ridge", "--lockstep")
    assert_one_curve(influx, latest, 200)


def test_awkward_names_and_events_are_taken(start_daemon, influx):
    daemon = start_daemon("--model", "ridge", "--lockstep", "--alarm-above", 0.5)
    name = 'a b,c="d"/é'
    flags = ["--events", "--output", "influx", "--count", 1]
    with running_takens("watch", "--from", daemon.publish, *flags) as watcher:
        wait_until(lambda: daemon.send(name, sine(200), reset=True) or watcher.poll() is not None)
        influx.post("write", watcher.stdout.read().encode())
    influx.post("write", daemon.request("/api/v1/forecasts?format=influx")[1])
    assert [(event["stream"], event["kind"]) for event in influx.query("SELECT * FROM takens_event")] == [
        (name, "threshold")
    ]
    assert [point["stream"] for point in influx.query("SELECT * FROM takens_forecast")] == [name] * HORIZON
