"""Several sensors under one topic, and times that only a stream's earlier ones can settle."""

import contextlib
import json
import shutil
import sqlite3
import time

import pytest
from harness import pb, run_takens, wait_until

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


def saved_names(daemon):
    """Stops it."""
    assert daemon.stop() == 0
    with contextlib.closing(sqlite3.connect(daemon.state_dir / "sources.db")) as database:
        return [stream for (stream,) in database.execute("SELECT stream FROM sensors ORDER BY stream")]


def test_streams_forgotten_by_pattern_or_for_silence_leave_no_names_behind(start_daemon):
    daemon = start_daemon("--format", "text", *RIDGE)
    for topic in ("boiler", "tank"):
        daemon.send_frames(topic, "a 1\nb 2")
    wait_for_values(daemon, tank_b=2)
    assert run_takens("forget", "--match", "b*", "--to", daemon.ingest, "--http", daemon.http).returncode == 0
    assert saved_names(daemon) == ["tank", "tank/b"]

    daemon = start_daemon("--format", "text", "--forget-after", "1s", *RIDGE)
    daemon.send_frames("tank", "a 1\nb 2")  # Or a new value would spare them for an hour.
    wait_until(lambda: not daemon.streams())
    assert saved_names(daemon) == []


def test_streams_that_gave_way_leave_no_names_behind(start_daemon):
    # With hold they cannot sleep.
    daemon = start_daemon("--format", "text", "--max-streams", 1, "--hold", "--step", "1h", *RIDGE)
    for topic in "abc":
        daemon.send_frames(topic, "temp 1")
        daemon.wait_for(topic)
    assert saved_names(daemon) == ["c"]


def test_a_sleeping_stream_keeps_its_name(start_daemon):
    daemon = start_daemon("--format", "text", "--max-streams", 1, *RIDGE)
    for value in (19, 20):
        daemon.send_frames("boiler", f"temp {value}")
    wait_until(lambda: daemon.send_frames("tank", "level 1") or daemon.status("tank"))
    assert daemon.status("boiler").asleep
    assert daemon.stop() == 0

    daemon = start_daemon("--format", "text", *RIDGE)
    daemon.send_frames("boiler", "flow 3\ntemp 21")
    wait_for_values(daemon, boiler=21, boiler_flow=3)


@pytest.mark.parametrize("place", ["same directory", "empty directory"])
def test_a_restored_backup_routes_sensors_as_before(start_daemon, tmp_path, place):
    def give_the_topic_to(daemon, name):
        assert run_takens("forget", "boiler", "--to", daemon.ingest, "--http", daemon.http).returncode == 0
        daemon.send_frames("boiler", f"{name} 5")
        wait_for_values(daemon, boiler=5)
        assert daemon.stop() == 0

    flags, backup = ["--format", "text", *RIDGE], tmp_path / "takens.db"
    daemon = start_daemon(*flags)
    daemon.send_frames("boiler", "temp 20\npressure 1000")
    for i in range(100):
        daemon.send_frames(f"uptime {i % 5} {123_456 + 1000 * i}")
    daemon.wait_for("uptime", lambda status: status.last_time_ns == 222_456 * 10**6)
    assert run_takens("backup", backup, "--http", daemon.http).returncode == 0
    give_the_topic_to(daemon, "flow")

    for path in daemon.state_dir.glob("state.db*" if place == "same directory" else "*"):
        path.unlink()
    shutil.copy(backup, daemon.state_dir / "state.db")
    daemon = start_daemon(*flags)
    daemon.send_frames("uptime 0 223456")
    daemon.send_frames("boiler", "flow 3\ntemp 21\npressure 999")
    wait_for_values(daemon, boiler=21, boiler_pressure=999, boiler_flow=3)
    assert daemon.status("uptime").last_time_ns == 223_456 * 10**6

    # The backup's names are taken only once.
    give_the_topic_to(daemon, "level")
    daemon = start_daemon(*flags)
    daemon.send_frames("boiler", "temp 22\nlevel 6")
    wait_for_values(daemon, boiler=6, boiler_temp=22)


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
def test_a_worker_frees_the_name_of_a_stream_that_it_forgets(cluster):
    worker = cluster.start_worker("--format", "text", "--forget-after", "3s", *RIDGE)
    cluster.produce("boiler", b"temp 20")
    worker.wait_for_log('"boiler": it has been silent')
    cluster.produce("boiler", b"flow 3")
    wait_for_values(worker, boiler=3)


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
