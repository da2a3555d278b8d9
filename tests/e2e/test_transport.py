"""Topic filters, and what goes wrong between sockets in the field."""

import contextlib
import select
import socket
import threading

import pytest
import zmq
from harness import Sensor, batch, pb, sine, wait_until


def rebind(context, endpoint):
    """A new sensor on the port of one that was just closed."""

    def bind():
        with contextlib.suppress(zmq.ZMQError):
            return Sensor(context, endpoint)

    return wait_until(bind, "the port to be free")


class Cable:
    """A TCP relay. Once cut, its connections stay open and carry nothing, while new ones work."""

    def __init__(self, endpoint):
        self.target = ("127.0.0.1", int(endpoint.rpartition(":")[2]))
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.endpoint = f"tcp://127.0.0.1:{self.listener.getsockname()[1]}"
        self.peers, self.opened, self.running = {}, [self.listener], True
        self.thread = threading.Thread(target=self.relay)
        self.thread.start()

    def relay(self):
        while self.running:
            peers = self.peers
            for end in select.select([self.listener, *peers], [], [], 0.05)[0]:
                if end is self.listener:
                    near, far = end.accept()[0], socket.create_connection(self.target)
                    self.peers |= {near: far, far: near}
                    self.opened += [near, far]
                    continue
                with contextlib.suppress(OSError):
                    if data := end.recv(65536):
                        peers[end].sendall(data)
                        continue
                del peers[end]

    def cut(self):
        self.peers = {}

    def close(self):
        self.running = False
        self.thread.join()
        for end in self.opened:
            end.close()


@pytest.fixture
def cable(sensor):
    with contextlib.closing(Cable(sensor.endpoint)) as cable:
        yield cable


def test_topics_are_filtered_at_the_publisher_and_then_by_name(start_daemon, sensor):
    filters = ["--topic", "plant/*/level", "--topic", "boiler", "--exclude", "*/test/*"]
    daemon = start_daemon("--subscribe", sensor.endpoint, "--format", "text", *filters)
    assert sorted(sensor.wait_for_subscriptions(2)) == [b"boiler", b"plant/"]
    for name in ("office", "boiler2", "plant/a/temp", "plant/test/level", "plant/a/level", "boiler"):
        sensor.send(name, "1")

    daemon.wait_for("boiler")

    assert list(daemon.streams()) == ["boiler", "plant/a/level"]
    assert (daemon.counter("messages"), daemon.counter("filtered_samples")) == (5, 3)


def test_a_filter_on_protobuf_goes_by_the_names_inside(start_daemon, sensor):
    daemon = start_daemon("--subscribe", sensor.endpoint, "--topic", "plant/*")
    sensor.wait_for_subscriptions()
    sensor.send(batch("office", [1]) + batch("plant/a", [1]))
    sensor.send("plant/b", batch("garden", [1]))
    sensor.send("gateway", batch("plant/c", [1]))
    daemon.wait_for("plant/c")
    assert list(daemon.streams()) == ["plant/a", "plant/c"]


def test_a_publisher_may_start_after_the_daemon(start_daemon, context, tmp_path):
    daemon = start_daemon("--subscribe", f"ipc://{tmp_path}/late")
    assert not daemon.daemon_status().sources[1].connected
    sensor = Sensor(context, f"ipc://{tmp_path}/late")
    sensor.wait_for_subscriptions()
    sensor.send(batch("a", [1]))
    daemon.wait_for_samples("a", 1)
    wait_until(lambda: daemon.daemon_status().sources[1].connected)


def test_a_publisher_that_vanishes_without_closing_is_reconnected(start_daemon, sensor, cable):
    daemon = start_daemon("--model", "ridge", "--subscribe", cable.endpoint, "--source-timeout", "1s")
    sensor.wait_for_subscriptions()
    sensor.send(batch("a", sine(50)))
    daemon.wait_for_samples("a", 50)

    cable.cut()
    sensor.wait_for_subscriptions()
    sensor.send(batch("a", sine(50, start=50)))

    assert daemon.wait_for_samples("a", 100).origin == 100
    assert f"{cable.endpoint}: reconnecting, since it has stopped answering" in daemon.log


def test_its_streams_go_stale_meanwhile_and_then_resume(start_daemon, sensor, cable):
    daemon = start_daemon("--model", "ridge", "--subscribe", cable.endpoint, "--source-timeout", "1s")
    subscriber = daemon.subscribe("event/a\0")
    sensor.wait_for_subscriptions()
    times_ns = range(0, 10**12, 10**7)
    sensor.send(batch("a", sine(100), times_ns[:100]))
    daemon.wait_for_samples("a", 100)

    cable.cut()
    assert not subscriber.event(lambda e: e.kind == pb.Event.KIND_STALE).ended
    sensor.wait_for_subscriptions()
    sensor.send(batch("a", sine(100, start=200), times_ns[200:300]))
    assert subscriber.event(lambda e: e.kind == pb.Event.KIND_STALE).ended


def test_1500_topics_all_resume_when_the_publisher_restarts(start_daemon, context, sensor):
    names = [f"sensor{i:04}" for i in range(1500)]
    daemon = start_daemon(
        "--subscribe", sensor.endpoint, "--format", "text", *(f"--topic={n}" for n in names)
    )
    for count in (1, 2):
        assert len(set(sensor.wait_for_subscriptions(1500))) == 1500
        for name in names:
            sensor.send(name, "1")
        for name in names:
            daemon.wait_for_samples(name, count)
        assert [s.counters["samples"] for s in daemon.streams().values()] == [count] * 1500
        sensor.close()
        sensor = rebind(context, sensor.endpoint)


def test_a_frame_that_makes_libzmq_hang_up_for_good_is_survived(start_daemon, sensor):
    daemon = start_daemon("--subscribe", sensor.endpoint, "--max-message-mib", 1)
    sensor.wait_for_subscriptions()
    sensor.send(batch("a", [1]))
    sensor.send(bytes(5 << 20))

    sensor.wait_for_subscriptions()
    sensor.send(batch("a", [2]))

    daemon.wait_for_samples("a", 2)
    assert "far over --max-message-mib" in daemon.log


def test_a_stalled_subscriber_takes_bounded_memory_and_the_live_one_misses_nothing(start_daemon):
    daemon = start_daemon("--model", "ridge", "--history", 1024, "--horizon", 256, "--no-state")
    stalled = daemon.subscribe("forecast/a\0", rcvhwm=1, rcvbuf=4096)
    live = daemon.subscribe("forecast/a\0")
    daemon.send("a", sine(25))
    sequence = live.forecast().sequence

    # Each round is 10,000 forecasts of 10 kB.
    resident_bytes = []
    for _ in range(3):
        for _ in range(40):
            daemon.send_frames(b"".join(batch("a", [value]) for value in sine(250)))
            for _ in range(250):
                sequence += 1
                assert live.forecast().sequence == sequence
        resident_bytes.append(daemon.resident_bytes())

    assert resident_bytes[2] - resident_bytes[1] < 30e6
    assert stalled.forecast().sequence == 1


@pytest.mark.parametrize("transport", ["tcp", "ipc"])
@pytest.mark.parametrize("arrival", ["together", "in turn"])
def test_fifty_stuck_subscribers_share_one_cap_on_memory(start_daemon, tmp_path, transport, arrival):
    flags = ["--publish", f"ipc://{tmp_path}/out"] if transport == "ipc" else []
    daemon = start_daemon("--model", "ridge", "--history", 256, "--no-state", *flags)
    live = daemon.subscribe("forecast/a\0")
    daemon.send("a", sine(25))
    sequence = live.forecast().sequence
    before = peak = daemon.resident_bytes()

    message = b"".join(batch("a", [value]) for value in sine(2000))
    for turn in range(50):
        for _ in range(1 if arrival == "in turn" else 0 if turn else 50):
            daemon.socket(zmq.SUB, daemon.publish, rcvhwm=1, rcvbuf=4096, subscribe=b"")
        daemon.send_frames(message)
        for _ in range(2000):
            sequence += 1
            assert live.forecast().sequence == sequence
        peak = max(peak, daemon.resident_bytes())

    print(f"grew by {(peak - before) >> 20} MiB")
    assert peak - before < 150 << 20
    assert daemon.counter("cut_subscribers") > 0
    assert "had stopped reading" in daemon.log


@pytest.mark.parametrize(("stuck", "later_horizon"), [(1, 32), (10, 32), (1, 600)])
def test_stuck_subscribers_keep_within_a_small_memory_limit(start_daemon, tmp_path, stuck, later_horizon):
    (config := tmp_path / "takensd.toml").write_text("horizon = 32")
    daemon = start_daemon("--config", config, "--model", "ridge", "--history", 2400, "--max-memory", "64M")
    config.write_text(f"horizon = {later_horizon}")
    assert daemon.reload()
    live = daemon.subscribe("forecast/a\0")
    daemon.send("a", sine(2400))
    sequence = live.forecast().sequence
    for _ in range(stuck):
        daemon.socket(zmq.SUB, daemon.publish, rcvhwm=1, rcvbuf=4096, subscribe=b"")

    message = b"".join(batch("a", [value]) for value in sine(100))
    for _ in range(16_000 // later_horizon):  # About 70 MB of forecasts.
        daemon.send_frames(message)
        for _ in range(100):
            sequence += 1
            assert live.forecast().sequence == sequence
        assert daemon.resident_bytes() < 64 << 20


@pytest.mark.parametrize("flags", [[], ["--format", "text", "--stamp"]])
def test_a_receipt_alone_is_shown_and_changes_nothing_else(start_daemon, flags):
    daemon = start_daemon("--model", "ridge", "--lockstep", *flags)
    daemon.send("unknown", receipt=1)
    for stream, count in (("new", 1), ("a", 100)):
        daemon.send(stream, sine(count))
        before = daemon.wait_for_samples(stream, count)
        daemon.send(stream, receipt=7)
        before.receipt = 7
        assert daemon.wait_for(stream, lambda status: status.receipt) == before
    assert list(daemon.streams()) == ["a", "new"]
    assert daemon.counter("malformed_messages") == 0


def test_ipc_endpoints_work_and_are_taken_back_after_a_crash(start_daemon, tmp_path):
    endpoints = ["--ingest", f"ipc://{tmp_path}/in", "--publish", f"ipc://{tmp_path}/out"]
    start_daemon(*endpoints).kill()
    daemon = start_daemon(*endpoints)
    subscriber = daemon.subscribe()
    daemon.send("a", sine(20))
    assert subscriber.forecast().origin == 20
