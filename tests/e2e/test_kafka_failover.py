"""Streams follow their partitions through every way that a worker or the broker can fail."""

import contextlib
import math
import random
import threading
import time

import pytest
from confluent_kafka import KafkaException, Producer
from harness import TIMEOUT, batch, pb, sine, wait_until

pytestmark = pytest.mark.kafka

NAIVE_MODELS = ("last", "median", "season")


class Plant:
    """Noisy sines, in records of uneven length, with now and then a reset or a backfill."""

    def __init__(self, cluster, count):
        self.cluster = cluster
        self.steps = {f"plant/{i}": 0 for i in range(count)}
        self.random = random.Random(1)
        self.sent = []

    def send(self, stream, values, **fields):
        self.sent.append(batch(stream, values, **fields))
        self.cluster.produce(stream, self.sent[-1])

    def send_round(self, length=None):
        for i, (stream, start) in enumerate(self.steps.items()):
            end = self.steps[stream] = start + (length or self.random.randint(1, 3))
            values = [
                math.sin(step / (2 + i / 97)) + self.random.gauss(0, 0.02) for step in range(start, end)
            ]
            odd = not length and i % 20 == 0 and self.random.random() < 0.05
            if odd and i % 40 == 0:
                self.send(stream, values, reset=True)
                continue
            if odd:
                self.send(stream, sine(20), backfill_id=len(self.sent))
            self.send(stream, values)

    @contextlib.contextmanager
    def running(self):
        stop = threading.Event()

        def run():
            while not stop.wait(0.7):
                self.send_round()

        thread = threading.Thread(target=run)
        thread.start()
        try:
            yield
        finally:
            stop.set()
            thread.join()


def wait_for_new_forecasts(cluster, streams):
    """Until each has one that is later than any so far. Returns those."""
    forecasts = cluster.read_forecasts()
    last = {stream: max(f.sequence for f in forecasts[stream]) for stream in streams}
    return [
        cluster.forecast(stream, lambda f, stream=stream: f.sequence > last[stream]) for stream in streams
    ]


def assert_same_as_one_daemon(cluster, plant, workers, daemon):
    """Every forecast of an uninterrupted daemon has been published, first in order, and nothing else has."""
    subscriber = daemon.subscribe("forecast/")
    for message in plant.sent:
        daemon.send_frames(message)
    for stream in plant.steps:
        daemon.send(stream, [0], receipt=1)
        cluster.send(stream, [0], receipt=1)
    wait_until(
        lambda: [s.receipt for s in daemon.streams().values()] == [1] * len(plant.steps), timeout=3 * TIMEOUT
    )
    statuses = daemon.streams()
    expected = {stream: [] for stream in plant.steps}
    for _ in range(sum(status.sequence for status in statuses.values())):
        forecast = subscriber.forecast()
        expected[forecast.stream].append(forecast)

    repeats = 0
    for stream, forecasts in expected.items():
        assert (
            cluster.forecast(stream, lambda f, last=forecasts[-1]: f.sequence == last.sequence)
            == forecasts[-1]
        )
        newest = 0
        for forecast in cluster.forecasts[stream]:
            assert forecast.sequence <= newest + 1
            assert forecast == forecasts[forecast.sequence - 1]
            repeats += forecast.sequence <= newest
            newest = max(newest, forecast.sequence)

    held = [item for worker in workers for item in worker.streams().items()]
    assert len(held) == len(statuses)
    for stream, status in held:
        assert dict(status.counters) == dict(statuses[stream].counters)
    print(f"{sum(map(len, expected.values()))} forecasts were equal, and {repeats} came twice")


def test_300_streams_outlive_a_kill_a_new_worker_a_freeze_and_a_broker_restart(
    cluster, start_daemon, tmp_path
):
    cluster.partition_count = 6
    cluster.create(cluster.state, cleanup_policy="compact", segment_ms=3000, min_cleanable_dirty_ratio=0.01)
    # Under lockstep the test waits for all training, so most streams have the cheapest model.
    settings = tmp_path / "takensd.toml"
    settings.write_text('model = "ridge"\n[[stream]]\nmatch = ["plant/?", "plant/?0"]\nmodel = "auto"')
    flags = ["--lockstep", "--horizon", 8, "--config", settings]

    def start_worker():
        return cluster.start_worker(*flags, "--kafka-checkpoint-interval", "15s")

    killed, frozen, steady = (start_worker() for _ in range(3))
    shares = cluster.wait_until_shared(killed, frozen, steady)
    plant = Plant(cluster, 300)
    plant.send_round(200)
    for stream in plant.steps:
        cluster.forecast(stream)

    with plant.running():
        wait_until(lambda: killed.counter("checkpoints") >= len(killed.streams()), "checkpoints")
        orphans = list(killed.streams())
        logs = [len(worker.log) for worker in (frozen, steady)]
        killed.kill()
        start = time.monotonic()
        cluster.wait_until_shared(frozen, steady)
        forecasts = wait_for_new_forecasts(cluster, orphans)
        print(f"{len(orphans)} streams forecast again after {time.monotonic() - start:.1f} s")
        assert all(forecast.model not in NAIVE_MODELS for forecast in forecasts if forecast.origin > 200)
        for worker, share, seen in zip((frozen, steady), shares[1:], logs, strict=True):
            assert share < worker.partitions()
            assert not any(f"partition {number}:" in worker.log[seen:] for number in share)

        added = start_worker()
        cluster.wait_until_shared(frozen, steady, added)
        wait_for_new_forecasts(cluster, plant.steps)

        frozen.freeze()
        try:
            cluster.wait_until_shared(steady, added)
            wait_for_new_forecasts(cluster, plant.steps)
        finally:
            frozen.freeze(False)
        frozen.wait_for_log("has lost partitions")
        cluster.wait_until_shared(frozen, steady, added)

        cluster.broker.restart()
        wait_for_new_forecasts(cluster, plant.steps)

    # What the last owners start from has been through compaction, and a clean stop.
    markers = sum(record.key() == b"marker" for record in cluster.records(cluster.state))
    assert markers < sum(worker.counter("commits") for worker in (frozen, steady, added))
    cluster.wait_until_shared(frozen, steady, added)
    assert steady.stop() == 0
    cluster.wait_until_shared(frozen, added)
    assert_same_as_one_daemon(cluster, plant, [frozen, added], start_daemon(*flags))


def owner_of_state(cluster):
    producer = Producer(cluster.broker.client_properties() | {"transactional.id": f"{cluster.state}-0"})
    producer.init_transactions(TIMEOUT)
    return producer


def test_a_former_owner_is_fenced_and_its_half_written_checkpoint_never_counts(cluster):
    cluster.partition_count = 1
    worker = cluster.start_worker("--model", "ridge")
    cluster.send("a", sine(300))
    cluster.forecast("a")
    assert worker.stop() == 0

    former = owner_of_state(cluster)
    former.begin_transaction()
    former.produce(cluster.state, b"the first half", "chunk/0/a")
    former.flush(TIMEOUT)
    worker = cluster.start_worker("--model", "ridge")
    cluster.send("a", sine(1, start=300))
    assert cluster.forecast("a", lambda f: f.sequence == 2).origin == 301
    assert worker.counter("damaged_records") == 0
    with pytest.raises(KafkaException, match="(?i)fenced"):
        former.commit_transaction(TIMEOUT)


def test_an_owner_that_a_waking_worker_has_fenced_starts_over(cluster, start_daemon):
    cluster.partition_count = 1
    flags = ["--lockstep", "--model", "ridge"]
    worker = cluster.start_worker(*flags)
    plant = Plant(cluster, 3)
    plant.send_round(100)
    wait_until(lambda: worker.counter("commits") > 0, "a commit")
    with plant.running():
        owner_of_state(cluster)
        worker.wait_for_log(r"(?is)starting over .*fenced.*restored 3 streams")
    assert_same_as_one_daemon(cluster, plant, [worker], start_daemon(*flags))


def test_a_kill_keeps_the_sequence_that_time_has_used(cluster):
    """A held stream forecasts as time passes, which no replay of its input repeats."""
    flags = ["--model", "ridge", "--hold", "--step", "100ms"]
    worker = cluster.start_worker(*flags)
    now_ns = time.time_ns()
    cluster.send("held", sine(300), range(now_ns - 30 * 10**9, now_ns, 10**8))
    worker.wait_for("held", lambda status: status.sequence > 6 and not status.training)
    last = worker.status("held").sequence
    commits = worker.counter("commits")
    wait_until(lambda: worker.counter("commits") >= commits + 2, "two commits")
    worker.kill()

    worker = cluster.start_worker(*flags)
    assert worker.wait_for("held").sequence >= last


def test_a_silent_broker_makes_no_stream_stale_but_a_silent_sensor_does(cluster):
    worker = cluster.start_worker(
        *("--model", "ridge", "--stale-after", "4s", "--kafka-property", "session.timeout.ms=30000")
    )
    cluster.wait_until_shared(worker)
    cluster.send("a", sine(100))
    worker.wait_for("a")
    cluster.broker.freeze()
    frozen_at = time.monotonic()
    wait_until(lambda: "cannot reach Kafka" in str(worker.daemon_status().problems), "the problem")
    wait_until(lambda: time.monotonic() > frozen_at + 5, "more than --stale-after")
    assert worker.status("a").state != pb.STATE_STALE
    assert not worker.daemon_status().sources[0].connected

    cluster.broker.freeze(False)
    event = pb.Event.FromString(wait_until(lambda: cluster.records(cluster.events), "an event")[0].value())
    assert (event.stream, event.kind) == ("a", pb.Event.KIND_STALE)
    wait_until(lambda: not worker.daemon_status().problems, "the problem to end")
