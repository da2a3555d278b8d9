"""Clusters as they are in the field: leaders that move, topics with limits, and more or fewer brokers."""

import contextlib
import itertools

import pytest
from confluent_kafka.admin import ConfigResource, ResourceType
from harness import TIMEOUT, batch, pb, sine, wait_until
from harness.kafka_broker import KafkaBroker
from harness.kafka_cluster import Cluster
from harness.kafka_relay import KafkaRelay

pytestmark = pytest.mark.kafka

FAULTS = [["lose", "refuse"], ["mute", "refuse"], ["lose", "refuse", "refuse", "mute", "lose", "refuse"]]


@pytest.fixture
def relay(cluster):
    cluster.partition_count = 1
    with contextlib.closing(KafkaRelay(cluster.broker)) as relay:
        cluster.address = relay.address
        yield relay


def send_through_faults(relay, topic, send):
    """Sends numbers, one at a time, until all the faults have struck. Returns how many."""
    numbers = itertools.count()
    relay.topic = topic
    for faults in FAULTS:
        relay.faults = list(faults)
        wait_until(lambda: send(next(numbers)) or not relay.faults, "the faults")
    return next(numbers)


def values_in(cluster):
    batches = (pb.SampleBatch.FromString(record.value()) for record in cluster.records(cluster.input))
    return [value for each in batches for value in each.streams[0].values]


def test_the_bridge_outlasts_dropped_connections_and_retriable_errors(cluster, relay):
    bridge = cluster.start_bridge("--kafka-property", "max.in.flight=5")
    bridge.send("a", [-1])
    wait_until(lambda: values_in(cluster))
    count = send_through_faults(relay, cluster.input, lambda number: bridge.send("a", [number]))
    wait_until(lambda: bridge.process.poll() is not None or len(values_in(cluster)) > count)
    assert bridge.stop() == 0
    assert values_in(cluster) == list(range(-1, count))


@pytest.mark.parametrize("topic", ["output", "state"])
def test_so_does_a_worker(cluster, relay, topic):
    worker = cluster.start_worker("--model", "ridge", "--lockstep")
    cluster.send("a", sine(100))
    cluster.forecast("a")
    count = send_through_faults(
        relay, getattr(cluster, topic), lambda number: cluster.send("a", [number % 7])
    )
    wait_until(lambda: worker.process.poll() is not None or cluster.committed() == count + 1, "a commit")
    assert worker.counter("failed_commits") == 0
    cluster.forecast("a", lambda forecast: forecast.origin == 100 + count)
    assert [forecast.origin for forecast in cluster.forecasts["a"]] == list(range(100, 101 + count))


def test_a_restart_of_the_bridge_costs_a_client_nothing(takens, cluster, tmp_path):
    cluster.partition_count = 1
    ingest = f"ipc://{tmp_path}/in"
    bridge = cluster.start_bridge("--ingest", ingest)
    numbers = itertools.count()
    with takens.Client(ingest=ingest, timeout=TIMEOUT) as client:
        client.send("a", next(numbers))
        bridge.process.terminate()
        wait_until(lambda: client.send("a", next(numbers)) or bridge.process.poll() is not None)
        assert bridge.stop() == 0
        successor = cluster.start_bridge("--ingest", ingest)
    assert successor.stop() == 0
    assert values_in(cluster) == list(range(next(numbers)))


@pytest.mark.parametrize("limit", [256 << 10, 16 << 10])
def test_topics_with_a_small_limit_lose_nothing(cluster, limit):
    cluster.partition_count = 1
    for topic in (cluster.input, cluster.output, cluster.events):
        cluster.create(topic, max_message_bytes=limit)
    cluster.create(cluster.state, cleanup_policy="compact", max_message_bytes=limit)
    bridge = cluster.start_bridge("--kafka-property", "batch.size=2000000")
    names = [f"{number:0255}" for number in range(200)]
    bridge.send_frames(b"".join(batch(name, sine(500)) for name in names))
    bridge.send(names[0], sine(60_000), range(0, 60_000 * 10**9, 10**9), reset=True)
    wait_until(lambda: "cannot write" in bridge.log or len(values_in(cluster)) == 160_000, "the samples")
    assert bridge.stop() == 0

    flags = ["--model", "ridge", "--lockstep", "--history", 100_000, "--horizon", 100]
    worker = cluster.start_worker(*flags)
    assert all(cluster.forecast(name).origin == 500 for name in names)
    worker.wait_for_samples(names[0], 60_000)
    assert (worker.counter("kafka_dropped_outputs"), worker.counter("failed_commits")) == (0, 0)
    assert worker.stop() == 0
    assert "saved 200 streams" in worker.log
    successor = cluster.start_worker(*flags)
    assert successor.wait_for(names[0]).history_steps == 60_000
    assert successor.counter("samples") == 0


def test_a_cluster_too_small_is_named_and_one_of_three_gets_three_replicas(start_daemon, tmp_path):
    defaults = [f"{name}.replication.factor=3" for name in ("offsets.topic", "transaction.state.log")]
    defaults.append("transaction.state.log.min.isr=2")
    with contextlib.ExitStack() as stack:

        def start_broker(name, **options):
            broker = KafkaBroker(tmp_path / name, *defaults, **options)
            stack.callback(broker.kill)
            return broker

        first = start_broker("first")
        cluster = stack.enter_context(contextlib.closing(Cluster(first, start_daemon)))
        failure = cluster.failure_of_worker()
        assert "Kafka has 1 broker, too few" in failure
        assert all(setting in failure for setting in defaults)
        assert not first.admin.list_topics(timeout=TIMEOUT).topics

        for name in ("second", "third"):
            start_broker(name, joins=first)
        worker = cluster.start_worker("--model", "ridge")
        cluster.send("a", sine(100))
        cluster.forecast("a")
        assert worker.stop() == 0

        topics = first.admin.list_topics(timeout=TIMEOUT).topics
        for name in (cluster.input, cluster.output, cluster.events, cluster.state):
            assert {len(partition.replicas) for partition in topics[name].partitions.values()} == {3}
            (described,) = first.admin.describe_configs([ConfigResource(ResourceType.TOPIC, name)]).values()
            assert described.result(TIMEOUT)["min.insync.replicas"].value == "2"
