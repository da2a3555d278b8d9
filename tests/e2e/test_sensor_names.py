"""Several sensors under one topic, and times that only a stream's earlier ones can settle."""

import json
import time

import pytest
from harness import pb, run_takens

RIDGE = ("--model", "ridge")
PAYLOADS = {
    "line": ("text", "{} {}".format),
    "prefix": ("json", '{} {{"value": {}}}'.format),
    "key": ("json", lambda name, value: json.dumps({"sensor": name, "value": value})),
}


def wait_for_values(daemon, **values):
    for name, value in values.items():
        daemon.wait_for(name.replace("_", "/"), lambda status, value=value: status.last_value == value)


@pytest.mark.parametrize("ending", ["stop", "kill"])
@pytest.mark.parametrize("form", PAYLOADS)
def test_the_first_name_keeps_the_topics_stream(start_daemon, form, ending):
    payload_format, payload = PAYLOADS[form]
    daemon = start_daemon("--format", payload_format, *RIDGE)
    for reading in [("temp", 20), ("pressure", 1000)]:
        daemon.send_frames("boiler", payload(*reading))
    wait_for_values(daemon, boiler=20, boiler_pressure=1000)
    assert 'has the stream "boiler/pressure"' in daemon.log
    getattr(daemon, ending)()

    daemon = start_daemon("--format", payload_format, *RIDGE)
    for reading in [("flow", 3), ("temp", 21), ("pressure", 999)]:
        daemon.send_frames("boiler", payload(*reading))
    wait_for_values(daemon, boiler=21, boiler_pressure=999, boiler_flow=3)


def test_a_stream_saved_with_no_name_goes_to_the_first_and_forget_frees_it(start_daemon):
    daemon = start_daemon(*RIDGE)
    daemon.send("boiler", [19])
    daemon.wait_for("boiler")
    daemon.stop()

    daemon = start_daemon("--format", "text", *RIDGE)
    daemon.send_frames("boiler", "old 20\npressure 1000")
    assert daemon.wait_for_samples("boiler", 2).last_value == 20
    assert run_takens("forget", "boiler", "--to", daemon.ingest, "--http", daemon.http).returncode == 0
    daemon.send_frames("boiler", "pressure 999\nnew 21")
    wait_for_values(daemon, boiler=21, boiler_pressure=999)


def test_a_branch_has_its_topics_rules_unless_it_has_its_own(start_daemon, tmp_path):
    config = tmp_path / "takensd.toml"
    config.write_text("""
        stream = [
            { match = "*", horizon = 8 },
            { match = "tank", alarm_above = 95 },
            { match = "tank/own", horizon = 4 },
        ]""")
    flags = ["--config", config, "--format", "json", *RIDGE]
    for run in (1, 2):
        daemon = start_daemon(*flags)
        daemon.send("tank/other", [99] * 30)
        for device, value in [("a", 60), ("b", 99), ("own", 99)] * 30:
            daemon.send_frames("tank", json.dumps({"device": device, "value": value}))
        assert daemon.wait_for_samples("tank/b", 30 * run).alarms[0].state == pb.Alarm.STATE_FIRING
        assert not any(daemon.wait_for_samples(name, 30 * run).alarms for name in ("tank/own", "tank/other"))
        assert daemon.stop() == 0


def test_a_damaged_file_of_names_is_set_aside(start_daemon, tmp_path):
    (tmp_path / "state").mkdir()
    (tmp_path / "state/sources.db").write_text("rubbish" * 1000)
    daemon = start_daemon("--format", "text", *RIDGE)
    daemon.send_frames("t", "a 1\nb 2")
    wait_for_values(daemon, t=1, t_b=2)
    assert "is set aside" in daemon.log and not daemon.daemon_status().problems


def test_probe_shows_the_streams(broker):
    broker.peer().publish("boiler", "temp 20 1798761600\npressure 1000 1798761600", retain=True)
    output = run_takens("probe", broker.url, "--format", "text", "--count", 1, "--wait", "1m").stdout
    assert "-> boiler = 20 at" in output and "-> boiler/pressure = 1000 at" in output


def test_an_uptime_in_milliseconds_gives_the_true_step(start_daemon):
    daemon = start_daemon("--format", "text", *RIDGE)
    for i in range(100):
        daemon.send_frames(f"a {i % 5} {123_456 + 1000 * i}")
    status = daemon.wait_for("a", lambda status: status.last_time_ns == 222_456 * 10**6)
    assert (status.step_ns, status.observed_steps) == (10**9, 100)


def test_local_times_run_evenly_through_the_repeated_hour_and_a_restart(start_daemon):
    autumn = 1_729_990_800  # When Berlin's clocks went back in 2024.
    for minutes in (range(-180, 0), range(20), range(20, 120)):
        daemon = start_daemon("--format", "text", "--timezone", "Europe/Berlin", *RIDGE)
        for minute in minutes:
            clock = time.gmtime(autumn + 60 * minute + (7200 if minute < 0 else 3600))
            daemon.send_frames(f"a {minute % 7} {time.strftime('%F %T', clock)}")
        status = daemon.wait_for_samples("a", 180 + minutes.stop)
        assert daemon.stop() == 0
    assert (status.observed_steps, status.last_time_ns) == (300, (autumn + 60 * 119) * 10**9)


@pytest.mark.kafka
def test_a_name_follows_its_stream_to_another_worker(cluster):
    worker = cluster.start_worker("--format", "text", *RIDGE)
    cluster.produce("boiler", b"temp 20\npressure 1000")
    wait_for_values(worker, boiler=20, boiler_pressure=1000)
    assert worker.stop() == 0

    worker = cluster.start_worker("--format", "text", *RIDGE)
    cluster.produce("boiler", b"flow 3\ntemp 21\npressure 999")
    wait_for_values(worker, boiler=21, boiler_pressure=999, boiler_flow=3)


@pytest.mark.kafka
def test_a_bridge_keeps_its_names_and_its_session(cluster, broker):
    worker = cluster.start_worker(*RIDGE)
    flags = ["--subscribe", broker.url, "--format", "text", "--stamp=false"]
    bridge = cluster.start_bridge(*flags)
    bridge.wait_for_log("#: connected")
    broker.peer().publish("boiler", "temp 20\npressure 1000")
    wait_for_values(worker, boiler=20, boiler_pressure=1000)
    assert bridge.stop() == 0

    broker.peer().publish("boiler", "flow 3\ntemp 21\npressure 999")
    cluster.start_bridge(*flags)
    wait_for_values(worker, boiler=21, boiler_pressure=999, boiler_flow=3)
