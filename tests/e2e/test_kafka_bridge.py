"""Publishers and subscribers use `takens bridge` as they would the daemon."""

import pytest
import zmq
from confluent_kafka import TopicPartition
from harness import batch, pb, sine, wait_until

pytestmark = pytest.mark.kafka

RIDGE = ["--model", "ridge"]


def test_zeromq_in_and_out(cluster, sensor):
    worker = cluster.start_worker(*RIDGE, "--history", 200_000, "--alarm-above", 5)
    bridge = cluster.start_bridge("--subscribe", sensor.endpoint, "--format", "text")
    subscriber = bridge.subscribe()
    sensor.wait_for_subscriptions()
    sensor.send("plant/tank", "\n".join(map(str, sine(100))))
    topic, forecast = subscriber.receive()
    assert (topic, forecast.origin) == (b"forecast/plant/tank\0", 100)

    # One message of two streams, of which one is too long for one record.
    bridge.send_frames(
        batch("a", sine(30)) + batch("b", sine(150_000), range(0, 150_000 * 10**9, 10**9), reset=True)
    )
    assert subscriber.forecast(lambda f: f.stream == "b" and f.origin == 150_000)
    bridge.send("a", sine(120_000, start=-120_000), backfill_id=7)
    worker.wait_for("a", lambda status: status.backfill.kept == 120_000)
    bridge.send("a", [0], receipt=3)
    assert worker.wait_for("a", lambda status: status.receipt == 3).counters["samples"] == 31
    assert worker.counter("malformed_messages") == 0

    bridge.send("plant/tank", [9] * 20)
    assert subscriber.event(lambda event: event.kind == pb.Event.KIND_THRESHOLD).stream == "plant/tank"
    assert bridge.reload()


def test_mqtt_in_and_out_from_json_topics(cluster, broker):
    cluster.start_worker(*RIDGE, "--kafka-output-format", "json")
    bridge = cluster.start_bridge("--subscribe", broker.url + "/home/#", "--mqtt-publish", broker.url)
    bridge.wait_for_log("home/#: connected")
    bridge.wait_for_log(": publishing")
    peer = broker.peer("takens/forecast/#")
    for step, value in enumerate(sine(40)):
        peer.publish("home/kitchen", {"value": value, "time": 1_700_000_000 + 60 * step})
    message, body = peer.receive(lambda body: body["origin"] == "40")
    assert (message.topic, body["step_ns"]) == ("takens/forecast/home/kitchen", str(60 * 10**9))


def test_repeats_and_rubbish_are_left_out(cluster):
    cluster.start_worker(*RIDGE)
    bridge = cluster.start_bridge()
    subscriber = bridge.subscribe()
    for sequence in (1, 2, 1, 2, None, 3):
        value = pb.Forecast(stream="a", sequence=sequence).SerializeToString() if sequence else b"{rubbish"
        cluster.produce("a", value, topic=cluster.output)
    assert [subscriber.forecast().sequence for _ in range(3)] == [1, 2, 3]
    assert "skipped a record that no worker wrote" in bridge.log


def test_senders_wait_while_the_broker_is_away_and_nothing_is_lost(cluster):
    bridge = cluster.start_bridge("--publish", "off")
    socket = bridge.socket(zmq.PUSH, bridge.ingest, sndhwm=4, sndtimeo=1000)
    message = batch("a", [0] * 25_000)
    socket.send(message)
    cluster.broker.freeze()
    sent = 1
    with pytest.raises(zmq.Again):
        while sent < 2000:
            socket.send(message)
            sent += 1
    cluster.broker.freeze(False)

    consumer = cluster.consumer()
    partitions = [TopicPartition(cluster.input, i) for i in range(cluster.partition_count)]
    wait_until(lambda: sum(consumer.get_watermark_offsets(p)[1] for p in partitions) == sent, "the records")
