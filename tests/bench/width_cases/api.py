"""Looking at a fleet: the HTTP API, `takens status` and `takens watch`."""

import json

import takens
from frame import TAKENS, Bench, Daemon, Fleet
from takens.v1.takens_pb2 import Forecast

from .cost import compare, finish, own_seconds, start, takens_seconds
from .inputs import Replay, real_forecast

FEW, MANY = 1000, 10_000
PATHS = [
    "/healthz",
    "/api/v1/streams/sensor/00007",
    "/api/v1/streams",
    "/api/v1/streams?format=protobuf",
    "/api/v1/overview",
    "/api/v1/forecasts",
    "/api/v1/forecasts?format=csv",
    "/api/v1/forecasts?match=sensor/00007",
    "/metrics",
]


def request_seconds(daemon: Daemon, path: str) -> float:
    def once() -> float:
        before = daemon.cpu_seconds() - daemon.cpu_seconds("takens-train")
        daemon.get(path)
        return daemon.cpu_seconds() - daemon.cpu_seconds("takens-train") - before

    return min(once() for _ in range(2))


def restored(bench: Bench, streams: int) -> Daemon:
    """Trained streams with full histories. An alarm gives each its own metrics."""
    return Daemon(bench, "--alarm-above", 5000, state=Fleet(bench).state(streams))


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
    one = takens_seconds("status", "sensor/00007", "--http", daemon.http)
    compare(bench, "`takens status` of one of them", one, "`takens --version`", takens_seconds("--version"))


def requests(bench: Bench) -> None:
    with restored(bench, FEW) as daemon:
        few = [request_seconds(daemon, path) for path in PATHS]
    with restored(bench, MANY) as daemon:
        for path, reference in zip(PATHS, few, strict=True):
            seconds = request_seconds(daemon, path)
            compare(bench, f"`GET {path}` with {MANY:,} streams", seconds, f"{FEW:,} streams", reference)
        listings(bench, daemon)


def watch_forecasts(bench: Bench, horizon: int, count: int) -> None:
    frames = real_forecast(bench, "--horizon", horizon)
    forecast = Forecast.FromString(frames[1])
    numbers = [*forecast.values, *(x for band in forecast.intervals for x in (*band.lower, *band.upper))]
    reference = own_seconds(lambda: json.dumps(numbers), 20)
    with Replay(frames) as replay:
        for form in ["json", "csv", "influx", "table"]:
            watcher = start(TAKENS, "watch", "--from", replay.endpoint, "--count", count, "--output", form)
            replay.serve(count)
            measure = f"`takens watch --output {form}`, a forecast of {horizon:,} steps"
            compare(bench, measure, finish(watcher) / count, "`json.dumps` of its numbers", reference)


def watch(bench: Bench) -> None:
    watch_forecasts(bench, horizon=32, count=20_000)
    watch_forecasts(bench, horizon=2000, count=500)
