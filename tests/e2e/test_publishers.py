"""Publishers that are hard to find, or older than heartbeats."""

import contextlib
import socket
import threading

import pytest
from harness import ROOT, Sensor, batch, output_of, sine, wait_until


@pytest.fixture(scope="module")
def name_server(tmp_path_factory):
    library = tmp_path_factory.mktemp("dns") / "name_server.so"
    output_of("cc", "-shared", "-fPIC", "-o", library, ROOT / "tests/e2e/harness/name_server.c")
    return library


@pytest.fixture
def dns(name_server, tmp_path):
    """The environment in which files in `tmp_path` say where names lead."""
    return {
        "LD_PRELOAD": str(name_server),
        "HOSTS_FOLDER": str(tmp_path),
        "ASAN_OPTIONS": "verify_asan_link_order=0",
    }


def port_of(sensor):
    return sensor.endpoint.rpartition(":")[2]


def test_a_lookup_that_hangs_holds_up_nothing_else(start_daemon, context, sensor, dns, tmp_path):
    slow = Sensor(context)
    (tmp_path / "quick.test").write_text("127.0.0.1")
    for name in ("slow.test", "never.test"):
        (tmp_path / name).write_text("")
    sources = [f"slow.test:{port_of(slow)}", f"never.test:{port_of(slow)}", f"quick.test:{port_of(sensor)}"]
    daemon = start_daemon("--model", "ridge", *(f"--subscribe=tcp://{source}" for source in sources), env=dns)

    subscriber = daemon.subscribe()
    sensor.wait_for_subscriptions()
    sensor.send(batch("quick", sine(20)))
    assert subscriber.forecast().stream == "quick"
    assert daemon.reload()

    (tmp_path / "slow.test").write_text("127.0.0.1")
    slow.wait_for_subscriptions()
    slow.send(batch("slow", sine(20)))
    assert subscriber.forecast().stream == "slow"
    assert daemon.stop() == 0


def test_a_name_is_followed_when_it_appears_and_when_it_moves(start_daemon, context, sensor, dns, tmp_path):
    daemon = start_daemon("--subscribe", f"tcp://plant.test:{port_of(sensor)}", env=dns)
    daemon.wait_for_log('the lookup of "plant.test" failed')
    (tmp_path / "plant.test").write_text("127.0.0.1")
    sensor.wait_for_subscriptions()

    moved = Sensor(context, f"tcp://127.0.0.2:{port_of(sensor)}")
    (tmp_path / "plant.test").write_text("127.0.0.2")
    sensor.close()
    moved.wait_for_subscriptions()
    moved.send(batch("a", [1]))
    daemon.wait_for("a")


class OldPublisher:
    """Speaks an earlier version of ZeroMQ's protocol, and ignores heartbeats."""

    SIGNATURE = b"\xff" + bytes(7) + b"\x01\x7f"
    READY = b"\x05READY\x0bSocket-Type\0\0\0\x03PUB"
    GREETINGS = {
        "2.0": SIGNATURE + b"\x01\x01\x00\x00",
        "3.0": SIGNATURE + b"\x03\x00NULL" + bytes(48) + bytes([4, len(READY)]) + READY,
    }
    SUBSCRIPTION = b"\x00\x01\x01"

    def __init__(self, version):
        self.greeting = self.GREETINGS[version]
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.endpoint = f"tcp://127.0.0.1:{self.listener.getsockname()[1]}"
        self.subscribers, self.hangups = [], 0
        threading.Thread(target=self.accept, daemon=True).start()

    def accept(self):
        with contextlib.suppress(OSError):
            while True:
                threading.Thread(target=self.serve, args=(self.listener.accept()[0],), daemon=True).start()

    def serve(self, connection):
        with contextlib.suppress(OSError), connection:
            connection.sendall(self.greeting)
            while received := connection.recv(4096):
                if received.endswith(self.SUBSCRIPTION):
                    self.subscribers.append(connection)
        self.hangups += 1

    def send(self, payload):
        self.subscribers[0].sendall(bytes([0, len(payload)]) + payload)

    def close(self):
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()


@pytest.mark.parametrize("version", OldPublisher.GREETINGS)
def test_a_quiet_publisher_without_heartbeats_keeps_its_connection(start_daemon, version):
    with contextlib.closing(OldPublisher(version)) as publisher:
        daemon = start_daemon("--subscribe", publisher.endpoint, "--source-timeout", "500ms")
        wait_until(lambda: publisher.hangups >= 3, "heartbeats to go unanswered")
        assert len(publisher.subscribers) == 1
        publisher.send(batch("a", [1]))
        daemon.wait_for("a")
        wait_until(lambda: daemon.daemon_status().sources[1].connected)
        assert "stopped answering" not in daemon.log


def test_a_peer_that_never_shakes_hands_is_named(start_daemon):
    with socket.create_server(("127.0.0.1", 0)) as mute:
        daemon = start_daemon(
            "--subscribe", f"tcp://127.0.0.1:{mute.getsockname()[1]}", "--source-timeout", "500ms"
        )
        daemon.wait_for_log("the handshake failed")
