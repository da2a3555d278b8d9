"""`takens send` delivers every sample, or says that it has not."""

import math

import pytest
import zmq
from harness import TIMEOUT, pb, run_takens, running_takens, sine

MINUTE = 60 * 10**9
START = 1_798_761_600 * 10**9


@pytest.fixture(params=["tcp", "ipc"])
def receiver(request, context, tmp_path):
    """Stands in for an ingest socket that takes a message only when the test does."""
    socket = context.socket(zmq.PULL)
    socket.rcvhwm, socket.rcvtimeo, socket.linger = 1, TIMEOUT * 1000, 0
    socket.bind("tcp://127.0.0.1:*" if request.param == "tcp" else f"ipc://{tmp_path}/in")
    yield socket
    socket.close()


def start_send(source, endpoint, *flags):
    return running_takens("send", source, "--stream", "a", "--to", endpoint, *flags)


def receive(socket):
    (samples,) = pb.SampleBatch.FromString(socket.recv()).streams
    return samples


def write_values(path, values):
    path.write_text("".join(f"{value}\n" for value in values))
    return path


def send_to(daemon, path, stream, *flags):
    return run_takens("send", path, "--stream", stream, "--to", daemon.ingest, "--http", daemon.http, *flags)


def test_a_slow_receiver_gets_every_sample(receiver, tmp_path):
    count = 300_000
    with start_send(
        write_values(tmp_path / "a.csv", range(count)), receiver.last_endpoint.decode(), "--batch", 100
    ) as sender:
        values = [value for _ in range(count // 100) for value in receive(receiver).values]
        assert sender.wait(TIMEOUT) == 0
    assert values == list(range(count))


@pytest.mark.parametrize("count", [20_000, 2_000_000], ids=["all in transit", "most unsent"])
def test_a_receiver_that_goes_away_fails_the_send(receiver, tmp_path, count):
    with start_send(
        write_values(tmp_path / "a.csv", range(count)), receiver.last_endpoint.decode()
    ) as sender:
        receive(receiver)
        receiver.close()
        assert sender.wait(TIMEOUT) == 1
        assert "may not have arrived" in sender.stderr.read()


def test_a_pipe_is_sent_row_by_row(receiver):
    with start_send("-", receiver.last_endpoint.decode()) as sender:
        for i, cell in enumerate(["1.5", "NA", "2.5"]):
            sender.stdin.write(f"{START // 10**9 + 60 * i},{cell}\n")
            samples = receive(receiver)
            assert samples.times_ns == [START + i * MINUTE]
            assert math.isnan(samples.values[0]) if cell == "NA" else samples.values == [float(cell)]
        sender.stdin.close()
        assert sender.wait(TIMEOUT) == 0


def test_a_rate_sends_samples_one_by_one(receiver, tmp_path):
    with start_send(
        write_values(tmp_path / "a.csv", range(5)), receiver.last_endpoint.decode(), "--rate", 100
    ) as sender:
        assert [receive(receiver).values for _ in range(5)] == [[i] for i in range(5)]
        assert sender.wait(TIMEOUT) == 0


def test_a_pipe_outlasts_a_kill_and_owns_up_to_it(start_daemon, tmp_path):
    endpoint = f"ipc://{tmp_path}/in"
    first = start_daemon("--ingest", endpoint, "--model", "ridge")
    with start_send("-", endpoint, "--wait", "1m") as sender:
        sender.stdin.write("1\n")
        first.wait_for_samples("a", 1)
        first.kill()
        second = start_daemon("--ingest", endpoint, "--model", "ridge")
        sender.stdin.write("2\n")
        second.wait_for("a", lambda status: status.last_value == 2)
        sender.stdin.close()
        assert sender.wait(TIMEOUT) == 1


def test_the_daemon_has_applied_a_file_when_send_returns(daemon, tmp_path):
    result = send_to(daemon, write_values(tmp_path / "a.csv", sine(2500)), "plant/tank 1")
    assert result.returncode == 0 and "Sent 2,500 samples" in result.stderr
    assert "unconfirmed" not in result.stderr
    assert daemon.status("plant/tank 1").origin == 2500


def test_without_the_api_send_does_not_claim_that_the_stream_was_taken(start_daemon, tmp_path):
    daemon = start_daemon("--exclude", "a")
    path = write_values(tmp_path / "a.csv", sine(100))
    result = run_takens("send", path, "--stream", "a", "--to", daemon.ingest)
    assert result.returncode == 0 and "unconfirmed" in result.stderr and "--http" in result.stderr


def test_a_faulty_file_sends_nothing(daemon, tmp_path):
    result = send_to(daemon, write_values(tmp_path / "a.csv", [*range(5000), "oops"]), "a")
    assert result.returncode == 1 and "line 5001" in result.stderr
    assert daemon.counter("messages") == 0


@pytest.mark.parametrize(
    ("flags", "cause"), [(["--max-streams", 1], "--max-streams"), (["--exclude", "b"], "--exclude")]
)
def test_a_refused_stream_fails_the_send(start_daemon, tmp_path, flags, cause):
    daemon = start_daemon("--model", "ridge", *flags)
    path = write_values(tmp_path / "a.csv", sine(1000))
    assert send_to(daemon, path, "a").returncode == 0
    result = send_to(daemon, path, "b", "--wait", "500ms")
    assert result.returncode == 1 and cause in result.stderr


def test_backfill_reports_what_was_kept(start_daemon, tmp_path):
    daemon = start_daemon("--model", "ridge", "--history", 500)
    daemon.send("a", sine(100, start=900), [START + i * MINUTE for i in range(900, 1000)])
    daemon.wait_for_samples("a", 100)
    rows = (f"{START + i * MINUTE},{value}" for i, value in enumerate(sine(950)))

    result = send_to(daemon, write_values(tmp_path / "old.csv", rows), "a", "--backfill")

    assert result.returncode == 0
    summary, too_old, overlapping = result.stdout.splitlines()
    assert summary.endswith("400 kept, 550 discarded")
    assert (too_old.split()[0], overlapping.split()[0]) == ("500", "50")
    assert daemon.status("a").observed_steps == 500


def test_a_refused_pipe_fails_without_waiting_for_its_end(start_daemon):
    daemon = start_daemon("--exclude", "a")
    with start_send("-", daemon.ingest, "--http", daemon.http, "--wait", "500ms") as sender:
        sender.stdin.write("1\n")
        assert sender.wait(TIMEOUT) == 1
        assert "--exclude" in sender.stderr.read()
