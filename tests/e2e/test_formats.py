"""Every payload format, and messages that fit none."""

import json
import random
import struct
import time

import pytest
from harness import batch, sine, wait_until

SECOND = 10**9
START = 1_798_761_600


@pytest.fixture
def subscribed(start_daemon, sensor):
    def start(*arguments):
        daemon = start_daemon("--model", "ridge", "--subscribe", sensor.endpoint, *arguments)
        sensor.wait_for_subscriptions()
        return daemon

    return start


@pytest.mark.parametrize(
    ("format_name", "frames", "timed"),
    [
        ("protobuf", lambda v, t: [batch("plant/a", [v], [t * SECOND])], True),
        ("protobuf", lambda v, t: ["other", batch("plant/a", [v])], False),
        ("text", lambda v, t: [f"plant/a {v}"], False),
        ("text", lambda v, t: [f"plant/a {v} {t}\n"], True),
        ("text", lambda v, t: ["plant/a", f"{v} {t * 1000}"], True),
        ("json", lambda v, t: ["plant/a", f"{v}"], False),
        ("json", lambda v, t: ["plant/a", json.dumps({"value": v, "time": t})], True),
        ("json", lambda v, t: ["plant/a " + json.dumps({"value": v})], False),
        ("f32", lambda v, t: ["plant/a", struct.pack("<f", v)], False),
        ("f64", lambda v, t: ["plant/a", struct.pack("<d", v)], False),
    ],
)
def test_a_publisher_is_read_as_it_is(subscribed, sensor, format_name, frames, timed):
    daemon = subscribed("--format", format_name)
    for i in range(40):
        sensor.send(*frames(i / 4, START + i))

    status = daemon.wait_for_samples("plant/a", 40)

    assert (status.origin, status.last_value) == (40, 9.75)
    assert status.forecast.start_time_ns == ((START + 40) * SECOND if timed else 0)
    assert daemon.counter("malformed_messages") == 0


def test_one_json_message_feeds_two_streams(start_daemon, sensor, tmp_path):
    (tmp_path / "takensd.toml").write_text(f"""
        [[source]]
        subscribe = "{sensor.endpoint}"
        format = "json"
        topic = "plant/tank1"
        map = {{ "/data/level" = "{{topic}}/level", "/data/temp" = "cellar" }}
        time_pointer = "/ts"
        time_unit = "s"
    """)
    daemon = start_daemon("--config", tmp_path / "takensd.toml")
    sensor.wait_for_subscriptions()
    for i in range(20):
        sensor.send("camera", b"\xff\xd8 not ours")
        sensor.send("plant/tank1", json.dumps({"ts": START + 60 * i, "data": {"level": 71, "temp": 18}}))

    daemon.wait_for_samples("cellar", 20)
    daemon.wait_for_samples("plant/tank1/level", 20)

    seen = {name: (s.last_value, s.step_ns) for name, s in daemon.streams().items()}
    assert seen == {"plant/tank1/level": (71, 60 * SECOND), "cellar": (18, 60 * SECOND)}
    assert daemon.counter("malformed_messages") == 0


def test_raw_channels_with_a_sample_rate(subscribed, sensor):
    daemon = subscribed("--format", "f32", "--channels", 2, "--sample-rate", 1000, "--stream-name", "iq")
    for _ in range(4):
        sensor.send(struct.pack("<100f", *[1.5, -2.5] * 50))
    for name, value in (("iq/0", 1.5), ("iq/1", -2.5)):
        status = daemon.wait_for_samples(name, 200)
        assert (status.origin, status.last_value, status.step_ns) == (200, value, SECOND // 1000)


def test_a_sensor_with_no_name_is_named_for_its_endpoint(subscribed, sensor):
    daemon = subscribed("--format", "text")
    sensor.send("21.5")
    assert daemon.wait_for_samples(sensor.endpoint.removeprefix("tcp://"), 1).last_value == 21.5


def test_samples_are_stamped_on_arrival(subscribed, sensor):
    daemon = subscribed("--format", "text", "--stamp", "--step", "10ms")
    before_ns = time.time_ns()

    def has_a_time():
        sensor.send("a 1")
        return (status := daemon.status("a")) and status.last_time_ns

    assert before_ns - SECOND <= wait_until(has_a_time) <= time.time_ns() + SECOND


def test_ingest_takes_its_format_and_sample_batches_too(start_daemon):
    daemon = start_daemon("--format", "text")
    daemon.send_frames("a 1\na 2\nb 3")
    daemon.send("a", [4])
    assert daemon.wait_for_samples("a", 3).last_value == 4
    assert daemon.wait_for_samples("b", 1).last_value == 3


@pytest.mark.parametrize(
    ("format_name", "frames", "cause"),
    [
        ("protobuf", [b""], "it is empty"),
        ("protobuf", [b"a 21.5"], "set --format"),
        ("protobuf", [batch("a", [1, 2, 3])[:-3]], "not a SampleBatch"),
        ("protobuf", [batch("a", [1, 2], [1])], "one time for each value"),
        ("protobuf", [batch("", [1])], "no stream name"),
        ("protobuf", [batch("a\0b", [1])], "zero byte"),
        ("protobuf", [batch("a?", [1]).replace(b"?", b"\xff", 1)], "not UTF-8"),
        ("protobuf", [b"a", b"b", batch("a", [1])], "3 frames"),
        ("text", [b"a 1,5"], "[NAME] VALUE [TIME]"),
        ("json", [b"a", b'{"value": 1'], "not JSON"),
        ("json", [b"a", b'{"level": 1}'], "--map"),
        ("f64", [b"a", b"1234"], "not a multiple of 8"),
    ],
)
def test_a_malformed_message_is_counted_and_logged_and_harms_no_stream(
    start_daemon, format_name, frames, cause
):
    daemon = start_daemon("--model", "ridge", "--format", format_name)
    daemon.send("a", sine(20))
    daemon.send_frames(*frames)
    daemon.send("a", sine(20, start=20))

    status = daemon.wait_for_samples("a", 40)

    assert (status.origin, list(daemon.streams())) == (40, ["a"])
    (source,) = daemon.daemon_status().sources
    assert (source.messages, source.malformed_messages) == (3, 1)
    assert cause in source.last_error
    assert f"{daemon.ingest}: malformed message from 127.0.0.1: {source.last_error}\n" in daemon.log


def test_a_flood_of_rubbish_makes_few_log_lines(daemon):
    rubbish = random.Random(1)
    for _ in range(5000):
        daemon.send_frames(b"\xff" + rubbish.randbytes(20) + b"\x0a\x7f")
        daemon.send_frames(batch("a?", [1]).replace(b"?", b"\xff", 1))
    wait_until(lambda: daemon.counter("messages") == 10_000)
    assert daemon.counter("malformed_messages") == 10_000
    assert len(daemon.log.splitlines()) < 15
