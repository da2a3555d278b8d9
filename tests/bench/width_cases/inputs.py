"""Readings, and the messages and files that carry them."""

import functools
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import zmq
from frame import Bench, Daemon
from frame.signals import FIRST_TIME_NS, STEP_NS, Signal, make_signal
from takens.v1.takens_pb2 import SampleBatch, Samples

from .cost import feed, new_socket

FIRST_SECOND = FIRST_TIME_NS // STEP_NS
UNSEEN_SIGNALS = 1000  # The other parts, and so any tuning, stay below this index.


@functools.cache
def readings(count: int, index: int = 0) -> Signal:
    """To two decimals, as sensors report. The first kind is a temperature."""
    return make_signal(UNSEEN_SIGNALS + index, max(count, 4000))[:count].round(2)


def dates(count: int) -> list[str]:
    seconds = np.datetime64(FIRST_SECOND, "s") + np.arange(count)
    return list(np.datetime_as_string(seconds, timezone="UTC").tolist())


def batch(stream: str, values: Sequence[float], times_ns: Iterable[int] = ()) -> bytes:
    """Such messages can be joined into one."""
    return SampleBatch(streams=[Samples(stream=stream, values=values, times_ns=times_ns)]).SerializeToString()


def write_table(bench: Bench, header: str, row: str, *columns: Iterable[object]) -> Path:
    path = bench.folder() / "readings.csv"
    with path.open("w") as file:
        file.write(header + "\n")
        file.writelines(map((row + "\n").format, *columns))
    return path


def recording(bench: Bench, rows: int, index: int = 0) -> Path:
    return write_table(bench, "time,level", "{},{}", dates(rows), readings(rows, index).tolist())


def fill(daemon: Daemon, streams: int, steps: int) -> float:
    """Returns the seconds of serving."""
    messages = ([batch(f"sensor/{i}", readings(steps, i % 7).tolist())] for i in range(streams))
    return feed(daemon, messages, streams * steps)


def real_forecast(bench: Bench, *flags: object) -> list[bytes]:
    """The frames of one, with times."""
    with Daemon(bench, "--model", "ridge", *flags) as daemon, new_socket(zmq.SUB) as sub:
        sub.subscribe(b"forecast/")
        sub.connect(daemon.publish)
        for step in range(0, 10**6, 500):
            daemon.send("plant/tank", readings(500), first_step=step)
            if sub.poll(100):
                break
        return sub.recv_multipart(zmq.DONTWAIT)


class Replay:
    """A publish socket that repeats one forecast, so that only its subscriber is at work."""

    def __init__(self, frames: list[bytes]) -> None:
        self._frames = frames
        self._socket = new_socket(zmq.XPUB)
        self._socket.sndhwm, self._socket.rcvtimeo, self._socket.xpub_verbose = 0, 60_000, 1
        self._socket.bind("tcp://127.0.0.1:*")
        self.endpoint = self._socket.getsockopt_string(zmq.LAST_ENDPOINT)

    def __enter__(self) -> "Replay":
        return self

    def __exit__(self, *_: object) -> None:
        self._socket.close(linger=0)

    def serve(self, count: int) -> None:
        """To the next subscriber."""
        while self._socket.recv() != b"\x01forecast/":
            pass
        for _ in range(count):
            self._socket.send_multipart(self._frames)
