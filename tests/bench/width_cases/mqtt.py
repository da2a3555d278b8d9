"""The daemon's MQTT threads, beside Mosquitto's own clients on the same broker."""

import contextlib
import getpass
import json
import os
import shutil
import socket
from collections.abc import Iterator

from frame import Bench, Daemon, wait_until

from .cost import await_samples, compare, feed, finish, metric, start
from .inputs import FIRST_SECOND, batch, fill, readings

MESSAGES = 30_000


@contextlib.contextmanager
def broker(bench: Bench) -> Iterator[int]:
    """Gives its port."""
    with socket.create_server(("127.0.0.1", 0)) as reserved:
        port = reserved.getsockname()[1]
    config = bench.folder() / "mosquitto.conf"
    config.write_text(
        f"user {getpass.getuser()}\nlistener {port} 127.0.0.1\nallow_anonymous true\n"
        "max_queued_messages 0\nlog_dest none\n"
    )

    def listening() -> bool:
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with start(shutil.which("mosquitto", path=os.environ["PATH"] + ":/usr/sbin"), "-c", config) as process:
        try:
            wait_until(listening, "the broker")
            yield port
        finally:
            process.kill()


def publish(bench: Bench, port: int, payloads: list[bytes]) -> float:
    path = bench.folder() / "payloads"
    path.write_bytes(b"\n".join(payloads) + b"\n")
    return finish(start("mosquitto_pub", "-h", "127.0.0.1", "-p", port, "-t", "plant/tank", "-l", stdin=path))


def reading(bench: Bench, port: int) -> None:
    values = readings(MESSAGES).tolist()
    payloads = [
        json.dumps({"value": value, "ts": FIRST_SECOND + i}).encode() for i, value in enumerate(values)
    ]
    # It may miss the first few messages, so it is not asked for them all.
    heard = MESSAGES // 2
    listener = start("mosquitto_sub", "-h", "127.0.0.1", "-p", port, "-t", "plant/#", "-C", heard, "-W", 60)
    with Daemon(bench, "--model", "ridge", "--subscribe", f"mqtt://127.0.0.1:{port}/plant/#") as daemon:
        wait_until(lambda: b'plant/#"} 1\n' in daemon.get("/metrics"), "the subscription")
        publish(bench, port, payloads)
        await_samples(daemon, MESSAGES)
        seconds = daemon.cpu_seconds("mqtt-in") / MESSAGES
    compare(bench, "A message from an MQTT broker", seconds, "`mosquitto_sub`", finish(listener) / heard)


def writing(bench: Bench, port: int, horizon: int, count: int) -> None:
    flags = [
        "--model",
        "ridge",
        "--lockstep",
        "--horizon",
        horizon,
        "--mqtt-publish",
        f"mqtt://127.0.0.1:{port}",
    ]
    with Daemon(bench, *flags) as daemon:
        wait_until(lambda: metric(daemon, "mqtt_output_connected"), "the broker")
        fill(daemon, streams=1, steps=500)
        feed(daemon, ([batch("sensor/0", [value])] for value in readings(500 + count)[500:]), count)
        wait_until(lambda: metric(daemon, "mqtt_published_total") > count, "the forecasts")
        seconds = daemon.cpu_seconds("mqtt-out") / metric(daemon, "mqtt_published_total")
        forecast = json.loads(daemon.get("/api/v1/streams/sensor/0"))["forecast"]
    reference = publish(bench, port, [json.dumps(forecast, separators=(",", ":")).encode()] * count) / count
    measure = f"A forecast of {horizon:,} steps to an MQTT broker"
    compare(bench, measure, seconds, "`mosquitto_pub` of finished JSON", reference)


def both_ways(bench: Bench) -> None:
    with broker(bench) as port:
        reading(bench, port)
        writing(bench, port, horizon=32, count=10_000)
        writing(bench, port, horizon=2000, count=200)
