"""Forecasts as flat rows: from the API, and from takens watch."""

import csv
import io
import json
import re
from datetime import datetime

import pytest
from harness import batch, run_takens, running_takens, sine, wait_until

T0_NS = 1798761600 * 10**9
MINUTE_NS = 60 * 10**9
BANDS = ["lo80", "hi80", "lo95", "hi95"]


def send_timed(daemon, stream, count=100):
    daemon.send(stream, sine(count), [T0_NS + i * MINUTE_NS for i in range(count)], reset=True)


def expected_rows(forecast):
    bands = [bound for interval in forecast.intervals for bound in (interval.lower, interval.upper)]
    return [
        (k + 1, forecast.start_time_ns + k * forecast.step_ns, list(numbers))
        for k, numbers in enumerate(zip(forecast.values, *bands, strict=True))
    ]


def from_records(records):
    return [
        (
            int(row["step"]),
            int(datetime.fromisoformat(row["time"]).timestamp()) * 10**9,
            [float(row[name]) for name in ["forecast", *BANDS]],
        )
        for row in records
    ]


def from_points(text):
    rows = []
    for line in text.splitlines():
        series, fields, time_ns = line.split(" ")
        assert series == "takens_forecast,stream=plant/tank"
        field = dict(pair.split("=") for pair in fields.split(","))
        rows.append(
            (
                int(field["step"].removesuffix("i")),
                int(time_ns),
                [float(field[name]) for name in ["forecast", *BANDS]],
            )
        )
    return rows


READERS = {
    "json": lambda text: from_records(json.loads(text)),
    "csv": lambda text: from_records(csv.DictReader(io.StringIO(text))),
    "influx": from_points,
}


@pytest.fixture
def daemon(start_daemon):
    return start_daemon("--model", "ridge", "--lockstep")


def get(daemon, path):
    code, body = daemon.request("/api/v1/forecasts" + path)
    assert code == 200, body
    return body.decode()


def watch(daemon, feed, *flags, count=1):
    with running_takens("watch", "--from", daemon.publish, "--count", count, *flags) as watcher:
        wait_until(lambda: feed() or watcher.poll() is not None, "a message")
        return watcher.stdout.read(), watcher.stderr.read()


@pytest.mark.parametrize("form", READERS)
def test_the_api_gives_the_forecast_as_rows(daemon, form):
    send_timed(daemon, "plant/tank")
    forecast = daemon.wait_for("plant/tank", lambda status: status.origin == 100).forecast
    assert forecast.start_time_ns == T0_NS + 100 * MINUTE_NS
    for path in ["", "/plant/tank", "/plant%2Ftank"]:
        assert READERS[form](get(daemon, f"{path}?format={form}")) == expected_rows(forecast)


@pytest.mark.parametrize("form", ["csv", "influx"])
def test_watch_writes_the_same_rows(daemon, form):
    output, _ = watch(daemon, lambda: send_timed(daemon, "plant/tank"), "--output", form, count=2)
    forecast = daemon.wait_for(
        "plant/tank", lambda status: status.origin == 100 and not status.training
    ).forecast
    assert READERS[form](output) == expected_rows(forecast) * 2


def test_streams_are_chosen_by_pattern_and_come_in_order(start_daemon):
    daemon = start_daemon("--model", "ridge", "--threads", 3, "--horizon", 1)
    assert get(daemon, "") == "[]"
    names = sorted(f"{group} {i}" for group in "abc" for i in range(100))
    daemon.send_frames(b"".join(batch(name, [1]) for name in names))
    wait_until(lambda: daemon.counter("forecasts") == len(names))
    rows = json.loads(get(daemon, "?match=a+*&match=c%20*"))
    assert [row["stream"] for row in rows] == [name for name in names if name[0] != "b"]
    assert {row["time"] for row in rows} == {None}


def test_names_stay_text_and_untimed_points_stay_apart(daemon):
    name = '=a b,"c"\n\\'
    daemon.send(name, sine(20))
    daemon.wait_for(name, lambda status: status.origin == 20)
    assert json.loads(get(daemon, ""))[0]["stream"] == name
    assert (
        next(csv.DictReader(io.StringIO(get(daemon, "?format=csv"))))["stream"] == "'" + r'=a b,"c"\n' + "\\"
    )
    series = [line.split(" origin=")[0] for line in get(daemon, "?format=influx").splitlines()]
    assert series == [rf'takens_forecast,stream=\=a\ b\,"c"\n\x5c,lead={k}' for k in range(1, 33)]


def test_streams_with_other_levels_never_fill_the_wrong_column(start_daemon, tmp_path):
    config = tmp_path / "takensd.toml"
    config.write_text('horizon = 1\n[[stream]]\nmatch = "b"\nlevels = [0.5, 0.95]')
    daemon = start_daemon("--config", config, "--model", "ridge")
    output, notes = watch(
        daemon,
        lambda: daemon.send_frames(batch("a", sine(7)) + batch("b", sine(7))),
        "--output",
        "csv",
        count=3,
    )
    assert "has no column" in notes
    for text in [output, get(daemon, "?format=csv")]:
        rows = {row["stream"]: row for row in csv.DictReader(io.StringIO(text))}
        assert not rows["a"].get("lo50") and not rows["b"].get("lo80")
        assert rows["a"]["hi95"] and rows["b"]["hi95"]


def test_watch_writes_events(start_daemon):
    daemon = start_daemon("--model", "ridge", "--alarm-above", 0.5, "--lockstep")

    def events(form):
        return watch(daemon, lambda: send_timed(daemon, "a", 500), "--events", "--output", form, count=2)[0]

    rows = list(csv.DictReader(io.StringIO(events("csv"))))
    assert {(row["stream"], row["kind"], row["side"], row["ended"]) for row in rows} == {
        ("a", "threshold", "above", ended) for ended in ["true", "false"]
    }
    series = "takens_event,stream=a,kind=threshold,side=above,ended=(true|false)"
    point = series + r' origin=\d+i,detail="[^"]+" \d{19}\n'
    assert re.fullmatch(f"({point}){{2}}", events("influx"))


def test_a_backtest_writes_the_events_that_watch_shows(start_daemon, tmp_path):
    settings = ["--model", "ridge", "--horizon", 2, "--alarm-above", 0.5]
    path = tmp_path / "a, b.csv"
    path.write_text("".join(f"{T0_NS + i * MINUTE_NS},{value!r}\n" for i, value in enumerate(sine(500))))
    offline = run_takens("backtest", path, *settings, "--events", "-").stdout
    header, *rows = offline.splitlines(keepends=True)
    assert len(rows) >= 2

    # The watcher may join part of the way through one run of the series, so it waits for two.
    daemon = start_daemon(*settings, "--lockstep")
    flags = ["--events", "--output", "csv"]
    live, _ = watch(daemon, lambda: send_timed(daemon, "a, b", 500), *flags, count=2 * len(rows) + 1)
    assert live.startswith(header) and "".join(rows) in live


def test_wrong_requests_say_why(start_daemon):
    daemon = start_daemon("--model", "ridge", "--horizon", 10000, "--history", 40000, "--no-state")
    daemon.send_frames(b"".join(batch(f"s{i}", [1]) for i in range(51)))
    wait_until(lambda: daemon.counter("forecasts") == 51)
    for path, code, cause in [
        ("/absent", 404, "no stream"),
        ("?format=xml", 400, "csv"),
        ("?stream=%ff", 400, "match=GLOB"),
        ("?match=%", 400, "%25"),
        ("", 400, "500000 rows"),
    ]:
        status, body = daemon.request("/api/v1/forecasts" + path)
        assert status == code and cause in json.loads(body)["error"]
    assert run_takens("watch", "--output", "xml").returncode == 2
