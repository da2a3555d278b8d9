"""Input past a stated limit is refused, by name, and the daemon goes on."""

from harness import batch, sine, wait_until


def last_error(daemon):
    return wait_until(lambda: daemon.daemon_status().sources[0].last_error)


def test_the_length_of_a_name(daemon):
    daemon.send_frames(batch("a" * 256, [1]) + batch("a" * 100_000, [1]) + batch("a" * 255, [1]))
    assert "255 bytes" in last_error(daemon)
    assert daemon.wait_for("a" * 255).counters["samples"] == 1
    assert len(daemon.streams()) == 1
    assert len(daemon.log) < 1000


def test_the_size_of_a_message(start_daemon):
    daemon = start_daemon("--model", "ridge", "--max-message-mib", 1)
    daemon.send("large", [0] * 140_000)
    daemon.send("small", sine(20))
    daemon.wait_for("small")
    assert "over the limit of 1 MiB" in last_error(daemon)
    assert daemon.status("large") is None


def test_the_depth_of_json(start_daemon):
    daemon = start_daemon("--format", "json")
    daemon.send_frames("deep", "[" * 1_000_000)
    daemon.send_frames("a", '{"value": 1, "other": ' + "[" * 31 + "]" * 31 + "}")
    daemon.wait_for("a")
    assert "nested more than 32 deep" in last_error(daemon)


def test_the_number_of_streams(start_daemon):
    daemon = start_daemon("--model", "ridge", "--lockstep", "--max-streams", 2)
    for name in ("a", "b"):
        daemon.send(name, sine(1000))
        daemon.wait_for_samples(name, 1000)

    daemon.send("c", [1])
    daemon.send("a", [0])

    daemon.wait_for_samples("a", 1001)
    assert list(daemon.streams()) == ["a", "b"]
    assert daemon.counter("over_limit_inputs") == 1
    daemon.wait_for_log('refused the stream "c".*--max-streams')
