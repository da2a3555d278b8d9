"""Samples in, forecasts out, through the ingest socket."""

import csv
import io
import subprocess
import sys

import pytest
from harness import ROOT, TIMEOUT, batch, lorenz, pb, run_takens, sine, wait_until

SECOND = 10**9
START = 1_798_761_600 * SECOND


def test_a_forecast_has_every_field(daemon):
    subscriber = daemon.subscribe()
    daemon.send("plant/tank1", sine(100), [START + i * SECOND for i in range(100)])

    topic, forecast = subscriber.receive()

    assert topic == b"forecast/plant/tank1\0"
    assert (forecast.stream, forecast.origin, forecast.sequence) == ("plant/tank1", 100, 1)
    assert (forecast.start_time_ns, forecast.step_ns) == (START + 100 * SECOND, SECOND)
    assert forecast.model and forecast.state != pb.STATE_UNSPECIFIED
    inner, outer = forecast.intervals
    assert (inner.level, outer.level) == (0.8, 0.95)
    rows = list(zip(outer.lower, inner.lower, forecast.values, inner.upper, outer.upper, strict=True))
    assert len(rows) == 32
    assert all(list(row) == sorted(row) for row in rows)


def test_one_forecast_follows_each_samples(daemon):
    subscriber = daemon.subscribe("forecast/")
    values = sine(316)
    daemon.send("a", values[:16])
    daemon.send_frames("any topic", batch("a", values[16:100]) + batch("a", values[100:116]))
    for value in values[116:]:
        daemon.send("a", [value])

    forecasts = [subscriber.forecast() for _ in range(203)]

    assert [f.origin for f in forecasts] == [16, 100, *range(116, 317)]
    assert [f.sequence for f in forecasts] == list(range(1, 204))
    assert not forecasts[0].HasField("start_time_ns")


def test_the_zero_byte_tells_temp1_from_temp10(daemon):
    subscriber = daemon.subscribe("forecast/temp1\0")
    daemon.send("temp10", sine(20))
    daemon.wait_for_samples("temp10", 20)
    daemon.send("temp1", sine(20))
    assert subscriber.forecast().stream == "temp1"


def test_reset_restarts_the_origin_but_not_the_sequence(daemon):
    subscriber = daemon.subscribe()
    daemon.send("a", sine(50))
    daemon.send("a", reset=True)
    daemon.send("a", sine(20))
    daemon.send("a", sine(30), reset=True)
    forecasts = [subscriber.forecast() for _ in range(3)]
    assert [(f.origin, f.sequence) for f in forecasts] == [(50, 1), (20, 2), (30, 3)]


@pytest.mark.parametrize("threads", [1, 3])
def test_ingest_loses_nothing_and_keeps_each_streams_order(start_daemon, threads):
    daemon = start_daemon("--model", "ridge", "--threads", threads, "--history", 256)
    subscriber = daemon.subscribe("forecast/")
    names = [f"s{i}" for i in range(20)]
    daemon.send_frames(b"".join(batch(name, sine(16)) for name in names))
    for value in sine(499, start=16):
        for name in names:
            daemon.send(name, [value])

    origins = {name: [] for name in names}
    for _ in range(500 * len(names)):
        forecast = subscriber.forecast()
        origins[forecast.stream].append(forecast.origin)

    assert all(seen == list(range(16, 516)) for seen in origins.values())


@pytest.mark.parametrize(
    "settings",
    [
        "--model ridge --dimension 8 --alpha 1e-3 --retrain-every 100",
        "--model mlp --hidden 16,16 --epochs 3 --seed 7 --horizon 8",
        "--horizon 16",
    ],
)
def test_lockstep_output_equals_the_backtest_however_it_is_batched(start_daemon, tmp_path, settings):
    values = lorenz(600)
    values[200] = float("nan")
    file = tmp_path / "lorenz.csv"
    file.write_text("x\n" + "".join(f"{value!r}\n" for value in values))
    run = run_takens(
        "backtest", file, "--from", 60, "--every", 60, "--forecasts", "-", "--quiet", *settings.split()
    )
    assert run.returncode == 0, run.stderr
    expected = {}
    for row in csv.DictReader(io.StringIO(run.stdout)):
        numbers = tuple(float(row[column]) for column in ("forecast", "lo80", "hi80", "lo95", "hi95"))
        expected.setdefault(int(row["origin"]), []).append(numbers)
    assert list(expected) == list(range(60, 601, 60))

    daemon = start_daemon("--lockstep", "--threads", 2, *settings.split())
    for size in (1, 60):
        stream = f"in batches of {size}"
        subscriber = daemon.subscribe(f"forecast/{stream}\0")
        for at in range(0, len(values), size):
            daemon.send(stream, values[at : at + size])
        for origin, rows in expected.items():
            forecast = subscriber.forecast(lambda f, origin=origin: f.origin == origin)
            inner, outer = forecast.intervals
            columns = (forecast.values, inner.lower, inner.upper, outer.lower, outer.upper)
            assert list(zip(*columns, strict=True)) == rows


def test_models_are_trained_while_serving(daemon):
    values = sine(1032)
    daemon.send("sine", values[:1000])

    def follows_the_sine(status):
        return list(status.forecast.values) == pytest.approx(values[1000:], abs=0.05)

    daemon.wait_for("sine", follows_the_sine)


def test_an_alarm_is_an_event_and_shows_in_forecasts_and_the_api(start_daemon):
    daemon = start_daemon("--model", "ridge", "--lockstep", "--alarm-above", 400)
    events, forecasts = daemon.subscribe("event/tank\0"), daemon.subscribe("forecast/tank\0")
    for i in range(390):
        daemon.send("tank", [i], [START + i * SECOND])

    event = events.event(lambda e: e.kind == pb.Event.KIND_THRESHOLD)
    (alarm,) = forecasts.forecast(lambda f: f.origin == 390).alarms

    assert (event.stream, event.ended, event.alarm.limit) == ("tank", False, 400)
    assert START < event.time_ns < START + 390 * SECOND
    assert (alarm.side, alarm.state) == (pb.Alarm.SIDE_ABOVE, pb.Alarm.STATE_FIRING)
    assert alarm.likely_time_ns == pytest.approx(START + 400 * SECOND, abs=3 * SECOND, rel=0)
    assert list(daemon.status("tank").alarms) == [alarm]


def test_a_stream_whose_clock_has_stopped_is_logged_and_is_neither_ready_nor_clear(start_daemon):
    daemon = start_daemon("--model", "ridge", "--alarm-above", 5)
    times = [(1_700_000_000 + i) * 10**9 for i in range(600)]
    daemon.send("a", sine(600), times)
    daemon.wait_for("a", lambda status: status.state == pb.STATE_READY)
    assert "being dropped" not in daemon.log

    for value in sine(300, start=600):
        daemon.send("a", [value], times[-1:])
    status = daemon.wait_for_samples("a", 900)
    assert (status.state, status.alarms[0].state) == (pb.STATE_STALE, pb.Alarm.STATE_UNKNOWN)
    assert daemon.log.count('stream "a": its samples are being dropped') == 1


def test_a_backfill_is_reported_under_its_id(daemon):
    values, times = sine(300), [START + i * SECOND for i in range(300)]
    daemon.send("a", values[200:], times[200:])
    daemon.send("a", values[100:210], times[100:210], backfill_id=2**63 + 7)
    daemon.send("a", values[:100], times[:100], backfill_id=2**63 + 7)

    status = daemon.wait_for("a", lambda s: s.backfill.kept >= 200)

    assert status.backfill == pb.BackfillReport(id=2**63 + 7, kept=200, overlapping=10)
    assert status.history_steps == 300


PLAIN_SCRIPT = """
import sys, zmq, takens_pb2
context = zmq.Context()
sensor = context.socket(zmq.PUB)
sensor.bind(sys.argv[1])
subscriber = context.socket(zmq.SUB)
subscriber.connect(sys.argv[2])
subscriber.subscribe(b"forecast/boiler\\0")
while not subscriber.poll(20):
    batch = takens_pb2.SampleBatch(streams=[takens_pb2.Samples(stream="boiler", values=[3.25])])
    sensor.send(batch.SerializeToString())
topic, payload = subscriber.recv_multipart()
forecast = takens_pb2.Forecast.FromString(payload)
print(forecast.stream, set(forecast.values))
context.destroy(linger=0)
"""


def test_a_script_that_knows_only_the_proto_file(start_daemon, tmp_path):
    subprocess.run(
        ["protoc", "-I", ROOT / "proto/takens/v1", "--python_out", tmp_path, "takens.proto"], check=True
    )
    endpoint = f"ipc://{tmp_path}/sensor"
    daemon = start_daemon("--subscribe", endpoint)
    command = [sys.executable, "-c", PLAIN_SCRIPT, endpoint, daemon.publish]
    assert subprocess.check_output(command, cwd=tmp_path, text=True, timeout=TIMEOUT) == "boiler {3.25}\n"
    wait_until(lambda: not daemon.daemon_status().sources[1].connected)
