"""More input than the daemon can forecast, more training than it can do, and publishing less often."""

import random
import re
import time
from pathlib import Path

import pytest
from harness import batch, run_takens, run_takensd, sine, wait_until

SECOND_NS = 10**9


def test_overload_is_counted_step_by_step_and_loses_no_sample(start_daemon):
    daemon = start_daemon("--model", "ridge", "--horizon", 1000)
    subscriber = daemon.subscribe("forecast/slow\0")
    assert re.search(r"Overload +none", run_takens("status", "--http", daemon.http).stdout)
    burst = b"".join(batch("fast", [value]) for value in sine(25)) * 400
    sent = slow_sent = 0
    steps = ["training_yields", "skipped_forecasts", "input_waits"]

    def flood():
        nonlocal sent, slow_sent
        for _ in range(5):
            daemon.send_frames(burst)
            daemon.send("slow", [1])
        sent, slow_sent = sent + 50_000, slow_sent + 5
        return all(daemon.counter(step) for step in steps)

    wait_until(flood, "each step of overload")

    fast = daemon.wait_for_samples("fast", sent)
    assert fast.origin == fast.sequence == sent
    subscriber.forecast(lambda forecast: forecast.origin == slow_sent)
    due = sum(status.sequence for status in [fast, daemon.status("slow"), daemon.status("_sync")])
    assert daemon.counter("forecasts") + daemon.counter("skipped_forecasts") == due
    shown = run_takens("status", "--http", daemon.http).stdout
    assert re.search(
        r"Overload +training yielded [1-9].*, [1-9][\d,]* forecasts skipped, senders slowed [1-9]", shown
    )


def test_every_stream_has_its_cheap_models_before_most_costly_ones_and_then_all_rests(start_daemon):
    daemon = start_daemon()
    noise = random.Random(1)
    names = [f"s{i}" for i in range(8)]
    daemon.send_frames(b"".join(batch(name, [noise.gauss(v, 0.3) for v in sine(400)]) for name in names))

    wait_until(lambda: daemon.counter("costly_jobs"), "a costly job")
    assert daemon.counter("cheap_jobs") == len(names)
    wait_until(lambda: daemon.counter("costly_jobs") == len(names), "every stream's costly job")

    def switches():
        tasks = Path(f"/proc/{daemon.process.pid}/task").iterdir()
        workers = [task for task in tasks if (task / "comm").read_text().startswith("takens-")]
        return [re.findall(r"ctxt_switches:\s*(\d+)", (task / "status").read_text()) for task in workers]

    def asleep():
        before = switches()
        time.sleep(1)
        return before and switches() == before

    wait_until(asleep, "the shards, the trainer and the store to sleep")


@pytest.mark.parametrize("every", ["10", "20s"])
def test_publishes_only_every_so_often_with_no_gap_in_sequence(start_daemon, every):
    daemon = start_daemon("--model", "ridge", "--step", "2s", "--publish-every", every)
    daemon.send("a", sine(100), [2 * i * SECOND_NS for i in range(100)])
    first = daemon.wait_for_samples("a", 100)
    subscriber = daemon.subscribe("forecast/a\0")
    for i in range(100, 145):
        daemon.send("a", sine(1, start=i), [2 * i * SECOND_NS])

    forecasts = [subscriber.forecast() for _ in range(4)]
    assert [forecast.origin for forecast in forecasts] == [110, 120, 130, 140]
    assert [forecast.sequence - first.sequence for forecast in forecasts] == [1, 2, 3, 4]
    assert daemon.wait_for_samples("a", 145).forecast.origin > 140


def test_a_stream_without_times_publishes_by_the_clock(start_daemon):
    daemon = start_daemon("--model", "ridge", "--publish-every", "300d")
    for value in sine(100):
        daemon.send("a", [value])
    assert daemon.wait_for_samples("a", 100).sequence == 1


def test_publishing_never_is_refused():
    refusal = run_takensd("--publish-every", 0, "--check-config")
    assert refusal.returncode == 2
    assert "--publish-every must be at least 1 step" in refusal.stderr
