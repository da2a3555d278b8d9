"""Kafka workers beside the ZeroMQ daemon, on a real broker. Cases: cost, failover, restore."""

import contextlib
import json
import socket
import subprocess
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median
from typing import Any

import zmq
from frame import ROOT, TAKENS, TAKENSD, Bench, Daemon, Fleet, Load, require, wait_until
from frame.bench import TOOLS, output_of
from frame.daemon import FREE_SOCKETS
from frame.fleet import HISTORY_STEPS, sensor_name

PARTITIONS = 12  # The default.
WINDOW = 2000  # Messages under way.
ROUNDS = 3
ROUND_SECONDS = 4  # Two commits of each partition.


class Worker(Daemon):
    def command(self, bench: Bench) -> list[object]:
        return [TAKENSD, "--http", "127.0.0.1:0", *bench.flags]

    def partitions(self) -> list[dict[str, Any]]:
        owned = json.loads(self.get("/api/v1/daemon"))["kafka"]["partitions"]
        return [partition for partition in owned if partition["serving"]]


class Bridge(Daemon):
    def command(self, bench: Bench) -> list[object]:
        return [TAKENS, "bridge", *FREE_SOCKETS]


class Broker:
    def __init__(self, folder: Path) -> None:
        with (
            socket.create_server(("127.0.0.1", 0)) as first,
            socket.create_server(("127.0.0.1", 0)) as second,
        ):
            ports = [str(reserved.getsockname()[1]) for reserved in (first, second)]
        self.address = f"127.0.0.1:{ports[0]}"
        self._log = folder / "log"
        with self._log.open("wb") as log:
            command = [str(ROOT / "tests/kafka/broker"), str(folder), *ports]
            self._process = subprocess.Popen(command, stdout=log, stderr=log)

    def wait_until_ready(self) -> None:
        def ready() -> bool:
            require(self._process.poll() is None, f"Kafka exited: {self._log.read_text()}")
            return "Kafka Server started" in self._log.read_text()

        wait_until(ready, "Kafka", timeout=600, pause=0.1)

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()


@contextlib.contextmanager
def group(
    bench: Bench, broker: Broker, name: str, streams: int, size: int
) -> Iterator[tuple[Bridge, list[Worker]]]:
    """Workers with default settings that have shared out this many trained streams, and their bridge."""
    output_of(TOOLS / "kafka_seed", Fleet(bench).state(streams) / "state.db", broker.address, name)
    flags = ["--kafka", broker.address, "--kafka-group", name]
    with contextlib.ExitStack() as running:
        bridge = running.enter_context(Bridge(bench, *flags))
        workers = [running.enter_context(Worker(bench, *flags)) for _ in range(size)]
        wait_until(
            lambda: all(len(worker.partitions()) == PARTITIONS // size for worker in workers),
            "the workers",
            pause=0.05,
        )
        yield bridge, workers


def cpu_per_forecast(load: Load, daemons: Sequence[Daemon]) -> float:
    """Without training, which is the same work for all, and gets only the time that a load leaves over."""

    def used() -> float:
        return sum(daemon.cpu_seconds() - daemon.cpu_seconds("takens-train") for daemon in daemons)

    before = used()
    forecasts = load.saturate(ROUND_SECONDS, WINDOW).received
    return (used() - before) / forecasts


def cost(bench: Bench, broker: Broker) -> None:
    streams = 200
    fleet = Fleet(bench)
    with (
        fleet.daemon(fleet.state(streams)) as daemon,
        group(bench, broker, "one", streams, 1) as (first_bridge, one),
        group(bench, broker, "two", streams, 2) as (second_bridge, two),
    ):
        rivals: list[tuple[Load, Sequence[Daemon]]] = [
            (fleet.load(daemon, streams), [daemon]),
            (fleet.load(first_bridge, streams), one),
            (fleet.load(second_bridge, streams), two),
        ]
        for load, _ in rivals:
            load.saturate(1, streams)
        rounds = [[cpu_per_forecast(*rival) for rival in rivals] for _ in range(ROUNDS)]
        fleet.check(one[0], streams)
        require(all(worker.counters()["commits"] > 0 for worker in one + two), "a worker saved nothing")
    for costs in rounds:
        bench.note(
            "CPU µs a forecast with ZeroMQ, one worker and two: " + ", ".join(f"{1e6 * c:.1f}" for c in costs)
        )
    alone, single, double = (median(costs) for costs in zip(*rounds, strict=True))
    bench.row(
        "Forecasts a CPU-second, `auto`, one Kafka worker",
        f"{round(1 / single, -2):,.0f}",
        f"ZeroMQ {round(1 / alone, -2):,.0f}",
        f"{alone / single:.0%}",
    )
    bench.row(
        "CPU for a forecast, two Kafka workers",
        f"{1e6 * double:.1f} µs",
        f"one {1e6 * single:.1f} µs",
        f"{double / single - 1:+.0%}",
    )


def failover(bench: Bench, broker: Broker) -> None:
    streams, pause_s = 300, 0.25
    fleet = Fleet(bench)
    forecasts: zmq.Socket[bytes] = zmq.Context.instance().socket(zmq.SUB)
    with (
        group(bench, broker, "failover", streams, 3) as (bridge, (killed, *others)),
        forecasts,
    ):
        forecasts.connect(bridge.publish)
        forecasts.subscribe("forecast/")
        signals = [fleet.readings(i) for i in range(streams)]
        step = HISTORY_STEPS

        def send_and_hear() -> set[str]:
            nonlocal step
            for i, signal in enumerate(signals):
                bridge.send(sensor_name(i), signal[step : step + 1], step)
            step += 1
            time.sleep(pause_s)
            heard = set()
            while forecasts.poll(0):
                heard.add(forecasts.recv_multipart()[0][len("forecast/") : -1].decode())
            return heard

        for _ in range(20):
            send_and_hear()
        silent = {status["stream"] for status in killed.streams()}
        kept = [{partition["partition"] for partition in worker.partitions()} for worker in others]
        killed.process.kill()
        start = time.monotonic()
        for _ in range(4):  # What it wrote before it died is still on its way.
            send_and_hear()
        while silent:
            require(time.monotonic() < start + 60, f"{len(silent)} streams never forecast again")
            silent -= send_and_hear()
        seconds = time.monotonic() - start

        for worker, before in zip(others, kept, strict=True):
            require(
                before < {partition["partition"] for partition in worker.partitions()}, "a partition moved"
            )
            fleet.check(worker, len(worker.streams()), may_skip=True)
    bench.row("Kill one of three Kafka workers, until all its streams forecast again", f"{seconds:.1f} s")


def restore(bench: Bench, broker: Broker) -> None:
    streams = 2000
    with group(bench, broker, "restore", streams, 1) as (_, (worker,)):
        seconds = max(float(line.split()[0]) for line in worker.log.read_text().split(" streams in ")[1:])
        require(len(worker.streams()) == streams, "streams are missing")
    bench.row(f"A Kafka worker takes over {streams:,} trained streams", f"{seconds:.1f} s")


def run(bench: Bench) -> None:
    cases = [case for case in (cost, failover, restore) if bench.wants(case.__name__)]
    broker = Broker(bench.folder())
    try:
        broker.wait_until_ready()
        for case in cases:
            case(bench, broker)
    finally:
        broker.kill()
