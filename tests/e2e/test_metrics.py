"""/metrics and the example alert rules, checked by Prometheus's own promtool."""

import json
import math
import re
import subprocess

import pytest
from harness import PROMTOOL, ROOT, batch, free_port, sine, wait_until

RULES = ROOT / "systemd" / "alerts.yml"
MINUTE_NS = 60 * 10**9
AWKWARD_NAME = 'a"} 1\ntakens_forged{x="\\ 温度'


def promtool(*arguments, **options):
    result = subprocess.run([PROMTOOL, *arguments], capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr


class Scrape:
    """One scrape, which has passed promtool. Call it with a metric's name and all its labels."""

    def __init__(self, daemon):
        code, body = daemon.request("/metrics")
        assert code == 200
        self.text = body.decode()
        promtool("check", "metrics", input=self.text)
        self.lines = [line.rsplit(" ", 1) for line in self.text.split("\n") if line and line[0] != "#"]
        self.values = {}
        for series, value in self.lines:
            labels = {key: json.loads(text) for key, text in re.findall(r'(\w+)=("(?:\\.|[^"\\])*")', series)}
            self.values[series.split("{")[0].removeprefix("takens_"), frozenset(labels.items())] = float(
                value
            )
        assert len(self.values) == len(self.lines), "a series comes twice"

    def __call__(self, name, **labels):
        return self.values.get((name, frozenset(labels.items())))

    def label_values(self, name, label):
        return {dict(labels)[label] for metric, labels in self.values if metric == name}


def send_timed(daemon, stream, values):
    daemon.send(stream, values, [i * MINUTE_NS for i in range(1, len(values) + 1)])
    return daemon.wait_for(stream, lambda status: status.origin == len(values) and not status.training)


@pytest.fixture
def plant(start_daemon, tmp_path):
    """A daemon with an alarm in each state, a stream with none, and a source that is down."""
    config = tmp_path / "takensd.toml"
    config.write_text("""
        [[stream]]
        match = ["tank", "new"]
        alarm_above = 0.9
        alarm_below = -5
        """)
    absent = f"127.0.0.1:{free_port()}"
    transports = ["--subscribe", f"tcp://{absent}", "--mqtt-publish", f"mqtt://{absent}"]
    daemon = start_daemon("--config", config, "--model", "ridge", "--lockstep", *transports)
    send_timed(daemon, "tank", sine(490))
    send_timed(daemon, "plain", sine(490))
    send_timed(daemon, "new", [0] * 20)
    return daemon


def test_streams_with_an_alarm_have_gauges_that_agree_with_the_api(plant):
    metrics, tank = Scrape(plant), plant.status("tank")
    assert metrics.label_values("forecast", "stream") == {"tank", "new"}
    assert [metrics("streams", state=state) for state in ["warming_up", "ready", "stale"]] == [1, 2, 0]
    assert metrics("stream_value", stream="tank") == tank.last_value
    for lead, index in [("1", 0), ("horizon", -1)]:
        assert metrics("forecast", stream="tank", lead=lead) == tank.forecast.values[index]
        for band in tank.forecast.intervals:
            labels = {"stream": "tank", "lead": lead, "level": str(band.level)}
            assert metrics("forecast_lower", **labels) == band.lower[index]
            assert metrics("forecast_upper", **labels) == band.upper[index]

    above, below, blind = (
        {"stream": s, "side": d} for s, d in [("tank", "above"), ("tank", "below"), ("new", "above")]
    )
    for labels, expected in [(above, [0, 0, 1]), (below, [0, 1, 0]), (blind, [1, 0, 0])]:
        assert [metrics("alarm_state", state=s, **labels) for s in ["unknown", "clear", "firing"]] == expected
    # The sine next passes 0.9 at its index 505, and the latest reading is that of 489.
    assert metrics("alarm_time_to_limit_seconds", **above) == 16 * 60
    assert metrics("alarm_time_to_limit_seconds", **below) == math.inf
    assert metrics("alarm_time_to_limit_seconds", **blind) is None
    assert metrics("alarm_probability", **above) == tank.alarms[0].probability
    assert metrics("alarm_limit", **below) == -5


def test_streams_and_leads_are_chosen_and_reloaded(start_daemon, tmp_path):
    config = tmp_path / "takensd.toml"
    config.write_text("")
    daemon = start_daemon("--config", config, "--model", "ridge", "--lockstep", "--threads", 3)
    timed = send_timed(daemon, AWKWARD_NAME, sine(100))
    send_timed(daemon, "other", sine(100))
    daemon.send("a/untimed", sine(100))
    daemon.wait_for("a/untimed", lambda status: status.origin == 100)
    assert not Scrape(daemon).label_values("forecast", "stream")

    config.write_text('metrics_streams = ["a*"]\nmetrics_leads = [2, "10m", 33, "1h"]')
    assert daemon.reload()
    metrics = Scrape(daemon)
    assert metrics.label_values("forecast", "stream") == {AWKWARD_NAME, "a/untimed"}
    assert metrics.label_values("forecast", "lead") == {"2", "10m"}
    assert metrics("forecast", stream=AWKWARD_NAME, lead="10m") == timed.forecast.values[9]
    assert metrics("forecast", stream="a/untimed", lead="10m") is None
    assert not metrics.label_values("forged", "x")


def test_traffic_latency_and_drops_are_counted_and_outlast_a_reset(start_daemon):
    daemon = start_daemon("--model", "ridge", "--exclude", "debug", "--max-streams", 1)
    send_timed(daemon, "a", sine(100))
    daemon.send("a", [0.5], [100 * MINUTE_NS])
    daemon.send("a", [math.nan, math.nan], [101 * MINUTE_NS, 102 * MINUTE_NS])
    daemon.send("debug", [1, 2, 3])
    daemon.send("b", [1, 2, 3, 4])
    daemon.send_frames(b"\xff")
    daemon.send("a", [1], reset=True)
    daemon.wait_for("a", lambda status: status.counters["samples"] == 1)

    metrics = Scrape(daemon)
    assert (metrics("messages_total"), metrics("samples_total")) == (7, 104)
    samples = {"missing": 2, "duplicate": 1, "filtered": 3, "refused": 4, "retained": 0}
    assert {cause: metrics("dropped_samples_total", cause=cause) for cause in samples} == samples
    messages = {"malformed": 1, "stream_limit": 1, "overflow": 0}
    assert {cause: metrics("dropped_messages_total", cause=cause) for cause in messages} == messages
    assert metrics("source_malformed_messages_total", source=daemon.ingest) == 1
    forecasts = metrics("forecasts_total")
    assert (
        metrics("forecast_latency_seconds_count")
        == metrics("forecast_latency_seconds_bucket", le="+Inf")
        == forecasts
        > 0
    )
    assert metrics("forecast_latency_seconds_sum") > 0
    assert (
        metrics("training_jobs_finished_total", cost="cheap")
        + metrics("training_jobs_finished_total", cost="costly")
        > 0
    )


def test_every_stream_of_a_fleet_is_scraped_once(start_daemon):
    daemon = start_daemon("--model", "ridge", "--alarm-above", 5, "--threads", 3, "--no-state")
    names = {f"s{i}" for i in range(1000)}
    daemon.send_frames(b"".join(batch(name, [1]) for name in names))
    wait_until(lambda: daemon.counter("forecasts") == len(names))
    assert Scrape(daemon).label_values("alarm_limit", "stream") == names


def test_metrics_need_the_token(start_daemon, tmp_path):
    (tmp_path / "token").write_text("sesame")
    daemon = start_daemon("--http-token-file", tmp_path / "token")
    assert daemon.request("/metrics")[0] == 401
    assert daemon.request("/metrics", headers={"Authorization": "Bearer sesame"})[0] == 200


def test_the_manual_and_the_rules_name_real_metrics(plant):
    real = set(re.findall(r"^# TYPE (\w+)", Scrape(plant).text, re.MULTILINE))
    manual = (ROOT / "docs" / "monitoring.md").read_text()
    assert real == set(re.findall(r"`(takens_\w+)`", manual.split("## Alert rules")[0]))
    assert {name.removesuffix("_bucket") for name in re.findall(r"takens_\w+", RULES.read_text())} <= real


def test_the_rules_fire_on_a_real_scrape(plant, tmp_path):
    promtool("check", "rules", "--lint-fatal", RULES)
    series = [
        {"series": name, "values": f"{value}+0x40"} for name, value in Scrape(plant).lines if value != "+Inf"
    ]
    expected = [
        'alertname="TakensLimitAhead", stream="tank", side="above"',
        'alertname="TakensLimitImminent", stream="tank", side="above"',
        'alertname="TakensAlarmBlind", stream="new", side="above"',
        'alertname="TakensAlarmBlind", stream="new", side="below"',
        'alertname="TakensSourceDisconnected"',
        'alertname="TakensProblem"',
    ]
    firing = {
        "expr": 'count by (alertname, stream, side) (ALERTS{alertstate="firing"})',
        "eval_time": "35m",
        "exp_samples": [{"labels": f"{{{labels}}}", "value": 1} for labels in expected],
    }
    test = {
        "rule_files": [str(RULES)],
        "tests": [{"interval": "1m", "input_series": series, "promql_expr_test": [firing]}],
    }
    (tmp_path / "test.yml").write_text(json.dumps(test))
    promtool("test", "rules", tmp_path / "test.yml")


def test_the_rule_for_damage_fires_for_a_day_whether_it_was_found_at_the_start_or_later(tmp_path):
    def firing(time, *instances):
        return {
            "expr": 'count by (instance) (ALERTS{alertname="TakensStateDamaged"})',
            "eval_time": time,
            "exp_samples": [{"labels": f'{{instance="{name}"}}', "value": 1} for name in instances],
        }

    damaged = {"sound": "0x3000", "start": "200x3000", "later": "0x1800 1x1200"}
    series = [
        {"series": f'takens_{metric}{{instance="{instance}"}}', "values": values}
        for instance, counts in damaged.items()
        for metric, values in [("damaged_streams_total", counts), ("start_time_seconds", "0x3000")]
    ]
    checks = [firing("5m", "start"), firing("25h"), firing("31h", "later")]
    test = {
        "rule_files": [str(RULES)],
        "tests": [{"interval": "1m", "input_series": series, "promql_expr_test": checks}],
    }
    (tmp_path / "test.yml").write_text(json.dumps(test))
    promtool("test", "rules", tmp_path / "test.yml")
