"""Zones, holidays, months, angles and several horizons, through the real programs."""

import csv
import io
import json
from datetime import date, datetime, timedelta, timezone

import pytest
from harness import batch, run_takens, sine, wait_until

RIDGE = ["--model", "ridge"]
SECOND_NS = 10**9
MONDAY = datetime(2024, 1, 1, tzinfo=timezone.utc)
MONTHS = [MONDAY.replace(year=2015 + i // 12, month=i % 12 + 1) for i in range(72)]


def nanoseconds(times):
    return [int(time.timestamp()) * SECOND_NS for time in times]


def every(step, count):
    return [MONDAY + i * step for i in range(count)]


def table(folder, times, values):
    path = folder / "sensor.csv"
    rows = (f"{time.isoformat()},{value}\n" for time, value in zip(times, values, strict=True))
    path.write_text("time,value\n" + "".join(rows))
    return path


def rows_of(*arguments):
    result = run_takens(*arguments)
    assert result.returncode == 0, result.stderr
    return list(csv.DictReader(io.StringIO(result.stdout)))


def test_a_holiday_is_forecast_in_its_own_zone(tmp_path):
    times = every(timedelta(hours=1), 15 * 24 + 12)
    local = [time + timedelta(hours=12) for time in times]
    path = table(tmp_path, times, [100 if t.weekday() < 5 and 8 <= t.hour < 18 else 20 for t in local])
    (holidays := tmp_path / "holidays.csv").write_text(f"\ufeffdate\r\n{date(2024, 1, 17)}\r\n")
    flags = ["forecast", path, "--horizon", 24, "--timezone", "+12:00"]
    assert max(float(row["forecast"]) for row in rows_of(*flags)) > 90
    assert max(float(row["forecast"]) for row in rows_of(*flags, "--holidays", holidays)) < 30


def test_months_have_their_dates_in_every_output(start_daemon, takens, tmp_path):
    expected = [f"{month:%Y-%m-%dT%H:%M:%SZ}" for month in MONTHS[60:]]
    path = table(tmp_path, MONTHS[:60], sine(60))
    assert [row["time"] for row in rows_of("forecast", path, "--horizon", "12mo")] == expected

    daemon = start_daemon("--horizon", 12, "--timezone", "Europe/Berlin")
    daemon.send("sales", sine(60), nanoseconds(MONTHS[:60]))
    status = daemon.wait_for_samples("sales", 60)
    assert status.timezone == "Europe/Berlin"
    assert list(status.forecast.times_ns) == nanoseconds(MONTHS[60:])
    forecast = takens.Forecast.FromString(status.forecast.SerializeToString())
    assert list(takens.to_frame(forecast).index) == MONTHS[60:]
    assert [row["time"] for row in json.loads(daemon.request("/api/v1/forecasts/sales")[1])] == expected
    assert "Europe/Berlin" in run_takens("status", "sales", "--http", daemon.http).stdout


def test_a_backtest_scores_angles_the_short_way_round(tmp_path):
    path = table(tmp_path, every(timedelta(minutes=1), 300), [round(5 * x) % 360 for x in sine(300)])
    rows = rows_of("backtest", path, "--wrap", 360, "--forecasts", "-", "--every", 50, *RIDGE)
    assert all(0 <= float(row["forecast"]) < 360 for row in rows)
    report = json.loads(run_takens("backtest", path, "--wrap", 360, "--json", *RIDGE).stdout)
    assert report["overall"]["error"] < 5


def test_each_further_horizon_is_a_stream_fed_with_the_same_inputs(start_daemon):
    flags = ["--horizon", "1m,1h", *RIDGE]
    times = nanoseconds(every(timedelta(seconds=1), 6000))
    daemon = start_daemon(*flags)
    daemon.send("tank", sine(3000), times[3000:])
    daemon.send("tank", sine(3000), times[:3000], backfill_id=7)
    far = daemon.wait_for("tank@1h", lambda status: status.backfill.kept == 3000)
    near = daemon.wait_for("tank", lambda status: status.backfill.kept == 3000)
    assert (near.step_ns, near.horizon_steps, near.origin) == (SECOND_NS, 60, 6000)
    assert (far.step_ns, far.horizon_steps, far.origin) == (30 * SECOND_NS, 120, 199)

    assert daemon.stop() == 0
    daemon = start_daemon(*flags)
    restored = daemon.wait_for("tank@1h")
    assert (restored.step_ns, restored.origin, restored.counters["samples"]) == (far.step_ns, 199, 3000)
    assert sorted(daemon.streams()) == ["tank", "tank@1h"]
    daemon.send("tank", reset=True, remove=True)
    wait_until(lambda: not daemon.streams(), "both to be forgotten")


@pytest.mark.kafka
def test_a_worker_keeps_further_horizons_in_their_sensor_s_partition(cluster):
    worker = cluster.start_worker("--horizon", "8,16", *RIDGE)
    cluster.produce("tank", batch("tank", sine(30)))
    assert worker.wait_for_samples("tank@16", 30).horizon_steps == 16
    assert worker.counter("malformed_messages") == 0


def test_a_file_is_run_at_each_horizon(tmp_path):
    path = table(tmp_path, every(timedelta(minutes=1), 300), sine(300))
    rows = rows_of("forecast", path, "--horizon", "2,3m", *RIDGE)
    assert [row.pop("stream") for row in rows] == 2 * ["sensor"] + 3 * ["sensor@3m"]
    assert rows[2:] == rows_of("forecast", path, "--horizon", "3m", *RIDGE)
    lines = run_takens("backtest", path, "--horizon", "2,3m", "--json", *RIDGE).stdout.splitlines()
    reports = [(report["stream"], report["horizon_steps"]) for report in map(json.loads, lines)]
    assert reports == [("sensor", 2), ("sensor@3m", 3)]
