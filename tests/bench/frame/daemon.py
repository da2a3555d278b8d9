import contextlib
import http.client
import json
import re
import signal
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

import zmq

from .bench import TAKENSD, Bench, require, wait_until
from .signals import FIRST_TIME_NS, STEP_NS, Signal

D = TypeVar("D", bound="Daemon")

FREE_SOCKETS = ["--ingest", "tcp://127.0.0.1:*", "--publish", "tcp://127.0.0.1:*"]


class Daemon:
    """A takensd on free ports, with default settings but for `flags`. Use it in a with statement."""

    def __init__(self, bench: Bench, *flags: object, state: Path | None = None) -> None:
        folder = bench.folder()
        self.state = state or folder / "state"
        self.log = folder / "log"
        self.started = time.monotonic()
        with self.log.open("wb") as log:
            command = [*self.command(bench), *flags]
            self.process = subprocess.Popen([str(word) for word in command], stderr=log)
        self._push: zmq.Socket[bytes] = zmq.Context.instance().socket(zmq.PUSH)

    def command(self, bench: Bench) -> list[object]:
        return [TAKENSD, *FREE_SOCKETS, "--http", "127.0.0.1:0", "--state-dir", self.state, *bench.flags]

    def __enter__(self: D) -> D:
        def ready() -> re.Match[str] | None:
            require(self.process.poll() is None, f"takensd exited: {self.log.read_text()}")
            return re.search(r"ready: .*, ingest (\S+), publish (\S+), http (\S+), ", self.log.read_text())

        try:
            self.ingest, self.publish, self.http = wait_until(ready, "takensd", timeout=300).groups()
        except BaseException:
            self.process.kill()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self._push.close(linger=0)
        self.process.terminate()
        self.process.wait()

    @contextlib.contextmanager
    def paused(self) -> Iterator[None]:
        """Leaves the machine to a reference."""
        self.process.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self.process.send_signal(signal.SIGCONT)

    def send(self, stream: str, values: Signal, first_step: int = 0) -> None:
        """One message of readings, a second apart."""
        from takens.v1.takens_pb2 import SampleBatch, Samples

        if not self._push.last_endpoint:
            self._push.connect(self.ingest)
        start_ns = FIRST_TIME_NS + first_step * STEP_NS
        times_ns = range(start_ns, start_ns + len(values) * STEP_NS, STEP_NS)
        samples = Samples(stream=stream, values=values.tolist(), times_ns=times_ns)
        self._push.send(SampleBatch(streams=[samples]).SerializeToString())

    def get(self, path: str) -> bytes:
        with contextlib.closing(http.client.HTTPConnection(self.http, timeout=120)) as connection:
            connection.request("GET", path)
            response = connection.getresponse()
            require(response.status == 200, f"GET {path} gave {response.status}")
            return response.read()

    def streams(self) -> list[dict[str, Any]]:
        return list(json.loads(self.get("/api/v1/streams"))["streams"])

    def counters(self) -> dict[str, int]:
        counters = json.loads(self.get("/api/v1/daemon"))["counters"]
        return {name: int(count) for name, count in counters.items()}

    def wait_until_trained(self, samples: int, timeout: float = 1800) -> None:
        """Until it has learned this many samples and no job is left."""

        def idle() -> bool:
            listing = json.loads(self.get("/api/v1/streams"))
            learned = sum(int(stream["counters"]["samples"]) for stream in listing["streams"])
            return learned >= samples and not any(stream["training"] for stream in listing["streams"])

        wait_until(idle, "training to end", timeout, pause=0.2)

    def cpu_seconds(self, thread: str | None = None) -> float:
        """Of all its threads, or of those with this name."""
        tasks = Path(f"/proc/{self.process.pid}/task").iterdir()
        chosen = [task for task in tasks if thread in (None, (task / "comm").read_text().strip())]
        return sum(int((task / "schedstat").read_text().split()[0]) for task in chosen) / 1e9

    def resident_bytes(self) -> int:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return 1024 * int(status.split("VmRSS:")[1].split()[0])
