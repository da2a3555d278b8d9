"""State that a release saved opens whole. tests/fixtures/format-1/README.md describes the files."""

import base64
import hashlib
import json
import lzma
import resource
import shutil
import urllib.parse

import numpy as np
import pytest
from harness import ROOT, TAKENSD, pb, wait_until
from harness.daemon import FREE_SOCKETS
from harness.programs import run

FIXTURE = ROOT / "tests/fixtures/format-1"
FLAGS = ("--config", FIXTURE / "takensd.toml", "--lockstep")
CHECKSUMS = {
    "continued.json.xz": "c18fe25d4358ff824e45088b858a95c388034d114bf3f081d4795abe7b85fa14",
    "kafka.json.xz": "c82688957b532e6393957668818b572828e07c8bd33c8a1ca159abb0838221ea",
    "restored.json.xz": "b51e2a5abe3a33d9625ca6bf1cd4a9af90a80c90996669b6881492273b13f6d8",
    "state.db": "0d1b57912ebe0d49092902af214a8c2767923a97da0dff1a44d0788c8399c9bf",
    "state.db-wal": "2ce17bb616ce7d3124bad6d30f4d54222aecc413145307a6c450edfcb239b2d9",
    "takensd.toml": "713ae419561f1f80bedbd3473d5054b0641acf574442ec73a55a5c53d7a20bcb",
}
KEPT_FIELDS = (
    *("state", "origin", "sequence", "horizon_steps", "step_ns", "last_time_ns", "last_value"),
    *("history_steps", "observed_steps", "anomaly", "changing"),
)
MOST_ERROR = 1.05  # As a multiple of the release's.


def recorded(name):
    return json.loads(lzma.decompress((FIXTURE / name).read_bytes()))


def install_fixture(folder):
    (state := folder / "state").mkdir()
    for name in ("state.db", "state.db-wal"):
        shutil.copy(FIXTURE / name, state)
    return state


def history_of(daemon, stream):
    code, body = daemon.request(f"/api/v1/history?steps=16384&stream={urllib.parse.quote(stream)}")
    assert code == 200, body
    return json.loads(body)


def readings_of(answer):
    return np.array(answer["history"]["values"], dtype=float)


def assert_restored(daemon, expected):
    assert set(daemon.streams()) == set(expected)
    for stream, theirs in expected.items():
        origin = int(theirs["status"]["origin"])
        daemon.wait_for(stream, lambda status, origin=origin: status.origin >= origin and not status.training)
        ours = history_of(daemon, stream)
        for field in KEPT_FIELDS:
            assert ours["status"].get(field) == theirs["status"].get(field), (stream, field)
        assert theirs["status"]["counters"].items() <= ours["status"]["counters"].items(), stream
        assert [(alarm["side"], alarm["limit"], alarm["state"]) for alarm in ours["status"]["alarms"]] == [
            (alarm["side"], alarm["limit"], alarm["state"]) for alarm in theirs["status"]["alarms"]
        ]
        np.testing.assert_allclose(readings_of(ours), readings_of(theirs), rtol=1e-12, err_msg=stream)
    assert daemon.counter("damaged_records") == daemon.counter("damaged_streams") == 0


def mean_error(forecasts, end):
    readings = readings_of(end)
    first = end["history"]["last_step"] - len(readings)
    errors = []
    for origin, values in forecasts:
        outcomes = readings[origin - first :][: len(values)]
        errors.extend(np.abs(outcomes - values[: len(outcomes)]))
    return np.nanmean(errors)


def test_the_fixture_is_as_the_release_wrote_it():
    assert {
        name: hashlib.sha256((FIXTURE / name).read_bytes()).hexdigest() for name in CHECKSUMS
    } == CHECKSUMS


def test_a_released_database_opens_whole_and_forecasts_as_well(start_daemon, tmp_path):
    install_fixture(tmp_path)
    daemon = start_daemon(*FLAGS)
    assert_restored(daemon, recorded("restored.json.xz"))

    ratios = {}
    subscriber, listener = daemon.subscribe("forecast/"), daemon.subscribe("event/")
    for stream, theirs in recorded("continued.json.xz").items():
        for i, value in enumerate(theirs["values"]):
            daemon.send(stream, [value], theirs["times_ns"][i : i + 1])
        ours = [subscriber.forecast() for _ in theirs["forecasts"]]
        assert [(f.stream, f.origin, f.sequence, f.start_time_ns) for f in ours] == [
            (stream, f["origin"], f["sequence"], f["start_time_ns"]) for f in theirs["forecasts"]
        ]
        our_error = mean_error([(f.origin, f.values) for f in ours], theirs["end"])
        their_error = mean_error([(f["origin"], f["values"]) for f in theirs["forecasts"]], theirs["end"])
        rounding = 1e-6 * np.nanstd(readings_of(theirs["end"]))
        ratios[stream] = (our_error + rounding) / (their_error + rounding)
    print({stream: round(float(ratio), 3) for stream, ratio in ratios.items()})
    assert max(ratios.values()) <= MOST_ERROR

    # Events that were open are not announced again, and each ends once: the alarm only with this reset.
    daemon.send("tank", reset=True)
    events = [listener.event()]
    while not (events[-1].stream == "tank" and events[-1].kind == pb.Event.KIND_THRESHOLD):
        events.append(listener.event())
    assert events[-1].ended and events[-1].detail == "the stream was reset"
    for stream, kind in (("jumped", "KIND_CHANGE"), ("jumped", "KIND_ANOMALY"), ("spiked", "KIND_ANOMALY")):
        assert next(e for e in events if e.stream == stream and e.kind == pb.Event.Kind.Value(kind)).ended


def test_a_salvage_that_the_release_left_half_done_is_finished(start_daemon, tmp_path):
    state = install_fixture(tmp_path)
    for suffix in ("", "-wal"):
        (state / f"state.db{suffix}").rename(state / f"state.db.salvaged{suffix}")
    assert_restored(start_daemon(*FLAGS), recorded("restored.json.xz"))


def test_an_upgrade_with_no_room_says_so_and_loses_nothing(start_daemon, tmp_path):
    state = install_fixture(tmp_path)
    limit = (100_000, 100_000)
    refused = start_daemon(
        *FLAGS, wait=False, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit)
    )
    assert refused.process.wait() == 1
    assert "upgrading it needs room for a copy of about 2 MB" in refused.log
    assert sorted(file.name for file in state.iterdir()) == ["state.db", "state.db-wal"]
    assert_restored(start_daemon(*FLAGS), recorded("restored.json.xz"))


def test_a_kill_at_any_step_of_the_upgrade_loses_nothing(start_daemon, tmp_path):
    """strace kills the daemon just before each of its renames, and at writes spread over the copy."""
    expected = recorded("restored.json.xz")
    steps = [*(("/^rename", n) for n in (1, 2, 3, 4)), *(("pwrite64", n) for n in (1, 150, 300))]
    for number, (call, count) in enumerate(steps):
        (folder := tmp_path / str(number)).mkdir()
        state = install_fixture(folder)
        flags = (*FLAGS, *FREE_SOCKETS, "--http", "off", "--state-dir", state)
        killed = run(
            "strace", "-e", f"trace={call}", "-e", f"inject={call}:signal=KILL:when={count}", TAKENSD, *flags
        )
        assert "killed by SIGKILL" in killed.stderr

        daemon = start_daemon(*FLAGS, folder=folder)
        assert_restored(daemon, expected)
        assert daemon.stop() == 0
        for suffix in ("", "-wal"):
            assert (state / f"state.db.old-1{suffix}").read_bytes() == (
                FIXTURE / f"state.db{suffix}"
            ).read_bytes()
        assert {file.name for file in state.iterdir()} <= {
            "state.db",
            "state.db-wal",
            "state.db.old-1",
            "state.db.old-1-wal",
        }


def fill_released_topics(cluster):
    topics = recorded("kafka.json.xz")
    cluster.rename("released")
    cluster.create(cluster.input)
    cluster.create(cluster.state, cleanup_policy="compact")
    for topic, records in ((cluster.input, topics["samples"]), (cluster.state, topics["state"])):
        for record in records:
            cluster.produce(
                record["key"], base64.b64decode(record["value"]), topic, partition=record["partition"]
            )
    cluster.flush()
    return topics


@pytest.mark.kafka
def test_released_topics_open_whole(cluster):
    topics = fill_released_topics(cluster)
    worker = cluster.start_worker(*FLAGS)
    wait_until(lambda: cluster.committed() == len(topics["samples"]), "the samples to be read")
    assert_restored(worker, topics["restored"])
    assert worker.stop() == 0

    # Some checkpoints have now been written again, and the others are still the release's.
    successor = cluster.start_worker(*FLAGS)
    cluster.wait_until_shared(successor)
    assert_restored(successor, topics["restored"])
    assert successor.stop() == 0

    # 0.1.0 stops at a marker of any other version, before it writes.
    markers = {
        record.partition(): record.value()
        for record in cluster.records(cluster.state)
        if record.key() == b"marker"
    }
    assert [marker[0] for marker in markers.values()] == [2, 2]


@pytest.mark.kafka
def test_a_worker_stops_at_a_later_format_and_leaves_the_state_alone(cluster):
    first = cluster.start_worker("--model", "ridge")
    cluster.send("a", [1, 2, 3])
    cluster.forecast("a")
    assert first.stop() == 0
    for partition in range(cluster.partition_count):
        cluster.produce("marker", b"\x03 and whatever that format has", cluster.state, partition=partition)
    cluster.flush()

    def saved():
        return sorted(
            (r.partition(), r.offset()) for r in cluster.records(cluster.state) if r.key() != b"owner"
        )

    before = saved()
    assert "a newer Takens wrote it, in format version 3" in cluster.failure_of_worker()
    assert saved() == before
