"""What a broker has acknowledged is read once, and what it refuses holds up nothing else."""

import contextlib
import itertools
import re
import shutil
import threading
import time

import pytest
from harness import free_port, pb, run_takens, run_takensd, sine, wait_for_sources, wait_until
from harness.old_broker import OldBroker

T0 = 1798761600
RIDGE = ("--model", "ridge")
COUNTED = ("--stamp=false", *RIDGE)  # Each message is then a step, so one that came twice would show.


@contextlib.contextmanager
def publishing(peer, topic):
    """Publishes without a pause, and lists what the broker has acknowledged."""
    acknowledged, stop = [], threading.Event()

    def publish():
        for i in itertools.takewhile(lambda _: not stop.is_set(), itertools.count()):
            peer.publish(topic, i % 7)
            acknowledged.append(i)

    (thread := threading.Thread(target=publish)).start()
    try:
        yield acknowledged
    finally:
        stop.set()
        thread.join()


def samples_after_all(daemon, broker, stream, last_topic):
    """The stream's samples, once a last message has come the same way as they did."""
    broker.peer().publish(last_topic, 1)
    daemon.wait_for(last_topic)
    wait_until(lambda: daemon.counter("queued_inputs") == 0)
    return daemon.status(stream).counters["samples"]


@pytest.mark.parametrize("filters", [["a/+"], ["a/+", "a/x"]])
@pytest.mark.parametrize("old", [False, True])
def test_restarts_under_load_lose_and_repeat_nothing(start_daemon, broker, filters, old):
    with OldBroker(broker) as old_broker:
        flags = [f"--subscribe={(old_broker if old else broker).url}/{one}" for one in filters]
        daemon = wait_for_sources(start_daemon(*flags, *COUNTED))
        with publishing(broker.peer(), "a/x") as acknowledged:
            for _ in range(3):
                daemon.wait_for_samples("a/x", len(acknowledged) + 50)
                assert daemon.stop() == 0
                enough = len(acknowledged) + 50
                wait_until(lambda enough=enough: len(acknowledged) > enough)
                daemon = start_daemon(*flags, *COUNTED)
        daemon.wait_for_samples("a/x", len(acknowledged))
        assert samples_after_all(daemon, broker, "a/x", "a/last") == len(acknowledged)
        assert "reconnecting" not in daemon.log
        assert daemon.stop() == 0


def test_a_broker_that_saves_its_sessions_may_restart_too(start_daemon, start_broker, tmp_path):
    broker = start_broker(f"persistence true\npersistence_location {tmp_path}/")
    assert wait_for_sources(start_daemon("--subscribe", broker.url, *COUNTED)).stop() == 0
    broker.peer().publish("a", [1, 2])
    broker.stop(gently=True)
    broker.start()
    broker.peer().publish("a", 3)
    assert samples_after_all(start_daemon("--subscribe", broker.url, *COUNTED), broker, "a", "last") == 3


def test_a_backlog_beyond_the_daemons_queue_waits_at_the_broker(start_daemon, broker):
    assert wait_for_sources(start_daemon("--subscribe", broker.url, *COUNTED)).stop() == 0
    sensor = broker.peer()
    for _ in range(50):
        sensor.publish("a", "[" + "1," * 5000 + "1]" + " " * (1 << 20))
    daemon = start_daemon("--subscribe", broker.url, "--lockstep", *COUNTED)
    assert samples_after_all(daemon, broker, "a", "last") == 50 * 5001


def test_a_session_follows_a_moved_directory_but_not_a_copy(start_daemon, broker, tmp_path):
    flags = ["--subscribe", broker.url, *COUNTED]
    assert wait_for_sources(start_daemon(*flags)).stop() == 0
    broker.peer().publish("kept", 1)
    (tmp_path / "state").rename(tmp_path / "moved")
    original = start_daemon(*flags, "--state-dir", tmp_path / "moved")
    original.wait_for("kept")
    assert original.stop() == 0

    shutil.copytree(tmp_path / "moved", tmp_path / "copy")
    both = [wait_for_sources(start_daemon(*flags, "--state-dir", tmp_path / n)) for n in ("copy", "moved")]
    broker.peer().publish("live", 1)
    for daemon in both:
        daemon.wait_for("live")
        assert "reconnecting" not in daemon.log


def test_some_sessions_are_clean(start_daemon, broker):
    wait_for_sources(start_daemon("--subscribe", broker.url, "--mqtt-clean-session"))
    wait_for_sources(start_daemon("--subscribe", broker.url, "--no-state"))
    broker.peer().publish("a", {"value": 1, "ts": T0}, retain=True)
    assert run_takens("probe", broker.url, "--count", 1, "--wait", "1m").returncode == 0
    assert re.findall(r"as takens\w+ \(p5, c(\d)", broker.log_path.read_text()) == ["1"] * 3


def test_a_reload_keeps_a_changed_sources_session_and_ends_a_removed_ones(start_daemon, broker, tmp_path):
    def reload(settings):
        config.write_text(settings)
        assert daemon.reload()

    config = tmp_path / "takensd.toml"
    config.write_text(source := f'subscribe = "{broker.url}/a/#"\n')
    daemon = wait_for_sources(start_daemon("--config", config, *COUNTED))
    with publishing(broker.peer(), "a/x") as acknowledged:
        daemon.wait_for_samples("a/x", 50)
        reload(source + 'source_timeout = "20s"')
        daemon.wait_for_samples("a/x", len(acknowledged) + 50)
    assert samples_after_all(daemon, broker, "a/x", "a/first") == len(acknowledged)

    reload("")
    wait_until(lambda: len(re.findall(r"Client takens\w+ disconnected", broker.log_path.read_text())) == 2)
    broker.peer().publish("a/x", 1)
    reload(source)
    assert samples_after_all(wait_for_sources(daemon), broker, "a/x", "a/last") == len(acknowledged)


def test_overlapping_sources_feed_each_stream_once(start_daemon, broker, tmp_path):
    config = tmp_path / "takensd.toml"
    config.write_text(f"""
        subscribe = ["{broker.url}/p/#", "mqtt://localhost:{broker.port}/+/t"]

        [[source]]
        subscribe = "{broker.url}/p/+"
        map = {{ "/value" = "{{topic}}", "/rh" = "{{topic}}/rh" }}
        """)
    daemon = wait_for_sources(start_daemon("--config", config, *COUNTED))
    sensor = broker.peer()
    for _ in range(20):
        sensor.publish("p/t", {"value": 1, "rh": 2})
    wait_until(lambda: daemon.counter("messages") == 60)
    assert [daemon.wait_for_samples(name, 20).origin for name in ("p/t", "p/t/rh")] == [20, 20]
    assert daemon.counter("samples") == 40


def test_two_brokers_do_not_overlap(start_daemon, start_broker):
    brokers = [start_broker(), start_broker()]
    daemon = wait_for_sources(start_daemon(*(f"--subscribe={one.url}" for one in brokers), *COUNTED))
    for broker in brokers:
        broker.peer().publish("a", 1)
    daemon.wait_for_samples("a", 2)


@pytest.mark.parametrize("timed", [False, True])
def test_with_hold_a_retained_message_is_the_present_value(start_daemon, broker, tmp_path, timed):
    def publish(value):
        for topic in ("level", "other"):
            sensor.publish(
                topic, {"value": value} | ({"ts": time.time()} if timed else {}), retain=True, qos=0
            )

    config = tmp_path / "takensd.toml"
    config.write_text('[[stream]]\nmatch = "level"\nhold = true\nstep = "20ms"\nalarm_above = 95')
    flags = ["--config", config, "--subscribe", broker.url, *RIDGE]
    sensor = broker.peer()
    daemon = wait_for_sources(start_daemon(*flags))
    publish(60)
    daemon.wait_for("level", lambda status: status.state == pb.STATE_READY)
    assert daemon.stop() == 0

    publish(99)  # At QoS 0, which no session keeps.
    sensor.publish("flushed", b"")  # The broker has those before it confirms this.
    daemon = start_daemon(*flags)
    status = daemon.wait_for(
        "level", lambda s: s.last_value == 99 and s.alarms[0].state == pb.Alarm.STATE_FIRING
    )
    daemon.wait_for("level", lambda later: later.origin > status.origin + 5 and later.last_value == 99)
    assert daemon.wait_for_samples("other", 1 + timed).counters["samples"] == 1 + timed


@pytest.mark.parametrize("retained_live", [False, True])
@pytest.mark.parametrize("queued", [False, True])
def test_an_old_retained_message_overrides_no_later_reading(start_daemon, broker, retained_live, queued):
    flags = ["--subscribe", broker.url, "--hold", "--step", "1s", *RIDGE]
    sensor = broker.peer()
    if not retained_live:
        sensor.publish("level", 60, retain=True)
    daemon = wait_for_sources(start_daemon(*flags))
    if retained_live:
        sensor.publish("level", 60, retain=True)
    daemon.wait_for_samples("level", 1)
    if not queued:
        sensor.publish("level", 99)
        daemon.wait_for_samples("level", 2)
    assert daemon.stop() == 0
    if queued:
        sensor.publish("level", 99)

    for _ in range(2):
        daemon = start_daemon(*flags)
        wait_until(lambda daemon=daemon: daemon.counter("retained_skipped_samples") == 1)
        assert daemon.wait_for_samples("level", 2).counters["samples"] == 2
        assert daemon.stop() == 0


def test_the_log_says_when_a_session_is_new(start_daemon, broker):
    for topics, is_new in [("a/+", True), ("a/+", False), ("a/#", True)]:
        daemon = start_daemon("--subscribe", f"{broker.url}/{topics}")
        daemon.wait_for_log(": connected")
        assert ("has no session" in daemon.log) == is_new
        assert daemon.stop() == 0


def test_an_old_retained_time_is_read_once_however_often_it_comes(start_daemon, start_broker, tmp_path):
    broker = start_broker(f"persistence true\npersistence_location {tmp_path}/")
    broker.peer().publish("a", {"value": 9, "ts": T0}, retain=True)
    daemon = start_daemon("--subscribe", broker.url, *RIDGE)
    daemon.wait_for("a")
    broker.stop(gently=True)
    broker.start()
    wait_until(lambda: daemon.counter("retained_skipped_samples") == 1)
    assert daemon.status("a").counters["samples"] == 1


def raise_alarms(daemon, *streams):
    for stream in streams:
        daemon.send(stream, sine(500))


ALARMING = ("--alarm-above", 0.5, "--lockstep", "--threads", 1, *RIDGE)


@pytest.mark.parametrize("rule", ["acl", "max_packet_size 1000", "message_size_limit 450"])
def test_mqtt_5_says_what_it_refuses(start_daemon, start_broker, tmp_path, rule):
    (tmp_path / "acl").write_text("topic readwrite takens/+/fine\n")
    broker = start_broker("allow_anonymous true\n" + rule.replace("acl", f"acl_file {tmp_path}/acl"))
    listener = broker.peer("takens/event/fine")
    daemon = start_daemon("--mqtt-publish", f"mqtt://127.0.0.1:{broker.guarded_port}", *ALARMING)
    raise_alarms(daemon, "+" * 255, "fine")
    assert listener.receive()[1]["kind"] == "KIND_THRESHOLD"
    wait_until(lambda: daemon.counter("mqtt_dropped_events"))
    assert daemon.counter("mqtt_refused") >= daemon.counter("mqtt_dropped_events")
    daemon.wait_for_log('refused a message on "takens/event/%2B')


def test_a_broker_without_qos_1_gets_events_at_qos_0(start_daemon, start_broker):
    broker = start_broker("allow_anonymous true\nmax_qos 0")
    listener = broker.peer("takens/event/a")
    daemon = start_daemon("--mqtt-publish", f"mqtt://127.0.0.1:{broker.guarded_port}", *ALARMING)
    raise_alarms(daemon, "a")
    assert listener.receive()[0].qos == 0


@pytest.mark.parametrize("hangs_up", [True, False])
def test_an_event_that_mqtt_3_refuses_is_dropped_and_blocks_nothing(start_daemon, broker, hangs_up):
    listener = broker.peer("takens/event/#")
    fine = [f"fine{i}" for i in range(25)]
    with OldBroker(broker, b"event/poison", hangs_up) as old:
        daemon = start_daemon("--mqtt-publish", old.url, "--source-timeout", "1s", *ALARMING)
        raise_alarms(daemon, "poison", *fine)
        heard = set()
        while heard != set(fine):
            heard.add(listener.receive()[1]["stream"])
        wait_until(lambda: daemon.counter("mqtt_refused"))
        assert daemon.counter("mqtt_dropped_events")
        assert set(re.findall('refused a message on "(.*?)"', daemon.log)) == {"takens/event/poison"}


def test_a_forecast_that_mqtt_3_hangs_up_on_ceases_to_be_sent(start_daemon, broker):
    listener = broker.peer("takens/forecast/fine")
    with OldBroker(broker, b"forecast/poison") as old:
        daemon = start_daemon("--mqtt-publish", old.url, *RIDGE)
        wait_until(lambda: daemon.send("poison", sine(20)) or daemon.counter("mqtt_refused"))
        connections = broker.log_path.read_text().count(" as takens")
        for _ in range(5):
            daemon.send("poison", sine(20))
            daemon.send("fine", sine(20))
            listener.receive()
        assert broker.log_path.read_text().count(" as takens") <= connections + 1


TWO_SOURCES = 'subscribe = "mqtts://a.invalid"\n[[source]]\nsubscribe = "mqtts://b.invalid"\n'


@pytest.mark.parametrize(
    ("settings", "allowed"),
    [
        ('subscribe = ["mqtts://a.invalid/x", "mqtts://A.invalid:9/y"]', True),
        ('subscribe = ["mqtts://a.invalid", "mqtts://b.invalid"]', False),
        ('subscribe = "mqtts://a.invalid"\nmqtt_publish = "mqtts://b.invalid"', False),
        (TWO_SOURCES + 'mqtt_user = "x"', False),
        (TWO_SOURCES + 'mqtt_password_file = ""', True),
    ],
)
def test_a_top_level_password_serves_one_host(tmp_path, settings, allowed):
    (tmp_path / "password").write_text("horse\n")
    (config := tmp_path / "takensd.toml").write_text(
        f'mqtt_user = "me"\nmqtt_password_file = "password"\n{settings}'
    )
    result = run_takensd("--check-config", "--config", config)
    assert (result.returncode, "[[source]]" in result.stderr) == ((0, False) if allowed else (2, True))


def test_probe_keeps_a_files_password_for_its_host(tmp_path):
    (tmp_path / "password").write_text("horse\n")
    settings = 'mqtt_user = "me"\nmqtt_password_file = "password"\nsubscribe = "mqtts://a.invalid"'
    (config := tmp_path / "takensd.toml").write_text(settings)
    result = run_takens("probe", "--config", config, f"mqtt://127.0.0.1:{free_port()}")
    assert result.returncode == 2 and "a.invalid" in result.stderr
