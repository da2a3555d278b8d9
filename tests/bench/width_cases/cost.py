"""Measures processor time, and reports it beside a reference."""

import os
import subprocess
import time
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

import zmq
from frame import TAKENS, Bench, Daemon, require, wait_until


def duration(seconds: float) -> str:
    units = [("s", 1), ("ms", 1e-3), ("µs", 1e-6)]
    unit, size = next((pair for pair in units if seconds >= pair[1]), ("ns", 1e-9))
    return f"{float(f'{seconds / size:.2g}'):,g} {unit}"


def compare(bench: Bench, measure: str, seconds: float, reference: str, reference_seconds: float) -> None:
    ratio = f"{float(f'{seconds / reference_seconds:.2g}'):,g} x"
    bench.row(measure, duration(seconds), f"{reference}: {duration(reference_seconds)}", ratio)


def start(
    *command: object, env: Mapping[str, str] = {}, stdin: Path | None = None
) -> subprocess.Popen[bytes]:
    with open(stdin or os.devnull, "rb") as source:
        return subprocess.Popen(
            [str(word) for word in command],
            stdin=source,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            env={**os.environ, **env},
        )


def finish(process: subprocess.Popen[bytes]) -> float:
    """The seconds that it used. It must succeed."""
    assert process.stderr
    with process:
        complaint = process.stderr.read().decode()
        _, status, usage = os.wait4(process.pid, 0)
    require(status == 0, f"{process.args!r} failed: {complaint}")
    return usage.ru_utime + usage.ru_stime


def takens_seconds(*arguments: object, env: Mapping[str, str] = {}) -> float:
    return finish(start(TAKENS, *arguments, env=env))


def own_seconds(work: Callable[[], object], rounds: int = 3) -> float:
    """The least that this thread needs for the work."""

    def once() -> float:
        before = time.thread_time()
        work()
        return time.thread_time() - before

    return min(once() for _ in range(rounds))


def serving_seconds(daemon: Daemon) -> float:
    """So far, leaving out training and our own questions."""
    return daemon.cpu_seconds() - daemon.cpu_seconds("takens-train") - daemon.cpu_seconds("http")


def metric(daemon: Daemon, name: str) -> float:
    """Unlike the list of streams, this is quick however many there are."""
    return float(daemon.get("/metrics").partition(f"\ntakens_{name} ".encode())[2].split()[0])


def await_samples(daemon: Daemon, total: float) -> None:
    def applied() -> bool:
        return metric(daemon, "samples_total") >= total and metric(daemon, "queued_inputs") == 0

    wait_until(applied, "the samples", timeout=300, pause=0.05)


def new_socket(kind: int) -> zmq.Socket[bytes]:
    return zmq.Context[zmq.Socket[bytes]].instance().socket(kind)


def feed(daemon: Daemon, messages: Iterable[list[bytes]], samples: int) -> float:
    """The seconds that the daemon needs to serve these messages."""
    total, before = metric(daemon, "samples_total") + samples, serving_seconds(daemon)
    with new_socket(zmq.PUSH) as push:
        push.sndhwm = 0
        push.connect(daemon.ingest)
        for frames in messages:
            push.send_multipart(frames)
        await_samples(daemon, total)
    return serving_seconds(daemon) - before
