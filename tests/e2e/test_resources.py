"""Memory, threads, sleep, damage, stopping, health and backups, against the real daemon."""

import os
import resource
import select
import socket
import stat
from pathlib import Path

import pytest
from harness import TIMEOUT, batch, run_takens, sine, wait_until

RIDGE = ("--model", "ridge")
MIB = 2**20


def peak_resident_bytes(daemon):
    lines = Path(f"/proc/{daemon.process.pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) * 1024 for line in lines if line.startswith("VmHWM"))


def thread_names(daemon):
    return [path.read_text().strip() for path in Path(f"/proc/{daemon.process.pid}/task").glob("*/comm")]


def limit_address_space():
    resource.setrlimit(resource.RLIMIT_AS, (400 * MIB, 400 * MIB))


def wait_until_trained(daemon):
    names = ("queued_inputs", "waiting_jobs", "running_jobs")
    wait_until(lambda: not any(map(daemon.daemon_status().counters.get, names)))


@pytest.mark.parametrize(
    ("flags", "options"), [(["--max-memory", "150M"], {}), ([], {"preexec_fn": limit_address_space})]
)
def test_memory_stays_within_its_limit_while_the_admitted_streams_grow(start_daemon, flags, options):
    daemon = start_daemon(*RIDGE, "--history", 100_000, "--training-cores", 1, *flags, **options)
    for i in range(600):
        daemon.send(f"s{i}", sine(100))
    wait_until(lambda: daemon.counter("samples") + daemon.counter("refused_samples") == 60_000)
    # Samples are counted as they are queued, before their streams exist.
    wait_until(lambda: 100 * len(daemon.streams()) == daemon.counter("samples"))
    admitted = daemon.streams()
    assert 30 < len(admitted) < 600
    assert "--max-memory" in daemon.daemon_status().problems[0]
    daemon.wait_for_log("refused the stream.*--max-memory")

    values = sine(100_000, start=100)
    for stream in admitted:
        daemon.send(stream, values)
        assert daemon.wait_for_samples(stream, 100_100).history_steps == 100_000
    assert peak_resident_bytes(daemon) < daemon.counter("memory_limit_bytes") <= 400 * MIB


def test_the_soft_limit_on_open_files_is_raised_to_the_hard_one(start_daemon):
    daemon = start_daemon(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (128, 1000)))
    assert resource.prlimit(daemon.process.pid, resource.RLIMIT_NOFILE) == (1000, 1000)


def test_threads_follow_affinity(start_daemon):
    core = min(os.sched_getaffinity(0))
    daemon = start_daemon(preexec_fn=lambda: os.sched_setaffinity(0, {core}))
    names = wait_until(lambda: "takens-train" in (names := thread_names(daemon)) and names)
    assert (names.count("takens-shard"), names.count("takens-train")) == (1, 1)


def test_a_silent_stream_makes_room_by_sleeping_and_keeps_its_metrics(start_daemon):
    daemon = start_daemon(*RIDGE, "--max-streams", 1, "--alarm-above", 5, "--stale-after", "1s")
    daemon.send("old", sine(600))
    daemon.wait_for("old", lambda status: status.accuracy.error and not status.training)
    wait_until(lambda: daemon.send("new", [1]) or daemon.status("new"))

    assert daemon.wait_for("old", lambda status: status.asleep).forecast.values
    assert list(daemon.streams()) == ["new", "old"]
    metrics = daemon.request("/metrics")[1].decode()
    assert 'takens_stream_state{stream="old",state="stale"} 1' in metrics
    assert 'takens_forecast{stream="old",lead="1"}' in metrics
    assert "asleep" in run_takens("status", "--http", daemon.http).stdout

    daemon.send("old", sine(1, start=600))
    woken = daemon.wait_for_samples("old", 601)
    assert not woken.asleep
    assert woken.forecast.values == pytest.approx(sine(32, start=601), abs=0.05)


@pytest.mark.parametrize("flags", [[], ["--no-state"], ["--hold", "--step", "100ms"]])
def test_forget_after_deletes_a_silent_stream_and_says_so(start_daemon, flags):
    daemon = start_daemon(*RIDGE, "--forget-after", "1s", *flags)
    daemon.send("a", sine(100))
    daemon.wait_for_log('"a": it has been silent for --forget-after')
    wait_until(lambda: not daemon.streams())
    assert daemon.counter("forgotten_streams") == 1


def test_forget_takes_names_literally_and_patterns_only_with_match(daemon):
    for stream in ("t*", "t1", "t/2", "other"):
        daemon.send(stream, sine(100))
        daemon.wait_for_samples(stream, 100)
    flags = ["--to", daemon.ingest, "--http", daemon.http]

    assert run_takens("forget", "t*", *flags).returncode == 0
    assert list(daemon.streams()) == ["other", "t/2", "t1"]
    assert "Forgot 2 streams" in run_takens("forget", "--match", "t*", *flags).stderr
    assert list(daemon.streams()) == ["other"]
    assert run_takens("forget", "--match", "t*", *flags).returncode == 1
    assert run_takens("forget", "--match", "*", "--to", daemon.ingest).returncode == 1
    assert run_takens("forget", *flags).returncode == 2

    daemon.send("t1", sine(30))
    status = daemon.wait_for_samples("t1", 30)
    assert (status.origin, status.sequence) == (30, 2)


@pytest.mark.parametrize("harm", ["truncated", "zeroed"])
def test_every_stream_lost_to_damage_is_counted_and_shown(start_daemon, harm):
    first = start_daemon(*RIDGE, "--lockstep")
    first.send_frames(b"".join(batch(f"{'long name ' * 5}{i}", sine(100)) for i in range(400)))
    wait_until(lambda: first.counter("checkpoints") >= 400 and not first.counter("queued_inputs"))
    assert first.stop() == 0
    path = first.state_dir / "state.db"
    content = path.read_bytes()
    third = len(content) // 3 // 4096 * 4096
    path.write_bytes(content[:third] + (b"" if harm == "truncated" else bytes(third) + content[2 * third :]))

    second = start_daemon(*RIDGE, "--lockstep")
    whole = sum(status.origin == 100 and bool(status.accuracy.error) for status in second.streams().values())
    assert second.counter("damaged_streams") == 400 - whole > 50
    assert f"{400 - whole} streams lost" in second.daemon_status().problems[0]
    assert second.stop() == 0
    assert not start_daemon(*RIDGE).daemon_status().problems


def test_a_stop_that_could_not_save_exits_with_1(start_daemon):
    daemon = start_daemon(*RIDGE)
    resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (4000, resource.RLIM_INFINITY))
    daemon.send("a", sine(600))
    daemon.wait_for_samples("a", 600)
    assert daemon.stop() == 1
    assert "stopped with samples unsaved" in daemon.log


def test_a_stop_does_not_wait_for_a_step_of_training_that_cannot_be_interrupted(start_daemon):
    # One batch of this network takes many minutes.
    flags = ["--model", "mlp", "--hidden", ",".join(["2048"] * 8), "--batch-size", 10_000, "--epochs", 100]
    first = start_daemon(*flags, "--max-memory", "8G")
    first.send("a", sine(5000))
    wait_until(lambda: first.counter("cheap_jobs") and first.counter("running_jobs"))
    assert first.stop() == 0
    assert start_daemon(*RIDGE).status("a").origin == 5000


def test_health_and_small_requests_overtake_large_ones(daemon):
    daemon.send_frames(b"".join(batch(f"s{i}", sine(20)) for i in range(2000)))
    daemon.wait_for_samples("s1999", 20)
    host, port = daemon.http.split(":")
    large = [socket.create_connection((host, int(port)), TIMEOUT) for _ in range(100)]
    for connection in large:
        connection.sendall(b"HEAD /api/v1/forecasts HTTP/1.1\r\nHost: localhost\r\n\r\n")
    select.select(large, [], [], TIMEOUT)

    assert daemon.request("/healthz")[0] == 200
    assert daemon.status("s0")
    assert len(select.select(large, [], [], 0)[0]) < len(large) / 2
    for connection in large:
        connection.close()


def test_a_backup_of_a_running_daemon_has_its_latest_samples_and_its_models(start_daemon, tmp_path):
    daemon = start_daemon(*RIDGE, "--save-interval", "1h")
    for i in range(20):
        daemon.send(f"s{i}", sine(16_000))
    daemon.wait_for_samples("s19", 16_000)
    wait_until_trained(daemon)
    expected = daemon.status("s7").forecast
    copy = tmp_path / "elsewhere" / "state" / "state.db"
    copy.parent.mkdir(parents=True)

    for _ in range(2):
        result = run_takens("backup", copy, "--http", daemon.http)
        assert result.returncode == 0, result.stderr
    assert stat.S_IMODE(copy.stat().st_mode) == 0o600
    restored = start_daemon(*RIDGE, "--lockstep", folder=tmp_path / "elsewhere")
    assert [status.origin for status in restored.streams().values()] == [16_000] * 20
    assert restored.status("s7").forecast == expected


def test_a_backup_that_fails_or_is_behind_says_why(start_daemon, daemon, tmp_path):
    def failure(target, source):
        result = run_takens("backup", target, "--http", source.http)
        assert result.returncode == 1
        return result.stderr

    assert "No such file" in failure(tmp_path / "missing" / "copy.db", daemon)
    assert "not a regular file" in failure(tmp_path, daemon)
    assert "--no-state" in failure(tmp_path / "copy.db", start_daemon("--no-state"))
    assert not list(tmp_path.glob("copy.db*"))

    daemon.send("a", sine(600))
    wait_until(lambda: daemon.counter("checkpoints"))
    resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (4000, resource.RLIM_INFINITY))
    daemon.send("a", sine(1))
    daemon.wait_for_samples("a", 601)
    assert "cannot save" in failure(tmp_path / "copy.db", daemon)
    assert (tmp_path / "copy.db").exists()
    resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
