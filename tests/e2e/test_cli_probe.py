"""takens probe, against a real publisher and a real broker."""

import re
import shlex
from pathlib import Path

import pytest
from harness import TIMEOUT, batch, free_port, run_takens, running_takens, wait_until

TANK = {"when": "2027-01-01T00:00:00Z", "data": {"level": 71, "a/b's": 1}, "unit": "cm"}


def probe_broker(broker, messages, *flags):
    """Returns the exit status, the output and the summary."""
    with running_takens("probe", *flags, "--count", len(messages), "--wait", "1m") as probe:
        assert probe.stderr.readline().startswith("Reading mqtt://")
        sensor = broker.peer()
        for topic, payload in messages:
            sensor.publish(topic, payload)
        output = probe.stdout.read()
        return probe.wait(TIMEOUT), output, probe.stderr.read()


def test_the_suggested_mapping_works(broker):
    status, output, summary = probe_broker(broker, [("plant/tank", TANK)] * 2, broker.url)
    assert (status, output.count("MALFORMED")) == (1, 2)
    assert "2 messages (2 malformed) gave 0 samples" in summary
    (suggestion,) = re.findall("try: (.*)", output)

    status, output, _ = probe_broker(broker, [("plant/tank", TANK)], broker.url, *shlex.split(suggestion))
    assert status == 0
    assert output.splitlines()[1:] == [
        "  -> plant/tank/data/level = 71 at 2027-01-01T00:00:00Z",
        "  -> plant/tank/data/a~1b's = 1 at 2027-01-01T00:00:00Z",
    ]


def test_it_says_what_the_daemon_would_do_with_each_message(broker):
    broker.peer().publish("old", 1, retain=True)
    flags = ["--exclude", "*/debug", "--count", 4, "--wait", "1m"]
    with running_takens("probe", broker.url, *flags) as probe:
        probe.stderr.readline()
        sensor = broker.peer()
        for topic, payload in [("a/debug", "2"), ("a/t", "21.5"), ("a/lamp", "ON\x1b[2J")]:
            sensor.publish(topic, payload)
        lines = probe.stdout.read().splitlines()
    assert lines[:2] == ["old  1  (retained)", "  -> old = 1: ignored, since it is retained and has no time"]
    assert lines[3] == "  -> a/debug = 2: left out by --topic or --exclude"
    assert re.fullmatch(r"  -> a/t = 21.5 at \S+Z \(on arrival\)", lines[5])
    assert lines[6] == "a/lamp  ON\\x1b[2J" and lines[7].startswith("  MALFORMED: ")


def test_what_a_stalled_reader_cannot_keep_is_dropped_and_counted(broker):
    def bytes_read():
        return int(Path(f"/proc/{probe.pid}/io").read_text().split()[1])

    with running_takens("probe", broker.url, "--wait", "1m") as probe:
        probe.stderr.readline()
        sensor = broker.peer()
        for _ in range(300):  # Enough to fill the pipe, which nobody reads yet.
            sensor.publish("t" * 200, 1)
        for _ in range(40):
            sensor.publish("large", "1".ljust(1 << 20))
        wait_until(lambda: bytes_read() > 40 << 20)
        lines = iter(probe.stdout)
        shown = 0
        while shown < 30:
            shown += next(lines).startswith("large")
        sensor.publish("last", 1)
        while not (line := next(lines)).startswith("last"):
            shown += line.startswith("large")
        probe.terminate()
        lost = sum(map(int, re.findall(r"(\d+) messages? came too fast", probe.stderr.read())))
    assert lost > 0 and shown + lost == 40


def test_it_reads_a_source_as_the_daemons_file_has_it(broker, tmp_path):
    config = tmp_path / "takensd.toml"
    config.write_text(f"""
        time_pointer = "/when"
        [[source]]
        subscribe = "{broker.url}/plant/+"
        map = {{ "/data/level" = "level" }}
        """)
    _, output, _ = probe_broker(broker, [("plant/tank", TANK)], "--config", config)
    assert "-> level = 71 at 2027-01-01T00:00:00Z" in output
    _, output, _ = probe_broker(
        broker, [("plant/tank", TANK)], "--config", config, "--map", "/data/level=other"
    )
    assert "-> other = 71" in output


@pytest.mark.parametrize(
    ("format_name", "frames", "expected"),
    [
        ("protobuf", [batch("a", range(6))], "-> a = 0, 1, 2, 3, ... (6 values), with no time"),
        ("protobuf", [batch("a", [1, 2], [1])], "REFUSED: there must be one time for each value"),
        ("protobuf", ["tank", '{"level": 71}'], "try: --format json --map '/level={topic}/level'"),
        ("text", ["boiler NaN 1798761600"], "-> boiler = missing at 2027-01-01T00:00:00Z"),
        ("f32", ["vibration", b"\x00\x00\xc0\x3f"], "vibration  (4 bytes)\n  -> vibration = 1.5"),
    ],
)
def test_it_reads_zeromq(sensor, format_name, frames, expected):
    with running_takens(
        "probe", sensor.endpoint, "--format", format_name, "--count", 1, "--wait", "1m"
    ) as probe:
        sensor.wait_for_subscriptions()
        sensor.send(*frames)
        assert expected in probe.stdout.read()


@pytest.mark.parametrize(("scheme", "cause"), [("tcp", "nothing answers"), ("mqtt", "Connection refused")])
def test_an_absent_source_gets_one_line(scheme, cause):
    result = run_takens("probe", f"{scheme}://127.0.0.1:{free_port()}", "--wait", "1s")
    (line,) = result.stderr.splitlines()
    assert result.returncode == 1 and cause in line


@pytest.mark.parametrize("arguments", [[], ["localhost"], ["mqtt://localhost", "--channels", 2]])
def test_wrong_usage(arguments):
    assert run_takens("probe", *arguments).returncode == 2
