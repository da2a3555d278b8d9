import contextlib
import resource
import sqlite3

import pytest
from harness import batch, lorenz, sine, wait_until

RIDGE = ("--model", "ridge")
SECOND = 10**9


def forecasts_the_sine(status):
    values = status.forecast.values
    return values and values == pytest.approx(sine(len(values), start=status.origin), abs=0.05)


def train_on_sine(daemon, stream, count=600):
    daemon.send(stream, sine(count))
    return daemon.wait_for(stream, forecasts_the_sine)


def change_database(daemon, sql):
    with contextlib.closing(sqlite3.connect(daemon.state_dir / "state.db")) as database, database:
        database.execute(sql)


def expect_refusal(start_daemon, cause):
    refused = start_daemon(wait=False)
    assert refused.process.wait() == 1
    (line,) = refused.log.splitlines()
    assert cause in line


def test_a_stop_loses_nothing_and_the_first_forecast_after_it_is_trained(start_daemon):
    first = start_daemon(*RIDGE, "--save-interval", "1h")
    train_on_sine(first, "a")
    assert first.stop() == 0

    # Too small a budget to have trained again.
    second = start_daemon(*RIDGE, "--training-cores", 0.01)
    subscriber = second.subscribe()
    second.send("a", sine(1, start=600))
    forecast = subscriber.forecast()
    assert (forecast.origin, forecast.sequence) == (601, 2)
    assert forecast.values == pytest.approx(sine(32, start=601), abs=0.05)


def test_a_kill_keeps_the_models(start_daemon):
    first = start_daemon(*RIDGE)
    train_on_sine(first, "a")
    wait_until(lambda: first.counter("running_jobs") + first.counter("waiting_jobs") == 0)
    first.send("a", sine(1, start=600))
    first.wait_for_samples("a", 601)
    # The second commit from now began after all of this.
    for _ in range(2):
        saved = first.counter("bytes_saved")
        first.send("other", [1])
        wait_until(lambda saved=saved: first.counter("bytes_saved") > saved)
    wait_until(lambda: first.counter("checkpoints"))
    first.kill()

    # Lockstep trains only on input, so these models can only be the saved ones.
    status = start_daemon(*RIDGE, "--lockstep").status("a")
    assert status.origin == 601
    assert forecasts_the_sine(status)


@pytest.mark.parametrize("ending", ["stop", "kill"])
def test_under_lockstep_a_restored_stream_continues_exactly(start_daemon, tmp_path, ending):
    values = lorenz(900)
    flags = ("--lockstep", "--horizon", 8, "--save-interval", "20ms")

    def feed(daemon, first, end):
        subscriber = daemon.subscribe("forecast/")
        for at in range(first, end, 50):
            daemon.send("a", values[at : at + 50])
        return [subscriber.forecast() for _ in range(first, end, 50)]

    expected = feed(start_daemon(*flags, folder=tmp_path / "uninterrupted"), 0, 900)

    first = start_daemon(*flags)
    assert feed(first, 0, 450) == expected[:9]
    wait_until(lambda: first.counter("commits"))
    getattr(first, ending)()

    second = start_daemon(*flags)
    wait_until(lambda: second.counter("queued_inputs") == 0)
    origin = second.status("a").origin
    assert origin == 450 or ending == "kill"
    assert feed(second, origin, 900) == expected[origin // 50 :]


def test_a_stop_in_the_middle_of_lockstep_training_loses_nothing(start_daemon):
    endless = ("--model", "mlp", "--hidden", "256,256", "--epochs", 100_000, "--retrain-every", 2000)
    first = start_daemon("--lockstep", *endless)
    first.send_frames(batch("a", lorenz(2500)) + batch("b", sine(100)))
    wait_until(lambda: first.counter("samples") == 2600)
    assert first.stop() == 0

    second = start_daemon(*RIDGE)
    assert {name: status.origin for name, status in second.streams().items()} == {"a": 2500, "b": 100}


def test_the_sequence_goes_on_across_a_reset_and_a_restart(start_daemon):
    first = start_daemon(*RIDGE)
    first.send("a", sine(20))
    first.send("a", reset=True)
    first.wait_for("a", lambda status: status.sequence == 1 and status.origin == 0)
    first.stop()

    second = start_daemon(*RIDGE)
    second.send("a", sine(30))
    forecast = second.wait_for_samples("a", 30).forecast
    assert (forecast.origin, forecast.sequence) == (30, 2)


def test_changed_settings_keep_the_history_and_a_changed_step_resamples_it(start_daemon):
    first = start_daemon(*RIDGE)
    first.send("a", sine(600, period=100), [(1_798_761_600 + i) * SECOND for i in range(600)])
    first.wait_for_samples("a", 600)
    first.stop()

    second = start_daemon("--horizon", 5)
    status = second.status("a")
    assert (status.history_steps, len(status.forecast.values)) == (600, 5)
    second.stop()

    status = start_daemon("--horizon", 5, "--step", "4s").status("a")
    assert status.step_ns == 4 * SECOND
    assert status.observed_steps == pytest.approx(150, abs=1)


def test_a_damaged_record_costs_one_stream_its_models(start_daemon):
    first = start_daemon(*RIDGE)
    for stream in "ab":
        train_on_sine(first, stream)
    first.stop()
    change_database(first, "UPDATE streams SET models = randomblob(length(models)) WHERE name = 'b'")

    second = start_daemon(*RIDGE)
    assert '"b": its saved models are damaged' in second.log
    assert second.counter("damaged_records") == 1
    assert forecasts_the_sine(second.status("a"))
    assert second.wait_for("b", forecasts_the_sine).origin == 600


def test_a_newer_or_ruined_database_is_refused_and_left_as_it_is(start_daemon, daemon):
    train_on_sine(daemon, "a")
    daemon.stop()
    path = daemon.state_dir / "state.db"
    change_database(daemon, "PRAGMA user_version = 3")

    for content, cause in [(path.read_bytes(), "newer"), (b"not a database\n" * 999, "damaged")]:
        path.write_bytes(content)
        expect_refusal(start_daemon, cause)
        assert path.read_bytes() == content


def test_two_daemons_cannot_share_a_state_directory(start_daemon, daemon):
    expect_refusal(start_daemon, "in use by another takensd")
    train_on_sine(daemon, "a")


def test_a_full_disk_is_reported_while_forecasting_goes_on(start_daemon):
    daemon = start_daemon(*RIDGE, "--save-interval", "20ms")
    # This leaves room for the log, and none for the samples.
    resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (4000, resource.RLIM_INFINITY))
    train_on_sine(daemon, "a")
    daemon.wait_for_log("cannot save state")
    assert "not being saved" in daemon.daemon_status().problems[0]
    daemon.send("a", sine(1, start=600))
    assert forecasts_the_sine(daemon.wait_for_samples("a", 601))

    resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    daemon.wait_for_log("saved again")
    assert not daemon.daemon_status().problems
    daemon.kill()
    assert start_daemon(*RIDGE).status("a").origin >= 600


def test_no_state_writes_nothing(start_daemon):
    daemon = start_daemon(*RIDGE, "--no-state")
    train_on_sine(daemon, "a")
    daemon.stop()
    assert not daemon.state_dir.exists()


def test_memory_levels_off_under_one_shot_names_and_the_steady_stream_keeps_its_models(start_daemon):
    daemon = start_daemon("--max-memory", "1G")  # Room for about 40,000 sleepers.
    train_on_sine(daemon, "steady")
    resident = [daemon.resident_bytes()]
    for thousand in range(100):
        daemon.send_frames(b"".join(batch(f"request-{thousand}-{i}", [1.0]) for i in range(1000)))
        daemon.send("steady", sine(1, start=600 + thousand))
        daemon.wait_for_samples("steady", 601 + thousand)
        resident.append(daemon.resident_bytes())

    print(f"MiB before, halfway and after: {[size >> 20 for size in resident[::50]]}")
    assert resident[100] - resident[60] < 0.25 * (resident[50] - resident[0])
    assert resident[100] < 128 * 2**20
    assert forecasts_the_sine(daemon.status("steady"))
    train_on_sine(daemon, "newcomer")
    assert 0 < daemon.counter("evicted_streams") < 100_000, "some made room"
    assert daemon.stop() == 0
    assert forecasts_the_sine(start_daemon().status("steady"))


@pytest.mark.parametrize("step", ["1h", "1ms"])
def test_a_mistaken_step_and_then_a_kill_cost_no_reading(start_daemon, step):
    def send(daemon, start, end):
        times = [(1_700_000_000 + i) * SECOND for i in range(start, end)]
        daemon.send("a", sine(end - start, start=start), times)
        return daemon.wait_for_samples("a", end)

    first = start_daemon(*RIDGE)
    send(first, 0, 2000)
    assert first.stop() == 0

    mistaken = start_daemon(*RIDGE, "--step", step)
    assert send(mistaken, 2000, 2100).observed_steps < 100
    # A backup returns once all that was read is saved.
    assert mistaken.request("/api/v1/backup")[0] == 200
    mistaken.kill()

    status = send(start_daemon(*RIDGE), 2100, 2200)
    assert (status.step_ns, status.observed_steps) == (SECOND, 2200)
