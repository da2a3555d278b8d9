"""Safe by default. Every socket here is on loopback: other addresses are only checked, never bound."""

import contextlib
import socket

import pytest
import zmq
from harness import TIMEOUT, Sensor, batch, run_takensd, sine, wait_until


@pytest.fixture
def keys(tmp_path):
    """The daemon's, an allowed client's and a stranger's, each as (public, secret)."""
    pairs = {name: zmq.curve_keypair() for name in ("daemon", "client", "stranger")}
    (tmp_path / "daemon.key").write_bytes(pairs["daemon"][1] + b"\n")
    (tmp_path / "clients").write_bytes(b"# The boiler room\n\n" + pairs["client"][0] + b"  boiler\r\n")
    return pairs


@pytest.fixture
def curve_flags(keys, tmp_path):
    return ["--curve-key", tmp_path / "daemon.key", "--curve-clients", tmp_path / "clients"]


def curve_options(keys, name):
    return {
        "curve_serverkey": keys["daemon"][0],
        "curve_publickey": keys[name][0],
        "curve_secretkey": keys[name][1],
    }


@pytest.mark.parametrize(
    ("flag", "address"),
    [
        ("--ingest", "tcp://*:7570"),
        ("--ingest", "tcp://eth0:7570"),
        ("--publish", "tcp://0.0.0.0:7571"),
        ("--publish", "tcp://[::]:7571"),
        ("--http", "0.0.0.0:7572"),
    ],
)
def test_another_address_needs_protection_or_open(curve_flags, tmp_path, flag, address):
    (tmp_path / "token").write_text("swordfish\n")
    token_flags = ["--http-token-file", tmp_path / "token"]
    right, wrong = (token_flags, curve_flags) if flag == "--http" else (curve_flags, token_flags)

    refused = run_takensd("--check-config", flag, address, *wrong)

    assert refused.returncode == 2
    assert f"{flag} {address} can be reached from other machines" in refused.stderr
    assert run_takensd("--check-config", flag, address, *right).returncode == 0
    assert run_takensd("--check-config", flag, address, "--open").returncode == 0


def test_a_key_without_a_list_of_clients_is_refused(curve_flags):
    run = run_takensd("--check-config", *curve_flags[:2])
    assert run.returncode == 2
    assert "--curve-clients" in run.stderr


def test_only_a_listed_key_can_send_or_subscribe(start_daemon, keys, curve_flags):
    daemon = start_daemon("--model", "ridge", *curve_flags)
    outsiders = []
    for options in (curve_options(keys, "stranger"), {}):
        daemon.socket(zmq.PUSH, daemon.ingest, **options).send(batch("outsider", sine(20)))
        outsiders.append(daemon.socket(zmq.SUB, daemon.publish, subscribe=b"", **options))
    wait_until(lambda: daemon.counter("refused_clients") >= 2)

    daemon.socket_options = curve_options(keys, "client")
    subscriber = daemon.subscribe()
    daemon.send("a", sine(20))

    assert subscriber.forecast().stream == "a"
    assert list(daemon.streams()) == ["a"]
    assert not any(outsider.poll(0) for outsider in outsiders)
    assert f"its key {keys['stranger'][0].decode()} is not in --curve-clients" in daemon.log


def test_a_reload_changes_who_may_connect(start_daemon, keys, curve_flags, tmp_path):
    daemon = start_daemon(*curve_flags)
    (tmp_path / "clients").write_bytes(keys["stranger"][0])
    assert daemon.reload()
    for name in ("client", "stranger"):
        daemon.socket(zmq.PUSH, daemon.ingest, **curve_options(keys, name)).send(batch(name, [1]))
    daemon.wait_for("stranger")
    wait_until(lambda: daemon.counter("refused_clients"))
    assert list(daemon.streams()) == ["stranger"]


def test_a_publisher_that_uses_curve(start_daemon, context):
    public, secret = zmq.curve_keypair()
    sensor = Sensor(context, curve_server=True, curve_secretkey=secret)
    start_daemon("--no-state", "--subscribe", sensor.endpoint).wait_for_log("the handshake failed")
    daemon = start_daemon("--subscribe", sensor.endpoint, f"--server-key={public.decode()}")
    sensor.wait_for_subscriptions()
    sensor.send(batch("a", [1]))
    daemon.wait_for("a")


def test_the_api_demands_its_token_which_a_reload_can_change(start_daemon, tmp_path):
    def code(authorization):
        return daemon.request("/api/v1/streams", headers={"Authorization": authorization})[0]

    (token := tmp_path / "token").write_text("swordfish\n")
    daemon = start_daemon("--http-token-file", token)

    assert [daemon.request(path)[0] for path in ("/", "/api/v1/streams/a", "/healthz")] == [200, 401, 200]
    for wrong in ("", "Bearer", "Bearer sword", "Bearer swordfishswordfish", "Bearer Swordfish", "swordfish"):
        assert code(wrong) == 401
    assert code("Bearer swordfish") == 200

    token.write_text("")
    assert not daemon.reload()
    assert code("Bearer swordfish") == 200
    token.write_text("marlin")
    assert daemon.reload()
    assert (code("Bearer swordfish"), code("bearer marlin")) == (401, 200)
    assert "swordfish" not in daemon.log


def test_the_host_header_is_checked(start_daemon):
    daemon = start_daemon("--http-host", "takens.example")
    allowed = ["localhost", "LOCALHOST:7572", "127.0.0.1", "[::1]:80", "takens.example:443"]
    refused = ["other.example", "localhost.other.example", "127.0.0.1.other.example:7572", "192.0.2.1", ""]
    for hosts, code in ((allowed, 200), (refused, 403)):
        assert {daemon.request("/api/v1/streams", headers={"Host": host})[0] for host in hosts} == {code}


def test_a_reload_cuts_off_a_revoked_client_and_no_other(start_daemon, keys, curve_flags, tmp_path):
    (tmp_path / "clients").write_bytes(keys["client"][0] + b"\n" + keys["stranger"][0])
    daemon = start_daemon("--model", "ridge", *curve_flags)
    daemon.socket_options = curve_options(keys, "client")
    kept = daemon.subscribe()

    def connect_stranger(kind, endpoint):
        stranger = daemon.socket(
            kind, endpoint, immediate=kind == zmq.PUSH, **curve_options(keys, "stranger")
        )
        wait_until(lambda: kind != zmq.PUSH or stranger.poll(100, zmq.POLLOUT), "the handshake")
        return stranger

    unsubscribed, subscribed = (connect_stranger(zmq.SUB, daemon.publish) for _ in range(2))
    silent, sender = (connect_stranger(zmq.PUSH, daemon.ingest) for _ in range(2))
    subscribed.subscribe(b"forecast/")
    wait_until(lambda: sender.send(batch("_sync", sine(20))) or subscribed.poll(100), "the subscription")

    (tmp_path / "clients").write_bytes(keys["client"][0])
    assert daemon.reload()
    unsubscribed.subscribe(b"")
    for stranger in (silent, sender):
        with contextlib.suppress(zmq.Again):
            stranger.send(batch("revoked", sine(20)), zmq.DONTWAIT)
    daemon.send("a", sine(20))

    assert kept.forecast().stream == "a"
    wait_until(lambda: daemon.counter("refused_clients") >= 4, "all four to try again")
    assert list(daemon.streams()) == ["a"]
    assert not unsubscribed.poll(0)
    while subscribed.poll(0):
        assert subscribed.recv_multipart()[0] == b"forecast/_sync\0"


@pytest.mark.parametrize("method", ["POST", "GET"])
def test_http_is_not_taken_for_zeromq(start_daemon, method):
    """To ZMTP 1.0, the first letter is the length of a frame, and the body is any frames it likes."""
    daemon = start_daemon("--model", "ridge", "--format", "text")
    head = f"{method} / HTTP/1.1\r\nHost: localhost\r\n\r\n".encode().ljust(1 + ord(method[0]))
    for endpoint in (daemon.ingest, daemon.publish):
        with socket.create_connection(endpoint.removeprefix("tcp://").split(":"), TIMEOUT) as page:
            page.sendall(head + b"\x07\x00page 1")
            with contextlib.suppress(ConnectionResetError):
                while page.recv(4096):
                    pass
    daemon.send_frames("sensor 1")
    daemon.wait_for("sensor")
    assert daemon.counter("messages") == 1
