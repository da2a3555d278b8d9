"""A large fleet at 1 Hz: delay, memory and restart. Cases: 10000, and on request 2000 or 50000."""

import json
import time

from frame import Bench, Daemon, Fleet

PLACE = 4
SECONDS = 10


def measure(bench: Bench, streams: int) -> None:
    fleet = Fleet(bench)
    with Daemon(bench) as empty:
        empty_bytes = empty.resident_bytes()
    state = fleet.state(streams)

    with fleet.daemon(state) as daemon:
        load = fleet.load(
            daemon, streams, step=int(json.loads(daemon.get("/api/v1/streams/sensor/00000"))["origin"])
        )
        load.saturate(0, window=2000)
        each_kib = (daemon.resident_bytes() - empty_bytes) / streams / 1024
        fleet.keep_training(daemon, streams=16)
        before = daemon.cpu_seconds() - daemon.cpu_seconds("takens-train")
        paced = load.keep_pace(SECONDS, hz=1)
        cores = (daemon.cpu_seconds() - daemon.cpu_seconds("takens-train") - before) / paced.seconds
        fleet.check(daemon, streams)
    bench.row("Memory for each stream with a full history, `auto`", f"{each_kib:.0f} KiB")
    bench.row(
        f"{streams:,} streams at 1 Hz, `auto`, with none skipped: median delay, 99th percentile",
        f"{1e3 * paced.median_s:.1f} ms, {1e3 * paced.p99_s:.1f} ms",
    )
    bench.note(f"serving took {cores:.2f} cores")

    with fleet.daemon(state) as daemon:
        fleet.load(daemon, streams, step=load.step).saturate(0, window=2000)
        seconds = time.monotonic() - daemon.started
        cpu_seconds = daemon.cpu_seconds()
        fleet.check(daemon, streams)
    bench.row(f"Restart with {streams:,} saved streams, until each has forecast", f"{seconds:.1f} s")
    saved_kib = sum(path.stat().st_size for path in state.iterdir()) / streams / 1024
    bench.note(f"{cpu_seconds:.1f} CPU s, for {saved_kib:.0f} KiB of saved state a stream")


def run(bench: Bench) -> None:
    for streams in [2000, 10_000, 50_000]:
        if bench.wants(str(streams), by_default=streams == 10_000):
            measure(bench, streams)
