"""A large fleet at 1 Hz: restart, memory and delay. Cases: 10000, journal, and on request 2000 or 50000."""

import json
import os
import time

from frame import Bench, Daemon, Fleet, Load, wait_until

PLACE = 4
SECONDS = 10
JOURNAL_STEPS = 300


def resume(bench: Bench, fleet: Fleet, daemon: Daemon, streams: int, measure: str | None) -> Load:
    """Gets a forecast of each stream from a daemon that has just started."""
    step = int(json.loads(daemon.get("/api/v1/streams/sensor/00000"))["origin"])
    load = fleet.load(daemon, streams, step=step)
    load.saturate(0, window=2000)
    seconds, cpu_seconds = time.monotonic() - daemon.started, daemon.cpu_seconds()
    fleet.check(daemon, streams)
    if measure:
        bench.row(measure, f"{seconds:.1f} s")
        saved_kib = sum(path.stat().st_size for path in daemon.state.iterdir()) / streams / 1024
        bench.note(f"{cpu_seconds:.1f} CPU s, for {saved_kib:.0f} KiB of saved state a stream")
    return load


def serve(bench: Bench, streams: int) -> None:
    fleet = Fleet(bench)
    with Daemon(bench) as empty:
        empty_bytes = empty.resident_bytes()
    state = fleet.state(streams)
    os.sync()

    with fleet.daemon(state) as daemon:
        measure = f"Restart with {streams:,} saved streams, until each has forecast"
        load = resume(bench, fleet, daemon, streams, measure)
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


def restart_with_journal(bench: Bench, streams: int) -> None:
    fleet = Fleet(bench)
    state = fleet.state(streams)
    with fleet.daemon(state) as daemon:
        resume(bench, fleet, daemon, streams, None).keep_pace(1, hz=JOURNAL_STEPS, may_skip=True)
        wait_until(lambda: daemon.counters()["samples"] > streams * JOURNAL_STEPS, "the samples", pause=0.5)
    with fleet.daemon(state) as daemon:
        measure = f"The same restart, with {JOURNAL_STEPS} samples of each stream in the journal"
        resume(bench, fleet, daemon, streams, measure)


def run(bench: Bench) -> None:
    for streams in [2000, 10_000, 50_000]:
        if bench.wants(str(streams), by_default=streams == 10_000):
            serve(bench, streams)
    if bench.wants("journal"):
        restart_with_journal(bench, 10_000)
