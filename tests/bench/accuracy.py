"""1,000 streams ten minutes after loading, beside backtests of each alone. On request, the case: tenth."""

import csv
import itertools
import os
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import zmq
from frame import TAKENS, Bench, Daemon, require, wait_until
from frame.bench import output_of
from frame.fleet import HISTORY_STEPS, sensor_name
from frame.signals import FIRST_TIME_NS, KINDS, Signal, make_signal

HORIZON = 32
STRIDE = 16
ORIGINS = range(HISTORY_STEPS + STRIDE, HISTORY_STEPS + 1024 + 1, STRIDE)


def backtest_error(bench: Bench, values: Signal) -> float:
    path = bench.folder() / "signal.csv"
    rows = (f"{FIRST_TIME_NS // 10**9 + step},{value!r}\n" for step, value in enumerate(values.tolist()))
    path.write_text("time,value\n" + "".join(rows))
    flags = ["--from", ORIGINS.start, "--every", STRIDE, "--forecasts", "-", "--quiet"]
    table = csv.DictReader(output_of(TAKENS, "backtest", path, *flags).splitlines())
    errors = [abs(float(r["forecast"]) - float(r["actual"])) for r in table if int(r["origin"]) in ORIGINS]
    require(len(errors) == len(ORIGINS) * HORIZON, "the backtest left out forecasts")
    return float(np.mean(errors))


def live_errors(daemon: Daemon, signals: list[Signal]) -> Signal:
    from takens.v1.takens_pb2 import Forecast

    errors = np.zeros(len(signals))
    greetings = itertools.count(step=STRIDE)
    forecasts: zmq.Socket[bytes] = zmq.Context.instance().socket(zmq.SUB)
    with forecasts:
        forecasts.rcvhwm, forecasts.rcvtimeo = 0, 60_000
        forecasts.connect(daemon.publish)
        forecasts.subscribe("forecast/")

        def greeted() -> int:
            daemon.send("greeting", np.zeros(STRIDE), next(greetings))
            return forecasts.poll(100)

        wait_until(greeted, "the subscription")
        for origin in ORIGINS:
            for i, values in enumerate(signals):
                daemon.send(sensor_name(i), values[origin - STRIDE : origin], origin - STRIDE)
            for _ in signals:
                while (forecast := Forecast.FromString(forecasts.recv_multipart()[1])).stream == "greeting":
                    pass
                require(forecast.origin == origin, f"{forecast.stream} is at step {forecast.origin}")
                i = int(forecast.stream.split("/")[1])
                errors[i] += np.abs(forecast.values - signals[i][origin : origin + HORIZON]).mean()
    return errors / len(ORIGINS)


def compare(bench: Bench, streams: int, seconds: int) -> None:
    distinct = [make_signal(i, ORIGINS[-1] + HORIZON) for i in range(bench.signals)]
    signals = [distinct[i % len(distinct)] for i in range(streams)]
    with Daemon(bench) as daemon:
        for i, values in enumerate(signals):
            daemon.send(sensor_name(i), values[:HISTORY_STEPS])
        wait_until(lambda: daemon.counters()["samples"] == streams * HISTORY_STEPS, "loading", 600, pause=0.5)
        loaded = time.monotonic()
        while (cheap := daemon.counters()["cheap_jobs"]) < streams and time.monotonic() < loaded + seconds:
            time.sleep(1)
        bench.note(f"{cheap} streams had their cheap models {time.monotonic() - loaded:.0f} s after loading")
        time.sleep(max(loaded + seconds - time.monotonic(), 0))
        counters = daemon.counters()
        bench.note(
            f"{counters['costly_jobs']} had their costly ones, for {counters['training_ms'] // 1000} CPU s"
        )
        live = live_errors(daemon, signals)

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        alone = list(pool.map(lambda values: backtest_error(bench, values), distinct))
    logs = np.log(live / np.resize(alone, streams))
    bench.row(
        f"Error of {streams:,} streams {seconds} s after loading: geometric mean, median",
        "",
        "each backtested alone",
        f"{np.exp(logs.mean()):.3f} x, {np.exp(np.median(logs)):.3f} x",
    )
    kinds = np.arange(streams) % len(distinct) % len(KINDS)
    bench.note(
        ", ".join(f"{KINDS[k].__name__} {np.exp(logs[kinds == k].mean()):.2f}" for k in np.unique(kinds))
    )


def run(bench: Bench) -> None:
    if bench.wants("full"):
        compare(bench, streams=1000, seconds=600)
    if bench.wants("tenth", by_default=False):
        compare(bench, streams=100, seconds=60)
