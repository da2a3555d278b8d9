"""What the Python client sends and gives back, against the real daemon."""

import math
from datetime import datetime, timedelta, timezone

import numpy as np
import pandas as pd
import pytest
import zmq
from harness import TIMEOUT, pb, sine

START = datetime(2024, 3, 1, 12, tzinfo=timezone.utc)
START_NS = 1_709_294_400 * 10**9
MINUTE_NS = 60 * 10**9
MINUTES = pd.date_range(START, periods=40, freq="min")


def test_a_forecast_follows_training_on_what_was_sent(takens, client):
    forecast = client.forecast("wave", np.array(sine(1000)))

    assert (forecast.origin, forecast.state) == (1000, takens.STATE_READY)
    assert list(forecast.values) == pytest.approx(sine(32, start=1000), abs=0.01)


def test_latest_always_follows_this_clients_own_samples(client):
    for count in range(1, 60):
        client.send("a", count)
        client.send("a", [count, count])
        assert client.latest("a").origin == 3 * count
    client.forget("a")
    client.send("a", range(20))
    assert client.latest("a").origin == 20


@pytest.mark.parametrize(
    ("values", "samples", "missing", "last"),
    [
        (2.5, 1, 0, 2.5),
        (np.float32(2.5), 1, 0, 2.5),
        (np.array(2.5), 1, 0, 2.5),
        ([1, None, math.nan, 3], 4, 2, 3),
        ((value for value in (1, 2, 3)), 3, 0, 3),
        (np.arange(10, dtype=">i2")[::3], 4, 0, 9),
        (np.ma.array([1.0, 99.0, 3.0], mask=[0, 1, 0]), 3, 1, 3),
        (pd.Series([1, None, 3], dtype="Int64"), 3, 1, 3),
        (pd.Series([False, True]), 2, 0, 1),
    ],
)
def test_each_kind_of_values(client, values, samples, missing, last):
    client.send("a", values)
    status = client.status("a")
    assert (status.counters["samples"], status.counters["missing_values"]) == (samples, missing)
    assert status.last_value == last
    assert not status.HasField("last_time_ns")


RISING = [float(i) for i in range(40)]
TIMED = {
    "aware index": (pd.Series(RISING, MINUTES.tz_convert("Asia/Tokyo")), {}),
    "naive index": (pd.Series(RISING, MINUTES.tz_localize(None)), {}),
    "index in seconds": (pd.Series(RISING, MINUTES.as_unit("s")), {}),
    "periods": (pd.Series(RISING, MINUTES.tz_localize(None).to_period()), {}),
    "newest first": (pd.Series(RISING, MINUTES)[::-1], {}),
    "column": (pd.Series(RISING), {"times": pd.Series(MINUTES.tz_convert("Europe/Berlin"))}),
    "timestamps": (RISING, {"times": list(MINUTES)}),
    "datetimes": (RISING, {"times": [START + timedelta(minutes=i) for i in range(40)]}),
    "local": (RISING, {"times": [datetime.fromtimestamp(START.timestamp() + 60 * i) for i in range(40)]}),
    "datetime64": (RISING, {"times": np.datetime64("2024-03-01T12:00") + np.arange(40)}),
    "list of datetime64": (RISING, {"times": list(MINUTES.tz_localize(None).as_unit("ns").to_numpy())}),
    "seconds": (RISING, {"times": START.timestamp() + 60 * np.arange(40)}),
    "nanoseconds": (RISING, {"times_ns": START_NS + MINUTE_NS * np.arange(40)}),
}


def test_each_kind_of_times(client):
    for name, (values, times) in TIMED.items():
        client.send(name, values, **times)
        status = client.status(name)
        assert (status.last_time_ns, status.step_ns) == (START_NS + 39 * MINUTE_NS, MINUTE_NS), name
        assert (status.last_value, status.observed_steps) == (39, 40), name


@pytest.mark.parametrize(
    ("stream", "values", "times", "message"),
    [
        ("", 1, {}, "1 to 255 bytes"),
        ("é" * 128, 1, {}, "1 to 255 bytes"),
        ("a\0b", 1, {}, "zero byte"),
        (7, 1, {}, "must be a str"),
        ("a", "12", {}, "not str"),
        ("a", [1, "2"], {}, "not '2'"),
        ("a", np.zeros((3, 2)), {}, r"shape \(3, 2\)"),
        ("a", pd.DataFrame({"x": [1]}), {}, "send_many"),
        ("a", MINUTES.tz_localize(None).as_unit("ns").to_numpy(), {}, "not times"),
        ("a", [1, 2], {"times": START}, "not 1 for 2"),
        ("a", 1, {"times": START_NS}, "out of range"),
        ("a", 1, {"times": START_NS // 10**6}, "out of range"),
        ("a", 1, {"times": np.datetime64("9999-01-01")}, "out of range"),
        ("a", 1, {"times": "2024-03-01"}, "not str"),
        ("a", 1, {"times": math.nan}, "missing"),
        ("a", [1, 2], {"times": np.array([1, math.nan])}, "missing"),
        ("a", [1, 2], {"times": np.array([1, START_NS])}, "out of range"),
        ("a", [1, 2], {"times_ns": np.array([1.5, 2])}, "whole nanoseconds"),
        ("a", 1, {"times": pd.NaT}, "missing"),
        ("a", 1, {"times_ns": 1.5}, "whole nanoseconds"),
        ("a", 1, {"times": 1, "times_ns": 1}, "not both"),
        ("a", pd.Series([1, 2], pd.DatetimeIndex([START, None])), {}, "NaT"),
        ("a", pd.Series([1, 2], ["2024-03-01", "2024-03-02"]), {}, "to_datetime"),
        ("a", pd.Series([1, 2], [1709294400, 1709294460]), {}, "to_datetime"),
    ],
)
def test_bad_input_is_named_before_anything_is_sent(takens, tmp_path, stream, values, times, message):
    with pytest.raises((ValueError, TypeError), match=message):
        takens.Client(ingest=f"ipc://{tmp_path}/none").send(stream, values, **times)


def test_arrays_and_lists_give_the_same_message(takens, context):
    random = np.random.default_rng(1)
    with context.socket(zmq.PULL) as ingest:
        ingest.rcvtimeo = TIMEOUT * 1000
        ingest.bind("tcp://127.0.0.1:*")
        with takens.Client(ingest=ingest.last_endpoint.decode()) as client:
            # A length takes one more byte at 16 values, and again at 2,048.
            for count in [1, 15, 16, 2047, 2048]:
                values = random.normal(size=count).astype(">f4")
                seconds = START.timestamp() + random.permutation(count) * 0.1
                client.send("a", values, seconds)
                client.send("a", values.tolist(), seconds.tolist())
                for _ in range(2):
                    (samples,) = pb.SampleBatch.FromString(ingest.recv()).streams
                    assert samples.values == values[seconds.argsort()].tolist()
                    assert samples.times_ns == [START_NS + 10**8 * i for i in range(count)]


def test_a_frame_of_forecasts_keeps_each_one_s_times_and_bands(takens):
    band = pb.Interval(level=0.5, lower=[0], upper=[4])
    timed = takens.Forecast(
        stream="a", origin=7, values=[1, 2], start_time_ns=START_NS + 1, step_ns=MINUTE_NS
    )
    untimed = takens.Forecast.FromString(
        pb.Forecast(stream="b", values=[3], intervals=[band]).SerializeToString()
    )

    frame = takens.to_frame([timed, untimed])

    assert list(frame) == ["stream", "origin", "step", "time", "forecast", "lo50", "hi50"]
    assert frame[["stream", "origin", "step", "forecast"]].to_numpy().tolist() == [
        ["a", 7, 1, 1],
        ["a", 7, 2, 2],
        ["b", 0, 1, 3],
    ]
    assert frame["time"][1].value == START_NS + MINUTE_NS + 1
    assert frame["time"].isna().tolist() == [False, False, True]
    assert frame["hi50"].fillna(-1).tolist() == [-1, -1, 4]


def test_large_inputs_fit_the_smallest_message_limit(start_daemon, connect):
    daemon = start_daemon("--model", "ridge", "--max-message-mib", 1, "--history", 128)
    count = 120_000
    with connect(daemon) as client:
        client.send("long", np.zeros(count), times_ns=START_NS + 10**9 * np.arange(count))
        client.send_many({f"{i:0>250}": i for i in range(4200)}, times=START)

        assert client.status("long").counters["samples"] == count
        assert client.status(f"{4199:0>250}").counters["samples"] == 1
        assert len(client.streams().streams) == 4201


def test_a_data_frame_feeds_a_stream_for_each_column(client):
    client.send_many(pd.DataFrame({"a/b ü?": RISING, "..": 7.0}, MINUTES))
    assert client.status("a/b ü?").last_value == 39
    assert client.status("..").last_time_ns == START_NS + 39 * MINUTE_NS


def test_a_backfill_reports_what_was_kept(client):
    series = pd.Series(sine(300), pd.date_range(START, periods=300, freq="min"))
    client.send("a", series[200:])

    with pytest.raises(ValueError, match="tz_localize"):
        client.backfill("a", series.tz_localize(None))
    report = client.backfill("a", series[:250])

    assert (report.kept, report.overlapping) == (200, 50)
    assert client.status("a").observed_steps == 300


def test_a_long_backfill_without_times_keeps_its_newest_part(start_daemon, connect):
    with connect(start_daemon("--model", "ridge", "--history", 200)) as client:
        report = client.backfill("a", np.arange(60_000) / 1000)
        assert (report.kept, report.too_old) == (200, 59_800)
        assert client.latest("a").values[0] == pytest.approx(60, abs=0.01)


def test_subscriptions_take_only_what_they_name(takens, start_daemon, connect):
    with connect(start_daemon("--model", "ridge", "--alarm-above", 5)) as client:
        exact, family = client.forecasts("temp1"), client.forecasts(prefix="plant/")
        events, both = client.events(), client.messages("temp1")
        for stream in ("temp10", "plant/a", "temp1"):
            client.send(stream, sine(200))
        client.send("temp1", [6.0] * 10)

        assert [(f.stream, f.origin) for f in (next(exact), next(exact))] == [("temp1", 200), ("temp1", 210)]
        assert family.receive(TIMEOUT).stream == "plant/a"
        alarm = next(event for event in events if event.kind == takens.Event.KIND_THRESHOLD)
        assert (alarm.stream, alarm.alarm.limit) == ("temp1", 5)
        assert alarm in iter(lambda: both.receive(TIMEOUT), None)
        with pytest.raises(TimeoutError):
            family.receive(0.01)
        assert not exact.missed
    assert list(exact) == []

    row = takens.to_frame([alarm]).iloc[0]
    assert (row.stream, row.kind, row.ended, row.time.value) == ("temp1", "threshold", False, alarm.time_ns)


def test_forecasts_become_frames(takens, client):
    client.send("timed", sine(40), times_ns=START_NS + 1 + MINUTE_NS * np.arange(40))
    client.send("plain", sine(40))
    timed, plain = client.latest("timed"), client.latest("plain")

    frame = takens.to_frame(timed)
    assert list(frame.columns) == ["forecast", "lo80", "hi80", "lo95", "hi95"]
    assert frame.index[1].value == timed.start_time_ns + MINUTE_NS
    assert takens.to_datetime(timed.start_time_ns) == START + timedelta(minutes=40)
    assert (list(frame.forecast), list(frame.hi95)) == (timed.values, timed.intervals[1].upper)
    assert list(takens.to_frame(plain).index) == list(range(1, 33))

    timed.start_time_ns += 1
    rows = takens.to_frame([plain, timed])
    assert list(rows.stream) == ["plain"] * 32 + ["timed"] * 32
    assert rows.time[:32].isna().all()
    assert rows.time[32].value == timed.start_time_ns
    assert takens.to_frame([]).empty
