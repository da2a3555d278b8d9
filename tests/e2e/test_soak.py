"""Kills and a soak. They are short by default, and `scripts/test soak` runs them in full."""

import math
import os
import random
import re
import statistics
import time
from pathlib import Path

import pytest
from harness import batch, pb

KILLS = int(os.environ.get("TAKENS_KILLS", 5))
SOAK_SECONDS = float(os.environ.get("TAKENS_SOAK_SECONDS", 12))
WRITE_HOURS = float(os.environ.get("TAKENS_WRITE_HOURS", 0))
PROMISED_LOSS_SECONDS = 1

CONFIG = """
model = "ridge"
history = 512
horizon = 16

[[stream]]
match = "auto/*"
model = "auto"
"""


def reading(stream, step):
    return math.sin(step / (3 + len(stream))) + 0.05 * math.sin(step * step)


class Fleet:
    """Sensors that send a few steps at every beat, and note when a forecast showed that they were read."""

    BEAT_SECONDS = 0.05
    STEPS_A_BEAT = 4

    def __init__(self, size):
        self.sent = {f"{'auto' if i < 2 else 'ridge'}/{i}": 0 for i in range(size)}
        self.heard = []  # Of (time, Forecast), since the last run began.

    def run(self, daemon, subscriber, seconds):
        self.heard = []
        end = time.monotonic() + seconds
        while (now := time.monotonic()) < end:
            daemon.send_frames(b"".join(self.next_batch(stream) for stream in self.sent))
            beat_end = min(end, now + self.BEAT_SECONDS)
            while (left := beat_end - time.monotonic()) > 0 and subscriber.socket.poll(
                math.ceil(1000 * left)
            ):
                forecast = pb.Forecast.FromString(subscriber.socket.recv_multipart()[1])
                if forecast.stream in self.sent:
                    assert all(map(math.isfinite, forecast.values))
                    self.heard.append((time.monotonic(), forecast))

    def next_batch(self, stream):
        first = self.sent[stream]
        self.sent[stream] += self.STEPS_A_BEAT
        return batch(stream, [reading(stream, step) for step in range(first, self.sent[stream])])


@pytest.fixture
def flags(tmp_path):
    (tmp_path / "takens.toml").write_text(CONFIG)
    return "--config", tmp_path / "takens.toml", "--threads", 2


@pytest.mark.timeout(60 + 10 * KILLS)
def test_kills_at_random_moments_lose_at_most_the_last_second(start_daemon, flags):
    rng = random.Random(1)
    fleet = Fleet(30)
    restored = dict.fromkeys(fleet.sent, 0)
    worst_loss_seconds = 0
    daemon = start_daemon(*flags)

    for _ in range(KILLS):
        fleet.run(daemon, daemon.subscribe("forecast/"), rng.uniform(0, 2.5))
        killed_at = time.monotonic()
        daemon.kill()
        if rng.random() < 0.3:  # Once more, while it restores.
            starting = start_daemon(*flags, wait=False)
            time.sleep(rng.uniform(0, 0.08))
            starting.kill()

        daemon = start_daemon(*flags)
        assert daemon.counter("damaged_records") == daemon.counter("damaged_streams") == 0
        assert not list(daemon.state_dir.glob("*damaged*"))
        statuses = daemon.streams()
        for stream, sent in fleet.sent.items():
            status = statuses.get(stream, pb.StreamStatus())
            assert restored[stream] <= status.origin <= sent
            assert status.sequence * Fleet.STEPS_A_BEAT == status.origin
            assert status.origin == 0 or status.last_value == reading(stream, status.origin - 1)
            # The first models fall due long before this, so they have had seconds to be saved.
            assert status.origin < 1000 or status.accuracy.models[0].name != "last"
            restored[stream] = fleet.sent[stream] = status.origin
        losses = [
            killed_at - at for at, forecast in fleet.heard if forecast.origin > restored[forecast.stream]
        ]
        worst_loss_seconds = max([worst_loss_seconds, *losses])
        assert worst_loss_seconds <= PROMISED_LOSS_SECONDS

    assert min(restored.values()) > 0
    print(f"{KILLS} kills; the oldest sample lost had been read {worst_loss_seconds:.2f} s before")


@pytest.mark.timeout(120 + SOAK_SECONDS)
def test_memory_and_disk_stay_flat(start_daemon, flags):
    rounds = max(20, int(SOAK_SECONDS))
    fleet = Fleet(30)
    daemon = start_daemon(*flags, "--max-streams", 100, "--training-cores", 0.1)
    subscriber = daemon.subscribe("forecast/")
    for _ in range(150):  # Fills the histories.
        daemon.send_frames(b"".join(map(fleet.next_batch, fleet.sent)))

    resident = []
    for turn in range(rounds):
        fleet.run(daemon, subscriber, SOAK_SECONDS / rounds)
        daemon.send_frames(b"".join(batch(f"one-shot/{turn}/{i}", [i]) for i in range(20)))
        daemon.send("replaced", [reading("", step) for step in range(200)], reset=True)
        daemon.send_frames(b"\xff malformed")
        daemon.streams()
        if turn % 10 == 0:
            assert daemon.reload()
        resident.append(daemon.resident_bytes())

    for stream, sent in fleet.sent.items():
        assert daemon.wait_for_samples(stream, sent).origin == sent
    early = statistics.median(resident[rounds // 4 : rounds // 2])
    late = statistics.median(resident[-rounds // 4 :])
    disk = sum(path.stat().st_size for path in daemon.state_dir.iterdir())
    print(
        f"resident {early / 2**20:.1f} MiB early, {late / 2**20:.1f} MiB late; {disk / 2**20:.1f} MiB on disk"
    )
    # SQLite's cache takes 2 MiB, and may still be filling in a short run.
    assert late - early < 3 * 2**20
    assert disk < 32 * 2**20


@pytest.mark.skipif(not WRITE_HOURS, reason="scripts/test soak measures this")
@pytest.mark.timeout(1800)
@pytest.mark.parametrize(("streams", "seconds_a_commit", "most_gb"), [(1, 1, 1), (1, 60, 0.1), (10, 1, 2)])
def test_bytes_written_a_day_at_1_hz(start_daemon, streams, seconds_a_commit, most_gb):
    """Plays the hours quickly, with the commits and the training that they would really have."""
    daemon = start_daemon("--lockstep", "--save-interval", "10ms")
    subscriber = daemon.subscribe("forecast/")
    rng = random.Random(1)

    def send(first, count, steps_an_input):
        inputs = []
        for at in range(first, first + count, steps_an_input):
            steps = range(at, at + steps_an_input)
            for stream in range(streams):
                values = [math.sin(step / 50) + rng.gauss(0, 0.2) for step in steps]
                inputs.append(batch(f"plant/sensor-{stream}", values, [step * 10**9 for step in steps]))
        daemon.send_frames(b"".join(inputs))
        for _ in inputs:
            subscriber.forecast()
        time.sleep(0.013)  # Past the interval, so that each round is one commit.

    def totals():
        written = int(re.search(r"wchar: (\d+)", Path(f"/proc/{daemon.process.pid}/io").read_text())[1])
        return written / 1e9, daemon.counter("commits"), daemon.counter("checkpoints")

    full_history = 16384
    send(0, full_history, 1024)
    before = totals()
    for second in range(0, int(3600 * WRITE_HOURS), seconds_a_commit):
        send(full_history + second, seconds_a_commit, 1)
    gb, commits, checkpoints = ((b - a) * 24 / WRITE_HOURS for a, b in zip(before, totals(), strict=True))
    print(f"a day: {gb:.3f} GB, {commits:.0f} commits, {checkpoints:.0f} checkpoints")
    assert gb < most_gb
