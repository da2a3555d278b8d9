"""The read-only API."""

import contextlib
import json
import socket
import urllib.parse

import pytest
from harness import TIMEOUT, batch, pb, sine, wait_until


def connect(daemon):
    return socket.create_connection(daemon.http.split(":"), TIMEOUT)


def exchange(daemon, request):
    with connect(daemon) as connection:
        connection.sendall(request)
        return connection.makefile("rb").read()


def test_health(daemon):
    assert daemon.request("/healthz") == (200, b'{"status":"ok"}')


def test_the_api_gives_the_forecast_that_was_published(start_daemon):
    daemon = start_daemon("--lockstep", "--model", "ridge")
    subscriber = daemon.subscribe()
    daemon.send("plant/tank 1", sine(100))
    published = subscriber.forecast()

    assert daemon.status("plant/tank 1").forecast == published
    code, body = daemon.request("/api/v1/streams/plant%2Ftank%201?unused=1")
    assert (code, json.loads(body)["forecast"]["values"]) == (200, list(published.values))
    assert json.loads(body)["origin"] == "100"


def test_protobuf_says_the_same_as_json(start_daemon):
    daemon = start_daemon("--lockstep", "--model", "ridge", "--alarm-above", 2)
    for name in ["a", "b?format=json"]:
        daemon.send(name, sine(100))
        status = daemon.wait_for(name, lambda status: status.origin == 100)
        code, body = daemon.request(f"/api/v1/streams/{urllib.parse.quote(name)}?format=protobuf")
        assert (code, pb.StreamStatus.FromString(body)) == (200, status)

    listing = pb.StreamList.FromString(daemon.request("/api/v1/streams?format=protobuf")[1])
    assert list(listing.streams) == list(daemon.streams().values())
    assert listing.daemon.ingest_endpoint == daemon.ingest


@pytest.mark.parametrize("count", [0, 1, 256, 700])
def test_the_list_has_every_stream_in_order(daemon, count):
    names = [f"[{i:03}]" for i in range(count)]
    for name in reversed(names):
        daemon.send(name, [1])
    for name in names[:1]:
        daemon.wait_for(name)
    assert list(daemon.streams()) == names


@pytest.mark.parametrize(
    ("method", "path", "code"),
    [
        ("GET", "/api/v1/streams/absent", 404),
        ("GET", "/api/v1/streams/%ff%00", 404),
        ("GET", "/api/v1/streams/100%", 400),
        ("GET", "/api/v1/streams/%-1", 400),
        ("GET", "/absent", 404),
        ("DELETE", "/api/v1/streams/a", 405),
        ("POST", "/api/v1/streams", 405),
        ("GET", "/" + "a" * 9000, 431),
    ],
    ids=lambda value: str(value)[:30],
)
def test_an_error_has_its_code_and_a_reason(daemon, method, path, code):
    status, body = daemon.request(path, method)
    assert status == code
    assert json.loads(body)["error"]


def test_a_connection_serves_several_requests(daemon):
    head = b"HEAD /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n"
    answer = exchange(daemon, head + b"GET /healthz HTTP/1.0\r\n\r\n")
    assert answer.count(b"HTTP/1.1 200 OK\r\n") == 2
    assert answer.count(b'{"status":"ok"}') == 1


@pytest.mark.parametrize(
    ("request_bytes", "code"),
    [
        (b"\x16\x03\x01 hello\r\n\r\n", b"400"),
        (b"GET /healthz HTTP/1.1\r\n\r\n", b"400"),
        (b"GET /\xff\xfe HTTP/1.0\r\n\r\n", b"404"),
        (b"POST / HTTP/1.1\r\nHost: localhost\r\nContent-Length: 5\r\n\r\nhello", b"405"),
    ],
)
def test_an_odd_request_is_answered_and_the_connection_closed(daemon, request_bytes, code):
    answer = exchange(daemon, request_bytes)
    assert answer.split()[1] == code
    assert json.loads(answer.partition(b"\r\n\r\n")[2])["error"]


def test_a_response_carries_only_its_own_headers(daemon):
    refused = b"DELETE /healthz HTTP/1.0\r\nConnection: keep-alive\r\n\r\n"
    first, second = exchange(daemon, refused + b"HEAD /healthz HTTP/1.0\r\n\r\n").split(b"HTTP/1.1 ")[1:]
    assert b"\r\nConnection: keep-alive\r\nAllow: GET, HEAD\r\n\r\n" in first
    assert second.decode().split("\r\n") == [
        "200 OK",
        "Content-Type: application/json",
        "Content-Length: 15",
        "Cache-Control: no-store",
        "X-Content-Type-Options: nosniff",
        "Connection: close",
        "",
        "",
    ]


@pytest.mark.parametrize(
    ("name", "target"),
    [
        ("a+b", "streams/a+b"),
        ("a b", "history?stream=a+b"),
        ("a+b&c", "history?&stream=a%2Bb%26c&"),
        ("température[1]", "streams/température[1]"),
        ("température[1]", "history?stream=température[1]"),
    ],
)
def test_a_name_needs_no_more_escapes_than_curl_gives_it(daemon, name, target):
    daemon.send(name, sine(20))
    wait_until(lambda: name in daemon.streams())
    answer = exchange(daemon, f"GET /api/v1/{target} HTTP/1.0\r\n\r\n".encode())
    assert f'"stream":"{name}"' in answer.decode()


def test_idle_connections_are_bounded_and_lock_nobody_out(daemon):
    with contextlib.ExitStack() as stack:
        idle = [stack.enter_context(connect(daemon)) for _ in range(300)]
        assert daemon.request("/healthz")[0] == 200
        assert idle[0].recv(1) == b""


def test_awkward_names_stay_text(start_daemon):
    names = [
        "../../etc/passwd",
        "<script>alert(1)</script>",
        "'); DROP TABLE streams; --",
        '"},{"stream":"x',
        "a\nerror: forged\x1b[2J",
        "%s%n{}{0}",
        "100% a+b?c#d\\",
        "température/温度/🌡\u202e",
    ]
    daemon = start_daemon("--model", "ridge")
    subscriber = daemon.subscribe()
    for name in names:
        daemon.send(name, sine(20))
        topic, forecast = subscriber.receive()
        assert (topic, forecast.stream) == (f"forecast/{name}\0".encode(), name)
        assert daemon.status(name).stream == name
    daemon.send_frames(batch(names[4], [1, 2], [1]))
    daemon.wait_for_log(r"a\\nerror: forged\\x1b")
    assert "\x1b" not in daemon.log
    assert b"<script>" not in daemon.request("/api/v1/streams")[1]

    daemon.stop()
    assert list(start_daemon().streams()) == sorted(names, key=str.encode)
