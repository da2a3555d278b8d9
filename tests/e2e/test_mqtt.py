"""MQTT in and out, against a real broker."""

import json
import re
import shlex
import socket
import subprocess
import time
import urllib.parse

import pytest
from google.protobuf import json_format
from harness import ROOT, TIMEOUT, run_takensd, sine, wait_for_sources, wait_until

T0 = 1798761600
RIDGE = ("--model", "ridge")


def test_the_thermometer_recipe_runs_as_written(start_daemon, broker):
    page = (ROOT / "docs" / "mqtt.md").read_text().replace("1883", str(broker.port))
    serve, listen, measure = re.findall(r"```sh\n(.*?)```", page, re.DOTALL)[:3]
    program, *flags = shlex.split(serve.replace("\\\n", " "))
    assert program == "takensd"
    wait_for_sources(start_daemon(*flags))

    with subprocess.Popen(shlex.split(listen), stdout=subprocess.PIPE) as listener:
        try:
            subprocess.run(["bash", "-ec", measure], check=True, timeout=TIMEOUT)
            forecast = json.loads(listener.communicate(timeout=TIMEOUT)[0])
        finally:
            listener.kill()
    assert forecast["stream"] == "home/cellar/temperature"
    assert 12 <= forecast["values"][0] <= 13
    assert abs(int(forecast["start_time_ns"]) / 1e9 - time.time()) < TIMEOUT


def test_filters_choose_topics_and_each_source_has_its_format(start_daemon, broker, tmp_path):
    config = tmp_path / "takensd.toml"
    config.write_text(f"""
        [[source]]
        subscribe = "{broker.url}/plant/+"
        map = {{ "/data/level" = "{{topic}}/level", "/data/temp" = "{{topic}}/temp" }}
        exclude = ["*2/temp"]

        [[source]]
        subscribe = "{broker.url}/lines/#"
        format = "text"
        stamp = false
        """)
    daemon = wait_for_sources(start_daemon("--config", config, *RIDGE))
    sensor = broker.peer()
    for i in range(20):
        for topic in ["plant/tank1", "plant/tank2", "plant/too/deep", "elsewhere"]:
            sensor.publish(topic, {"ts": T0 + 60 * i, "data": {"level": 71 + i, "temp": 18}})
    sensor.publish("lines/a/b", "1\n2\n3")

    level = daemon.wait_for_samples("plant/tank2/level", 20)
    assert (level.last_value, level.last_time_ns, level.step_ns) == (90, (T0 + 60 * 19) * 10**9, 60 * 10**9)
    lines = daemon.wait_for_samples("lines/a/b", 3)
    assert (lines.origin, lines.HasField("last_time_ns")) == (3, False)
    assert set(daemon.streams()) == {
        "plant/tank1/level",
        "plant/tank1/temp",
        "plant/tank2/level",
        "lines/a/b",
    }


def test_a_message_with_no_time_is_stamped_on_arrival(start_daemon, broker):
    daemon = wait_for_sources(start_daemon("--subscribe", broker.url, "--step", "10ms", *RIDGE))
    sensor = broker.peer()
    before_ns = time.time_ns()
    status = wait_until(lambda: sensor.publish("t", 21.5) or ((s := daemon.status("t")) and s.origin and s))
    assert status.last_value == 21.5
    assert before_ns - status.step_ns <= status.last_time_ns <= time.time_ns() + status.step_ns


def test_a_retained_message_counts_only_with_a_time_or_when_heard_live(start_daemon, broker):
    sensor = broker.peer()
    sensor.publish("untimed", 1, retain=True)
    sensor.publish("timed", {"value": 2, "ts": T0}, retain=True)
    daemon = wait_for_sources(start_daemon("--subscribe", broker.url, *RIDGE))
    sensor.publish("untimed", b"", retain=True)
    sensor.publish("live", 3, retain=True)

    daemon.wait_for("live")
    assert set(daemon.streams()) == {"timed", "live"}
    assert (daemon.counter("retained_skipped_samples"), daemon.counter("malformed_messages")) == (1, 0)


def test_a_malformed_message_is_named_by_its_topic(start_daemon, broker):
    daemon = wait_for_sources(start_daemon("--subscribe", broker.url, "--max-message-mib", 1, *RIDGE))
    sensor = broker.peer()
    sensor.publish("lamp/state", b"ON\xff")
    sensor.publish("camera", b"1" * (2 << 20))
    sensor.publish("fine", 1)
    daemon.wait_for("fine")
    assert daemon.counter("malformed_messages") == 2
    assert "malformed message from lamp/state" in daemon.log
    assert re.search("from camera: .*--max-message-mib", daemon.log)


def test_the_output_is_what_zeromq_carries(start_daemon, broker):
    listener = broker.peer("site/1/event/a", "site/1/forecast/a")
    daemon = start_daemon(
        "--mqtt-publish", broker.url + "/site/1", "--alarm-above", 0.5, "--lockstep", *RIDGE
    )
    subscriber = daemon.subscribe("event/a\0", "forecast/a\0")
    daemon.send("a", sine(500))
    daemon.send("a", sine(1))

    kinds = []
    while kinds.count("forecast") < 2:
        topic, expected = subscriber.receive()
        message, body = listener.receive()
        kinds.append(topic.decode().split("/")[0])
        assert (message.topic, message.qos) == (f"site/1/{kinds[-1]}/a", int(kinds[-1] == "event"))
        assert json_format.ParseDict(body, type(expected)()) == expected
    assert kinds[0] == "event"


def test_any_name_can_be_published(start_daemon, broker):
    listener = broker.peer("takens/forecast/#")
    daemon = start_daemon("--mqtt-publish", broker.url, "--publish", "off", *RIDGE)
    for name in ["a+b/#", "100%2B", "tab\t\x1b\x85\ufffe", "温度/é", "/" * 255]:
        daemon.send(name, sine(20))
        message, body = listener.receive()
        assert body["stream"] == urllib.parse.unquote(message.topic.removeprefix("takens/forecast/")) == name
    assert "not publishing" not in daemon.log


@pytest.mark.parametrize("retain", [True, False])
def test_forecasts_are_retained_on_request(start_daemon, broker, retain):
    daemon = start_daemon("--mqtt-publish", broker.url, *RIDGE, *["--mqtt-retain"] * retain)
    first = broker.peer("takens/#")
    daemon.send("a", sine(20))
    first.receive()
    latecomer = broker.peer("takens/#")
    daemon.send("b", sine(20))
    assert latecomer.receive()[1]["stream"] == ("a" if retain else "b")


def test_it_never_reads_its_own_output(start_daemon, broker):
    # A mapping that would read a forecast, and another name for the same broker.
    flags = ["--subscribe", broker.url + "/#", "--map", "/values={topic}", "--stamp=false"]
    daemon = wait_for_sources(
        start_daemon(*flags, "--mqtt-publish", f"mqtt://localhost:{broker.port}/out", *RIDGE)
    )
    sensor = broker.peer("out/forecast/#")
    sensor.publish("a", {"values": sine(20)})
    sensor.receive()
    sensor.publish("out/side", {"values": [1]})

    daemon.wait_for("out/side")
    assert set(daemon.streams()) == {"a", "out/side"}
    assert daemon.counter("malformed_messages") == 0


def test_it_outlives_the_broker(start_daemon, broker):
    broker.stop()
    flags = ["--subscribe", broker.url + "/in", "--stamp=false", "--mqtt-publish", broker.url]
    daemon = start_daemon(*flags, *RIDGE)
    daemon.wait_for_log("reconnecting, since .*Connection refused")

    for run in range(1, 4):
        broker.start()
        wait_for_sources(daemon)
        sensor = broker.peer("takens/forecast/in")
        sensor.publish("in", sine(25))
        assert sensor.receive()[1]["origin"] == str(25 * run)
        assert not daemon.daemon_status().problems

        broker.stop()
        wait_for_sources(daemon, connected=False)
        (problem,) = wait_until(lambda: daemon.daemon_status().problems)
        assert f"not publishing to {broker.url}/takens" in problem


def test_an_event_that_the_broker_never_confirmed_is_sent_again(start_daemon, start_broker, tmp_path):
    dying, spare = start_broker(), start_broker()
    config = tmp_path / "takensd.toml"
    config.write_text(f'mqtt_publish = "{dying.url}"')
    daemon = start_daemon("--config", config, "--alarm-above", 0.5, "--lockstep", *RIDGE)
    daemon.wait_for_log(": publishing")
    dying.freeze()
    daemon.send("a", sine(500))
    wait_until(lambda: daemon.counter("mqtt_published") >= 2)
    dying.stop()

    listener = spare.peer("takens/event/a")
    config.write_text(f'mqtt_publish = "{spare.url}"')
    assert daemon.reload()
    assert listener.receive()[1]["kind"] == "KIND_THRESHOLD"


def test_a_broker_that_vanishes_without_closing_is_noticed(start_daemon, broker):
    daemon = wait_for_sources(start_daemon("--subscribe", broker.url, *RIDGE))
    broker.freeze()
    daemon.wait_for_log("reconnecting, since it is not answering")
    broker.freeze(False)
    wait_for_sources(daemon)
    broker.peer().publish("a", 1)
    daemon.wait_for("a")


def test_a_silent_server_holds_up_neither_streams_nor_the_stop(start_daemon):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"mqtts://127.0.0.1:{silent.getsockname()[1]}"
        daemon = start_daemon("--subscribe", url, "--mqtt-publish", url, "--source-timeout", "1h", *RIDGE)
        daemon.send("a", sine(20))
        assert daemon.wait_for_samples("a", 20).HasField("forecast")
        assert daemon.stop() == 0


def test_a_reload_changes_filters_and_output_and_keeps_the_rest(start_daemon, broker, tmp_path):
    def configure(filters, prefix):
        sources = [f"{broker.url}/{topic_filter}" for topic_filter in filters]
        config.write_text(f'subscribe = {sources}\nstamp = false\nmqtt_publish = "{broker.url}/{prefix}"')

    config = tmp_path / "takensd.toml"
    configure(["kept", "removed"], "old")
    daemon = wait_for_sources(start_daemon("--config", config, *RIDGE))
    daemon.wait_for_log("/old: publishing")
    configure(["kept", "added"], "new")
    assert daemon.reload()
    wait_for_sources(daemon).wait_for_log("/new: publishing")
    wait_until(lambda: len(re.findall(r"Client takens\w+ disconnected", broker.log_path.read_text())) == 2)
    assert len(re.findall(r"New client connected .* as takens", broker.log_path.read_text())) == 5

    sensor = broker.peer("old/#", "new/#")
    for topic in ["removed", "kept", "added"]:
        sensor.publish(topic, sine(20))
    assert {sensor.receive()[0].topic for _ in range(2)} == {"new/forecast/kept", "new/forecast/added"}
    assert set(daemon.streams()) == {"kept", "added"}


PASSWORD = " correct horse "


def make_certificate(folder, name, host):
    """A self-signed one, which is its own authority."""
    key = [
        "-newkey",
        "ec",
        "-pkeyopt",
        "ec_paramgen_curve:P-256",
        "-nodes",
        "-keyout",
        folder / f"{name}.key",
    ]
    names = ["-subj", f"/CN={host}", "-addext", f"subjectAltName=DNS:{host}"]
    subprocess.run(
        ["openssl", "req", "-x509", *key, *names, "-out", folder / f"{name}.crt"],
        check=True,
        capture_output=True,
    )


@pytest.fixture
def guarded(start_broker, tmp_path):
    """A broker whose guarded port needs TLS, a client certificate and a password, and the flags to get in."""
    for name in ["broker", "client", "stranger"]:
        make_certificate(tmp_path, name, "localhost" if name != "client" else "takens")
    subprocess.run(["mosquitto_passwd", "-c", "-b", tmp_path / "users", "takens", PASSWORD], check=True)
    (tmp_path / "password").write_bytes(f"\ufeff{PASSWORD}\r\n".encode())
    (tmp_path / "wrong").write_text("horse")
    broker = start_broker(
        f"password_file {tmp_path}/users\nrequire_certificate true\ncafile {tmp_path}/client.crt\n"
        f"certfile {tmp_path}/broker.crt\nkeyfile {tmp_path}/broker.key"
    )
    files = {"password": "password", "ca": "broker.crt", "cert": "client.crt", "key": "client.key"}
    return broker, [
        "--mqtt-user=takens",
        *(f"--mqtt-{what}-file={tmp_path / name}" for what, name in files.items()),
    ]


def test_tls_and_a_password(start_daemon, guarded):
    broker, login = guarded
    url = f"mqtts://localhost:{broker.guarded_port}"
    daemon = start_daemon("--subscribe", url + "/in", "--mqtt-publish", url, "--stamp=false", *login, *RIDGE)
    for run in [1, 2]:
        wait_for_sources(daemon)
        sensor = broker.peer("takens/forecast/#")
        sensor.publish("in", sine(2000))
        assert sensor.receive()[1]["origin"] == str(2000 * run)
        broker.stop()
        wait_for_sources(daemon, connected=False)
        broker.start()
    assert "horse" not in daemon.log + daemon.request("/api/v1/streams")[1].decode()


@pytest.mark.parametrize(
    ("host", "change", "cause"),
    [
        ("localhost", "--mqtt-password-file={}/wrong", "not authorised"),
        ("localhost", "--mqtt-ca-file={}/stranger.crt", "certificate verify failed"),
        ("localhost", "--mqtt-ca-file=", "certificate verify failed"),
        ("127.0.0.1", "--mqtt-user=takens", "host name verification failed"),
    ],
)
def test_a_failed_login_says_why(start_daemon, guarded, tmp_path, host, change, cause):
    broker, login = guarded
    flags = [*login, *change.format(tmp_path).split("=")]
    daemon = start_daemon("--subscribe", f"mqtts://{host}:{broker.guarded_port}", *flags)
    assert cause in daemon.wait_for_log("reconnecting, since (.*)\n")[1]
    assert not daemon.daemon_status().sources[-1].connected


@pytest.mark.parametrize("scheme", ["mqtt", "mqtts"])
def test_the_wrong_scheme_is_reported(start_daemon, guarded, scheme):
    broker, _ = guarded
    port = broker.guarded_port if scheme == "mqtt" else broker.port
    daemon = start_daemon("--subscribe", f"{scheme}://localhost:{port}")
    assert "mqtts://" in daemon.wait_for_log("reconnecting, since (.*)\n")[1]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--subscribe mqtt://localhost/a/#/b", "topic filter"),
        ("--subscribe mqtt://localhost/home/*", "topic filter"),
        ("--subscribe mqtt://localhost --topic home/#", "goes in the URL"),
        ("--subscribe mqtt://me:horse@localhost/a", "--mqtt-password-file"),
        ("--subscribe mqtt://localhost/$share/group/a", "shared subscription"),
        ("--subscribe mqtt://localhost:0", "mqtt://HOST"),
        ("--subscribe mqtt://localhost --subscribe mqtt://localhost:1883/#", "twice"),
        ("--mqtt-publish mqtt://localhost/out/#", "no + or #"),
        ("--mqtt-publish tcp://localhost:1883", "mqtt://HOST"),
        ("--mqtt-publish mqtt://localhost --mqtt-password-file password", "needs --mqtt-user"),
        ("--mqtt-publish mqtt://localhost --mqtt-user me --mqtt-password-file absent", "cannot read"),
        ("--mqtt-publish mqtt://localhost --mqtt-user me --mqtt-password-file two-lines", "one line"),
        ("--subscribe mqtt://broker.invalid --mqtt-user me --mqtt-password-file password", "unencrypted"),
        ("--subscribe mqtt://localhost --mqtt-ca-file password", "need mqtts://"),
        ("--subscribe mqtts://localhost --mqtt-ca-file password", "PEM"),
        ("--subscribe mqtts://localhost --mqtt-cert-file password", "go together"),
    ],
)
def test_wrong_settings_are_refused_by_name(tmp_path, flags, cause):
    (tmp_path / "password").write_text("horse\n")
    (tmp_path / "two-lines").write_text("me\nhorse\n")
    result = run_takensd("--check-config", *flags.split(), cwd=tmp_path)
    assert result.returncode == 2
    assert cause in result.stderr and "horse" not in result.stderr


def test_a_password_may_go_unencrypted_when_told_so(tmp_path):
    (tmp_path / "password").write_text("horse\n")
    login = ["--mqtt-user", "me", "--mqtt-password-file", tmp_path / "password", "--mqtt-cleartext"]
    assert run_takensd("--check-config", "--subscribe", "mqtt://broker.invalid", *login).returncode == 0
