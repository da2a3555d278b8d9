"""A clean stop of the daemon costs its senders nothing, and doubles nothing."""

import asyncio
import concurrent.futures
import contextlib
import signal
import threading
import time

import pytest
import zmq
from harness import TIMEOUT, batch, free_port, run_takens, running_takens, sine, wait_until

STOPS = 3


class Site:
    """A daemon that comes back where it was."""

    def __init__(self, start_daemon, flags):
        self.start_daemon, self.flags = start_daemon, flags
        self.start()

    def start(self):
        self.daemon = self.start_daemon(*self.flags)

    def stop(self):
        assert self.daemon.stop() == 0

    def samples(self, stream):
        status = self.daemon.status(stream)
        return status.counters["samples"] if status else 0

    def restart_under_load(self, stream="a"):
        for _ in range(STOPS):
            self.daemon.wait_for_samples(stream, self.samples(stream) + 1)
            self.stop()
            self.start()

    def assert_has(self, count, stream="a"):
        """Each sample was stamped with its number, so one out of order or twice would show too."""
        status = self.daemon.wait_for_samples(stream, count)
        assert (status.counters["samples"], status.origin) == (count, count)
        assert status.counters["duplicates"] == status.counters["late"] == 0


@pytest.fixture
def start_site(start_daemon, tmp_path):
    def start(*flags, transport="tcp"):
        ingest = f"tcp://127.0.0.1:{free_port()}" if transport == "tcp" else f"ipc://{tmp_path}/in"
        addresses = ["--ingest", ingest, "--http", f"127.0.0.1:{free_port()}"]
        return Site(start_daemon, ["--model", "ridge", "--horizon", 2, "--history", 256, *addresses, *flags])

    return start


@contextlib.contextmanager
def sending(send, size):
    """Calls `send` with the numbers of `size` samples, over and over. The future gets their count."""
    stop = threading.Event()

    def run():
        count = 0
        while not stop.is_set():
            send(range(count, count + size))
            count += size
        return count

    with concurrent.futures.ThreadPoolExecutor() as pool:
        future = pool.submit(run)
        try:
            yield future
        except AssertionError:
            if future.done():
                future.result()
            raise
        finally:
            stop.set()


def seconds(numbers):
    return range(1_700_000_000 + numbers.start, 1_700_000_000 + numbers.stop)


def nanoseconds(numbers):
    return [second * 10**9 for second in seconds(numbers)]


@pytest.fixture
def curve(takens, tmp_path):
    """The daemon's flags, and the client's keys."""
    for name in ("daemon", "sensor"):
        assert run_takens("keygen", name, cwd=tmp_path).returncode == 0
    flags = ["--curve-key", tmp_path / "daemon.key", "--curve-clients", tmp_path / "sensor.pub"]
    return flags, takens.Curve.from_files(tmp_path / "sensor.key", tmp_path / "daemon.pub")


@pytest.mark.parametrize(("transport", "size"), [("tcp", 1), ("ipc", 300), ("curve", 300)])
def test_a_python_client_at_full_speed(start_site, connect, curve, transport, size):
    flags, keys = curve if transport == "curve" else ([], None)
    site = start_site(*flags, transport="ipc" if transport == "ipc" else "tcp")
    with connect(site.daemon, curve=keys) as client:
        with sending(
            lambda numbers: client.send("a", sine(size), times_ns=nanoseconds(numbers)), size
        ) as sent:
            site.restart_under_load()
        count = sent.result()
    site.assert_has(count)


def test_a_backlog_that_the_daemon_cannot_take_before_it_stops(start_site, connect):
    """Training holds the first daemon up for good, so that every queue on the way is full."""
    site = start_site(
        "--lockstep", "--model", "mlp", "--hidden", "512,512", "--epochs", 100_000, "--history", 4096
    )
    flood = [0.0] * 1000
    with connect(site.daemon) as client:
        client.send("slow", sine(2000))
        for _ in range(4000):
            client.send("slow", flood)
        client.send("a", sine(50))
        site.stop()
        site.flags = site.flags[: site.flags.index("--lockstep")]
        site.start()
        site.daemon.wait_for_samples("a", 50)
        assert client.status("a").counters["samples"] == 50
    assert site.daemon.wait_for_samples("slow", 4_002_000).counters["samples"] == 4_002_000


def test_what_is_sent_while_the_daemon_is_away_arrives_without_a_further_call(start_site, connect):
    site = start_site()
    with connect(site.daemon, timeout=1) as client:
        client.send("idle", sine(20))
        site.daemon.wait_for_samples("idle", 20)
        site.stop()
        for _ in range(3):
            client.send("a", sine(10))
        site.start()
        site.assert_has(30)
        site.stop()
        site.start()
        assert client.status("idle").origin == 20
    site.assert_has(30)


def test_closing_needs_no_daemon_that_took_everything_before_it_stopped(start_site, connect):
    site = start_site()
    with connect(site.daemon) as client:
        client.forecast("a", sine(20))
        site.stop()


def test_closing_fails_if_the_daemon_never_comes_back(takens, start_site, connect):
    site = start_site()
    client = connect(site.daemon, timeout=1)
    client.forecast("a", sine(20))
    site.stop()
    client.send("a", 0)
    with pytest.raises(takens.NoDaemonError):
        client.close(0.2)


def test_a_send_that_is_cancelled_while_it_waits_costs_no_earlier_one(takens, start_site, connect):
    async def main():
        async with connect(site.daemon, takens.AsyncClient) as client:
            await client.forecast("a", values)
            site.daemon.process.send_signal(signal.SIGSTOP)
            sends = 1
            with pytest.raises(asyncio.TimeoutError):
                while True:
                    await asyncio.wait_for(client.send("a", values), 0.5)
                    sends += 1
            site.daemon.process.send_signal(signal.SIGCONT)
            await client.send("a", values)
        return sends + 1

    site, values = start_site(), sine(10_000)
    site.assert_has(len(values) * asyncio.run(main()))


@pytest.mark.parametrize(("transport", "size"), [("tcp", 1), ("ipc", 2000)])
def test_a_pipe_at_full_speed(start_site, transport, size):
    site = start_site(transport=transport)
    with running_takens(
        "send", "-", "--stream", "a", "--to", site.daemon.ingest, "--batch", size, "--wait", "1m"
    ) as sender:
        with sending(
            lambda numbers: sender.stdin.write("".join(f"{s},{s % 7}\n" for s in seconds(numbers))), size
        ) as sent:
            site.restart_under_load()
        sender.stdin.close()
        assert sender.wait(TIMEOUT) == 0, sender.stderr.read()
    site.assert_has(sent.result())


def test_a_quiet_pipe_delivers_what_it_read_while_the_daemon_was_away(start_site):
    site = start_site()
    with running_takens("send", "-", "--stream", "a", "--to", site.daemon.ingest) as sender:
        for count in range(1, 2 * STOPS, 2):
            sender.stdin.write("1\n")
            site.assert_has(count)
            site.stop()
            sender.stdin.write("2\n")
            site.start()
            site.assert_has(count + 1)
            site.stop()
            site.start()
        sender.stdin.close()
        assert sender.wait(TIMEOUT) == 0, sender.stderr.read()


def test_a_file_of_more_messages_than_a_sender_keeps(start_site, tmp_path):
    site, count = start_site(), 300_000
    (path := tmp_path / "a.csv").write_text("".join(f"{s},{s % 7}\n" for s in seconds(range(count))))
    with running_takens("send", path, "--stream", "a", "--to", site.daemon.ingest, "--batch", 1) as sender:
        site.daemon.wait_for_samples("a", 1)
        site.stop()
        assert sender.poll() is None
        site.start()
        assert sender.wait(TIMEOUT) == 0, sender.stderr.read()
    site.assert_has(count)


@pytest.mark.parametrize("flags", [[], ["--backfill", "--timezone", "UTC"]])
def test_a_file_that_the_daemon_took_but_had_not_applied(start_site, tmp_path, flags):
    site = start_site(
        "--lockstep", "--model", "mlp", "--hidden", "512,512", "--epochs", 100_000, "--history", 4096
    )
    (path := tmp_path / "a.csv").write_text("".join(f"{s},{s % 7}\n" for s in seconds(range(2000))))
    addresses = ["--to", site.daemon.ingest, "--http", site.daemon.http]
    with running_takens("send", path, "--stream", "a", *addresses, *flags) as sender:
        wait_until(lambda: site.daemon.counter("samples") == 2000)
        site.stop()
        site.flags = site.flags[: site.flags.index("--lockstep")]
        site.start()
        assert sender.wait(TIMEOUT) == 0, sender.stderr.read()
    site.daemon.wait_for("a", lambda status: status.history_steps == 256)


def test_a_bare_socket_that_the_daemon_keeps_up_with(start_site, context):
    site = start_site()
    push = context.socket(zmq.PUSH)
    push.sndhwm = 0
    push.connect(site.daemon.ingest)

    def send(numbers):
        push.send(batch("a", [0], nanoseconds(numbers)))
        time.sleep(0.001)  # Its pace.

    with sending(send, 1) as sent:
        site.restart_under_load()
    site.assert_has(sent.result())


def test_a_sender_is_confirmed_while_another_keeps_the_daemon_busy(start_site, connect):
    site = start_site()
    push = site.daemon.socket(zmq.PUSH, site.daemon.ingest)
    with sending(lambda _: push.send(batch("busy", [0] * 1000)), 1):
        wait_until(lambda: site.daemon.counter("input_waits"), "a backlog")
        for _ in range(3):
            with connect(site.daemon) as client:
                client.send("a", sine(10))
    site.assert_has(30)
