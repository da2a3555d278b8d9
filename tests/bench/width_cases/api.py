"""Looking at a fleet: the HTTP API, `takens status` and `takens watch`."""

import json
from collections.abc import Callable

import takens
from frame import TAKENS, Bench, Daemon
from takens.v1.takens_pb2 import Forecast

from .cost import compare, finish, own_seconds, start, takens_seconds
from .inputs import Replay, fill, real_forecast

FEW, MANY = 1000, 10_000
PATHS = [
    "/healthz",
    "/api/v1/streams/sensor/7",
    "/api/v1/streams",
    "/api/v1/overview",
    "/api/v1/forecasts",
    "/api/v1/forecasts?format=csv",
    "/api/v1/forecasts?match=sensor/7",
    "/metrics",
]


def daemon_seconds(daemon: Daemon, work: Callable[[], object]) -> float:
    def once() -> float:
        before = daemon.cpu_seconds()
        work()
        return daemon.cpu_seconds() - before

    return min(once() for _ in range(3))


def answers(daemon: Daemon, streams: int) -> list[float]:
    fill(daemon, streams, steps=100)
    daemon.wait_until_trained(100 * streams)
    return [daemon_seconds(daemon, lambda path=path: daemon.get(path)) for path in PATHS]  # type: ignore[misc]


def listings(bench: Bench, daemon: Daemon) -> None:
    body = daemon.get("/api/v1/streams")
    reference = own_seconds(lambda: json.loads(body))
    cases = {
        "`takens status`": takens_seconds("status", "--http", daemon.http),
        "`takens status --json`": takens_seconds("status", "--json", "--http", daemon.http),
        "Python: `streams`": own_seconds(takens.Client(http=daemon.http).streams, 1),
    }
    for name, seconds in cases.items():
        compare(bench, f"{name} of {MANY:,} streams", seconds, "`json.loads` of the list", reference)
    one = takens_seconds("status", "sensor/7", "--http", daemon.http)
    compare(bench, "`takens status` of one of them", one, "`takens --version`", takens_seconds("--version"))


def requests(bench: Bench) -> None:
    # An alarm gives each stream its own metrics.
    flags = ["--model", "ridge", "--lockstep", "--no-state", "--alarm-above", 5000]
    with Daemon(bench, *flags) as daemon:
        few = answers(daemon, FEW)
    with Daemon(bench, *flags) as daemon:
        for path, seconds, reference in zip(PATHS, answers(daemon, MANY), few, strict=True):
            compare(bench, f"`GET {path}` with {MANY:,} streams", seconds, f"{FEW:,} streams", reference)
        listings(bench, daemon)


def watch(bench: Bench) -> None:
    for horizon, count in [(32, 20_000), (2000, 500)]:
        frames = real_forecast(bench, "--horizon", horizon)
        forecast = Forecast.FromString(frames[1])
        numbers = [*forecast.values, *(x for band in forecast.intervals for x in (*band.lower, *band.upper))]
        reference = own_seconds(lambda numbers=numbers: json.dumps(numbers), 20)  # type: ignore[misc]
        with Replay(frames) as replay:
            for form in ["json", "csv", "influx", "table"]:
                watcher = start(
                    TAKENS, "watch", "--from", replay.endpoint, "--count", count, "--output", form
                )
                replay.serve(count)
                measure = f"`takens watch --output {form}`, a forecast of {horizon:,} steps"
                compare(bench, measure, finish(watcher) / count, "`json.dumps` of its numbers", reference)
