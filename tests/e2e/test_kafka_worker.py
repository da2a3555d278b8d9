"""One worker: what it reads, what it writes, and what it keeps."""

import json
import re
import struct
import subprocess

import pytest
from confluent_kafka import TopicPartition
from google.protobuf import json_format
from harness import PROMTOOL, TIMEOUT, batch, pb, run_takens, sine, wait_until

pytestmark = pytest.mark.kafka

RIDGE = ["--model", "ridge"]


def test_bad_records_are_counted_and_passed_over(cluster):
    worker = cluster.start_worker(*RIDGE)
    cluster.wait_until_shared(worker)
    cluster.produce("a", batch("a", sine(20)), partition=0)
    worker.wait_for("a")
    bad = [
        (None, batch("a", [1]), 0, "has no key"),
        ("b", batch("a", [1]), 0, 'its key is "b", but it holds the stream "a"'),
        ("a", batch("a", [1]), 1, "lives in another partition"),
        ("a", b"\xff\xfe poison", 0, "not a SampleBatch"),
        ("a", None, 0, "it is empty"),
        ("a", batch("a", [1, 2], [1]), 0, "one time for each value"),
        ("a", batch("c", [1]) + batch("a", [0.5]), 0, 'it holds the stream "c"'),
    ]
    for count, (key, value, partition, cause) in enumerate(bad, 1):
        cluster.produce(key, value, partition=partition)
        wait_until(lambda count=count: worker.counter("malformed_messages") == count, cause)
        assert cause in worker.daemon_status().sources[0].last_error
    assert "from partition 0 at offset 1: it has no key" in worker.log
    assert worker.wait_for_samples("a", 21).origin == 21
    assert list(worker.streams()) == ["a"]


@pytest.mark.parametrize(
    ("flags", "encode", "streams"),
    [
        (["--format", "text"], lambda x: f"{x}", ["k"]),
        (
            ["--format", "json", "--map", "/t={topic}/t", "--map", "/u={topic}/u"],
            lambda x: json.dumps({"t": x, "u": 1}),
            ["k/t", "k/u"],
        ),
        (["--format", "f32", "--channels", 2], lambda x: struct.pack("<2f", x, 1), ["k/0", "k/1"]),
    ],
)
def test_the_key_names_the_streams_of_other_formats(cluster, flags, encode, streams):
    cluster.partition_count = 1
    worker = cluster.start_worker(*RIDGE, *flags, "--stamp")
    for step, value in enumerate(sine(30)):
        cluster.produce("k", encode(value), timestamp=1_700_000_000_000 + 60_000 * step)
    for stream in streams:
        assert worker.wait_for_samples(stream, 30).step_ns == 60 * 10**9  # From the records' timestamps.


def test_json_output_status_metrics_and_reload(cluster, tmp_path):
    (settings := tmp_path / "takensd.toml").write_text("horizon = 4")
    worker = cluster.start_worker(*RIDGE, "--config", settings, "--kafka-output-format", "json")
    cluster.send("a", sine(100))
    (record,) = wait_until(lambda: cluster.records(cluster.output), "a forecast")
    assert record.key() == b"a"
    assert len(json_format.Parse(record.value(), pb.Forecast()).values) == 4

    wait_until(lambda: [p.HasField("lag") for p in worker.daemon_status().kafka.partitions] == [True] * 2)
    status = run_takens("status", "--http", worker.http).stdout
    assert re.search(rf"Kafka +owns 2 of 2 partitions in the group {cluster.group}\n", status)
    assert re.search(r"Partition \d +1 stream, lag 0\n", status)
    metrics = worker.request("/metrics")[1].decode()
    assert "\ntakens_kafka_owned_partitions 2\n" in metrics
    assert '\ntakens_kafka_lag_records{partition="1"} 0\n' in metrics
    subprocess.run([PROMTOOL, "check", "metrics"], input=metrics, text=True, check=True)
    wait_until(lambda: cluster.committed() == 1, "the group's offset")

    settings.write_text("horizon = 6\nkafka_checkpoint_interval = '1h'")
    assert worker.reload()
    worker.wait_for_log("only a restart can change the Kafka settings")
    cluster.send("a", sine(1, start=100))
    assert worker.wait_for_samples("a", 101).horizon_steps == 6

    # Its next owner brings in settings of its own.
    assert worker.stop() == 0
    cluster.start_worker(*RIDGE, "--horizon", 9).wait_for("a", lambda status: status.horizon_steps == 9)


def test_a_worker_that_is_behind_shows_its_lag(cluster):
    cluster.partition_count = 1
    endless = ["--lockstep", "--model", "mlp", "--hidden", "256,256", "--epochs", 100_000]
    worker = cluster.start_worker(*endless)
    cluster.send("a", sine(3000))
    for _ in range(40_000):
        cluster.send("a", [0])
    wait_until(lambda: any(item.lag > 5000 for item in worker.daemon_status().kafka.partitions), "the lag")
    worker.kill()


def test_a_long_history_is_chunked_and_tombstones_clear_what_is_gone(cluster):
    cluster.partition_count = 1
    flags = [*RIDGE, "--history", 400_000, "--max-streams", 2]
    worker = cluster.start_worker(*flags)
    for start in range(0, 400_000, 100_000):
        cluster.send("long", sine(100_000, start=start))
    cluster.send("once", [1])
    worker.wait_for("once")
    worker.wait_for_samples("long", 400_000)
    assert worker.stop() == 0
    assert {"head/long", "chunk/4/long", "head/once"} <= cluster.state_keys()

    worker = cluster.start_worker(*flags)
    assert worker.wait_for("long", lambda status: status.history_steps == 400_000).sequence == 4
    assert "resumes at offset 5" in worker.wait_for_log("restored 2 streams.*")[0]
    cluster.send("long", sine(50), reset=True)
    cluster.send("newer", [1])
    expected = {"head/long", "chunk/0/long", "head/newer", "chunk/0/newer"}
    wait_until(lambda: cluster.state_keys() == expected, "the tombstones")


def test_a_removed_stream_stays_off_the_list_after_a_handover_and_its_sequence_rises(cluster):
    cluster.partition_count = 1
    worker = cluster.start_worker(*RIDGE)
    cluster.send("a", sine(100))
    cluster.send("a", [], reset=True, remove=True)
    cluster.send("b", sine(100))
    worker.wait_for("b")
    assert worker.stop() == 0

    worker = cluster.start_worker(*RIDGE, "--forget-after", "5s")
    worker.wait_for_log("restored .* streams")
    assert worker.status("a") is None
    worker.wait_for_log('"b": it has been silent')
    cluster.send("a", sine(30))
    assert worker.wait_for_samples("a", 30).sequence == 2
    assert list(worker.streams()) == ["a"]


def test_a_damaged_checkpoint_costs_only_its_stream(cluster):
    cluster.partition_count = 1
    worker = cluster.start_worker(*RIDGE)
    for stream in "ab":
        cluster.send(stream, sine(100))
    worker.wait_for("b")
    assert worker.stop() == 0
    cluster.produce("chunk/0/a", b"rubbish", topic=cluster.state)
    cluster.flush()

    worker = cluster.start_worker(*RIDGE)
    worker.wait_for("b", lambda status: status.origin == 100)
    assert 'the checkpoint of "a" is damaged' in worker.log
    wait_until(lambda: cluster.state_keys() == {"head/b", "chunk/0/b"}, "the tombstones")


def test_input_that_retention_has_deleted_is_reported(cluster):
    cluster.partition_count = 1
    worker = cluster.start_worker(*RIDGE)
    cluster.send("a", sine(100))
    worker.wait_for("a")
    assert worker.stop() == 0
    for value in range(5):
        cluster.send("a", [value])
    cluster.flush()
    for deleted in cluster.broker.admin.delete_records([TopicPartition(cluster.input, 0, 4)]).values():
        deleted.result(TIMEOUT)

    worker = cluster.start_worker(*RIDGE)
    worker.wait_for_samples("a", 102)
    assert f"3 records of {cluster.input} were deleted before they were saved" in worker.log
    assert worker.counter("expired_dropped_messages") == 3


def test_a_worker_and_a_bridge_stop_while_the_broker_is_away(cluster):
    worker, bridge = cluster.start_worker(*RIDGE), cluster.start_bridge()
    bridge.send("a", sine(100))
    cluster.forecast("a")
    cluster.broker.freeze()
    wait_until(lambda: worker.daemon_status().problems, "the problem")
    assert (worker.stop(), bridge.stop()) == (0, 0)


def test_a_worker_stops_cleanly_before_it_has_joined(cluster):
    for _ in range(3):
        assert cluster.start_worker().stop() == 0
