"""Starting, stopping, reloading, and systemd."""

import os
import re
import signal
import socket

import pytest
import zmq
from harness import BUILD, ROOT, TIMEOUT, Sensor, batch, lorenz, output_of, run_takensd, sine, wait_until

PRIVATE = ["--ingest", "off", "--publish", "off", "--http", "off", "--no-state"]


def assert_one_line(run, status, *parts):
    assert (run.returncode, run.stdout) == (status, "")
    (line,) = run.stderr.splitlines()
    assert line.startswith("takensd: ")
    assert all(str(part) in line for part in parts), line


@pytest.fixture
def config(tmp_path):
    path = tmp_path / "takensd.toml"
    path.write_text("")
    return path


@pytest.fixture
def notify_socket(tmp_path):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as listener:
        listener.bind(str(tmp_path / "notify"))
        listener.settimeout(TIMEOUT)
        yield listener


def test_help_has_examples_and_version_names_the_instruction_level():
    assert "Examples:" in run_takensd("--help").stdout
    assert re.fullmatch(r"takensd \d+\.\d+\.\d+ \(.+\)\n", run_takensd("--version").stdout)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--horizn 5", "--horizn"),
        ("--horizon soon", '--horizon: expected a duration above zero, such as 500ms, 10s or 6h, not "soon"'),
        ("--horizon 100 --history 200", "raise --history to 400"),
        ("--horizon 1000000", "--horizon"),
        ("--model lstm", "auto, ridge or mlp"),
        ("--max 100 --alarm-above 120", "unreachable"),
        ("--ingest 127.0.0.1:7570", "tcp://HOST:PORT"),
        ("--publish tcp://127.0.0.1:99999", "--publish"),
        ("--threads 0", "--threads"),
        ("--channels 2", "--channels needs --format f32 or f64"),
        ("--config /nonexistent/takensd.toml", "/nonexistent/takensd.toml: No such file"),
        ("--http-token-file /nonexistent/token", "/nonexistent/token: No such file"),
    ],
)
def test_a_wrong_setting_gets_one_line_and_status_2(arguments, cause):
    assert_one_line(run_takensd(*PRIVATE, *arguments.split()), 2, cause)


def test_check_config_names_the_file_and_line_and_starts_nothing(config, tmp_path):
    config.write_text('state_dir = "state"\n\n[[stream]]\nmatch = "a"\nhorizon = 5\n')
    assert run_takensd("--config", config, "--check-config").returncode == 0
    assert not (tmp_path / "state").exists()
    config.write_text(config.read_text().replace("horizon", "horizn"))
    assert_one_line(run_takensd("--config", config, "--check-config"), 2, f"{config}:5:", '"horizon"?')


@pytest.mark.parametrize("flag", ["ingest", "publish", "http"])
def test_a_port_in_use_gets_one_line_and_status_1(daemon, flag):
    address = getattr(daemon, flag)
    assert_one_line(run_takensd(*PRIVATE, f"--{flag}", address), 1, f"--{flag} {address}", "in use")


def test_an_ipc_path_is_not_taken_from_a_live_daemon_or_from_a_file(start_daemon, config, tmp_path):
    daemon = start_daemon("--ingest", f"ipc://{tmp_path}/in")
    assert_one_line(run_takensd(*PRIVATE, "--ingest", daemon.ingest), 1, daemon.ingest, "in use")
    daemon.send("a", [1])
    daemon.wait_for("a")
    assert_one_line(run_takensd(*PRIVATE, "--ingest", f"ipc://{config}"), 1, "File exists")
    assert config.is_file()


@pytest.mark.parametrize("signal_number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_stops_it_in_the_middle_of_endless_training(start_daemon, signal_number):
    daemon = start_daemon("--lockstep", "--model", "mlp", "--hidden", "512,512", "--epochs", 100_000)
    daemon.send("a", lorenz(2000))
    daemon.wait_for("a")
    push = daemon.socket(zmq.PUSH, daemon.ingest)
    for _ in range(500):
        push.send(batch("a", sine(1000)))
    with socket.create_connection(daemon.http.split(":")) as idle:
        idle.sendall(b"GET /healthz HT")
        assert daemon.stop(signal_number) == 0


def test_systemd_hears_of_readiness_progress_reloads_and_stopping(start_daemon, notify_socket, config):
    def next_notice():
        return wait_until(lambda: (text := notify_socket.recv(4096).decode()) != "WATCHDOG=1" and text)

    env = {"NOTIFY_SOCKET": notify_socket.getsockname(), "WATCHDOG_USEC": "400000"}
    daemon = start_daemon("--config", config, env=env, wait=False)

    assert notify_socket.recv(4096).startswith(b"READY=1\n")
    assert "ready: " in daemon.log
    assert [notify_socket.recv(4096) for _ in range(3)] == [b"WATCHDOG=1"] * 3
    config.write_text("horizon = [")
    daemon.process.send_signal(signal.SIGHUP)
    assert next_notice() == "RELOADING=1"
    assert re.match(f"READY=1\nSTATUS=.*the reload failed.*{config}:1", next_notice())
    daemon.process.terminate()
    assert next_notice().startswith("STOPPING=1")
    assert daemon.process.wait(TIMEOUT) == 0


def test_the_watchdog_is_not_fed_while_input_is_stuck(start_daemon, notify_socket, tmp_path):
    # The log is a pipe that is full, so the first warning blocks the thread that reads input.
    os.mkfifo(fifo := tmp_path / "takensd-0.log")
    pipe = os.open(fifo, os.O_RDWR | os.O_NONBLOCK)
    env = {"NOTIFY_SOCKET": notify_socket.getsockname(), "WATCHDOG_USEC": "400000"}
    daemon = start_daemon("--ingest", f"ipc://{tmp_path}/in", env=env, wait=False)
    fifo.unlink()
    fifo.touch()
    assert notify_socket.recv(4096).startswith(b"READY=1\n")
    with pytest.raises(BlockingIOError):
        while True:
            os.write(pipe, b".")

    daemon.socket(zmq.PUSH, f"ipc://{tmp_path}/in").send(b"")
    notify_socket.settimeout(1)
    with pytest.raises(TimeoutError):
        for _ in range(100):
            notify_socket.recv(4096)

    os.read(pipe, 1 << 20)
    notify_socket.settimeout(TIMEOUT)
    assert notify_socket.recv(4096) == b"WATCHDOG=1"
    os.close(pipe)


def test_a_reload_changes_settings_and_keeps_the_history(start_daemon, config):
    daemon = start_daemon("--config", config, "--model", "ridge")
    for name in ("plant/a", "office"):
        daemon.send(name, sine(100))
        daemon.wait_for_samples(name, 100)

    config.write_text('horizon = 8\nthreads = 2\n[[stream]]\nmatch = "plant/*"\nhorizon = 5\n')
    assert daemon.reload()

    assert daemon.wait_for("plant/a", lambda s: len(s.forecast.values) == 5).history_steps == 100
    assert daemon.wait_for("office", lambda s: len(s.forecast.values) == 8).history_steps == 100
    assert "only a restart can change --threads" in daemon.log


def test_new_input_filters_are_in_force_once_the_reload_is_logged(start_daemon, config):
    config.write_text("")
    daemon = start_daemon("--config", config, "--model", "ridge")
    for i in range(10):
        config.write_text(f'topic = ["wanted/{i}"]')
        assert daemon.reload()
        daemon.send_frames(batch(f"wanted/{i - 1}", [1]) + batch(f"wanted/{i}", [1]))
        wait_until(
            lambda sent=2 * i + 2: daemon.counter("samples") + daemon.counter("filtered_samples") == sent
        )
        assert daemon.status(f"wanted/{i}")
    assert daemon.counter("filtered_samples") == 10


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("horizon = ", ":1:"),
        ("\nhorizn = 9", ":2: unknown key"),
        ("horizon = 9000", "--history"),
        (None, "No such"),
    ],
)
def test_a_bad_reload_keeps_the_old_settings_and_says_why(start_daemon, config, text, cause):
    config.write_text("horizon = 8")
    daemon = start_daemon("--config", config)
    config.write_text(text) if text else config.unlink()

    assert not daemon.reload()

    assert cause in daemon.log.splitlines()[-1]
    daemon.send("a", sine(20))
    assert len(daemon.wait_for_samples("a", 20).forecast.values) == 8


def test_a_reload_adds_and_removes_sources_and_leaves_the_others_connected(start_daemon, context, config):
    kept, removed, added = (Sensor(context) for _ in range(3))
    config.write_text(f'subscribe = ["{kept.endpoint}", "{removed.endpoint}"]')
    daemon = start_daemon("--config", config)
    kept.wait_for_subscriptions()
    removed.wait_for_subscriptions()

    config.write_text(
        f'subscribe = "{kept.endpoint}"\n[[source]]\nsubscribe = "{added.endpoint}"\nformat = "text"'
    )
    assert daemon.reload()

    assert removed.socket.recv() == b"\0"
    added.wait_for_subscriptions()
    added.send("added 1")
    kept.send(batch("kept", [1]))
    daemon.wait_for("added")
    daemon.wait_for("kept")
    assert not kept.socket.poll(0)


def test_the_example_configuration_is_valid_as_it_is_and_with_every_example_in_use(config):
    example = ROOT / "systemd" / "takensd.toml"
    assert run_takensd("--config", example, "--check-config").returncode == 0
    config.write_text(
        re.sub(r'"/\S+/(daemon.key|clients.txt|token|mqtt-password)"', '"secret"', example.read_text())
    )
    config.write_text(re.sub(r"(?m)^#(?=\S)", "", config.read_text()))
    config.with_name("secret").write_bytes(zmq.curve_keypair()[1])
    run = run_takensd("--config", config, "--check-config")
    assert (run.stderr, run.stdout) == ("", "The settings are valid: 4 subscriptions, 4 stream sections.\n")


def test_the_installed_programs_run_and_the_unit_is_sound(start_daemon, tmp_path):
    prefix = tmp_path / "prefix"
    output_of("cmake", "--install", BUILD, "--prefix", prefix)

    for program in ("takens", "takensd"):
        assert output_of(prefix / "bin" / program, "--version") == output_of(
            BUILD / "bin" / program, "--version"
        )
        assert re.search(f"libtakens_numerics.so => {prefix}/", output_of("ldd", prefix / "bin" / program))
    assert (prefix / "share/takens/alerts.yml").read_text() == (ROOT / "systemd/alerts.yml").read_text()
    settings = prefix / "etc/takens/takensd.toml"
    assert settings.read_text() == (prefix / "share/takens/takensd.toml").read_text()
    settings.write_text("horizon = 7")
    output_of("cmake", "--install", BUILD, "--prefix", prefix)
    daemon = start_daemon("--config", settings, program=prefix / "bin/takensd")
    daemon.send("a", sine(20))
    assert len(daemon.wait_for_samples("a", 20).forecast.values) == 7

    unit = prefix / "lib/systemd/system/takensd.service"
    assert f"ExecStart={prefix}/bin/takensd --config {settings}\n" in unit.read_text()
    assert output_of("systemd-analyze", "verify", "--recursive-errors=no", unit) == ""
    output_of("systemd-analyze", "security", "--offline=true", "--threshold=20", unit)
