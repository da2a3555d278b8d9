"""The processor time that export costs: python tests/bench/export_cost.py [STREAMS]

It needs the tools that scripts/test installs. Each stream has 100 steps and the default horizon.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import zmq

sys.path.insert(0, str(Path(__file__).parents[1] / "e2e"))
from harness import TAKENS, Broker, Daemon, batch, sine, wait_until

LINES = 20_000


def cpu_seconds(pid, thread=None):
    tasks = Path(f"/proc/{pid}/task").iterdir()
    chosen = [task for task in tasks if thread in (None, (task / "comm").read_text().strip())]
    return sum(int((task / "schedstat").read_text().split()[0]) for task in chosen) / 1e9


def measure_requests(daemon):
    for path in ["/metrics", "/api/v1/streams", "/api/v1/forecasts"]:
        costs = []
        for _ in range(3):
            before = cpu_seconds(daemon.process.pid)
            status, body = daemon.request(path)
            costs.append(cpu_seconds(daemon.process.pid) - before)
        print(f"GET {path}: {status}, {len(body) / 1e6:.2f} MB, {1e3 * min(costs):.0f} ms")


def measure_watch(daemon, form):
    """Replays one real forecast, so that nothing but the command is at work."""
    subscriber = daemon.subscribe("forecast/sensor/0\0")
    daemon.send("sensor/0", [0.1])
    topic, forecast = subscriber.receive()
    with daemon.context.socket(zmq.XPUB) as publisher:
        publisher.sndhwm = 0
        publisher.bind("tcp://127.0.0.1:*")
        flags = ["--from", publisher.last_endpoint.decode(), "--count", str(LINES), "--output", form]
        watcher = subprocess.Popen(
            [TAKENS, "watch", *flags], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        while publisher.recv() != b"\x01forecast/":
            pass
        for payload in [forecast.SerializeToString()] * LINES:
            publisher.send_multipart([topic, payload])
        usage = os.wait4(watcher.pid, 0)[2]
    print(
        f"takens watch --output {form}: {1e6 * (usage.ru_utime + usage.ru_stime) / LINES:.0f} us a forecast"
    )


def main(streams):
    with tempfile.TemporaryDirectory() as name, zmq.Context() as context:
        folder = Path(name)
        config = folder / "takensd.toml"
        config.write_text("")
        flags = ["--config", config, "--model", "ridge", "--lockstep", "--no-state"]
        daemon = Daemon(context, folder, folder / "log", flags).wait_until_ready()
        broker = Broker(folder)
        try:
            for i in range(streams):
                daemon.send(f"sensor/{i}", sine(100, period=23.7, start=i))
            wait_until(lambda: daemon.status(f"sensor/{streams - 1}"), timeout=600)
            daemon.wait_for_samples(f"sensor/{streams - 1}", 100)
            print("With no alarms:")
            measure_requests(daemon)

            config.write_text(f'alarm_above = 5\nmqtt_publish = "{broker.url}"')
            daemon.reload()
            daemon.send_frames(b"".join(batch(f"sensor/{i}", [0.1]) for i in range(streams)))
            wait_until(lambda: daemon.counter("mqtt_published") >= streams, timeout=600)
            each = cpu_seconds(daemon.process.pid, "mqtt-out") / daemon.counter("mqtt_published")
            print(f"MQTT output: {1e6 * each:.0f} us a message\nWith an alarm on each:")
            measure_requests(daemon)
            for form in ["json", "csv", "influx"]:
                measure_watch(daemon, form)
        finally:
            daemon.stop()
            broker.stop()


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 10_000)
